/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's encoder, run on the audio and a little silence, and not on 30 s. */
#ifndef WHISPER_ENCODER_H
#define WHISPER_ENCODER_H

#include "daemon/confirmer/whisper/layers.h"
#include "daemon/confirmer/whisper/mel.h"

struct heard {
	struct matrix states; /* in the workspace */
	size_t sparse;	      /* as in struct source */
};

/* Of 4 s at most. */
struct heard encode(struct workspace *workspace, struct mel *mel, const int16_t *samples,
		    size_t count);

#endif
