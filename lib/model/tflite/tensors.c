// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TFLite's tensors, as activations, constants and lists of integers. */
#include <endian.h>
#include <math.h>
#include <string.h>

#include "model/tflite/tflite.h"

enum {
	TENSOR_SHAPE,
	TENSOR_TYPE,
	TENSOR_BUFFER,
	TENSOR_NAME,
	TENSOR_QUANTISATION,
	TENSOR_IS_VARIABLE,
	TENSOR_SPARSITY,
	TENSOR_SIGNATURE
};
enum {
	QUANTISATION_SCALES = 2,
	QUANTISATION_ZERO_POINTS,
	QUANTISATION_AXIS = 6
};
enum {
	BUFFER_DATA,
	BUFFER_POSITION
};

static struct kws_flat_table table_of(struct tflite *tflite, int64_t index)
{
	return kws_flat_table_at(tflite->tensor_tables, index);
}

static struct kws_flat_vector data_of(struct tflite *tflite, struct kws_flat_table table)
{
	struct kws_flat_table buffer =
		kws_flat_table_at(tflite->buffers, kws_flat_int(table, TENSOR_BUFFER, 4, 0));

	return kws_flat_payload(buffer, BUFFER_DATA, BUFFER_POSITION);
}

static bool blame(struct tflite *tflite, int64_t index)
{
	kws_loader_blame(tflite->loader, "tensor", index,
			 kws_flat_vector(table_of(tflite, index), TENSOR_NAME, 1));
	return false;
}

int tflite_tensor_type(struct tflite *tflite, int64_t index)
{
	return kws_flat_int(table_of(tflite, index), TENSOR_TYPE, 1, TFLITE_FLOAT32);
}

struct kws_flat_vector tflite_tensor_shape(struct tflite *tflite, int64_t index)
{
	return kws_flat_vector(table_of(tflite, index), TENSOR_SHAPE, 4);
}

static bool check_type(struct tflite *tflite, int64_t index, int wanted)
{
	int type = tflite_tensor_type(tflite, index);

	if (type == wanted)
		return true;
	return kws_refuse(tflite->loader, "it is %s; convert the model with full INT8 quantisation",
			  type == TFLITE_FLOAT32 || type == TFLITE_FLOAT16 ? "floating-point" :
			  type == TFLITE_UINT8				   ? "UINT8" :
			  wanted == TFLITE_INT8				   ? "not INT8" :
									     "not INT32");
}

static bool check_storage(struct tflite *tflite, struct kws_flat_table table)
{
	if (kws_flat_int(table, TENSOR_IS_VARIABLE, 1, 0))
		return kws_refuse(
			tflite->loader,
			"it keeps state as a recurrent layer does; export the model in its non-streaming form, or with resource variables");
	if (kws_flat_table(table, TENSOR_SPARSITY).at)
		return kws_refuse(tflite->loader,
				  "it is sparse; convert the model without sparsity");
	return true;
}

/* The tensor, whose type in the file has been checked. */
static struct kws_tensor *obtain(struct tflite *tflite, int64_t index, enum kws_type type)
{
	struct kws_flat_table table = table_of(tflite, index);

	if (tflite->slots[index].tensor)
		return tflite->slots[index].tensor;
	if (!check_storage(tflite, table))
		return NULL;

	struct kws_tensor *tensor =
		kws_loader_shaped(tflite->loader, type, tflite_tensor_shape(tflite, index));
	struct kws_flat_vector data = data_of(tflite, table);

	if (!tensor ||
	    (data.count && !kws_loader_fill(tflite->loader, tensor, data.data, data.count)))
		return NULL;
	tflite->slots[index].tensor = tensor;
	return tensor;
}

static bool is_scale(float scale)
{
	return isnormal(scale) && scale > 0;
}

