// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "audio/samples.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#include "util/macros.h"

/* Floats may pass 1.0, but one beyond this is corrupt and would swamp the running averages. */
#define WILDEST_FLOAT 65536.0f

size_t kws_sample_bytes(enum kws_sample_format format)
{
	static const uint8_t bytes[] = {
		[KWS_FORMAT_S16_LE] = 2,   [KWS_FORMAT_S16_BE] = 2,  [KWS_FORMAT_S24_LE] = 4,
		[KWS_FORMAT_S24_BE] = 4,   [KWS_FORMAT_S24_3LE] = 3, [KWS_FORMAT_S24_3BE] = 3,
		[KWS_FORMAT_S32_LE] = 4,   [KWS_FORMAT_S32_BE] = 4,  [KWS_FORMAT_FLOAT_LE] = 4,
		[KWS_FORMAT_FLOAT_BE] = 4, [KWS_FORMAT_S8] = 1,	     [KWS_FORMAT_U8] = 1,
	};

	return (size_t)format < ARRAY_SIZE(bytes) ? bytes[format] : 0;
}

/* Bytes, the most significant first. */
static uint32_t word(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
	return a << 24 | b << 16 | c << 8 | d;
}

static float from_integer(uint32_t bits)
{
	return (float)(int32_t)bits / 65536;
}

static float from_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return fabsf(value) <= WILDEST_FLOAT ? value * KWS_FULL_SCALE : 0;
}

static inline float decode(enum kws_sample_format format, const uint8_t *at)
{
	uint16_t half;
	uint32_t whole;

	switch (format) {
	case KWS_FORMAT_S16_LE:
		memcpy(&half, at, sizeof(half));
		return (int16_t)le16toh(half);
	case KWS_FORMAT_S16_BE:
		return from_integer(word(at[0], at[1], 0, 0));
	case KWS_FORMAT_S24_LE:
	case KWS_FORMAT_S24_3LE:
		return from_integer(word(at[2], at[1], at[0], 0));
	case KWS_FORMAT_S24_BE:
		return from_integer(word(at[1], at[2], at[3], 0));
	case KWS_FORMAT_S24_3BE:
		return from_integer(word(at[0], at[1], at[2], 0));
	case KWS_FORMAT_S32_LE:
		return from_integer(word(at[3], at[2], at[1], at[0]));
	case KWS_FORMAT_S32_BE:
		return from_integer(word(at[0], at[1], at[2], at[3]));
	case KWS_FORMAT_FLOAT_LE:
		memcpy(&whole, at, sizeof(whole));
		return from_float(le32toh(whole));
	case KWS_FORMAT_FLOAT_BE:
		return from_float(word(at[0], at[1], at[2], at[3]));
	case KWS_FORMAT_S8:
		return from_integer(word(at[0], 0, 0, 0));
	case KWS_FORMAT_U8:
		return from_integer(word(at[0] ^ 0x80, 0, 0, 0));
	}
	return 0;
}

static inline void decode_all(enum kws_sample_format format, const uint8_t *from, size_t stride,
			      size_t count, float *to)
{
	for (size_t i = 0; i < count; i++)
		to[i] = decode(format, from + i * stride);
}

void kws_samples_decode(enum kws_sample_format format, const void *from, size_t stride,
			size_t count, float *to)
{
	/* The compiler makes vector code of the usual cases, where it knows both of these. */
	if (format == KWS_FORMAT_S16_LE && stride == sizeof(int16_t))
		decode_all(KWS_FORMAT_S16_LE, from, sizeof(int16_t), count, to);
	else if (format == KWS_FORMAT_FLOAT_LE && stride == sizeof(float))
		decode_all(KWS_FORMAT_FLOAT_LE, from, sizeof(float), count, to);
	else
		decode_all(format, from, stride, count, to);
}

static inline bool are_equal(const uint8_t *a, const uint8_t *b, size_t bytes, size_t stride,
			     size_t count)
{
	for (size_t at = 0; at < count * stride; at += stride) {
		if (memcmp(a + at, b + at, bytes) != 0)
			return false;
	}
	return true;
}

bool kws_samples_are_equal(const void *a, const void *b, size_t bytes, size_t stride, size_t count)
{
	/* With a constant size, memcmp() becomes one instruction. */
	if (bytes == 2)
		return are_equal(a, b, 2, stride, count);
	if (bytes == 4)
		return are_equal(a, b, 4, stride, count);
	return are_equal(a, b, bytes, stride, count);
}

void kws_samples_narrow(const float *from, size_t count, float gain, int16_t *to)
{
	/* A float this large has no fraction bits, so adding it rounds; lrintf() is a call. */
	const float rounder = 0x1.8p23f;

	for (size_t i = 0; i < count; i++) {
		float shifted = CLAMP(from[i] * gain, (float)INT16_MIN, (float)INT16_MAX) + rounder;

		to[i] = (int32_t)shifted - (int32_t)rounder;
	}
}
