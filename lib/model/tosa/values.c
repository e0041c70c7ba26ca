// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TOSA's tensors and shapes, found by name. */
#include <string.h>

#include "model/tosa/tosa.h"

enum {
	TENSOR_NAME,
	TENSOR_SHAPE,
	TENSOR_TYPE,
	TENSOR_DATA,
	TENSOR_IS_VARIABLE,
	TENSOR_IS_UNRANKED,
	TENSOR_POSITION = 7
};
enum {
	SHAPE_DATA = 2
};
enum {
	TYPE_INT8 = 3,
	TYPE_INT16,
	TYPE_INT32,
	TYPE_FP32 = 7,
	TYPE_FP16,
	TYPE_BF16,
	TYPE_SHAPE
};
enum {
	EARLY_UINT8 = 2,
	EARLY_INT8 = 4,
	EARLY_INT16,
	EARLY_INT32,
	EARLY_FP32 = 8,
	EARLY_UINT16,
	EARLY_FP16,
	EARLY_BF16,
	EARLY_SHAPE
};

#define MAX_NAME_BYTES 4096

static int compare_names(const void *left, const void *right)
{
	const struct tosa_value *a = left, *b = right;

	if (a->name.count != b->name.count)
		return a->name.count < b->name.count ? -1 : 1;
	return memcmp(a->name.data, b->name.data, a->name.count);
}

static bool blame(struct tosa *tosa, const struct tosa_value *value)
{
	kws_loader_blame(tosa->loader, value->is_shape ? "shape" : "tensor", value->index,
			 value->name);
	return false;
}

bool tosa_index_values(struct tosa *tosa, struct kws_flat_vector tensors,
		       struct kws_flat_vector shapes)
{
	tosa->value_count = (size_t)tensors.count + shapes.count;
	if (tosa->value_count > KWS_MAX_FILE_TENSORS)
		return kws_refuse(tosa->loader, "the file passes the limit of %d tensors",
				  KWS_MAX_FILE_TENSORS);
	tosa->values = kws_alloc(tosa->value_count, sizeof(*tosa->values), tosa->loader->error);
	if (!tosa->values)
		return false;

	for (uint32_t i = 0; i < tosa->value_count; i++) {
		struct tosa_value *value = &tosa->values[i];

		value->is_shape = i >= tensors.count;
		value->index = value->is_shape ? i - tensors.count : i;
		value->table = kws_flat_table_at(value->is_shape ? shapes : tensors, value->index);
		value->name = kws_flat_vector(value->table, TENSOR_NAME, 1);
		if (value->name.count > MAX_NAME_BYTES)
			return kws_refuse(tosa->loader, "its name passes the limit of %d bytes",
					  MAX_NAME_BYTES) ||
			       blame(tosa, value);
	}
	qsort(tosa->values, tosa->value_count, sizeof(*tosa->values), compare_names);
	for (size_t i = 1; i < tosa->value_count; i++)
		if (compare_names(&tosa->values[i - 1], &tosa->values[i]) == 0)
			return kws_refuse(tosa->loader, "its name is used twice") ||
			       blame(tosa, &tosa->values[i]);
	return true;
}

static struct tosa_value *look_up(const struct tosa *tosa, struct kws_flat_vector name)
{
	struct tosa_value key = { .name = name };

	return bsearch(&key, tosa->values, tosa->value_count, sizeof(key), compare_names);
}

static struct tosa_value *find(struct tosa *tosa, struct kws_flat_vector name)
{
	struct tosa_value *value = look_up(tosa, name);

	if (!value)
		kws_error_set(tosa->loader->error, EINVAL, "there is no tensor '%.*s'",
			      (int)MIN(name.count, 80), (const char *)name.data);
	return value;
}

static struct tosa_value *find_operand(struct tosa *tosa, unsigned int operand)
{
	return find(tosa, kws_flat_string_at(tosa->operands, operand));
}

