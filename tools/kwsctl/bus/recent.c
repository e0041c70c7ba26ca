// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl recent: list what kwsd has kept, save its sound, or hand that to kwsctl teach. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "common/output.h"
#include "common/wav-file.h"
#include "kept.h"

#define MOST_TAKES 16
/* A take gets so much sound around its keyword. More would bring in other words. */
#define TAKE_MARGIN (0.3 * KWS_SAMPLE_RATE)

struct request {
	enum bus_choice bus;
	bool as_json;
	const char *file, *output;
	const char *teach_flag; /* NULL unless it is to teach */
};

static void print_match(const json_t *fields)
{
	const time_t seconds = json_member_number(fields, "realtime_usec") / 1e6;
	char when[32] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(when, sizeof(when), "%F %T", &local);
	printf("%4.0f  %s  %-9s  %.2f  %s\n", json_member_number(fields, "id"), when,
	       json_member_text(fields, "outcome"), json_member_number(fields, "confidence"),
	       json_member_text(fields, "keyword"));
}

static int list(sd_bus *bus, bool as_json)
{
	struct kws_error error;
	CLEANUP(json_decref) json_t *matches = kept_list(bus, &error);

	if (!matches)
		return report_error(&error);
	for (size_t i = 0; i < json_array_size(matches); i++) {
		if (as_json)
			print_json(json_incref(json_array_get(matches, i)));
		else
			print_match(json_array_get(matches, i));
	}
	if (!as_json && !json_array_size(matches))
		report("nothing has fired or come near since kwsd started or was paused");
	return EXIT_SUCCESS;
}

static int save(sd_bus *bus, const char *name, const char *path)
{
	__attribute__((cleanup(kept_match_clear))) struct kept_match match = { 0 };
	struct kws_error error;

	/* It is what was said in a room, which only the kwsd group may hear. */
	umask(S_IRWXG | S_IRWXO);
	if (wav_file_check_path(path, &error) < 0 || kept_fetch(bus, name, &match, &error) < 0 ||
	    wav_file_save(path, match.samples, match.count, &error) < 0)
		return report_error(&error);
	return EXIT_SUCCESS;
}

/* Returns a descriptor of a WAV file in memory. It stays open until the program ends. */
static int open_take(const struct kept_match *match, struct kws_error *error)
{
	const double first = json_member_number(match->fields, "first_sample");
	const double start = json_member_number(match->fields, "start") - first - TAKE_MARGIN;
	const double end = json_member_number(match->fields, "sample") - first + TAKE_MARGIN;
	const size_t from = CLAMP(start, 0, match->count), to = CLAMP(end, from, match->count);
	size_t size;
	CLEANUP(free) void *wav = wav_file_new(match->samples + from, to - from, &size, error);
	int fd;

	if (!wav)
		return -ENOMEM;
	fd = memfd_create("take", MFD_CLOEXEC);
	if (fd < 0 || write(fd, wav, size) != (ssize_t)size)
		return kws_fail(error, errno, "cannot hold a take in memory: %m");
	return fd;
}

static int teach(sd_bus *bus, const struct request *request, char **names, int count)
{
	char keyword[KWS_MAX_READINGS_SIZE] = "", paths[MOST_TAKES][32];
	const char *arguments[MOST_TAKES + 7] = { command_teach.name, request->teach_flag };
	struct kws_error error;
	int used = 2;

	if (request->output) {
		arguments[used++] = "--output";
		arguments[used++] = request->output;
	}
	arguments[used++] = "--";
	arguments[used++] = keyword;
	for (int i = 0; i < count; i++) {
		__attribute__((cleanup(kept_match_clear))) struct kept_match match = { 0 };
		int fd = kept_fetch_keyword(bus, names[i], &match, &error) ?:
				 open_take(&match, &error);
		const char *its_keyword = json_member_text(match.fields, "keyword");

		if (fd < 0)
			return report_error(&error);
		if (i && strcmp(keyword, its_keyword) != 0)
			return report("%s is '%s' and %s is '%s'; teach one keyword at a time",
				      names[0], keyword, names[i], its_keyword);
		snprintf(keyword, sizeof(keyword), "%s", its_keyword);
		snprintf(paths[i], sizeof(paths[i]), "/dev/fd/%d", fd);
		arguments[used++] = paths[i];
	}
	optind = 0; /* getopt_long() starts afresh */
	return command_teach.run(&command_teach, used, (char **)arguments);
}

static void read_flags(const struct command *command, int argc, char **argv,
		       struct request *request)
{
	static const struct option options[] = {
		OPTION_BUS,
		OPTION_JSON,
		{ "save", required_argument, NULL, 's' },
		{ "right", no_argument, NULL, 'r' },
		{ "wrong", no_argument, NULL, 'w' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};
	int option, actions = 0;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (option == 'b')
			request->bus = parse_bus(command, optarg);
		else if (option == 'o')
			request->output = optarg;
		else if (option == 'j')
			request->as_json = true;
		else if (option == 's')
			request->file = optarg;
		else
			request->teach_flag = option == 'r' ? "--add" : "--not";
		actions += option != 'b' && option != 'o';
	}
	if (actions > 1)
		exit(command_misused(command,
				     "give only one of --json, --save, --right and --wrong"));
	if (request->output && !request->teach_flag)
		exit(command_misused(command, "--output goes with --right or --wrong"));
	if (request->file && argc - optind != 1)
		exit(command_misused(command, "--save takes one event: its number, or last"));
	if (request->teach_flag && (optind == argc || argc - optind > MOST_TAKES))
		exit(command_misused(command, "expected 1 to %d events: their numbers, or last",
				     MOST_TAKES));
	if (!request->file && !request->teach_flag && optind < argc)
		exit(command_misused(command, "an event goes with --save, --right or --wrong"));
}

static int run(const struct command *command, int argc, char **argv)
{
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;
	struct request request = { .bus = BUS_EITHER };
	struct kws_error error;

	read_flags(command, argc, argv, &request);
	bus = client_find(request.bus, &error);
	if (!bus)
		return report_error(&error);
	if (request.teach_flag)
		return teach(bus, &request, argv + optind, argc - optind);
	return request.file ? save(bus, argv[optind], request.file) : list(bus, request.as_json);
}

const struct command command_recent = {
	.name = "recent",
	.arguments = "[OPTION...] [EVENT...]",
	.summary = "List the latest events and near misses, save one, or teach from it",
	.help = "kwsd keeps them only with keep-recent in kwsd.conf, and forgets them at a pause.\n"
		"EVENT is a number from the list, or last for the latest keyword that fired.\n\n"
		"  --save FILE  write the sound of one as WAV; - is standard output\n"
		"  --right      teach that these were their keyword\n"
		"  --wrong      teach that these must not fire it\n"
		"  --output F   the file to teach, as for teach\n" HELP_BUS
		"  --json       list them with an object a line\n",
	.run = run,
};
