// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl on. One command runs at a time, so "lights on" and "lights off" keep their order. */
#include <ctype.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"
#include "watch.h"

#define MAX_WAITING 4
#define SLOT_PREFIX "KWS_SLOT_"

struct runner {
	char **command;
	bool as_json;
	json_t *events; /* the first is that of the command that runs */
};

static bool is_program(const char *path)
{
	struct stat status;

	return access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A wrong name should show now, and not when someone speaks. */
static bool can_run(const char *name)
{
	CLEANUP(free) char *folders = strdup(getenv("PATH") ?: "/bin:/usr/bin");
	char path[PATH_MAX], *rest = folders, *folder;

	if (strchr(name, '/'))
		return is_program(name);
	while ((folder = strsep(&rest, ":"))) {
		snprintf(path, sizeof(path), "%s/%s", folder[0] ? folder : ".", name);
		if (is_program(path))
			return true;
	}
	return false;
}

/* An earlier event's slot must not pass for one of the next. */
static int forget_slots(void)
{
	for (char **entry = environ; *entry;) {
		CLEANUP(free) char *name = NULL;

		if (strncmp(*entry, SLOT_PREFIX, strlen(SLOT_PREFIX)) != 0 ||
		    !strchr(*entry, '=')) {
			entry++;
			continue;
		}
		name = strndup(*entry, strcspn(*entry, "="));
		if (!name || unsetenv(name) < 0)
			return -1;
		entry = environ;
	}
	return 0;
}

static int export_slot(const char *name, const json_t *value)
{
	CLEANUP(free) char *text = slot_to_text(value);
	char variable[256];

	snprintf(variable, sizeof(variable), SLOT_PREFIX "%s", name);
	for (char *letter = variable; *letter; letter++)
		*letter = isascii(*letter) && isalnum(*letter) ? toupper(*letter) : '_';
	return text ? setenv(variable, text, true) : -1;
}

static int export_meaning(const json_t *event)
{
	const char *name;
	json_t *value;

	if (forget_slots() < 0)
		return -1;
	json_object_foreach(json_object_get(event, "slots"), name, value) {
		if (export_slot(name, value) < 0)
			return -1;
	}
	return setenv("KWS_INTENT", json_member_text(event, "intent"), true);
}

static int export_event(const json_t *event)
{
	char confidence[32], sequence[32];

	snprintf(confidence, sizeof(confidence), "%.3f", json_member_number(event, "confidence"));
	snprintf(sequence, sizeof(sequence), "%.0f", json_member_number(event, "sequence"));
	if (setenv("KWS_KEYWORD", json_member_text(event, "keyword"), true) < 0 ||
	    setenv("KWS_CONFIDENCE", confidence, true) < 0)
		return -1;
	return setenv("KWS_SEQUENCE", sequence, true);
}

/* Returns a positive errno, as posix_spawn() does. */
static int start_command(char **command, const json_t *event, pid_t *pid)
{
	posix_spawnattr_t attributes;
	sigset_t mask;
	int r;

	if (export_event(event) < 0 || export_meaning(event) < 0)
		return errno;
	sigprocmask(SIG_BLOCK, NULL, &mask);
	sigdelset(&mask, SIGCHLD);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &mask);
	r = posix_spawnp(pid, command[0], NULL, &attributes, command, environ);
	posix_spawnattr_destroy(&attributes);
	return r;
}

/* @status is taken. */
static void print_outcome(const struct runner *runner, json_t *event, json_t *status)
{
	json_object_set_new(event, "status", status);
	if (runner->as_json)
		print_json(json_incref(event));
}

static void run_first(struct runner *runner, sd_event *loop);

static int on_end(sd_event_source *source, const siginfo_t *info, void *userdata)
{
	int status = info->si_status + (info->si_code == CLD_EXITED ? 0 : 128);
	struct runner *runner = userdata;

	if (status)
		report("%s ended with status %d", runner->command[0], status);
	print_outcome(runner, json_array_get(runner->events, 0), json_integer(status));
	json_array_remove(runner->events, 0);
	run_first(runner, sd_event_source_get_event(source));
	sd_event_source_unref(source);
	return 0;
}

static void run_first(struct runner *runner, sd_event *loop)
{
	json_t *event;

	while ((event = json_array_get(runner->events, 0))) {
		sd_event_source *end;
		pid_t pid = 0;
		int r = start_command(runner->command, event, &pid);

		if (!r) {
			r = sd_event_add_child(loop, &end, pid, WEXITED, on_end, runner);
			if (r < 0)
				sd_event_exit(loop, report("cannot follow %s: %s",
							   runner->command[0], strerror(-r)));
			return;
		}
		report("cannot run %s: %s", runner->command[0], strerror(r));
		print_outcome(runner, event, json_null());
		json_array_remove(runner->events, 0);
	}
}

static void on_event(json_t *event, sd_bus *bus, void *userdata)
{
	struct runner *runner = userdata;

	if (json_array_size(runner->events) > MAX_WAITING) {
		report("an event was dropped: %s still runs, and %d more wait", runner->command[0],
		       MAX_WAITING);
		print_outcome(runner, event, json_null());
	} else if (json_array_append(runner->events, event) == 0 &&
		   json_array_size(runner->events) == 1) {
		run_first(runner, sd_bus_get_event(bus));
	}
}

static int run_on(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { OPTION_BUS, OPTION_JSON, OPTIONS_INTENTS, { 0 } };
	struct runner runner = { 0 };
	struct watch_settings settings = { BUS_EITHER, .acts = true, .on_event = on_event,
					   .userdata = &runner };
	int own = 1, option, status;
	sigset_t children;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	while ((option = command_next_option(command, own, argv, options)) != -1) {
		if (option == 'b')
			settings.bus = parse_bus(command, optarg);
		else if (!intents_take_option(&settings.intents, command, option, optarg))
			runner.as_json = true;
	}
	if ((optind >= own && !intents_are_wanted(&settings.intents)) || own + 1 >= argc)
		return command_misused(command, "expected a phrase, then -- and a command");
	settings.keywords = argv + optind;
	settings.keyword_count = own - optind;
	runner.command = argv + own + 1;
	if (!can_run(runner.command[0]))
		return report("there is no program '%s'; for a line of shell, use: sh -c 'LINE'",
			      runner.command[0]);

	/* sd-event needs SIGCHLD blocked, and not ignored. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);

	runner.events = json_array();
	status = watch_run(&settings);
	json_decref(runner.events);
	return status;
}

const struct command command_on = {
	.name = "on",
	.arguments = "[OPTION...] [PHRASE...] -- COMMAND [ARGUMENT...]",
	.summary = "Run a command each time that one of the phrases is said",
	.help = HELP_PHRASES
	"\n"
	"The command runs without a shell, with KWS_KEYWORD, KWS_CONFIDENCE and\n"
	"KWS_SEQUENCE in its environment. A sentence adds KWS_INTENT, and KWS_SLOT_NAME\n"
	"for each slot. One runs at a time. Up to 4 events wait for it, and more are\n"
	"dropped.\n\n" HELP_BUS
	"  --json       print each event with its command's exit status\n" HELP_INTENTS,
	.run = run_on,
};
