// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "common/output.h"
#include "model/model.h"
#include "common/recording/decode.h"
#include "util/error.h"

DEFINE_CLEANUP(FILE *, fclose)

struct classifier {
	const struct kws_model *model;
	struct kws_frontend *frontend;
	struct kws_network *network;
	bool json;
	long long index;
};

static void classify_features(struct classifier *classifier, const int8_t *features)
{
	int8_t scores[KWS_MAX_CLASSES];
	unsigned int winner = kws_network_run(classifier->network, features, scores);
	const char *label = kws_model_get_label(classifier->model, winner);
	double confidence = kws_confidence(scores[winner]);

	clear_progress();
	if (classifier->json) {
		json_t *list = json_array();

		for (unsigned int i = 0; i < kws_model_get_class_count(classifier->model); i++)
			json_array_append_new(list, json_integer(scores[i]));
		print_json(json_pack("{sI ss sf so}", "index", (json_int_t)classifier->index,
				     "label", label, "confidence", confidence, "scores", list));
	} else {
		printf("%6lld  %-12s %.2f\n", classifier->index, label, confidence);
	}
	classifier->index++;
}

static void classify_second(const int16_t window[KWS_WINDOW_SAMPLES], void *userdata)
{
	struct classifier *classifier = userdata;
	int8_t features[KWS_MAX_FEATURES];

	kws_frontend_compute(classifier->frontend, window, 0, features);
	classify_features(classifier, features);
}

static int classify_records(struct classifier *classifier, const char *path,
			    struct kws_error *error)
{
	bool standard_input = strcmp(path, "-") == 0;
	CLEANUP(fclose) FILE *file = standard_input ? stdin : fopen(path, "re");
	const char *name = standard_input ? "standard input" : path;
	size_t size = kws_frontend_get_size(classifier->frontend), count;
	int8_t features[KWS_MAX_FEATURES];

	if (!file)
		return kws_fail(error, errno, "%s: %m", name);
	while ((count = fread(features, 1, size, file)) == size)
		classify_features(classifier, features);

	if (ferror(file))
		return kws_fail(error, errno, "%s: %m", name);
	if (count)
		return kws_fail(
			error, EINVAL,
			"%s: truncated: the last record has %zu bytes, and the model %s takes %zu",
			name, count, kws_model_get_name(classifier->model), size);
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "model", required_argument, NULL, 'm' },
		{ "json", no_argument, NULL, 'j' },
		{ "features", no_argument, NULL, 'f' },
		HEADERLESS_OPTIONS,
		{},
	};
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	struct classifier classifier = { 0 };
	const char *model_name = NULL;
	struct headerless pcm = { 0 };
	struct kws_error error;
	bool records = false;
	int r;

	while ((r = headerless_next_option(command, argc, argv, options, &pcm)) >= 0) {
		if (r == 'm')
			model_name = optarg;
		classifier.json |= r == 'j';
		records |= r == 'f';
	}
	if (argc - optind != 1)
		return command_misused(command, "expected one file");

	classifier.model = model = kws_model_open(model_name, &error);
	if (!model)
		return report_error(&error);

	classifier.network = kws_network_new(model, &error);
	if (classifier.network)
		classifier.frontend = kws_frontend_new(kws_model_get_frontend(model), &error);
	if (!classifier.frontend)
		r = -error.code;
	else if (records)
		r = classify_records(&classifier, argv[optind], &error);
	else
		r = decode_seconds(argv[optind], &pcm, classify_second, &classifier, &error);
	kws_frontend_free(classifier.frontend);
	kws_network_free(classifier.network);
	return r < 0 ? report_error(&error) : EXIT_SUCCESS;
}

const struct command command_classify = {
	.name = "classify",
	.arguments = "[OPTION...] FILE",
	.summary = "Judge each second of a recording alone",
	.help = "16 kHz mono samples are taken exactly as they are, other audio is converted\n"
		"first, and the last second is filled up with zeros. FILE may be - for standard\n"
		"input.\n"
		"\n"
		"  --model M   commands (the default), wake-words, or a model file\n"
		"  --features  FILE holds records of the model's front end, from 'features'\n"
		"  --json      an object a line: index, label, confidence, scores\n" HEADERLESS_HELP,
	.run = run,
};
