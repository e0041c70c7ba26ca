// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/options.h"

#include <getopt.h>
#include <stdio.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"
#include "util/settings.h"
#include "daemon/wyoming/model-folder.h"
#include "daemon/wyoming/sockets.h"

#define DEFAULT_CONFIG KWSD_SYSCONFDIR "/kwsd.conf"
#define DAY (24 * 60 * 60)
#define MOST_CONNECTIONS 100000

enum {
	OPTION_HELP = 'h',
	OPTION_CONFIG = 0x100,
	OPTION_DEBUG,
	OPTION_IDLE_TIMEOUT,
	OPTION_MAX_CONNECTIONS,
	OPTION_MODEL_FOLDER,
	OPTION_PRELOAD_MODEL,
	OPTION_REFRACTORY,
	OPTION_SETTING, /* overrides the key of its name */
	OPTION_TRIGGER_LEVEL,
	OPTION_URI,
	OPTION_VERSION,
	OPTION_ZEROCONF,
};

static const struct option flags[] = {
	{ "config", required_argument, NULL, OPTION_CONFIG },
	{ "confirmer", required_argument, NULL, OPTION_SETTING },
	{ "custom-model-dir", required_argument, NULL, OPTION_MODEL_FOLDER },
	{ "debug", no_argument, NULL, OPTION_DEBUG },
	{ "help", no_argument, NULL, OPTION_HELP },
	{ "idle-timeout", required_argument, NULL, OPTION_IDLE_TIMEOUT },
	{ "keyword", required_argument, NULL, OPTION_SETTING },
	{ "max-connections", required_argument, NULL, OPTION_MAX_CONNECTIONS },
	{ "model", required_argument, NULL, OPTION_SETTING },
	{ "preload-model", required_argument, NULL, OPTION_PRELOAD_MODEL },
	{ "refractory-seconds", required_argument, NULL, OPTION_REFRACTORY },
	{ "threshold", required_argument, NULL, OPTION_SETTING },
	{ "trigger-level", required_argument, NULL, OPTION_TRIGGER_LEVEL },
	{ "uri", required_argument, NULL, OPTION_URI },
	{ "verifier", required_argument, NULL, OPTION_SETTING },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "zeroconf", optional_argument, NULL, OPTION_ZEROCONF },
	{ 0 },
};

static const char help[] =
	"Usage: kwsd-wyoming [OPTION...]\n"
	"\n"
	"Serve wake words to Home Assistant and other clients of the Wyoming protocol.\n"
	"\n"
	"  --uri URI               tcp://HOST:PORT or unix://PATH; by default " DEFAULT_URI "\n"
	"  --config FILE           read this in place of " DEFAULT_CONFIG "\n"
	"  --keyword PHRASE        a phrase to listen for, or PHRASE=PHONEMES; may be repeated\n"
	"  --confirmer DIR|none    the Whisper model that confirms keywords\n"
	"  --model MODEL           commands, wake-words, or a model's name or file; may be repeated\n"
	"  --custom-model-dir DIR  use every model in this folder; may be repeated\n"
	"  --verifier MODEL        a second model that confirms the first one's keywords, or none\n"
	"  --threshold VALUE       the confidence that every keyword needs, from 0 to 1\n"
	"  --trigger-level N       windows in a row that must hold a keyword\n"
	"  --refractory-seconds S  do not report a keyword again for so long\n"
	"  --preload-model NAME    no effect: every model is loaded at the start\n"
	"  --zeroconf [NAME]       announce the service through Avahi\n"
	"  --max-connections N     by default 1024\n"
	"  --idle-timeout S        drop a client that is silent for so long; by default 600\n"
	"  --debug                 log connections and keywords\n"
	"  --version               show the version\n"
	"  -h, --help              show this\n"
	"\n"
	"The protocol has no authentication. kwsd-wyoming(8) has the details.\n";

__attribute__((noreturn)) static void misused(const char *cause, const char *typed)
{
	log_message(LOG_ERR, "%s '%s'; see 'kwsd-wyoming --help'", cause, typed);
	exit(EXIT_USAGE);
}

__attribute__((noreturn)) static void refuse_value(int flag, const struct kws_error *error)
{
	log_message(LOG_ERR, "--%s: %s", flags[flag].name, error->message);
	exit(EXIT_USAGE);
}

static double parse_seconds(int flag, const char *typed, double least)
{
	struct kws_error error;
	double seconds;

	if (kws_parse_seconds(typed, least, DAY, &seconds, &error) < 0)
		refuse_value(flag, &error);
	return seconds;
}

static long parse_connections(int flag, const char *typed)
{
	struct kws_error error;
	long count;

	if (kws_parse_integer(typed, 1, MOST_CONNECTIONS, &count, &error) < 0)
		refuse_value(flag, &error);
	return count;
}

/* As getopt_long(), but --zeroconf may have its name as the next word, as Python allows. */
static int next_option(int argc, char **argv, int *flag)
{
	int option = getopt_long(argc, argv, "+:h", flags, flag);

	if (option == OPTION_ZEROCONF && !optarg && optind < argc && argv[optind][0] != '-')
		optarg = argv[optind++];
	return option;
}

void options_parse(struct options *options, int argc, char **argv)
{
	struct service_settings *settings = &options->settings;
	int option, flag, word = optind;

	*options = (struct options){ .settings = { .max_connections = 1024, .idle_seconds = 600 } };
	for (; (option = next_option(argc, argv, &flag)) != -1; word = optind) {
		const char *typed = optarg ?: "";

		switch (option) {
		case OPTION_HELP:
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		case OPTION_VERSION:
			puts("kwsd-wyoming " KWSD_VERSION);
			exit(EXIT_SUCCESS);
		case OPTION_CONFIG:
			options->config_path = optarg;
			break;
		case OPTION_URI:
			options->uri = optarg;
			break;
		case OPTION_ZEROCONF:
			options->zeroconf = typed;
			break;
		case OPTION_DEBUG:
			settings->debug = true;
			break;
		case OPTION_IDLE_TIMEOUT:
			settings->idle_seconds = parse_seconds(flag, typed, 1);
			break;
		case OPTION_MAX_CONNECTIONS:
			settings->max_connections = parse_connections(flag, typed);
			break;
		case OPTION_REFRACTORY:
			settings->refractory_seconds = parse_seconds(flag, typed, 0);
			break;
		case ':':
			misused("a value is missing after", argv[word]);
		case '?':
			misused("unknown option", argv[word]);
		}
	}
	if (optind < argc)
		misused("unexpected argument", argv[optind]);
}

struct config *options_load_config(const struct options *options, int argc, char **argv,
				   struct kws_error *error)
{
	CLEANUP(config_free) struct config *config = config_new(error);
	bool has_file =
		options->config_path || access(DEFAULT_CONFIG, F_OK) == 0 || errno != ENOENT;
	int option, flag, r = 0;

	if (!config ||
	    (has_file && config_read(config, options->config_path ?: DEFAULT_CONFIG, error) < 0))
		return NULL;

	optind = 0;
	while ((option = next_option(argc, argv, &flag)) != -1) {
		if (option == OPTION_SETTING)
			r = config_set(config, flags[flag].name, optarg, error);
		else if (option == OPTION_TRIGGER_LEVEL)
			r = config_set(config, "debounce", optarg, error);
		else if (option == OPTION_MODEL_FOLDER)
			r = model_folder_add(config, optarg, error);
		if (r < 0) {
			kws_error_prefix(error, "--%s", flags[flag].name);
			return NULL;
		}
	}
	return TAKE(config);
}
