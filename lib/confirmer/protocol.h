/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What kwsd-confirmer and its client say over a SOCK_SEQPACKET pair, in the host's byte order.
 *
 * The process sends one reply when it has loaded its model or failed to, and then one for each
 * request.
 *
 * The two sides come from packages of their own, so the first reply's version is checked.
 */
#ifndef KWS_CONFIRMER_PROTOCOL_H
#define KWS_CONFIRMER_PROTOCOL_H

#include "kws.h"

#define CONFIRMER_PROTOCOL 2
#define CONFIRMER_MAX_SAMPLES (4 * KWS_SAMPLE_RATE)
#define CONFIRMER_MAX_CHOICES 8

/* The message ends with its last sample. */
struct confirmer_request {
	/* As in struct kws_candidate. */
	char readings[KWS_MAX_READINGS_SIZE];
	uint8_t stands_out : 1, is_choice : 1, is_short : 1;
	uint8_t language; /* how far its token lies after that of English */
	int16_t samples[CONFIRMER_MAX_SAMPLES];
};

/* The answer to a choice, as for kws_detector_choose(). Readings that found no room are left out.
 */
struct confirmer_likelihoods {
	uint32_t count;
	double of_readings[CONFIRMER_MAX_CHOICES];
};

struct confirmer_reply {
	uint32_t version;
	int32_t code; /* 0, or a positive errno that @text explains */
	double score;
	union {
		char text[1024]; /* in the first reply, the model's name */
		struct confirmer_likelihoods likelihoods;
	};
};

#endif
