// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "python/files.h"

#include <string.h>

#include "common/recording/decode.h"
#include "runtime/runtime.h"
#include "util/error.h"

/* Python handles a signal only between two calls. */
#define MOST_STEPS 50

struct kwsd_file {
	struct kws_detector *detector;
	struct decoding decoding;
	struct decoder *decoder;
	char path[];
};

DEFINE_CLEANUP(struct kwsd_file *, kwsd_file_free)

static int set_channels(unsigned int count, void *userdata, struct kws_error *error)
{
	struct kwsd_file *file = userdata;

	return kws_detector_set_channels(file->detector, count, file->decoding.audio->reference,
					 error);
}

static void feed(const int16_t *frames, size_t count, void *userdata)
{
	struct kwsd_file *file = userdata;

	kws_detector_feed(file->detector, frames, count);
}

struct kwsd_file *kwsd_file_new(const struct kws_runtime *runtime, struct kws_detector *detector,
				const char *path, struct kws_error *error)
{
	size_t path_size = strlen(path) + 1;
	CLEANUP(kwsd_file_free) struct kwsd_file *file = NULL;

	file = kws_alloc(1, sizeof(*file) + path_size, error);
	if (!file)
		return NULL;
	memcpy(file->path, path, path_size);
	file->detector = detector;
	file->decoding = (struct decoding){
		.audio = &kws_runtime_get_config(runtime)->audio,
		.on_channels = set_channels,
		.on_audio = feed,
		.userdata = file,
	};
	file->decoder = decoder_new(file->path, &file->decoding, error);
	return file->decoder ? TAKE(file) : NULL;
}

void kwsd_file_free(struct kwsd_file *file)
{
	if (file)
		decoder_free(file->decoder);
	free(file);
}

int kwsd_file_feed(struct kwsd_file *file, struct kws_error *error)
{
	uint64_t events = kws_detector_get_counter(file->detector, KWS_COUNTER_EVENTS);
	int steps = 0, r;

	do
		r = decoder_step(file->decoder, error);
	while (r > 0 && ++steps < MOST_STEPS &&
	       kws_detector_get_counter(file->detector, KWS_COUNTER_EVENTS) == events);
	if (r <= 0)
		kws_detector_finish(file->detector);
	return r;
}
