// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An overrun restarts the device. Every other fault is left to a fresh open, which is the one cure
 * that all drivers and plugins know. That includes a suspend, after which resuming would only bring
 * back stale audio.
 *
 * PulseAudio queues minutes of audio and never reports an overrun, so the lag is also measured by
 * the clock: from the last moment at which the device had nothing more to give.
 */
#include "source/pcm.h"

#include <sys/epoll.h>

#include "loop.h"
#include "source/alsa-errors.h"
#include "source/cards.h"
#include "source/pcm-params.h"
#include "util/error.h"

#define MOST_DESCRIPTORS 8
/* Longer than a period, so that a device that works costs no wake-up of this kind. */
#define LOOK_TIME (250 * MILLISECOND)
/* The device's buffer of one second, plus the time between two checks. */
#define MOST_LAG (SECOND + LOOK_TIME)
/* Keeps a device that is always ready, with no audio, from spinning. */
#define REST_MS 5
/* PulseAudio's longest queue, in reads. */
#define MOST_STALE_READS 1400

struct pcm {
	snd_pcm_t *handle;
	unsigned int rate;
	snd_pcm_uframes_t capacity;
	bool is_server, names_source;

	struct pollfd watched[1 + MOST_DESCRIPTORS]; /* the reader's own comes first */
	unsigned int descriptor_count;
	unsigned short events; /* of the last wait */
	bool fruitless;	       /* it was ready, and had nothing */

	uint64_t read_at;    /* when audio last came, or the device started */
	uint64_t read_until; /* by the clock, no audio that is still to come is older than this */
	bool has_delivered;
	bool restarted; /* no audio has come since an overrun */
};

static uint64_t duration(const struct pcm *pcm, uint64_t frames)
{
	return frames * SECOND / pcm->rate;
}

static void pcm_wait(void *device, int stop)
{
	struct pcm *pcm = device;
	uint64_t now = now_usec(), deadline = now + LOOK_TIME;

	pcm->watched[0] = (struct pollfd){ .fd = stop, .events = POLLIN };
	for (pcm->events = 0; !pcm->events && now < deadline; now = now_usec()) {
		if (pcm->fruitless)
			poll(pcm->watched, 1, REST_MS);
		if (poll(pcm->watched, 1 + pcm->descriptor_count,
			 howmany(deadline - now, MILLISECOND)) == 0 ||
		    pcm->watched[0].revents)
			return;
		if (snd_pcm_poll_descriptors_revents(pcm->handle, pcm->watched + 1,
						     pcm->descriptor_count, &pcm->events) < 0)
			pcm->events = POLLERR;
		pcm->fruitless = !pcm->events;
	}
}

static int fail_to_capture(const struct pcm *pcm, int code, struct kws_error *error)
{
	/* This is how both servers' plugins say that the connection or the stream has gone. */
	bool ended = pcm->is_server && (code == EPIPE || code == EIO || code == EBADFD);

	/* PipeWire opens a source that it lacks, and then sends nothing or ends the stream. */
	if (pcm->names_source && !pcm->has_delivered && (ended || code == ETIME))
		return kws_fail(error, ENODEV, "no audio comes from that source");
	if (ended)
		return kws_fail(error, ECONNRESET, "the sound server has ended the stream");
	if (code == ETIME)
		return kws_fail(error, code, "it has stopped delivering audio");
	return kws_fail(error, code, "capture failed: %m");
}

static int restart(struct pcm *pcm, struct kws_error *error)
{
	int r = snd_pcm_prepare(pcm->handle);

	if (r >= 0)
		r = snd_pcm_start(pcm->handle);
	if (r < 0)
		return fail_to_capture(pcm, -r, error);
	pcm->restarted = true;
	pcm->read_at = pcm->read_until = now_usec();
	return DEVICE_OVERRUN;
}

