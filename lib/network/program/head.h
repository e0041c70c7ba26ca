/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A head: the small float network that scores an embedding's latest rows for one of openWakeWord's
 * words. Exporters spell its norms in several ways, so it is a list of steps on flat vectors.
 *
 * A step gets in only through kws_head_add(), which checks its sizes, so running checks nothing. A
 * finished head never changes, and a run writes only its caller's memory.
 *
 * A head's time goes to reading the weights of its first layer. The input slides by one row a run,
 * so most of the next runs' input is known already. That layer therefore reads its weights for
 * several runs at once, and the later of those add only what their new rows bring.
 */
#ifndef KWS_PROGRAM_HEAD_H
#define KWS_PROGRAM_HEAD_H

#include "kws.h"
#include "util/macros.h"

#define KWS_MAX_HEAD_CONSTANTS (8 << 20) /* floats, and also multiplies in a run */
#define KWS_MAX_HEAD_MEMORY (256 << 10)	 /* floats that a run writes */

struct kws_vector {
	const float *constant; /* NULL for one in the memory of a run */
	size_t at, count;
};

enum kws_head_op {
	/* For each element of @a and @b, either of which may be a single number. */
	KWS_HEAD_ADD,
	KWS_HEAD_SUBTRACT,
	KWS_HEAD_MULTIPLY,
	KWS_HEAD_DIVIDE,
	KWS_HEAD_SQUARED_DIFFERENCE,
	KWS_HEAD_AT_LEAST, /* 1 or 0 */
	/* For each element of @a. */
	KWS_HEAD_COPY,
	KWS_HEAD_ROOT,
	KWS_HEAD_INVERSE_ROOT,
	KWS_HEAD_LOGISTIC,
	KWS_HEAD_SOFTMAX,

	KWS_HEAD_MEAN,	/* of all of @a */
	KWS_HEAD_DENSE, /* @b has a row of weights for each output */
	/* On to the step @target, which is a later one: always, or if the one number in @a is 0. */
	KWS_HEAD_JUMP,
	KWS_HEAD_JUMP_UNLESS,
};

struct kws_head_step {
	enum kws_head_op op;
	struct kws_vector out, a, b;
	bool rectifies; /* negative outputs become 0 */
	size_t target;
	struct kws_vector ahead; /* the head's own: the sums that a first layer has begun */
};

struct kws_head {
	const struct kws_float_kernels *kernels;
	struct kws_vector input, output;
	size_t columns; /* of a row of the input */
	bool has_jump;
	struct kws_head_step *steps;
	size_t step_count;
	size_t memory_count, constant_count, multiplies;
	float **constants;
	size_t constant_vectors;
};

struct kws_head *kws_head_new(struct kws_error *error);
void kws_head_free(struct kws_head *head);
DEFINE_CLEANUP(struct kws_head *, kws_head_free)

bool kws_head_reserve_input(struct kws_head *head, size_t rows, size_t columns,
			    struct kws_error *error);
/* Makes @vector one of @count floats in the memory of a run. */
bool kws_head_reserve(struct kws_head *head, struct kws_vector *vector, size_t count,
		      struct kws_error *error);
/* Makes @vector a constant, and returns its @count floats to be filled in. */
float *kws_head_add_constant(struct kws_head *head, struct kws_vector *vector, size_t count,
			     struct kws_error *error);
bool kws_head_add(struct kws_head *head, const struct kws_head_step *step, struct kws_error *error);

/* Release it with free(). */
float *kws_head_new_memory(const struct kws_head *head, struct kws_error *error);
/*
 * @run counts from 0 in a stream, and each later @input is the one before, moved on by a row.
 * Returns the output, which is valid until the next run.
 */
const float *kws_head_run(const struct kws_head *head, float *memory, const float *input,
			  uint64_t run);

#endif
