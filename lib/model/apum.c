// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loads an APUM image. Validation leaves only one possible, so its offsets need no checks here. */
#include <string.h>

#include "driver/apu/apum.h"
#include "model/digests.h"
#include "model/loader.h"

/* Offsets in the records. */
enum {
	TENSOR_SCALE = 20,
	TENSOR_ZERO_POINT = 24
};
enum {
	OP_FLAGS = 2,
	OP_WEIGHT_BYTES = 24,
	OP_KERNEL = 32,
	OP_STRIDE = 36,
	OP_PADDING = 40
};

#define FLAG_RELU 1
#define APU_NEWTON_GAIN 1

static struct kws_tensor *load_tensor(struct kws_loader *loader, int index)
{
	const uint8_t *record = loader->file.data + APUM_TENSORS_AT + index * APUM_TENSOR_BYTES;
	uint32_t scale_bits = apu_le32(record + TENSOR_SCALE);
	struct kws_shape shape = { .rank = 4 };

	for (int axis = 0; axis < shape.rank; axis++)
		shape.dims[axis] = kws_little_endian(record + 2 * axis, 2);

	struct kws_tensor *tensor = kws_loader_tensor(loader, KWS_INT8, shape);

	if (tensor) {
		memcpy(&tensor->scale, &scale_bits, sizeof(tensor->scale));
		tensor->zero_point = kws_little_endian(record + TENSOR_ZERO_POINT, 4);
	}
	return tensor;
}

static struct kws_slide slide_of(const uint8_t *record, int axis)
{
	return (struct kws_slide){
		.size = kws_little_endian(record + OP_KERNEL + 2 * axis, 2),
		.stride = kws_little_endian(record + OP_STRIDE + 2 * axis, 2),
		.dilation = 1,
		.before = record[OP_PADDING + 2 * axis],
		.after = record[OP_PADDING + 2 * axis + 1],
	};
}

static struct kws_window window_of(const uint8_t *record)
{
	return (struct kws_window){ slide_of(record, 0), slide_of(record, 1) };
}

static bool load_weighted(struct kws_loader *loader, const uint8_t *record, enum kws_op op,
			  struct kws_node *node)
{
	int32_t weight_count = apu_le32(record + OP_WEIGHT_BYTES);
	const void *arrays[APUM_ARRAYS];

	for (int i = 0; i < APUM_ARRAYS; i++) {
		struct kws_shape shape = {
			1, { i ? kws_shape_last(&node->output->shape) : weight_count }
		};
		struct kws_tensor *array =
			kws_loader_tensor(loader, i ? KWS_INT32 : KWS_INT8, shape);
		const uint8_t *bytes =
			loader->file.data + apu_le32(record + APUM_ARRAYS_AT + 4 * i);

		if (!array || !kws_loader_fill(loader, array, bytes, kws_tensor_bytes(array)))
			return false;
		arrays[i] = array->constant;
	}
	node->op = op;
	node->weighted = (struct kws_weighted){
		.window = window_of(record),
		.weights = arrays[0],
		.weight_count = weight_count,
		.biases = arrays[1],
		.multipliers = arrays[2],
		.shifts = arrays[3],
	};
	return true;
}

static bool load_operator(struct kws_loader *loader, const uint8_t *record, struct kws_node *node)
{
	switch (record[0]) {
	case APUM_CONVOLUTION:
		return load_weighted(loader, record, KWS_OP_CONVOLUTION, node);
	case APUM_DEPTHWISE:
		return load_weighted(loader, record, KWS_OP_DEPTHWISE, node);
	case APUM_FULLY_CONNECTED:
		return load_weighted(loader, record, KWS_OP_FULLY_CONNECTED, node);
	case APUM_AVERAGE_POOL:
		node->op = KWS_OP_AVERAGE_POOL;
		node->pool.window = window_of(record);
		return true;
	default:
		return kws_loader_softmax(loader, node, node->inputs[0]->scale, APU_NEWTON_GAIN);
	}
}

bool kws_load_apum(struct kws_loader *loader)
{
	struct apu_refusal refusal;

	if (!apu_check_model(loader->file.data, loader->file.size, &kws_digests, &refusal))
		return kws_refuse(loader, "not a valid APUM image: %s at byte 0x%x", refusal.reason,
				  refusal.offset);

	struct kws_tensor *last = load_tensor(loader, 0);

	loader->graph->input = last;
	for (int i = 0; i < APUM_OPERATORS; i++) {
		const uint8_t *record =
			loader->file.data + APUM_OPERATORS_AT + i * APUM_OPERATOR_BYTES;
		struct kws_tensor *next = load_tensor(loader, i + 1);

		if (!last || !next)
			return false;

		struct kws_node node = {
			.input_count = 1,
			.inputs = { last },
			.output = next,
			.input_zero = last->zero_point,
			.output_zero = next->zero_point,
			.min = record[OP_FLAGS] & FLAG_RELU ? next->zero_point : INT8_MIN,
			.max = INT8_MAX,
		};

		if (!load_operator(loader, record, &node) || !kws_loader_add(loader, &node))
			return false;
		last = next;
	}
	return kws_loader_finish(loader, last);
}
