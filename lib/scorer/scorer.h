/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A scorer runs one model on one stream: rows of features in, scores out, in order of position.
 * The stream pulls scores after each piece of audio, and a piece never crosses a step. What a
 * scorer gives depends on the samples alone, never on the pieces or on the other scorers.
 */
#ifndef KWS_SCORER_SCORER_H
#define KWS_SCORER_SCORER_H

#include "frontend/features.h"
#include "model/model.h"

/* What a detector shares with all its scorers. */
struct kws_scoring {
	bool skip, cpu_gate;
	bool observed;	       /* a verifier judges behind a shut gate too */
	unsigned int debounce; /* of every keyword, or 0 while each has its card's */
	uint64_t counters[KWS_COUNTER_EVENTS + 1];
};

/* The first member of each kind's own struct. */
struct kws_scorer {
	const struct kws_scorer_kind *kind;
	/* Its scores are late, but nothing can be found in the sound so far. */
	bool is_resting;
};

struct kws_scorer_kind {
	/* It joins the stream at its present position. @verifier may be NULL. */
	struct kws_scorer *(*create)(const struct kws_model *model,
				     const struct kws_model *verifier,
				     struct kws_features *features, struct kws_scoring *scoring,
				     struct kws_error *error);
	void (*destroy)(struct kws_scorer *scorer);
	/* The features have begun another stream. */
	void (*restart)(struct kws_scorer *scorer);
	/* Fill in all of @scores but its model, or return false if no more are ready. */
	bool (*next)(struct kws_scorer *scorer, struct kws_scores *scores);
	/* The lowest position that later scores can have. */
	int64_t (*get_horizon)(const struct kws_scorer *scorer);
};

extern const struct kws_scorer_kind kws_windowed_scorer, kws_streaming_scorer, kws_head_scorer;

#endif
