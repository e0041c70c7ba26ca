// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/audio-input.h"

#include <math.h>
#include <string.h>

#include "util/error.h"
#include "daemon/wyoming/timeline.h"

#define MAX_WIDTH 4
/* Each channel costs as much as a stream. With more, only the one with speech is judged. */
#define MAX_JUDGED_CHANNELS 8
#define MAX_TIMESTAMP 0x1p62

struct format {
	unsigned int rate, width, channels;
};

struct audio_input {
	kws_audio_fn on_audio;
	void *userdata;
	struct format format;
	struct kws_conditioner *conditioner;

	/* Samples at 16 kHz in earlier formats, and frames in this one. */
	uint64_t earlier, frames;
	struct timeline timeline;

	uint8_t frame[MAX_WIDTH * KWS_MAX_CHANNELS];
	size_t frame_used;
};

struct audio_input *audio_input_new(kws_audio_fn on_audio, void *userdata, struct kws_error *error)
{
	struct audio_input *input = kws_alloc(1, sizeof(*input), error);

	if (input) {
		input->on_audio = on_audio;
		input->userdata = userdata;
	}
	return input;
}

void audio_input_free(struct audio_input *input)
{
	if (input)
		kws_conditioner_free(input->conditioner);
	free(input);
}

static uint64_t position(const struct audio_input *input)
{
	return input->earlier +
	       (input->frames ? input->frames * KWS_SAMPLE_RATE / input->format.rate : 0);
}

/* A key that is left out keeps its value. */
static int read_count(const json_t *data, const char *key, unsigned int least, unsigned int most,
		      unsigned int *count, struct kws_error *error)
{
	const json_t *given = json_object_get(data, key);
	double value = given ? json_number_value(given) : *count;

	if (value < least || value > most || value != floor(value))
		return kws_fail(error, EINVAL, "%s must be a whole number from %u to %u", key,
				least, most);
	*count = value;
	return 0;
}

static unsigned int count_judged(struct format format)
{
	return format.channels && format.channels <= MAX_JUDGED_CHANNELS ? format.channels : 1;
}

unsigned int audio_input_get_channels(const struct audio_input *input)
{
	return count_judged(input->format);
}

static int change_format(struct audio_input *input, struct format format, struct kws_error *error)
{
	/* As in a WAV file, only single bytes are unsigned. */
	static const enum kws_sample_format encodings[MAX_WIDTH] = {
		KWS_FORMAT_U8, KWS_FORMAT_S16_LE, KWS_FORMAT_S24_3LE, KWS_FORMAT_S32_LE
	};
	struct kws_conditioner *conditioner =
		kws_conditioner_new(encodings[format.width - 1], format.rate, format.channels,
				    input->on_audio, input->userdata, error);

	if (!conditioner)
		return -error->code;
	if (count_judged(format) == format.channels &&
	    kws_conditioner_keep_channels(conditioner, 0, error) < 0) {
		kws_conditioner_free(conditioner);
		return -error->code;
	}
	audio_input_flush(input);
	kws_conditioner_free(input->conditioner);
	input->conditioner = conditioner;
	input->earlier = position(input);
	input->frames = input->frame_used = 0;
	input->format = format;
	return 0;
}

int audio_input_describe(struct audio_input *input, const json_t *data, struct kws_error *error)
{
	const json_t *timestamp = json_object_get(data, "timestamp");
	struct format format = input->format;

	if (read_count(data, "rate", KWS_MIN_RATE, KWS_MAX_RATE, &format.rate, error) < 0 ||
	    read_count(data, "width", 1, MAX_WIDTH, &format.width, error) < 0 ||
	    read_count(data, "channels", 1, KWS_MAX_CHANNELS, &format.channels, error) < 0)
		return -EINVAL;

	if (json_is_number(timestamp) && fabs(json_number_value(timestamp)) < MAX_TIMESTAMP)
		timeline_mark(&input->timeline, position(input),
			      json_integer_value(timestamp) ?: (int64_t)json_real_value(timestamp));
	else if (timestamp && !json_is_null(timestamp))
		return kws_fail(error, EINVAL, "timestamp must be a number of milliseconds");

	if (memcmp(&format, &input->format, sizeof(format)) == 0)
		return 0;
	return change_format(input, format, error);
}

static size_t frame_size(const struct audio_input *input)
{
	return input->format.width * input->format.channels;
}

size_t audio_input_get_portion(const struct audio_input *input)
{
	return input->format.rate / 10 * frame_size(input);
}

static void feed_frames(struct audio_input *input, const uint8_t *frames, size_t count)
{
	input->frames += count;
	kws_conditioner_feed(input->conditioner, frames, count);
}

void audio_input_feed(struct audio_input *input, const uint8_t *bytes, size_t size)
{
	size_t frame = frame_size(input);

	if (input->frame_used) {
		size_t part = MIN(size, frame - input->frame_used);

		memcpy(input->frame + input->frame_used, bytes, part);
		input->frame_used += part;
		if (input->frame_used < frame)
			return;
		feed_frames(input, input->frame, 1);
		bytes += part;
		size -= part;
	}
	feed_frames(input, bytes, size / frame);
	input->frame_used = size % frame;
	memcpy(input->frame, bytes + size - input->frame_used, input->frame_used);
}

void audio_input_flush(struct audio_input *input)
{
	if (input->conditioner)
		kws_conditioner_flush(input->conditioner);
}

int64_t audio_input_get_timestamp(const struct audio_input *input, uint64_t sample)
{
	return timeline_get(&input->timeline, sample);
}
