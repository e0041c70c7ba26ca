// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "network/program/head.h"

#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "util/error.h"

struct kws_head *kws_head_new(struct kws_error *error)
{
	const struct kws_kernels *kernels = kws_kernels_choose(error);
	struct kws_head *head = kernels ? kws_alloc(1, sizeof(*head), error) : NULL;

	if (head)
		head->kernels = kernels->floats;
	return head;
}

void kws_head_free(struct kws_head *head)
{
	if (!head)
		return;
	for (size_t i = 0; i < head->constant_vectors; i++)
		free(head->constants[i]);
	free(head->constants);
	free(head->steps);
	free(head);
}

static bool count_up(size_t *total, size_t more, size_t limit, const char *what,
		     struct kws_error *error)
{
	if (more > limit - *total) {
		kws_error_set(error, EINVAL, "the head passes the limit of %zu %s", limit, what);
		return false;
	}
	*total += more;
	return true;
}

bool kws_head_reserve(struct kws_head *head, struct kws_vector *vector, size_t count,
		      struct kws_error *error)
{
	*vector = (struct kws_vector){ .at = head->memory_count, .count = count };
	return count_up(&head->memory_count, count, KWS_MAX_HEAD_MEMORY, "activations", error);
}

/* Zeros follow it, in place of the rows that have not come yet. */
bool kws_head_reserve_input(struct kws_head *head, size_t rows, size_t columns,
			    struct kws_error *error)
{
	struct kws_vector zeros;

	head->columns = columns;
	return kws_head_reserve(head, &head->input, rows * columns, error) &&
	       kws_head_reserve(head, &zeros, (KWS_DENSE_WINDOWS - 1) * columns, error);
}

float *kws_head_add_constant(struct kws_head *head, struct kws_vector *vector, size_t count,
			     struct kws_error *error)
{
	float **constants, *values;

	if (!count_up(&head->constant_count, count, KWS_MAX_HEAD_CONSTANTS, "weights", error))
		return NULL;
	constants = reallocarray(head->constants, head->constant_vectors + 1, sizeof(*constants));
	if (!constants) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	head->constants = constants;
	values = constants[head->constant_vectors++] = kws_floats_new(count, error);
	*vector = (struct kws_vector){ .constant = values, .count = count };
	return values;
}

static bool has_fitting_sizes(const struct kws_head_step *step)
{
	size_t out = step->out.count, a = step->a.count, b = step->b.count;

	switch (step->op) {
	case KWS_HEAD_ADD ... KWS_HEAD_AT_LEAST:
		return out == MAX(a, b) && (a == b || MIN(a, b) == 1);
	case KWS_HEAD_COPY ... KWS_HEAD_SOFTMAX:
		return out == a;
	case KWS_HEAD_MEAN:
		return out == 1;
	case KWS_HEAD_DENSE:
		return (uint64_t)out * a == b;
	case KWS_HEAD_JUMP_UNLESS:
		return a == 1;
	case KWS_HEAD_JUMP:
		break;
	}
	return true;
}

/* After a jump, a step may miss a run. */
static bool can_work_ahead(const struct kws_head *head, const struct kws_head_step *step)
{
	return step->op == KWS_HEAD_DENSE && step->b.constant && !step->a.constant &&
	       step->a.at == head->input.at && !head->has_jump;
}

bool kws_head_add(struct kws_head *head, const struct kws_head_step *step, struct kws_error *error)
{
	struct kws_head_step *steps;

	if (!has_fitting_sizes(step)) {
		kws_error_set(error, EINVAL, "its sizes do not fit an operator on single vectors");
		return false;
	}
	if (step->op == KWS_HEAD_DENSE && !count_up(&head->multiplies, step->b.count,
						    KWS_MAX_HEAD_CONSTANTS, "multiplies", error))
		return false;
	steps = reallocarray(head->steps, head->step_count + 1, sizeof(*steps));
	if (!steps) {
		kws_error_set(error, ENOMEM, "%m");
		return false;
	}
	head->steps = steps;
	steps[head->step_count++] = *step;
	head->has_jump |= step->op == KWS_HEAD_JUMP_UNLESS;
	return !can_work_ahead(head, step) ||
	       kws_head_reserve(head, &steps[head->step_count - 1].ahead,
				KWS_DENSE_WINDOWS * step->out.count, error);
}

float *kws_head_new_memory(const struct kws_head *head, struct kws_error *error)
{
	return kws_floats_new(head->memory_count, error);
}

