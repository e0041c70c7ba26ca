// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The detector itself sees that no window is lost when the APU fails. What is left to do here is to
 * stop sending to an APU that fails, and to return to it less eagerly each time.
 */
#include "offload.h"

#include <stdio.h>
#include <string.h>

#include "apu-device.h"
#include "apu/clock.h"
#include "loop.h"
#include "util/error.h"

#define WINDOWS_PER_SECOND ((double)KWS_SAMPLE_RATE / KWS_STEP_SAMPLES)
#define RETRY_LEAST SECOND
#define RETRY_MOST (60 * SECOND)

struct offload {
	sd_event *loop;
	struct kws_detector *detector;
	offload_change_fn on_change;
	void *userdata;

	struct apu_watch *watch;
	sd_event_source *results; /* NULL while the CPU does it all */
	char path[APU_PATH_SIZE];
	struct kws_error reason;
	char warning[256];

	sd_event_source *timer;
	uint64_t retry_delay, attached_at;
	uint64_t shunned_until; /* the APU is not used before then, even if it recovers */
};

static void detach(struct offload *offload)
{
	if (!offload->results)
		return;
	offload->results = sd_event_source_disable_unref(offload->results);
	kws_detector_detach_apu(offload->detector);
}

static void fall_back(struct offload *offload, const struct kws_error *reason)
{
	uint64_t now = now_usec();

	detach(offload);
	offload->reason = *reason;
	if (now - offload->attached_at > RETRY_MOST)
		offload->retry_delay = 0;
	timer_start(offload->timer, back_off(&offload->retry_delay, RETRY_LEAST, RETRY_MOST));
	offload->shunned_until = now + offload->retry_delay;
	offload->on_change(true, offload->userdata);
}

void offload_dispatch(struct offload *offload)
{
	struct kws_error error;

	if (offload->results && kws_detector_dispatch(offload->detector, false, &error) < 0)
		fall_back(offload, &error);
}

static int on_results(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	struct offload *offload = userdata;
	struct kws_error error;

	offload_dispatch(offload);
	if (offload->results && ready & (EPOLLERR | EPOLLHUP)) {
		kws_error_set(&error, EIO, "%s is dead or gone", offload->path);
		fall_back(offload, &error);
	}
	return 0;
}

static int attach_to(const char *path, void *detector, struct kws_error *error)
{
	return kws_detector_attach_apu(detector, path, error);
}

static void check_clock(struct offload *offload, int fd)
{
	uint64_t hz = kws_apu_read_clock(fd);
	double windows = kws_apu_jobs_per_second(hz);

	offload->warning[0] = '\0';
	if (hz && windows < WINDOWS_PER_SECOND)
		snprintf(
			offload->warning, sizeof(offload->warning),
			"The APU's clock, %g MHz, is too low for every window: it judges at most %.1f of the %g a second, and the CPU the rest. Have boot firmware raise it to 72 MHz.",
			(double)hz / 1e6, windows, WINDOWS_PER_SECOND);
}

static int attach(struct offload *offload, struct kws_error *error)
{
	int r = apu_try_each(attach_to, offload->detector, offload->path, error);

	if (r < 0)
		return r;
	check_clock(offload, r);
	r = sd_event_add_io(offload->loop, &offload->results, r, EPOLLIN, on_results, offload);
	if (r < 0) {
		kws_detector_detach_apu(offload->detector);
		return kws_fail(error, -r, "%s: cannot poll it: %m", offload->path);
	}
	offload->attached_at = now_usec();
	return 0;
}

static void try_apu(struct offload *offload)
{
	int r = attach(offload, &offload->reason);

	/* With no device at all there is nothing to try until udev brings one. */
	if (r < 0 && r != -ENODEV)
		timer_start(offload->timer,
			    back_off(&offload->retry_delay, RETRY_LEAST, RETRY_MOST));
}

static int on_timer(sd_event_source *source, uint64_t time, void *userdata)
{
	struct offload *offload = userdata;
	struct kws_error before = offload->reason;

	try_apu(offload);
	if (offload->results || strcmp(before.message, offload->reason.message) != 0)
		offload->on_change(false, offload->userdata);
	return 0;
}

static void on_news(enum apu_news news, const char *path, const char *reason, void *userdata)
{
	struct offload *offload = userdata;
	uint64_t now = now_usec();
	struct kws_error error;

	if (!offload->results) {
		if (news == APU_ARRIVED)
			offload->retry_delay = offload->shunned_until = 0;
		timer_start(offload->timer, MAX(offload->shunned_until, now) - now);
	} else if (news == APU_FAILED && strcmp(path, offload->path) == 0) {
		kws_error_set(&error, EIO, "%s: %s", path, reason);
		fall_back(offload, &error);
	}
}

static bool has_apu_model(const struct kws_runtime *runtime)
{
	const struct kws_model *model;

	for (unsigned int i = 0; (model = kws_runtime_get_model(runtime, i)); i++) {
		if (kws_model_fits_apu(model))
			return true;
	}
	return false;
}

struct offload *offload_new(sd_event *loop, const struct kws_runtime *runtime,
			    struct kws_detector *detector, offload_change_fn on_change,
			    void *userdata, struct kws_error *error)
{
	CLEANUP(offload_free) struct offload *offload = kws_alloc(1, sizeof(*offload), error);
	int backend = kws_runtime_get_config(runtime)->backend;

	if (!offload)
		return NULL;
	offload->loop = loop;
	offload->detector = detector;
	offload->on_change = on_change;
	offload->userdata = userdata;

	if (backend == KWS_BACKEND_CPU) {
		kws_error_set(&offload->reason, EPERM, "the backend is set to cpu");
	} else if (!has_apu_model(runtime)) {
		kws_error_set(
			&offload->reason, ENOEXEC,
			"the APU runs only the APU model, as an APUM file, and that is not in use");
	} else {
		offload->watch = apu_watch_new(loop, on_news, offload, error);
		if (!offload->watch ||
		    timer_new(loop, &offload->timer, on_timer, offload, error) < 0)
			return NULL;
		try_apu(offload);
	}

	if (backend == KWS_BACKEND_APU && !offload->results) {
		kws_error_set(error, offload->reason.code, "backend apu: %s",
			      offload->reason.message);
		return NULL;
	}
	return TAKE(offload);
}

void offload_free(struct offload *offload)
{
	if (!offload)
		return;
	detach(offload);
	apu_watch_free(offload->watch);
	sd_event_source_disable_unref(offload->timer);
	free(offload);
}

enum kws_backend offload_get_backend(const struct offload *offload)
{
	return offload->results ? KWS_BACKEND_APU : KWS_BACKEND_CPU;
}

const char *offload_get_reason(const struct offload *offload)
{
	return offload->results ? "" : offload->reason.message;
}

const char *offload_get_warning(const struct offload *offload)
{
	return offload->results && offload->warning[0] ? offload->warning : NULL;
}
