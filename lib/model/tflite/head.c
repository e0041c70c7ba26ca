// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Translates one of openWakeWord's heads. Every tensor is taken as a flat vector, and a step's
 * check of sizes refuses whatever would need more. The two branches of an IF are written in place.
 */
#include <inttypes.h>

#include "frontend/embedding/embedder.h"
#include "model/tflite/walk.h"
#include "network/program/head.h"

#define MAX_OPERATORS 1024 /* with those of every branch */

enum {
	IF_THEN,
	IF_ELSE
};

/* A subgraph being translated. */
struct scope {
	struct tflite_walk walk;
	struct kws_head *head;
	struct kws_vector
		*vectors; /* one for each tensor, with a count of 0 until it has a value */
	uint32_t *operator_count;
	bool is_branch;
};

struct head_operator {
	int code;
	bool (*translate)(struct scope *scope, const struct head_operator *kind);
	enum kws_head_op op;
	uint32_t operands;
	int options_tag; /* 0 if no option is read */
	bool fuses;	 /* an activation, which is its first option */
};

static bool translate_operators(struct scope *scope);

static void scope_end(struct scope *scope)
{
	free(scope->vectors);
}

static bool allocate_vectors(struct scope *scope)
{
	struct tflite *tflite = &scope->walk.tflite;

	scope->vectors = kws_alloc(tflite->tensor_tables.count + 1, sizeof(*scope->vectors),
				   tflite->loader->error);
	return scope->vectors;
}

/* The value of the tensor at @place in @list. One that nothing has written must be a constant. */
static bool get(struct scope *scope, struct kws_flat_vector list, uint32_t place,
		struct kws_vector *vector)
{
	struct tflite *tflite = &scope->walk.tflite;
	int64_t index = kws_flat_int_at(list, place);

	if (index < 0 || index >= tflite->tensor_tables.count)
		return kws_refuse(tflite->loader, "operand %u is missing", place);
	if (!scope->vectors[index].count) {
		size_t count = tflite_tensor_count(tflite, index);
		float *values = count ? kws_head_add_constant(scope->head, &scope->vectors[index],
							      count, tflite->loader->error) :
					NULL;

		if (!values || !tflite_floats(tflite, index, values, count))
			return false;
	}
	*vector = scope->vectors[index];
	return true;
}

static bool set(struct scope *scope, struct kws_flat_vector list, uint32_t place,
		struct kws_vector vector)
{
	struct tflite *tflite = &scope->walk.tflite;
	int64_t index = kws_flat_int_at(list, place);
	int type = tflite_tensor_type(tflite, index);

	if (index < 0 || index >= tflite->tensor_tables.count || scope->vectors[index].count)
		return kws_refuse(tflite->loader, "tensor %" PRId64 " is missing, or written twice",
				  index);
	if (type != TFLITE_FLOAT32 && type != TFLITE_BOOL)
		return kws_refuse(tflite->loader,
				  "tensor %" PRId64
				  " is not FLOAT32; convert the model without quantisation",
				  index);
	if (tflite_tensor_count(tflite, index) != vector.count)
		return kws_refuse(tflite->loader,
				  "tensor %" PRId64 " has no room for its %zu values", index,
				  vector.count);
	scope->vectors[index] = vector;
	return true;
}

static bool add(struct scope *scope, struct kws_head_step step)
{
	return kws_head_add(scope->head, &step, scope->walk.tflite.loader->error);
}

/* Room for the result of the operator being translated. */
static bool reserve(struct scope *scope, struct kws_vector *vector)
{
	struct tflite *tflite = &scope->walk.tflite;
	size_t count = tflite_tensor_count(tflite, kws_flat_int_at(tflite->results, 0));

	return count && kws_head_reserve(scope->head, vector, count, tflite->loader->error);
}

/* The step that reads the operator's first operands, and writes its result. */
static bool read_step(struct scope *scope, const struct head_operator *kind,
		      struct kws_head_step *step)
{
	struct tflite *tflite = &scope->walk.tflite;
	int activation = kind->fuses ? kws_flat_int(tflite->options, 0, 1, TFLITE_FUSED_NONE) :
				       TFLITE_FUSED_NONE;

