// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "study.h"

#include <math.h>
#include <string.h>

#include "common/recording/decode.h"
#include "model/model.h"
#include "model/taught.h"
#include "runtime/runtime.h"
#include "taught/frames.h"
#include "util/error.h"
#include "util/text.h"

/* So low that the search follows every path. */
#define LEAST_THRESHOLD 0.02
/* A match ends within so many frames of the scores that gave it. */
#define TRACE_SLACK 4

struct excerpt {
	struct study *study;
	uint64_t position, end;
};

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

int study_open(struct study *self, struct kws_config *config, struct kws_error *error)
{
	self->runtime = kws_runtime_new(config, KWS_PACE_RECORDED, error);
	if (self->runtime)
		self->detector = kws_runtime_new_detector(self->runtime, ignore_event, NULL, error);
	return self->detector ? 0 : -EINVAL;
}

void study_clear(struct study *self)
{
	kws_detector_free(self->detector);
	kws_runtime_free(self->runtime);
	free(self->channels);
	free(self->frames);
	free(self->subjects);
	free(self->verdicts.all);
	free(self->faint.all);
}

bool matches_overlap(const struct match *a, const struct match *b)
{
	return 2 * (MIN(a->end, b->end) - MAX(a->start, b->start)) >
	       MIN(a->end - a->start, b->end - b->start);
}

double study_get_seconds(const struct study *self, int64_t position)
{
	return (double)(self->offset + position) / KWS_SAMPLE_RATE;
}

static void add_match(struct study *self, struct matches *matches,
		      const struct kws_verdict *verdict)
{
	struct subject *subject = self->subjects, *end = subject + self->subject_count;
	struct match *all;

	while (subject < end && subject->keyword != verdict->keyword)
		subject++;
	if (subject == end)
		return;
	all = reallocarray(matches->all, matches->count + 1, sizeof(*all));
	self->lacks_memory |= !all;
	if (!all)
		return;
	matches->all = all;
	all[matches->count++] = (struct match){
		.subject = subject,
		.start = verdict->event.start,
		.end = verdict->event.sample,
		.confidence = verdict->event.confidence,
		.own_confidence = verdict->own_confidence,
		.score = verdict->score,
		.channel = verdict->event.channel,
		.fires = verdict->fires && matches == &self->verdicts,
	};
}

static void on_verdict(const struct kws_verdict *verdict, void *study)
{
	add_match(study, &((struct study *)study)->verdicts, verdict);
}

static void on_faint_match(const struct kws_verdict *verdict, void *study)
{
	add_match(study, &((struct study *)study)->faint, verdict);
}

static void on_cleaned_audio(const int16_t *const *channels, unsigned int channel_count,
			     size_t count, void *userdata)
{
	struct study *self = userdata;

	count = MIN(count, STUDY_SAMPLES - self->count);
	for (unsigned int i = 0; i < channel_count; i++) {
		if (channels[i])
			memcpy(self->channels + i * STUDY_SAMPLES + self->count, channels[i],
			       count * sizeof(int16_t));
	}
	self->count += count;
}

static unsigned int count_rivals(const struct kws_keyword *keyword)
{
	return keyword->taught_model ? kws_taught_count_rivals(keyword->taught_model->taught) : 0;
}

/* A file that holds only what must not fire is no keyword of its own. */
static bool can_be_explained(const struct kws_keyword *keyword)
{
	if (keyword->taught_model)
		return kws_taught_has_voice(keyword->taught_model->taught);
	return !keyword->sentences;
}

static bool has_taught_rival(const struct kws_keywords *keywords, const char *name)
{
	for (unsigned int i = 0; i < keywords->count; i++) {
		if (count_rivals(keywords->entries[i]) &&
		    kws_text_same_name(keywords->entries[i]->name, name))
			return true;
	}
	return false;
}

static int begin(struct study *self, unsigned int channels, unsigned int reference,
		 struct kws_error *error)
{
	const struct kws_keywords *keywords = kws_runtime_get_keywords(self->detector);

	self->channels = kws_alloc(channels * STUDY_SAMPLES, sizeof(int16_t), error);
	self->subjects = kws_alloc(keywords->count + 1, sizeof(*self->subjects), error);
	self->frames = kws_alloc(STUDY_FRAMES, sizeof(*self->frames), error);
	if (!self->channels || !self->subjects || !self->frames)
		return -ENOMEM;

