// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "common/output.h"
#include "apu/pack.h"
#include "util/error.h"
#include "util/file.h"

static int write_image(const char *folder, const char *name, const uint8_t *image, size_t size,
		       struct kws_error *error)
{
	CLEANUP(free) char *path = NULL;

	if (asprintf(&path, "%s/%s", folder, name) < 0)
		return kws_fail(error, ENOMEM, "%m");

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0755) < 0 && errno != EEXIST)
			return kws_fail(error, errno, "%s: %m", path);
		*slash = '/';
	}
	if (kws_file_write(path, image, size, error) < 0)
		return -error->code;
	puts(path);
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	static uint8_t model[APUM_BYTES], coefficients[APUC_BYTES], stub[KWS_STUB_MICROCODE_BYTES];
	struct kws_error error;
	const char *folder;

	command_next_option(command, argc, argv, (const struct option[]){ {} });
	if (argc - optind != 2 || !*argv[optind + 1])
		return command_misused(command, "expected a model and a folder");
	folder = argv[optind + 1];

	kws_pack_stub_microcode(stub);
	if (kws_pack_model(argv[optind], model, &error) < 0 ||
	    kws_pack_coefficients(model, coefficients, &error) < 0 ||
	    write_image(folder, APU_MODEL_FIRMWARE, model, sizeof(model), &error) < 0 ||
	    write_image(folder, APU_COEFFICIENTS_FIRMWARE, coefficients, sizeof(coefficients),
			&error) < 0 ||
	    write_image(folder, APU_MICROCODE_FIRMWARE, stub, sizeof(stub), &error) < 0)
		return report_error(&error);
	return EXIT_SUCCESS;
}

const struct command command_firmware = {
	.name = "firmware",
	.arguments = "IN.tflite DIR",
	.summary = "Write the three images that the APU driver asks for",
	.help = "IN.tflite is MLPerf Tiny's kws_ref_model.tflite, the one model that the APU\n"
		"runs. DIR is a firmware folder, such as /lib/firmware. It gains:\n"
		"\n"
		"  " APU_MODEL_FIRMWARE "       the model\n"
		"  " APU_COEFFICIENTS_FIRMWARE "       the front end's tables\n"
		"  " APU_MICROCODE_FIRMWARE "  a stub; a board that decodes audio replaces it\n",
	.run = run,
};
