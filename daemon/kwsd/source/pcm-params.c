// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "source/pcm-params.h"

#include "source/alsa-errors.h"
#include "util/error.h"

/* One period is one step of the detector. The buffer bounds how far kwsd can lag behind. */
#define PERIODS_A_SECOND (KWS_SAMPLE_RATE / KWS_STEP_SAMPLES)

/*
 * Capture all of a card's channels, since speech may be on any. A device that offers more than this
 * is taken for a plugin that accepts any number.
 */
#define MOST_REAL_CHANNELS 8
/*
 * A sound server does not say what its source has, and mixes or drops what finds no place. This
 * many give PulseAudio a place for each position of 7.1, and for eight channels without one.
 */
#define SERVER_CHANNELS 16

static int choose_format(snd_pcm_t *pcm, snd_pcm_hw_params_t *params, struct device_form *form,
			 int wanted, struct kws_error *error)
{
	/* libkws lists S16_LE first, which is what a device that takes anything is fed with. */
	for (int format = 0; kws_format_get_name(format); format++) {
		snd_pcm_format_t alsa = snd_pcm_format_value(kws_format_get_name(format));

		if ((wanted == KWS_FORMAT_AUTO || wanted == format) &&
		    snd_pcm_hw_params_set_format(pcm, params, alsa) == 0) {
			form->format = format;
			return 0;
		}
	}
	if (wanted != KWS_FORMAT_AUTO)
		return kws_fail(error, EINVAL, "it does not offer format = %s",
				kws_format_get_name(wanted));
	return kws_fail(error, EINVAL,
			"it offers no format that kwsd reads; use plughw: with format = S16_LE");
}

static int choose_channels(snd_pcm_t *pcm, snd_pcm_hw_params_t *params, struct device_form *form,
			   const struct kws_audio_config *config, bool is_server,
			   struct kws_error *error)
{
	unsigned int least = 0, most = 0, all;

	snd_pcm_hw_params_get_channels_min(params, &least);
	snd_pcm_hw_params_get_channels_max(params, &most);
	all = is_server ? MIN(most, SERVER_CHANNELS) : most <= MOST_REAL_CHANNELS ? most : 1;
	form->channels = config->channels ?: MAX(kws_audio_config_get_least_channels(config), all);
	if (snd_pcm_hw_params_set_channels_min(pcm, params, &form->channels) == 0 &&
	    snd_pcm_hw_params_set_channels_first(pcm, params, &form->channels) == 0 &&
	    (!config->channels || form->channels == config->channels))
		return 0;
	if (!config->channels && config->reference && config->channel <= most)
		return kws_fail(
			error, EINVAL,
			"it offers %u to %u channels, so not a microphone and reference-channel = %u",
			least, most, config->reference);
	return kws_fail(error, EINVAL, "it offers %u to %u channels, so not %s = %u", least, most,
			config->channels ? "channels" : "channel",
			config->channels ?: config->channel);
}

/* The lowest rate that loses nothing, or else the highest. */
static int choose_rate(snd_pcm_t *pcm, snd_pcm_hw_params_t *params, struct device_form *form,
		       unsigned int wanted, struct kws_error *error)
{
	unsigned int least = 0, most = 0;

	snd_pcm_hw_params_get_rate_min(params, &least, NULL);
	snd_pcm_hw_params_get_rate_max(params, &most, NULL);
	form->rate = wanted ?: MIN(KWS_SAMPLE_RATE, most);
	if (snd_pcm_hw_params_set_rate_min(pcm, params, &form->rate, NULL) == 0 &&
	    snd_pcm_hw_params_set_rate_first(pcm, params, &form->rate, NULL) == 0 &&
	    (!wanted || form->rate == wanted))
		return 0;
	return kws_fail(error, EINVAL, "it offers rates from %u to %u Hz, but not rate = %u", least,
			most, wanted ?: KWS_SAMPLE_RATE);
}

static int choose_buffer(snd_pcm_t *pcm, snd_pcm_hw_params_t *params, struct device_form *form,
			 struct kws_error *error)
{
	snd_pcm_uframes_t period = form->rate / PERIODS_A_SECOND, buffer = form->rate;
	unsigned int periods = 2;
	int r;

	/* Some cards let one period fill a small buffer, which then overruns at each interrupt. */
	snd_pcm_hw_params_set_periods_min(pcm, params, &periods, NULL);
	r = snd_pcm_hw_params_set_period_size_near(pcm, params, &period, NULL);
	if (r >= 0)
		r = snd_pcm_hw_params_set_buffer_size_near(pcm, params, &buffer);
	alsa_errors_clear();
	if (r >= 0)
		r = snd_pcm_hw_params(pcm, params);
	if (r < 0 && alsa_errors_get()[0])
		return kws_fail(error, -r, "%m (%s)", alsa_errors_get());
	if (r < 0)
		return kws_fail(error, -r, "cannot set the hardware parameters: %m");

	form->capacity = CLAMP(buffer / 2, 1, form->rate / PERIODS_A_SECOND);
	return 0;
}

static int set_wake_up(snd_pcm_t *pcm, snd_pcm_uframes_t frames, struct kws_error *error)
{
	snd_pcm_sw_params_t *params;
	int r;

	snd_pcm_sw_params_alloca(&params);
	r = snd_pcm_sw_params_current(pcm, params);
	if (r >= 0)
		r = snd_pcm_sw_params_set_avail_min(pcm, params, frames);
	if (r >= 0)
		r = snd_pcm_sw_params(pcm, params);
	return r < 0 ? kws_fail(error, -r, "cannot set the software parameters: %m") : 0;
}

int pcm_negotiate(snd_pcm_t *pcm, const struct kws_audio_config *config, bool is_server,
		  struct device_form *form, struct kws_error *error)
{
	snd_pcm_hw_params_t *params;
	int r;

	snd_pcm_hw_params_alloca(&params);
	r = snd_pcm_hw_params_any(pcm, params);
	if (r < 0)
		return kws_fail(error, -r, "cannot read its parameters: %m");
	if (snd_pcm_hw_params_set_access(pcm, params, SND_PCM_ACCESS_RW_INTERLEAVED) < 0)
		return kws_fail(error, EINVAL, "it offers no interleaved access; use plughw:");

	r = choose_format(pcm, params, form, config->format, error);
	if (r >= 0)
		r = choose_channels(pcm, params, form, config, is_server, error);
	if (r >= 0)
		r = choose_rate(pcm, params, form, config->rate, error);
	if (r >= 0)
		r = choose_buffer(pcm, params, form, error);
	return r < 0 ? r : set_wake_up(pcm, form->capacity, error);
}
