// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A window to its features, keeping the rows that the next window of a stream shares. */
#include "frontend/frontend.h"

#include <string.h>

#include "dsp/logmel.h"
#include "kernels/kernels.h"
#include "util/error.h"
#include "util/settings.h"

#define HOPS (KWS_WINDOW_SAMPLES / KWS_HOP_SAMPLES)

struct kws_frontend {
	const struct kws_frontend_kind *kind;
	const struct kws_frontend_kernels *kernels;
	struct kws_spectrum spectrum;
	struct kws_mel mel;
	struct kws_mfcc mfcc;

	/* The previous window, if there was one. */
	bool primed;
	int peak, peaks[HOPS];
	uint32_t rows[KWS_ROWS][KWS_BANDS];
	int8_t features[KWS_MAX_FEATURES];
};

static const struct kws_frontend_kind kinds[] = {
	{ KWS_FRONTEND_MFCC, "mfcc", KWS_MFCC_COLUMNS, KWS_MFCC_RANGE, KWS_MFCC_STEP / 16777216.0f,
	  KWS_MFCC_ZERO_POINT },
	{ KWS_FRONTEND_LOGMEL, "logmel", KWS_BANDS, KWS_LOGMEL_RANGE, 1.0f / 32, 0 },
};

const struct kws_frontend_kind *kws_frontend_find(const char *name, struct kws_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kws_setting_is(name, kinds[i].name))
			return &kinds[i];
	}
	kws_error_set(error, EINVAL, "no front end is called '%s'; there are mfcc and logmel",
		      name);
	return NULL;
}

struct kws_frontend *kws_frontend_new(const char *name, struct kws_error *error)
{
	const struct kws_frontend_kind *kind = kws_frontend_find(name, error);
	const struct kws_kernels *kernels = kind ? kws_kernels_choose(error) : NULL;
	struct kws_frontend *frontend = kernels ? kws_alloc(1, sizeof(*frontend), error) : NULL;

	if (!frontend)
		return NULL;

	frontend->kind = kind;
	frontend->kernels = kernels->frontend;
	kws_spectrum_init(&frontend->spectrum);
	kws_mel_init(&frontend->mel, kind->range);
	if (kind->id == KWS_FRONTEND_MFCC)
		kws_mfcc_init(&frontend->mfcc);
	return frontend;
}

void kws_frontend_free(struct kws_frontend *frontend)
{
	free(frontend);
}

size_t kws_frontend_get_size(const struct kws_frontend *frontend)
{
	return KWS_ROWS * frontend->kind->columns;
}

/* Move the rows that the next window shares to their new places, and count them. */
static unsigned int keep_shared_rows(struct kws_frontend *frontend, uint64_t advance)
{
	unsigned int columns = frontend->kind->columns;
	uint64_t hops = advance / KWS_HOP_SAMPLES;
	unsigned int kept = KWS_ROWS - hops;

	if (!frontend->primed || !advance || advance % KWS_HOP_SAMPLES || hops >= KWS_ROWS)
		return 0;

	memmove(frontend->peaks, frontend->peaks + hops, kept * sizeof(frontend->peaks[0]));
	memmove(frontend->rows, frontend->rows + hops, kept * sizeof(frontend->rows[0]));
	memmove(frontend->features, frontend->features + hops * columns, kept * columns);
	return kept;
}

static void compute_mfccs(struct kws_frontend *frontend, const int16_t *window, unsigned int kept)
{
	int peak = 1;

	for (unsigned int hop = 0; hop < HOPS; hop++) {
		if (hop >= kept)
			frontend->peaks[hop] = kws_mfcc_find_peak(window + hop * KWS_HOP_SAMPLES);
		peak = MAX(peak, frontend->peaks[hop]);
	}
	for (unsigned int row = peak == frontend->peak ? kept : 0; row < KWS_ROWS; row++)
		frontend->kernels->cepstrum(&frontend->mfcc, frontend->rows[row], peak,
					    frontend->features + row * KWS_MFCC_COLUMNS);
	frontend->peak = peak;
}

void kws_frontend_compute(struct kws_frontend *frontend, const int16_t window[KWS_WINDOW_SAMPLES],
			  uint64_t advance, int8_t *features)
{
	unsigned int kept = keep_shared_rows(frontend, advance);

	frontend->kernels->bands(&frontend->spectrum, &frontend->mel,
				 window + kept * KWS_HOP_SAMPLES, KWS_ROWS - kept,
				 frontend->rows + kept);

	if (frontend->kind->id == KWS_FRONTEND_MFCC) {
		compute_mfccs(frontend, window, kept);
	} else {
		for (unsigned int row = kept; row < KWS_ROWS; row++)
			kws_logmel_compute(frontend->rows[row],
					   frontend->features + row * KWS_BANDS);
	}

	frontend->primed = true;
	memcpy(features, frontend->features, kws_frontend_get_size(frontend));
}
