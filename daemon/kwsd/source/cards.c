// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "source/cards.h"

#include <alsa/asoundlib.h>
#include <alsa/control_plugin.h>
#include <ctype.h>

#include "util/macros.h"

DEFINE_CLEANUP(snd_ctl_t *, snd_ctl_close)

static bool find_on_card(struct card_microphone *microphone)
{
	CLEANUP(snd_ctl_close) snd_ctl_t *control = NULL;
	snd_ctl_card_info_t *card;
	snd_pcm_info_t *pcm;

	snd_ctl_card_info_alloca(&card);
	snd_pcm_info_alloca(&pcm);
	if (snd_ctl_hw_open(&control, "hw", microphone->card, SND_CTL_NONBLOCK) < 0 ||
	    snd_ctl_card_info(control, card) < 0)
		return false;
	snprintf(microphone->card_name, sizeof(microphone->card_name), "%s",
		 snd_ctl_card_info_get_id(card));

	snd_pcm_info_set_stream(pcm, SND_PCM_STREAM_CAPTURE);
	microphone->device = -1;
	while (snd_ctl_pcm_next_device(control, &microphone->device) == 0 &&
	       microphone->device >= 0) {
		snd_pcm_info_set_device(pcm, microphone->device);
		if (snd_ctl_pcm_info(control, pcm) == 0)
			return true;
	}
	return false;
}

bool cards_next_microphone(struct card_microphone *microphone)
{
	bool found = false;

	while (!found && snd_card_next(&microphone->card) == 0 && microphone->card >= 0)
		found = find_on_card(microphone);
	return found;
}

bool device_is_numbered(const char *device)
{
	const char *card = strstr(device, "CARD="), *colon = strrchr(device, ':');

	if (!colon)
		return false;
	card = card ? card + strlen("CARD=") : colon + 1;
	return isdigit((unsigned char)*card) && strchr(",'\"", card[strspn(card, "0123456789")]);
}
