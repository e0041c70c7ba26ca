// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Stored and live audio come from the same ring, so there is no seam between them, and a reader
 * costs only its position in that ring.
 *
 * A reader can tell that it was cut off because a Unix socket closed with unread data resets its
 * peer. Each socket is given one such byte, which is read only when the stream ends in order.
 */
#include "tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "loop.h"
#include "channel-rings.h"
#include "util/error.h"

#define SAMPLE_BYTES sizeof(int16_t)
/* Room for every event in the stored audio, even if each model fires twice a second. */
#define MARKS (RING_SECONDS * 2 * KWS_MAX_MODELS)

/* Positions here count bytes, since a socket may take half a sample. */
struct reader {
	struct tap *tap;
	sd_event_source *socket; /* NULL in a free slot */
	uint64_t sent;
	unsigned int channel; /* 0 to follow the tap's */
	bool at_event;
	char client[32];
};

struct tap {
	sd_event *loop;
	tap_change_fn on_change;
	void *userdata;

	struct reader readers[TAP_MAX_READERS];
	unsigned int reader_count, event_reader_count;
	uint64_t cut_count;

	uint64_t marks[MARKS], last_sequence;
	uint8_t marked_channels[MARKS];
	uint64_t stream_start, written;
	struct channel_rings rings;
	unsigned int event_channel, suggested_channel; /* the first is 0 if there is none */
};

static void count_reader(const struct reader *reader, int change)
{
	struct tap *tap = reader->tap;

	tap->reader_count += change;
	tap->event_reader_count += reader->at_event ? change : 0;
	tap->on_change(reader->at_event, tap->userdata);
}

static void end_stream(struct reader *reader, bool in_order)
{
	char unread;

	if (in_order)
		recv(sd_event_source_get_io_fd(reader->socket), &unread, 1, 0);
	reader->socket = sd_event_source_disable_unref(reader->socket);
	count_reader(reader, -1);
}

static void send_backlog(struct reader *reader)
{
	struct tap *tap = reader->tap;
	const uint8_t *ring =
		channel_rings_get(&tap->rings, reader->channel ?: tap_get_channel(tap));

	if (tap->written - reader->sent > RING_BYTES) {
		tap->cut_count++;
		end_stream(reader, false);
		return;
	}

	while (reader->sent < tap->written) {
		size_t at = reader->sent % RING_BYTES;
		ssize_t sent = send(sd_event_source_get_io_fd(reader->socket), ring + at,
				    MIN(tap->written - reader->sent, RING_BYTES - at),
				    MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent < 0 && errno != EAGAIN) {
			end_stream(reader, false);
			return;
		}
		if (sent < 0)
			break;
		reader->sent += sent;
	}
	sd_event_source_set_io_events(reader->socket, reader->sent < tap->written ? EPOLLOUT : 0);
}

static int on_socket(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	if (ready & (EPOLLHUP | EPOLLERR))
		end_stream(userdata, false);
	else
		send_backlog(userdata);
	return 0;
}

void tap_write(struct tap *tap, const int16_t *const *channels, unsigned int channel_count,
	       size_t count)
{
	channel_rings_write(&tap->rings, tap->written, channels, channel_count, count);
	tap->written += count * SAMPLE_BYTES;
	if (tap->event_channel > channel_count ||
	    (tap->event_channel && !channels[tap->event_channel - 1]))
		tap->event_channel = 0;
}

void tap_flush(struct tap *tap)
{
	for (size_t i = 0; tap->reader_count && i < TAP_MAX_READERS; i++) {
		if (tap->readers[i].socket)
			send_backlog(&tap->readers[i]);
	}
}

void tap_mark(struct tap *tap, uint64_t sequence, const struct kws_event *event)
{
	tap->marks[sequence % MARKS] = event->sample * SAMPLE_BYTES;
	tap->marked_channels[sequence % MARKS] = tap->event_channel = event->channel;
	tap->last_sequence = sequence;
}

unsigned int tap_get_channel(const struct tap *tap)
{
	return tap->event_channel ?: MAX(tap->suggested_channel, 1);
}

void tap_suggest_channel(struct tap *tap, unsigned int channel)
{
	tap->suggested_channel = channel;
}

uint64_t tap_get_oldest(const struct tap *tap)
{
	return MAX(tap->stream_start, tap->written - MIN(tap->written, RING_BYTES)) / SAMPLE_BYTES;
}

size_t tap_copy(const struct tap *tap, unsigned int channel, uint64_t first, int16_t *samples,
		size_t count)
{
	const uint8_t *ring = channel_rings_get(&tap->rings, channel);
	const uint64_t end = tap->written / SAMPLE_BYTES;

	if (first < tap_get_oldest(tap) || first >= end)
		return 0;
	count = MIN(count, end - first);
	for (size_t i = 0; i < count; i++)
		memcpy(samples + i, ring + (first + i) * SAMPLE_BYTES % RING_BYTES, SAMPLE_BYTES);
	return count;
}

