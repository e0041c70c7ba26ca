// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * How TOSA numbered and wrote its operators from 0.80 until January 2025. Each becomes its 1.x
 * operator here, so that one set of translators serves every version.
 *
 * Parameters moved from attributes to operands one at a time, often under one version number, so
 * the translators tell where a parameter is by the operator's number of operands.
 */
#include "model/tosa/tosa.h"

/* The members of the attribute union, as 0.80 numbers them. */
enum {
	TAG_NONE,
	TAG_POOL,
	TAG_CONVOLUTION,
	TAG_PAD = 4,
	TAG_AXIS,
	TAG_RESHAPE,
	TAG_SLICE,
	TAG_TILE,
	TAG_CLAMP = 10,
	TAG_RESCALE,
	TAG_MUL,
	TAG_SHIFT_RIGHT,
	TAG_TRANSPOSE = 16,
	TAG_TABLE,
	TAG_MATMUL,
	TAG_FULLY_CONNECTED
};
enum {
	EARLY_FULLY_CONNECTED = 6,
	EARLY_CONST = 64,
	EARLY_CONST_SHAPE = 73
};

/* The drafts dropped the tags from RESHAPE's to TILE's, and the later ones moved down. */
#define DROPPED_TAGS (TAG_TILE - TAG_RESHAPE + 1)

/* An operator that has an attribute. One with none always had the operands that it has now. */
struct form {
	int code; /* in 1.x */
	uint8_t tag;
	uint8_t first_operands, last_operands; /* in 0.80 and in the last draft; 0: as in 1.x */
};

static const struct form forms[] = {
	{ 2, TAG_POOL, 1, 1 },				     /* AVG_POOL2D */
	{ 3, TAG_CONVOLUTION, 3, 5 },			     /* CONV2D */
	{ 5, TAG_CONVOLUTION, 3, 5 },			     /* DEPTHWISE_CONV2D */
	{ 7, TAG_MATMUL, 2, 4 },      { 8, TAG_POOL, 0, 0 }, /* MAX_POOL2D */
	{ 11, TAG_CLAMP, 0, 0 },      { 16, TAG_SHIFT_RIGHT, 0, 0 },
	{ 28, TAG_MUL, 2, 3 },	      { 31, TAG_TABLE, 1, 2 },
	{ 51, TAG_AXIS, 0, 0 }, /* REDUCE_MAX */
	{ 54, TAG_AXIS, 0, 0 }, /* REDUCE_SUM */
	{ 55, TAG_AXIS, 0, 0 }, /* CONCAT */
	{ 56, TAG_PAD, 1, 2 },	      { 57, TAG_RESHAPE, 1, 2 },
	{ 58, TAG_AXIS, 0, 0 }, /* REVERSE */
	{ 59, TAG_SLICE, 1, 3 },      { 61, TAG_TRANSPOSE, 0, 0 },
	{ 66, TAG_RESCALE, 1, 3 },    { TOSA_FULLY_CONNECTED, TAG_FULLY_CONNECTED, 3, 3 },
};

int64_t tosa_early_code(int64_t code)
{
	static const struct {
		int first, last, now;
	} runs[] = {
		{ 1, 5, 1 },
		{ EARLY_FULLY_CONNECTED, EARLY_FULLY_CONNECTED, TOSA_FULLY_CONNECTED },
		{ 7, 8, 7 },	/* MATMUL, MAX_POOL2D */
		{ 9, 10, 10 },	/* TRANSPOSE_CONV2D, CLAMP */
		{ 12, 34, 13 }, /* SIGMOID to CLZ */
		{ 35, 41, 37 }, /* EXP to RSQRT */
		{ 42, 45, 45 }, /* SELECT to GREATER_EQUAL */
		{ 46, 46, 50 }, /* REDUCE_ANY */
		{ 47, 47, 49 }, /* REDUCE_ALL */
		{ 48, 68, 51 }, /* REDUCE_MAX to WHILE_LOOP */
		{ 69, 69, 6 },	/* FFT2D */
		{ 70, 70, 9 },	/* RFFT2D */
		{ 71, 71, 12 }, /* ERF */
		{ EARLY_CONST_SHAPE, EARLY_CONST_SHAPE, TOSA_CONST_SHAPE },
		{ 79, 79, 36 }, /* COS */
		{ 80, 80, 44 }, /* SIN */
	};

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		if (code >= runs[i].first && code <= runs[i].last)
			return runs[i].now + (code - runs[i].first);
	return 0;
}

bool tosa_is_early_constant(int64_t code)
{
	return code == EARLY_CONST || code == EARLY_CONST_SHAPE;
}

static const struct form *form_of(int64_t code)
{
	static const struct form bare = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (forms[i].code == code)
			return &forms[i];
	return &bare;
}

bool tosa_early_attribute(struct tosa *tosa, int64_t code)
{
	uint8_t expected = form_of(code)->tag;

	/* The last drafts gave some a mode for NaN, which integers have no use for. */
	if (expected == TAG_NONE) {
		tosa->attribute.at = 0;
		return true;
	}
	if (tosa->tag == TAG_NONE)
		return !tosa->attribute.at;
	return tosa->tag == expected || (tosa->schema == TOSA_SCHEMA_DRAFT && expected > TAG_TILE &&
					 tosa->tag == expected - DROPPED_TAGS);
}

bool tosa_early_operands(const struct tosa *tosa, const struct tosa_operator *kind)
{
	const struct form *form = form_of(kind->code);
	uint32_t count = tosa->operands.count;

	if (!form->first_operands)
		return !kind->operands || count == (uint32_t)kind->operands;
	return count == form->first_operands || count == form->last_operands;
}

/*
 * Version 0.100 was written both before and after the change. The old tables show by their last
 * field, the floating-point value, which the serialisers write whatever the type.
 */
static bool has_integer_fields(const struct tosa *tosa, unsigned int last_slot, bool looks_old)
{
	return tosa->schema == TOSA_SCHEMA_0_80 ||
	       (tosa->schema == TOSA_SCHEMA_DRAFT &&
		(looks_old || kws_flat_int(tosa->attribute, last_slot, 4, 0)));
}

bool tosa_clamp_has_fields(const struct tosa *tosa)
{
	return has_integer_fields(tosa, 3, tosa->tag == TAG_CLAMP);
}

bool tosa_pad_has_fields(const struct tosa *tosa)
{
	return has_integer_fields(tosa, 2, tosa->operands.count == 1);
}
