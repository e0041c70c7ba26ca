// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * FFmpeg exits with 0 after most damage, so its log tells whether a recording was whole. Any error
 * there counts as a loss, except those known to be harmless: if a later version rewords one, a
 * whole recording is doubted, which is the safe way to be wrong.
 */
#include "common/recording/ffmpeg.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "util/error.h"

/* An MP3's length includes the encoder's padding: at 8 kHz, up to three frames of 72 ms. */
#define MP3_SLACK 0.25
/* The log gives lengths in hundredths of a second. */
#define ROUNDING_SLACK 0.011
#define NOT_AUDIO "not readable as audio: %s"

struct ffmpeg {
	pid_t pid; /* 0 once it has been waited for */
	int audio;
	FILE *log;
	bool on_pipe, reading_log;
	pthread_t thread;

	/* What the log has said; the thread owns these. */
	char complaint[200];
	bool guessed_format, guessed_length, is_mp3, opened, input_described;
	double seconds, slack; /* no slack means that the length is not to be trusted */
	unsigned int tracks;
};

DEFINE_CLEANUP(struct ffmpeg *, ffmpeg_free)

static bool starts_with_any(const char *text, const char *const *starts)
{
	for (; *starts; starts++) {
		if (strncmp(text, *starts, strlen(*starts)) == 0)
			return true;
	}
	return false;
}

#define STARTS_WITH(text, ...) starts_with_any(text, (const char *const[]){ __VA_ARGS__, NULL })

static bool is_harmless(const char *message)
{
	return STARTS_WITH(message,
			   /* The tags between joined MP3s. */
			   "Header missing",
			   /* The search for the length of a chained Ogg. */
			   "failed to create or replace stream",
			   /* These follow a decoder's own message, which is the one judged. */
			   "Error while decoding stream", "Error submitting packet to decoder",
			   "Decoding error");
}

static double parse_clock(const char *text)
{
	double seconds = 0;
	char *end;

	for (;; text = end + 1) {
		seconds = 60 * seconds + strtod(text, &end);
		if (*end != ':')
			return seconds;
	}
}

static void note_info(struct ffmpeg *self, const char *message)
{
	self->opened |= STARTS_WITH(message, "Input #0");
	self->is_mp3 |= STARTS_WITH(message, "Input #0, mp3,");
	/* In other formats the length may be that of a video, or span gaps. */
	if (STARTS_WITH(message, "Input #0, mp3,"))
		self->slack = MP3_SLACK;
	else if (STARTS_WITH(message, "Input #0, aiff,", "Input #0, au,", "Input #0, caf,",
			     "Input #0, flac,", "Input #0, w64,"))
		self->slack = ROUNDING_SLACK;
	else if (STARTS_WITH(message, "  Duration: "))
		self->seconds = parse_clock(strchr(message, ':') + 1);
	else if (STARTS_WITH(message, "Output #0"))
		self->input_described = true;
	else if (STARTS_WITH(message, "  Stream #0:", "    Stream #0:") && !self->input_described)
		self->tracks += !!strstr(message, ": Audio: ");
}

/* A line is "[SOURCE @ ADDRESS] " any number of times, then "[LEVEL] MESSAGE". */
static void note_line(struct ffmpeg *self, const char *line)
{
	for (const char *end; *line == '[' && (end = strstr(line, "] ")); line = end + 2) {
		const char *message = end + 2;

		if (STARTS_WITH(line, "[info]")) {
			note_info(self, message);
		} else if (STARTS_WITH(line, "[warning]")) {
			self->guessed_format |= !!strstr(message, "detected only with low score");
			self->guessed_length |= STARTS_WITH(message, "Estimating duration");
		} else if (STARTS_WITH(line, "[error]", "[fatal]", "[panic]")) {
			if (STARTS_WITH(message,
					"file:/dev/stdin: ", "pipe:0: ", "Error opening input: "))
				message = strstr(message, ": ") + 2;
			if (!*self->complaint && !is_harmless(message))
				snprintf(self->complaint, sizeof(self->complaint), "%.*s",
					 (int)strcspn(message, "\n"), message);
		} else {
			continue;
		}
		return;
	}
}

static void *read_log(void *userdata)
{
	struct ffmpeg *self = userdata;
	char line[1024];

	while (fgets(line, sizeof(line), self->log))
		note_line(self, line);
	return NULL;
}

