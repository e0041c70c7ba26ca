/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The three firmware images, and the checks that each passes before a device sees it. */
#ifndef APU_IMAGE_H
#define APU_IMAGE_H

#include "types.h"

#define APU_MODEL_FIRMWARE "retrosoc/apu-kws.apum"
#define APU_COEFFICIENTS_FIRMWARE "retrosoc/apu-kws.apuc"
#define APU_MICROCODE_FIRMWARE "retrosoc/apu-microcode.bin"

/* Every image is little-endian, and its CRC covers all that follows the header. */
#define APU_HEADER_BYTES 64
#define APU_SHA256_BYTES 32

#define APUM_MAGIC 0x4d555041
#define APUM_BYTES 32768
#define APUM_CRC_AT 0x24
#define APUM_CRC 0xb9034b22

#define APUC_MAGIC 0x43555041
#define APUC_BYTES 61504
#define APUC_CRC_AT 0x24
#define APUC_CRC 0x25e7c27d

#define APUMC_MAGIC 0x41504d43
#define APUMC_MIN_BYTES 160
/* Not the device's limit: it only bounds what a caller must buffer. */
#define APUMC_MAX_BYTES (256 * 1024)
#define APUMC_CRC_AT 0x2c

struct apu_digests {
	/* As zlib's crc32(0, data, size). */
	u32 (*crc32)(const u8 *data, size_t size);
	void (*sha256)(const u8 *data, size_t size, u8 digest[APU_SHA256_BYTES]);
};

struct apu_refusal {
	const char *reason; /* a constant phrase, such as "wrong magic" */
	u32 offset;	    /* the first bad byte; for a digest, the first that it covers */
};

/* Each returns true for a good image, and otherwise fills in @refusal. */
bool apu_check_model(const u8 *image, size_t size, const struct apu_digests *digests,
		     struct apu_refusal *refusal);
bool apu_check_coefficients(const u8 *image, size_t size, const struct apu_digests *digests,
			    struct apu_refusal *refusal);
bool apu_check_microcode(const u8 *image, size_t size, const struct apu_digests *digests,
			 struct apu_refusal *refusal);

static inline u32 apu_le32(const u8 *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (u32)bytes[3] << 24;
}

#endif
