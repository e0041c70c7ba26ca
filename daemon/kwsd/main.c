// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 *   source -> detector (on the CPU, or offloaded to the APU) -> interface -> bus
 *         \-> tap -> OpenAudio's readers
 *
 * The listener holds these parts together, and the spotter reloads and pauses it. All of it runs on
 * one event loop, except the calls on a sound device, which source/reader.c makes in a thread, and
 * the slow work of jobs.c.
 */
#include <malloc.h>
#include <systemd/sd-daemon.h>

#include "bus.h"
#include "interface.h"
#include "log.h"
#include "loop.h"
#include "source/pcm.h"
#include "source/reader.h"
#include "supervision.h"
#include "util/error.h"

struct daemon {
	struct spotter *spotter;
	struct reloader *reloader;
	struct bus *bus;
};

static void on_event(const struct kws_event *event, uint64_t sequence, uint64_t time,
		     void *userdata)
{
	struct daemon *daemon = userdata;
	sd_bus *outlet = bus_get_outlet(daemon->bus);
	const char *owner = listener_get_owner(spotter_get_listener(daemon->spotter), event);

	if (!outlet || interface_emit_event(outlet, event, sequence, time, owner) < 0)
		log_limited(LOG_WARNING, "an event was lost: the bus is not taking messages");
}

static void on_change(enum status_change change, void *userdata)
{
	struct daemon *daemon = userdata;
	sd_bus *outlet = bus_get_outlet(daemon->bus);

	supervision_note_change(daemon->spotter, change);
	if (outlet)
		interface_emit_change(outlet, change);
}

static int on_hangup(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata)
{
	struct daemon *daemon = userdata;

	reloader_ask(daemon->reloader);
	return 0;
}

static int run(const struct options *options, struct kws_error *error)
{
	CLEANUP(sd_event_unref) sd_event *loop = NULL;
	CLEANUP(spotter_free) struct spotter *spotter = NULL;
	CLEANUP(reloader_free) struct reloader *reloader = NULL;
	CLEANUP(bus_free) struct bus *bus = NULL;
	struct daemon daemon;
	int r = loop_new(&loop, on_hangup, &daemon, error);

	if (r < 0)
		return r;
	spotter = spotter_new(loop, options, error);
	if (spotter)
		reloader = reloader_new(loop, spotter, error);
	if (reloader)
		bus = bus_new(loop, spotter, reloader, options->user_bus, error);
	if (!bus)
		return -EINVAL;

	daemon = (struct daemon){ spotter, reloader, bus };
	r = spotter_start(spotter, &(struct spotter_observer){ on_event, on_change, &daemon },
			  error);
	if (r < 0)
		return r;

	sd_notify(false, "READY=1");
	r = sd_event_loop(loop);
	sd_notify(false, "STOPPING=1\nSTATUS=");
	return r < 0 ? kws_fail(error, -r, "the event loop failed: %m") : 0;
}

int main(int argc, char **argv)
{
	struct options options;
	struct kws_error error;
	int status;

	/*
	 * Large blocks then return to the system when freed, so a reload leaves nothing behind.
	 * Smaller ones would waste too much by being rounded up to pages.
	 */
	mallopt(M_MMAP_THRESHOLD, 64 * 1024);
	mallopt(M_ARENA_MAX, 1);
	pcm_prepare_environment();
	options_parse(&options, argc, argv);
	status = run(&options, &error) < 0 ? supervision_fail(&error) : EXIT_SUCCESS;
	kws_flags_clear(&options.flags);

	/* The libraries' destructors would wait for a thread that hangs in one of them. */
	if (!readers_wait(NULL, 0))
		_exit(status);
	return status;
}
