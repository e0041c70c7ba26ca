// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/opposites.h"

#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

#define MOST_WORD_BYTES 15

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
	{ "de", { "sperren", "entsperren" } },
	{ "de", { "verriegeln", "entriegeln" } },
	{ "de", { "aktiviere", "deaktiviere" } },
	{ "de", { "aktivieren", "deaktivieren" } },
	{ "es", { "abre", "cierra" } },
	{ "es", { "sube", "baja" } },
	{ "es", { "enciende", "apaga" } },
	{ "es", { "activa", "desactiva" } },
	{ "es", { "activar", "desactivar" } },
	{ "es", { "arma", "desarma" } },
	{ "es", { "bloquea", "desbloquea" } },
	{ "es", { "bloquear", "desbloquear" } },
	{ "es", { "conecta", "desconecta" } },
	{ "es", { "conectar", "desconectar" } },
	{ "fr", { "allume", "éteins" } },
	{ "fr", { "ouvre", "ferme" } },
	{ "fr", { "monte", "baisse" } },
	{ "fr", { "plus", "moins" } },
	{ "fr", { "active", "désactive" } },
	{ "fr", { "activer", "désactiver" } },
	{ "fr", { "verrouille", "déverrouille" } },
	{ "fr", { "verrouiller", "déverrouiller" } },
	{ "fr", { "connecte", "déconnecte" } },
	{ "it", { "accendi", "spegni" } },
	{ "it", { "apri", "chiudi" } },
	{ "it", { "alza", "abbassa" } },
	{ "it", { "su", "giù" } },
	{ "it", { "attiva", "disattiva" } },
	{ "it", { "blocca", "sblocca" } },
	{ "it", { "collega", "scollega" } },
	{ "nl", { "aan", "uit" } },
	{ "nl", { "open", "dicht" } },
	{ "nl", { "omhoog", "omlaag" } },
	{ "nl", { "harder", "zachter" } },
	{ "nl", { "aanzetten", "uitzetten" } },
	{ "nl", { "aandoen", "uitdoen" } },
	{ "nl", { "inschakelen", "uitschakelen" } },
	{ "nl", { "activeer", "deactiveer" } },
	{ "nl", { "vergrendel", "ontgrendel" } },
	{ "pt", { "abre", "fecha" } },
	{ "pt", { "acende", "apaga" } },
	{ "pt", { "acenda", "apague" } },
	{ "pt", { "liga", "desliga" } },
	{ "pt", { "ligar", "desligar" } },
	{ "pt", { "ligue", "desligue" } },
	{ "pt", { "ativa", "desativa" } },
	{ "pt", { "ativar", "desativar" } },
	{ "pt", { "ative", "desative" } },
	{ "pt", { "tranca", "destranca" } },
	{ "pt", { "trancar", "destrancar" } },
};

const char *kws_get_opposite_word(const struct kws_language *language, const char *word,
				  size_t length)
{
	char lower[MOST_WORD_BYTES + 1] = "";

	if (length > MOST_WORD_BYTES)
		return NULL;
	for (size_t i = 0; i < length; i++)
		lower[i] = kws_text_lower(word[i]);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		for (int side = 0; side < 2; side++) {
			if (memcmp(pairs[i].words[side], lower, sizeof(lower)) == 0 &&
			    strcmp(pairs[i].language, language->code) == 0)
				return pairs[i].words[!side];
		}
	}
	return NULL;
}

bool kws_write_next_opposite(char *text, size_t size, const struct kws_language *language,
			     const char *words, const char **next)
{
	static const char *const between = " ,.!?";

	while (*(*next += strspn(*next, between))) {
		const char *word = *next, *end = word + strcspn(word, between);
		const char *opposite = kws_get_opposite_word(language, word, end - word);

		*next = end;
		if (opposite)
			return (size_t)snprintf(text, size, "%.*s%s%s", (int)(word - words), words,
						opposite, end) < size;
	}
	return false;
}
