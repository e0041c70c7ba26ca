/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef KWS_MODEL_DIGESTS_H
#define KWS_MODEL_DIGESTS_H

#include "driver/apu/image.h"

/* zlib and libmd, for the validators of apu/. */
extern const struct apu_digests kws_digests;

#endif
