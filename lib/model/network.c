// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The public kws_network: a model's program with one instance. */
#include <string.h>

#include "model/model.h"
#include "program/program.h"
#include "util/error.h"

struct kws_network {
	struct kws_program *program;
	struct kws_instance *instance;
	unsigned int classes;
};

struct kws_network *kws_network_new(const struct kws_model *model, struct kws_error *error)
{
	struct kws_network *network = kws_alloc(1, sizeof(*network), error);

	if (!network)
		return NULL;
	network->classes = model->graph.output->count;
	network->program = kws_program_new(&model->graph, error);
	network->instance = network->program ? kws_instance_new(network->program, error) : NULL;
	if (network->instance)
		return network;
	kws_network_free(network);
	return NULL;
}

void kws_network_free(struct kws_network *network)
{
	if (!network)
		return;
	kws_instance_free(network->instance);
	kws_program_free(network->program);
	free(network);
}

unsigned int kws_network_run(struct kws_network *network, const int8_t *features, int8_t *scores)
{
	unsigned int winner = 0;

	memcpy(scores, kws_instance_run(network->instance, features), network->classes);
	for (unsigned int i = 1; i < network->classes; i++)
		if (scores[i] > scores[winner])
			winner = i;
	return winner;
}
