/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads each of Whisper's tensors by its published name, and turns the large ones into bytes. */
#ifndef WHISPER_WEIGHTS_H
#define WHISPER_WEIGHTS_H

#include "daemon/confirmer/whisper/model.h"
#include "daemon/confirmer/whisper/tensors.h"

/* @whisper has its sizes and kernels. The positions are those that the file has. */
int weights_load(struct whisper *whisper, struct tensors *tensors, size_t audio_positions,
		 size_t text_positions, struct kws_error *error);
void weights_free(struct whisper *whisper);

#endif
