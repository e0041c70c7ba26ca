// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What libkws 1.1 added to the promises of 1.0, whose macros and main() these are. */
/* NOLINTNEXTLINE(bugprone-suspicious-include): 1.1 promises all that 1.0 did. */
#include "../1.0/library.c"

AT_LEAST(MAX_MODELS, 64);
AT_LEAST(MAX_PHRASES, 512);
AT_LEAST(MAX_PHRASE_BYTES, 127);
VALUE(MAX_CANDIDATES, 32);

#define kws_longer_event kws_event
struct first_longer_event {
	struct first_event start_of_it;
	const char *model;
	uint64_t start;
	unsigned int channel;
};
FIELD(longer_event, model);
FIELD(longer_event, start);
FIELD(longer_event, channel);

struct first_candidate {
	uint64_t id;
	const char *phrase;
	const int16_t *samples;
	size_t count;
};
FIELD(candidate, id);
FIELD(candidate, phrase);
FIELD(candidate, samples);
FIELD(candidate, count);

struct first_scores {
	unsigned int model;
	uint64_t position;
	const int8_t *values;
	unsigned int count;
	enum kws_backend backend;
	bool gate_shut;
};
FIELD(scores, model);
FIELD(scores, position);
FIELD(scores, values);
FIELD(scores, count);
FIELD(scores, backend);
FIELD(scores, gate_shut);

_Static_assert(SAME_TYPE(kws_candidate_fn, bool (*)(const struct kws_candidate *, void *)),
	       "candidate_fn");
_Static_assert(SAME_TYPE(kws_channels_fn,
			 void (*)(const int16_t *const *, unsigned int, size_t, void *)),
	       "channels_fn");
_Static_assert(SAME_TYPE(kws_scores_fn, void (*)(const struct kws_scores *, void *)), "scores_fn");

FUNCTION(bool, model_is_streaming, const struct kws_model *);
FUNCTION(int, conditioner_keep_channels, struct kws_conditioner *, unsigned int,
	 struct kws_error *);
FUNCTION(int, detector_add_model, struct kws_detector *, const struct kws_model *,
	 const struct kws_model *, struct kws_error *);
FUNCTION(int, detector_add_phrase, struct kws_detector *, const char *, struct kws_error *);
FUNCTION(int, detector_remove_phrase, struct kws_detector *, const char *, struct kws_error *);
FUNCTION(int, detector_set_confirmer, struct kws_detector *, kws_candidate_fn, void *,
	 struct kws_error *);
FUNCTION(void, detector_confirm, struct kws_detector *, uint64_t, double);
FUNCTION(int, detector_set_channels, struct kws_detector *, unsigned int, unsigned int,
	 struct kws_error *);
FUNCTION(double, detector_get_echo_reduction, const struct kws_detector *);
FUNCTION(void, detector_set_audio_observer, struct kws_detector *, kws_channels_fn, void *);
FUNCTION(void, detector_finish, struct kws_detector *);
FUNCTION(void, detector_set_cpu_gate, struct kws_detector *, bool);
FUNCTION(void, detector_set_observer, struct kws_detector *, kws_scores_fn, void *);
FUNCTION(int, detector_replay, struct kws_detector *, unsigned int, const uint64_t *,
	 const int8_t *, size_t, struct kws_error *);
