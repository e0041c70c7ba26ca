/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A recording to 16 kHz samples. */
#ifndef TOOL_RECORDING_DECODE_H
#define TOOL_RECORDING_DECODE_H

#include "common/recording/headerless.h"
#include "runtime/config.h"

struct decoding {
	struct headerless pcm;
	/*
	 * With these, the audio keeps its channels, and @on_channels is called first. With NULL it
	 * becomes mono, and 16 kHz mono is left exactly as it is.
	 */
	const struct kws_audio_config *audio;
	int (*on_channels)(unsigned int count, void *userdata, struct kws_error *error);
	kws_audio_fn on_audio;
	void *userdata;
};

struct decoder;

/* Errors here and below name the path. @path and @decoding must outlive the decoder. */
struct decoder *decoder_new(const char *path, const struct decoding *decoding,
			    struct kws_error *error);
void decoder_free(struct decoder *decoder);
DEFINE_CLEANUP(struct decoder *, decoder_free)
/* Hand on up to a tenth of a second. Returns 1 if more may follow, and 0 at the end. */
int decoder_step(struct decoder *decoder, struct kws_error *error);
/* How much of the recording has been read, from 0 to 1; NAN if its length is unknown. */
double decoder_get_share(const struct decoder *decoder);

/* All steps, with progress on a terminal. */
int decode_recording(const char *path, const struct decoding *decoding, struct kws_error *error);

typedef void (*second_fn)(const int16_t window[KWS_WINDOW_SAMPLES], void *userdata);

/* Each consecutive second, verbatim. The last is filled up with zeros. */
int decode_seconds(const char *path, const struct headerless *pcm, second_fn on_second,
		   void *userdata, struct kws_error *error);

/* Write over the line of progress on standard error. @share may be NAN. */
void show_progress(long long seconds, double share);
/* Call before printing while a recording is decoded. */
void clear_progress(void);

#endif