	if (activation != TFLITE_FUSED_NONE && activation != TFLITE_FUSED_RELU)
		return kws_refuse(tflite->loader,
				  "fused activation %d is not supported in a head; only ReLU is",
				  activation);
	*step = (struct kws_head_step){
		.op = kind->op,
		.rectifies = activation == TFLITE_FUSED_RELU || kind->code == TFLITE_RELU,
	};
	return get(scope, tflite->operands, 0, &step->a) &&
	       (kind->operands < 2 || get(scope, tflite->operands, 1, &step->b)) &&
	       reserve(scope, &step->out) && set(scope, tflite->results, 0, step->out);
}

static bool translate_plainly(struct scope *scope, const struct head_operator *kind)
{
	struct kws_head_step step;

	return read_step(scope, kind, &step) && add(scope, step);
}

static bool translate_reshape(struct scope *scope, const struct head_operator *kind)
{
	struct tflite *tflite = &scope->walk.tflite;
	struct kws_vector vector;

	return get(scope, tflite->operands, 0, &vector) && set(scope, tflite->results, 0, vector);
}

static bool translate_dense(struct scope *scope, const struct head_operator *kind)
{
	struct tflite *tflite = &scope->walk.tflite;
	struct kws_head_step product, sum = { .op = KWS_HEAD_ADD };

	if (!read_step(scope, kind, &product))
		return false;
	if (!tflite_has_operand(tflite, 2))
		return add(scope, product);

	sum.out = sum.a = product.out;
	sum.rectifies = product.rectifies;
	product.rectifies = false;
	return get(scope, tflite->operands, 2, &sum.b) && add(scope, product) && add(scope, sum);
}

static bool translate_softmax(struct scope *scope, const struct head_operator *kind)
{
	struct tflite *tflite = &scope->walk.tflite;
	const struct kws_shape row = { 2, { 1, 0 } };

	if (kws_flat_float(tflite->options, 0) != 1 ||
	    !tflite_tensor_is(tflite, kws_flat_int_at(tflite->results, 0), TFLITE_FLOAT32, row))
		return kws_refuse(tflite->loader, "it must be over one row, with a beta of 1");
	return translate_plainly(scope, kind);
}

/* The branch takes the operands that follow the condition, and leaves its output in @result. */
static bool translate_branch(struct scope *outer, unsigned int option, struct kws_vector result)
{
	__attribute__((cleanup(scope_end))) struct scope branch = {
		.head = outer->head, .operator_count = outer->operator_count, .is_branch = true
	};
	struct tflite *tflite = &outer->walk.tflite;
	int64_t index = kws_flat_int(tflite->options, option, 4, 0);
	struct kws_head_step copy = { .op = KWS_HEAD_COPY, .out = result };

	if (!tflite_check_subgraph(tflite->loader, index) ||
	    !tflite_walk_subgraph(&branch.walk, tflite->loader, index) ||
	    !allocate_vectors(&branch) ||
	    !tflite_check_arity(tflite, branch.walk.inputs.count + 1, branch.walk.outputs.count))
		return false;
	for (uint32_t i = 0; i < branch.walk.inputs.count; i++) {
		struct kws_vector argument;

		if (!get(outer, tflite->operands, i + 1, &argument) ||
		    !set(&branch, branch.walk.inputs, i, argument))
			return false;
	}
	return translate_operators(&branch) && get(&branch, branch.walk.outputs, 0, &copy.a) &&
	       add(outer, copy);
}

static bool translate_if(struct scope *scope, const struct head_operator *kind)
{
	struct tflite *tflite = &scope->walk.tflite;
	struct kws_head *head = scope->head;
	struct kws_head_step test = { .op = KWS_HEAD_JUMP_UNLESS };
	size_t test_at = head->step_count, jump_at;
	struct kws_vector result;

	if (scope->is_branch)
		return kws_refuse(tflite->loader, "a branch may not branch again");
	if (!get(scope, tflite->operands, 0, &test.a) || !reserve(scope, &result) ||
	    !add(scope, test) || !translate_branch(scope, IF_THEN, result))
		return false;
	jump_at = head->step_count;
	if (!add(scope, (struct kws_head_step){ .op = KWS_HEAD_JUMP }) ||
	    !translate_branch(scope, IF_ELSE, result))
		return false;
	head->steps[test_at].target = jump_at + 1;
	head->steps[jump_at].target = head->step_count;
	return set(scope, tflite->results, 0, result);
}

