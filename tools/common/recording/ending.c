// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/recording/ending.h"

#include <string.h>

#define OGG_HEADER_BYTES 27
#define OGG_END_OF_STREAM 4
#define MP3_HEADER_BYTES 4
/* Fewer headers in a row than this can be chance, in a tag's picture for one. */
#define MP3_SURE_FRAMES 4

/* A whole Ogg ends with a page that says so. */
bool ending_cuts_ogg(const uint8_t *tail, size_t size)
{
	for (size_t left = OGG_HEADER_BYTES; left <= size; left++) {
		const uint8_t *page = tail + size - left;
		size_t segments = page[OGG_HEADER_BYTES - 1], length = OGG_HEADER_BYTES + segments;

		if (memcmp(page, "OggS\0", 5) != 0)
			continue;
		for (size_t i = 0; i < segments && length <= left; i++)
			length += page[OGG_HEADER_BYTES + i];
		return length > left || !(page[5] & OGG_END_OF_STREAM);
	}
	return true;
}

/* The length of the layer III frame that has this header, or 0 if it is none. */
static size_t mp3_frame_bytes(const uint8_t header[MP3_HEADER_BYTES])
{
	static const uint16_t kilobits[2][16] = {
		{ 0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 },
		{ 0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 },
	};
	/* MPEG 2.5, none, 2 and 1. */
	static const uint16_t rates[4][4] = {
		{ 11025, 12000, 8000 }, { 0 }, { 22050, 24000, 16000 }, { 44100, 48000, 32000 }
	};
	unsigned int version = header[1] >> 3 & 3, padding = header[2] >> 1 & 1;
	bool is_mpeg_1 = version == 3;
	size_t bytes_a_second = kilobits[is_mpeg_1][header[2] >> 4] * 1000 / 8;
	size_t rate = rates[version][header[2] >> 2 & 3], samples = is_mpeg_1 ? 1152 : 576;

	if (header[0] != 0xff || (header[1] & 0xe6) != 0xe2 || !rate || !bytes_a_second)
		return 0;
	return samples * bytes_a_second / rate + padding;
}

/* A whole MP3 ends with a frame or a tag. On a pipe FFmpeg ignores the length in its header. */
bool ending_cuts_mp3(const uint8_t *tail, size_t size)
{
	size_t at = 0, frames = 0;

	while (at + MP3_HEADER_BYTES <= size) {
		size_t length = mp3_frame_bytes(tail + at);

		frames = length ? frames + 1 : 0;
		at += length ?: 1;
	}
	return frames >= MP3_SURE_FRAMES && (at > size || (at < size && tail[at] == 0xff));
}
