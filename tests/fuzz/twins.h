/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One graph on the plain kernels and on the tuned ones, side by side. */
#ifndef TESTS_FUZZ_TWINS_H
#define TESTS_FUZZ_TWINS_H

#include <string.h>

#include "network/program/program.h"

struct twins {
	size_t output_bytes;
	struct kws_program *programs[2];
	struct kws_instance *instances[2];
};

static inline bool twins_start(struct twins *twins, const struct kws_graph *graph,
			       struct kws_error *error)
{
	*twins = (struct twins){
		.output_bytes = kws_tensor_bytes(graph->output),
		.programs = { kws_program_new_with(graph, NULL, error),
			      kws_program_new(graph, error) },
	};
	for (int i = 0; i < 2 && twins->programs[i]; i++)
		twins->instances[i] = kws_instance_new(twins->programs[i], error);
	return twins->instances[0] && twins->instances[1];
}

/* Returns the output, or NULL if the two disagree. */
static inline const void *twins_run(struct twins *twins, const void *input)
{
	const void *plain = kws_instance_run(twins->instances[0], input);
	const void *tuned = kws_instance_run(twins->instances[1], input);

	return memcmp(plain, tuned, twins->output_bytes) == 0 ? plain : NULL;
}

static inline void twins_end(struct twins *twins)
{
	for (int i = 0; i < 2; i++) {
		kws_instance_free(twins->instances[i]);
		kws_program_free(twins->programs[i]);
	}
}

#endif
