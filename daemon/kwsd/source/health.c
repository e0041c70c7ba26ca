// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The recent figures cover the last ten seconds of audio, kept as one record a second. Clipping is
 * counted before and after the gain, because the first is cured in the mixer and the second by
 * lowering the gain.
 */
#include "source/health.h"

#include <math.h>
#include <string.h>

#include "audio/samples.h"
#include "loop.h"
#include "util/error.h"

#define RECENT_SECONDS 10
/* -60 dBFS. Speech at arm's length peaks far above this, even on a quiet microphone. */
#define AUDIBLE 33
/* The noise of a dead input, in 16-bit steps. It does not count as sound at any gain. */
#define FLICKER 4
/* The top of an 8-bit format, and near enough to that of any other. */
#define CLIPPED 32512

/* The rate is measured over spans, and believed when two in a row agree. */
#define RATE_SPAN ((int64_t)(2 * SECOND))
#define RATE_AGREEMENT 0.15
/* Audio that comes in bursts this far apart says nothing of the device's clock. */
#define LONGEST_BURST_GAP ((int64_t)(450 * MILLISECOND))

struct health {
	struct audio_counters totals; /* all but .recent */
	struct device_form form;
	double gain, audible;

	struct recent_counters seconds[RECENT_SECONDS];
	unsigned int second;
	uint64_t opened_at, peak;
	int16_t last_sample;
	uint64_t unchanged;

	/* Of the read in progress. */
	unsigned int read_peak, read_clipped;

	uint64_t span_start, span_end, span_frames;
	double span_rate;
};

struct health *health_new(struct kws_error *error)
{
	return kws_alloc(1, sizeof(struct health), error);
}

void health_free(struct health *health)
{
	free(health);
}

void health_note_open(struct health *health, const struct device_form *form, double gain_db)
{
	double gain = pow(10, gain_db / 20);
	bool narrow = kws_sample_bytes(form->format) <= sizeof(int16_t);

	*health = (struct health){
		.totals = health->totals,
		.form = *form,
		.gain = gain,
		.audible = MAX(AUDIBLE, narrow ? FLICKER * gain : 0),
		.opened_at = health->totals.samples,
	};
	health->totals.channel = 1;
	health->totals.stated_rate = form->rate;
	health->totals.measured_rate = 0;
}

void health_note_close(struct health *health)
{
	health->totals.channel = 0;
}

void health_take_samples(struct health *health, const int16_t *samples, size_t count)
{
	struct recent_counters *second = &health->seconds[health->second];
	int low = samples[0], high = low;
	unsigned int peak;

	for (size_t i = 0; i < count; i++) {
		low = MIN(low, samples[i]);
		high = MAX(high, samples[i]);
		health->read_clipped += abs(samples[i]) >= INT16_MAX;
	}
	peak = MAX(-low, high);
	health->unchanged =
		low == high && low == health->last_sample ? health->unchanged + count : 0;
	health->last_sample = samples[count - 1];
	health->read_peak = MAX(health->read_peak, peak);

	second->samples += count;
	second->peak = MAX(second->peak, peak);
	second->audible_samples += peak >= health->audible ? count : 0;

	/* A device that has only just opened is not to be taken for a muted one. */
	health->totals.samples += count;
	health->peak = MAX(health->peak, peak);
	if (health->peak > health->totals.peak ||
	    health->totals.samples - health->opened_at >= KWS_SAMPLE_RATE)
		health->totals.peak = health->peak;
}

/* In 16 kHz samples. */
static uint64_t count_clipped_input(const struct device_form *form,
				    const struct device_audio *audio, unsigned int channel)
{
	size_t sample_bytes = kws_sample_bytes(form->format),
	       stride = sample_bytes * form->channels;
	const uint8_t *first = (const uint8_t *)audio->frames + (channel - 1) * sample_bytes;
	uint64_t clipped = 0;
	float part[256];

	for (size_t at = 0; at < audio->count; at += ARRAY_SIZE(part)) {
		size_t count = MIN(audio->count - at, ARRAY_SIZE(part));

		kws_samples_decode(form->format, first + at * stride, stride, count, part);
		for (size_t i = 0; i < count; i++)
			clipped += fabsf(part[i]) >= CLIPPED;
	}
	return howmany(clipped * KWS_SAMPLE_RATE, form->rate);
}

static void measure_clipping(struct health *health, const struct device_audio *audio,
			     unsigned int channel)
{
	struct recent_counters *second = &health->seconds[health->second];
	uint64_t input = 0;

	/* Most audio is far too quiet to be worth decoding twice. */
	if (health->read_peak >= MIN(health->gain, 1) * CLIPPED / 8)
		input = count_clipped_input(&health->form, audio, channel);
	second->clipped_samples += input;
	if (!input && health->gain > 1)
		second->overdriven_samples += health->read_clipped;
	health->totals.clipped_samples += MAX(input, health->read_clipped);
	health->read_peak = health->read_clipped = 0;
}

static void measure_rate(struct health *health, const struct device_audio *audio)
{
	int64_t length = audio->time - health->span_start;
	bool steady = (int64_t)(audio->time - health->span_end) <= LONGEST_BURST_GAP;
	double rate;

	health->span_end = audio->time;
	health->span_frames += audio->count;
	if (steady && length < RATE_SPAN)
		return;

	rate = steady ? (double)health->span_frames * SECOND / length : 0;
	health->totals.measured_rate = fabs(rate - health->span_rate) < RATE_AGREEMENT * rate ?
					       lround((rate + health->span_rate) / 2) :
					       0;
	health->span_rate = rate;
	health->span_start = audio->time;
	health->span_frames = 0;
}

void health_take_frames(struct health *health, const struct device_audio *audio,
			unsigned int channel)
{
	health->totals.channel = channel;
	measure_clipping(health, audio, channel);
	if (health->form.has_clock)
		measure_rate(health, audio);

	if (health->seconds[health->second].samples >= KWS_SAMPLE_RATE) {
		health->second = (health->second + 1) % RECENT_SECONDS;
		health->seconds[health->second] = (struct recent_counters){ 0 };
	}
}

uint64_t health_note_overrun(struct health *health, uint64_t lost_samples)
{
	health->seconds[health->second].lost_samples += lost_samples;
	health->totals.lost_samples += lost_samples;
	health->span_end = 0;
	return ++health->totals.overruns;
}

void health_note_reopen(struct health *health)
{
	health->totals.reopens++;
}

void health_note_outage(struct health *health, uint64_t lost_samples)
{
	health->totals.lost_samples += lost_samples;
}

uint64_t health_get_position(const struct health *health)
{
	return health->totals.samples;
}

uint64_t health_get_silence(const struct health *health)
{
	return health->unchanged;
}

void health_get_counters(const struct health *health, struct audio_counters *counters)
{
	struct recent_counters *sum = &counters->recent;

	*counters = health->totals;
	for (size_t i = 0; i < RECENT_SECONDS; i++) {
		const struct recent_counters *second = &health->seconds[i];

		sum->samples += second->samples;
		sum->peak = MAX(sum->peak, second->peak);
		sum->audible_samples += second->audible_samples;
		sum->clipped_samples += second->clipped_samples;
		sum->overdriven_samples += second->overdriven_samples;
		sum->lost_samples += second->lost_samples;
	}
}
