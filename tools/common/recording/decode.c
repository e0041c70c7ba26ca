// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/recording/decode.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "audio/samples.h"
#include "common/recording/recording.h"
#include "util/error.h"

#define PIECE_SAMPLES 8192
#define PROGRESS_INTERVAL 0.25
/* Floats may pass full scale, but not by 24 dB in more samples than a glitch has. */
#define OFF_SCALE 16
#define GLITCH_SAMPLES 100

DEFINE_CLEANUP(struct kws_conditioner *, kws_conditioner_free)

struct decoder {
	const char *path;
	const struct decoding *decoding;
	struct recording *recording;
	struct recording_info info;
	struct kws_conditioner *conditioner; /* NULL if the samples pass as they are */
	int64_t position, off_scale;
};

static bool progress_shown;

void clear_progress(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void show_progress(long long seconds, double share)
{
	clear_progress();
	fprintf(stderr, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
	if (!isnan(share))
		fprintf(stderr, "  %.0f%%", 100 * share);
	progress_shown = true;
}

static struct kws_conditioner *new_conditioner(const struct recording_info *info,
					       const struct decoding *decoding,
					       struct kws_error *error)
{
	CLEANUP(kws_conditioner_free) struct kws_conditioner *conditioner = NULL;

	if (!decoding->audio)
		return kws_conditioner_new(KWS_FORMAT_FLOAT, info->rate, info->channels,
					   decoding->on_audio, decoding->userdata, error);
	conditioner = kws_audio_config_new_conditioner(
		decoding->audio, KWS_FORMAT_FLOAT, info->rate, info->channels, decoding->on_audio,
		decoding->userdata, error);
	if (!conditioner || decoding->on_channels(info->channels, decoding->userdata, error) < 0)
		return NULL;
	return TAKE(conditioner);
}

static void pass_verbatim(const struct decoding *decoding, float *frames, size_t count)
{
	int16_t samples[PIECE_SAMPLES];

	kws_samples_decode(KWS_FORMAT_FLOAT, frames, sizeof(float), count, frames);
	kws_samples_narrow(frames, count, 1, samples);
	decoding->on_audio(samples, count, decoding->userdata);
}

static size_t count_off_scale(const float *samples, size_t count, double decibels)
{
	float limit = OFF_SCALE * pow(10, -MIN(decibels, 0) / 20);
	unsigned int found = 0;

	for (size_t i = 0; i < count; i++)
		found += fabsf(samples[i]) > limit;
	return found;
}

static void name_recording(const char *path, struct kws_error *error)
{
	kws_error_prefix(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
}

static bool open_recording(struct decoder *decoder, struct kws_error *error)
{
	const struct decoding *decoding = decoder->decoding;
	struct recording_info *info = &decoder->info;

	decoder->recording = recording_open(decoder->path, &decoding->pcm, info, error);
	if (!decoder->recording)
		return false;
	if (!decoding->audio && info->rate == KWS_SAMPLE_RATE && info->channels == 1)
		return true;
	decoder->conditioner = new_conditioner(info, decoding, error);
	return decoder->conditioner;
}

struct decoder *decoder_new(const char *path, const struct decoding *decoding,
			    struct kws_error *error)
{
	CLEANUP(decoder_free) struct decoder *decoder = kws_alloc(1, sizeof(*decoder), error);

	if (!decoder)
		return NULL;
	decoder->path = path;
	decoder->decoding = decoding;
	if (open_recording(decoder, error))
		return TAKE(decoder);
	name_recording(path, error);
	return NULL;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	kws_conditioner_free(decoder->conditioner);
	if (decoder->recording)
		recording_free(decoder->recording);
	free(decoder);
}

/* @result is that of the last read. */
static int end_recording(struct decoder *decoder, int result, struct kws_error *error)
{
	if (decoder->conditioner)
		kws_conditioner_flush(decoder->conditioner);
	if (result == 0 && decoder->off_scale > GLITCH_SAMPLES)
		result = kws_fail(error, ERANGE,
				  "its floats go far beyond the full scale of 1, and were clipped; "
				  "they may be integers that were not scaled");
	if (result < 0)
		name_recording(decoder->path, error);
	return result;
}

int decoder_step(struct decoder *decoder, struct kws_error *error)
{
	const struct decoding *decoding = decoder->decoding;
	const struct recording_info *info = &decoder->info;
	/* No more at a time, so that a live pipe's events are not held back. */
	int piece = MIN(PIECE_SAMPLES / info->channels, info->rate / 10);
	float frames[PIECE_SAMPLES];
	int count = recording_read(decoder->recording, frames, piece, error);

	if (count <= 0)
		return end_recording(decoder, count, error);
	decoder->position += count;
	decoder->off_scale += count_off_scale(frames, (size_t)count * info->channels,
					      decoding->audio ? decoding->audio->gain : 0);
	if (decoder->conditioner)
		kws_conditioner_feed(decoder->conditioner, frames, count);
	else
		pass_verbatim(decoding, frames, count);
	return 1;
}

double decoder_get_share(const struct decoder *decoder)
{
	const int64_t length = decoder->info.length;

	return length && decoder->position <= length ? (double)decoder->position / length : NAN;
}

int decode_recording(const char *path, const struct decoding *decoding, struct kws_error *error)
{
	CLEANUP(decoder_free) struct decoder *decoder = decoder_new(path, decoding, error);
	double progress_due = now() + PROGRESS_INTERVAL;
	bool terminal = isatty(STDERR_FILENO);
	int r;

	if (!decoder)
		return -EINVAL;
	while ((r = decoder_step(decoder, error)) > 0) {
		if (!terminal || now() < progress_due)
			continue;
		progress_due = now() + PROGRESS_INTERVAL;
		show_progress(decoder->position / decoder->info.rate, decoder_get_share(decoder));
	}
	clear_progress();
	return r;
}

struct seconds {
	second_fn on_second;
	void *userdata;
	size_t used;
	int16_t window[KWS_WINDOW_SAMPLES];
};

static void gather_second(const int16_t *samples, size_t count, void *userdata)
{
	struct seconds *seconds = userdata;

	for (size_t i = 0; i < count; i++) {
		seconds->window[seconds->used++] = samples[i];
		if (seconds->used == KWS_WINDOW_SAMPLES) {
			seconds->on_second(seconds->window, seconds->userdata);
			memset(seconds->window, 0, sizeof(seconds->window));
			seconds->used = 0;
		}
	}
}

int decode_seconds(const char *path, const struct headerless *pcm, second_fn on_second,
		   void *userdata, struct kws_error *error)
{
	struct seconds seconds = { .on_second = on_second, .userdata = userdata };
	struct decoding decoding = { .pcm = *pcm, .on_audio = gather_second, .userdata = &seconds };
	int r = decode_recording(path, &decoding, error);

	if (r == 0 && seconds.used)
		on_second(seconds.window, userdata);
	return r;
}
