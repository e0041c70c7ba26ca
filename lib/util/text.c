// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "util/text.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The length of the printable character at @text, or 0. The process's locale has no say. */
static size_t printable_length(const char *text)
{
	static const uint32_t least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t point = bytes[0] & (0x7f >> length);

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return bytes[0] >= ' ' && bytes[0] <= '~';

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}

	bool surrogate = point >= 0xd800 && point <= 0xdfff;
	bool noncharacter = (point >= 0xfdd0 && point <= 0xfdef) || (point & 0xfffe) == 0xfffe;

	return point < least[length] || point > 0x10ffff || surrogate || noncharacter ? 0 : length;
}

bool kws_text_is_printable(const char *text)
{
	size_t length;

	while ((length = printable_length(text)))
		text += length;
	return !*text;
}

char kws_text_lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool kws_text_same_name(const char *a, const char *b)
{
	for (; *a && kws_text_lower(*a) == kws_text_lower(*b); a++)
		b++;
	return !*a && !*b;
}

size_t kws_text_mark_length(const char *text, size_t size)
{
	return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

char *kws_text_escape(char *out, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		size_t length = printable_length(text);
		const char *piece = text;
		char escape[5];

		if (length) {
			text += length;
		} else {
			length = snprintf(escape, sizeof(escape), "\\x%02x", (uint8_t)*text++);
			piece = escape;
		}
		if (used + length >= size)
			break;
		memcpy(out + used, piece, length);
		used += length;
	}
	out[used] = '\0';
	return out;
}

uint32_t kws_text_take_character(const char **text)
{
	uint8_t first = *(*text)++;
	unsigned int following = first < 0xc0 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
	uint32_t code = following ? first & (0x3f >> following) : first;

	while (following--)
		code = code << 6 | (*(*text)++ & 0x3f);
	return code;
}
