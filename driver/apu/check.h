/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The steps that the validators are made of. Each returns false once it has refused. */
#ifndef APU_CHECK_H
#define APU_CHECK_H

#include "image.h"

struct apu_check {
	const u8 *image;
	size_t size;
	const struct apu_digests *digests;
	struct apu_refusal *refusal;
};

/* A field that has one right value. A list of them ends with one of no bytes. */
struct apu_field {
	u8 at, bytes;
	u32 value;
	const char *reason;
};

static inline bool apu_refuse(const struct apu_check *check, u32 at, const char *reason)
{
	check->refusal->reason = reason;
	check->refusal->offset = at;
	return false;
}

static inline bool apu_expect_size(const struct apu_check *check, u32 least, u32 most)
{
	if (check->size < least)
		return apu_refuse(check, check->size, "wrong size: too short");
	if (check->size > most)
		return apu_refuse(check, most, "wrong size: too long");
	return true;
}

static inline bool apu_expect(const struct apu_check *check, u32 at, u32 bytes, u32 value,
			      const char *reason)
{
	for (; bytes; bytes--, at++, value >>= 8) {
		if (check->image[at] != (u8)value)
			return apu_refuse(check, at, reason);
	}
	return true;
}

static inline bool apu_expect_fields(const struct apu_check *check, u32 base,
				     const struct apu_field *field)
{
	for (; field->bytes; field++) {
		if (!apu_expect(check, base + field->at, field->bytes, field->value, field->reason))
			return false;
	}
	return true;
}

static inline bool apu_expect_padding(const struct apu_check *check, u32 from, u32 to)
{
	return apu_expect(check, from, to - from, 0, "padding is not zero");
}

static inline bool apu_expect_crc(const struct apu_check *check, u32 at)
{
	const u8 *payload = check->image + APU_HEADER_BYTES;
	u32 crc = check->digests->crc32(payload, check->size - APU_HEADER_BYTES);

	return apu_expect(check, at, 4, crc, "the header's CRC does not match the payload");
}

static inline bool apu_expect_sha256(const struct apu_check *check, u32 at, u32 bytes,
				     const char *hex, const char *reason)
{
	static const char digits[] = "0123456789abcdef";
	u8 digest[APU_SHA256_BYTES];

	check->digests->sha256(check->image + at, bytes, digest);
	for (int i = 0; i < APU_SHA256_BYTES; i++, hex += 2) {
		if (hex[0] != digits[digest[i] >> 4] || hex[1] != digits[digest[i] & 15])
			return apu_refuse(check, at, reason);
	}
	return true;
}

#endif
