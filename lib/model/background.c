// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/background.h"

#include <string.h>

#include "util/error.h"
#include "util/text.h"

bool kws_label_is_background(const char *label)
{
	return label[0] == '_' || kws_text_same_name(label, "silence") ||
	       kws_text_same_name(label, "unknown");
}

/* Whether they are the same but for one letter added, dropped or changed, or two swapped. */
static bool is_one_slip_from(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= 1;
	return strcmp(a + 1, b) == 0 || strcmp(a, b + 1) == 0 || strcmp(a + 1, b + 1) == 0 ||
	       (a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0);
}

static bool sounds_like_background(const char *label)
{
	static const char others[][12] = { "noise",  "other",	 "others",    "background",
					   "silent", "negative", "negatives", "filler",
					   "none",   "unk" };
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
	char lower[KWS_MAX_LABEL_BYTES + 1] = "", *word;

	for (size_t i = 0; label[i] && i < KWS_MAX_LABEL_BYTES; i++)
		lower[i] = label[i] >= 'A' && label[i] <= 'Z' ? label[i] - 'A' + 'a' : label[i];

	/* The first word, as in "<unk>", "unknown# all else" and "background_noise". */
	word = lower + strcspn(lower, letters);
	if (word[strspn(word, letters)] != ' ')
		word[strspn(word, letters)] = '\0';
	else if (strstr(word, "silence") || strstr(word, "unknown") || strstr(word, "background"))
		return true;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (strcmp(word, others[i]) == 0)
			return true;
	}
	return is_one_slip_from(word, "silence") || is_one_slip_from(word, "unknown");
}

int kws_check_background(const struct kws_card *card, struct kws_error *error)
{
	const char *suspect = NULL;
	unsigned int backgrounds = 0;

	for (unsigned int i = 0; i < card->class_count; i++) {
		const struct kws_class *class = &card->classes[i];

		backgrounds += !class->is_keyword;
		if (!suspect && class->is_keyword && sounds_like_background(class->label))
			suspect = class->label;
	}
	/* With a class for silence and one for other words, the rest are surely keywords. */
	if (!suspect || backgrounds >= 2)
		return 0;
	return kws_fail(
		error, EINVAL,
		"the label '%s' would fire as a keyword; name a background class silence, unknown or _NAME, or set format = 2 and list those that there are in 'background'",
		suspect);
}
