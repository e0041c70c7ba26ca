/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A decoder turns one model's scores on one stream into hits. Scores come in order of position, and
 * a window that was not judged is simply absent. A decoder reads a keyword's settings each time it
 * needs them, since they change while the stream runs.
 */
#ifndef KWS_DECODER_DECODER_H
#define KWS_DECODER_DECODER_H

#include "frontend/features.h"
#include "keyword/keywords.h"
#include "model/model.h"

struct kws_hit {
	const struct kws_keyword *keyword;
	/* Positions in the stream. They may lie in the silence around it. */
	int64_t start, end;
	double confidence;
	/* It lost, to its threshold or to another phrase, and fires only if a confirmer says so. */
	bool is_near_miss;
	unsigned int
		pause_before; /* of a phrase: the samples before @start in which nobody spoke */
	uint64_t utterance;   /* of a sentence: its number in the keyword's set */
};

/* The first member of each kind's own struct. Whoever creates a decoder sets all but the kind. */
struct kws_decoder {
	const struct kws_decoder_kind *kind;
	void (*on_hit)(const struct kws_hit *hit, void *userdata);
	void *userdata;
	/* Of the stream. */
	const struct kws_history *history;
	struct kws_features *features;
	bool is_resting; /* the scorer is, so the scores only repeat those of a background */
};

struct kws_decoder_kind {
	struct kws_decoder *(*create)(const struct kws_model *model, struct kws_error *error);
	void (*destroy)(struct kws_decoder *decoder);
	/* Listen for @keyword, which lasts while the decoder has it, and keep its confidence up to
	 * date. */
	int (*add_keyword)(struct kws_decoder *decoder, struct kws_keyword *keyword,
			   struct kws_error *error);
	/* NULL for a kind that no typed phrase can join. */
	void (*remove_keyword)(struct kws_decoder *decoder, const struct kws_keyword *keyword);
	void (*take)(struct kws_decoder *decoder, const struct kws_scores *scores);
	/* The stream has ended: give any hit that is held back, and forget the rest. */
	void (*finish)(struct kws_decoder *decoder);
	/*
	 * The lowest end that a later hit can have, or INT64_MAX. Other models' events wait for it.
	 * NULL if a hit always ends at the position of the scores that cause it.
	 */
	int64_t (*get_horizon)(const struct kws_decoder *decoder);
};

extern const struct kws_decoder_kind kws_debounce_decoder, kws_average_decoder, kws_search_decoder,
	kws_trigger_decoder;

#endif
