/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A detector's channels. Every microphone is judged by a stream of its own, after its echo has
 * been cancelled. Channels that carry the same samples share a stream, and a channel of zeros has
 * none, so neither costs anything.
 *
 * The first stream, which alone may use the APU, always runs and lasts as long as the array.
 * Events come in order and count their positions from the start of the audio. A word gives one for
 * each stream that hears it, and none if the reference has it too.
 */
#ifndef KWS_DETECTOR_ARRAY_H
#define KWS_DETECTOR_ARRAY_H

#include "detector/stream.h"

struct kws_array;

/* It has one channel, and its stream has no lanes. */
struct kws_array *kws_array_new(struct kws_setup *setup, kws_finding_fn on_finding, void *userdata,
				struct kws_error *error);
void kws_array_free(struct kws_array *array);

/* As kws_detector_set_channels(), on an array that has no samples. */
int kws_array_set_channels(struct kws_array *array, unsigned int count, unsigned int reference,
			   struct kws_error *error);
void kws_array_set_observer(struct kws_array *array, kws_channels_fn on_audio, void *userdata);

struct kws_stream *kws_array_get_first_stream(struct kws_array *array);

/* Keep at least @count samples of every channel from now on. */
int kws_array_keep_history(struct kws_array *array, size_t count, struct kws_error *error);
/* The last @most samples, or all that are kept, of a stretch of @channel. Returns how many. */
size_t kws_array_get_audio(const struct kws_array *array, unsigned int channel, int64_t start,
			   int64_t end, size_t most, const int16_t **samples);

/* These are as those of a stream. After a failure, no stream has changed. */
int kws_array_add_lane(struct kws_array *array, struct kws_error *error);
int kws_array_add_keyword(struct kws_array *array, struct kws_keyword *keyword,
			  struct kws_error *error);
void kws_array_remove_keyword(struct kws_array *array, const struct kws_keyword *keyword);
void kws_array_feed(struct kws_array *array, const int16_t *frames, size_t count);
void kws_array_advance(struct kws_array *array);
uint64_t kws_array_finish(struct kws_array *array);

double kws_array_get_echo_reduction(const struct kws_array *array);

#endif
