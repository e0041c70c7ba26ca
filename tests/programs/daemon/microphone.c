// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An ALSA capture plugin that offers one chosen form, plays what a test sends it, and fails on
 * request. microphone.py is its other half.
 *
 *   pcm.NAME { type microphone; folder DIR; format F; rate R; channels C }
 *
 * Each open appends a byte to DIR/opens, and fails with the errno in DIR/error if there is one.
 * Then it connects to DIR/socket twice: for the audio, and for faults. The audio socket is the
 * device's buffer. Normally a full buffer holds the test back; with `realtime` it overruns.
 * `delay` is the milliseconds that each transfer takes. `or_fewer` offers fewer channels too,
 * though it can only play them all, and `other_rate` a second rate. `buffer_bytes` limits the
 * buffer, and lets it be one period. An open, a transfer or a close hangs while there is a file
 * DIR/hang-open, DIR/hang-transfer or DIR/hang-close.
 */
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "util/macros.h"

enum {
	AUDIO,
	FAULTS,
	SOCKET_COUNT
};

/* It strikes once @position bytes of audio have been read, and lasts until the next prepare. */
struct fault {
	uint64_t position;
	int32_t code, prepare_code;
};

struct microphone {
	snd_pcm_ioplug_t io;
	int sockets[SOCKET_COUNT];
	long realtime, delay;
	size_t frame_bytes;
	uint64_t position;
	unsigned int resumes;
	char folder[100];
};

static void hang_on_request(const char *folder, const char *step)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/hang-%s", folder, step);
	while (access(path, F_OK) == 0)
		usleep(10000);
}

static size_t waiting_bytes(const struct microphone *self)
{
	int bytes = 0;

	ioctl(self->sockets[AUDIO], FIONREAD, &bytes);
	return bytes;
}

static bool peek_fault(const struct microphone *self, struct fault *fault)
{
	return recv(self->sockets[FAULTS], fault, sizeof(*fault), MSG_PEEK | MSG_DONTWAIT) ==
	       sizeof(*fault);
}

static snd_pcm_sframes_t on_pointer(snd_pcm_ioplug_t *io)
{
	struct microphone *self = io->private_data;
	size_t bytes = waiting_bytes(self), frames;
	struct fault fault;

	if (peek_fault(self, &fault)) {
		bytes = MIN(bytes, fault.position - self->position);
		if (fault.position == self->position && fault.code == EPIPE)
			return -EPIPE;
		if (fault.position == self->position)
			snd_pcm_ioplug_set_state(io, fault.code == ESTRPIPE ?
							     SND_PCM_STATE_SUSPENDED :
							     SND_PCM_STATE_DISCONNECTED);
	}

	frames = bytes / self->frame_bytes;
	if (self->realtime && frames > io->buffer_size)
		return -EPIPE;
	/* A card interrupts when a period is full, which is too late if it has no other. */
	if (frames && io->buffer_size == io->period_size)
		return -EPIPE;
	return (io->appl_ptr + MIN(frames, io->buffer_size - 1)) % io->buffer_size;
}

static snd_pcm_sframes_t on_transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
				     snd_pcm_uframes_t offset, snd_pcm_uframes_t frames)
{
	struct microphone *self = io->private_data;
	ssize_t bytes = frames * self->frame_bytes;

	hang_on_request(self->folder, "transfer");
	if (self->delay)
		usleep(self->delay * 1000);
	if (recv(self->sockets[AUDIO], (char *)areas->addr + offset * self->frame_bytes, bytes,
		 MSG_WAITALL) != bytes)
		return -EIO;
	self->position += bytes;
	return frames;
}

static int on_prepare(snd_pcm_ioplug_t *io)
{
	struct microphone *self = io->private_data;
	struct fault fault;
	char lost[4096];

	if (io->state != SND_PCM_STATE_XRUN)
		return 0;
	if (peek_fault(self, &fault) && fault.position == self->position) {
		recv(self->sockets[FAULTS], &fault, sizeof(fault), 0);
		return -fault.prepare_code;
	}
	for (size_t left = waiting_bytes(self) / self->frame_bytes * self->frame_bytes; left;) {
		ssize_t bytes = recv(self->sockets[AUDIO], lost, MIN(left, sizeof(lost)), 0);

		if (bytes <= 0)
			return -EIO;
		left -= bytes;
		self->position += bytes;
	}
	return 0;
}

static int on_resume(snd_pcm_ioplug_t *io)
{
	struct microphone *self = io->private_data;

	return self->resumes++ < 3 ? -EAGAIN : -ENOSYS;
}

static int on_start_or_stop(snd_pcm_ioplug_t *io)
{
	return 0;
}

static int on_count_descriptors(snd_pcm_ioplug_t *io)
{
	return SOCKET_COUNT;
}

static int on_descriptors(snd_pcm_ioplug_t *io, struct pollfd *descriptors, unsigned int space)
{
	struct microphone *self = io->private_data;

	for (int i = 0; i < SOCKET_COUNT; i++)
		descriptors[i] = (struct pollfd){ .fd = self->sockets[i], .events = POLLIN };
	return SOCKET_COUNT;
}

static int on_revents(snd_pcm_ioplug_t *io, struct pollfd *descriptors, unsigned int count,
		      unsigned short *events)
{
	*events = descriptors[AUDIO].revents | descriptors[FAULTS].revents;
	return 0;
}