static const struct head_operator supported[] = {
	{ TFLITE_ADD, translate_plainly, KWS_HEAD_ADD, 2, .options_tag = 11, .fuses = true },
	{ TFLITE_SUB, translate_plainly, KWS_HEAD_SUBTRACT, 2, .options_tag = 28, .fuses = true },
	{ TFLITE_MUL, translate_plainly, KWS_HEAD_MULTIPLY, 2, .options_tag = 21, .fuses = true },
	{ TFLITE_DIV, translate_plainly, KWS_HEAD_DIVIDE, 2, .options_tag = 29, .fuses = true },
	{ TFLITE_SQUARED_DIFFERENCE, translate_plainly, KWS_HEAD_SQUARED_DIFFERENCE,
	  .operands = 2 },
	{ TFLITE_GREATER_EQUAL, translate_plainly, KWS_HEAD_AT_LEAST, .operands = 2 },
	{ TFLITE_RELU, translate_plainly, KWS_HEAD_COPY, .operands = 1 },
	{ TFLITE_SQRT, translate_plainly, KWS_HEAD_ROOT, .operands = 1 },
	{ TFLITE_RSQRT, translate_plainly, KWS_HEAD_INVERSE_ROOT, .operands = 1 },
	{ TFLITE_LOGISTIC, translate_plainly, KWS_HEAD_LOGISTIC, .operands = 1 },
	/* A mean that gives one number is over every axis, so its axes need not be read. */
	{ TFLITE_MEAN, translate_plainly, KWS_HEAD_MEAN, .operands = 1 },
	{ TFLITE_SOFTMAX, translate_softmax, KWS_HEAD_SOFTMAX, 1, .options_tag = 9 },
	{ TFLITE_FULLY_CONNECTED, translate_dense, KWS_HEAD_DENSE, 2, .options_tag = 8,
	  .fuses = true },
	{ TFLITE_RESHAPE, translate_reshape, .operands = 1 },
	{ TFLITE_IF, translate_if, .operands = 1, .options_tag = 92 },
};

static bool translate_operator(struct scope *scope, struct kws_flat_table op, int64_t code)
{
	struct tflite *tflite = &scope->walk.tflite;
	const struct head_operator *kind = supported;

	while (kind < supported + ARRAY_SIZE(supported) && kind->code != code)
		kind++;
	if (kind == supported + ARRAY_SIZE(supported))
		return kws_refuse(
			tflite->loader,
			"it is not supported in an openWakeWord head; train the head with model_type dnn");
	if (++*scope->operator_count > MAX_OPERATORS)
		return kws_refuse(tflite->loader, "the head passes the limit of %d operators",
				  MAX_OPERATORS);
	return tflite_open_operator(tflite, op, kind->options_tag) &&
	       tflite_check_arity(tflite, MAX(tflite->operands.count, kind->operands), 1) &&
	       kind->translate(scope, kind);
}

static bool translate_operators(struct scope *scope)
{
	for (uint32_t i = 0; i < scope->walk.operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(scope->walk.operators, i);
		int64_t code = tflite_code_of(&scope->walk, op);

		if (!translate_operator(scope, op, code)) {
			kws_error_prefix(scope->walk.tflite.loader->error, "operator %u (%s)", i,
					 tflite_operator_name(code));
			return false;
		}
	}
	return true;
}

bool kws_takes_embeddings(struct kws_loader *loader)
{
	struct tflite_walk walk = { 0 };
	const struct kws_shape rows = { 3, { 1, 0, KWS_EMBEDDING_COLUMNS } };

	return tflite_walk_main(&walk, loader) &&
	       tflite_tensor_is(&walk.tflite, walk.input, TFLITE_FLOAT32, rows);
}

bool kws_load_head(struct kws_loader *loader, struct kws_head *head)
{
	uint32_t operator_count = 0;
	__attribute__((cleanup(scope_end))) struct scope scope = { .head = head,
								   .operator_count =
									   &operator_count };
	size_t count;

	if (!tflite_walk_main(&scope.walk, loader) || !allocate_vectors(&scope))
		return false;
	count = tflite_tensor_count(&scope.walk.tflite, scope.walk.input);
	if (!count || count > KWS_MAX_HEAD_ROWS * KWS_EMBEDDING_COLUMNS)
		return kws_refuse(loader, "a head must read 1 to %d rows of the embedding",
				  KWS_MAX_HEAD_ROWS);
	return kws_head_reserve_input(head, count / KWS_EMBEDDING_COLUMNS, KWS_EMBEDDING_COLUMNS,
				      loader->error) &&
	       set(&scope, scope.walk.inputs, 0, head->input) && translate_operators(&scope) &&
	       get(&scope, scope.walk.outputs, 0, &head->output);
}
