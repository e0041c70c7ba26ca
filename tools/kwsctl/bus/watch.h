/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Follows kwsd's events, from before it has started and across its restarts. */
#ifndef KWSCTL_WATCH_H
#define KWSCTL_WATCH_H

#include <systemd/sd-event.h>

#include "intents.h"

/* As timeout(1). */
#define EXIT_TIMED_OUT 124
#define WATCH_MAX_TIMEOUT 1e9

/* clang-format off */
#define OPTION_TIMEOUT { "timeout", required_argument, NULL, 't' }
/* clang-format on */
#define HELP_PHRASES                                                                      \
	"Put a phrase of several words in quotes. If kwsd lacks it, it is added for as\n" \
	"long as this runs. This waits for kwsd to start, and outlives its restart.\n"
#define HELP_TIMEOUT \
	"  --timeout S  give up after S seconds without the keyword, with exit status 124\n"

struct watch_settings {
	enum bus_choice bus;
	char **keywords; /* with no intents either, none means all */
	size_t keyword_count;
	struct intents intents;
	/* Have kwsd listen for the keywords, and pass on a word that two keywords hear only once.
	 */
	bool acts;
	double timeout; /* seconds, or 0 */

	/* @event is as 'monitor --json' prints it. End the watch with sd_event_exit() on @bus's
	 * loop. */
	void (*on_event)(json_t *event, sd_bus *bus, void *userdata);
	void *userdata;
};

/* Returns the exit status, and has reported any error. */
int watch_run(const struct watch_settings *settings);

/* A positive number of seconds, up to @most. Exits on bad usage. */
double parse_seconds(const struct command *command, const char *option, const char *value,
		     double most);

#endif
