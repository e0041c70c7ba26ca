// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/scenes.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

#define BLOCK KWS_PHONEME_FRAME_SAMPLES
#define TAIL 7 /* frames */
/* The RMS of a word's loudest 300 ms, which is -26 dBFS. */
#define LEVEL 1642.0
#define LEVEL_SPAN (300 * KWS_SAMPLES_PER_MS)

/* A room is one echo of random sign at a random place in each 2.5 ms, after the first 5 ms. */
#define ECHO_SPACING 40
#define FIRST_ECHO 2
#define MOST_ECHOES 192
#define LONGEST_ECHO ((FIRST_ECHO + MOST_ECHOES) * ECHO_SPACING)
#define UNITY_BITS 12

_Static_assert(KWS_SCENE_LEAD *BLOCK >= KWS_TAKE_MARGIN && TAIL * BLOCK >= KWS_TAKE_MARGIN,
	       "a scene holds the whole take");

static const struct scene {
	unsigned int echoes; /* over which they fall by 36 dB */
	double echo_db, noise_db;
	int dullness; /* the percent of each sample of noise that stays in the next */
} scenes[KWS_SCENES] = {
	[KWS_SCENE_QUIET] = { 0, 0, -40, 90 },
	[KWS_SCENE_RUMBLE] = { 0, 0, -10, 95 },
	[KWS_SCENE_HISS] = { 0, 0, -12, 50 },
	[KWS_SCENE_SMALL_ROOM] = { 96, 3, -15, 90 },
	[KWS_SCENE_NOISY_ROOM] = { MOST_ECHOES, 6, -10, 95 },
	[KWS_SCENE_FAR_AWAY] = { 144, 8, -25, 70 },
};

struct echo {
	int delay;
	int16_t gain;
};

/* From 0 to 65535. */
static int draw(uint32_t *seed)
{
	*seed = *seed * 1664525 + 1013904223;
	return *seed >> 16;
}

static double to_gain(double decibels)
{
	return pow(10, decibels / 20);
}

/* Add @from to @to, at the gain that gives its loudest @span samples the RMS @level. */
static void mix(int16_t *to, const int32_t *from, size_t count, size_t span, double level)
{
	int64_t energy = 0, most = 1;
	double gain;

	for (size_t i = 0; i < count; i++) {
		energy += (int64_t)from[i] * from[i];
		if (i >= span)
			energy -= (int64_t)from[i - span] * from[i - span];
		most = MAX(most, energy);
	}
	gain = level / sqrt((double)most / span);
	for (size_t i = 0; i < count; i++) {
		const int64_t sum = to[i] + (int64_t)(from[i] * gain);

		to[i] = CLAMP(sum, INT16_MIN, INT16_MAX);
	}
}

/* The first is the direct sound. */
static void draw_echoes(const struct scene *scene, struct echo *echoes, uint32_t *seed)
{
	const double decay = to_gain(-36.0 / MAX(scene->echoes, 1));
	double gain = (1 << UNITY_BITS) * to_gain(scene->echo_db) * sqrt(1 - pow(decay, 2));

	echoes[0] = (struct echo){ 0, 1 << UNITY_BITS };
	for (unsigned int i = 0; i < scene->echoes; i++) {
		echoes[i + 1].delay = (FIRST_ECHO + i) * ECHO_SPACING + draw(seed) % ECHO_SPACING;
		echoes[i + 1].gain = lround(draw(seed) > INT16_MAX ? gain : -gain);
		gain *= decay;
	}
}

/* @dry has LONGEST_ECHO samples before it. Whole blocks let the compiler use vectors. */
static void reverberate(const struct scene *scene, const int16_t *dry, int32_t *wet, size_t count,
			uint32_t *seed)
{
	struct echo echoes[1 + MOST_ECHOES];

	draw_echoes(scene, echoes, seed);
	for (size_t at = 0; at < count; at += BLOCK) {
		int32_t block[BLOCK] = {};

		for (const struct echo *echo = echoes; echo <= echoes + scene->echoes; echo++) {
			const int16_t *from = dry + at - echo->delay;

			for (int i = 0; i < BLOCK; i++)
				block[i] += from[i] * echo->gain >> (UNITY_BITS - 4);
		}
		memcpy(wet + at, block, sizeof(block));
	}
}

static void make_noise(const struct scene *scene, int32_t *noise, size_t count, uint32_t *seed)
{
	int32_t sample = 0;

	for (size_t i = 0; i < count; i++) {
		sample = sample * scene->dullness / 100 + draw(seed) + INT16_MIN;
		noise[i] = sample;
	}
}

struct kws_frames *kws_scene_hear(const struct kws_model *phonemes, const struct kws_take *take,
				  enum kws_scene scene, struct kws_error *error)
{
	const size_t count = (KWS_SCENE_LEAD + kws_take_count_frames(take) + TAIL) * BLOCK;
	CLEANUP(free) int16_t *padded = kws_alloc(LONGEST_ECHO + count, sizeof(*padded), error);
	CLEANUP(free) int32_t *part = kws_alloc(count, sizeof(*part), error);
	/* Other takes get other rooms and noise, so that none is learnt. */
	uint32_t seed = scene;
	int16_t *samples;

	if (!padded || !part)
		return NULL;
	for (uint32_t i = 0; i < take->count; i++)
		seed = seed * 31 + take->samples[i];
	samples = padded + LONGEST_ECHO;
	memcpy(samples + KWS_SCENE_LEAD * BLOCK - take->start, take->samples,
	       take->count * sizeof(*samples));
	reverberate(&scenes[scene], samples, part, count, &seed);

	memset(samples, 0, count * sizeof(*samples));
	mix(samples, part, count, LEVEL_SPAN, LEVEL);
	make_noise(&scenes[scene], part, count, &seed);
	mix(samples, part, count, count, LEVEL * to_gain(scenes[scene].noise_db));
	return kws_frames_of_sound(phonemes, samples, count, error);
}
