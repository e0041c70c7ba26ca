// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phoneme-stream.h"

#include "scorer/scorer.h"
#include "util/error.h"

struct phoneme_stream {
	struct kws_features *features;
	struct kws_scoring scoring;
	struct kws_scorer *scorer;
	struct kws_weighing weighing;
	phoneme_frame_fn on_frame;
	void *userdata;
};

struct phoneme_stream *phoneme_stream_new(const struct kws_model *model, phoneme_frame_fn on_frame,
					  void *userdata, struct kws_error *error)
{
	CLEANUP(phoneme_stream_free) struct phoneme_stream *self = NULL;

	self = kws_alloc(1, sizeof(*self), error);
	if (!self)
		return NULL;
	self->on_frame = on_frame;
	self->userdata = userdata;
	kws_weighing_init(&self->weighing, &model->card);
	self->features = kws_features_new(error);
	if (!self->features ||
	    kws_history_reserve(kws_features_get_history(self->features),
				KWS_WINDOW_SAMPLES + KWS_STEP_SAMPLES, error) < 0)
		return NULL;
	self->scorer =
		kws_streaming_scorer.create(model, NULL, self->features, &self->scoring, error);
	return self->scorer ? TAKE(self) : NULL;
}

void phoneme_stream_free(struct phoneme_stream *self)
{
	if (!self)
		return;
	if (self->scorer)
		self->scorer->kind->destroy(self->scorer);
	kws_features_free(self->features);
	free(self);
}

static void take_scores(struct phoneme_stream *self, const struct kws_scores *scores)
{
	const struct kws_card *card = self->weighing.card;
	struct kws_evidence evidence;

	for (unsigned int at = 0; at < scores->count; at += card->frame_scores) {
		const int64_t later_frames = (scores->count - at) / card->frame_scores - 1;

		kws_weigh(&self->weighing, scores->values + at, &evidence);
		self->on_frame(&evidence,
			       (int64_t)scores->position - card->delay -
				       later_frames * KWS_PHONEME_FRAME_SAMPLES,
			       self->userdata);
	}
}

void phoneme_stream_feed(struct phoneme_stream *self, const int16_t *samples, size_t count)
{
	struct kws_scores scores;

	for (size_t fed = 0; fed < count; fed += KWS_STEP_SAMPLES) {
		kws_features_append(self->features, samples ? samples + fed : NULL,
				    MIN(count - fed, KWS_STEP_SAMPLES));
		while (self->scorer->kind->next(self->scorer, &scores))
			take_scores(self, &scores);
	}
}
