/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Mel bands to bytes of absolute level, twelve steps an octave (half a decibel). */
#ifndef KWS_DSP_LOGMEL_H
#define KWS_DSP_LOGMEL_H

#include "frontend/dsp/frame.h"

void kws_logmel_compute(const uint32_t row[KWS_BANDS], int8_t features[KWS_BANDS]);

#endif
