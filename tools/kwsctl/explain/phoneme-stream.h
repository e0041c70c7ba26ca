/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a phoneme model hears in a stream of samples, frame by frame and without any phrase. */
#ifndef KWSCTL_EXPLAIN_PHONEME_STREAM_H
#define KWSCTL_EXPLAIN_PHONEME_STREAM_H

#include "decoder/evidence.h"
#include "util/macros.h"

struct phoneme_stream;

/* The frame's sound ends at sample @end, which is the card's delay behind the stream or more. */
typedef void (*phoneme_frame_fn)(const struct kws_evidence *evidence, int64_t end, void *userdata);

struct phoneme_stream *phoneme_stream_new(const struct kws_model *model, phoneme_frame_fn on_frame,
					  void *userdata, struct kws_error *error);
void phoneme_stream_free(struct phoneme_stream *stream);
DEFINE_CLEANUP(struct phoneme_stream *, phoneme_stream_free)

/* NULL stands for silence. */
void phoneme_stream_feed(struct phoneme_stream *stream, const int16_t *samples, size_t count);

#endif
