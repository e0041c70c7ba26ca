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

static void show_progress(const struct recording_info *info, int64_t position, double *due)
{
	long long seconds = position / info->rate;

	if (now() < *due)
		return;
	*due = now() + PROGRESS_INTERVAL;

	clear_progress();
	fprintf(stderr, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
	if (position < info->length)
		fprintf(stderr, "  %.0f%%", 100.0 * position / info->length);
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
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += fabsf(samples[i]) > limit;
	return found;
}

static int decode(const char *path, const struct decoding *decoding, struct kws_error *error)
{
	struct recording_info info;
	CLEANUP(recording_free)
	struct recording *recording = recording_open(path, &decoding->pcm, &info, error);
	CLEANUP(kws_conditioner_free) struct kws_conditioner *conditioner = NULL;
	double progress_due = now() + PROGRESS_INTERVAL;
	double gain = decoding->audio ? decoding->audio->gain : 0;
	bool terminal = isatty(STDERR_FILENO);
	int64_t position = 0, off_scale = 0;
	float frames[PIECE_SAMPLES];
	int piece, count;

	if (!recording)
		return -EINVAL;
	if (decoding->audio || info.rate != KWS_SAMPLE_RATE || info.channels != 1) {
		conditioner = new_conditioner(&info, decoding, error);
		if (!conditioner)
			return -EINVAL;
	}

	/* At most a step at a time, so that a live pipe's events are not held back. */
	piece = MIN(PIECE_SAMPLES / info.channels, info.rate / 10);
	while ((count = recording_read(recording, frames, piece, error)) > 0) {
		position += count;
		off_scale += count_off_scale(frames, (size_t)count * info.channels, gain);
		if (conditioner)
			kws_conditioner_feed(conditioner, frames, count);
		else
			pass_verbatim(decoding, frames, count);
		if (terminal)
			show_progress(&info, position, &progress_due);
	}
	if (conditioner)
		kws_conditioner_flush(conditioner);
	clear_progress();
	if (count == 0 && off_scale > GLITCH_SAMPLES)
		return kws_fail(error, ERANGE,
				"its floats go far beyond the full scale of 1, and were clipped; "
				"they may be integers that were not scaled");
	return count;
}

int decode_recording(const char *path, const struct decoding *decoding, struct kws_error *error)
{
	int r = decode(path, decoding, error);

	if (r < 0)
		kws_error_prefix(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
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
