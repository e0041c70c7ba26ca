// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The three validators stay inside any image, and name a reason and a byte when they refuse. */
#include "fuzz.h"

#include "model/digests.h"

typedef bool validator(const u8 *, size_t, const struct apu_digests *, struct apu_refusal *);

/* Agrees with the header, so that the checks behind the CRC are reached. */
static u32 forged_crc(const u8 *payload, size_t size)
{
	const u8 *image = payload - APU_HEADER_BYTES;

	return apu_le32(image + (apu_le32(image) == APUMC_MAGIC ? APUMC_CRC_AT : APUM_CRC_AT));
}

static bool accepts(validator *check, const u8 *image, size_t size,
		    const struct apu_digests *digests)
{
	struct apu_refusal refusal = {};

	if (check(image, size, digests, &refusal))
		return true;
	REQUIRE(refusal.reason && refusal.reason[0] && refusal.offset <= size);
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct apu_digests forging = { forged_crc, kws_digests.sha256 };

	/* The seeds hold no weights or tables, so no descendant is a valid APUM or APUC image. */
	REQUIRE(!accepts(apu_check_model, data, size, &forging));
	REQUIRE(!accepts(apu_check_coefficients, data, size, &forging));
	if (accepts(apu_check_microcode, data, size, &forging))
		REQUIRE(size >= APUMC_MIN_BYTES && apu_le32(data) == APUMC_MAGIC &&
			apu_le32(data + 8) == size);
	else
		REQUIRE(!accepts(apu_check_microcode, data, size, &kws_digests));
	return 0;
}
