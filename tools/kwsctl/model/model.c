// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl model info, check and convert. */
#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "apu/pack.h"
#include "kwsctl/commands.h"
#include "kwsctl/model/info.h"
#include "kwsctl/model/vela/vela.h"
#include "util/file.h"
#include "util/text.h"

/* Describes a file that does not load if Vela made it, and otherwise reports @refusal. */
static int info_compiled(const char *name, bool json, const struct kws_error *refusal)
{
	CLEANUP(free) uint8_t *data = NULL;
	struct vela_summary summary = { 0 };
	struct kws_error error;
	size_t size;

	if (kws_file_read(name, KWS_MAX_MODEL_BYTES, &data, &size, &error) < 0)
		return report_error(refusal);

	int r = vela_describe(&summary, data, size, &error);

	if (r > 0 && json)
		vela_print_json(&summary, name);
	else if (r > 0)
		vela_print(&summary);
	vela_summary_clear(&summary);
	if (r < 0)
		return report("%s: %s", name, error.message);
	return r ? EXIT_SUCCESS : report_error(refusal);
}

static int info(const char *name, bool json)
{
	struct kws_error error;
	CLEANUP(kws_model_free) struct kws_model *model = kws_model_inspect(name, &error);

	if (!model)
		return info_compiled(name, json, &error);
	(json ? model_print_info_json : model_print_info)(model);
	return EXIT_SUCCESS;
}

static int check(const char *name, bool json)
{
	struct kws_error error;
	CLEANUP(kws_model_free) struct kws_model *model = kws_model_open(name, &error);
	struct kws_detector *detector =
		model ? kws_detector_new(model, NULL, NULL, NULL, &error) : NULL;
	char shown[sizeof(error.message)];

	if (!detector)
		return report_error(&error);
	kws_detector_free(detector);

	const char *warning = model_warning(model);

	if (json)
		print_json(json_pack("{so sb ss*}", "model", json_text(name), "valid", true,
				     "warning", warning));
	else
		printf("%s: valid%s%s\n", kws_text_escape(shown, sizeof(shown), name),
		       warning ? ", but " : "", warning ?: "");
	return EXIT_SUCCESS;
}

static int convert(const char *from, const char *to)
{
	static uint8_t image[APUM_BYTES];
	struct kws_error error;

	if (kws_pack_model(from, image, &error) < 0 ||
	    kws_file_write(to, image, sizeof(image), &error) < 0)
		return report_error(&error);
	return EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	bool json = false;

	while (command_next_option(command, argc, argv, options) >= 0)
		json = true;

	char **words = argv + optind;
	int count = argc - optind;

	if (count == 2 && strcmp(words[0], "info") == 0)
		return info(words[1], json);
	if (count == 2 && strcmp(words[0], "check") == 0)
		return check(words[1], json);
	if (count == 3 && strcmp(words[0], "convert") == 0)
		return convert(words[1], words[2]);
	return command_misused(command, "expected info MODEL, check MODEL or convert IN OUT");
}

const struct command command_model = {
	.name = "model",
	.arguments = "info MODEL | check MODEL | convert IN.tflite OUT.apum",
	.summary = "Describe, check or convert a model",
	.help = "MODEL is an APUM, TFLite or TOSA file, or the name of a model that ships.\n"
		"\n"
		"  info     list its labels, operators, multiplies and memory; for a file\n"
		"           that Vela compiled, its NPU, sizes and operations\n"
		"  check    load it with its card, as kwsd would\n"
		"  convert  pack the APU model as the image that the APU runs\n"
		"\n"
		"  --json   print the result of info or check as one JSON object\n",
	.run = run,
};
