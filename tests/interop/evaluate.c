// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * evaluate MODEL <inputs >outputs
 *
 * Runs a graph of any shape, with no card, on raw records. It fails if the tuned kernels and the
 * plain ones disagree.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "model/model.h"
#include "tests/fuzz/twins.h"
#include "util/file.h"

static void load(struct kws_graph *graph, const char *path)
{
	CLEANUP(free) uint8_t *data = NULL;
	enum kws_file_format format;
	struct kws_error error;
	size_t size;

	if (kws_file_read(path, KWS_MAX_MODEL_BYTES, &data, &size, &error) < 0 ||
	    kws_graph_load(graph, &format, data, size, &error) < 0)
		errx(EXIT_FAILURE, "%s", error.message);
}

int main(int argc, char **argv)
{
	struct kws_graph graph = {};
	struct kws_error error;

	if (argc != 2)
		errx(2, "usage: evaluate MODEL <inputs >outputs");
	load(&graph, argv[1]);

	size_t input_bytes = kws_tensor_bytes(graph.input);
	CLEANUP(free) void *input = malloc(input_bytes);
	struct twins twins;

	if (!input || !twins_start(&twins, &graph, &error))
		errx(EXIT_FAILURE, "%s", input ? error.message : "out of memory");
	while (fread(input, input_bytes, 1, stdin) == 1) {
		const void *output = twins_run(&twins, input);

		if (!output)
			errx(EXIT_FAILURE, "the tuned kernels differ from the plain ones");
		fwrite(output, twins.output_bytes, 1, stdout);
	}
	twins_end(&twins);
	kws_graph_clear(&graph);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
