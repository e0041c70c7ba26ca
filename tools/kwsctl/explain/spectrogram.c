// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "spectrogram.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "frontend/rows.h"
#include "util/error.h"

/* The signature, the header, and the frames of three chunks. */
#define PNG_OVERHEAD (8 + 13 + 3 * 12)

DEFINE_CLEANUP(struct kws_rows *, kws_rows_free)

static uint8_t *put_chunk(uint8_t *at, const char type[4], const void *data, size_t size)
{
	uint8_t *checked = mempcpy(at, &(uint32_t){ htobe32(size) }, 4);

	at = mempcpy(mempcpy(checked, type, 4), data, size);
	return mempcpy(at, &(uint32_t){ htobe32(crc32(0, checked, 4 + size)) }, 4);
}

/* Each line of grey @pixels starts with a zero, which stands for no filter. */
static void *encode_png(const uint8_t *pixels, uint32_t width, uint32_t height, size_t *size,
			struct kws_error *error)
{
	const size_t pixel_bytes = (size_t)(width + 1) * height;
	uLongf packed_size = compressBound(pixel_bytes);
	CLEANUP(free) uint8_t *packed = kws_alloc(packed_size, 1, error);
	CLEANUP(free) uint8_t *png = kws_alloc(PNG_OVERHEAD + packed_size, 1, error);
	uint8_t header[13] = { [8] = 8 /* bits a pixel */ }, *at;

	if (!packed || !png || compress(packed, &packed_size, pixels, pixel_bytes) != Z_OK) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	memcpy(header, (uint32_t[]){ htobe32(width), htobe32(height) }, 8);
	at = mempcpy(png, "\x89PNG\r\n\x1a\n", 8);
	at = put_chunk(at, "IHDR", header, sizeof(header));
	at = put_chunk(at, "IDAT", packed, packed_size);
	at = put_chunk(at, "IEND", "", 0);
	*size = at - png;
	return TAKE(png);
}

/* The loudest is black. Squaring keeps the noise pale. */
static void shade(const int8_t *rows, size_t width, uint8_t *pixels)
{
	int lowest = INT8_MAX, highest = INT8_MIN;

	for (size_t i = 0; i < width * KWS_BANDS; i++) {
		lowest = MIN(lowest, rows[i]);
		highest = MAX(highest, rows[i]);
	}
	for (size_t i = 0; i < width * KWS_BANDS; i++) {
		const double loudness = (double)(rows[i] - lowest) / MAX(highest - lowest, 1);
		const size_t line = KWS_BANDS - 1 - i % KWS_BANDS;

		pixels[line * (width + 1) + 1 + i / KWS_BANDS] = 255 * (1 - loudness * loudness);
	}
}

void *spectrogram_new(const int16_t *samples, size_t count, size_t *size, struct kws_error *error)
{
	const size_t width = (count - KWS_FRAME_SAMPLES) / KWS_HOP_SAMPLES + 1;
	CLEANUP(free) int8_t *rows = kws_alloc(width, KWS_BANDS, error);
	CLEANUP(free) uint8_t *pixels = kws_alloc(width + 1, KWS_BANDS, error);
	CLEANUP(kws_rows_free) struct kws_rows *frontend = NULL;

	if (rows && pixels)
		frontend = kws_rows_new(kws_frontend_find("logmel", NULL), KWS_HOP_SAMPLES, error);
	if (!frontend)
		return NULL;
	for (size_t row = 0; row < width; row += KWS_ROWS)
		kws_rows_read(frontend, row, MIN(KWS_ROWS, width - row),
			      samples + row * KWS_HOP_SAMPLES, rows + row * KWS_BANDS);
	shade(rows, width, pixels);
	return encode_png(pixels, width, KWS_BANDS, size, error);
}
