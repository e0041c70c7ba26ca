// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The phoneme model takes some instruments for a voice. So it hears the stream twice: as it is, and
 * behind a mask that raises each band to the background's peak. The mask hides music that goes on
 * as it began, and only the softest parts of speech. The odds are the mean of the two hearings.
 *
 * The figures were chosen on validation recordings.
 */
#include "voice.h"

#include <math.h>
#include <string.h>

#include "frontend/features.h"
#include "model/evidence.h"
#include "model/model.h"
#include "util/error.h"

#define KEPT_FRAMES 32
#define STEPS_A_DECIBEL 2.0
/* The bands below this one hold hum. */
#define FIRST_BAND 2

/* In nats. A very clear voice counts even if the mask hides it. */
#define LEAST_ODDS (-7.0)
#define MOST_ODDS 9.0
#define MOST_HIDDEN 4.5
#define DOUBT_WITHOUT_MASK 1.5

/* The mask is dropped once so many rows lie so many dB under it: it was a bang, or talk. */
#define LULL_ROWS 6
#define LULL_DEPTH 22

struct voice {
	struct kws_model *model;
	struct kws_weighing weighing;
	struct kws_features *features;
	struct kws_feature_source *source;
	struct kws_instance *plain, *masked;
	voice_frame_fn on_frame;
	void *userdata;

	int64_t row_count, background_rows;
	int8_t peaks[KEPT_FRAMES]; /* that of frame n is at n % KEPT_FRAMES */
	int8_t mask[KWS_BANDS];
	unsigned int lull; /* in rows; it stays at LULL_ROWS */
};

struct voice *voice_new(voice_frame_fn on_frame, void *userdata, struct kws_error *error)
{
	CLEANUP(voice_free) struct voice *self = kws_alloc(1, sizeof(*self), error);
	const struct kws_card *card;

	if (self)
		self->model = kws_model_open(KWS_PHONEME_MODEL, error);
	if (!self || !self->model)
		return NULL;
	card = &self->model->card;
	self->on_frame = on_frame;
	self->userdata = userdata;
	kws_weighing_init(&self->weighing, card);
	memset(self->mask, KWS_SILENT_FEATURE, sizeof(self->mask));

	self->features = kws_features_new(error);
	if (!self->features || kws_history_reserve(kws_features_get_history(self->features),
						   KWS_WINDOW_SAMPLES, error) < 0)
		return NULL;
	self->source = kws_features_share(self->features, card->frontend, card->hop, error);
	self->plain = self->source ? kws_instance_new(self->model->program, error) : NULL;
	self->masked = self->plain ? kws_instance_new(self->model->program, error) : NULL;
	return self->masked ? TAKE(self) : NULL;
}

void voice_free(struct voice *self)
{
	if (!self)
		return;
	kws_instance_free(self->masked);
	kws_instance_free(self->plain);
	kws_features_free(self->features);
	kws_model_free(self->model);
	free(self);
}

void voice_set_background(struct voice *self, int64_t frames)
{
	self->background_rows = frames * KWS_ROWS_A_FRAME;
}

int64_t voice_count_frames(const struct voice *self)
{
	return self->row_count / KWS_ROWS_A_FRAME;
}

double voice_get_peak(const struct voice *self, int64_t end, int count)
{
	int8_t peak = KWS_SILENT_FEATURE;

	for (int64_t frame = MAX(end - count, 0); frame < end; frame++)
		peak = MAX(peak, self->peaks[frame % KEPT_FRAMES]);
	return (peak - KWS_SILENT_FEATURE) / STEPS_A_DECIBEL;
}

static void note_peak(struct voice *self, const int8_t row[KWS_BANDS])
{
	int8_t *peak = &self->peaks[voice_count_frames(self) % KEPT_FRAMES];

	if (self->row_count % KWS_ROWS_A_FRAME == 0)
		*peak = KWS_SILENT_FEATURE;
	for (int band = FIRST_BAND; band < KWS_BANDS; band++)
		*peak = MAX(*peak, row[band]);
}

static void learn_mask(struct voice *self, const int8_t row[KWS_BANDS])
{
	for (int band = 0; band < KWS_BANDS; band++)
		self->mask[band] = MAX(self->mask[band], row[band]);
}

static void apply_mask(struct voice *self, int8_t row[KWS_BANDS])
{
	int depth = 0;

	for (int band = 0; band < KWS_BANDS; band++) {
		depth += self->mask[band] - row[band];
		row[band] = MAX(row[band], self->mask[band]);
	}
	if (self->lull < LULL_ROWS)
		self->lull = depth > LULL_DEPTH * STEPS_A_DECIBEL * KWS_BANDS ? self->lull + 1 : 0;
}

static double get_odds(const struct voice *self, const int8_t *logits)
{
	struct kws_evidence evidence;

	kws_weigh(&self->weighing, logits, &evidence);
	return fmin(fmax(log(expm1((double)-evidence.pause / KWS_SCORE_OF_A_NAT)), LEAST_ODDS),
		    MOST_ODDS);
}

static double join_odds(const struct voice *self, const int8_t *plain, const int8_t *masked)
{
	const double odds = get_odds(self, plain);

	if (self->lull == LULL_ROWS)
		return odds - DOUBT_WITHOUT_MASK;
	if (odds < 0)
		return odds;
	return fmax((odds + get_odds(self, masked)) / 2, odds - MOST_HIDDEN);
}

static void run_model(struct voice *self)
{
	const struct kws_card *card = &self->model->card;
	int64_t frame = voice_count_frames(self) - card->delay / KWS_PHONEME_FRAME_SAMPLES;
	const int8_t *plain, *masked;
	int8_t rows[KWS_MAX_FEATURES];

	kws_features_read(self->source, self->row_count, self->model->rows, rows);
	plain = kws_instance_run(self->plain, rows);
	for (unsigned int i = 0; i < self->model->rows; i++, self->row_count++) {
		int8_t *row = rows + i * KWS_BANDS;

		note_peak(self, row);
		if (self->row_count < self->background_rows)
			learn_mask(self, row);
		else
			apply_mask(self, row);
	}
	masked = kws_instance_run(self->masked, rows);

	for (int at = 0; at < self->model->graph.output->count; at += card->frame_scores)
		self->on_frame(frame++, join_odds(self, plain + at, masked + at), self->userdata);
}

bool voice_add(struct voice *self, const int16_t *samples, size_t count)
{
	const int64_t last_row = self->row_count + self->model->rows - 1;

	kws_features_append(self->features, samples, count);
	if (kws_features_get_history(self->features)->position <
	    last_row * KWS_HOP_SAMPLES + KWS_FRAME_SAMPLES)
		return false;
	run_model(self);
	return true;
}
