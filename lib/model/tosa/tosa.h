/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the parts of the TOSA loader share. Slots and codes are those of TOSA 1.x's tosa.fbs, unless
 * they are called early: those are from 0.80 and the drafts that followed it.
 */
#ifndef KWS_MODEL_TOSA_TOSA_H
#define KWS_MODEL_TOSA_TOSA_H

#include "model/loader.h"

/* A tensor or a shape, by the name that joins operators. */
struct tosa_value {
	struct kws_flat_vector name;
	struct kws_flat_table table;
	uint32_t index;
	bool is_shape;
	struct kws_tensor *tensor; /* made on first use */
};

enum tosa_schema {
	TOSA_SCHEMA_1,
	TOSA_SCHEMA_0_80,  /* and 0.90 */
	TOSA_SCHEMA_DRAFT, /* 0.100, and the drafts of 1.x that still had 0.80's codes */
};

struct tosa {
	struct kws_loader *loader;
	enum tosa_schema schema;
	struct tosa_value *values; /* sorted by name */
	size_t value_count;
	/* The operator being translated. */
	struct kws_flat_vector operands, result;
	struct kws_flat_table attribute;
	uint8_t tag; /* of the attribute */
};

/* Where a parameter is: its operand, and the slot of the attribute that held it before. */
struct tosa_place {
	unsigned int operand, slot;
};

static inline bool tosa_is_early(const struct tosa *tosa)
{
	return tosa->schema != TOSA_SCHEMA_1;
}

static inline bool tosa_is_operand(const struct tosa *tosa, struct tosa_place place)
{
	return place.operand < tosa->operands.count;
}

/* Fills in a node whose operator, inputs, output and full range are set already. */
typedef bool tosa_translator(struct tosa *tosa, struct kws_node *node);

struct tosa_operator {
	int code;
	int activations; /* how many operands, from the first, are the node's inputs; 0: all */
	int operands;	 /* 0: any number */
	enum kws_op op;
	enum kws_integer_op integer_op;
	tosa_translator *translate; /* may be NULL */
};

#define TOSA_CONVERT_AGAIN "convert the model again with current tools"

#define TOSA_CONST 67
#define TOSA_CONST_SHAPE 75
#define TOSA_FULLY_CONNECTED (-1) /* 1.x has no code for it */

/* NULL for an operator that is not supported. */
const struct tosa_operator *tosa_find_operator(int64_t code);
const char *tosa_operator_name(int64_t code);

/* The 1.x code of an early operator, or 0 if it has none. */
int64_t tosa_early_code(int64_t code);
bool tosa_is_early_constant(int64_t code);
/* Whether an early operator has its own kind of attribute. Drops one that says nothing. */
bool tosa_early_attribute(struct tosa *tosa, int64_t code);
/* Whether an early operator has as many operands as some version gave it. */
bool tosa_early_operands(const struct tosa *tosa, const struct tosa_operator *kind);
/* Whether the attribute gives its values as integer fields, as before March 2024, or as bytes. */
bool tosa_clamp_has_fields(const struct tosa *tosa);
bool tosa_pad_has_fields(const struct tosa *tosa);

/* Fills in tosa->values, which the caller frees. */
bool tosa_index_values(struct tosa *tosa, struct kws_flat_vector tensors,
		       struct kws_flat_vector shapes);
struct kws_tensor *tosa_tensor(struct tosa *tosa, struct kws_flat_vector name);
/* Whether a tensor is of the early types UINT8 or UINT16, which load as their signed twins. */
bool tosa_is_unsigned(const struct tosa *tosa, struct kws_flat_vector name);

/* An operand that must be a constant, of the given type and, unless @count is 0, element count. */
struct kws_tensor *tosa_constant(struct tosa *tosa, unsigned int operand, enum kws_type type,
				 int32_t count);
/* An operand that must be a constant shape of @count values. */
bool tosa_shape(struct tosa *tosa, unsigned int operand, int32_t *values, int count);
/* An attribute that must be a vector of @count values. */
bool tosa_integers(struct tosa *tosa, unsigned int slot, int32_t *values, int count);

/* Parameters, from whichever of their two places this operator uses. */
bool tosa_scalar(struct tosa *tosa, struct tosa_place place, enum kws_type type, int32_t *value);
/* In an attribute, each value takes @field_width bytes. */
const struct kws_tensor *tosa_vector(struct tosa *tosa, struct tosa_place place,
				     unsigned int field_width, enum kws_type type, int32_t count);
bool tosa_dimensions(struct tosa *tosa, struct tosa_place place, int32_t *values, int count);

tosa_translator tosa_convolution, tosa_fully_connected, tosa_matmul, tosa_pool, tosa_rescale;

/* Rewrites a finished graph with fewer nodes and the same result. */
bool tosa_fuse(struct kws_loader *loader);
/* If the node ends TOSA's spelling of an INT8 softmax, makes it that softmax. False on failure. */
bool tosa_fuse_softmax(struct kws_loader *loader, struct kws_node *last);

#endif
