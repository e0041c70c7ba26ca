// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/recording/input.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"

#define HEAD_BYTES 32
#define TAIL_BYTES ((size_t)65536)

struct input {
	int source;
	uint8_t head[HEAD_BYTES];

	/* The relay's pipe, or -1. Its thread owns the second end and the fields below. */
	int relay[2];
	pthread_t thread;
	int failure;
	size_t used;
	uint8_t passed[4 * TAIL_BYTES];
};

DEFINE_CLEANUP(struct input *, input_free)

ssize_t read_fully(int fd, void *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t count = read(fd, (char *)to + done, size - done);

		if (count < 0)
			return -errno;
		if (count == 0)
			break;
		done += count;
	}
	return done;
}

/* Returns how many bytes were added to those that passed, and 0 once either side has ended. */
static size_t take_more(struct input *input)
{
	struct pollfd ends[] = { { .fd = input->source, .events = POLLIN },
				 { .fd = input->relay[1] } };
	ssize_t count;

	if (input->used > sizeof(input->passed) - TAIL_BYTES) {
		memmove(input->passed, input->passed + input->used - TAIL_BYTES, TAIL_BYTES);
		input->used = TAIL_BYTES;
	}
	if (poll(ends, ARRAY_SIZE(ends), -1) > 0 && ends[1].revents)
		return 0;

	count = read(input->source, input->passed + input->used, TAIL_BYTES);
	if (count < 0) {
		input->failure = errno;
		return 0;
	}
	input->used += count;
	return count;
}

static void *relay(void *userdata)
{
	struct input *input = userdata;
	size_t left = input->used;
	sigset_t signals;

	/* A decoder that gives up early must not kill the program with SIGPIPE. */
	sigfillset(&signals);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	while (left) {
		ssize_t count = write(input->relay[1], input->passed + input->used - left, left);

		if (count < 0)
			break;
		left = left - count ?: take_more(input);
	}
	close(input->relay[1]);
	return NULL;
}

static int start_relay(struct input *input)
{
	ssize_t count = read_fully(input->source, input->head, HEAD_BYTES);
	int r;

	if (count < 0)
		return count;
	memcpy(input->passed, input->head, count);
	input->used = count;
	if (pipe2(input->relay, O_CLOEXEC) < 0)
		return -errno;

	r = pthread_create(&input->thread, NULL, relay, input);
	if (r) {
		close(input->relay[0]);
		close(input->relay[1]);
		input->relay[0] = input->relay[1] = -1;
	}
	return -r;
}

static void stop_relay(struct input *input)
{
	if (input->relay[0] < 0)
		return;
	close(input->relay[0]);
	input->relay[0] = -1;
	pthread_join(input->thread, NULL);
}

static int start(struct input *input, const char *path)
{
	struct stat status;

	input->source = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
						 open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (input->source < 0 || fstat(input->source, &status) < 0)
		return -errno;
	if (!S_ISREG(status.st_mode) || lseek(input->source, 0, SEEK_CUR) != 0)
		return start_relay(input);
	return pread(input->source, input->head, HEAD_BYTES, 0) < 0 ? -errno : 0;
}

struct input *input_open(const char *path, struct kws_error *error)
{
	CLEANUP(input_free) struct input *input = kws_alloc(1, sizeof(*input), error);
	int r;

	if (!input)
		return NULL;
	input->relay[0] = input->relay[1] = -1;
	r = start(input, path);
	if (r < 0) {
		kws_error_set(error, -r, "%m");
		return NULL;
	}
	return TAKE(input);
}

void input_free(struct input *input)
{
	if (!input)
		return;
	stop_relay(input);
	close_at(&input->source);
	free(input);
}

int input_get_fd(const struct input *input)
{
	return input_is_file(input) ? input->source : input->relay[0];
}

bool input_is_file(const struct input *input)
{
	return input->relay[1] < 0;
}

bool input_has_magic(const struct input *input, size_t offset, const char magic[4])
{
	return memcmp(input->head + offset, magic, 4) == 0;
}

int input_finish(struct input *input, const uint8_t **tail, size_t *size, struct kws_error *error)
{
	stop_relay(input);
	if (input_is_file(input)) {
		off_t from = lseek(input->source, 0, SEEK_END) - (off_t)TAIL_BYTES;
		ssize_t count = pread(input->source, input->passed, TAIL_BYTES, MAX(from, 0));

		input->failure = count < 0 ? errno : 0;
		input->used = MAX(count, 0);
	}
	*size = MIN(input->used, TAIL_BYTES);
	*tail = input->passed + input->used - *size;
	return input->failure ? kws_fail(error, input->failure, "%m") : 0;
}
