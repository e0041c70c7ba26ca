// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/foreground.h"

#include <math.h>
#include <string.h>

#include "model/card.h"
#include "util/macros.h"

/* These were chosen on validation recordings. Few syllables lie more dB under their voice. */
#define DEPTH 10
/* And few frames of a vowel lie more. */
#define FAINT 15
/* No voice stays so many under its level for a second. */
#define RISE 6
/* In frames. A consonant is faint, but its vowel is no further away. */
#define REACH 4
/* Less the sample so long before, a sound keeps its voice and loses its rumble. */
#define LAG 4

void kws_foreground_measure(struct kws_foreground *self, int64_t frame,
			    const struct kws_history *history, int64_t position)
{
	const int16_t *samples = kws_history_get(history, position - KWS_PHONEME_FRAME_SAMPLES);
	int64_t energy = 1;

	for (int i = LAG; i < KWS_PHONEME_FRAME_SAMPLES; i++) {
		const int64_t change = samples[i] - samples[i - LAG];

		energy += change * change;
	}
	self->levels[frame % KWS_FOREGROUND_FRAMES] = 10 * log10(energy);
	self->measured = frame + 1;
}

int kws_foreground_get_level(const struct kws_foreground *self, int64_t first, int64_t last)
{
	int level = 0;

	for (int64_t at = MAX(first - REACH, 0); at <= MIN(last + REACH, self->measured - 1); at++)
		level = MAX(level, self->levels[at % KWS_FOREGROUND_FRAMES]);
	return level;
}

void kws_foreground_forget(struct kws_foreground *self)
{
	memset(self->peaks, 0, sizeof(self->peaks));
}

static int get_voice(const struct kws_foreground *self)
{
	return self->peaks[KWS_FOREGROUND_PEAKS - 1];
}

bool kws_foreground_add_voice(struct kws_foreground *self, int64_t frame)
{
	const int level = self->levels[frame % KWS_FOREGROUND_FRAMES], before = get_voice(self);
	int at = KWS_FOREGROUND_PEAKS - 1;

	if (level <= before)
		return false;
	for (; at && self->peaks[at - 1] < level; at--)
		self->peaks[at] = self->peaks[at - 1];
	self->peaks[at] = level;
	return get_voice(self) > before;
}

bool kws_foreground_is_faint(const struct kws_foreground *self, int64_t frame)
{
	return self->levels[frame % KWS_FOREGROUND_FRAMES] < get_voice(self) - FAINT;
}

bool kws_foreground_is_behind(const struct kws_foreground *self, int64_t frame)
{
	return kws_foreground_get_level(self, frame, frame) < get_voice(self) - DEPTH;
}

bool kws_foreground_has_risen(const struct kws_foreground *self, int64_t first, int64_t last)
{
	return kws_foreground_get_level(self, first, last) < get_voice(self) - RISE;
}

bool kws_foreground_is_drowned(const struct kws_foreground *self, int level)
{
	return self->peaks[0] < level - DEPTH;
}