static bool read_quantisation(struct tflite *tflite, int64_t index, struct kws_tensor *tensor)
{
	struct kws_flat_table quantisation =
		kws_flat_table(table_of(tflite, index), TENSOR_QUANTISATION);
	struct kws_flat_vector scales = kws_flat_vector(quantisation, QUANTISATION_SCALES, 4);
	struct kws_flat_vector zeros = kws_flat_vector(quantisation, QUANTISATION_ZERO_POINTS, 8);
	int least = tflite_tensor_type(tflite, index) == TFLITE_UINT8 ? 0 : INT8_MIN;

	if (scales.count != 1 || zeros.count != 1)
		return kws_refuse(
			tflite->loader,
			"it needs one scale and one zero point; convert the model with full INT8 quantisation");

	int64_t zero = kws_flat_int_at(zeros, 0);

	tensor->scale = kws_flat_float_at(scales, 0);
	if (!is_scale(tensor->scale) || zero < least || zero > least + UINT8_MAX)
		return kws_refuse(tflite->loader, "its scale or zero point is out of range");
	tensor->zero_point = zero;
	return true;
}

/* Keras leaves the batch open, and the stored shapes are then those of a batch of one. */
static bool check_static(struct tflite *tflite, int64_t index)
{
	struct kws_flat_vector signature =
		kws_flat_vector(table_of(tflite, index), TENSOR_SIGNATURE, 4);

	for (uint32_t axis = 1; axis < MIN(signature.count, KWS_MAX_RANK); axis++)
		if (kws_flat_int_at(signature, axis) < 0)
			return kws_refuse(
				tflite->loader,
				"dimension %u is dynamic; export the model with fixed shapes",
				axis);
	return true;
}

struct kws_tensor *tflite_activation(struct tflite *tflite, int64_t index, bool may_be_unsigned)
{
	bool is_unsigned = may_be_unsigned && tflite_tensor_type(tflite, index) == TFLITE_UINT8;
	struct kws_tensor *tensor = NULL;

	if ((is_unsigned || check_type(tflite, index, TFLITE_INT8)) && check_static(tflite, index))
		tensor = obtain(tflite, index, KWS_INT8);
	if (tensor && read_quantisation(tflite, index, tensor))
		return tensor;
	blame(tflite, index);
	return NULL;
}

bool tflite_check_arity(struct tflite *tflite, uint32_t operands, uint32_t results)
{
	return (tflite->operands.count == operands && tflite->results.count == results) ||
	       kws_refuse(tflite->loader, "it has the wrong number of inputs or outputs");
}

bool tflite_has_operand(struct tflite *tflite, unsigned int operand)
{
	return operand < tflite->operands.count && kws_flat_int_at(tflite->operands, operand) >= 0;
}

static bool check_constant(struct tflite *tflite, int64_t index)
{
	return data_of(tflite, table_of(tflite, index)).count ||
	       kws_refuse(tflite->loader,
			  "it must be a constant; export the model with fixed shapes and weights");
}

bool tflite_tensor_is(struct tflite *tflite, int64_t index, int type, struct kws_shape shape)
{
	struct kws_flat_vector dims = tflite_tensor_shape(tflite, index);

	if (tflite_tensor_type(tflite, index) != type || dims.count != (uint32_t)shape.rank)
		return false;
	for (int axis = 0; axis < shape.rank; axis++)
		if (shape.dims[axis] && shape.dims[axis] != kws_flat_int_at(dims, axis))
			return false;
	return true;
}

size_t tflite_tensor_count(struct tflite *tflite, int64_t index)
{
	struct kws_flat_vector dims = tflite_tensor_shape(tflite, index);
	int64_t count = dims.count <= KWS_MAX_RANK;

	for (uint32_t axis = 0; axis < dims.count && count >= 1 && count <= KWS_MAX_ELEMENTS;
	     axis++)
		count *= kws_flat_int_at(dims, axis);
	if (count >= 1 && count <= KWS_MAX_ELEMENTS)
		return count;
	kws_error_set(tflite->loader->error, EINVAL,
		      "it must have 1 to %d elements, in up to %d dimensions", KWS_MAX_ELEMENTS,
		      KWS_MAX_RANK);
	blame(tflite, index);
	return 0;
}

