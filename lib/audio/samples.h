/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sample formats to and from floats, whose unit is one step of S16. */
#ifndef KWS_AUDIO_SAMPLES_H
#define KWS_AUDIO_SAMPLES_H

#include "kws.h"

#define KWS_FULL_SCALE 32768.0f

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define KWS_FORMAT_FLOAT KWS_FORMAT_FLOAT_LE
#else
#define KWS_FORMAT_FLOAT KWS_FORMAT_FLOAT_BE
#endif

/* 0 if @format is none. */
size_t kws_sample_bytes(enum kws_sample_format format);

/* Read @count samples that lie @stride bytes apart. The results are finite. */
void kws_samples_decode(enum kws_sample_format format, const void *from, size_t stride,
			size_t count, float *to);

/* Whether two runs of @count samples, each of @bytes and @stride bytes apart, are the same. */
bool kws_samples_are_equal(const void *a, const void *b, size_t bytes, size_t stride, size_t count);

/* Round to nearest and saturate. There is no dither, so that every run gives the same. */
void kws_samples_narrow(const float *from, size_t count, float gain, int16_t *to);

#endif
