/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's tensors, by the names that transformers gives them. */
#ifndef WHISPER_WEIGHTS_H
#define WHISPER_WEIGHTS_H

#include "daemon/confirmer/whisper/model.h"

/* Point a model whose sizes are known at its tensors. */
int weights_bind(struct whisper *whisper, size_t audio_positions, size_t text_positions,
		 struct kws_error *error);

#endif
