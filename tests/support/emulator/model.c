// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The engine's arithmetic: libkws, running the model that the loader fetched. The coefficient
 * loader accepts one image only, and its tables are those that libkws has.
 */
#include <err.h>
#include <sys/mman.h>

#include "device.h"

#define CLASSES 12
#define FEATURES (FRAMES_PER_WINDOW * 10)

void model_load(struct device *device, const u8 *image, size_t size)
{
	CLEANUP(close) int fd = memfd_create("model", MFD_CLOEXEC);
	struct chip *chip = &device->chip;
	struct kws_error error;
	char path[32];

	if (fd < 0 || write(fd, image, size) != (ssize_t)size)
		err(EXIT_FAILURE, "model");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	chip->model = kws_model_open(path, &error);
	if (chip->model)
		chip->frontend = kws_frontend_new("mfcc", &error);
	if (chip->frontend)
		chip->network = kws_network_new(chip->model, &error);
	if (!chip->network)
		errx(EXIT_FAILURE, "%s", error.message);
}

void model_unload(struct device *device)
{
	kws_network_free(device->chip.network);
	kws_frontend_free(device->chip.frontend);
	kws_model_free(device->chip.model);
}

u32 model_judge(struct device *device, const int16_t *window)
{
	int8_t features[FEATURES], scores[CLASSES];
	u32 winner;

	kws_frontend_compute(device->chip.frontend, window, 0, features);
	winner = kws_network_run(device->chip.network, features, scores);
	return winner | (scores[winner] + 128) << 8;
}
