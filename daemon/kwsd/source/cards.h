/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The machine's sound cards. */
#ifndef KWSD_CARDS_H
#define KWSD_CARDS_H

#include <stdbool.h>

/* A card's first device that can capture. */
struct card_microphone {
	int card, device;
	char card_name[32];
};

/* Step to the next card that can capture. Start with @microphone->card at -1. */
bool cards_next_microphone(struct card_microphone *microphone);

/* Whether the PCM @device names its card by a number, which can change as cards come and go. */
bool device_is_numbered(const char *device);

#endif
