// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * head-scores HEAD... <samples >scores
 *
 * Feeds 16 kHz S16 to one detector, and writes each head's confidence at each step as a double.
 */
#include <err.h>
#include <stdio.h>

#include "model/model.h"

/* No whole number of steps, of either kind. */
#define BUFFER_SAMPLES 1000

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

static void write_score(const struct kws_scores *scores, void *userdata)
{
	double confidence = kws_fine_confidence(scores->values, 1, 0);

	fwrite(&confidence, sizeof(confidence), 1, stdout);
}

int main(int argc, char **argv)
{
	struct kws_model *models[KWS_MAX_MODELS];
	int16_t samples[BUFFER_SAMPLES];
	struct kws_detector *detector;
	struct kws_error error;
	size_t count;

	if (argc < 2 || argc > KWS_MAX_MODELS)
		errx(2, "usage: head-scores HEAD... <samples >scores");
	detector = kws_detector_new(NULL, NULL, ignore_event, NULL, &error);
	for (int i = 1; i < argc; i++) {
		models[i] = detector ? kws_model_open(argv[i], &error) : NULL;
		if (!models[i] || kws_detector_add_model(detector, models[i], NULL, &error) < 0)
			errx(EXIT_FAILURE, "%s", error.message);
	}
	kws_detector_set_observer(detector, write_score, NULL);
	while ((count = fread(samples, sizeof(*samples), ARRAY_SIZE(samples), stdin)))
		kws_detector_feed(detector, samples, count);

	kws_detector_free(detector);
	for (int i = 1; i < argc; i++)
		kws_model_free(models[i]);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
