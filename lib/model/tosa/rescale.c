// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TOSA's RESCALE, and the mixes of type, sign and rounding that the standard forbids. */
#include "model/tosa/tosa.h"

/* The slots of the attribute. The early ones have a flag for double rounding in place of a mode. */
struct slots {
	unsigned int scale32, rounding, per_channel, input_unsigned, output_unsigned;
};

static const struct slots slots_1 = { 0, 1, 2, 3, 4 };
static const struct slots slots_draft = { 2, 3, 4, 5, 6 }; /* after the zero points */
static const struct slots slots_0_80 = { 4, 5, 6, 7, 8 };  /* after the factors too */

static const struct tosa_place multipliers_at = { .operand = 1, .slot = 2 };
static const struct tosa_place shifts_at = { .operand = 2, .slot = 3 };
static const struct tosa_place input_zero_at = { .operand = 3, .slot = 0 };
static const struct tosa_place output_zero_at = { .operand = 4, .slot = 1 };

enum {
	ROUND_SINGLE = 1,
	ROUND_INEXACT,
	ROUND_DOUBLE
};

#define MIN_SHIFT 2
#define MAX_SHIFT 62

static bool load_zero_point(struct tosa *tosa, struct tosa_place place, enum kws_type type,
			    bool is_unsigned, int32_t *zero)
{
	/* An attribute has room for the unsigned value itself. */
	bool widened = is_unsigned && !tosa_is_operand(tosa, place);

	if (!tosa_scalar(tosa, place, widened ? KWS_INT32 : type, zero))
		return false;
	if (widened && (*zero < kws_type_min(type) || *zero > 2 * kws_type_max(type) + 1))
		return kws_refuse(tosa->loader, "a zero point of %d is outside its type", *zero);
	if (is_unsigned)
		*zero &= 2 * kws_type_max(type) + 1;
	if (type == KWS_INT8 || *zero == 0 || (is_unsigned && *zero == -INT16_MIN))
		return true;
	return kws_refuse(tosa->loader,
			  "a zero point beyond 8 bits must be 0, or 32768 for unsigned 16 bits");
}

static bool load_factors(struct tosa *tosa, struct kws_node *node, enum kws_type type)
{
	int32_t count = node->rescale.per_channel ? kws_shape_last(&node->inputs[0]->shape) : 1;
	const struct kws_tensor *multipliers = tosa_vector(tosa, multipliers_at, 4, type, count);
	const struct kws_tensor *shifts =
		multipliers ? tosa_vector(tosa, shifts_at, 4, KWS_INT8, count) : NULL;
	struct kws_factor *factors =
		shifts ? kws_loader_allocate(tosa->loader, count, sizeof(*factors)) : NULL;

	for (int32_t i = 0; factors && i < count; i++) {
		int32_t shift = kws_element_get(KWS_INT8, shifts->constant, i);

		if (shift < MIN_SHIFT || shift > MAX_SHIFT)
			return kws_refuse(tosa->loader, "a shift of %d is not between %d and %d",
					  shift, MIN_SHIFT, MAX_SHIFT);
		factors[i] = (struct kws_factor){ kws_element_get(type, multipliers->constant, i),
						  31 - shift };
	}
	node->rescale.factors = factors;
	return factors;
}

static uint8_t flag(const struct tosa *tosa, unsigned int slot)
{
	return kws_flat_int(tosa->attribute, slot, 1, 0);
}

static const struct slots *slots_of(const struct tosa *tosa)
{
	if (!tosa_is_early(tosa))
		return &slots_1;
	return tosa_is_operand(tosa, multipliers_at) ? &slots_draft : &slots_0_80;
}

static bool load_rounding(struct tosa *tosa, struct kws_rescale *rescale, bool scale32)
{
	unsigned int slot = slots_of(tosa)->rounding;
	int64_t rounding = flag(tosa, slot) ? ROUND_DOUBLE : ROUND_SINGLE;

	if (!tosa_is_early(tosa))
		rounding = kws_flat_int(tosa->attribute, slot, 4, 0);
	if (rounding < ROUND_SINGLE || rounding > ROUND_DOUBLE)
		return kws_refuse(tosa->loader, "its rounding mode is unknown");
	if (rounding == ROUND_DOUBLE && !scale32)
		return kws_refuse(tosa->loader, "double rounding needs 32-bit scales");
	if (rounding != ROUND_DOUBLE)
		rescale->rounding =
			rounding == ROUND_SINGLE ? KWS_RESCALE_ONCE : KWS_RESCALE_IN_FLOAT;
	return true;
}

/* Before 1.0 the type could say what the flag says, and more mixes were allowed. */
static bool load_signs(struct tosa *tosa, struct kws_node *node)
{
	const struct slots *slots = slots_of(tosa);
	bool wide_input = node->inputs[0]->type == KWS_INT32,
	     wide_output = node->output->type == KWS_INT32;
	bool input = flag(tosa, slots->input_unsigned) ||
		     tosa_is_unsigned(tosa, kws_flat_string_at(tosa->operands, 0));
	bool output = flag(tosa, slots->output_unsigned) || tosa_is_unsigned(tosa, tosa->result);

	node->rescale.input_unsigned = input;
	node->rescale.output_unsigned = output;
	if (tosa_is_early(tosa))
		return !((input && wide_input) || (output && wide_output)) ||
		       kws_refuse(tosa->loader, "an unsigned INT32 is not supported");
	if (input && output)
		return kws_refuse(tosa->loader, "its input and output cannot both be unsigned");
	if ((input || output) && (wide_input || wide_output))
		return kws_refuse(tosa->loader, "neither side can be unsigned where one is INT32");
	return true;
}

bool tosa_rescale(struct tosa *tosa, struct kws_node *node)
{
	const struct slots *slots = slots_of(tosa);
	struct kws_rescale *rescale = &node->rescale;
	enum kws_type from = node->inputs[0]->type, to = node->output->type;
	uint8_t scale32 = flag(tosa, slots->scale32);

	/* One draft had the factors as operands, yet kept their fields before the flags. */
	if (slots == &slots_draft && scale32 > 1)
		return kws_refuse(
			tosa->loader,
			"its attribute is of a draft that is not supported; " TOSA_CONVERT_AGAIN);
	rescale->per_channel = flag(tosa, slots->per_channel);
	if (!load_rounding(tosa, rescale, scale32) || !load_signs(tosa, node))
		return false;
	if (rescale->per_channel && node->inputs[0]->shape.rank == 0)
		return kws_refuse(tosa->loader, "a scalar has no channels");
	if (!kws_shape_equal(&node->inputs[0]->shape, &node->output->shape))
		return kws_refuse(tosa->loader, "its output must have its input's shape");
	if (rescale->output_unsigned) {
		node->min = 0;
		node->max = 2 * kws_type_max(to) + 1;
	}
	return load_zero_point(tosa, input_zero_at, from, rescale->input_unsigned,
			       &node->input_zero) &&
	       load_zero_point(tosa, output_zero_at, to, rescale->output_unsigned,
			       &node->output_zero) &&
	       load_factors(tosa, node, scale32 ? KWS_INT32 : KWS_INT16);
}
