// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsd.conf is refused with a reason, or gives settings that are all in range. */
#include "fuzz.h"

#include <math.h>

#include "runtime/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(NULL);
	struct kws_error error = {};

	REQUIRE(config);
	if (kws_config_parse(config, "/etc/kwsd.conf", (const char *)data, size, &error) < 0) {
		require_explained(&error);
		return 0;
	}

	REQUIRE(config->audio.device[0] && kws_text_is_printable(config->audio.device));
	REQUIRE(config->audio.rate <= KWS_MAX_RATE && config->audio.channels <= KWS_MAX_CHANNELS);
	REQUIRE(fabs(config->audio.gain) <= KWS_MAX_GAIN_DB);
	REQUIRE(config->threshold <= 1 && config->debounce <= 255 && config->release <= 255);
	for (size_t i = 0; i < config->threshold_count; i++)
		REQUIRE(config->thresholds[i].keyword && config->thresholds[i].value <= 1);
	return 0;
}
