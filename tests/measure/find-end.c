// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * find-end START END: print the sample at which kwsctl record would stop. Standard input is 16 kHz
 * S16, with a keyword between those two samples.
 */
#include <stdio.h>

#include "kwsctl/bus/endpoint.h"

int main(int argc, char **argv)
{
	CLEANUP(endpoint_free) struct endpoint *endpoint = NULL;
	struct kws_error error = { .message = "usage: find-end START END" };
	int16_t block[ENDPOINT_BLOCK];
	size_t position = 0;

	if (argc == 3)
		endpoint = endpoint_new(&error);
	if (!endpoint) {
		fprintf(stderr, "%s\n", error.message);
		return EXIT_FAILURE;
	}
	endpoint_set_keyword(endpoint, strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
	while (fread(block, sizeof(block), 1, stdin) == 1) {
		position += ENDPOINT_BLOCK;
		if (endpoint_add(endpoint, block) != ENDPOINT_GOES_ON)
			break;
	}
	printf("%zu\n", position);
	return EXIT_SUCCESS;
}