void tap_break(struct tap *tap, bool lost)
{
	tap_flush(tap);
	for (struct reader *reader = tap->readers; tap->reader_count; reader++) {
		if (reader->socket)
			end_stream(reader, !lost && reader->sent == tap->written);
	}
	tap->stream_start = tap->written;
	tap->event_channel = 0;
	channel_rings_clear(&tap->rings);
}

static int find_start(const struct tap *tap, uint64_t sequence, unsigned int lead_ms,
		      uint64_t *start, struct kws_error *error)
{
	uint64_t lead = (uint64_t)lead_ms * (KWS_SAMPLE_RATE / 1000) * SAMPLE_BYTES;
	uint64_t mark = tap->marks[sequence % MARKS];

	if (lead_ms > TAP_MAX_LEAD_MS)
		return kws_fail(error, EINVAL, "a lead of %u ms is past the limit of %d ms",
				lead_ms, TAP_MAX_LEAD_MS);
	if (!sequence) {
		*start = tap->written;
		return lead ? kws_fail(error, EINVAL, "a lead needs an event to count from") : 0;
	}
	if (sequence > tap->last_sequence)
		return kws_fail(error, EINVAL, "there has been no event %" PRIu64, sequence);

	if (tap->last_sequence - sequence < MARKS && mark > tap->stream_start) {
		*start = mark - MIN(lead, mark - tap->stream_start);
		if (tap->written - *start <= RING_BYTES)
			return 0;
	}
	return kws_fail(error, ESTALE,
			"the audio of event %" PRIu64
			" is gone: kwsd keeps %d s, and nothing from before a pause or gap",
			sequence, RING_SECONDS);
}

static struct reader *find_slot(struct tap *tap, const char *client, struct kws_error *error)
{
	struct reader *slot = NULL;
	unsigned int held = 0;

	for (struct reader *reader = tap->readers; reader < tap->readers + TAP_MAX_READERS;
	     reader++) {
		if (!reader->socket)
			slot = slot ?: reader;
		else
			held += strncmp(reader->client, client, sizeof(reader->client) - 1) == 0;
	}
	if (slot && held < TAP_MAX_READERS_A_CLIENT)
		return slot;
	kws_error_set(error, EDQUOT, "the limit is %d audio streams for a client and %d in all",
		      TAP_MAX_READERS_A_CLIENT, TAP_MAX_READERS);
	return NULL;
}

/* Returns the reader's end. */
static int connect_reader(struct reader *reader, sd_event *loop)
{
	int ends[2], r;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;
	r = watch_and_own(loop, &reader->socket, ends[0], EPOLLOUT, on_socket, reader);
	if (r >= 0 && send(ends[1], "", 1, MSG_NOSIGNAL) == 1 && shutdown(ends[1], SHUT_WR) == 0)
		return ends[1];

	r = r < 0 ? r : -errno;
	reader->socket = sd_event_source_disable_unref(reader->socket);
	close(ends[1]);
	return r;
}

int tap_open(struct tap *tap, const char *client, uint64_t sequence, unsigned int lead_ms,
	     uint64_t *start, struct kws_error *error)
{
	struct reader *reader;
	uint64_t first = 0;
	int r = find_start(tap, sequence, lead_ms, &first, error);

	if (r < 0)
		return r;
	reader = find_slot(tap, client, error);
	if (!reader)
		return -EDQUOT;

	*reader = (struct reader){ .tap = tap, .sent = first, .at_event = sequence };
	if (sequence)
		reader->channel = tap->marked_channels[sequence % MARKS];
	snprintf(reader->client, sizeof(reader->client), "%s", client);
	r = connect_reader(reader, tap->loop);
	if (r < 0)
		return kws_fail(error, -r, "cannot make a socket: %m");

	*start = first / SAMPLE_BYTES;
	count_reader(reader, 1);
	send_backlog(reader);
	return r;
}

struct tap *tap_new(sd_event *loop, tap_change_fn on_change, void *userdata,
		    struct kws_error *error)
{
	struct tap *tap = kws_alloc(1, sizeof(*tap), error);

	if (!tap)
		return NULL;
	tap->loop = loop;
	tap->on_change = on_change;
	tap->userdata = userdata;
	return tap;
}

void tap_free(struct tap *tap)
{
	if (!tap)
		return;
	tap_break(tap, false);
	free(tap);
}

unsigned int tap_get_reader_count(const struct tap *tap)
{
	return tap->reader_count;
}

unsigned int tap_get_event_reader_count(const struct tap *tap)
{
	return tap->event_reader_count;
}

uint64_t tap_get_cut_count(const struct tap *tap)
{
	return tap->cut_count;
}
