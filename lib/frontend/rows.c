// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/rows.h"

#include <string.h>

#include "frontend/dsp/logmel.h"
#include "frontend/micro.h"
#include "kernels/kernels.h"
#include "util/error.h"

/* More than a window and the steps by which one reader can trail another. */
#define SLOTS 128
#define NO_ROW INT64_MIN

/* What "mfcc" and "logmel" compute with. */
struct bank {
	const struct kws_frontend_kernels *kernels;
	struct kws_spectrum spectrum;
	struct kws_mel mel;
};

/* "mfcc" makes a row again from its bands whenever the window's peak changes. */
struct cepstra {
	struct kws_mfcc mfcc;
	uint32_t bands[SLOTS][KWS_BANDS];
	int hop_peaks[SLOTS], scaled_by[SLOTS];
};

struct kws_rows {
	const struct kws_frontend_kind *kind;
	unsigned int hop;
	struct bank *bank;
	struct cepstra *cepstra;
	struct kws_micro *micro;

	int64_t first;
	int64_t held[SLOTS];
	int8_t features[SLOTS][KWS_BANDS];
};

DEFINE_CLEANUP(struct kws_rows *, kws_rows_free)

static size_t slot_of(int64_t row)
{
	return (uint64_t)row % SLOTS;
}

static bool open_bank(struct kws_rows *rows, struct kws_error *error)
{
	const struct kws_kernels *kernels = kws_kernels_choose(error);

	rows->bank = kernels ? kws_alloc(1, sizeof(*rows->bank), error) : NULL;
	if (!rows->bank)
		return false;
	rows->bank->kernels = kernels->frontend;
	kws_spectrum_init(&rows->bank->spectrum);
	kws_mel_init(&rows->bank->mel, rows->kind->range);
	if (rows->kind->id != KWS_FRONTEND_MFCC)
		return true;

	rows->cepstra = kws_alloc(1, sizeof(*rows->cepstra), error);
	if (rows->cepstra)
		kws_mfcc_init(&rows->cepstra->mfcc);
	return rows->cepstra;
}

struct kws_rows *kws_rows_new(const struct kws_frontend_kind *kind, unsigned int hop,
			      struct kws_error *error)
{
	CLEANUP(kws_rows_free) struct kws_rows *rows = kws_alloc(1, sizeof(*rows), error);

	if (!rows)
		return NULL;
	rows->kind = kind;
	rows->hop = hop;
	if (kind->id == KWS_FRONTEND_MICRO) {
		rows->micro = kws_micro_new(error);
		if (!rows->micro)
			return NULL;
	} else if (!open_bank(rows, error)) {
		return NULL;
	}
	kws_rows_restart(rows, 0);
	return TAKE(rows);
}

void kws_rows_free(struct kws_rows *rows)
{
	if (!rows)
		return;
	kws_micro_free(rows->micro);
	free(rows->cepstra);
	free(rows->bank);
	free(rows);
}

void kws_rows_restart(struct kws_rows *rows, int64_t first)
{
	rows->first = first;
	for (size_t slot = 0; slot < SLOTS; slot++)
		rows->held[slot] = NO_ROW;
	if (rows->micro)
		kws_micro_reset(rows->micro);
}

static void compute_micro(struct kws_rows *rows, int64_t first, unsigned int count,
			  const int16_t *samples)
{
	for (unsigned int i = 0; i < count; i++) {
		int8_t *features = rows->features[slot_of(first + i)];

		if (first + i < rows->first)
			memset(features, KWS_SILENT_FEATURE, KWS_BANDS);
		else
			kws_micro_compute(rows->micro, samples + i * rows->hop, features);
	}
}

static void compute_bands(struct kws_rows *rows, int64_t first, unsigned int count,
			  const int16_t *samples)
{
	struct cepstra *cepstra = rows->cepstra;
	uint32_t bands[KWS_ROWS][KWS_BANDS];

	rows->bank->kernels->bands(&rows->bank->spectrum, &rows->bank->mel, samples, count, bands);
	for (unsigned int i = 0; i < count; i++) {
		size_t slot = slot_of(first + i);

		if (cepstra) {
			memcpy(cepstra->bands[slot], bands[i], sizeof(bands[i]));
			cepstra->hop_peaks[slot] = kws_mfcc_find_peak(samples + i * rows->hop);
			cepstra->scaled_by[slot] = 0;
		} else {
			kws_logmel_compute(bands[i], rows->features[slot]);
		}
	}
}

static void scale_to_peak(struct kws_rows *rows, int64_t first, const int16_t *window)
{
	struct cepstra *cepstra = rows->cepstra;
	/* A window has one hop more than it has rows. */
	int peak = kws_mfcc_find_peak(window + KWS_ROWS * KWS_HOP_SAMPLES);

	for (int64_t row = first; row < first + KWS_ROWS; row++)
		peak = MAX(peak, cepstra->hop_peaks[slot_of(row)]);
	for (int64_t row = first; row < first + KWS_ROWS; row++) {
		size_t slot = slot_of(row);

		if (cepstra->scaled_by[slot] != peak)
			rows->bank->kernels->cepstrum(&cepstra->mfcc, cepstra->bands[slot], peak,
						      rows->features[slot]);
		cepstra->scaled_by[slot] = peak;
	}
}

void kws_rows_read(struct kws_rows *rows, int64_t first, unsigned int count, const int16_t *samples,
		   int8_t *features)
{
	unsigned int columns = rows->kind->columns;

	for (unsigned int i = 0; i < count; i++) {
		unsigned int start = i;

		for (; i < count && rows->held[slot_of(first + i)] != first + i; i++)
			rows->held[slot_of(first + i)] = first + i;
		if (i > start)
			(rows->micro ? compute_micro : compute_bands)(
				rows, first + start, i - start, samples + start * rows->hop);
	}

	if (rows->cepstra)
		scale_to_peak(rows, first, samples);
	for (unsigned int i = 0; i < count; i++)
		memcpy(features + i * columns, rows->features[slot_of(first + i)], columns);
}
