// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The validator of APUC, the coefficient image. */
#include "apuc.h"

#define IMAGE_SHA256 "d670688442ea6efe1e638108157f55fc55c75218c8edbee931aaca3497567818"

const struct apu_field apuc_header[] = {
	{ 0x00, 4, APUC_MAGIC, "wrong magic" },
	{ 0x04, 4, 0x10000, "wrong ABI version" },
	{ 0x08, 4, APUC_BYTES, "wrong total size in the header" },
	{ 0x0c, 4, APU_HEADER_BYTES, "wrong payload offset" },
	{ 0x10, 4, APUC_BYTES - APU_HEADER_BYTES, "wrong payload size" },
	{ 0x14, 4, 1, "wrong table layout" },
	{ 0x18, 4, 1, "wrong table layout" },
	{ 0x1c, 4, 15, "wrong table layout" },
	{ 0x20, 4, 10, "wrong table layout" },
	{ 0x28, 4, 0x8a0b038d, "wrong coefficient id" },
	{ 0x2c, 4, 0x806c780d, "wrong coefficient id" },
	{ 0x30, 4, APUM_CRC, "made for another model" },
	{ 0x34, 4, 11629080, "wrong value of ln 2" },
	{ 0x38, 8, 0, "reserved header field is not zero" },
	{ 0 },
};

static bool check_padding(const struct apu_check *check)
{
	static const u16 gaps[][2] = {
		{ APUC_FIR6 + 63, APUC_TWIDDLE_REAL },
		{ APUC_LOG_EVEN + 513, APUC_TWIDDLE_IMAGINARY },
		{ APUC_LOG_ODD + 512, APUC_MEL },
		{ APUC_SOFTMAX + 125, (APUC_BYTES - APU_HEADER_BYTES) / 4 },
	};

	for (int i = 0; i < 4; i++) {
		if (!apu_expect_padding(check, APU_HEADER_BYTES + 4 * gaps[i][0],
					APU_HEADER_BYTES + 4 * gaps[i][1]))
			return false;
	}
	return true;
}

bool apu_check_coefficients(const u8 *image, size_t size, const struct apu_digests *digests,
			    struct apu_refusal *refusal)
{
	const struct apu_check check = { image, size, digests, refusal };

	return apu_expect_size(&check, APUC_BYTES, APUC_BYTES) &&
	       apu_expect_fields(&check, 0, apuc_header) && apu_expect_crc(&check, APUC_CRC_AT) &&
	       apu_expect(&check, APUC_CRC_AT, 4, APUC_CRC,
			  "the CRC is not that of the APU's tables") &&
	       check_padding(&check) &&
	       apu_expect_sha256(&check, 0, APUC_BYTES, IMAGE_SHA256, "wrong SHA-256 of the image");
}
