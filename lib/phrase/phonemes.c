// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/phonemes.h"

#include <string.h>

#include "util/error.h"
#include "util/text.h"

static const char names[KWS_SYMBOLS][3] = {
	"-",  "AA", "AE", "AH", "AO", "AW", "AY", "B",	"CH", "D",  "DH", "EH", "ER",
	"EY", "F",  "G",  "HH", "IH", "IY", "JH", "K",	"L",  "M",  "N",  "NG", "OW",
	"OY", "P",  "R",  "S",	"SH", "T",  "TH", "UH", "UW", "V",  "W",  "Y",	"Z",
	"ZH", "A",  "AN", "E",	"EN", "O",  "OE", "ON", "RR", "RU", "UE", "X",
};

enum kws_symbol kws_symbol_get_nearest_english(enum kws_symbol symbol)
{
	static const uint8_t nearest[KWS_SYMBOLS] = {
		[KWS_A] = KWS_AA,  [KWS_AN] = KWS_AA, [KWS_E] = KWS_EY,	 [KWS_EN] = KWS_AE,
		[KWS_O] = KWS_OW,  [KWS_OE] = KWS_ER, [KWS_ON] = KWS_AO, [KWS_RR] = KWS_R,
		[KWS_RU] = KWS_HH, [KWS_UE] = KWS_UW, [KWS_X] = KWS_HH,
	};

	return nearest[symbol] ?: symbol;
}

const char *kws_symbol_get_name(enum kws_symbol symbol)
{
	return names[symbol];
}

int kws_symbol_find(const char *name, size_t length)
{
	char plain[3] = "";

	if (length > 1 && name[length - 1] >= '0' && name[length - 1] <= '2')
		length--;
	if (length >= sizeof(plain))
		return -1;
	memcpy(plain, name, length);
	/* Some dictionaries have a name of its own for the unstressed AH. */
	if (kws_text_same_name(plain, "AX"))
		return KWS_AH;
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++) {
		if (kws_text_same_name(plain, names[symbol]))
			return symbol;
	}
	return -1;
}

int kws_pronunciation_append(struct kws_pronunciation *pronunciation,
			     const struct kws_pronunciation *more, struct kws_error *error)
{
	if (pronunciation->count + more->count > KWS_MAX_PHONEMES)
		return kws_fail(
			error, E2BIG,
			"it is longer than the limit of %d phonemes, or about three seconds",
			KWS_MAX_PHONEMES);
	memcpy(pronunciation->phonemes + pronunciation->count, more->phonemes, more->count);
	pronunciation->count += more->count;
	return 0;
}

int kws_pronunciation_parse(struct kws_pronunciation *pronunciation, const char *text,
			    struct kws_error *error)
{
	int r = 0;

	for (text += strspn(text, " "); *text && r == 0; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ");
		int symbol = kws_symbol_find(text, length);

		if (symbol <= KWS_BLANK)
			return kws_fail(
				error, EINVAL,
				"'%.*s' is not an ARPAbet phoneme; write them as: HH EY AH V AH N",
				(int)length, text);
		r = kws_pronunciation_append(pronunciation,
					     &(struct kws_pronunciation){ 1, { symbol } }, error);
		text += length;
	}
	return r;
}

char *kws_pronunciation_format(const struct kws_pronunciation *pronunciation,
			       char text[3 * KWS_MAX_PHONEMES])
{
	char *end = stpcpy(text, "");

	for (unsigned int i = 0; i < pronunciation->count; i++)
		end = stpcpy(stpcpy(end, i ? " " : ""), names[pronunciation->phonemes[i]]);
	return text;
}

void kws_pronunciations_add(struct kws_pronunciations *pronunciations,
			    const struct kws_pronunciation *way)
{
	for (unsigned int i = 0; i < pronunciations->count; i++) {
		if (memcmp(&pronunciations->ways[i], way, 1 + way->count) == 0)
			return;
	}
	if (way->count && pronunciations->count < KWS_MAX_PRONUNCIATIONS)
		pronunciations->ways[pronunciations->count++] = *way;
}
