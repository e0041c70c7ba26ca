// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Input is gathered into blocks of 10 ms, and every stage works on whole blocks. That is what makes
 * the output independent of the caller's buffers.
 */
#include <math.h>

#include "audio/offset.h"
#include "audio/resampler.h"
#include "audio/samples.h"
#include "audio/speech.h"
#include "util/error.h"

#define BLOCKS_PER_SECOND 100
#define OUTPUT_SAMPLES 320
/* Another channel takes over when its score is this many times the present one's. */
#define TAKEOVER 2

struct channel {
	float *block;
	struct kws_offset offset;
	struct kws_speech speech;
};

struct kws_conditioner {
	enum kws_sample_format format;
	unsigned int rate, channel_count;
	kws_audio_fn on_audio;
	void *userdata;

	bool follow_speech;
	unsigned int chosen;
	float gain;
	struct kws_resampler *resampler; /* NULL at 16 kHz */

	size_t block_frames, gathered;
	float *blocks;
	struct channel channels[];
};

DEFINE_CLEANUP(struct kws_conditioner *, kws_conditioner_free)

static int check_input(enum kws_sample_format format, unsigned int rate, unsigned int channels,
		       struct kws_error *error)
{
	if (!kws_sample_bytes(format))
		return kws_fail(error, EINVAL, "unknown sample format %d", format);
	if (rate < KWS_MIN_RATE || rate > KWS_MAX_RATE)
		return kws_fail(error, EINVAL, "a rate of %u Hz is outside the limits of %d to %d",
				rate, KWS_MIN_RATE, KWS_MAX_RATE);
	if (channels < 1 || channels > KWS_MAX_CHANNELS)
		return kws_fail(error, EINVAL, "%u channels are outside the limits of 1 to %d",
				channels, KWS_MAX_CHANNELS);
	return 0;
}

struct kws_conditioner *kws_conditioner_new(enum kws_sample_format format, unsigned int rate,
					    unsigned int channels, kws_audio_fn on_audio,
					    void *userdata, struct kws_error *error)
{
	CLEANUP(kws_conditioner_free) struct kws_conditioner *self = NULL;

	if (check_input(format, rate, channels, error) < 0)
		return NULL;
	self = kws_alloc(1, sizeof(*self) + channels * sizeof(self->channels[0]), error);
	if (!self)
		return NULL;

	self->format = format;
	self->rate = rate;
	self->channel_count = channels;
	self->on_audio = on_audio;
	self->userdata = userdata;
	self->follow_speech = true;
	self->gain = 1;
	self->block_frames = rate / BLOCKS_PER_SECOND;
	self->blocks = kws_alloc(channels * self->block_frames, sizeof(float), error);
	if (!self->blocks)
		return NULL;
	for (unsigned int i = 0; i < channels; i++)
		self->channels[i].block = self->blocks + i * self->block_frames;

	if (rate != KWS_SAMPLE_RATE) {
		self->resampler = kws_resampler_new(rate, 1, error);
		if (!self->resampler)
			return NULL;
	}
	return TAKE(self);
}

void kws_conditioner_free(struct kws_conditioner *self)
{
	if (!self)
		return;
	kws_resampler_free(self->resampler);
	free(self->blocks);
	free(self);
}

int kws_conditioner_set_channel(struct kws_conditioner *self, unsigned int channel,
				struct kws_error *error)
{
	if (channel > self->channel_count)
		return kws_fail(error, EINVAL, "there is no channel %u; the audio has %u", channel,
				self->channel_count);

	self->follow_speech = !channel;
	if (channel)
		self->chosen = channel - 1;
	return 0;
}

unsigned int kws_conditioner_get_channel(const struct kws_conditioner *self)
{
	return self->chosen + 1;
}

int kws_conditioner_set_gain(struct kws_conditioner *self, double decibels, struct kws_error *error)
{
	if (!(fabs(decibels) <= KWS_MAX_GAIN_DB))
		return kws_fail(error, EINVAL, "a gain of %g dB is outside the limits of -%d to %d",
				decibels, KWS_MAX_GAIN_DB, KWS_MAX_GAIN_DB);

	self->gain = pow(10, decibels / 20);
	return 0;
}

static void follow_speech(struct kws_conditioner *self)
{
	struct channel *present = &self->channels[self->chosen], *best = present;

	for (unsigned int i = 0; i < self->channel_count; i++)
		kws_speech_measure(&self->channels[i].speech, self->channels[i].block,
				   self->gathered, self->rate);
	for (unsigned int i = 0; i < self->channel_count; i++) {
		if (self->channels[i].speech.score > best->speech.score)
			best = &self->channels[i];
	}
	if (best->speech.score <= TAKEOVER * present->speech.score)
		return;

	for (size_t i = 0; i < self->gathered; i++) {
		float faded = (float)(i + 1) / self->gathered;

		best->block[i] = faded * best->block[i] + (1 - faded) * present->block[i];
	}
	self->chosen = best - self->channels;
}

static void hand_on(struct kws_conditioner *self, const float *samples, size_t count)
{
	int16_t narrow[OUTPUT_SAMPLES];

	kws_samples_narrow(samples, count, self->gain, narrow);
	if (count)
		self->on_audio(narrow, count, self->userdata);
}

/* NULL for @samples drains the filter. */
static void resample(struct kws_conditioner *self, const float *samples, size_t count)
{
	float output[OUTPUT_SAMPLES];
	size_t made;

	do {
		made = kws_resampler_run(self->resampler, samples, count, output, OUTPUT_SAMPLES);
		hand_on(self, output, made);
		count = 0;
	} while (made == OUTPUT_SAMPLES);
}

static void convert_block(struct kws_conditioner *self)
{
	if (self->resampler)
		resample(self, self->channels[self->chosen].block, self->gathered);
	else
		hand_on(self, self->channels[self->chosen].block, self->gathered);
	self->gathered = 0;
}

static void process_block(struct kws_conditioner *self)
{
	for (unsigned int i = 0; i < self->channel_count; i++)
		kws_offset_remove(&self->channels[i].offset, self->channels[i].block,
				  self->gathered, self->gain);
	if (self->follow_speech && self->channel_count > 1)
		follow_speech(self);
	convert_block(self);
}

void kws_conditioner_feed(struct kws_conditioner *self, const void *frames, size_t count)
{
	size_t sample_bytes = kws_sample_bytes(self->format);
	size_t frame_bytes = sample_bytes * self->channel_count;
	const uint8_t *next = frames;

	while (count) {
		size_t taken = MIN(count, self->block_frames - self->gathered);

		for (unsigned int i = 0; i < self->channel_count; i++)
			kws_samples_decode(self->format, next + i * sample_bytes, frame_bytes,
					   taken, self->channels[i].block + self->gathered);
		next += taken * frame_bytes;
		count -= taken;
		self->gathered += taken;
		if (self->gathered == self->block_frames)
			process_block(self);
	}
}

void kws_conditioner_flush(struct kws_conditioner *self)
{
	/* The last block may be a sample or two, which would pass for a jump of the offset. */
	if (self->gathered) {
		struct channel *channel = &self->channels[self->chosen];

		for (size_t i = 0; i < self->gathered; i++)
			channel->block[i] -= channel->offset.removed;
		convert_block(self);
	}
	if (self->resampler) {
		resample(self, NULL, 0);
		kws_resampler_clear(self->resampler);
	}
}
