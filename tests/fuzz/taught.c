// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A taught word is refused with a reason, or is written back as it was read and can be heard. */
#include "fuzz.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "model/taught.h"

/* Making templates is slow, so only one word in so many listens. */
#define LISTENS_ONE_IN 256

static void on_event(const struct kws_event *event, void *userdata)
{
	REQUIRE(event->confidence >= 0 && event->confidence <= 1 && event->start <= event->sample);
}

static void listen_with(const struct kws_model *word)
{
	static struct kws_model *phonemes;
	struct kws_detector *detector;

	phonemes = phonemes ?: kws_model_open(KWS_PHONEME_MODEL, NULL);
	detector = kws_detector_new(phonemes, NULL, on_event, NULL, NULL);
	REQUIRE(detector && kws_detector_add_model(detector, word, NULL, NULL) == 0);
	REQUIRE(kws_detector_set_threshold(detector, NULL, 0, NULL) == 0);
	kws_detector_feed(detector, word->taught->takes->samples, word->taught->takes->count);
	kws_detector_finish(detector);
	kws_detector_free(detector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint32_t checksum = htole32(crc32_z(0, data, size));
	struct kws_model_source source = { .name = "word", .size = size + sizeof(checksum) };
	CLEANUP(free) uint8_t *file = malloc(source.size);
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	CLEANUP(free) uint8_t *written = NULL;
	struct kws_error error = {};

	free(kws_taught_parse(data, size, NULL));

	/* Without the right checksum, no input would come as far as the takes. */
	REQUIRE(file);
	memcpy(mempcpy(file, data, size), &checksum, sizeof(checksum));
	source.data = file;
	if (!kws_is_taught(file, source.size))
		return 0;
	model = kws_model_load(&source, &error);
	if (!model) {
		require_explained(&error);
		return 0;
	}

	REQUIRE(kws_text_is_printable(kws_model_get_label(model, 0)));
	written = kws_taught_format(model->taught, &size, NULL);
	REQUIRE(written && size == source.size && memcmp(written, file, size) == 0);
	if (checksum % LISTENS_ONE_IN == 0)
		listen_with(model);
	return 0;
}
