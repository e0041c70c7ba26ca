// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/opposites.h"

#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

#define MOST_WORD_BYTES 19

static const struct {
	char language[3];
	char words[2][MOST_WORD_BYTES + 1];
} pairs[] = {
	{ "en", { "on", "off" } },
	{ "en", { "up", "down" } },
	{ "en", { "in", "out" } },
	{ "en", { "start", "stop" } },
	{ "en", { "open", "close" } },
	{ "en", { "raise", "lower" } },
	{ "en", { "show", "hide" } },
	{ "en", { "left", "right" } },
	{ "en", { "next", "previous" } },
	{ "en", { "louder", "quieter" } },
	{ "en", { "warmer", "cooler" } },
	{ "en", { "lock", "unlock" } },
	{ "en", { "mute", "unmute" } },
	{ "en", { "arm", "disarm" } },
	{ "en", { "enable", "disable" } },
	{ "en", { "connect", "disconnect" } },
	{ "en", { "increase", "decrease" } },
	{ "en", { "activate", "deactivate" } },
	{ "de", { "an", "aus" } },
	{ "de", { "ein", "aus" } },
	{ "de", { "auf", "zu" } },
	{ "de", { "hoch", "runter" } },
	{ "de", { "lauter", "leiser" } },
	{ "de", { "einschalten", "ausschalten" } },
	{ "de", { "anschalten", "ausschalten" } },
	{ "de", { "anmachen", "ausmachen" } },
	{ "de", { "aufmachen", "zumachen" } },
	{ "de", { "aufschließen", "abschließen" } },
	{ "de", { "verriegeln", "entriegeln" } },
	{ "es", { "abre", "cierra" } },
	{ "es", { "arma", "desarma" } },
	{ "es", { "armar", "desarmar" } },
	{ "es", { "sube", "baja" } },
	{ "es", { "enciende", "apaga" } },
	{ "fr", { "allume", "éteins" } },
	{ "fr", { "ouvre", "ferme" } },
	{ "fr", { "monte", "baisse" } },
	{ "fr", { "plus", "moins" } },
	{ "it", { "accendi", "spegni" } },
	{ "it", { "apri", "chiudi" } },
	{ "it", { "alza", "abbassa" } },
	{ "it", { "su", "giù" } },
	{ "nl", { "aan", "uit" } },
	{ "nl", { "open", "dicht" } },
	{ "nl", { "omhoog", "omlaag" } },
	{ "nl", { "harder", "zachter" } },
	{ "nl", { "aanzetten", "uitzetten" } },
	{ "nl", { "aandoen", "uitdoen" } },
	{ "nl", { "inschakelen", "uitschakelen" } },
	{ "nl", { "vergrendel", "ontgrendel" } },
	{ "pt", { "abre", "fecha" } },
	{ "pt", { "acende", "apaga" } },
	{ "pt", { "acenda", "apague" } },
};

/* A prefix negates every form of a verb, so these are the starts of words. */
static const struct negation {
	char language[3], prefix[5], stem[11];
} negations[] = {
	{ "de", "de", "aktivier" }, { "de", "ent", "sperr" },	 { "es", "des", "activ" },
	{ "es", "des", "bloque" },  { "es", "des", "conect" },	 { "fr", "dés", "activ" },
	{ "fr", "dé", "connect" },  { "fr", "dé", "verrouill" }, { "it", "dis", "attiv" },
	{ "it", "s", "blocc" },	    { "it", "s", "colleg" },	 { "nl", "de", "active" },
	{ "pt", "des", "ativ" },    { "pt", "des", "lig" },	 { "pt", "des", "tranc" },
};

static const char *skip_start(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool negate(char opposite[KWS_OPPOSITE_SIZE], const struct negation *negation,
		   const char *word)
{
	const char *plain = skip_start(word, negation->prefix);

	if (plain && skip_start(plain, negation->stem))
		stpcpy(opposite, plain);
	else if (skip_start(word, negation->stem))
		stpcpy(stpcpy(opposite, negation->prefix), word);
	else
		return false;
	return true;
}

bool kws_write_opposite_word(char opposite[KWS_OPPOSITE_SIZE], const struct kws_language *language,
			     const char *word, size_t length)
{
	char lower[MOST_WORD_BYTES + 1] = "";

	_Static_assert(MOST_WORD_BYTES + sizeof(negations->prefix) <= KWS_OPPOSITE_SIZE, "it fits");
	if (length > MOST_WORD_BYTES)
		return false;
	for (size_t i = 0; i < length; i++)
		lower[i] = kws_text_lower(word[i]);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		for (int side = 0; side < 2; side++) {
			if (memcmp(pairs[i].words[side], lower, sizeof(lower)) == 0 &&
			    strcmp(pairs[i].language, language->code) == 0) {
				memcpy(opposite, pairs[i].words[!side], sizeof(lower));
				return true;
			}
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(negations); i++) {
		if (strcmp(negations[i].language, language->code) == 0 &&
		    negate(opposite, &negations[i], lower))
			return true;
	}
	return false;
}

bool kws_write_next_opposite(char *text, size_t size, const struct kws_language *language,
			     const char *words, const char **next)
{
	static const char *const between = " ,.!?";

	while (*(*next += strspn(*next, between))) {
		const char *word = *next, *end = word + strcspn(word, between);
		char opposite[KWS_OPPOSITE_SIZE];

		*next = end;
		if (kws_write_opposite_word(opposite, language, word, end - word))
			return (size_t)snprintf(text, size, "%.*s%s%s", (int)(word - words), words,
						opposite, end) < size;
	}
	return false;
}
