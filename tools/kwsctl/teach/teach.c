// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl teach: make a keyword of a few takes, or add to one. */
#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "kwsctl/commands.h"
#include "live.h"
#include "model/locate.h"
#include "model/shipped.h"
#include "recordings.h"
#include "store.h"
#include "util/error.h"
#include "util/text.h"

/* The rarity from afar of a good word, and of a fair one. Chosen on validation recordings. */
#define GOOD 1.8
#define FAIR 1.0

struct request {
	const char *name, *output;
	bool adds, is_of_rivals;
	const char *bus, *device;
	struct headerless pcm;
	char *const *recordings;
	unsigned int recording_count;
};

static int learn(struct lesson *lesson, const struct request *request, struct kws_error *error)
{
	if (request->recording_count)
		return learn_from_recordings(lesson, request->recordings, request->recording_count,
					     &request->pcm, error);
#if HAVE_DAEMON
	CLEANUP(microphone_free) struct microphone *microphone = NULL;

	microphone = microphone_open(request->bus, request->device, error);
	return microphone ? learn_live(lesson, microphone, error) : -EIO;
#else
	return kws_fail(error, ENOTSUP, "this build has no microphone; give recordings");
#endif
}

static const char *rate(double from_afar)
{
	if (from_afar >= GOOD)
		return "good.";
	if (from_afar >= FAIR)
		return "fair. It will be missed more often in noise and from afar.";
	return "poor. Choose a longer word, or say it more evenly in a quiet place.";
}

static void print_outcome(const struct lesson *lesson, const struct request *request,
			  const char *path)
{
	const unsigned int count = lesson_count_takes(lesson);
	const char *name = lesson->word.name;
	struct kws_model_source shipped;
	char shown[PATH_MAX];

	kws_text_escape(shown, sizeof(shown), path);
	printf("Keyword:    %s\n", name);
	if (!lesson->is_of_rivals && count >= FEWEST_TAKES)
		printf("Quality:    %s%s\n", rate(lesson->likeness.from_afar),
		       count < USUAL_TAKES ? " Three takes would be better." : "");
	printf("Saved:      %s\n"
	       "            It keeps the takes, which are recordings of a voice, so only you can read it.\n",
	       shown);
	printf("To listen:  give \"%s\" to --model, or to model in kwsd.conf and reload\n",
	       request->output || kws_shipped_find(name, &shipped) ? shown : name);
	if (!kws_taught_has_voice(&lesson->word))
		puts("            It holds only what must not fire, so keep the typed phrase too.");
}

static int choose_path(const struct request *request, char path[PATH_MAX], struct kws_error *error)
{
	int r;

	if (request->output)
		return memccpy(path, request->output, '\0', PATH_MAX) ?
			       0 :
			       kws_fail(error, ENAMETOOLONG, "%.200s: %m", request->output);
	r = kws_model_place_taught(request->name, path, error);
	if (r < 0)
		kws_error_prefix(error, "--output is needed");
	return r < 0 ? r : store_make_folders(path, error);
}

static int teach(struct lesson *lesson, const struct request *request, const char *path,
		 struct kws_error *error)
{
	const bool has_voice = kws_taught_has_voice(&lesson->word);
	int r = learn(lesson, request, error);

	if (r < 0)
		return r;
	if (!has_voice && !lesson->is_of_rivals && lesson_count_takes(lesson) < FEWEST_TAKES)
		return kws_fail(
			error, EINVAL,
			"only one take was found; say the word three times, with a pause after each");
	r = store_save(path, &lesson->word, error);
	if (r == 0)
		print_outcome(lesson, request, path);
	return r;
}

static int fulfil(const struct request *request, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *phonemes = NULL;
	CLEANUP(free) struct kws_taught *earlier = NULL;
	struct lesson lesson = { .is_of_rivals = request->is_of_rivals };
	char path[PATH_MAX];
	int r;

	if (kws_taught_check_name(request->name, error) < 0 ||
	    choose_path(request, path, error) < 0 ||
	    store_open(path, request->adds ? &earlier : NULL, error) < 0)
		return -EINVAL;
	if (earlier && !kws_text_same_name(earlier->name, request->name))
		return kws_fail(error, EINVAL, "%s holds the word '%s', and not '%s'", path,
				earlier->name, request->name);
	lesson.phonemes = phonemes = kws_model_open(KWS_PHONEME_MODEL, error);
	if (!phonemes)
		return -EINVAL;

	if (earlier)
		lesson.word = *earlier;
	else
		snprintf(lesson.word.name, sizeof(lesson.word.name), "%s", request->name);
	lesson.first = lesson.word.count;
	r = teach(&lesson, request, path, error);
	lesson_clear(&lesson);
	return r;
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "add", no_argument, NULL, 'a' },
		{ "not", no_argument, NULL, 'n' },
		{ "bus", required_argument, NULL, 'b' },
		{ "device", required_argument, NULL, 'd' },
		HEADERLESS_OPTIONS,
		{},
	};
	struct request request = { 0 };
	struct kws_error error;
	int option;

	while ((option = headerless_next_option(command, argc, argv, options, &request.pcm)) >= 0) {
		if (option == 'o')
			request.output = optarg;
		else if (option == 'b')
			request.bus = optarg;
		else if (option == 'd')
			request.device = optarg;
		else
			request.adds = true;
		request.is_of_rivals |= option == 'n';
	}
	if (optind == argc)
		return command_misused(command, "expected the word's name");
	request.name = argv[optind];
	request.recordings = argv + optind + 1;
	request.recording_count = argc - optind - 1;
	if (!!request.bus + !!request.device + !!request.recording_count > 1)
		return command_misused(command, "give only one of --bus, --device and recordings");
	return fulfil(&request, &error) < 0 ? report_error(&error) : EXIT_SUCCESS;
}

const struct command command_teach = {
	.name = "teach",
	.arguments = "[OPTION...] NAME [RECORDING...]",
	.summary = "Make a keyword in any language by saying it three times",
	.help = "Without recordings, it listens through kwsd or, if that is not running, through\n"
		"the microphone. One recording may hold all the takes. The file keeps them, and\n"
		"only its owner can read it. Listen with it as with a model.\n"
		"With the NAME of a typed phrase, it mends that phrase.\n"
		"\n"
		"  --output FILE  by default in ~/.local/share/kwsd/models, where NAME finds it\n"
		"  --add          keep what the file has, and add these takes as another voice\n"
		"  --not          keep what the file has, and add these as what must not fire\n"
		"  --bus BUS      listen through the kwsd of this bus: system or user\n"
		"  --device PCM   listen through this ALSA device\n" HEADERLESS_HELP,
	.run = run,
};
