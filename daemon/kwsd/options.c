// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "log.h"
#include "util/error.h"

#define EXIT_USAGE 2
#define FILE_NAME "kwsd.conf"

enum {
	OPTION_CONFIG = 0x100,
	OPTION_BUS,
	OPTION_VERSION,
	OPTION_OVERRIDE
};

static const struct option flags[] = {
	{ "device", required_argument, NULL, OPTION_OVERRIDE },
	{ "reference-channel", required_argument, NULL, OPTION_OVERRIDE },
	{ "model", required_argument, NULL, OPTION_OVERRIDE },
	{ "keyword", required_argument, NULL, OPTION_OVERRIDE },
	{ "confirmer", required_argument, NULL, OPTION_OVERRIDE },
	{ "verifier", required_argument, NULL, OPTION_OVERRIDE },
	{ "backend", required_argument, NULL, OPTION_OVERRIDE },
	{ "config", required_argument, NULL, OPTION_CONFIG },
	{ "bus", required_argument, NULL, OPTION_BUS },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static const char help[] =
	"Usage: kwsd [OPTION...]\n"
	"\n"
	"Listen for keywords, and publish them on D-Bus as org.kwsd.Spotter1.\n"
	"\n"
	"  --config FILE     read this in place of " KWSD_SYSCONFDIR "/" FILE_NAME ", or of\n"
	"                    ~/.config/" FILE_NAME " on the user bus\n"
	"  --bus BUS         system (the default) or user\n"
	"  --device PCM      the ALSA device, as 'arecord -L' lists it\n"
	"  --reference-channel N\n"
	"                    the channel that carries what the device plays, to cancel it\n"
	"  --model MODEL     commands, wake-words, or a name or file; it may be repeated\n"
	"  --keyword PHRASE  a phrase to listen for, or PHRASE=PHONEMES; it may be repeated.\n"
	"                    Unless a model is set too, only the phrases are heard\n"
	"  --confirmer DIR   the Whisper model that confirms keywords, or none; the default\n"
	"                    is the one that kwsd-confirmer-download has installed\n"
	"  --verifier MODEL  a model that confirms the first model's keywords, or none\n"
	"  --backend NAME    auto (the default), apu, apu-listen or cpu\n"
	"  --version         show the version\n"
	"  -h, --help        show this\n"
	"\n"
	"Flags override the file; kwsd.conf(5) has more settings. SIGHUP reloads it.\n";

__attribute__((noreturn)) static void misused(const char *cause, const char *typed)
{
	log_message(LOG_ERR, "%s '%s'; see 'kwsd --help'", cause, typed);
	exit(EXIT_USAGE);
}

void options_parse(struct options *options, int argc, char **argv)
{
	int option, index;

	while ((option = getopt_long(argc, argv, ":h", flags, &index)) != -1) {
		switch (option) {
		case 'h':
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		case OPTION_VERSION:
			puts("kwsd " KWSD_VERSION);
			exit(EXIT_SUCCESS);
		case OPTION_CONFIG:
			options->config_path = optarg;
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
			if (options->override_count == ARRAY_SIZE(options->overrides))
				misused("there are too many options, from", optarg);
			options->overrides[options->override_count++] =
				(struct override){ flags[index].name, optarg };
		}
	}
	if (optind < argc)
		misused("unexpected argument", argv[optind]);
}

static int read_default(struct config *config, bool user_bus, struct kws_error *error)
{
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
	char path[PATH_MAX];

	if (!user_bus)
		snprintf(path, sizeof(path), KWSD_SYSCONFDIR "/" FILE_NAME);
	else if (folder && folder[0])
		snprintf(path, sizeof(path), "%s/" FILE_NAME, folder);
	else if (home)
		snprintf(path, sizeof(path), "%s/.config/" FILE_NAME, home);
	else
		return 0;

	if (access(path, F_OK) < 0 && errno == ENOENT)
		return 0;
	return config_read(config, path, error);
}

struct config *options_load_config(const struct options *options, struct kws_error *error)
{
	CLEANUP(config_free) struct config *config = config_new(error);

	if (!config)
		return NULL;
	if ((options->config_path ? config_read(config, options->config_path, error) :
				    read_default(config, options->user_bus, error)) < 0)
		return NULL;

	for (size_t i = 0; i < options->override_count; i++) {
		const struct override *flag = &options->overrides[i];

		if (config_set(config, flag->key, flag->value, error) < 0) {
			kws_error_prefix(error, "--%s", flag->key);
			return NULL;
		}
	}
	return TAKE(config);
}
