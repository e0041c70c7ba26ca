// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An operator's parameters. Each is a constant operand if the operator has that many operands, as
 * in 1.x it always has, and otherwise the field of its attribute where an earlier version kept it.
 */
#include <inttypes.h>

#include "model/tosa/tosa.h"

static bool check_fits(struct tosa *tosa, int64_t value, enum kws_type type)
{
	return (value >= kws_type_min(type) && value <= kws_type_max(type)) ||
	       kws_refuse(tosa->loader, "an attribute holds %" PRId64 ", which is outside INT%zu",
			  value, 8 * kws_type_size(type));
}

static bool check_count(struct tosa *tosa, struct kws_flat_vector vector, int count)
{
	return vector.count == (uint32_t)count ||
	       kws_refuse(tosa->loader, "an attribute has %u values where %d are needed",
			  vector.count, count);
}

bool tosa_integers(struct tosa *tosa, unsigned int slot, int32_t *values, int count)
{
	struct kws_flat_vector vector = kws_flat_vector(tosa->attribute, slot, 4);

	if (!check_count(tosa, vector, count))
		return false;
	for (int i = 0; i < count; i++)
		values[i] = kws_flat_int_at(vector, i);
	return true;
}

bool tosa_scalar(struct tosa *tosa, struct tosa_place place, enum kws_type type, int32_t *value)
{
	if (!tosa_is_operand(tosa, place)) {
		*value = kws_flat_int(tosa->attribute, place.slot, 4, 0);
		return check_fits(tosa, *value, type);
	}

	const struct kws_tensor *tensor = tosa_constant(tosa, place.operand, type, 1);

	if (tensor)
		*value = kws_element_get(type, tensor->constant, 0);
	return tensor;
}

const struct kws_tensor *tosa_vector(struct tosa *tosa, struct tosa_place place,
				     unsigned int field_width, enum kws_type type, int32_t count)
{
	if (tosa_is_operand(tosa, place))
		return tosa_constant(tosa, place.operand, type, count);

	struct kws_flat_vector vector = kws_flat_vector(tosa->attribute, place.slot, field_width);

	if (!check_count(tosa, vector, count))
		return NULL;

	struct kws_tensor *tensor =
		kws_loader_tensor(tosa->loader, type, (struct kws_shape){ 1, { count } });
	void *data = tensor ? kws_loader_allocate(tosa->loader, count, kws_type_size(type)) : NULL;

	if (!data)
		return NULL;
	for (int32_t i = 0; i < count; i++) {
		int64_t value = kws_flat_int_at(vector, i);

		if (!check_fits(tosa, value, type))
			return NULL;
		kws_element_set(type, data, i, value);
	}
	tensor->constant = data;
	return tensor;
}

bool tosa_dimensions(struct tosa *tosa, struct tosa_place place, int32_t *values, int count)
{
	return tosa_is_operand(tosa, place) ? tosa_shape(tosa, place.operand, values, count) :
					      tosa_integers(tosa, place.slot, values, count);
}
