// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "apu/jobs.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

#include "driver/apu/image.h"
#include "apu/clock.h"
#include "uapi/retrosoc_apu.h"
#include "util/error.h"

/* An unknown clock is taken for the slowest, which is that after reset. */
#define RESET_CLOCK_HZ 24000000

DEFINE_CLEANUP(struct kws_apu *, kws_apu_free)

static int check_ready(int fd, const char *path, bool for_jobs, struct kws_error *error)
{
	struct retrosoc_apu_info info = { 0 };

	if (ioctl(fd, RETROSOC_APU_IOC_INFO, &info) < 0)
		return kws_fail(error, errno, "%s: does not answer as an APU: %m", path);

	if (info.state == RETROSOC_APU_STATE_UNPROVISIONED)
		return kws_fail(error, ENXIO, "%s has no firmware: %s", path, info.reason);
	if (info.state == RETROSOC_APU_STATE_RECOVERING)
		return kws_fail(error, EAGAIN, "%s is recovering: %s", path, info.reason);
	if (info.state != RETROSOC_APU_STATE_READY)
		return kws_fail(error, EIO, "%s is dead: %s", path, info.reason);
	if (info.model_crc != APUM_CRC)
		return kws_fail(error, ENOEXEC, "%s holds another model", path);
	if (for_jobs && info.flags & RETROSOC_APU_INFO_LISTENING)
		return kws_fail(error, EBUSY, "%s is busy listening to I2S", path);
	return 0;
}

static int open_checked(const char *path, bool for_jobs, struct kws_error *error)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), r;

	if (fd < 0)
		return kws_fail(error, errno, "%s: %m", path);
	r = check_ready(fd, path, for_jobs, error);
	if (r < 0)
		close(fd);
	return r ?: fd;
}

int kws_apu_open_ready(const char *path, struct kws_error *error)
{
	return open_checked(path, false, error);
}

struct kws_apu *kws_apu_open(const char *path, struct kws_error *error)
{
	size_t path_size = strlen(path) + 1;
	CLEANUP(kws_apu_free) struct kws_apu *apu = kws_alloc(1, sizeof(*apu) + path_size, error);

	if (!apu)
		return NULL;
	memcpy(apu->path, path, path_size);
	apu->fd = open_checked(path, true, error);
	if (apu->fd < 0)
		return NULL;
	apu->job_samples =
		(int64_t)(KWS_SAMPLE_RATE /
			  kws_apu_jobs_per_second(kws_apu_read_clock(apu->fd) ?: RESET_CLOCK_HZ));
	return TAKE(apu);
}

void kws_apu_free(struct kws_apu *apu)
{
	if (apu)
		close_at(&apu->fd);
	free(apu);
}

int kws_apu_submit(struct kws_apu *apu, const int16_t window[KWS_WINDOW_SAMPLES], uint64_t cookie,
		   struct kws_error *error)
{
	struct retrosoc_apu_submit job = {
		.pcm = (uintptr_t)window,
		.cookie = cookie,
		.pcm_bytes = RETROSOC_APU_WINDOW_BYTES,
	};

	if (TEMP_FAILURE_RETRY(ioctl(apu->fd, RETROSOC_APU_IOC_SUBMIT, &job)) < 0)
		return kws_fail(error, errno, "%s: a job was refused: %m", apu->path);
	apu->in_flight++;
	return 0;
}

int kws_apu_collect(struct kws_apu *apu, bool wait, struct kws_apu_result *result,
		    struct kws_error *error)
{
	struct pollfd ready = { .fd = apu->fd, .events = POLLIN };
	struct retrosoc_apu_event event;
	ssize_t size;

	/* The driver ends every job, by a timeout if need be, so this wait needs none. */
	do {
		size = read(apu->fd, &event, sizeof(event));
		if (size < 0 && (errno == EAGAIN || errno == EINTR)) {
			if (!wait)
				return 0;
			poll(&ready, 1, -1);
		} else if (size != sizeof(event)) {
			apu->in_flight = 0;
			return kws_fail(error, size < 0 ? errno : EIO, "%s: %m", apu->path);
		}
	} while (size < 0 || event.type != RETROSOC_APU_EVENT_JOB);

	apu->in_flight--;
	if (event.error || event.class_id >= RETROSOC_APU_CLASSES)
		return kws_fail(error, event.error ?: EPROTO, "%s: a job failed: %m", apu->path);

	*result = (struct kws_apu_result){ event.cookie, event.class_id, event.confidence };
	return 1;
}
