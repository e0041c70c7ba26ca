// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/history.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

/*
 * The history is not a ring, so every stretch is contiguous. The samples move when this room is
 * full.
 */
static size_t get_room(size_t kept)
{
	return kept + MAX(4 * KWS_STEP_SAMPLES, kept / 4);
}

void kws_history_restart(struct kws_history *history)
{
	history->position = 0;
	history->end = KWS_NO_END;
	history->used = history->kept;
	if (history->samples)
		memset(history->samples, 0, history->kept * sizeof(int16_t));
}

void kws_history_clear(struct kws_history *history)
{
	free(TAKE(history->samples));
	history->kept = history->used = 0;
}

int kws_history_reserve(struct kws_history *history, size_t count, struct kws_error *error)
{
	int16_t *samples;

	if (count <= history->kept)
		return 0;
	samples = kws_alloc(get_room(count), sizeof(*samples), error);
	if (!samples)
		return -ENOMEM;

	if (history->samples)
		memcpy(samples + count - history->kept,
		       history->samples + history->used - history->kept,
		       history->kept * sizeof(*samples));
	free(history->samples);
	history->samples = samples;
	history->kept = history->used = count;
	return 0;
}

void kws_history_append(struct kws_history *history, const int16_t *samples, size_t count)
{
	if (history->used + count > get_room(history->kept)) {
		memmove(history->samples, history->samples + history->used - history->kept,
			history->kept * sizeof(*samples));
		history->used = history->kept;
	}

	if (samples)
		memcpy(history->samples + history->used, samples, count * sizeof(*samples));
	else
		memset(history->samples + history->used, 0, count * sizeof(*samples));
	history->used += count;
	history->position += count;
}

const int16_t *kws_history_get(const struct kws_history *history, int64_t position)
{
	return history->samples + history->used - (history->position - position);
}

double kws_get_power(const int16_t *samples, size_t count)
{
	int64_t energy = 0;

	for (size_t i = 0; i < count; i++)
		energy += samples[i] * samples[i];
	return (double)energy / (double)count;
}

double kws_history_get_level(const struct kws_history *history, int64_t position)
{
	int64_t oldest = history->position - (int64_t)history->kept;
	const int16_t *second =
		kws_history_get(history, MAX(position - KWS_WINDOW_SAMPLES, oldest));
	/* Silence would give minus infinity, which JSON cannot hold. */
	double most = 1.0 / KWS_STEP_SAMPLES;

	for (int start = 0; start < KWS_WINDOW_SAMPLES; start += KWS_STEP_SAMPLES) {
		const double power = kws_get_power(second + start, KWS_STEP_SAMPLES);

		most = MAX(most, power);
	}
	return 10 * log10(most / (32768.0 * 32768.0));
}
