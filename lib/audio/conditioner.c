// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Input is gathered into blocks of 10 ms, and every stage works on whole blocks. That is what makes
 * the output independent of the caller's buffers.
 *
 * Channels that have always been equal, as a sound server's copies are, are worked on once.
 */
#include <math.h>
#include <string.h>

#include "audio/channels.h"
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
	/*
	 * The first channel that has always equalled this one. Only that one uses the other fields.
	 */
	unsigned int original;
	float *block;
	struct kws_offset offset;
	struct kws_speech speech;
	/* NULL at 16 kHz. Mono output goes through that of the first channel. */
	struct kws_resampler *resampler;
	int16_t output[OUTPUT_SAMPLES];
};

struct kws_conditioner {
	enum kws_sample_format format;
	unsigned int rate, channel_count;
	size_t sample_bytes, frame_bytes;
	kws_audio_fn on_audio;
	void *userdata;

	bool follow_speech;
	unsigned int chosen;
	float gain;

	/* With all channels kept: the output, the reference from 1, and the originals in use. */
	int16_t *interleaved;
	unsigned int reference;
	uint64_t converting;

	size_t block_frames, gathered;
	uint8_t *frames;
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
	return kws_check_channels(channels, 0, 0, error);
}

static int add_resamplers(struct kws_conditioner *self, unsigned int count, struct kws_error *error)
{
	for (unsigned int i = 0; i < count && self->rate != KWS_SAMPLE_RATE; i++) {
		struct channel *channel = &self->channels[i];

		channel->resampler = channel->resampler ?: kws_resampler_new(self->rate, error);
		if (!channel->resampler)
			return -EINVAL;
	}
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
	self->sample_bytes = kws_sample_bytes(format);
	self->frame_bytes = self->sample_bytes * channels;
	self->frames = kws_alloc(self->block_frames, self->frame_bytes, error);
	self->blocks = kws_alloc(channels * self->block_frames, sizeof(float), error);
	if (!self->frames || !self->blocks || add_resamplers(self, 1, error) < 0)
		return NULL;
	for (unsigned int i = 0; i < channels; i++)
		self->channels[i].block = self->blocks + i * self->block_frames;
	return TAKE(self);
}

void kws_conditioner_free(struct kws_conditioner *self)
{
	if (!self)
		return;
	for (unsigned int i = 0; i < self->channel_count; i++)
		kws_resampler_free(self->channels[i].resampler);
	free(self->interleaved);
	free(self->frames);
	free(self->blocks);
	free(self);
}

int kws_conditioner_keep_channels(struct kws_conditioner *self, unsigned int reference,
				  struct kws_error *error)
{
	int r = kws_check_channels(self->channel_count, self->follow_speech ? 0 : self->chosen + 1,
				   reference, error);

	if (r == 0)
		r = add_resamplers(self, self->channel_count, error);
	/* One channel is its own interleaving. */
	if (r < 0 || self->channel_count == 1)
		return r;
	if (!self->interleaved)
		self->interleaved =
			kws_alloc(self->channel_count, sizeof(self->channels[0].output), error);
	if (!self->interleaved)
		return -ENOMEM;

	self->reference = reference;
	if (self->chosen + 1 == reference)
		self->chosen = reference % self->channel_count;
	return 0;
}

int kws_conditioner_set_channel(struct kws_conditioner *self, unsigned int channel,
				struct kws_error *error)
{
	int r = kws_check_channels(self->channel_count, channel, self->reference, error);

