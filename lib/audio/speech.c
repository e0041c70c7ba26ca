// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "audio/speech.h"

#include "util/macros.h"

#define SMOOTHING 0.4
/* About 22 dB a second: slow enough to bridge the pauses within a word. */
#define DECAY 0.95
#define FLOOR_BLOCKS 100
/* Steady noise stays below this many times its quietest moment. */
#define FLOOR_MARGIN 2
/* The most that steady sound scores. It is enough to beat a channel of zeros. */
#define ALIVE 1e-3
/* Keeps the averages from becoming denormal. */
#define TINY 1e-12

void kws_speech_measure(struct kws_speech *speech, const float *block, size_t count,
			unsigned int rate)
{
	/* The difference across an eighth of a millisecond leaves out hum and rumble. */
	size_t lag = MAX(rate / 8000, 1);
	double energy = TINY, lasting, floor;

	for (size_t i = lag; i < count; i++)
		energy += (block[i] - block[i - lag]) * (block[i] - block[i - lag]);
	energy /= count;

	if (!speech->started)
		*speech = (struct kws_speech){ .started = true,
					       .earlier = { energy, energy },
					       .energy = energy,
					       .quietest = { energy, energy } };

	/* A click touches two blocks at most, so a sound must last for three. */
	lasting = MIN(energy, MIN(speech->earlier[0], speech->earlier[1]));
	speech->earlier[1] = speech->earlier[0];
	speech->earlier[0] = energy;
	speech->energy += SMOOTHING * (lasting - speech->energy);

	if (++speech->blocks == FLOOR_BLOCKS) {
		speech->blocks = 0;
		speech->quietest[1] = speech->quietest[0];
		speech->quietest[0] = speech->energy;
	}
	speech->quietest[0] = MIN(speech->quietest[0], speech->energy);
	floor = MIN(speech->quietest[0], speech->quietest[1]);

	speech->score = MAX(speech->score * DECAY, speech->energy - FLOOR_MARGIN * floor);
	speech->score = MAX(speech->score, MIN(speech->energy, ALIVE));
}