static int drop_stale_audio(struct pcm *pcm, void *scratch, struct kws_error *error)
{
	int r;

	snd_pcm_drop(pcm->handle);
	r = restart(pcm, error);
	/* A plugin need not empty its queue when it restarts. */
	for (int reads = 0; r >= 0 && reads < MOST_STALE_READS; reads++) {
		if (snd_pcm_readi(pcm->handle, scratch, pcm->capacity) <= 0)
			break;
	}
	return r;
}

static int take_nothing(struct pcm *pcm, uint64_t now, struct kws_error *error)
{
	if (pcm->events & (POLLERR | POLLHUP | POLLNVAL))
		return fail_to_capture(pcm, EIO, error);
	if (now - pcm->read_at > PCM_STALL_SECONDS * SECOND)
		return fail_to_capture(pcm, ETIME, error);
	pcm->fruitless = pcm->events;
	pcm->read_until = now;
	return DEVICE_NOTHING;
}

static int pcm_read(void *device, struct device_audio *audio, struct kws_error *error)
{
	struct pcm *pcm = device;
	snd_pcm_sframes_t count = snd_pcm_readi(pcm->handle, audio->frames, pcm->capacity), waiting;
	uint64_t now = now_usec();

	/* Two overruns with no audio between them mean that the device is broken. */
	if (count == -EPIPE && pcm->restarted)
		return fail_to_capture(pcm, pcm->is_server ? EPIPE : ETIME, error);
	if (count == -EPIPE)
		return restart(pcm, error);
	if (count < 0 && count != -EAGAIN && count != -EINTR)
		return fail_to_capture(pcm, -count, error);
	if (now > pcm->read_until + MOST_LAG)
		return drop_stale_audio(pcm, audio->frames, error);
	if (count <= 0)
		return take_nothing(pcm, now, error);

	waiting = snd_pcm_avail_update(pcm->handle);
	pcm->read_until += duration(pcm, count);
	if (waiting >= 0 && waiting < (snd_pcm_sframes_t)pcm->capacity)
		pcm->read_until = now - duration(pcm, waiting);
	pcm->read_at = now;
	pcm->has_delivered = true;
	pcm->restarted = pcm->fruitless = false;

	audio->count = count;
	audio->time = waiting < 0 ? MIN(now, pcm->read_until) : now - duration(pcm, waiting);
	return DEVICE_AUDIO;
}

static void pcm_close(void *device)
{
	struct pcm *pcm = device;

	if (pcm->handle)
		snd_pcm_close(pcm->handle);
	free(pcm);
}

const struct device_kind pcm_kind = { .wait = pcm_wait, .read = pcm_read, .close = pcm_close };

/* The environment is the only way to give PipeWire's plugin the properties of its stream. */
#define PIPEWIRE_VARIABLE "PIPEWIRE_PROPS"
static char pipewire_setting[128] = PIPEWIRE_VARIABLE "={}";

void pcm_prepare_environment(void)
{
	if (!getenv(PIPEWIRE_VARIABLE))
		putenv(pipewire_setting);
}

/*
 * By default PipeWire puts the default microphone in the place of a named one that is missing, and
 * passes on only two channels of a source whose channels have no positions.
 */
static void instruct_pipewire(bool names_source, bool all_channels)
{
	snprintf(pipewire_setting, sizeof(pipewire_setting), PIPEWIRE_VARIABLE "={%s%s}",
		 names_source ? " node.dont-reconnect=true node.dont-fallback=true" : "",
		 all_channels ? " stream.dont-remix=true" : "");
}

static int open_handle(struct pcm *pcm, snd_config_t *top, const char *name,
		       const struct kws_audio_config *config, struct kws_error *error)
{
	/* The conditioner converts better than a plug would, which also mixes channels blindly. */
	int mode = SND_PCM_NONBLOCK | (config->rate ? 0 : SND_PCM_NO_AUTO_RESAMPLE) |
		   (config->channels ? 0 : SND_PCM_NO_AUTO_CHANNELS) |
		   (config->format == KWS_FORMAT_AUTO ? SND_PCM_NO_AUTO_FORMAT : 0);
	int r;

	alsa_errors_clear();
	r = snd_pcm_open_lconf(&pcm->handle, name, SND_PCM_STREAM_CAPTURE, mode, top);
	if (r >= 0)
		return 0;
	pcm->handle = NULL;

	/* This is how alsa-lib says that a card's default can only play. */
	if (r == -EINVAL && config->any_device)
		r = -ENODEV;
	if (alsa_errors_get()[0])
		return kws_fail(error, -r, "%m (%s)", alsa_errors_get());
	return kws_fail(error, -r, "%m");
}

