/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The International Phonetic Alphabet to symbols, by the table in ipa.tsv. */
#ifndef KWS_PHRASE_IPA_H
#define KWS_PHRASE_IPA_H

#include "phrase/phonemes.h"

/*
 * Append the sounds of the first @length bytes of @ipa, as they are meant in @language. A doubled
 * sound is one. Marks, such as those of stress and length, are passed over, and so with @lenient
 * is a letter that has no symbol.
 */
int kws_ipa_read(struct kws_pronunciation *way, const char *ipa, size_t length,
		 const char *language, bool lenient, struct kws_error *error);

#endif