	if (r < 0)
		return r;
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

static struct channel *get_original(struct kws_conditioner *self, unsigned int channel)
{
	return &self->channels[self->channels[channel].original];
}

static bool is_kept(const struct kws_conditioner *self, unsigned int channel)
{
	return self->follow_speech || channel == self->chosen || channel + 1 == self->reference;
}

/* The reference is not a microphone, so a gain could only clip it. */
static float get_gain(const struct kws_conditioner *self, unsigned int channel)
{
	return channel + 1 == self->reference ? 1 : self->gain;
}

/* Convert a piece of @block into the channel's output, and return how many samples that made. */
static size_t convert(struct channel *channel, const float *block, size_t count, float gain)
{
	float resampled[OUTPUT_SAMPLES];

	if (channel->resampler) {
		count = kws_resampler_run(channel->resampler, block, count, resampled,
					  OUTPUT_SAMPLES);
		block = resampled;
	}
	kws_samples_narrow(block, count, gain, channel->output);
	return count;
}

/* The resamplers in use started together, so each makes as many samples. */
static size_t convert_kept(struct kws_conditioner *self, size_t count, bool drain)
{
	unsigned int channels = self->channel_count;
	size_t made = 0;

	for (unsigned int i = 0; i < channels; i++) {
		struct channel *channel = &self->channels[i];

		if (self->converting >> i & 1)
			made = convert(channel, drain ? NULL : channel->block, count,
				       get_gain(self, i));
	}
	memset(self->interleaved, 0, made * channels * sizeof(int16_t));
	for (unsigned int i = 0; i < channels; i++) {
		const int16_t *output = get_original(self, i)->output;

		if (!is_kept(self, i) || !(self->converting >> self->channels[i].original & 1))
			continue;
		for (size_t at = 0; at < made; at++)
			self->interleaved[at * channels + i] = output[at];
	}
	return made;
}

/* Hand on @count frames of the blocks or, to @drain, what the resamplers hold back. */
static void hand_on(struct kws_conditioner *self, size_t count, bool drain)
{
	const float *mono = drain ? NULL : get_original(self, self->chosen)->block;
	size_t made;

	do {
		made = self->interleaved ? convert_kept(self, count, drain) :
					   convert(self->channels, mono, count, self->gain);
		if (made)
			self->on_audio(self->interleaved ?: self->channels[0].output, made,
				       self->userdata);
		count = 0;
	} while (made == OUTPUT_SAMPLES);
}

static void drain_resamplers(struct kws_conditioner *self)
{
	uint64_t used = self->interleaved ? self->converting : 1;

	if (self->rate == KWS_SAMPLE_RATE)
		return;
	hand_on(self, 0, true);
	for (unsigned int i = 0; i < self->channel_count; i++) {
		if (used >> i & 1)
			kws_resampler_clear(self->channels[i].resampler);
	}
}

static bool are_equal(const struct kws_conditioner *self, unsigned int a, unsigned int b)
{
	return a + 1 != self->reference && b + 1 != self->reference &&
	       self->channels[a].original == self->channels[b].original &&
	       kws_samples_are_equal(self->frames + a * self->sample_bytes,
				     self->frames + b * self->sample_bytes, self->sample_bytes,
				     self->frame_bytes, self->gathered);
}

/* A channel that starts to differ from its original continues from a copy of its state. */
static void part_channels(struct kws_conditioner *self)
{
	unsigned int originals[KWS_MAX_CHANNELS] = { 0 };
	uint64_t needed = 0;

	for (unsigned int i = 0; i < self->channel_count; i++) {
		unsigned int first = self->channels[i].original;

		while (first < i && (originals[first] != first || !are_equal(self, first, i)))
			first++;
		originals[i] = first;
		needed |= (uint64_t)is_kept(self, i) << first;
	}

	/* A resampler cannot be copied, so all start again. It happens once for a channel. */
	if (self->interleaved && needed != self->converting)
		drain_resamplers(self);
	self->converting = needed;

	for (unsigned int i = 0; i < self->channel_count; i++) {
		self->channels[i].offset = get_original(self, i)->offset;
		self->channels[i].speech = get_original(self, i)->speech;
		self->channels[i].original = originals[i];
	}
}

static void follow_speech(struct kws_conditioner *self)
{
	struct channel *present = get_original(self, self->chosen), *best = present;

	for (unsigned int i = 0; i < self->channel_count; i++) {
		if (self->channels[i].original == i && i + 1 != self->reference)
			kws_speech_measure(&self->channels[i].speech, self->channels[i].block,
					   self->gathered, self->rate);
	}
	for (unsigned int i = 0; i < self->channel_count; i++) {
		if (i + 1 != self->reference &&
		    get_original(self, i)->speech.score > best->speech.score)
			best = get_original(self, i);
	}
	if (best->speech.score <= TAKEOVER * present->speech.score)
		return;

	for (size_t i = 0; i < self->gathered && !self->interleaved; i++) {
		float faded = (float)(i + 1) / self->gathered;

		best->block[i] = faded * best->block[i] + (1 - faded) * present->block[i];
	}
	self->chosen = best - self->channels;
}

static void process_block(struct kws_conditioner *self)
{
	bool whole = self->gathered == self->block_frames;

	part_channels(self);
	for (unsigned int i = 0; i < self->channel_count; i++) {
		struct channel *channel = &self->channels[i];

		if (channel->original != i)
			continue;
		kws_samples_decode(self->format, self->frames + i * self->sample_bytes,
				   self->frame_bytes, self->gathered, channel->block);
		if (whole)
			kws_offset_remove(&channel->offset, channel->block, self->gathered,
					  get_gain(self, i));
		/* The last block may be a sample or two, which would pass for a jump of the offset.
		 */
		for (size_t at = 0; !whole && at < self->gathered; at++)
			channel->block[at] -= channel->offset.removed;
	}
	if (whole && self->follow_speech && self->channel_count > 1)
		follow_speech(self);
	hand_on(self, self->gathered, false);
	self->gathered = 0;
}

void kws_conditioner_feed(struct kws_conditioner *self, const void *frames, size_t count)
{
	const uint8_t *next = frames;

	while (count) {
		size_t taken = MIN(count, self->block_frames - self->gathered);

		memcpy(self->frames + self->gathered * self->frame_bytes, next,
		       taken * self->frame_bytes);
		next += taken * self->frame_bytes;
		count -= taken;
		self->gathered += taken;
		if (self->gathered == self->block_frames)
			process_block(self);
	}
}

void kws_conditioner_flush(struct kws_conditioner *self)
{
	if (self->gathered)
		process_block(self);
	drain_resamplers(self);
}