/* ALSA's default is card 0, which on many boards is an HDMI output. */
static bool name_first_microphone(struct device_form *form)
{
	struct card_microphone found = { .card = -1 };

	if (!cards_next_microphone(&found))
		return false;
	/* The card's own default can be shared with other programs, but is always its device 0. */
	if (found.device == 0)
		snprintf(form->name, sizeof(form->name), "sysdefault:CARD=%s", found.card_name);
	else
		snprintf(form->name, sizeof(form->name), "plughw:CARD=%s,DEV=%d", found.card_name,
			 found.device);
	return true;
}

static int find_descriptors(struct pcm *pcm, struct kws_error *error)
{
	CLEANUP(close) int probe = epoll_create1(EPOLL_CLOEXEC);
	int count = snd_pcm_poll_descriptors_count(pcm->handle);

	if (count > MOST_DESCRIPTORS)
		return kws_fail(error, EINVAL, "it has more descriptors than the limit of %d",
				MOST_DESCRIPTORS);
	if (count > 0)
		count = snd_pcm_poll_descriptors(pcm->handle, pcm->watched + 1, count);
	if (count <= 0)
		return kws_fail(error, EIO, "it has no descriptor to poll");
	pcm->descriptor_count = count;

	/* The null plugin offers /dev/full, which epoll refuses. */
	if (epoll_ctl(probe, EPOLL_CTL_ADD, pcm->watched[1].fd, &(struct epoll_event){ 0 }) < 0 &&
	    errno == EPERM)
		return kws_fail(
			error, EINVAL,
			"a plugin above ALSA's null device would make up audio without end; name the file plugin itself, and set rate, format and channels to the file's");
	return 0;
}

static int set_up(struct pcm *pcm, const struct route *route, const struct kws_audio_config *config,
		  struct device_form *form, struct kws_error *error)
{
	int r;

	pcm->is_server = route->end == ROUTE_SERVER;
	pcm->names_source = route->names_source;
	if (pcm->is_server)
		instruct_pipewire(route->names_source, !config->channels);
	r = open_handle(pcm, route->top, form->name, config, error);

	/* A card that is opened behind a sound server's back is taken from every other program. */
	if ((r == -ENOENT || r == -ENODEV) && config->any_device && !pcm->is_server &&
	    name_first_microphone(form)) {
		struct route with_card;

		/*
		 * The card may have come after the configuration was loaded. That one then lacks
		 * the card's dsnoop, and would open it for kwsd alone.
		 */
		if (route_find(&with_card, form->name, NULL) == 0)
			r = open_handle(pcm, with_card.top, form->name, config, error);
		route_clear(&with_card);
	}
	if (r >= 0)
		r = pcm_negotiate(pcm->handle, config, pcm->is_server, form, error);
	if (r < 0)
		return r;

	r = snd_pcm_start(pcm->handle);
	if (r < 0)
		return kws_fail(error, -r, "cannot start: %m");
	form->has_clock = true;
	pcm->rate = form->rate;
	pcm->capacity = form->capacity;
	pcm->read_at = pcm->read_until = now_usec();
	return find_descriptors(pcm, error);
}

void *pcm_open(const struct route *route, const struct kws_audio_config *config,
	       struct device_form *form, struct kws_error *error)
{
	struct pcm *pcm = kws_alloc(1, sizeof(*pcm), error);

	if (!pcm || set_up(pcm, route, config, form, error) >= 0)
		return pcm;
	pcm_close(pcm);
	return NULL;
}
