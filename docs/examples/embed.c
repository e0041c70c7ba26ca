// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Print the keywords in raw 16 kHz mono S16 from standard input. */
#include <kws.h>
#include <stdio.h>

static void on_event(const struct kws_event *event, void *userdata)
{
	printf("%s at %.1f s\n", event->keyword, (double)event->sample / KWS_SAMPLE_RATE);
}

int main(void)
{
	struct kws_error error;
	struct kws_model *model = kws_model_open("commands", &error);
	struct kws_detector *detector =
		model ? kws_detector_new(model, NULL, on_event, NULL, &error) : NULL;
	int16_t samples[KWS_STEP_SAMPLES];
	size_t count;

	if (!detector) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	while ((count = fread(samples, sizeof(samples[0]), KWS_STEP_SAMPLES, stdin)))
		kws_detector_feed(detector, samples, count);
	kws_detector_finish(detector);

	kws_detector_free(detector);
	kws_model_free(model);
	return 0;
}
