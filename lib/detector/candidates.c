// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Decides which events a confirmer is asked about, and finds their sound. */
#include <math.h>
#include <string.h>

#include "decoder/recognizer.h"
#include "detector/choice.h"
#include "detector/detector.h"
#include "detector/readings.h"
#include "detector/state.h"
#include "frontend/history.h"
#include "scorer/schedule.h"

/*
 * The sound around a phrase that a confirmer gets. Whisper hears a word in noise far better after a
 * moment of that noise alone, but it would write down the words before the phrase too. The margin
 * after it has always been recorded by the time that the match is settled.
 */
#define LEAST_BEFORE_MATCH (40U * KWS_SAMPLES_PER_MS)
#define MOST_BEFORE_MATCH (400U * KWS_SAMPLES_PER_MS)
#define AFTER_MATCH (140 * KWS_SAMPLES_PER_MS)
/*
 * A call stands out by a longer pause than a reader makes, or by 5 dB over the two seconds before
 * it, as over a radio.
 */
#define PAUSE_OF_CALL KWS_SAMPLE_RATE
#define POWER_OF_CALL 3.16
#define BEFORE_CALL (2 * KWS_SAMPLE_RATE)
#define MARGIN_OF_MATCH (40 * KWS_SAMPLES_PER_MS)
#define SHORT_PHONEMES 7
#define LONGEST_CANDIDATE (4 * KWS_SAMPLE_RATE)
/* A match may also be held for a longer phrase before it becomes a candidate. */
#define KEPT_FOR_CANDIDATES (LONGEST_CANDIDATE + KWS_SAMPLE_RATE)
#define KEPT_FOR_SENTENCES (KWS_LONGEST_UTTERANCE + KWS_SAMPLE_RATE)

/* About the syllables of an English label. */
static unsigned int count_vowel_runs(const char *label)
{
	unsigned int runs = 0;

	for (bool in_run = false; *label; label++) {
		bool is_vowel = strchr("aeiouyAEIOUY", *label);

		runs += is_vowel && !in_run;
		in_run = is_vowel;
	}
	return runs;
}

/*
 * For a model's word of one syllable, Whisper does no better than a lower threshold. A taught word
 * need not be spelt as it sounds.
 */
static bool can_be_confirmed(const struct kws_keyword *keyword)
{
	return keyword->phrase || keyword->sentences ||
	       (!keyword->templates && count_vowel_runs(keyword->name) > 1);
}

bool kws_detector_has_use_for_confirmer(const struct kws_detector *self)
{
	for (unsigned int i = 0; i < self->setup.keywords.count; i++) {
		if (can_be_confirmed(self->setup.keywords.entries[i]))
			return true;
	}
	return self->setup.sentences.count;
}

int kws_detector_prepare_keyword(struct kws_detector *self, struct kws_keyword *keyword,
				 struct kws_error *error)
{
	bool is_confirmed = self->confirmation.on_candidate && can_be_confirmed(keyword);

	keyword->leniency = is_confirmed ? KWS_CONFIRMER_LENIENCY : 0;
	if (!is_confirmed && self->seeks_near_misses && kws_keyword_is_searched(keyword))
		keyword->leniency = KWS_NEAR_MISS_LENIENCY;
	if (keyword->phrase && kws_sentence_sets_wake_on(&self->setup.sentences, keyword->name))
		keyword->leniency = MAX(keyword->leniency, KWS_WAKE_LENIENCY);
	if (!is_confirmed)
		return 0;
	return kws_array_keep_history(
		self->array, keyword->sentences ? KEPT_FOR_SENTENCES : KEPT_FOR_CANDIDATES, error);
}

int kws_detector_set_confirmer(struct kws_detector *self, kws_candidate_fn on_candidate,
			       void *userdata, struct kws_error *error)
{
	int r = 0;

	if (on_candidate && kws_detector_has_use_for_confirmer(self))
		r = kws_array_keep_history(self->array,
					   self->setup.sentences.count ? KEPT_FOR_SENTENCES :
									 KEPT_FOR_CANDIDATES,
					   error);
	if (r < 0)
		return r;
	kws_confirmation_give_up(&self->confirmation);
	self->confirmation.on_candidate = on_candidate;
	self->confirmation.candidate_userdata = userdata;
	for (unsigned int i = 0; i < self->setup.keywords.count && r == 0; i++)
		r = kws_detector_prepare_keyword(self, self->setup.keywords.entries[i], error);
	return r;
}

void kws_detector_observe_verdicts(struct kws_detector *self, kws_verdict_fn on_verdict,
				   void *userdata)
{
	self->confirmation.on_verdict = on_verdict;
	self->confirmation.verdict_userdata = userdata;
}

