// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/names.h"

#include "util/macros.h"
#include "util/text.h"

/* A name that is here is never parted at its capitals, so "iPhone" and "YouTube" stay whole. */
static const struct {
	char word[12], sounds[48];
} names[] = {
	{ "ai", "EY AY" },
	{ "airpods", "EH R P AA D Z" },
	{ "aqara", "AH K AA R AH" },
	{ "asap", "EY EH S EY P IY | EY S AE P" },
	{ "audi", "AW D IY | AO D IY" },
	{ "bumblebee", "B AH M B AH L B IY" },
	{ "chatbot", "CH AE T B AA T" },
	{ "copilot", "K OW P AY L AH T" },
	{ "cortana", "K AO R T AA N AH | K AO R T AE N AH" },
	{ "debian", "D EH B IY AH N" },
	{ "deezer", "D IY Z ER" },
	{ "dumbledore", "D AH M B AH L D AO R" },
	{ "ebay", "IY B EY" },
	{ "emoji", "IH M OW JH IY" },
	{ "esphome", "IY EH S P IY HH OW M" },
	{ "gemini", "JH EH M AH N AY | JH EH M AH N IY" },
	{ "github", "G IH T HH AH B" },
	{ "glados", "G L AE D OW S | G L AA D OW S" },
	{ "gmail", "JH IY M EY L" },
	{ "govee", "G OW V IY" },
	{ "hifi", "HH AY F AY" },
	{ "hisense", "HH AY S EH N S" },
	{ "homekit", "HH OW M K IH T" },
	{ "homepod", "HH OW M P AA D" },
	{ "huawei", "W AA W EY | HH W AA W EY" },
	{ "hulu", "HH UW L UW" },
	{ "hvac", "EY CH V AE K | EY CH V IY EY S IY" },
	{ "imac", "AY M AE K" },
	{ "ios", "AY OW EH S" },
	{ "ipad", "AY P AE D" },
	{ "iphone", "AY F OW N" },
	{ "ipod", "AY P AA D" },
	{ "irobot", "AY R OW B AA T" },
	{ "itunes", "AY T UW N Z" },
	{ "jellyfin", "JH EH L IY F IH N" },
	{ "keurig", "K Y UH R IH G | K ER IH G" },
	{ "latte", "L AA T EY" },
	{ "lifx", "L AY F EH K S" },
	{ "lumos", "L UW M OW S | L UW M AA S" },
	{ "macdonald", "M AH K D AA N AH L D" },
	{ "meross", "M EH R AA S" },
	{ "miele", "M IY L AH" },
	{ "mycroft", "M AY K R AO F T | M AY K R AA F T" },
	{ "nanoleaf", "N AE N OW L IY F" },
	{ "nvidia", "EH N V IH D IY AH" },
	{ "oled", "OW L EH D" },
	{ "ollama", "OW L AA M AH" },
	{ "openai", "OW P AH N EY AY" },
	{ "paypal", "P EY P AE L" },
	{ "peloton", "P EH L AH T AA N" },
	{ "picovoice", "P IY K OW V OY S" },
	{ "pikachu", "P IY K AH CH UW" },
	{ "reddit", "R EH D IH T" },
	{ "reolink", "R IY OW L IH NG K" },
	{ "roborock", "R OW B OW R AA K" },
	{ "shazam", "SH AH Z AE M" },
	{ "smartthings", "S M AA R T TH IH NG Z" },
	{ "snapchat", "S N AE P CH AE T" },
	{ "sonoff", "S AA N AO F | S OW N AO F" },
	{ "sonos", "S OW N OW S" },
	{ "spotify", "S P AA T AH F AY" },
	{ "tado", "T AA D OW" },
	{ "thermomix", "TH ER M OW M IH K S" },
	{ "tiktok", "T IH K T AA K" },
	{ "totoro", "T OW T AH R OW" },
	{ "tuya", "T UW Y AH" },
	{ "uber", "UW B ER" },
	{ "ubuntu", "UH B UH N T UW | UW B UW N T UW" },
	{ "unifi", "Y UW N AH F AY" },
	{ "wemo", "W IY M OW" },
	{ "whatsapp", "W AH T S AE P | W AA T S AE P" },
	{ "wifi", "W AY F AY" },
	{ "xbox", "EH K S B AA K S" },
	{ "xiaomi", "SH AW M IY" },
	{ "youtube", "Y UW T UW B" },
	{ "zwave", "Z IY W EY V" },
};

const char *kws_names_find(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (kws_text_same_name(word, names[i].word))
			return names[i].sounds;
	}
	return NULL;
}
