// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The public kws_network: a model's program with one slider. */
#include <string.h>

#include "model/model.h"
#include "util/error.h"

struct kws_network {
	struct kws_slider *slider;
	unsigned int classes;
};

struct kws_network *kws_network_new(const struct kws_model *model, struct kws_error *error)
{
	CLEANUP(free) struct kws_network *network = NULL;

	if (kws_model_is_streaming(model)) {
		kws_error_set(
			error, EINVAL,
			"%s is a streaming model, and cannot judge a second alone; use it to detect",
			model->name);
		return NULL;
	}
	network = kws_alloc(1, sizeof(*network), error);
	if (!network)
		return NULL;
	network->classes = model->graph.output->count;
	network->slider = kws_model_new_slider(model, error);
	return network->slider ? TAKE(network) : NULL;
}

void kws_network_free(struct kws_network *network)
{
	if (!network)
		return;
	kws_slider_free(network->slider);
	free(network);
}

unsigned int kws_network_run(struct kws_network *network, const int8_t *features, int8_t *scores)
{
	memcpy(scores, kws_slider_run(network->slider, features), network->classes);
	return kws_find_winner(scores, network->classes);
}
