// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * kwsd reads the infile of ALSA's file plugin by itself. The plugin would block on a FIFO, drop the
 * end of a write that is not a whole frame, and hide where the audio ends.
 */
#include "source/feed.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "audio/samples.h"
#include "loop.h"
#include "util/error.h"

/* How long without data ends the stream, with no writer and with an idle one. */
#define CLOSED_TIME (500 * MILLISECOND)
#define IDLE_TIME (2 * SECOND)
#define LOOK_MS 100

struct feed {
	int fd;
	bool is_fifo;
	bool dry;     /* the last read gave nothing */
	bool hung_up; /* the FIFO's last writer has gone */
	bool ended;
	uint64_t read_at;
	size_t frame_bytes, capacity;

	size_t held; /* bytes of a frame that is not whole yet */
	uint8_t partial[KWS_MAX_CHANNELS * sizeof(int32_t)];
	char path[];
};

/* The old descriptor is closed last, so that a writer never finds a FIFO without a reader. */
static int open_file(struct feed *feed, struct kws_error *error)
{
	CLEANUP(close) __attribute__((unused)) int old = feed->fd;
	struct stat status;

	feed->fd = open(feed->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	if (feed->fd < 0 || fstat(feed->fd, &status) < 0)
		return kws_fail(error, errno, "%s: %m", feed->path);
	feed->is_fifo = S_ISFIFO(status.st_mode);
	feed->hung_up = false;
	return 0;
}

static void feed_wait(void *device, int stop)
{
	struct feed *feed = device;
	struct pollfd watched[] = { { stop, POLLIN, 0 }, { feed->fd, POLLIN, 0 } };

	/* Any other file is always ready, so it is looked at now and then in case it grows. */
	if (feed->dry)
		poll(watched, feed->is_fifo ? 2 : 1, feed->is_fifo && feed->ended ? -1 : LOOK_MS);
	feed->hung_up |= watched[1].revents & POLLHUP;
}

static int take_dryness(struct feed *feed, bool has_writer, struct kws_error *error)
{
	/* A FIFO reports its hang-up until it is opened again. */
	if (!has_writer && feed->hung_up && open_file(feed, error) < 0)
		return -error->code;
	if (now_usec() - feed->read_at < (has_writer ? IDLE_TIME : CLOSED_TIME))
		return DEVICE_NOTHING;

	/* A writer that died in mid-frame must not shift the frames of the next. */
	if (!has_writer && feed->is_fifo)
		feed->held = 0;
	if (feed->ended)
		return DEVICE_NOTHING;
	feed->ended = true;
	return DEVICE_END;
}

static int feed_read(void *device, struct device_audio *audio, struct kws_error *error)
{
	struct feed *feed = device;
	uint8_t *bytes = audio->frames;
	ssize_t size =
		read(feed->fd, bytes + feed->held, feed->capacity * feed->frame_bytes - feed->held);

	if (size < 0 && errno != EAGAIN)
		return kws_fail(error, errno, "%s: %m", feed->path);
	feed->dry = size <= 0;
	if (feed->dry)
		return take_dryness(feed, size < 0, error);

	memcpy(bytes, feed->partial, feed->held);
	audio->count = (feed->held + size) / feed->frame_bytes;
	audio->time = feed->read_at = now_usec();
	feed->held = (feed->held + size) % feed->frame_bytes;
	memcpy(feed->partial, bytes + audio->count * feed->frame_bytes, feed->held);
	feed->ended = false;
	return audio->count ? DEVICE_AUDIO : DEVICE_NOTHING;
}

static void feed_close(void *device)
{
	struct feed *feed = device;

	close_at(&feed->fd);
	free(feed);
}

const struct device_kind feed_kind = { .wait = feed_wait, .read = feed_read, .close = feed_close };

/* What a plug says of its slave describes the file; the settings only ask for a form. */
static int choose_form(const struct route *route, const struct kws_audio_config *config,
		       struct device_form *form, struct kws_error *error)
{
	int format = route->format != KWS_FORMAT_AUTO ? route->format : config->format;

	form->format = format != KWS_FORMAT_AUTO ? format : KWS_FORMAT_S16_LE;
	form->rate = route->rate ?: config->rate ?: KWS_SAMPLE_RATE;
	form->channels = route->channels	  ?:
				 config->channels ?:
						    kws_audio_config_get_least_channels(config);
	form->capacity = form->rate / (KWS_SAMPLE_RATE / KWS_STEP_SAMPLES);
	if (form->channels > KWS_MAX_CHANNELS || form->rate < KWS_MIN_RATE ||
	    form->rate > KWS_MAX_RATE)
		return kws_fail(error, EINVAL,
				"its plug is outside the limits of %d channels and %d to %d Hz",
				KWS_MAX_CHANNELS, KWS_MIN_RATE, KWS_MAX_RATE);
	return 0;
}

void *feed_open(const struct route *route, const struct kws_audio_config *config,
		struct device_form *form, struct kws_error *error)
{
	size_t path_size = strlen(route->path) + 1;
	struct feed *feed = kws_alloc(1, sizeof(*feed) + path_size, error);

	if (!feed)
		return NULL;
	feed->fd = -1;
	memcpy(feed->path, route->path, path_size);
	if (choose_form(route, config, form, error) < 0 || open_file(feed, error) < 0) {
		feed_close(feed);
		return NULL;
	}
	feed->frame_bytes = kws_sample_bytes(form->format) * form->channels;
	feed->capacity = form->capacity;
	feed->read_at = now_usec();

	/* Only a read tells whether a FIFO has a writer. */
	if (feed->is_fifo) {
		ssize_t size = read(feed->fd, feed->partial, 1);

		feed->held = size > 0;
		form->ended = feed->ended = size == 0;
	}
	return feed;
}
