// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/card.h"

#include <string.h>

#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"

static const char decoder_names[][16] = {
	[KWS_DECODER_DEBOUNCE] = "debounce",
	[KWS_DECODER_AVERAGE] = "average",
	[KWS_DECODER_SEARCH] = "search",
	[KWS_DECODER_TRIGGER] = "trigger",
};

const char *kws_decoder_get_name(enum kws_decoder_id decoder)
{
	return decoder_names[decoder];
}

int kws_check_debounce(long windows, struct kws_error *error)
{
	if (windows >= 1 && windows <= KWS_MAX_DEBOUNCE)
		return 0;
	return kws_fail(error, EINVAL, "a debounce of %ld windows is not from 1 to %d%s", windows,
			KWS_MAX_DEBOUNCE,
			windows < 1 ? "" : "; a word does not stay in view for so many");
}

int kws_parse_debounce(const char *value, unsigned int *windows, struct kws_error *error)
{
	long number;

	/* A number above the limit is told why; any other bad value is told the range. */
	if (kws_parse_integer(value, 1, INT32_MAX, &number, NULL) < 0)
		return kws_parse_integer(value, 1, KWS_MAX_DEBOUNCE, &number, error);
	*windows = number;
	return kws_check_debounce(number, error);
}

void kws_card_clear(struct kws_card *card)
{
	while (card->class_count)
		free(card->classes[--card->class_count].label);
	free(TAKE(card->classes));
	free(TAKE(card->rarity));
}

bool kws_label_is_background(const char *label)
{
	return label[0] == '_' || kws_text_same_name(label, "silence") ||
	       kws_text_same_name(label, "unknown");
}

struct kws_class *kws_card_add_class(struct kws_card *card, const char *label,
				     struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(label);
	struct kws_class *classes = NULL;

	if (copy)
		classes = reallocarray(card->classes, card->class_count + 1, sizeof(*classes));
	if (!classes) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	card->classes = classes;
	classes[card->class_count] = (struct kws_class){ TAKE(copy), KWS_DEFAULT_THRESHOLD,
							 !kws_label_is_background(label) };
	return &classes[card->class_count++];
}
