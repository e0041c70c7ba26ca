// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/options.h"

#include <stdio.h>
#include <string.h>

#include "daemon/kwsd/log.h"
#include "model/model.h"
#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"
#include "daemon/wyoming/model-folder.h"
#include "daemon/wyoming/sockets.h"

#define DEFAULT_CONFIG KWSD_SYSCONFDIR "/kwsd.conf"
#define DEFAULT_MODEL "wake-words"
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
	OPTION_URI,
	OPTION_VERSION,
	OPTION_ZEROCONF,
};

static const struct option own_flags[] = {
	{ "config", required_argument, NULL, OPTION_CONFIG },
	{ "custom-model-dir", required_argument, NULL, OPTION_MODEL_FOLDER },
	{ "debug", no_argument, NULL, OPTION_DEBUG },
	{ "help", no_argument, NULL, OPTION_HELP },
	{ "idle-timeout", required_argument, NULL, OPTION_IDLE_TIMEOUT },
	{ "max-connections", required_argument, NULL, OPTION_MAX_CONNECTIONS },
	{ "preload-model", required_argument, NULL, OPTION_PRELOAD_MODEL },
	{ "refractory-seconds", required_argument, NULL, OPTION_REFRACTORY },
	{ "uri", required_argument, NULL, OPTION_URI },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "zeroconf", optional_argument, NULL, OPTION_ZEROCONF },
	{ 0 },
};

/* It stands among the flags for the models that its folder has at each load. */
static const struct kws_option model_folder = { .name = "custom-model-dir" };

static const char help_start[] =
	"Usage: kwsd-wyoming [OPTION...]\n"
	"\n"
	"Serve wake words to Home Assistant and other clients of the Wyoming protocol.\n"
	"\n"
	"  --uri URI               tcp://HOST:PORT or unix://PATH; by default " DEFAULT_URI "\n"
	"  --config FILE           read this in place of " DEFAULT_CONFIG "\n";
static const char help_end[] =
	"  --custom-model-dir DIR  use every model in this folder; may be repeated\n"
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

__attribute__((noreturn)) static void refuse_value(const struct option *flag, int status,
						   const struct kws_error *error)
{
	log_message(LOG_ERR, "--%s: %s", flag->name, error->message);
	exit(status);
}

static double parse_seconds(const struct option *flag, const char *typed, double least)
{
	struct kws_error error;
	double seconds;

	if (kws_parse_seconds(typed, least, DAY, &seconds, &error) < 0)
		refuse_value(flag, EXIT_USAGE, &error);
	return seconds;
}

static long parse_connections(const struct option *flag, const char *typed)
{
	struct kws_error error;
	long count;

	if (kws_parse_integer(typed, 1, MOST_CONNECTIONS, &count, &error) < 0)
		refuse_value(flag, EXIT_USAGE, &error);
	return count;
}

/* As getopt_long(), but --zeroconf may have its name as the next word, as Python allows. */
static int next_option(int argc, char **argv, const struct option *flags, int *index)
{
	int option = getopt_long(argc, argv, "+:h", flags, index);

	if (option == OPTION_ZEROCONF && !optarg && optind < argc && argv[optind][0] != '-')
		optarg = argv[optind++];
	return option;
}

