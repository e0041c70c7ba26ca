/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A detector's insides, for the files of this folder alone. */
#ifndef KWS_DETECTOR_STATE_H
#define KWS_DETECTOR_STATE_H

#include "detector/array.h"
#include "detector/confirmation.h"
#include "detector/recent-events.h"

struct kws_detector {
	struct kws_setup setup;
	kws_event_fn on_event;
	void *userdata;
	void (*on_free)(void *userdata); /* may be NULL */
	void *free_userdata;

	struct kws_array *array;
	uint64_t first_sample;		   /* the caller's position for the stream's start */
	struct kws_schedule *apu_schedule; /* of the first model that fits the APU, or NULL */
	bool gates_only_on_apu, seeks_near_misses;

	struct kws_model *own_phoneme_model; /* NULL unless the detector opened it itself */
	/* KWS_WORD_MODEL, for phrases that are its words. NULL until one needs it. */
	const struct kws_model *word_model;
	struct kws_model *own_word_model; /* the same, unless it was lent */
	uint64_t word_lanes;		  /* a bit for each model of the setup that is this one */
	unsigned int phrase_count;
	unsigned int release; /* of every keyword, or 0 while each has its card's */
	struct kws_confirmation confirmation;
	struct kws_recent_events given;
};

/* As kws_detector_add_model(), for a model that runs in a lane of its own. */
int kws_detector_add_lane(struct kws_detector *detector, const struct kws_model *model,
			  const struct kws_model *verifier, struct kws_error *error);
/* Listen with the word @model from now on, but for none of its keywords yet. Returns its number. */
int kws_detector_add_word_lane(struct kws_detector *detector, const struct kws_model *model,
			       struct kws_error *error);
/* Give @keyword its card's threshold, debounce and release. */
void kws_detector_take_card_settings(const struct kws_detector *detector,
				     struct kws_keyword *keyword);
/* Give a phrase of the search its first threshold, which turns one off that is too short. */
void kws_detector_rate_phrase(const struct kws_detector *detector, struct kws_keyword *keyword);

/* Have the search listen for the taught word of @model, which gets no lane of its own. */
int kws_detector_add_taught(struct kws_detector *detector, const struct kws_model *model,
			    struct kws_error *error);

/* Its number among the setup's models, or -1. */
int kws_detector_find_phoneme_model(const struct kws_detector *detector);
/* The same, but the one that ships is added if there is none. */
int kws_detector_need_phoneme_model(struct kws_detector *detector, struct kws_error *error);

/* Make a keyword that joins lenient, if the detector's confirmer can judge it. */
int kws_detector_prepare_keyword(struct kws_detector *detector, struct kws_keyword *keyword,
				 struct kws_error *error);
/* Take an event of the array to the caller, by way of the confirmer. */
void kws_detector_pass_on(const struct kws_finding *in_array, void *detector);

#endif
