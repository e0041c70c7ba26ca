/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A stream's bytes, cut anywhere and in a format that may change, to frames at 16 kHz. */
#ifndef WYOMING_AUDIO_INPUT_H
#define WYOMING_AUDIO_INPUT_H

#include <jansson.h>

#include "kws.h"

struct audio_input;

struct audio_input *audio_input_new(kws_audio_fn on_audio, void *userdata, struct kws_error *error);
void audio_input_free(struct audio_input *input);

/* Take the rate, width, channels and timestamp of an audio-start or audio-chunk. */
int audio_input_describe(struct audio_input *input, const json_t *data, struct kws_error *error);
/* Of the frames that are handed on from now on. */
unsigned int audio_input_get_channels(const struct audio_input *input);
/* These two need a description first. The size is that of a tenth of a second. */
size_t audio_input_get_portion(const struct audio_input *input);
void audio_input_feed(struct audio_input *input, const uint8_t *bytes, size_t size);
/* Hand on what is held back. */
void audio_input_flush(struct audio_input *input);

/* On the client's clock, or else in milliseconds from the start. */
int64_t audio_input_get_timestamp(const struct audio_input *input, uint64_t sample);

#endif
