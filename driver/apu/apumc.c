// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The validator of APUMC, the codec microcode. Boards bring their own, so only the envelope is
 * judged here; the APU's loader checks the program inside.
 */
#include "check.h"

static bool check_abi(const struct apu_check *check)
{
	return apu_le32(check->image + 4) == 0x20000 ||
	       apu_expect(check, 4, 4, 0x10000, "wrong ABI version");
}

bool apu_check_microcode(const u8 *image, size_t size, const struct apu_digests *digests,
			 struct apu_refusal *refusal)
{
	const struct apu_check check = { image, size, digests, refusal };

	return apu_expect_size(&check, APUMC_MIN_BYTES, APUMC_MAX_BYTES) &&
	       apu_expect(&check, 0, 4, APUMC_MAGIC, "wrong magic") && check_abi(&check) &&
	       apu_expect(&check, 8, 4, size, "wrong total size in the header") &&
	       apu_expect(&check, 0x38, 8, 0, "reserved header field is not zero") &&
	       apu_expect_crc(&check, APUMC_CRC_AT);
}