void kws_detector_seek_near_misses(struct kws_detector *self, bool seek)
{
	self->seeks_near_misses = seek;
	/* This cannot fail, since a keyword that is confirmed has its history already. */
	for (unsigned int i = 0; i < self->setup.keywords.count; i++)
		kws_detector_prepare_keyword(self, self->setup.keywords.entries[i], NULL);
}

void kws_detector_confirm(struct kws_detector *self, uint64_t id, double score)
{
	kws_confirmation_answer(&self->confirmation, id, score);
}

void kws_detector_choose(struct kws_detector *self, uint64_t id, const double *likelihoods,
			 unsigned int count)
{
	for (unsigned int i = 0; i < self->confirmation.count; i++) {
		if (id && self->confirmation.entries[i].id == id)
			kws_choice_make(&self->confirmation.entries[i].finding, likelihoods, count);
	}
	kws_confirmation_answer(&self->confirmation, id, NAN);
}

bool kws_detector_is_waiting(const struct kws_detector *self)
{
	return self->confirmation.count;
}

void kws_detector_stop_waiting(struct kws_detector *self)
{
	kws_confirmation_give_up(&self->confirmation);
}

bool kws_detector_needs_score(const struct kws_detector *self, uint64_t id)
{
	for (unsigned int i = 0; i < self->confirmation.count; i++) {
		if (self->confirmation.entries[i].id == id)
			return !kws_recent_events_have(
				&self->given, &self->confirmation.entries[i].finding.event);
	}
	return false;
}

static double get_power(const struct kws_detector *self, unsigned int channel, int64_t start,
			int64_t end)
{
	const int16_t *samples = NULL;
	const size_t count =
		kws_array_get_audio(self->array, channel, start, end, LONGEST_CANDIDATE, &samples);

	return count ? kws_get_power(samples, count) : 0;
}

/* Takes a finding at the array's positions. */
static bool stands_out(const struct kws_detector *self, const struct kws_finding *match)
{
	const struct kws_event *event = &match->event;
	const int64_t start = event->start, end = event->sample;

	return match->pause_before >= PAUSE_OF_CALL ||
	       get_power(self, event->channel, start + MARGIN_OF_MATCH, end - MARGIN_OF_MATCH) >
		       POWER_OF_CALL * get_power(self, event->channel, start - BEFORE_CALL, start);
}

static void ask(struct kws_detector *self, const struct kws_finding *finding)
{
	int64_t start = finding->event.start - self->first_sample;
	int64_t end = finding->event.sample - self->first_sample;
	char readings[KWS_MAX_READINGS_SIZE];
	struct kws_candidate candidate = {
		.phrase = finding->event.keyword,
		.readings = readings,
		.stands_out = finding->stands_out,
		.language = kws_english->code,
	};

	/* A model's window has sound around its word already. */
	if (finding->keyword->phrase) {
		candidate.language = finding->keyword->phrase->language->code;
		candidate.is_short =
			finding->keyword->phrase->sounds.ways[0].count <= SHORT_PHONEMES;
		start -= CLAMP(finding->pause_before, LEAST_BEFORE_MATCH, MOST_BEFORE_MATCH);
		end += AFTER_MATCH;
	}
	candidate.is_choice = finding->keyword->sentences;
	if (candidate.is_choice) {
		candidate.language = finding->keyword->sentences->grammar->language->code;
		kws_choice_describe(finding, readings, &start, &end);
	} else {
		kws_readings_list(readings, finding->keyword, &self->setup.keywords);
	}
	candidate.count = kws_array_get_audio(self->array, finding->event.channel, start, end,
					      LONGEST_CANDIDATE, &candidate.samples);
	kws_confirmation_take(&self->confirmation, finding, candidate.count ? &candidate : NULL);
}

bool kws_detector_is_gate_off(const struct kws_detector *self)
{
	return self->gates_only_on_apu && !(self->apu_schedule && self->apu_schedule->apu);
}

void kws_detector_pass_on(const struct kws_finding *in_array, void *detector)
{
	struct kws_detector *self = detector;
	struct kws_finding finding = *in_array;

	if (finding.keyword->phrase && self->confirmation.on_candidate)
		finding.stands_out = stands_out(self, in_array);
	finding.event.sample += self->first_sample;
	finding.event.start += self->first_sample;
	if (finding.keyword->model == 0 && kws_detector_is_gate_off(self))
		finding.event.model = kws_model_get_name(self->setup.pairs[0].verifier);
	if (!kws_confirmation_has_doubt(&self->confirmation, &finding))
		kws_confirmation_take(&self->confirmation, &finding, NULL);
	/* What another channel has given already needs no confirming. */
	else if (!finding.keyword->sentences &&
		 kws_recent_events_have(&self->given, &finding.event))
		kws_recent_events_note_repeat(&self->given, &finding.event);
	else
		ask(self, &finding);
}