static bool read_floats(struct tflite *tflite, int64_t index, float *values, size_t count)
{
	struct kws_flat_vector data = data_of(tflite, table_of(tflite, index));

	if (tflite_tensor_type(tflite, index) != TFLITE_FLOAT32)
		return kws_refuse(tflite->loader,
				  "it is not FLOAT32; convert the model without quantisation");
	if (!check_constant(tflite, index) || !check_storage(tflite, table_of(tflite, index)))
		return false;
	if (data.count != count * sizeof(float))
		return kws_refuse(tflite->loader,
				  "it has %u bytes of data where its shape needs %zu", data.count,
				  count * sizeof(float));
	for (size_t i = 0; i < count; i++) {
		uint32_t bits;

		memcpy(&bits, data.data + i * sizeof(bits), sizeof(bits));
		bits = le32toh(bits);
		memcpy(&values[i], &bits, sizeof(bits));
		if (!isfinite(values[i]))
			return kws_refuse(tflite->loader, "its value %zu is not a finite number",
					  i);
	}
	return true;
}

bool tflite_floats(struct tflite *tflite, int64_t index, float *values, size_t count)
{
	return read_floats(tflite, index, values, count) || blame(tflite, index);
}

static bool require_operand(struct tflite *tflite, unsigned int operand)
{
	return tflite_has_operand(tflite, operand) ||
	       kws_refuse(tflite->loader, "operand %u is missing", operand);
}

const struct kws_tensor *tflite_constant(struct tflite *tflite, unsigned int operand,
					 enum kws_type type)
{
	if (!require_operand(tflite, operand))
		return NULL;

	int64_t index = kws_flat_int_at(tflite->operands, operand);
	const struct kws_tensor *tensor = NULL;

	if (check_type(tflite, index, type == KWS_INT8 ? TFLITE_INT8 : TFLITE_INT32) &&
	    check_constant(tflite, index))
		tensor = obtain(tflite, index, type);
	if (!tensor)
		blame(tflite, index);
	return tensor;
}

static bool check_weight_scales(struct tflite *tflite, struct kws_flat_table quantisation,
				int32_t channels, int axis)
{
	struct kws_flat_vector scales = kws_flat_vector(quantisation, QUANTISATION_SCALES, 4);
	struct kws_flat_vector zeros = kws_flat_vector(quantisation, QUANTISATION_ZERO_POINTS, 8);

	if (scales.count != 1 && (scales.count != (uint32_t)channels ||
				  kws_flat_int(quantisation, QUANTISATION_AXIS, 4, 0) != axis))
		return kws_refuse(tflite->loader,
				  "it needs one scale, or one for each output channel");
	for (uint32_t i = 0; i < MIN(zeros.count, scales.count); i++)
		if (kws_flat_int_at(zeros, i) != 0)
			return kws_refuse(
				tflite->loader,
				"its zero point is not 0; quantise weights symmetrically");
	return true;
}

bool tflite_weight_scales(struct tflite *tflite, const struct kws_tensor *weights, int axis,
			  struct kws_flat_vector *scales)
{
	int64_t index = kws_flat_int_at(tflite->operands, 1);
	struct kws_flat_table quantisation =
		kws_flat_table(table_of(tflite, index), TENSOR_QUANTISATION);

	*scales = kws_flat_vector(quantisation, QUANTISATION_SCALES, 4);
	return check_weight_scales(tflite, quantisation, weights->shape.dims[axis], axis) ||
	       blame(tflite, index);
}

int tflite_integers(struct tflite *tflite, unsigned int operand, int32_t *values, int least,
		    int most)
{
	if (!require_operand(tflite, operand))
		return -1;

	int64_t index = kws_flat_int_at(tflite->operands, operand);
	struct kws_flat_vector data = data_of(tflite, table_of(tflite, index));
	unsigned int width = tflite_tensor_type(tflite, index) == TFLITE_INT64 ? 8 : 4;
	int count = data.count / width;
	bool good = (width == 8 || check_type(tflite, index, TFLITE_INT32)) &&
		    check_constant(tflite, index);

	if (good && (count < least || count > most))
		good = kws_refuse(tflite->loader, "its %d values do not fit the operator's input",
				  count);
	if (!good) {
		blame(tflite, index);
		return -1;
	}
	for (int i = 0; i < count; i++)
		values[i] = kws_clamp(kws_little_endian(data.data + i * width, width), INT32_MIN,
				      INT32_MAX);
	return count;
}
