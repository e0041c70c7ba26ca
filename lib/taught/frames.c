// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/frames.h"

#include <string.h>

#include "frontend/rows.h"
#include "model/memo.h"
#include "util/error.h"

#define ROWS_BEFORE (KWS_SKETCH_ROWS - KWS_ROWS_A_FRAME)

static const char talk_rows[] =
#include "talk-rows.h"
	;

DEFINE_CLEANUP(struct kws_rows *, kws_rows_free)

static struct kws_frames *hear_rows(const struct kws_model *phonemes, const int8_t *heard,
				    size_t count, struct kws_error *error)
{
	const struct kws_card *card = &phonemes->card;
	const size_t delay = card->delay / KWS_PHONEME_FRAME_SAMPLES;
	const size_t runs = howmany(count + delay * KWS_ROWS_A_FRAME, phonemes->rows);
	const size_t input = phonemes->rows * KWS_BANDS, output = phonemes->graph.output->count;
	const size_t row_bytes = ROWS_BEFORE * KWS_BANDS + runs * input;
	CLEANUP(kws_instance_free) struct kws_instance *instance = NULL;
	CLEANUP(free) struct kws_frames *frames = NULL;
	int8_t *rows, *logits;

	if (card->frontend->id != KWS_FRONTEND_LOGMEL) {
		kws_error_set(error, ENOTSUP,
			      "%s: this needs a phoneme model with the front end logmel",
			      phonemes->name);
		return NULL;
	}
	frames = kws_alloc(1, sizeof(*frames) + row_bytes + runs * output, error);
	instance = frames ? kws_instance_new(phonemes->program, error) : NULL;
	if (!instance)
		return NULL;

	rows = memset(frames + 1, KWS_SILENT_FEATURE, row_bytes);
	logits = rows + row_bytes;
	rows = memcpy(rows + ROWS_BEFORE * KWS_BANDS, heard, count * KWS_BANDS);
	for (size_t run = 0; run < runs; run++)
		memcpy(logits + run * output, kws_instance_run(instance, rows + run * input),
		       output);

	frames->count = count / KWS_ROWS_A_FRAME;
	frames->logits = logits + delay * card->frame_scores;
	frames->rows = rows;
	kws_sketcher_init(&frames->sketcher, card);
	return TAKE(frames);
}

struct kws_frames *kws_frames_of_sound(const struct kws_model *phonemes, const int16_t *samples,
				       size_t count, struct kws_error *error)
{
	const size_t row_count =
		count < KWS_FRAME_SAMPLES ? 0 : (count - KWS_FRAME_SAMPLES) / KWS_HOP_SAMPLES + 1;
	CLEANUP(free) int8_t *rows = kws_alloc(row_count + 1, KWS_BANDS, error);
	CLEANUP(kws_rows_free) struct kws_rows *frontend = NULL;

	if (rows)
		frontend = kws_rows_new(kws_frontend_find("logmel", NULL), KWS_HOP_SAMPLES, error);
	if (!frontend)
		return NULL;
	for (size_t row = 0; row < row_count; row += KWS_ROWS)
		kws_rows_read(frontend, row, MIN(KWS_ROWS, row_count - row),
			      samples + row * KWS_HOP_SAMPLES, rows + row * KWS_BANDS);
	return hear_rows(phonemes, rows, row_count, error);
}

static void *hear_talk(const struct kws_model *phonemes, const struct kws_model *same,
		       struct kws_error *error)
{
	return hear_rows(phonemes, (const int8_t *)talk_rows, sizeof(talk_rows) / KWS_BANDS, error);
}

const struct kws_frames *kws_frames_of_talk(const struct kws_model *phonemes,
					    struct kws_error *error)
{
	return kws_model_recall(phonemes, phonemes, hear_talk, error);
}

const int8_t *kws_frames_get_logits(const struct kws_frames *frames, size_t frame)
{
	return frames->logits + frame * frames->sketcher.logit_count;
}

void kws_frames_sketch(const struct kws_frames *frames, size_t frame, struct kws_sketch *sketch)
{
	const int8_t *own_rows = frames->rows + frame * KWS_ROWS_A_FRAME * KWS_BANDS;

	kws_sketch(&frames->sketcher, kws_frames_get_logits(frames, frame),
		   own_rows - ROWS_BEFORE * KWS_BANDS, sketch);
}
