// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/language.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

static const struct kws_language languages[] = {
	{ "en", "English", 0, { NULL }, "" },
	{ "de",
	  "German",
	  2,
	  { "de" },
	  " abend anmachen auf aus ausmachen ausschalten bitte danke das der ein eine"
	  " einschalten fenster fernseher guten hallo haus heizung ich ist kaffee kuche kueche"
	  " lampe lauter leiser licht mein meine mir morgen musik nacht nicht offne rollladen"
	  " runter schalte schlafzimmer schliesse spiele stopp tuer tur und wecker wie"
	  " wohnzimmer zimmer zu " },
	{ "es",
	  "Spanish",
	  3,
	  { "es", "es-419" },
	  " abre apaga apagar asistente ayuda baja buenas buenos cierra cocina computadora dias"
	  " dormitorio enciende encender escucha gracias hola luces luz musica noches oiga"
	  " ordenador oye pon por prende puerta que sube temporizador tiempo una ventana volumen " },
	{ "fr",
	  "French",
	  6,
	  { "fr" },
	  " allume allumer arrete baisse bonjour bonne bonsoir chambre coucou dans ecoute"
	  " eteindre eteins fenetre ferme joue le les lumiere lumieres maison merci minuteur moi"
	  " musique nuit ordinateur ouvre porte quelle salut s'il une volets vous " },
	{ "it",
	  "Italian",
	  15,
	  { "it" },
	  " abbassa accendi aiuto alza apri ascolta buona buonanotte buonasera buongiorno che chiudi"
	  " ciao cucina della ehi ferma finestra gli grazie il luci senti soggiorno spegni sveglia"
	  " tapparelle " },
	{ "nl",
	  "Dutch",
	  12,
	  { "nl" },
	  " aan alsjeblieft bedankt deur dicht een goedemorgen goedenavond het hoi huis ik keuken"
	  " lampen luister mijn muziek niet slaapkamer speel uit verwarming welterusten woonkamer"
	  " zachter zet " },
	{ "pt",
	  "Portuguese",
	  8,
	  { "pt-br", "pt" },
	  " acenda acende acender ajuda apague assistente bom computador cozinha desliga"
	  " desligar desligue escuta fecha feche janela liga ligar ligue luzes nao noite obrigado"
	  " ola voce " },
};

const struct kws_language *const kws_english = languages;

const struct kws_language *kws_language_find(const char *text, struct kws_error *error)
{
	char code[16], known[4 * ARRAY_SIZE(languages) + 1], *end = known;

	snprintf(code, sizeof(code), "%.*s", (int)strcspn(text, "-_"), text);
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		if (kws_text_same_name(code, languages[i].code) ||
		    kws_text_same_name(code, languages[i].name))
			return &languages[i];
		end = stpcpy(stpcpy(end, i ? ", " : ""), languages[i].code);
	}
	kws_error_set(
		error, EINVAL,
		"phrases cannot be typed in the language '%s', only in %s; for any other, say the word to 'kwsctl teach'",
		kws_text_escape(code, sizeof(code), text), known);
	return NULL;
}

static unsigned int count_telltales(const struct kws_language *language, const char *words)
{
	unsigned int count = 0;

	while (*words) {
		const size_t length = strcspn(words, " _|");
		char word[KWS_MAX_PHRASE_BYTES + 3];

		snprintf(word, sizeof(word), " %.*s ", (int)length, words);
		count += strstr(language->telltales, word) != NULL;
		words += length + (words[length] != '\0');
	}
	return count;
}

/* English has borrowed a few accents, as in "café" and "naïve". */
static bool has_foreign_letter(const char *text)
{
	while (*text) {
		const uint32_t code = kws_text_take_character(&text);

		if (code >= 0xc0 && code <= 0x17f && code != U'é' && code != U'É' && code != U'ï')
			return true;
	}
	return false;
}

const struct kws_language *kws_language_guess(const char *text, const char *words)
{
	const struct kws_language *likeliest = has_foreign_letter(text) ? NULL : kws_english;
	unsigned int most = 0;

	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		const unsigned int count = count_telltales(&languages[i], words);

		if (count > most) {
			most = count;
			likeliest = &languages[i];
		}
	}
	return likeliest;
}