static int on_close(snd_pcm_ioplug_t *io)
{
	struct microphone *self = io->private_data;

	hang_on_request(self->folder, "close");
	for (int i = 0; i < SOCKET_COUNT; i++)
		close_at(&self->sockets[i]);
	free(self);
	return 0;
}

static const snd_pcm_ioplug_callback_t callbacks = {
	.start = on_start_or_stop,
	.stop = on_start_or_stop,
	.pointer = on_pointer,
	.transfer = on_transfer,
	.prepare = on_prepare,
	.resume = on_resume,
	.poll_descriptors_count = on_count_descriptors,
	.poll_descriptors = on_descriptors,
	.poll_revents = on_revents,
	.close = on_close,
};

static const char *get_text(snd_config_t *settings, const char *key)
{
	const char *text = "";
	snd_config_t *node;

	if (snd_config_search(settings, key, &node) == 0)
		snd_config_get_string(node, &text);
	return text;
}

static long get_number(snd_config_t *settings, const char *key)
{
	snd_config_t *node;
	long number = 0;

	if (snd_config_search(settings, key, &node) == 0)
		snd_config_get_integer(node, &number);
	return number;
}

static int count_open(const char *folder)
{
	CLEANUP(close) int at = open(folder, O_DIRECTORY | O_CLOEXEC);
	CLEANUP(close) int opens = openat(at, "opens", O_WRONLY | O_APPEND | O_CLOEXEC);
	CLEANUP(close) int error = openat(at, "error", O_RDONLY | O_CLOEXEC);
	uint8_t code = 0;

	if (write(opens, "o", 1) < 0)
		return -errno;
	if (read(error, &code, 1) == 1)
		SNDERR("the test refuses this open");
	return -code;
}

static int connect_sockets(struct microphone *self, const char *folder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", folder);
	for (int i = 0; i < SOCKET_COUNT; i++) {
		self->sockets[i] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
		if (connect(self->sockets[i], (struct sockaddr *)&address, sizeof(address)) < 0)
			return -errno;
	}
	return 0;
}

static void offer(struct microphone *self, snd_config_t *settings)
{
	const unsigned int form[] = {
		[SND_PCM_IOPLUG_HW_ACCESS] = SND_PCM_ACCESS_RW_INTERLEAVED,
		[SND_PCM_IOPLUG_HW_FORMAT] = snd_pcm_format_value(get_text(settings, "format")),
		[SND_PCM_IOPLUG_HW_CHANNELS] = get_number(settings, "channels"),
		[SND_PCM_IOPLUG_HW_RATE] = get_number(settings, "rate"),
	};
	const unsigned int rates[] = { get_number(settings, "other_rate"),
				       form[SND_PCM_IOPLUG_HW_RATE] };
	long buffer_bytes = get_number(settings, "buffer_bytes");

	for (size_t i = 0; i < ARRAY_SIZE(form); i++) {
		if (i == SND_PCM_IOPLUG_HW_CHANNELS && get_number(settings, "or_fewer"))
			snd_pcm_ioplug_set_param_minmax(&self->io, i, 1, form[i]);
		else if (i == SND_PCM_IOPLUG_HW_RATE && rates[0])
			snd_pcm_ioplug_set_param_list(&self->io, i, 2, rates);
		else
			snd_pcm_ioplug_set_param_list(&self->io, i, 1, &form[i]);
	}
	snd_pcm_ioplug_set_param_minmax(&self->io, SND_PCM_IOPLUG_HW_PERIODS, buffer_bytes ? 1 : 2,
					64);
	if (buffer_bytes)
		snd_pcm_ioplug_set_param_minmax(&self->io, SND_PCM_IOPLUG_HW_BUFFER_BYTES, 64,
						buffer_bytes);
	self->frame_bytes = snd_pcm_format_size(form[SND_PCM_IOPLUG_HW_FORMAT],
						form[SND_PCM_IOPLUG_HW_CHANNELS]);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): alsa-lib looks for these names. */
SND_PCM_PLUGIN_DEFINE_FUNC(microphone);
SND_PCM_PLUGIN_DEFINE_FUNC(microphone)
{
	struct microphone *self;
	int r = count_open(get_text(conf, "folder"));

	if (r < 0)
		return r;
	self = malloc(sizeof(*self));
	if (!self)
		return -ENOMEM;
	*self = (struct microphone){
		.io = { .version = SND_PCM_IOPLUG_VERSION,
			.name = "test microphone",
			.callback = &callbacks,
			.private_data = self },
		.sockets = { -1, -1 },
		.realtime = get_number(conf, "realtime"),
		.delay = get_number(conf, "delay"),
	};

	snprintf(self->folder, sizeof(self->folder), "%s", get_text(conf, "folder"));
	hang_on_request(self->folder, "open");
	r = connect_sockets(self, self->folder);
	if (r >= 0)
		r = snd_pcm_ioplug_create(&self->io, name, stream, mode);
	if (r < 0) {
		on_close(&self->io);
		return r;
	}
	offer(self, conf);
	*pcmp = self->io.pcm;
	return 0;
}

SND_PCM_PLUGIN_SYMBOL(microphone)
/* NOLINTEND(bugprone-reserved-identifier) */
