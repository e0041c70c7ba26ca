/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Everything that one stream of audio changes: the history, the front ends, and a lane for each
 * model, which is a scorer and a decoder. It has no settings of its own, but reads the detector's.
 * Its events come in order, count their positions from its start, and lie within its samples.
 */
#ifndef KWS_DETECTOR_STREAM_H
#define KWS_DETECTOR_STREAM_H

#include "detector/sentence-set.h"
#include "scorer/scorer.h"

struct kws_pair {
	const struct kws_model *model;
	const struct kws_model *verifier; /* may be NULL */
	/*
	 * The model hears a phrase, and all before it, as silence. "commands" passes over a word
	 * that follows talk closely, so it would miss the end of "hey kitchen, stop".
	 */
	bool starts_after_phrases;
};

/* What a detector listens for, and how. It outlives the streams. */
struct kws_setup {
	struct kws_pair pairs[KWS_MAX_MODELS];
	unsigned int model_count;
	struct kws_keywords keywords;
	struct kws_sentence_sets sentences;
	struct kws_scoring scoring;
	kws_scores_fn on_scores;
	void *scores_userdata;
};

struct kws_stream;

/* It has no lanes yet. */
struct kws_stream *kws_stream_new(struct kws_setup *setup, kws_finding_fn on_finding,
				  void *userdata, struct kws_error *error);
void kws_stream_free(struct kws_stream *stream);

/* Add a lane for the first of the setup's models that has none, with that model's keywords. */
int kws_stream_add_lane(struct kws_stream *stream, struct kws_error *error);
void kws_stream_remove_last_lane(struct kws_stream *stream);
struct kws_scorer *kws_stream_get_scorer(struct kws_stream *stream, unsigned int model);

/* For keywords that join or leave a lane later. A lane without keywords rests. */
int kws_stream_add_keyword(struct kws_stream *stream, struct kws_keyword *keyword,
			   struct kws_error *error);
void kws_stream_remove_keyword(struct kws_stream *stream, const struct kws_keyword *keyword);
struct kws_history *kws_stream_get_history(struct kws_stream *stream);

void kws_stream_feed(struct kws_stream *stream, const int16_t *samples, size_t count);
/* Decode whatever scores are ready. Feeding does so; an APU's answer calls for it too. */
void kws_stream_advance(struct kws_stream *stream);
/* The lowest sample that a later event can have, or INT64_MAX. */
int64_t kws_stream_get_horizon(const struct kws_stream *stream);
/* Give the last events. The history stays, but nothing more can be fed. */
void kws_stream_end(struct kws_stream *stream);
/* End it if need be, and begin again at position 0. */
void kws_stream_finish(struct kws_stream *stream);

/* As kws_detector_replay(), on a stream that has no samples. */
void kws_stream_replay(struct kws_stream *stream, unsigned int model, const uint64_t *positions,
		       const int8_t *values, size_t count);

#endif