static const float *locate(const struct kws_vector *vector, const float *memory)
{
	return vector->constant ?: memory + vector->at;
}

static float add_up(const float *values, size_t count)
{
	float sums[4] = {}; /* one would wait for itself */
	size_t i = 0;

	for (; i + ARRAY_SIZE(sums) <= count; i += ARRAY_SIZE(sums)) {
		for (size_t s = 0; s < ARRAY_SIZE(sums); s++)
			sums[s] += values[i + s];
	}
	for (; i < count; i++)
		sums[0] += values[i];
	return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void softmax(float *out, const float *in, size_t count)
{
	float top = in[0], sum;

	for (size_t i = 1; i < count; i++)
		top = MAX(top, in[i]);
	for (size_t i = 0; i < count; i++)
		out[i] = expf(in[i] - top);
	sum = add_up(out, count);
	for (size_t i = 0; i < count; i++)
		out[i] /= sum;
}

static void multiply(const struct kws_head *head, const struct kws_head_step *step, float *memory,
		     uint64_t run)
{
	struct kws_float_dense layer = { .weights = locate(&step->b, memory),
					 .outputs = step->out.count,
					 .inputs = step->a.count,
					 .row_step = step->a.count };
	const float *in = locate(&step->a, memory);
	float *out = memory + step->out.at, *ahead = memory + step->ahead.at;
	size_t window = run % KWS_DENSE_WINDOWS, known;

	if (!step->ahead.count) {
		head->kernels->multiply_vector(out, &layer, in);
		return;
	}
	if (window == 0)
		head->kernels->multiply_windows(ahead, &layer, in, head->columns);

	layer.inputs = MIN(window * head->columns, step->a.count);
	known = step->a.count - layer.inputs;
	layer.weights += known;
	head->kernels->multiply_vector(out, &layer, in + known);
	for (size_t i = 0; i < layer.outputs; i++)
		out[i] += ahead[window * layer.outputs + i];
}

static void compute(const struct kws_head *head, const struct kws_head_step *step, float *memory,
		    uint64_t run)
{
	const float *a = locate(&step->a, memory), *b = locate(&step->b, memory);
	size_t count = step->out.count, a_step = step->a.count > 1, b_step = step->b.count > 1;
	float *out = memory + step->out.at;

#define EACH(expression)                                             \
	for (size_t i = 0; i < count; i++, a += a_step, b += b_step) \
	out[i] = (expression)

	switch (step->op) {
	case KWS_HEAD_ADD:
		EACH(*a + *b);
		break;
	case KWS_HEAD_SUBTRACT:
		EACH(*a - *b);
		break;
	case KWS_HEAD_MULTIPLY:
		EACH(*a * *b);
		break;
	case KWS_HEAD_DIVIDE:
		EACH(*a / *b);
		break;
	case KWS_HEAD_SQUARED_DIFFERENCE:
		EACH((*a - *b) * (*a - *b));
		break;
	case KWS_HEAD_AT_LEAST:
		EACH(*a >= *b);
		break;
	case KWS_HEAD_COPY:
		EACH(*a);
		break;
	case KWS_HEAD_ROOT:
		EACH(sqrtf(*a));
		break;
	case KWS_HEAD_INVERSE_ROOT:
		EACH(1 / sqrtf(*a));
		break;
	case KWS_HEAD_LOGISTIC:
		EACH(1 / (1 + expf(-*a)));
		break;
	case KWS_HEAD_SOFTMAX:
		softmax(out, a, count);
		break;
	case KWS_HEAD_MEAN:
		*out = add_up(a, step->a.count) / step->a.count;
		break;
	case KWS_HEAD_DENSE:
		multiply(head, step, memory, run);
		break;
	case KWS_HEAD_JUMP:
	case KWS_HEAD_JUMP_UNLESS:
		break;
	}
	if (step->rectifies) {
		for (size_t i = 0; i < count; i++)
			out[i] = MAX(out[i], 0);
	}
}

const float *kws_head_run(const struct kws_head *head, float *memory, const float *input,
			  uint64_t run)
{
	memcpy(memory + head->input.at, input, head->input.count * sizeof(*input));
	for (size_t next = 0; next < head->step_count;) {
		const struct kws_head_step *step = &head->steps[next++];

		if (step->op == KWS_HEAD_JUMP ||
		    (step->op == KWS_HEAD_JUMP_UNLESS && *locate(&step->a, memory) == 0))
			next = step->target;
		else
			compute(head, step, memory, run);
	}
	return locate(&head->output, memory);
}
