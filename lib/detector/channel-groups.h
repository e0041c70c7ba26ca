/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An array's insides. Channels that carry the same samples form a group, which has one stream and
 * one echo canceller. A silent channel is in no group.
 */
#ifndef KWS_DETECTOR_CHANNEL_GROUPS_H
#define KWS_DETECTOR_CHANNEL_GROUPS_H

#include "audio/residue.h"
#include "detector/queue.h"
#include "detector/recent-events.h"
#include "detector/stream.h"

#define BLOCK KWS_ECHO_BLOCK
/* A new group first hears at least this much of the past, so that it has all of a word. */
#define PRIMING_SAMPLES KWS_WINDOW_SAMPLES

struct channel_group {
	struct kws_array *array;
	struct kws_stream *stream;
	struct kws_echo *echo;	     /* NULL without a reference */
	unsigned int learnt_channel; /* whose room the canceller knows */
	struct kws_residue residue;

	bool running, priming;
	unsigned int channel; /* the first that it listens to, from 0 */
	int64_t origin;	      /* the position at which its stream started */
	int64_t sound_until;  /* from here on, its past is silence too */
	/* The earlier group whose samples it has had for a while, or NULL for zeros. */
	struct channel_group *twin;
	int64_t twin_samples;
	int16_t cleaned[BLOCK];
};

struct channel {
	struct channel_group *group; /* NULL while it is silent */
	int16_t block[BLOCK];
};

struct kws_array {
	struct kws_setup *setup;
	kws_finding_fn on_finding;
	void *userdata;
	struct kws_queue queue;		 /* of the microphones' events */
	struct kws_recent_events played; /* the reference's */
	kws_channels_fn on_audio;
	void *audio_userdata;

	unsigned int count;
	struct channel *channels, *reference;
	/* They are made when first needed. With a reference, the second listens to that. */
	struct channel_group *groups[KWS_MAX_CHANNELS];
	unsigned int group_count;
	size_t kept; /* by every group, at least */

	int64_t position; /* of the block that is being gathered */
	size_t gathered;
	int64_t played_until; /* the reference can give no event after this */
};

/* Append a group that is not running yet. */
int kws_group_add(struct kws_array *array, struct kws_error *error);
/* Before each block: part the channels that now differ, and join those that have long been alike.
 */
void kws_groups_deal_channels(struct kws_array *array);

void kws_group_free(struct channel_group *group);
int kws_group_add_canceller(struct channel_group *group, struct kws_error *error);
void kws_group_stop(struct channel_group *group);
/* Whether it runs, and on a microphone. */
bool kws_group_hears_room(const struct channel_group *group);
/* Fill in group->cleaned from its channel's block. */
void kws_group_clean(struct kws_array *array, struct channel_group *group);

#endif
