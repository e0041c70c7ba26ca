/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds where the speech after a keyword ends. Positions count samples from the audio's start. */
#ifndef KWSCTL_ENDPOINT_H
#define KWSCTL_ENDPOINT_H

#include "kws.h"
#include "util/macros.h"

#define ENDPOINT_BLOCK (KWS_SAMPLE_RATE / 100)

enum endpoint_verdict {
	ENDPOINT_GOES_ON,
	ENDPOINT_ENDED,
	ENDPOINT_NOTHING_SAID,
};

struct endpoint;

struct endpoint *endpoint_new(struct kws_error *error);
void endpoint_free(struct endpoint *endpoint);
DEFINE_CLEANUP(struct endpoint *, endpoint_free)

/* Call it first. The audio before the keyword is the background, and the keyword gives a level. */
void endpoint_set_keyword(struct endpoint *endpoint, size_t start, size_t end);
enum endpoint_verdict endpoint_add(struct endpoint *endpoint, const int16_t block[ENDPOINT_BLOCK]);

#endif
