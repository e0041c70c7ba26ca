// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "loop.h"

#include <signal.h>
#include <time.h>

#include "util/error.h"

#define ACCURACY (10 * MILLISECOND)

int loop_new(sd_event **loop, sd_event_signal_handler_t on_hangup, void *userdata,
	     struct kws_error *error)
{
	sigset_t handled;
	int r;

	sigemptyset(&handled);
	sigaddset(&handled, SIGTERM);
	sigaddset(&handled, SIGINT);
	if (on_hangup)
		sigaddset(&handled, SIGHUP);
	sigprocmask(SIG_SETMASK, &handled, NULL);
	signal(SIGPIPE, SIG_IGN);

	r = sd_event_new(loop);
	if (r >= 0)
		r = sd_event_add_signal(*loop, NULL, SIGTERM, NULL, NULL);
	if (r >= 0)
		r = sd_event_add_signal(*loop, NULL, SIGINT, NULL, NULL);
	if (r >= 0 && on_hangup)
		r = sd_event_add_signal(*loop, NULL, SIGHUP, on_hangup, userdata);
	if (r >= 0)
		r = sd_event_set_watchdog(*loop, true);
	return r < 0 ? kws_fail(error, -r, "cannot make the event loop: %m") : 0;
}

uint64_t now_usec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

int timer_new(sd_event *loop, sd_event_source **timer, sd_event_time_handler_t on_expiry,
	      void *userdata, struct kws_error *error)
{
	int r = sd_event_add_time(loop, timer, CLOCK_MONOTONIC, 0, ACCURACY, on_expiry, userdata);

	if (r < 0)
		return kws_fail(error, -r, "cannot make a timer: %m");
	timer_stop(*timer);
	return 0;
}

void timer_start(sd_event_source *timer, uint64_t delay)
{
	sd_event_source_set_time(timer, now_usec() + delay);
	sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}

void timer_stop(sd_event_source *timer)
{
	sd_event_source_set_enabled(timer, SD_EVENT_OFF);
}

uint64_t back_off(uint64_t *delay, uint64_t least, uint64_t most)
{
	*delay = CLAMP(*delay * 2, least, most);
	return *delay;
}

int watch_and_own(sd_event *loop, sd_event_source **source, int fd, uint32_t events,
		  sd_event_io_handler_t on_ready, void *userdata)
{
	int r = sd_event_add_io(loop, source, fd, events, on_ready, userdata);

	if (r >= 0)
		return sd_event_source_set_io_fd_own(*source, true);
	close(fd);
	return r;
}
