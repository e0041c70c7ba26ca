// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Print each time that a phrase is said in raw 16 kHz mono S16 on standard input. Doubtful matches
 * go to the confirmer, if kwsd-confirmer-download has installed its model.
 */
#include <kws.h>
#include <stdio.h>

static void on_event(const struct kws_event *event, void *userdata)
{
	printf("%s at %.1f s\n", event->keyword, (double)event->sample / KWS_SAMPLE_RATE);
}

static struct kws_runtime *listen_for(char **phrases, struct kws_error *error)
{
	struct kws_config *config = kws_config_new(error);

	for (; config && *phrases; phrases++) {
		if (kws_config_set(config, "keyword", *phrases, error) < 0) {
			kws_config_free(config);
			return NULL;
		}
	}
	return config ? kws_runtime_new(config, KWS_PACE_RECORDED, error) : NULL;
}

int main(int argc, char **argv)
{
	struct kws_error error;
	struct kws_runtime *runtime = listen_for(argv + 1, &error);
	struct kws_detector *detector =
		runtime ? kws_runtime_new_detector(runtime, on_event, NULL, &error) : NULL;
	int16_t samples[KWS_STEP_SAMPLES];
	size_t count;

	if (!detector) {
		fprintf(stderr, "%s\n", error.message);
		kws_runtime_free(runtime);
		return 1;
	}
	while ((count = fread(samples, sizeof(samples[0]), KWS_STEP_SAMPLES, stdin)))
		kws_detector_feed(detector, samples, count);
	kws_detector_finish(detector);

	kws_detector_free(detector);
	kws_runtime_free(runtime);
	return 0;
}
