/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What kwsd-confirmer and its client say over a SOCK_SEQPACKET pair, in the host's byte order.
 *
 * The process sends one reply when it has loaded its model or failed to, and then one for each
 * request. The two sides come from packages of their own, so the first reply's version is checked.
 */
#ifndef CONFIRMER_PROTOCOL_H
#define CONFIRMER_PROTOCOL_H

#include "kws.h"

#define CONFIRMER_PROTOCOL 1
#define CONFIRMER_MAX_SAMPLES (4 * KWS_SAMPLE_RATE)
#define CONFIRMER_PHRASE_SIZE 512

/* The message ends with its last sample. */
struct confirmer_request {
	char phrase[CONFIRMER_PHRASE_SIZE];
	int16_t samples[CONFIRMER_MAX_SAMPLES];
};

struct confirmer_reply {
	uint32_t version;
	int32_t code; /* 0, or a positive errno that @text explains */
	/* In the first reply, how much higher this model scores than whisper-tiny. */
	double score;
	char text[1024]; /* in the first reply, the model's name */
};

#endif
