// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/intake.h"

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

struct intake {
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

struct intake *intake_new(kws_audio_fn on_audio, void *userdata, struct kws_error *error)
{
	struct intake *intake = kws_alloc(1, sizeof(*intake), error);

	if (intake) {
		intake->on_audio = on_audio;
		intake->userdata = userdata;
	}
	return intake;
}

void intake_free(struct intake *intake)
{
	if (intake)
		kws_conditioner_free(intake->conditioner);
	free(intake);
}

static uint64_t position(const struct intake *intake)
{
	return intake->earlier +
	       (intake->frames ? intake->frames * KWS_SAMPLE_RATE / intake->format.rate : 0);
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

unsigned int intake_get_channels(const struct intake *intake)
{
	return count_judged(intake->format);
}

static int change_format(struct intake *intake, struct format format, struct kws_error *error)
{
	/* As in a WAV file, only single bytes are unsigned. */
	static const enum kws_sample_format encodings[MAX_WIDTH] = {
		KWS_FORMAT_U8, KWS_FORMAT_S16_LE, KWS_FORMAT_S24_3LE, KWS_FORMAT_S32_LE
	};
	struct kws_conditioner *conditioner =
		kws_conditioner_new(encodings[format.width - 1], format.rate, format.channels,
				    intake->on_audio, intake->userdata, error);

	if (!conditioner)
		return -error->code;
	if (count_judged(format) == format.channels &&
	    kws_conditioner_keep_channels(conditioner, 0, error) < 0) {
		kws_conditioner_free(conditioner);
		return -error->code;
	}
	intake_flush(intake);
	kws_conditioner_free(intake->conditioner);
	intake->conditioner = conditioner;
	intake->earlier = position(intake);
	intake->frames = intake->frame_used = 0;
	intake->format = format;
	return 0;
}

int intake_describe(struct intake *intake, const json_t *data, struct kws_error *error)
{
	const json_t *timestamp = json_object_get(data, "timestamp");
	struct format format = intake->format;

	if (read_count(data, "rate", KWS_MIN_RATE, KWS_MAX_RATE, &format.rate, error) < 0 ||
	    read_count(data, "width", 1, MAX_WIDTH, &format.width, error) < 0 ||
	    read_count(data, "channels", 1, KWS_MAX_CHANNELS, &format.channels, error) < 0)
		return -EINVAL;

	if (json_is_number(timestamp) && fabs(json_number_value(timestamp)) < MAX_TIMESTAMP)
		timeline_mark(&intake->timeline, position(intake),
			      json_integer_value(timestamp) ?: (int64_t)json_real_value(timestamp));
	else if (timestamp && !json_is_null(timestamp))
		return kws_fail(error, EINVAL, "timestamp must be a number of milliseconds");

	if (memcmp(&format, &intake->format, sizeof(format)) == 0)
		return 0;
	return change_format(intake, format, error);
}

static size_t frame_size(const struct intake *intake)
{
	return intake->format.width * intake->format.channels;
}

size_t intake_get_portion(const struct intake *intake)
{
	return intake->format.rate / 10 * frame_size(intake);
}

static void feed_frames(struct intake *intake, const uint8_t *frames, size_t count)
{
	intake->frames += count;
	kws_conditioner_feed(intake->conditioner, frames, count);
}

void intake_feed(struct intake *intake, const uint8_t *bytes, size_t size)
{
	size_t frame = frame_size(intake);

	if (intake->frame_used) {
		size_t part = MIN(size, frame - intake->frame_used);

		memcpy(intake->frame + intake->frame_used, bytes, part);
		intake->frame_used += part;
		if (intake->frame_used < frame)
			return;
		feed_frames(intake, intake->frame, 1);
		bytes += part;
		size -= part;
	}
	feed_frames(intake, bytes, size / frame);
	intake->frame_used = size % frame;
	memcpy(intake->frame, bytes + size - intake->frame_used, intake->frame_used);
}

void intake_flush(struct intake *intake)
{
	if (intake->conditioner)
		kws_conditioner_flush(intake->conditioner);
}

int64_t intake_get_timestamp(const struct intake *intake, uint64_t sample)
{
	return timeline_get(&intake->timeline, sample);
}
