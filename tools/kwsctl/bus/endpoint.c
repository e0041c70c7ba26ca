// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Speech is sound in the voice's band that stands above the noise. The keyword bounds that guess
 * from both sides: sound far under it is never speech, and sound near it is, unless it is steady.
 * Times are in blocks of 10 ms, and levels in dB.
 */
#include "endpoint.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

#define KEPT 400
#define SMOOTHED 5
#define FLOOR_BLOCKS 150

#define ABOVE_NOISE 1.5
#define ABOVE_FLOOR 3
#define ALWAYS_SPEECH 13
#define NEVER_SPEECH 22

/* A click is shorter, even when it is smoothed. */
#define SHORTEST_SOUND 7
#define FINAL_PAUSE 80
#define LONGEST_WAIT 400
/* A keyword may ring on after its event. What follows is told from it by a gap, or by lasting. */
#define KEYWORD_TAIL 45
#define GAP 15

struct endpoint {
	size_t keyword_start, keyword_end, now;
	double low[2], high[2]; /* the filters' states */
	double energies[SMOOTHED];
	float levels[KEPT];

	double keyword_level, threshold;
	size_t sound, silence; /* how long each has lasted */
	bool begun;
};

struct endpoint *endpoint_new(size_t keyword_start, size_t keyword_end, struct kws_error *error)
{
	struct endpoint *self = kws_alloc(1, sizeof(*self), error);

	if (self) {
		self->keyword_start = keyword_start / ENDPOINT_BLOCK;
		self->keyword_end = keyword_end / ENDPOINT_BLOCK;
	}
	return self;
}

/* Two poles at each end leave about 250 to 3000 Hz. */
static double measure(struct endpoint *self, const int16_t block[ENDPOINT_BLOCK])
{
	double energy = 0, sum = 1;

	for (size_t i = 0; i < ENDPOINT_BLOCK; i++) {
		/* The small offset keeps the states from becoming denormal in silence. */
		double value = block[i] + 1e-3;

		for (int pole = 0; pole < 2; pole++) {
			self->low[pole] += 0.7 * (value - self->low[pole]);
			value = self->low[pole];
		}
		for (int pole = 0; pole < 2; pole++) {
			self->high[pole] += 0.09 * (value - self->high[pole]);
			value -= self->high[pole];
		}
		energy += value * value;
	}
	self->energies[self->now % SMOOTHED] = energy;
	for (size_t i = 0; i < SMOOTHED; i++)
		sum += self->energies[i];
	return 10 * log10(sum);
}

static int compare_levels(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The level that the noise so far stays under. The more it varies, the wider is the margin. */
static double measure_noise(const struct endpoint *self)
{
	size_t count = MIN(self->now, KEPT);
	float sorted[KEPT];
	double spread;

	memcpy(sorted, self->levels, sizeof(sorted));
	qsort(sorted, count, sizeof(*sorted), compare_levels);
	spread = sorted[3 * count / 4] - sorted[count / 4];
	return sorted[3 * count / 4] + spread + ABOVE_NOISE;
}

/* The quietest recent moment. It follows a steady noise that sets in later, such as a fan. */
static double measure_floor(const struct endpoint *self)
{
	double floor = INFINITY;

	for (size_t age = 0; age < FLOOR_BLOCKS && age + SMOOTHED <= self->now; age++)
		floor = MIN(floor, self->levels[(self->now - age) % KEPT]);
	return floor;
}

static bool is_loud(const struct endpoint *self, double level)
{
	double threshold = CLAMP(self->threshold, self->keyword_level - NEVER_SPEECH,
				 self->keyword_level - ALWAYS_SPEECH);

	return level > threshold && level > measure_floor(self) + ABOVE_FLOOR;
}

static void follow(struct endpoint *self, bool loud)
{
	self->sound = loud ? self->sound + 1 : 0;
	self->silence++;
	if (self->sound < SHORTEST_SOUND)
		return;
	if (self->now > self->keyword_end)
		self->begun |= self->silence >= GAP + SHORTEST_SOUND ||
			       self->now > self->keyword_end + KEYWORD_TAIL;
	self->silence = 0;
}

enum endpoint_verdict endpoint_add(struct endpoint *self, const int16_t block[ENDPOINT_BLOCK])
{
	double level = measure(self, block);

	if (self->now == self->keyword_start)
		self->threshold = measure_noise(self);
	self->levels[self->now % KEPT] = level;
	if (self->now >= self->keyword_start && self->now <= self->keyword_end)
		self->keyword_level = MAX(self->keyword_level, level);
	if (self->now >= self->keyword_start)
		follow(self, is_loud(self, level));
	self->now++;

	/* A sound that has just set in may yet be speech. */
	if (self->sound)
		return ENDPOINT_GOES_ON;
	if (self->begun)
		return self->silence >= FINAL_PAUSE ? ENDPOINT_ENDED : ENDPOINT_GOES_ON;
	return self->now >= self->keyword_end + LONGEST_WAIT ? ENDPOINT_NOTHING_SAID :
							       ENDPOINT_GOES_ON;
}
