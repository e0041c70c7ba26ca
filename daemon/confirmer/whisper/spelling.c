// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Byte-pair encoding. Whisper numbers its tokens in the order of their merges, so the vocabulary
 * alone says which pair comes next, and merges.txt is not needed.
 */
#include "daemon/confirmer/whisper/spelling.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "util/error.h"

/* A space goes before the first word. */
#define MAX_CHARACTERS (KWS_MAX_READINGS_SIZE + 1)
#define MAX_BYTES (4 * MAX_CHARACTERS)
#define NO_TOKEN UINT_MAX

static bool is_apostrophe(wchar_t character)
{
	return character == L'\'' || character == L'\u2019';
}

/* Lower-case words, each after one space. An apostrophe stays only inside a word. */
static void keep_words(wchar_t *out, const wchar_t *in)
{
	bool inside = false;

	for (; *in; in++) {
		if (inside && is_apostrophe(*in) && iswalpha(in[1])) {
			*out++ = L'\'';
			continue;
		}
		if (iswalnum(*in) && !inside)
			*out++ = L' ';
		inside = iswalnum(*in);
		if (inside)
			*out++ = towlower(*in);
	}
	*out = L'\0';
}

/* Merges stay within a piece: an ending such as 's, or letters or digits with their space. */
static size_t piece_length(const wchar_t *text)
{
	static const wchar_t *const endings[] = { L"'s", L"'t",	 L"'re", L"'ve",
						  L"'m", L"'ll", L"'d",	 L"'" };
	size_t length = text[0] == L' ';
	bool digits = iswdigit(text[length]);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (wcsncmp(text, endings[i], wcslen(endings[i])) == 0)
			return wcslen(endings[i]);
	}
	length++;
	while (iswalnum(text[length]) && digits == (bool)iswdigit(text[length]))
		length++;
	return length;
}

/* In vocab.json, the bytes that are invisible in Latin-1 are written as U+0100 and up. */
static wchar_t stand_in(uint8_t byte)
{
	if (byte <= ' ')
		return 0x100 + byte;
	if (byte >= 0x7f && byte <= 0xa0)
		return 0x121 + byte - 0x7f;
	return byte == 0xad ? 0x143 : byte;
}

/* Part i is the text from starts[i] to starts[i + 1]. */
struct parts {
	char text[2 * MAX_BYTES + MB_LEN_MAX];
	size_t starts[MAX_BYTES + 1], count;
};

static void split_into_bytes(struct parts *parts, const wchar_t *piece, size_t length)
{
	parts->count = parts->starts[0] = 0;
	for (size_t i = 0; i < length; i++) {
		char bytes[MB_LEN_MAX];
		int size = wctomb(bytes, piece[i]);

		for (int j = 0; j < size; j++) {
			size_t at = parts->starts[parts->count++];

			parts->starts[parts->count] =
				at + wctomb(parts->text + at, stand_in(bytes[j]));
		}
	}
}

static unsigned int token_of(const json_t *vocabulary, const struct parts *parts, size_t first,
			     size_t count)
{
	const size_t *starts = parts->starts + first;
	const json_t *token =
		json_object_getn(vocabulary, parts->text + starts[0], starts[count] - starts[0]);

	return token ? json_integer_value(token) : NO_TOKEN;
}

static bool merge_earliest_pair(const json_t *vocabulary, struct parts *parts)
{
	unsigned int earliest = NO_TOKEN;
	size_t at = 0;

	for (size_t i = 0; i + 1 < parts->count; i++) {
		unsigned int token = token_of(vocabulary, parts, i, 2);

		if (token < earliest) {
			earliest = token;
			at = i + 1;
		}
	}
	if (earliest == NO_TOKEN)
		return false;
	memmove(parts->starts + at, parts->starts + at + 1, (parts->count-- - at) * sizeof(size_t));
	return true;
}

static int encode(struct spelling *spelling, const json_t *vocabulary, const wchar_t *text,
		  struct kws_error *error)
{
	struct parts parts;

	for (size_t length; *text; text += length) {
		length = piece_length(text);
		split_into_bytes(&parts, text, length);
		while (merge_earliest_pair(vocabulary, &parts))
			;
		if (spelling->length + parts.count > MAX_PHRASE_TOKENS)
			return kws_fail(error, E2BIG, "the phrase has more than %d tokens",
					MAX_PHRASE_TOKENS);
		if (*text == L' ')
			spelling->word_starts |= UINT64_C(1) << spelling->length;
		for (size_t i = 0; i < parts.count; i++) {
			unsigned int token = token_of(vocabulary, &parts, i, 1);

			if (token == NO_TOKEN)
				return kws_fail(error, EBADMSG,
						"vocab.json cannot spell the phrase");
			spelling->tokens[spelling->length++] = token;
		}
	}
	return 0;
}

static void capitalise(wchar_t *text, size_t words)
{
	for (; words && (text = wcschr(text, L' ')); words--) {
		text++;
		*text = towupper(*text);
	}
}

static void capitalise_pronoun(wchar_t *text)
{
	for (; (text = wcsstr(text, L" i")); text++) {
		if (!iswalnum(text[2]))
			text[1] = L'I';
	}
}

static void leave_out(wchar_t *text, int word)
{
	for (; *text; text += 1 + wcscspn(text + 1, L" "), word--) {
		const wchar_t *rest = text + 1 + wcscspn(text + 1, L" ");

		if (word == 0) {
			wmemmove(text, rest, wcslen(rest) + 1);
			return;
		}
	}
}

static int spell(struct spelling *spelling, const struct whisper *whisper, const char *phrase,
		 enum letter_case letter_case, int left_out, struct kws_error *error)
{
	static const size_t capitals[] = {
		[FIRST_CAPITAL] = 1, [TITLE_CASE] = SIZE_MAX, [ENGLISH_SENTENCE] = 1
	};
	wchar_t typed[KWS_MAX_READINGS_SIZE], text[MAX_CHARACTERS] = { 0 };

	if (mbstowcs(typed, phrase, ARRAY_SIZE(typed)) >= ARRAY_SIZE(typed))
		return kws_fail(error, EINVAL, "the phrase is not UTF-8 of less than %d bytes",
				KWS_MAX_READINGS_SIZE);
	keep_words(text, typed);
	leave_out(text, left_out);
	if (!text[0])
		return kws_fail(error, EINVAL, "the phrase has no words");

	capitalise(text, capitals[letter_case]);
	if (letter_case == ENGLISH_SENTENCE)
		capitalise_pronoun(text);
	memset(spelling, 0, sizeof(*spelling));
	return encode(spelling, whisper->vocabulary, text, error);
}

int spelling_make(struct spelling *spelling, const struct whisper *whisper, const char *phrase,
		  enum letter_case letter_case, struct kws_error *error)
{
	return spell(spelling, whisper, phrase, letter_case, -1, error);
}

int spelling_make_without(struct spelling *spelling, const struct whisper *whisper,
			  const char *phrase, enum letter_case letter_case, int word)
{
	return spell(spelling, whisper, phrase, letter_case, word, NULL);
}
