// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * TFLite's resource variables.
 *
 * A file reads and assigns a variable at any point of a run, while a graph's variables change only
 * between runs. So the loader follows which tensor holds each variable's value at the operator
 * that it has reached: a read takes that tensor, and the last one becomes the next value. The
 * subgraph that CALL_ONCE names has no input, so it folds into the starting values.
 */
#include <string.h>

#include "model/tflite/tflite.h"

enum {
	HANDLE_CONTAINER,
	HANDLE_NAME
};

#define MAX_NAME_BYTES 1024

static bool same_text(struct kws_flat_vector a, struct kws_flat_vector b)
{
	return a.count == b.count && (!a.count || memcmp(a.data, b.data, a.count) == 0);
}

static bool blame(struct tflite *tflite, const struct tflite_variable *variable)
{
	kws_loader_blame(tflite->loader, "variable", variable - tflite->state->variables,
			 variable->name);
	return false;
}

bool tflite_var_handle(struct tflite *tflite)
{
	struct tflite_state *state = tflite->state;
	struct kws_flat_vector container = kws_flat_vector(tflite->options, HANDLE_CONTAINER, 1);
	struct kws_flat_vector name = kws_flat_vector(tflite->options, HANDLE_NAME, 1);
	struct tflite_variable *variable = state->variables, *end = variable + state->count;
	uint64_t handle = kws_flat_int_at(tflite->results, 0);

	if (!tflite_check_arity(tflite, 0, 1))
		return false;
	if (tflite_tensor_type(tflite, handle) != TFLITE_RESOURCE ||
	    handle >= tflite->tensor_tables.count)
		return kws_refuse(tflite->loader, "its output is not a resource");
	if (MAX(container.count, name.count) > MAX_NAME_BYTES)
		return kws_refuse(tflite->loader, "its name passes the limit of %d bytes",
				  MAX_NAME_BYTES);

	while (variable < end &&
	       !(same_text(variable->name, name) && same_text(variable->container, container)))
		variable++;
	if (variable == state->variables + KWS_MAX_VARIABLES)
		return kws_refuse(tflite->loader, "the model passes the limit of %d variables",
				  KWS_MAX_VARIABLES);
	if (variable == end)
		state->variables[state->count++] =
			(struct tflite_variable){ .container = container, .name = name };
	tflite->slots[handle].variable = variable;
	return true;
}

static struct tflite_variable *variable_operand(struct tflite *tflite)
{
	uint64_t handle = kws_flat_int_at(tflite->operands, 0);

	if (handle < tflite->tensor_tables.count && tflite->slots[handle].variable)
		return tflite->slots[handle].variable;
	kws_error_set(tflite->loader->error, EINVAL,
		      "its first input does not come from a VAR_HANDLE");
	return NULL;
}

static bool check_use(struct tflite *tflite, const struct tflite_variable *variable,
		      const struct kws_tensor *tensor)
{
	if (!variable->current)
		kws_error_set(tflite->loader->error, EINVAL,
			      "it has no starting value; a CALL_ONCE must assign it first");
	else if (!kws_shape_equal(&variable->current->shape, &tensor->shape))
		kws_error_set(tflite->loader->error, EINVAL,
			      "its shape changes; export the model with fixed shapes");
	else
		return true;
	return blame(tflite, variable);
}

bool tflite_read_variable(struct tflite *tflite)
{
	struct tflite_variable *variable =
		tflite_check_arity(tflite, 1, 1) ? variable_operand(tflite) : NULL;
	struct kws_node node = { .op = KWS_OP_RESHAPE, .input_count = 1 };

	if (!variable)
		return false;
	node.inputs[0] = variable->current;
	node.output = tflite_activation(tflite, kws_flat_int_at(tflite->results, 0), false);
	return node.output && check_use(tflite, variable, node.output) &&
	       kws_loader_add(tflite->loader, &node);
}

bool tflite_assign_variable(struct tflite *tflite)
{
	struct tflite_variable *variable =
		tflite_check_arity(tflite, 2, 0) ? variable_operand(tflite) : NULL;
	struct kws_tensor *value =
		variable ? tflite_activation(tflite, kws_flat_int_at(tflite->operands, 1), false) :
			   NULL;

	if (!value)
		return false;
	if (!kws_graph_has_value(tflite->loader->graph, value))
		return kws_refuse(tflite->loader, "it reads a tensor that nothing has written");
	if (tflite->state->phase != TFLITE_STARTING && !check_use(tflite, variable, value))
		return false;
	variable->current = value;
	return true;
}

bool tflite_start_variables(struct tflite *tflite)
{
	for (int i = 0; i < tflite->state->count; i++) {
		struct tflite_variable *variable = &tflite->state->variables[i];

		if (!variable->current)
			continue;
		variable->first = kws_loader_variable(tflite->loader, variable->current);
		if (!variable->first)
			return blame(tflite, variable);
		variable->current = variable->first;
	}
	return true;
}

bool tflite_finish_variables(struct tflite *tflite)
{
	for (int i = 0; i < tflite->state->count; i++) {
		const struct tflite_variable *variable = &tflite->state->variables[i];

		if (variable->current != variable->first &&
		    !kws_loader_assign(tflite->loader, variable->first, variable->current))
			return blame(tflite, variable);
	}
	return true;
}
