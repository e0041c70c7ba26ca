// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/digests.h"

#include <sha2.h>
#include <zlib.h>

static u32 digest_crc32(const u8 *data, size_t size)
{
	return crc32_z(0, data, size);
}

static void digest_sha256(const u8 *data, size_t size, u8 digest[APU_SHA256_BYTES])
{
	SHA2_CTX context;

	SHA256Init(&context);
	SHA256Update(&context, data, size);
	SHA256Final(digest, &context);
}

const struct apu_digests kws_digests = { .crc32 = digest_crc32, .sha256 = digest_sha256 };