/* As 1.x numbers it. */
static int64_t type_of(const struct tosa *tosa, const struct tosa_value *value)
{
	static const uint8_t from_early[] = {
		[EARLY_UINT8] = TYPE_INT8,  [EARLY_INT8] = TYPE_INT8, [EARLY_INT16] = TYPE_INT16,
		[EARLY_INT32] = TYPE_INT32, [EARLY_FP32] = TYPE_FP32, [EARLY_UINT16] = TYPE_INT16,
		[EARLY_FP16] = TYPE_FP16,   [EARLY_BF16] = TYPE_BF16, [EARLY_SHAPE] = TYPE_SHAPE,
	};

	if (value->is_shape)
		return TYPE_SHAPE;

	uint32_t type = kws_flat_int(value->table, TENSOR_TYPE, 4, 0);

	if (!tosa_is_early(tosa))
		return type;
	return type < ARRAY_SIZE(from_early) ? from_early[type] : 0;
}

bool tosa_is_unsigned(const struct tosa *tosa, struct kws_flat_vector name)
{
	const struct tosa_value *value = tosa_is_early(tosa) ? look_up(tosa, name) : NULL;

	if (!value || value->is_shape)
		return false;

	int64_t type = kws_flat_int(value->table, TENSOR_TYPE, 4, 0);

	return type == EARLY_UINT8 || type == EARLY_UINT16;
}

static struct kws_flat_vector data_of(const struct tosa_value *value)
{
	if (value->is_shape)
		return kws_flat_vector(value->table, SHAPE_DATA, 1);
	return kws_flat_payload(value->table, TENSOR_DATA, TENSOR_POSITION);
}

static bool make_tensor(struct tosa *tosa, struct tosa_value *value)
{
	struct kws_loader *loader = tosa->loader;
	int64_t type = type_of(tosa, value);

	if (type >= TYPE_FP32 && type <= TYPE_BF16)
		return kws_refuse(
			loader,
			"it is floating-point; quantise the whole model to INT8, its input and output too");
	if (type < TYPE_INT8 || type > TYPE_INT32)
		return kws_refuse(
			loader, "its type is not INT8, INT16 or INT32; quantise the model to INT8");
	if (kws_flat_int(value->table, TENSOR_IS_VARIABLE, 1, 0))
		return kws_refuse(
			loader,
			"it keeps state between runs; export the model in its non-streaming form");
	if (kws_flat_int(value->table, TENSOR_IS_UNRANKED, 1, 0))
		return kws_refuse(loader,
				  "its rank is dynamic; export the model with fixed shapes");

	struct kws_flat_vector data = data_of(value);

	value->tensor = kws_loader_shaped(loader, KWS_INT8 + (type - TYPE_INT8),
					  kws_flat_vector(value->table, TENSOR_SHAPE, 4));
	return value->tensor &&
	       (!data.count || kws_loader_fill(loader, value->tensor, data.data, data.count));
}

struct kws_tensor *tosa_tensor(struct tosa *tosa, struct kws_flat_vector name)
{
	struct tosa_value *value = find(tosa, name);

	if (!value)
		return NULL;
	if (value->tensor || make_tensor(tosa, value))
		return value->tensor;
	blame(tosa, value);
	return NULL;
}

struct kws_tensor *tosa_constant(struct tosa *tosa, unsigned int operand, enum kws_type type,
				 int32_t count)
{
	struct kws_tensor *tensor = tosa_tensor(tosa, kws_flat_string_at(tosa->operands, operand));
	struct kws_error *error = tosa->loader->error;

	if (!tensor)
		return NULL;
	if (!tensor->constant || tensor->type != type)
		kws_error_set(error, EINVAL, "it must be a constant of INT%zu",
			      8 * kws_type_size(type));
	else if (count && tensor->count != count)
		kws_error_set(error, EINVAL, "it has %d elements where %d are needed",
			      tensor->count, count);
	else
		return tensor;
	blame(tosa, find_operand(tosa, operand));
	return NULL;
}

bool tosa_shape(struct tosa *tosa, unsigned int operand, int32_t *values, int count)
{
	const struct tosa_value *value = find_operand(tosa, operand);

	if (!value)
		return false;

	struct kws_flat_vector data = data_of(value);

	if (type_of(tosa, value) != TYPE_SHAPE || data.count != count * sizeof(int64_t))
		return kws_refuse(
			       tosa->loader,
			       "it must be a constant shape of %d values; export the model with fixed shapes",
			       count) ||
		       blame(tosa, value);
	for (int i = 0; i < count; i++)
		values[i] = kws_clamp(kws_little_endian(data.data + i * sizeof(int64_t), 8),
				      INT32_MIN, INT32_MAX);
	return true;
}
