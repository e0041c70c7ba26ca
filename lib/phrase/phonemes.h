/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The symbols that phrases are spelt in, and the ways to say a phrase. */
#ifndef KWS_PHRASE_PHONEMES_H
#define KWS_PHRASE_PHONEMES_H

#include "kws.h"

/* ARPAbet without stress, and then the sounds of other languages that English lacks. */
/* clang-format off */
enum kws_symbol {
	KWS_BLANK, /* no phoneme */
	KWS_AA, KWS_AE, KWS_AH, KWS_AO, KWS_AW, KWS_AY, KWS_B, KWS_CH, KWS_D, KWS_DH, KWS_EH, KWS_ER,
	KWS_EY, KWS_F, KWS_G, KWS_HH, KWS_IH, KWS_IY, KWS_JH, KWS_K, KWS_L, KWS_M, KWS_N, KWS_NG,
	KWS_OW, KWS_OY, KWS_P, KWS_R, KWS_S, KWS_SH, KWS_T, KWS_TH, KWS_UH, KWS_UW, KWS_V, KWS_W,
	KWS_Y, KWS_Z, KWS_ZH,
	KWS_ENGLISH_SYMBOLS,
	KWS_A = KWS_ENGLISH_SYMBOLS,
	KWS_AN, KWS_E, KWS_EN, KWS_O, KWS_OE, KWS_ON, KWS_RR, KWS_RU, KWS_UE, KWS_X,
	KWS_SYMBOLS
};
/* clang-format on */

/* No phoneme, and the first and second half of each. */
#define KWS_HALVES (2 * KWS_SYMBOLS - 1)

/* About three seconds of speech. */
#define KWS_MAX_PHONEMES 48
#define KWS_MAX_PRONUNCIATIONS 8

struct kws_pronunciation {
	uint8_t count;
	uint8_t phonemes[KWS_MAX_PHONEMES];
};

/* No two are the same, and the first is the usual one. */
struct kws_pronunciations {
	unsigned int count;
	struct kws_pronunciation ways[KWS_MAX_PRONUNCIATIONS];
};

/* "-" for the blank. */
const char *kws_symbol_get_name(enum kws_symbol symbol);
/* The symbol with the first @length bytes of @name, in any case and with any stress; or -1. */
int kws_symbol_find(const char *name, size_t length);
/* The English phoneme that is most like @symbol, which may be itself. */
enum kws_symbol kws_symbol_get_nearest_english(enum kws_symbol symbol);

/* Append the symbols' names that have spaces between them. */
int kws_pronunciation_parse(struct kws_pronunciation *pronunciation, const char *names,
			    struct kws_error *error);
int kws_pronunciation_append(struct kws_pronunciation *pronunciation,
			     const struct kws_pronunciation *more, struct kws_error *error);
/* Returns @text. */
char *kws_pronunciation_format(const struct kws_pronunciation *pronunciation,
			       char text[3 * KWS_MAX_PHONEMES]);

/* Passes over one that is empty, is there already or finds no room. */
void kws_pronunciations_add(struct kws_pronunciations *pronunciations,
			    const struct kws_pronunciation *way);

#endif
