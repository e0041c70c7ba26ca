// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "options.h"

#include <stdio.h>
#include <string.h>

#include "log.h"

#define EXIT_USAGE 2
#define FILE_NAME "kwsd.conf"

enum {
	OPTION_CONFIG = 0x100,
	OPTION_BUS,
	OPTION_VERSION,
};

static const struct option own_flags[] = {
	{ "config", required_argument, NULL, OPTION_CONFIG },
	{ "bus", required_argument, NULL, OPTION_BUS },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static const char help_start[] =
	"Usage: kwsd [OPTION...]\n"
	"\n"
	"Listen for keywords, and publish them on D-Bus as org.kwsd.Spotter1.\n"
	"\n"
	"  --config FILE           read this in place of " KWSD_SYSCONFDIR "/" FILE_NAME ",\n"
	"                          or of ~/.config/" FILE_NAME " on the user bus\n"
	"  --bus BUS               system (the default) or user\n";
static const char help_end[] =
	"  --version               show the version\n"
	"  -h, --help              show this\n"
	"\n"
	"Flags override the file; kwsd.conf(5) has more settings. SIGHUP reloads it.\n";

__attribute__((noreturn)) static void misused(const char *cause, const char *typed)
{
	log_message(LOG_ERR, "%s '%s'; see 'kwsd --help'", cause, typed);
	exit(EXIT_USAGE);
}

void options_parse(struct options *options, int argc, char **argv)
{
	struct option flags[KWS_MAX_FLAGS];
	char help[KWS_FLAGS_HELP_SIZE];
	struct kws_error error;
	int option;

	*options = (struct options){ .flags.program = KWS_IN_KWSD };
	kws_flags_list(&options->flags, own_flags, flags);
	while ((option = getopt_long(argc, argv, ":h", flags, NULL)) != -1) {
		switch (option) {
		case 'h':
			fputs(kws_flags_describe(&options->flags, help_start, help_end, help),
			      stdout);
			exit(EXIT_SUCCESS);
		case OPTION_VERSION:
			puts("kwsd " KWSD_VERSION);
			exit(EXIT_SUCCESS);
		case OPTION_CONFIG:
			options->flags.file = optarg;
			break;
		case OPTION_BUS:
			options->user_bus = strcmp(optarg, "user") == 0;
			if (!options->user_bus && strcmp(optarg, "system") != 0)
				misused("--bus takes system or user, not", optarg);
			break;
		case ':':
			misused("a value is missing after", argv[optind - 1]);
		case '?':
			misused("unknown option", optopt && optopt < OPTION_CONFIG ?
							  (char[]){ '-', optopt, '\0' } :
							  argv[optind - 1]);
		default:
			if (kws_flags_take(&options->flags, option, optarg, &error) < 0)
				misused("there are too many options, from", optarg);
		}
	}
	if (optind < argc)
		misused("unexpected argument", argv[optind]);
}

struct kws_config *options_load_config(const struct options *options, struct kws_error *error)
{
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
	char path[PATH_MAX] = "";

	if (!options->user_bus)
		snprintf(path, sizeof(path), KWSD_SYSCONFDIR "/" FILE_NAME);
	else if (folder && folder[0])
		snprintf(path, sizeof(path), "%s/" FILE_NAME, folder);
	else if (home)
		snprintf(path, sizeof(path), "%s/.config/" FILE_NAME, home);
	return kws_flags_load(&options->flags, path[0] ? path : NULL, error);
}
