// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "microphone.h"

#include <alsa/asoundlib.h>

#include "kwsctl/bus/client.h"

/* Enough for the time in which takes are compared. */
#define BUFFER_US 2000000

struct microphone {
	/* kwsd's audio lasts as long as the connection, and the reply owns the descriptor. */
	sd_bus *bus;
	sd_bus_message *reply;
	int fd;

	snd_pcm_t *pcm;
};

static int open_daemon(struct microphone *self, struct kws_error *error)
{
	int r = client_call(self->bus, "OpenAudio", &self->reply, error, "tu", UINT64_C(0), 0);

	if (r < 0)
		return r;
	r = sd_bus_message_read(self->reply, "h", &self->fd);
	return r < 0 ? kws_fail(error, -r, "cannot read kwsd's audio: %m") : 0;
}

/* alsa-lib would print several lines of its own for each failure. */
static void say_nothing(const char *file, int line, const char *function, int code,
			const char *format, ...)
{
}

static int open_device(struct microphone *self, const char *device, struct kws_error *error)
{
	int r;

	snd_lib_error_set_handler(say_nothing);
	r = snd_pcm_open(&self->pcm, device, SND_PCM_STREAM_CAPTURE, SND_PCM_NONBLOCK);
	if (r < 0)
		return kws_fail(
			error, -r,
			"cannot open the microphone '%s': %s; start kwsd, name another with --device, or give recordings",
			device, snd_strerror(r));
	r = snd_pcm_set_params(self->pcm, SND_PCM_FORMAT_S16, SND_PCM_ACCESS_RW_INTERLEAVED, 1,
			       KWS_SAMPLE_RATE, true, BUFFER_US);
	if (r < 0)
		return kws_fail(
			error, -r,
			"the microphone '%s' does not give 16 kHz mono: %s; use its plughw: name",
			device, snd_strerror(r));
	r = snd_pcm_start(self->pcm);
	return r < 0 ? kws_fail(error, -r, "cannot start the microphone '%s': %m", device) : 0;
}

struct microphone *microphone_open(const char *bus, const char *device, struct kws_error *error)
{
	const enum bus_choice choice = bus ? parse_bus(&command_teach, bus) : BUS_EITHER;
	CLEANUP(microphone_free) struct microphone *self = kws_alloc(1, sizeof(*self), error);
	int r;

	if (!self)
		return NULL;
	if (!device)
		self->bus = client_find(choice, error);
	if (bus && !self->bus)
		return NULL;
	r = self->bus ? open_daemon(self, error) : open_device(self, device ?: "default", error);
	return r < 0 ? NULL : TAKE(self);
}

void microphone_free(struct microphone *self)
{
	if (!self)
		return;
	if (self->pcm)
		snd_pcm_close(self->pcm);
	sd_bus_message_unref(self->reply);
	sd_bus_flush_close_unref(self->bus);
	free(self);
}

static int read_device(snd_pcm_t *pcm, int16_t *samples, size_t count, struct kws_error *error)
{
	while (count) {
		snd_pcm_sframes_t r = snd_pcm_readi(pcm, samples, count);

		if (r > 0) {
			samples += r;
			count -= r;
		} else if (r && r != -EAGAIN) {
			return kws_fail(error, -r, "the microphone has failed: %s",
					snd_strerror(r));
		} else if (!snd_pcm_wait(pcm, CLIENT_STALL_MS)) {
			return kws_fail(error, ETIMEDOUT,
					"no more audio comes from the microphone");
		}
	}
	return 0;
}

int microphone_read(struct microphone *self, int16_t *samples, size_t count,
		    struct kws_error *error)
{
	if (self->pcm)
		return read_device(self->pcm, samples, count, error);
	if (client_read_audio(self->fd, samples, count) <= 0)
		return kws_fail(error, EPIPE, "no more audio comes from kwsd; see kwsctl status");
	return 0;
}