/* Returns an errno. */
static int spawn(struct ffmpeg *self, const struct input *input, int audio, int log)
{
	/*
	 * On a pipe FFmpeg writes RF64 with a length of 0, and must be told to ignore that when it
	 * reads. For other input, -threads is a harmless stand-in for that option.
	 */
	bool streamed_rf64 =
		input_has_magic(input, 0, "RF64") && input_has_magic(input, 28, "\0\0\0");
	/*
	 * A file is given as one, since an M4A needs seeking, but without its name, so that only
	 * the content decides. A playlist cannot reach the network. Time stamps are made anew,
	 * since they start again in a chained recording.
	 */
	/* clang-format off */
	const char *arguments[] = {
		"ffmpeg", "-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info",
		"-protocol_whitelist", "file,pipe",
		streamed_rf64 ? "-ignore_length" : "-threads", "1",
		"-i", self->on_pipe ? "pipe:0" : "file:/dev/stdin",
		"-map", "0:a:0", "-map_metadata", "-1", "-filter:a", "asetpts=N/SR/TB",
		"-codec:a", "pcm_f32le", "-f", "wav", "pipe:1", NULL,
	};
	/* clang-format on */
	posix_spawn_file_actions_t actions;
	int r = posix_spawn_file_actions_init(&actions);

	if (r)
		return r;
	r = posix_spawn_file_actions_adddup2(&actions, input_get_fd(input), STDIN_FILENO);
	if (!r)
		r = posix_spawn_file_actions_adddup2(&actions, audio, STDOUT_FILENO);
	if (!r)
		r = posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
	if (!r)
		r = posix_spawnp(&self->pid, "ffmpeg", &actions, NULL, (char **)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	return r;
}

/* Returns an errno. */
static int start(struct ffmpeg *self, const struct input *input)
{
	int audio[2] = { -1, -1 }, log[2] = { -1, -1 }, r;

	if (pipe2(audio, O_CLOEXEC) == 0 && pipe2(log, O_CLOEXEC) == 0)
		self->log = fdopen(log[0], "r");
	r = self->log ? spawn(self, input, audio[1], log[1]) : errno;
	self->audio = audio[0];
	close_at(&audio[1]);
	close_at(&log[1]);
	if (!self->log)
		close_at(&log[0]);

	if (!r)
		r = pthread_create(&self->thread, NULL, read_log, self);
	self->reading_log = !r;
	return r;
}

struct ffmpeg *ffmpeg_start(const struct input *input, struct kws_error *error)
{
	CLEANUP(ffmpeg_free) struct ffmpeg *self = kws_alloc(1, sizeof(*self), error);
	int r;

	if (!self)
		return NULL;

	/* Colours would hide the levels in the log. */
	setenv("AV_LOG_FORCE_NOCOLOR", "1", true);
	self->on_pipe = !input_is_file(input);
	r = start(self, input);
	if (r == ENOENT)
		kws_error_set(error, r,
			      "not readable as audio without the program ffmpeg, which is not "
			      "installed; " HEADERLESS_HINT);
	else if (r)
		kws_error_set(error, r, "running ffmpeg: %m");
	return r ? NULL : TAKE(self);
}

/* Returns the status. */
static int wait_for_end(struct ffmpeg *self)
{
	int status = 0;

	close_at(&self->audio);
	self->audio = -1;
	if (self->pid)
		waitpid(self->pid, &status, 0);
	self->pid = 0;
	if (self->reading_log)
		pthread_join(self->thread, NULL);
	self->reading_log = false;
	return status;
}

void ffmpeg_free(struct ffmpeg *self)
{
	if (!self)
		return;
	if (self->pid)
		kill(self->pid, SIGKILL);
	wait_for_end(self);
	if (self->log)
		fclose(self->log);
	free(self);
}

int ffmpeg_get_fd(const struct ffmpeg *self)
{
	return self->audio;
}

bool ffmpeg_read_mp3(const struct ffmpeg *self)
{
	return self->is_mp3;
}

int ffmpeg_finish(struct ffmpeg *self, double seconds, struct kws_error *error)
{
	int status = wait_for_end(self);

	if (self->guessed_format || (!self->opened && STARTS_WITH(self->complaint, "Invalid data")))
		return kws_fail(error, EINVAL, NOT_AUDIO,
				"the format is unknown; " HEADERLESS_HINT);
	if (self->opened && !self->tracks)
		return kws_fail(error, EINVAL, NOT_AUDIO, "there is no audio track");
	if (!self->opened && *self->complaint)
		return kws_fail(error, EINVAL, NOT_AUDIO, self->complaint);
	if (self->on_pipe && !seconds && strstr(self->complaint, "partial file"))
		return kws_fail(error, ESPIPE, "its index is at its end, so give it as a file");
	if (*self->complaint)
		return kws_fail(error, EIO, "truncated or damaged: %.2f s were read; ffmpeg: %s",
				seconds, self->complaint);
	if (status)
		return kws_fail(error, EIO, "ffmpeg failed after %.2f s", seconds);
	if (self->slack && !self->guessed_length && seconds < self->seconds - self->slack)
		return kws_fail(error, EIO, TRUNCATED, seconds);
	if (!seconds)
		return kws_fail(error, EIO, "ffmpeg found no samples in it");
	if (self->tracks > 1)
		return kws_fail(error, EINVAL, "only the first of its %u audio tracks was read",
				self->tracks);
	return 0;
}
