/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A stream's bytes, cut anywhere and in a format that may change, to frames at 16 kHz. */
#ifndef WYOMING_INTAKE_H
#define WYOMING_INTAKE_H

#include <jansson.h>

#include "kws.h"

struct intake;

struct intake *intake_new(kws_audio_fn on_audio, void *userdata, struct kws_error *error);
void intake_free(struct intake *intake);

/* Take the rate, width, channels and timestamp of an audio-start or audio-chunk. */
int intake_describe(struct intake *intake, const json_t *data, struct kws_error *error);
/* Of the frames that are handed on from now on. */
unsigned int intake_get_channels(const struct intake *intake);
/* These two need a description first. The size is that of a tenth of a second. */
size_t intake_get_portion(const struct intake *intake);
void intake_feed(struct intake *intake, const uint8_t *bytes, size_t size);
/* Hand on what is held back. */
void intake_flush(struct intake *intake);

/* On the client's clock, or else in milliseconds from the start. */
int64_t intake_get_timestamp(const struct intake *intake, uint64_t sample);

#endif