	self->channel_count = channels;
	for (unsigned int i = 0; i < keywords->count; i++) {
		struct subject *subject = &self->subjects[self->subject_count];

		if (!can_be_explained(keywords->entries[i]))
			continue;
		self->subject_count++;
		subject->keyword = keywords->entries[i];
		subject->threshold = subject->keyword->threshold;
		subject->has_taught_rival = has_taught_rival(keywords, subject->keyword->name);
		for (size_t frame = 0; frame < STUDY_FRAMES; frame++)
			subject->trace[frame] = NAN;
	}
	if (!self->subject_count)
		return kws_fail(error, EINVAL,
				"there is no keyword to explain; give one with --keyword");
	kws_detector_set_audio_observer(self->detector, on_cleaned_audio, self);
	kws_runtime_observe_verdicts(self->detector, on_verdict, self);
	return kws_detector_set_channels(self->detector, channels, reference, error);
}

static double get_energy(const int16_t *samples, size_t count)
{
	double energy = 0;

	for (size_t i = 0; i < count; i++)
		energy += (double)samples[i] * samples[i];
	return energy;
}

/* That of the best match, or else the loudest. The other channels' verdicts are dropped. */
static void choose_channel(struct study *self)
{
	struct matches *verdicts = &self->verdicts;
	double loudest = -1, best = -1;
	size_t kept = 0;

	for (unsigned int i = 0; i < self->channel_count; i++) {
		const double energy = get_energy(self->channels + i * STUDY_SAMPLES, self->count);

		self->channel = energy > loudest ? i + 1 : self->channel;
		loudest = MAX(loudest, energy);
	}
	for (size_t i = 0; i < verdicts->count; i++) {
		const double merit = verdicts->all[i].fires + verdicts->all[i].confidence;

		self->channel = merit > best ? verdicts->all[i].channel : self->channel;
		best = MAX(best, merit);
	}
	for (size_t i = 0; i < verdicts->count; i++) {
		if (verdicts->all[i].channel == self->channel)
			verdicts->all[kept++] = verdicts->all[i];
	}
	verdicts->count = kept;
	self->samples = self->channels + (self->channel - 1) * STUDY_SAMPLES;
}

static void on_scores(const struct kws_scores *scores, void *userdata)
{
	struct study *self = userdata;
	const struct kws_model *model = kws_runtime_get_model(self->runtime, scores->model);
	const int64_t position = (int64_t)scores->position - (model ? model->card.delay : 0);
	const int64_t frame = position / FRAME_SAMPLES;

	for (unsigned int i = 0; i < self->subject_count; i++) {
		struct subject *subject = &self->subjects[i];

		if (subject->keyword->model == scores->model && position >= 0 &&
		    frame < (int64_t)STUDY_FRAMES)
			subject->trace[frame] =
				fmax(subject->trace[frame], subject->keyword->confidence);
	}
}

static int hear_faint_matches(struct study *self, struct kws_error *error)
{
	struct kws_detector *detector = self->detector;

	kws_detector_set_audio_observer(detector, NULL, NULL);
	if (kws_detector_set_confirmer(detector, NULL, NULL, error) < 0 ||
	    kws_detector_set_channels(detector, 1, 0, error) < 0)
		return -EINVAL;
	kws_detector_restart(detector, 0);
	kws_detector_set_skip(detector, false);
	kws_detector_set_threshold(detector, NULL, LEAST_THRESHOLD, NULL);
	kws_detector_set_observer(detector, on_scores, self);
	kws_runtime_observe_verdicts(detector, on_faint_match, self);
	kws_detector_feed(detector, self->samples, self->count);
	kws_detector_finish(detector);
	return 0;
}

static int hear_sounds(struct study *self, struct kws_error *error)
{
	const struct kws_model *model = kws_runtime_need_phoneme_model(self->runtime, error);
	CLEANUP(free) struct kws_frames *frames = NULL;
	struct kws_weighing weighing;

	if (model)
		frames = kws_frames_of_sound(model, self->samples, self->count, error);
	if (!frames)
		return -EINVAL;
	kws_weighing_init(&weighing, &model->card);
	for (size_t i = 0; i < frames->count; i++)
		kws_weigh(&weighing, kws_frames_get_logits(frames, i), &self->frames[i]);
	self->frame_count = frames->count;
	return 0;
}

double subject_get_peak_near(const struct subject *subject, int64_t position)
{
	const int64_t middle = position / FRAME_SAMPLES;
	double peak = 0;

	for (int64_t frame = MAX(middle - TRACE_SLACK, 0);
	     frame <= middle + TRACE_SLACK && frame < (int64_t)STUDY_FRAMES; frame++)
		peak = fmax(peak, subject->trace[frame]);
	return peak;
}

