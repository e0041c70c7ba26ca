/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds where the speech after a keyword ends. Positions count samples from the audio's start. */
#ifndef KWSCTL_ENDPOINT_H
#define KWSCTL_ENDPOINT_H

#include "kws.h"

#define ENDPOINT_BLOCK (KWS_SAMPLE_RATE / 100)

enum endpoint_verdict {
	ENDPOINT_GOES_ON,
	ENDPOINT_ENDED,
	ENDPOINT_NOTHING_SAID,
};

struct endpoint;

/* The audio before @keyword_start shows the noise, and the keyword the speaker's level. */
struct endpoint *endpoint_new(size_t keyword_start, size_t keyword_end, struct kws_error *error);
enum endpoint_verdict endpoint_add(struct endpoint *endpoint, const int16_t block[ENDPOINT_BLOCK]);

#endif
