// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The public detector. It holds the settings, and an array of streams that does the
 * listening. It turns the array's positions into its caller's.
 */
#include "detector/detector.h"

#include <assert.h>
#include <string.h>

#include "detector/state.h"
#include "scorer/windowed.h"
#include "util/error.h"

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)

static void publish_answer(struct kws_detector *self, const struct kws_finding *finding)
{
	struct kws_meaning meaning;
	struct kws_event event;

	if (!kws_finding_answer(finding, &event, &meaning))
		return;
	self->setup.scoring.counters[KWS_COUNTER_EVENTS]++;
	self->on_event(&event, self->userdata);
}

/* Only here are channels merged: a match that a confirmer refuses must not stand for the others. */
static void publish(const struct kws_finding *finding, void *userdata)
{
	const struct kws_event *event = &finding->event;
	struct kws_detector *self = userdata;

	if (finding->keyword->sentences) {
		publish_answer(self, finding);
		return;
	}
	if (kws_recent_events_have(&self->given, event)) {
		kws_recent_events_note_repeat(&self->given, event);
		return;
	}
	kws_recent_events_add(&self->given, event);
	kws_sentence_sets_wake(&self->setup.sentences, event);
	self->setup.scoring.counters[KWS_COUNTER_EVENTS]++;
	self->on_event(event, self->userdata);
}

static void note_miss(const struct kws_finding *finding, void *userdata)
{
	struct kws_detector *self = userdata;

	kws_sentence_sets_stir(&self->setup.sentences, finding);
}

struct kws_detector *kws_detector_new(const struct kws_model *model,
				      const struct kws_model *verifier, kws_event_fn on_event,
				      void *userdata, struct kws_error *error)
{
	CLEANUP(kws_detector_free) struct kws_detector *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->setup.scoring = (struct kws_scoring){ .skip = true, .cpu_gate = true };
	self->on_event = on_event;
	self->userdata = userdata;
	self->confirmation.on_finding = publish;
	self->confirmation.on_miss = note_miss;
	self->confirmation.userdata = self;
	self->array = kws_array_new(&self->setup, kws_detector_pass_on, self, error);
	if (!self->array ||
	    ((model || verifier) && kws_detector_add_model(self, model, verifier, error) < 0))
		return NULL;
	return TAKE(self);
}

void kws_detector_free(struct kws_detector *self)
{
	if (!self)
		return;
	if (self->on_free)
		self->on_free(self->free_userdata);
	kws_array_free(self->array);
	while (self->setup.sentences.count)
		free(self->setup.sentences.all[--self->setup.sentences.count]);
	kws_keywords_truncate(&self->setup.keywords, 0);
	kws_model_free(self->own_phoneme_model);
	kws_model_free(self->own_word_model);
	free(self);
}

void kws_detector_set_free_hook(struct kws_detector *self, void (*on_free)(void *userdata),
				void *userdata)
{
	self->on_free = on_free;
	self->free_userdata = userdata;
}

int kws_detector_add_model(struct kws_detector *self, const struct kws_model *model,
			   const struct kws_model *verifier, struct kws_error *error)
{
	if (!model)
		return kws_fail(error, EINVAL, "no model was given");
	if (model->taught && !verifier)
		return kws_detector_add_taught(self, model, error);
	return kws_detector_add_lane(self, model, verifier, error);
}

int kws_detector_set_channels(struct kws_detector *self, unsigned int count, unsigned int reference,
			      struct kws_error *error)
{
	kws_detector_finish(self);
	return kws_array_set_channels(self->array, count, reference, error);
}

double kws_detector_get_echo_reduction(const struct kws_detector *self)
{
	return kws_array_get_echo_reduction(self->array);
}

void kws_detector_set_audio_observer(struct kws_detector *self, kws_channels_fn on_audio,
				     void *userdata)
{
	kws_array_set_observer(self->array, on_audio, userdata);
}

void kws_detector_feed(struct kws_detector *self, const int16_t *samples, size_t count)
{
	kws_array_feed(self->array, samples, count);
}

void kws_detector_finish(struct kws_detector *self)
{
	uint64_t length = kws_array_finish(self->array);

	self->first_sample += length;
}

void kws_detector_restart(struct kws_detector *self, uint64_t sample)
{
	kws_detector_finish(self);
	if (sample != self->first_sample) {
		self->given.count = 0;
		kws_sentence_sets_forget(&self->setup.sentences);
		self->confirmation.answered = (struct kws_answered){ 0 };
	}
	self->first_sample = sample;
}

struct kws_keywords *kws_detector_get_keywords(struct kws_detector *self)
{
	return &self->setup.keywords;
}

const char *kws_detector_get_keyword(const struct kws_detector *self, unsigned int index)
{
	return kws_keywords_get_live(&self->setup.keywords, index);
}

int kws_detector_check_keyword(const struct kws_detector *self, const char *keyword,
			       struct kws_error *error)
{
	return kws_keywords_check(&self->setup.keywords, keyword, error);
}

int kws_detector_set_threshold(struct kws_detector *self, const char *keyword, double threshold,
			       struct kws_error *error)
{
	return kws_keywords_set_threshold(&self->setup.keywords, keyword, threshold, error);
}

double kws_detector_get_threshold(const struct kws_detector *self, const char *keyword)
{
	const struct kws_keyword *entry = kws_keywords_find(&self->setup.keywords, keyword);

	return entry ? entry->threshold : -1;
}

