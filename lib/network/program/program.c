// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "network/program/program.h"

#include <string.h>

#include "kernels/tune.h"
#include "network/arena.h"
#include "network/operator.h"
#include "util/error.h"

/* Where a tensor is: in the graph if it is a constant, and otherwise in each instance's arena. */
struct place {
	const void *constant;
	size_t offset;
};

/* The running of one node. Views have none. */
struct call {
	const struct kws_node *node;
	kws_tuned_kernel *run;
	const void *prepared;
	int input_count;
	size_t output;
};

struct kws_program {
	const struct kws_graph *graph;
	struct kws_arena_plan plan;
	struct kws_tuning *tunings; /* one for each node */
	size_t scratch_bytes;
	struct call *calls;
	int call_count;
	struct place *inputs; /* of each call in turn */
};

struct kws_instance {
	const struct kws_program *program;
	_Alignas(KWS_ARENA_ALIGNMENT) char arena[]; /* and after it the scratch */
};

static size_t offset_of(const struct kws_program *program, const struct kws_tensor *tensor)
{
	return program->plan.offsets[kws_arena_slot(program->graph, tensor)];
}

static void run_plain(const struct kws_step *step)
{
	kws_operator(step->node->op)->run(step->node, step->inputs, step->output);
}

static bool list_calls(struct kws_program *program, struct kws_error *error)
{
	const struct kws_graph *graph = program->graph;
	size_t input_count = 0;
	struct place *input;

	for (int i = 0; i < graph->node_count; i++)
		input_count += graph->nodes[i].input_count;
	program->calls = kws_alloc(graph->node_count, sizeof(*program->calls), error);
	program->inputs = input = kws_alloc(input_count, sizeof(*input), error);
	if (!program->calls || !input)
		return false;

	for (int i = 0; i < graph->node_count; i++) {
		const struct kws_node *node = &graph->nodes[i];

		if (kws_arena_is_view(graph, &program->plan, node))
			continue;
		program->calls[program->call_count++] = (struct call){
			.node = node,
			.run = program->tunings[i].run ?: run_plain,
			.prepared = program->tunings[i].prepared,
			.input_count = node->input_count,
			.output = offset_of(program, node->output),
		};
		for (int j = 0; j < node->input_count; j++)
			*input++ = (struct place){ node->inputs[j]->constant,
						   offset_of(program, node->inputs[j]) };
	}
	return true;
}

struct kws_program *kws_program_new_with(const struct kws_graph *graph,
					 const struct kws_network_kernels *kernels,
					 struct kws_error *error)
{
	CLEANUP(kws_program_free)
	struct kws_program *program = kws_alloc(1, sizeof(*program), error);
	const char *problem;

	if (!program)
		return NULL;
	program->graph = graph;
	problem = kws_arena_plan(graph, &program->plan);
	if (problem) {
		kws_error_set(error, kws_problem_code(problem), "%s", problem);
		return NULL;
	}
	program->tunings = kws_alloc(graph->node_count, sizeof(*program->tunings), error);
	if (!program->tunings || (kernels && kws_tune(graph, kernels, program->tunings,
						      &program->scratch_bytes, error) < 0))
		return NULL;
	return list_calls(program, error) ? TAKE(program) : NULL;
}

struct kws_program *kws_program_new(const struct kws_graph *graph, struct kws_error *error)
{
	const struct kws_kernels *kernels = kws_kernels_choose(error);

	return kernels ? kws_program_new_with(graph, kernels->network, error) : NULL;
}

void kws_program_free(struct kws_program *program)
{
	if (!program)
		return;
	for (int i = 0; program->tunings && i < program->graph->node_count; i++)
		free(program->tunings[i].prepared);
	free(program->tunings);
	free(program->inputs);
	free(program->calls);
	free(program->plan.offsets);
	free(program);
}

const struct kws_graph *kws_program_get_graph(const struct kws_program *program)
{
	return program->graph;
}

const struct kws_tuning *kws_program_get_tuning(const struct kws_program *program, int node)
{
	return &program->tunings[node];
}

void kws_program_drop_packed_weights(const struct kws_program *program, struct kws_graph *graph)
{
	bool packed[KWS_MAX_NODES] = { false };

	for (int i = 0; i < graph->node_count; i++)
		packed[i] = kws_node_is_weighted(&graph->nodes[i]) && program->tunings[i].prepared;
	kws_graph_drop_weights(graph, packed);
}

struct kws_instance *kws_instance_new(const struct kws_program *program, struct kws_error *error)
{
	size_t bytes = sizeof(struct kws_instance) + program->plan.bytes + program->scratch_bytes;
	struct kws_instance *instance = aligned_alloc(KWS_ARENA_ALIGNMENT, bytes);

	if (!instance) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	memset(instance, 0, bytes);
	instance->program = program;
	kws_instance_reset(instance);
	return instance;
}

void kws_instance_free(struct kws_instance *instance)
{
	free(instance);
}

void *kws_instance_get_room(struct kws_instance *instance, const struct kws_tensor *tensor)
{
	return instance->arena + offset_of(instance->program, tensor);
}

void kws_instance_reset(struct kws_instance *instance)
{
	const struct kws_graph *graph = instance->program->graph;

	for (int i = 0; i < graph->variable_count; i++) {
		const struct kws_variable *variable = &graph->variables[i];

		memcpy(kws_instance_get_room(instance, variable->value), variable->start,
		       kws_tensor_bytes(variable->value));
	}
}

static void advance_variables(struct kws_instance *instance)
{
	const struct kws_graph *graph = instance->program->graph;

	for (int i = 0; i < graph->variable_count; i++) {
		const struct kws_tensor *next = graph->variables[i].next;

		if (next)
			memcpy(kws_instance_get_room(instance, graph->variables[i].value),
			       next->constant ?: kws_instance_get_room(instance, next),
			       kws_tensor_bytes(next));
	}
}

void *kws_instance_get_scratch(struct kws_instance *instance)
{
	return instance->arena + instance->program->plan.bytes;
}

static const void *run_from(struct kws_instance *instance, int first, kws_node_observer *observe,
			    void *userdata)
{
	const struct kws_program *program = instance->program;
	const struct kws_graph *graph = program->graph;
	const struct place *place = program->inputs;
	const void *inputs[KWS_MAX_NODE_INPUTS];
	struct kws_step step = { .inputs = inputs, .scratch = kws_instance_get_scratch(instance) };
	const struct call *call = program->calls, *end = call + program->call_count;

	for (; call < end && call->node < graph->nodes + first; call++)
		place += call->input_count;
	for (; call < end; call++) {
		for (int j = 0; j < call->input_count; j++, place++)
			inputs[j] = place->constant ?: instance->arena + place->offset;
		step.node = call->node;
		step.prepared = call->prepared;
		step.output = instance->arena + call->output;
		call->run(&step);
		if (observe)
			observe(call->node, step.output, userdata);
	}
	advance_variables(instance);
	return kws_instance_get_room(instance, graph->output);
}

const void *kws_instance_run_observed(struct kws_instance *instance, const void *input,
				      kws_node_observer *observe, void *userdata)
{
	const struct kws_tensor *tensor = instance->program->graph->input;

	memcpy(kws_instance_get_room(instance, tensor), input, kws_tensor_bytes(tensor));
	return run_from(instance, 0, observe, userdata);
}

const void *kws_instance_resume(struct kws_instance *instance, int first)
{
	return run_from(instance, first, NULL, NULL);
}

const void *kws_instance_run(struct kws_instance *instance, const void *input)
{
	return kws_instance_run_observed(instance, input, NULL, NULL);
}
