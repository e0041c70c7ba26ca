// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "recording-config.h"

struct kws_config *load_recording_config(const struct kws_flags *flags, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_flags_load(flags, NULL, error);

	if (!config)
		return NULL;
	/* With auto, the default would depend on the firmware that is installed. */
	if (!flags->file && !config->model_count && !kws_config_has_text(config) &&
	    kws_config_set(config, "model", "commands", error) < 0)
		return NULL;
	return TAKE(config);
}