/* Not the one with the most confidence, since a rival may have taken that from the true place. */
static void find_best_match(const struct study *self, struct subject *subject)
{
	for (size_t i = 0; i < self->faint.count; i++) {
		const struct match *match = &self->faint.all[i];
		const double peak =
			match->subject == subject ? subject_get_peak_near(subject, match->end) : -1;

		if (peak > subject->peak ||
		    (peak == subject->peak && match->confidence > subject->best.confidence)) {
			subject->best = *match;
			subject->peak = peak;
		}
	}
	for (size_t i = 0; i < self->verdicts.count; i++) {
		const struct match *match = &self->verdicts.all[i];

		subject->has_fired |= match->subject == subject && match->fires;
		if (match->subject == subject && !isnan(match->score) &&
		    matches_overlap(match, &subject->best))
			subject->best = *match;
	}
}

/* A model's decoder gives its first window over the threshold, which says little when that is low.
 */
static void find_best_window(struct subject *subject)
{
	for (size_t frame = 0; frame < STUDY_FRAMES; frame++) {
		const int64_t end = frame * FRAME_SAMPLES;

		if (!(subject->trace[frame] > subject->peak))
			continue;
		subject->peak = subject->trace[frame];
		subject->best = (struct match){ subject,       MAX(end - KWS_WINDOW_SAMPLES, 0),
						end,	       subject->peak,
						subject->peak, .score = NAN };
	}
}

static int conclude(struct study *self, struct kws_error *error)
{
	kws_detector_finish(self->detector);
	if (kws_runtime_wait(self->runtime, error) < 0)
		return -EIO;
	if (self->count < FRAME_SAMPLES)
		return kws_fail(error, ENODATA, "there is no sound to explain at %.1f s",
				study_get_seconds(self, 0));
	self->has_confirmer =
		kws_runtime_get_confirmer(self->runtime)->state == KWS_CONFIRMER_READY;
	choose_channel(self);
	if (hear_faint_matches(self, error) < 0 || hear_sounds(self, error) < 0)
		return -EINVAL;
	for (unsigned int i = 0; i < self->subject_count; i++) {
		if (!kws_keyword_is_searched(self->subjects[i].keyword))
			find_best_window(&self->subjects[i]);
		find_best_match(self, &self->subjects[i]);
	}
	return self->lacks_memory ? kws_fail(error, ENOMEM, "%m") : 0;
}

static int on_channels(unsigned int count, void *userdata, struct kws_error *error)
{
	struct study *self = ((struct excerpt *)userdata)->study;

	return begin(self, count, kws_runtime_get_config(self->runtime)->audio.reference, error);
}

static void on_audio(const int16_t *frames, size_t count, void *userdata)
{
	struct excerpt *excerpt = userdata;
	struct study *self = excerpt->study;
	const uint64_t first = MAX(excerpt->position, self->offset);
	const uint64_t end = MIN(excerpt->position + count, excerpt->end);

	if (first < end)
		kws_detector_feed(self->detector,
				  frames + (first - excerpt->position) * self->channel_count,
				  end - first);
	excerpt->position += count;
}

int study_recording(struct study *self, const char *path, const struct headerless *pcm,
		    uint64_t offset, size_t length, struct kws_error *error)
{
	struct excerpt excerpt = { self, .end = offset + (length ?: STUDY_SAMPLES) };
	const struct decoding decoding = { *pcm, &kws_runtime_get_config(self->runtime)->audio,
					   on_channels, on_audio, &excerpt };
	CLEANUP(decoder_free) struct decoder *decoder = decoder_new(path, &decoding, error);
	int r = decoder ? 1 : -EINVAL;

	self->offset = offset;
	while (r > 0 && excerpt.position <= excerpt.end)
		r = decoder_step(decoder, error);
	if (r < 0)
		return r;
	if (!length && excerpt.position > excerpt.end)
		return kws_fail(error, EFBIG, "%s is longer than %d s; choose a moment with --at",
				path, STUDY_SECONDS);
	return conclude(self, error);
}

int study_samples(struct study *self, const int16_t *samples, size_t count, struct kws_error *error)
{
	int r = begin(self, 1, 0, error);

	if (r < 0)
		return r;
	kws_detector_feed(self->detector, samples, MIN(count, STUDY_SAMPLES));
	return conclude(self, error);
}
