// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * FFmpeg decodes everything but WAV and FLAC. Those go straight to libsndfile, so that a board or
 * a server without FFmpeg still reads them.
 */
#include "common/recording/recording.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

#include "audio/samples.h"
#include "common/recording/ending.h"
#include "common/recording/ffmpeg.h"
#include "common/recording/wav.h"
#include "util/error.h"

struct recording {
	struct recording_info info;
	int64_t position;
	struct input *input;

	struct headerless pcm;
	struct ffmpeg *ffmpeg;
	SNDFILE *file; /* reads the input, or FFmpeg's output */
	struct wav *wav;
	bool damaged;
};

static bool is_wav(const struct input *input)
{
	return input_has_magic(input, 8, "WAVE");
}

/* libsndfile loses its place in RF64 and FLAC unless it can seek. */
static bool needs_ffmpeg(const struct input *input)
{
	if (input_has_magic(input, 0, "RF64") || input_has_magic(input, 0, "fLaC"))
		return !input_is_file(input);
	return !is_wav(input);
}

/* libsndfile keeps the cause of a failed open in a global, so threads take turns. */
static SNDFILE *open_sndfile(int fd, SF_INFO *info, struct kws_error *cause)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	SNDFILE *file;

	/* Nobody should wait for another's FFmpeg to start. */
	poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
	pthread_mutex_lock(&lock);
	/* A copy, since some versions close the descriptor on failure whatever they are told. */
	file = sf_open_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0), SFM_READ, info, SF_TRUE);
	if (!file)
		kws_error_set(cause, EINVAL, "%s", sf_strerror(NULL));
	pthread_mutex_unlock(&lock);
	return file;
}

static int open_decoder(struct recording *self, struct kws_error *error)
{
	int fd = input_get_fd(self->input);
	SF_INFO info = { 0 };
	struct kws_error cause;

	if (needs_ffmpeg(self->input)) {
		self->ffmpeg = ffmpeg_start(self->input, error);
		if (!self->ffmpeg)
			return -EINVAL;
		fd = ffmpeg_get_fd(self->ffmpeg);
	}

	self->file = open_sndfile(fd, &info, &cause);
	if (!self->file && self->ffmpeg && ffmpeg_finish(self->ffmpeg, 0, error) < 0)
		return -EINVAL;
	if (!self->file && input_has_magic(self->input, 0, "RIFF") &&
	    strstr(cause.message, "No 'RIFF' chunk"))
		return kws_fail(error, EINVAL,
				"not readable as audio: several WAVs are joined in it");
	if (!self->file)
		return kws_fail(error, EINVAL, "not readable as audio: %s", cause.message);

	self->info.rate = info.samplerate;
	self->info.channels = info.channels;
	if (info.seekable && info.frames != SF_COUNT_MAX)
		self->info.length = info.frames;
	if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC)
		return 0;
	self->wav = wav_new(self->file, &info, fd, error);
	return self->wav ? 0 : -EINVAL;
}

static int open_headerless(struct recording *self, struct kws_error *error)
{
	if (is_wav(self->input))
		return kws_fail(error, EINVAL, "this is a WAV, so leave out --format");
	self->info.rate = self->pcm.rate;
	self->info.channels = self->pcm.channels;
	return 0;
}

struct recording *recording_open(const char *path, const struct headerless *pcm,
				 struct recording_info *info, struct kws_error *error)
{
	CLEANUP(recording_free) struct recording *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->pcm = *pcm;
	self->input = input_open(path, error);
	if (!self->input || (pcm->has_format ? open_headerless : open_decoder)(self, error) < 0)
		return NULL;
	*info = self->info;
	return TAKE(self);
}

void recording_free(struct recording *self)
{
	if (!self)
		return;
	wav_free(self->wav);
	if (self->file)
		sf_close(self->file);
	ffmpeg_free(self->ffmpeg);
	input_free(self->input);
	free(self);
}

static int read_headerless(struct recording *self, float *frames, int count)
{
	size_t sample_bytes = kws_sample_bytes(self->pcm.format);
	size_t frame_bytes = sample_bytes * self->pcm.channels, samples;
	uint8_t bytes[16384];
	ssize_t size = read_fully(input_get_fd(self->input), bytes,
				  MIN((size_t)count, sizeof(bytes) / frame_bytes) * frame_bytes);

	self->damaged |= size < 0 || size % frame_bytes;
	count = MAX(size, 0) / frame_bytes;
	samples = (size_t)count * self->pcm.channels;
	kws_samples_decode(self->pcm.format, bytes, sample_bytes, samples, frames);
	for (size_t i = 0; i < samples; i++)
		frames[i] /= KWS_FULL_SCALE;
	return count;
}

static int read_flac(struct recording *self, float *frames, int count)
{
	count = sf_readf_float(self->file, frames, count);
	/* With a length, an error may be only a tag after the audio. */
	if (self->info.length)
		self->damaged = self->position + count < self->info.length;
	else
		self->damaged |= sf_error(self->file) != 0;
	return count;
}

static bool ends_early(const struct recording *self, const uint8_t *tail, size_t size)
{
	if (input_has_magic(self->input, 0, "OggS"))
		return ending_cuts_ogg(tail, size);
	return self->ffmpeg && ffmpeg_read_mp3(self->ffmpeg) && ending_cuts_mp3(tail, size);
}

static int finish(struct recording *self, struct kws_error *error)
{
	double seconds = (double)self->position / self->info.rate;
	const uint8_t *tail;
	size_t size;
	int input_result, r = 0;

	/* Its descriptor would keep a writer that has more to give waiting. */
	if (self->file)
		sf_close(TAKE(self->file));
	if (self->ffmpeg)
		r = ffmpeg_finish(self->ffmpeg, seconds, error);
	if (r == 0 && self->wav)
		r = wav_finish(self->wav, seconds, error);
	/* An input that could not be read explains any other failure. */
	input_result = input_finish(self->input, &tail, &size, error);
	if (input_result < 0)
		return input_result;
	if (r == 0 && (self->damaged || ends_early(self, tail, size)))
		return kws_fail(error, EIO, TRUNCATED, seconds);
	return r;
}

int recording_read(struct recording *self, float *frames, int count, struct kws_error *error)
{
	if (self->pcm.has_format)
		count = read_headerless(self, frames, count);
	else if (self->wav)
		count = wav_read(self->wav, frames, count);
	else
		count = read_flac(self, frames, count);
	self->position += count;
	return count ?: finish(self, error);
}
