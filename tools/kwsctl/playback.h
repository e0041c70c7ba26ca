/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A recording to 16 kHz samples, with progress on a terminal. */
#ifndef KWSCTL_PLAYBACK_H
#define KWSCTL_PLAYBACK_H

#include "common/recording/headerless.h"

struct playback {
	struct headerless pcm;
	/* Leave 16 kHz mono unconditioned. */
	bool verbatim;
	unsigned int channel, reference;
	double gain;
	/*
	 * If set, it is called first and the audio keeps its channels. If not, the audio is mono.
	 */
	int (*on_channels)(unsigned int count, unsigned int reference, void *userdata,
			   struct kws_error *error);
	kws_audio_fn on_audio;
	void *userdata;
};

int play_recording(const char *path, const struct playback *playback, struct kws_error *error);

typedef void (*second_fn)(const int16_t window[KWS_WINDOW_SAMPLES], void *userdata);

/* Each consecutive second, verbatim. The last is filled up with zeros. */
int play_seconds(const char *path, const struct headerless *pcm, second_fn on_second,
		 void *userdata, struct kws_error *error);

/* Call before printing during playback. */
void clear_progress(void);

#endif
