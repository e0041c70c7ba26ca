// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/language.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

static const struct kws_language languages[] = {
	{ "en", "English", { NULL }, "" },
	{ "de",
	  "German",
	  { "de" },
	  " abend anmachen auf aus ausmachen ausschalten bitte danke das dem der ein eine"
	  " einschalten fenster fernseher guten hallo haus heizung ich im ist kaffee kuche kueche"
	  " lampe lauter leiser licht mach mein meine mir morgen musik nacht nicht offne rollladen"
	  " runter schalte schlafzimmer schliesse spiele stopp tuer tur und wecker wetter wie"
	  " wohnzimmer zimmer zu " },
	{ "es",
	  "Spanish",
	  { "es", "es-419" },
	  " abre apaga apagar asistente ayuda baja buenas buenos cierra cocina computadora dias"
	  " dormitorio enciende encender escucha favor gracias hola luces luz musica noches oiga"
	  " ordenador oye pon por prende puerta que sube temporizador tiempo una ventana volumen " },
	{ "fr",
	  "French",
	  { "fr" },
	  " allume allumer arrete baisse bonjour bonne bonsoir chambre coucou dans dis ecoute est"
	  " eteindre eteins fenetre ferme joue le les lumiere lumieres maison merci minuteur moi"
	  " musique nuit ordinateur ouvre porte quelle salut s'il une volets vous " },
	{ "it",
	  "Italian",
	  { "it" },
	  " abbassa accendi aiuto alza apri ascolta buona buonanotte buonasera buongiorno che chiudi"
	  " ciao cucina della ehi ferma finestra gli grazie il luci senti soggiorno spegni sveglia"
	  " tapparelle " },
	{ "nl",
	  "Dutch",
	  { "nl" },
	  " aan alsjeblieft bedankt deur dicht doe een goedemorgen goedenavond het hoi huis ik keuken"
	  " lampen luister mijn muziek niet slaapkamer speel uit verwarming welterusten woonkamer"
	  " zachter zet " },
	{ "pt",
	  "Portuguese",
	  { "pt-br", "pt" },
	  " abra acenda acende acender ajuda apague assistente bom computador cozinha desliga"
	  " desligar desligue escuta fecha feche janela liga ligar ligue luzes nao noite obrigado oi"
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

const struct kws_language *kws_language_guess(const char *words)
{
	const struct kws_language *likeliest = kws_english;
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
