// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds the payloads, their memories and the CPU's operators in a TFLite file that Vela wrote. */
#include <string.h>

#include "kwsctl/model/vela/vela.h"
#include "model/tflite/tflite.h"

#define MAX_PAYLOAD_MIB 64 /* in all, since operators may share one */
#define MAX_NAME_BYTES 80

enum {
	MODEL_CODES = 1,
	MODEL_GRAPHS,
	MODEL_BUFFERS = 4,
	CODE_BYTE = 0,
	CODE_CUSTOM_NAME,
	CODE_WORD = 3,
	GRAPH_TENSORS = 0,
	GRAPH_OPERATORS = 3,
	OPERATOR_CODE = 0,
	OPERATOR_INPUTS,
	TENSOR_SHAPE = 0,
	TENSOR_BUFFER = 2,
	BUFFER_DATA = 0,
	BUFFER_POSITION
};
/* The NPU operator's first inputs. The network's own follow. */
enum {
	INPUT_PAYLOAD,
	INPUT_CONSTANTS,
	INPUT_SCRATCH,
	INPUT_FAST_SCRATCH,
	INPUTS
};

struct walk {
	struct vela_summary *summary;
	struct kws_error *error;
	struct kws_flat_vector codes, buffers, tensors;
	bool *counted; /* by buffer */
	uint64_t payload_bytes;
};

static bool is_npu_code(struct kws_flat_table code)
{
	return tflite_is_ethos_u(kws_flat_vector(code, CODE_CUSTOM_NAME, 1));
}

static bool has_npu_code(struct kws_flat_vector codes)
{
	for (uint32_t i = 0; i < codes.count; i++)
		if (is_npu_code(kws_flat_table_at(codes, i)))
			return true;
	return false;
}

static struct kws_flat_table input_tensor(const struct walk *walk, struct kws_flat_vector inputs,
					  int input)
{
	return kws_flat_table_at(walk->tensors, kws_flat_int_at(inputs, input));
}

static uint32_t buffer_of(struct kws_flat_table tensor)
{
	return kws_flat_int(tensor, TENSOR_BUFFER, 4, 0);
}

static struct kws_flat_vector bytes_of(const struct walk *walk, uint32_t buffer)
{
	return kws_flat_payload(kws_flat_table_at(walk->buffers, buffer), BUFFER_DATA,
				BUFFER_POSITION);
}

/* Every operator uses the same scratch memory, which is a tensor of bytes. */
static int widen(const struct walk *walk, struct kws_flat_table tensor, uint64_t *bytes)
{
	struct kws_flat_vector shape = kws_flat_vector(tensor, TENSOR_SHAPE, 4);

	if (shape.count != 1 || kws_flat_int_at(shape, 0) < 0)
		return kws_fail(walk->error, EINVAL, "its scratch memory has no size");
	*bytes = MAX(*bytes, (uint64_t)kws_flat_int_at(shape, 0));
	return 0;
}

static int add_npu_operator(struct walk *walk, struct kws_flat_table op)
{
	struct vela_summary *summary = walk->summary;
	struct kws_flat_vector inputs = kws_flat_vector(op, OPERATOR_INPUTS, 4);

	if (inputs.count < INPUTS)
		return kws_fail(walk->error, EINVAL,
				"it lacks its payload, constants or scratch memory");

	struct kws_flat_vector payload =
		bytes_of(walk, buffer_of(input_tensor(walk, inputs, INPUT_PAYLOAD)));
	uint32_t buffer = buffer_of(input_tensor(walk, inputs, INPUT_CONSTANTS));
	const struct vela_constants constants = { buffer, bytes_of(walk, buffer).count };
	int r = widen(walk, input_tensor(walk, inputs, INPUT_SCRATCH), &summary->scratch_bytes);

	/* Without a faster memory, one tensor stands for both. */
	if (r >= 0 &&
	    kws_flat_int_at(inputs, INPUT_SCRATCH) != kws_flat_int_at(inputs, INPUT_FAST_SCRATCH))
		r = widen(walk, input_tensor(walk, inputs, INPUT_FAST_SCRATCH),
			  &summary->fast_scratch_bytes);
	if (r < 0)
		return r;
	if (constants.size && !walk->counted[buffer]) {
		walk->counted[buffer] = true;
		summary->constant_bytes += constants.size;
	}
	walk->payload_bytes += payload.count;
	if (walk->payload_bytes > MAX_PAYLOAD_MIB << 20)
		return kws_fail(walk->error, EINVAL, "the payloads pass the limit of %d MiB",
				MAX_PAYLOAD_MIB);
	return vela_add_payload(summary, payload.data, payload.count, &constants, walk->error);
}