int kws_detector_set_debounce(struct kws_detector *self, unsigned int windows,
			      struct kws_error *error)
{
	int r = kws_check_debounce(windows, error);

	for (unsigned int i = 0; i < self->setup.keywords.count && r == 0; i++)
		self->setup.keywords.entries[i]->debounce = windows;
	if (r == 0)
		self->setup.scoring.debounce = windows;
	return r;
}

int kws_detector_set_release(struct kws_detector *self, unsigned int windows,
			     struct kws_error *error)
{
	if (windows < 1 || windows > KWS_MAX_RELEASE)
		return kws_fail(error, EINVAL, "a release of %u windows is not from 1 to %d",
				windows, KWS_MAX_RELEASE);
	for (unsigned int i = 0; i < self->setup.keywords.count; i++)
		self->setup.keywords.entries[i]->release = windows;
	self->release = windows;
	return 0;
}

void kws_detector_reset_settings(struct kws_detector *self)
{
	for (unsigned int i = 0; i < self->setup.keywords.count; i++)
		kws_detector_take_card_settings(self, self->setup.keywords.entries[i]);
	self->setup.scoring.debounce = self->release = 0;
}

void kws_detector_set_skip(struct kws_detector *self, bool skip)
{
	self->setup.scoring.skip = skip;
}

void kws_detector_set_cpu_gate(struct kws_detector *self, bool gate)
{
	self->setup.scoring.cpu_gate = gate;
}

void kws_detector_gate_only_on_apu(struct kws_detector *self)
{
	assert(self->setup.model_count && self->setup.pairs[0].verifier);
	self->gates_only_on_apu = true;
	kws_detector_set_cpu_gate(self, false);
}

void kws_detector_set_observer(struct kws_detector *self, kws_scores_fn on_scores, void *userdata)
{
	self->setup.on_scores = on_scores;
	self->setup.scores_userdata = userdata;
	self->setup.scoring.observed = on_scores;
}

int kws_detector_replay(struct kws_detector *self, unsigned int model, const uint64_t *positions,
			const int8_t *values, size_t count, struct kws_error *error)
{
	if (model >= self->setup.model_count)
		return kws_fail(error, EINVAL, "the detector has no model %u", model);
	kws_detector_restart(self, 0);
	kws_sentence_sets_forget(&self->setup.sentences);
	self->confirmation.answered = (struct kws_answered){ 0 };
	kws_stream_replay(kws_array_get_first_stream(self->array), model, positions, values, count);
	kws_array_finish(self->array);
	return 0;
}

uint64_t kws_detector_get_counter(const struct kws_detector *self, enum kws_counter counter)
{
	return (size_t)counter <= KWS_COUNTER_EVENTS ? self->setup.scoring.counters[counter] : 0;
}

int kws_detector_attach_apu(struct kws_detector *self, const char *path, struct kws_error *error)
{
	struct kws_error failure;
	struct kws_apu *apu;

	if (!self->apu_schedule)
		return kws_fail(error, ENOEXEC, "%s: the APU runs only the APU model, as APUM",
				self->setup.model_count ? self->setup.pairs[0].model->name : path);
	apu = kws_apu_open(path, &failure);
	if (!apu)
		return kws_fail(error, failure.code, "%s", failure.message);

	kws_schedule_set_apu(self->apu_schedule, apu);
	kws_array_advance(self->array);
	return apu->fd;
}

void kws_detector_detach_apu(struct kws_detector *self)
{
	if (self->apu_schedule)
		kws_schedule_set_apu(self->apu_schedule, NULL);
	kws_array_advance(self->array);
}

int kws_detector_dispatch(struct kws_detector *self, bool wait, struct kws_error *error)
{
	int r;

	if (!self->apu_schedule)
		return 0;
	r = kws_schedule_dispatch(self->apu_schedule, wait, error);
	kws_array_advance(self->array);
	return r;
}

void *kws_detector_get_free_hook_userdata(const struct kws_detector *self)
{
	return self->free_userdata;
}

static bool is_same_keyword(const struct kws_keyword *a, const struct kws_keyword *b)
{
	if (strcmp(a->name, b->name) != 0 || a->model != b->model || a->class != b->class ||
	    a->threshold != b->threshold || a->debounce != b->debounce || a->release != b->release)
		return false;
	if (!a->phrase || !b->phrase)
		return a->phrase == b->phrase && a->taught_model == b->taught_model;
	return a->phrase->language == b->phrase->language &&
	       kws_phrase_sounds_like(a->phrase, b->phrase);
}

bool kws_detector_listens_like(const struct kws_detector *a, const struct kws_detector *b)
{
	const struct kws_setup *one = &a->setup, *other = &b->setup;

	if (one->model_count != other->model_count ||
	    one->keywords.count != other->keywords.count ||
	    one->scoring.skip != other->scoring.skip || a->word_model != b->word_model ||
	    a->gates_only_on_apu != b->gates_only_on_apu)
		return false;
	for (unsigned int i = 0; i < one->model_count; i++) {
		if (one->pairs[i].model != other->pairs[i].model ||
		    one->pairs[i].verifier != other->pairs[i].verifier)
			return false;
	}
	for (unsigned int i = 0; i < one->keywords.count; i++) {
		if (!is_same_keyword(one->keywords.entries[i], other->keywords.entries[i]))
			return false;
	}
	return true;
}
