/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Slaney's mel filters, as Whisper and openWakeWord use them. */
#ifndef KWS_DSP_SLANEY_H
#define KWS_DSP_SLANEY_H

#include "frontend/dsp/frame.h"

/* One of @bands triangles of equal area: its weight for each bin of a transform of @points. */
void kws_slaney_filter(float *filter, size_t points, struct kws_mel_range range, size_t band,
		       size_t bands);

#endif