static int add_cpu_operator(struct walk *walk, struct kws_flat_table code)
{
	struct kws_flat_vector custom = kws_flat_vector(code, CODE_CUSTOM_NAME, 1);
	int64_t number =
		MAX(kws_flat_int(code, CODE_BYTE, 1, 0), kws_flat_int(code, CODE_WORD, 4, 0));
	char *name = number == TFLITE_CUSTOM && custom.count ?
			     strndup((const char *)custom.data, MIN(custom.count, MAX_NAME_BYTES)) :
			     strdup(tflite_operator_name(number));

	if (!name)
		return kws_fail(walk->error, ENOMEM, "%m");
	walk->summary->cpu_operators[walk->summary->cpu_operator_count++] = name;
	return 0;
}

static int add_graph(struct walk *walk, struct kws_flat_table graph)
{
	struct kws_flat_vector operators = kws_flat_vector(graph, GRAPH_OPERATORS, 4);

	walk->tensors = kws_flat_vector(graph, GRAPH_TENSORS, 4);
	for (uint32_t i = 0; i < operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(operators, i);
		struct kws_flat_table code =
			kws_flat_table_at(walk->codes, kws_flat_int(op, OPERATOR_CODE, 4, 0));
		int r = is_npu_code(code) ? add_npu_operator(walk, op) :
					    add_cpu_operator(walk, code);

		if (r < 0) {
			kws_error_prefix(walk->error, "operator %u", i);
			return r;
		}
	}
	return 0;
}

static int add_model(struct vela_summary *summary, struct kws_flat_table model,
		     struct kws_error *error)
{
	struct kws_flat_vector graphs = kws_flat_vector(model, MODEL_GRAPHS, 4);
	struct kws_flat_vector buffers = kws_flat_vector(model, MODEL_BUFFERS, 4);
	CLEANUP(free) bool *counted = kws_alloc(buffers.count + 1, sizeof(*counted), error);
	struct walk walk = { .summary = summary,
			     .error = error,
			     .codes = kws_flat_vector(model, MODEL_CODES, 4),
			     .buffers = buffers,
			     .counted = counted };
	uint64_t operators = 0;
	int r = 0;

	for (uint32_t i = 0; i < graphs.count; i++)
		operators +=
			kws_flat_vector(kws_flat_table_at(graphs, i), GRAPH_OPERATORS, 4).count;
	if (operators > KWS_MAX_FILE_OPERATORS)
		return kws_fail(error, EINVAL, "the file passes the limit of %d operators",
				KWS_MAX_FILE_OPERATORS);
	summary->is_tflite = true;
	summary->cpu_operators = kws_alloc(operators + 1, sizeof(char *), error);
	if (!counted || !summary->cpu_operators)
		return -ENOMEM;
	for (uint32_t i = 0; i < graphs.count && r >= 0; i++)
		r = add_graph(&walk, kws_flat_table_at(graphs, i));
	/* Vela's older compiler lists the fast memory even where there is none. */
	if (!summary->writes_fast_scratch)
		summary->fast_scratch_bytes = 0;
	return r;
}

int vela_describe(struct vela_summary *summary, const uint8_t *data, size_t size,
		  struct kws_error *error)
{
	struct kws_flat_file file = { data, size, false };
	int r = 0;

	if (vela_is_payload(data, size))
		r = vela_add_payload(summary, data, size, NULL, error);
	else if (size >= 8 && memcmp(data + 4, "TFL3", 4) == 0 &&
		 has_npu_code(kws_flat_vector(kws_flat_root(&file), MODEL_CODES, 4)))
		r = add_model(summary, kws_flat_root(&file), error);
	if (file.broken)
		return kws_fail(
			error, EINVAL,
			"the file is truncated or corrupt: an offset or index points outside it");
	vela_add_up_weights(summary);
	return r < 0 ? r : summary->payloads > 0;
}

void vela_summary_clear(struct vela_summary *summary)
{
	for (size_t i = 0; i < summary->cpu_operator_count; i++)
		free(summary->cpu_operators[i]);
	free(summary->cpu_operators);
	free(summary->weights);
	*summary = (struct vela_summary){ 0 };
}
