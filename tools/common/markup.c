// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/markup.h"

#include <limits.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

void markup_put_text(FILE *out, const char *text)
{
	char printable[4 * PATH_MAX];

	for (const char *at = kws_text_escape(printable, sizeof(printable), text); *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
}

void markup_put_data(FILE *out, const char *media_type, const void *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const uint8_t *bytes = data;

	fprintf(out, "data:%s;base64,", media_type);
	for (size_t at = 0; at < size; at += 3) {
		const size_t count = MIN(size - at, 3);
		char group[4] = { '=', '=', '=', '=' };
		uint32_t bits = 0;

		for (size_t i = 0; i < count; i++)
			bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= count; i++)
			group[i] = digits[bits >> (18 - 6 * i) & 63];
		fwrite(group, sizeof(group), 1, out);
	}
}
