/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An array's insides. An "ear" is a stream with its canceller. Channels that carry the same samples
 * share one, and a silent channel has none.
 */
#ifndef KWS_DETECTOR_EARS_H
#define KWS_DETECTOR_EARS_H

#include "audio/residue.h"
#include "detector/array.h"
#include "detector/queue.h"
#include "detector/words.h"

#define BLOCK KWS_ECHO_BLOCK
/* A new ear first hears at least this much of the past, so that it has all of a word. */
#define PRIMING_SAMPLES KWS_WINDOW_SAMPLES

struct ear {
	struct kws_array *array;
	struct kws_stream *stream;
	struct kws_echo *echo;	     /* NULL without a reference */
	unsigned int learnt_channel; /* whose room the canceller knows */
	struct kws_residue residue;

	bool running, priming;
	unsigned int channel; /* the first that it listens to, from 0 */
	int64_t origin;	      /* the position at which its stream started */
	int64_t sound_until;  /* from here on, its past is silence too */
	/* The earlier ear whose samples it has had for a while, or NULL for zeros. */
	struct ear *twin;
	int64_t twin_samples;
	int16_t cleaned[BLOCK];
};

struct channel {
	struct ear *ear; /* NULL while it is silent */
	int16_t block[BLOCK];
};

struct kws_array {
	struct kws_setup *setup;
	kws_finding_fn on_finding;
	void *userdata;
	struct kws_queue queue;	 /* of the microphones' events */
	struct kws_words played; /* the reference's */
	kws_channels_fn on_audio;
	void *audio_userdata;

	unsigned int count;
	struct channel *channels, *reference;
	/* They are made when first needed. With a reference, the second listens to that. */
	struct ear *ears[KWS_MAX_CHANNELS];
	unsigned int ear_count;
	size_t kept; /* by every ear, at least */

	int64_t position; /* of the block that is being gathered */
	size_t gathered;
	int64_t played_until; /* the reference can give no event after this */
};

/* Append an ear that is not running yet. */
int kws_ears_add(struct kws_array *array, struct kws_error *error);
/* Before each block: part the channels that now differ, and join those that have long been alike.
 */
void kws_ears_deal_channels(struct kws_array *array);

void kws_ear_free(struct ear *ear);
int kws_ear_add_canceller(struct ear *ear, struct kws_error *error);
void kws_ear_stop(struct ear *ear);
/* Whether it runs, and on a microphone. */
bool kws_ear_hears_room(const struct ear *ear);
/* Fill in ear->cleaned from its channel's block. */
void kws_ear_clean(struct kws_array *array, struct ear *ear);

#endif