void options_parse(struct options *options, int argc, char **argv)
{
	struct service_settings *settings = &options->settings;
	struct option flags[KWS_MAX_FLAGS];
	char help[KWS_FLAGS_HELP_SIZE];
	struct kws_error error;
	int option, index = 0, word = optind;

	*options = (struct options){
		.flags.program = KWS_IN_WYOMING,
		.settings = { .max_connections = 1024, .idle_seconds = 600 },
	};
	kws_flags_list(&options->flags, own_flags, flags);
	for (; (option = next_option(argc, argv, flags, &index)) != -1; word = optind) {
		const struct option *flag = &flags[index];
		const char *typed = optarg ?: "";

		switch (option) {
		case OPTION_HELP:
			fputs(kws_flags_describe(&options->flags, help_start, help_end, help),
			      stdout);
			exit(EXIT_SUCCESS);
		case OPTION_VERSION:
			puts("kwsd-wyoming " KWSD_VERSION);
			exit(EXIT_SUCCESS);
		case OPTION_CONFIG:
			options->flags.file = optarg;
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
		case OPTION_MODEL_FOLDER:
			if (kws_flags_add(&options->flags, &model_folder, typed, &error) < 0)
				refuse_value(flag, EXIT_FAILURE, &error);
			break;
		case OPTION_PRELOAD_MODEL:
			break;
		case ':':
			misused("a value is missing after", argv[word]);
		case '?':
			misused("unknown option", argv[word]);
		default:
			if (kws_flags_take(&options->flags, option, optarg, &error) < 0)
				refuse_value(flag, EXIT_FAILURE, &error);
		}
	}
	if (optind < argc)
		misused("unexpected argument", argv[optind]);
}

/* Copy the flags, with a folder's models in its place. *@folder is the last, if there is one. */
static int expand_folders(const struct kws_flags *given, struct kws_flags *flags,
			  const char **folder, struct kws_error *error)
{
	int r = 0;

	*flags = (struct kws_flags){ .program = given->program, .file = given->file };
	for (size_t i = 0; r >= 0 && i < given->count; i++) {
		const struct kws_flag *flag = &given->given[i];

		if (flag->option != &model_folder) {
			r = kws_flags_add(flags, flag->option, flag->value, error);
			continue;
		}
		*folder = flag->value;
		r = model_folder_add(flags, flag->value, error);
		if (r < 0)
			kws_error_prefix(error, "--%s", model_folder.name);
	}
	return r;
}

static bool has_label(const struct kws_model *model, const char *label)
{
	for (unsigned int i = 0; i < kws_model_get_class_count(model); i++) {
		if (kws_text_same_name(kws_model_get_label(model, i), label))
			return true;
	}
	return false;
}

/*
 * kwsd's default is the ten commands, but nobody wants "yes" or "stop" to wake an assistant. The
 * file that the two share may have thresholds for those words.
 */
static int use_default_model(struct kws_config *config, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *commands = kws_model_open(NULL, error);
	size_t kept = 0;

	if (!commands)
		return -error->code;
	for (size_t i = 0; i < config->threshold_count; i++) {
		if (has_label(commands, config->thresholds[i].keyword))
			free(config->thresholds[i].keyword);
		else
			config->thresholds[kept++] = config->thresholds[i];
	}
	config->threshold_count = kept;
	config->models[0] = strdup(DEFAULT_MODEL);
	config->model_count = MAX(config->model_count, 1);
	return config->models[0] ? 0 : kws_fail(error, ENOMEM, "%m");
}

struct kws_config *options_load_config(const struct options *options, struct kws_error *error)
{
	__attribute__((cleanup(kws_flags_clear))) struct kws_flags flags = {};
	CLEANUP(kws_config_free) struct kws_config *config = NULL;
	const char *folder = NULL;

	if (expand_folders(&options->flags, &flags, &folder, error) < 0)
		return NULL;
	config = kws_flags_load(&flags, DEFAULT_CONFIG, error);
	if (!config)
		return NULL;
	/* The file's backend is meant for kwsd. */
	config->backend = KWS_BACKEND_CPU;

	if (config->models[0] || (config->phrase_count && !config->model_count))
		return TAKE(config);
	if (folder && !config->model_count) {
		kws_error_set(error, ENOENT,
			      "--%s: %s has no model that can run, and nothing else is named",
			      model_folder.name, folder);
		return NULL;
	}
	/* A verifier has named its keywords, and the default model is only its gate. */
	return config->verifier || use_default_model(config, error) == 0 ? TAKE(config) : NULL;
}
