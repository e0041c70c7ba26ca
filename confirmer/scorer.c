// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "confirmer/scorer.h"

#include <math.h>
#include <string.h>

#include "confirmer/protocol.h"
#include "confirmer/whisper/mel.h"
#include "confirmer/whisper/transformer.h"
#include "util/error.h"

/* When more phrases than this are in use, the oldest baseline is computed again. */
#define MAX_BASELINES 1024
/* A clear "Travis" makes "Jarvis" far likelier than silence does. Chosen on validation audio. */
#define WEIGHT_OF_OBJECTION 0.7

struct baseline {
	struct spellings spellings;
	double score;
};

struct scorer {
	struct whisper *whisper;
	struct mel *mel;
	struct transformer *transformer;
	struct matrix silence, heard;

	/* The audio behind @heard. Phrases that sound alike often match the same audio. */
	int16_t samples[CONFIRMER_MAX_SAMPLES];
	size_t count;

	uint64_t baselines_made;
	struct baseline baselines[MAX_BASELINES];
};

static double score_silence(struct scorer *scorer, const struct spellings *spellings)
{
	struct baseline *baseline;

	for (size_t i = 0; i < MIN(scorer->baselines_made, MAX_BASELINES); i++) {
		if (memcmp(&scorer->baselines[i].spellings, spellings, sizeof(*spellings)) == 0)
			return scorer->baselines[i].score;
	}
	baseline = &scorer->baselines[scorer->baselines_made++ % MAX_BASELINES];
	baseline->spellings = *spellings;
	baseline->score =
		transformer_force(scorer->transformer, scorer->silence, spellings).log_probability;
	return baseline->score;
}

int scorer_score(struct scorer *scorer, const char *phrase, const int16_t *samples, size_t count,
		 double *score, struct kws_error *error)
{
	struct spellings spellings;
	struct verdict verdict;
	int r = spellings_make(&spellings, scorer->whisper, phrase, error);

	if (r < 0)
		return r;
	if (count != scorer->count || memcmp(samples, scorer->samples, 2 * count) != 0) {
		memcpy(scorer->samples, samples, 2 * count);
		scorer->count = count;
		transformer_encode(scorer->transformer, scorer->heard,
				   mel_compute(scorer->mel, samples, count));
	}
	verdict = transformer_force(scorer->transformer, scorer->heard, &spellings);
	*score = verdict.log_probability - score_silence(scorer, &spellings) -
		 WEIGHT_OF_OBJECTION * verdict.objection;
	return isfinite(*score) ? 0 : kws_fail(error, EBADMSG, "the model gives no number");
}

static int hear_silence(struct scorer *scorer, const char *folder, struct kws_error *error)
{
	const struct spellings any = { .count = 1, .list[0].length = 1 };
	size_t width = scorer->whisper->width, size = width * AUDIO_COLUMNS;
	float *both = kws_alloc(2 * size, sizeof(float), error);

	if (!both)
		return -ENOMEM;
	scorer->silence = (struct matrix){ both, width, AUDIO_COLUMNS };
	scorer->heard = (struct matrix){ both + size, width, AUDIO_COLUMNS };
	transformer_encode(scorer->transformer, scorer->silence, mel_compute(scorer->mel, NULL, 0));
	memcpy(scorer->heard.at, scorer->silence.at, size * sizeof(float));

	if (!isfinite(
		    transformer_force(scorer->transformer, scorer->silence, &any).log_probability))
		return kws_fail(error, EBADMSG, "%s/model.safetensors: damaged: it gives no number",
				folder);
	return 0;
}

struct scorer *scorer_open(const char *folder, struct kws_error *error)
{
	CLEANUP(scorer_free) struct scorer *scorer = kws_alloc(1, sizeof(*scorer), error);
	const struct kernels *kernels = kernels_choose(error);

	if (!scorer || !kernels)
		return NULL;
	scorer->whisper = whisper_open(folder, error);
	if (!scorer->whisper)
		return NULL;
	scorer->mel = mel_new(kernels, scorer->whisper->bands, error);
	scorer->transformer = transformer_new(scorer->whisper, kernels, error);
	if (!scorer->mel || !scorer->transformer || hear_silence(scorer, folder, error) < 0)
		return NULL;
	return TAKE(scorer);
}

void scorer_free(struct scorer *scorer)
{
	if (!scorer)
		return;
	free(scorer->silence.at);
	free(scorer->transformer);
	free(scorer->mel);
	whisper_free(scorer->whisper);
	free(scorer);
}

const struct whisper *scorer_get_model(const struct scorer *scorer)
{
	return scorer->whisper;
}
