/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes the three images that the driver asks for. */
#ifndef KWS_APU_PACK_H
#define KWS_APU_PACK_H

#include "driver/apu/image.h"
#include "kws.h"

#define KWS_STUB_MICROCODE_BYTES 192

/* From the APU model, as its TFLite file or already packed. Any other is refused. */
int kws_pack_model(const char *path, uint8_t image[APUM_BYTES], struct kws_error *error);

/* The front end's tables, and a copy of the parts of @model that the APU reads often. */
int kws_pack_coefficients(const uint8_t model[APUM_BYTES], uint8_t image[APUC_BYTES],
			  struct kws_error *error);

/* The APU runs no job without some codec microcode. This is the least: one END instruction. */
void kws_pack_stub_microcode(uint8_t image[KWS_STUB_MICROCODE_BYTES]);

#endif
