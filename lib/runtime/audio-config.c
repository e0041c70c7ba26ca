// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "runtime/config.h"

DEFINE_CLEANUP(struct kws_conditioner *, kws_conditioner_free)

const char *kws_format_get_name(int format)
{
	static const char *const names[] = {
		[KWS_FORMAT_S16_LE] = "S16_LE",
		[KWS_FORMAT_S16_BE] = "S16_BE",
		[KWS_FORMAT_S24_LE] = "S24_LE",
		[KWS_FORMAT_S24_BE] = "S24_BE",
		[KWS_FORMAT_S24_3LE] = "S24_3LE",
		[KWS_FORMAT_S24_3BE] = "S24_3BE",
		[KWS_FORMAT_S32_LE] = "S32_LE",
		[KWS_FORMAT_S32_BE] = "S32_BE",
		[KWS_FORMAT_FLOAT_LE] = "FLOAT_LE",
		[KWS_FORMAT_FLOAT_BE] = "FLOAT_BE",
		[KWS_FORMAT_S8] = "S8",
		[KWS_FORMAT_U8] = "U8",
	};

	return (size_t)format < ARRAY_SIZE(names) ? names[format] : NULL;
}

unsigned int kws_audio_config_get_least_channels(const struct kws_audio_config *config)
{
	return MAX(config->channel, config->reference ? MAX(config->reference, 2) : 1);
}

bool kws_audio_config_equal(const struct kws_audio_config *a, const struct kws_audio_config *b)
{
	return strcmp(a->device, b->device) == 0 && a->any_device == b->any_device &&
	       a->rate == b->rate && a->channels == b->channels && a->channel == b->channel &&
	       a->reference == b->reference && a->format == b->format && a->gain == b->gain;
}

struct kws_conditioner *kws_audio_config_new_conditioner(const struct kws_audio_config *config,
							 enum kws_sample_format format,
							 unsigned int rate, unsigned int channels,
							 kws_audio_fn on_audio, void *userdata,
							 struct kws_error *error)
{
	CLEANUP(kws_conditioner_free) struct kws_conditioner *conditioner = NULL;

	conditioner = kws_conditioner_new(format, rate, channels, on_audio, userdata, error);
	if (!conditioner || kws_conditioner_set_channel(conditioner, config->channel, error) < 0 ||
	    kws_conditioner_set_gain(conditioner, config->gain, error) < 0 ||
	    kws_conditioner_keep_channels(conditioner, config->reference, error) < 0)
		return NULL;
	return TAKE(conditioner);
}
