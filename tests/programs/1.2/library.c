// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What libkws 1.2 added to the promises of 1.1. */
/* NOLINTNEXTLINE(bugprone-suspicious-include): 1.2 promises all that 1.1 did. */
#include "../1.1/library.c"

VALUE(MAX_READINGS_SIZE, 512);
AT_LEAST(MAX_SENTENCES, 16);
AT_LEAST(MAX_SENTENCES_SIZE, 262144);
AT_LEAST(MAX_WAKE_WORDS, 8);

VALUE(SLOT_TEXT, 0);
VALUE(SLOT_NUMBER, 1);
VALUE(SLOT_BOOLEAN, 2);

VALUE(PACE_RECORDED, 0);
VALUE(PACE_LIVE, 1);

VALUE(CONFIRMER_IDLE, 0);
VALUE(CONFIRMER_OFF, 1);
VALUE(CONFIRMER_ABSENT, 2);
VALUE(CONFIRMER_STARTING, 3);
VALUE(CONFIRMER_READY, 4);
VALUE(CONFIRMER_SLOW, 5);
VALUE(CONFIRMER_FAILED, 6);

#define kws_sentence_event kws_event
struct first_sentence_event {
	const char *keyword;
	double confidence;
	uint64_t sample;
	double level;
	enum kws_backend backend;
	const char *model;
	uint64_t start;
	unsigned int channel;
	const struct kws_sentences *sentences;
	const char *intent;
	const struct kws_slot *slots;
	unsigned int slot_count;
};
FIELD(sentence_event, sentences);
FIELD(sentence_event, intent);
FIELD(sentence_event, slots);
FIELD(sentence_event, slot_count);

#define kws_longer_candidate kws_candidate
struct first_longer_candidate {
	uint64_t id;
	const char *phrase;
	const int16_t *samples;
	size_t count;
	const char *readings;
	bool stands_out;
	const char *language;
	bool is_choice;
	bool is_short;
};
FIELD(longer_candidate, readings);
FIELD(longer_candidate, stands_out);
FIELD(longer_candidate, language);
FIELD(longer_candidate, is_choice);
FIELD(longer_candidate, is_short);

struct first_slot {
	const char *name;
	const char *text;
	enum kws_slot_type type;
	double number;
};
FIELD(slot, name);
FIELD(slot, text);
FIELD(slot, type);
FIELD(slot, number);
_Static_assert(sizeof(struct kws_slot) == sizeof(struct first_slot), "callers index them");

struct first_confirmer_status {
	enum kws_confirmer_state state;
	const char *state_name;
	const char *detail;
	uint64_t scored, unscored;
};
FIELD(confirmer_status, state);
FIELD(confirmer_status, state_name);
FIELD(confirmer_status, detail);
FIELD(confirmer_status, scored);
FIELD(confirmer_status, unscored);

struct first_rating {
	const char *keyword;
	const char *const *phonemes;
	const char *quality;
	const char *advice;
	double threshold;
	double false_an_hour;
	unsigned int said_an_hour;
};
FIELD(rating, keyword);
FIELD(rating, phonemes);
FIELD(rating, quality);
FIELD(rating, advice);
FIELD(rating, threshold);
FIELD(rating, false_an_hour);
FIELD(rating, said_an_hour);

FUNCTION(const char *, get_version, void);
FUNCTION(struct kws_sentences *, sentences_open, const char *, struct kws_error *);
FUNCTION(struct kws_sentences *, sentences_parse, const char *, const char *, size_t,
	 struct kws_error *);
FUNCTION(void, sentences_free, struct kws_sentences *);
FUNCTION(int, detector_check_keyword, const struct kws_detector *, const char *,
	 struct kws_error *);
FUNCTION(int, detector_add_sentences, struct kws_detector *, const struct kws_sentences *,
	 const char *const *, struct kws_error *);
FUNCTION(void, detector_remove_sentences, struct kws_detector *, const struct kws_sentences *);
FUNCTION(void, detector_choose, struct kws_detector *, uint64_t, const double *, unsigned int);
FUNCTION(bool, detector_is_waiting, const struct kws_detector *);
FUNCTION(void, detector_stop_waiting, struct kws_detector *);
FUNCTION(struct kws_config *, config_new, struct kws_error *);
FUNCTION(void, config_free, struct kws_config *);
FUNCTION(int, config_read, struct kws_config *, const char *, struct kws_error *);
FUNCTION(int, config_set, struct kws_config *, const char *, const char *, struct kws_error *);
FUNCTION(struct kws_runtime *, runtime_new, struct kws_config *, enum kws_pace, struct kws_error *);
FUNCTION(void, runtime_free, struct kws_runtime *);
FUNCTION(struct kws_detector *, runtime_new_detector, struct kws_runtime *, kws_event_fn, void *,
	 struct kws_error *);
FUNCTION(struct kws_conditioner *, runtime_new_conditioner, const struct kws_runtime *,
	 struct kws_detector *, enum kws_sample_format, unsigned int, unsigned int,
	 struct kws_error *);
FUNCTION(int, runtime_get_fd, const struct kws_runtime *);
FUNCTION(void, runtime_dispatch, struct kws_runtime *);
FUNCTION(int, runtime_wait, struct kws_runtime *, struct kws_error *);
FUNCTION(const struct kws_confirmer_status *, runtime_get_confirmer, const struct kws_runtime *);
FUNCTION(struct kws_rating *, runtime_rate_phrase, struct kws_runtime *, const char *,
	 struct kws_error *);
FUNCTION(void, rating_free, struct kws_rating *);
FUNCTION(bool, rating_collides, const struct kws_rating *, const struct kws_rating *);
