// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/background.h"

#include <string.h>

#include "model/model.h"
#include "util/error.h"
#include "util/text.h"

#define CURE \
	"name a background class silence, unknown or _NAME, or set format = 2 and list those that there are in 'background'"

DEFINE_CLEANUP(struct kws_frontend *, kws_frontend_free)
DEFINE_CLEANUP(struct kws_network *, kws_network_free)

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

/* With a class for silence and one for other words, the rest are surely keywords. */
static bool is_in_doubt(const struct kws_card *card)
{
	unsigned int backgrounds = 0;

	for (unsigned int i = 0; i < card->class_count; i++)
		backgrounds += !card->classes[i].is_keyword;
	return backgrounds < 2 && !card->names_background;
}

int kws_check_background(const struct kws_card *card, struct kws_error *error)
{
	if (!is_in_doubt(card))
		return 0;
	for (unsigned int i = 0; i < card->class_count; i++) {
		const struct kws_class *class = &card->classes[i];

		if (class->is_keyword && sounds_like_background(class->label))
			return kws_fail(error, EINVAL,
					"the label '%s' would fire as a keyword; " CURE,
					class->label);
	}
	return 0;
}

static bool ends_in_softmax(const struct kws_graph *graph)
{
	int last = graph->node_count - 1;

	while (last >= 0 && graph->nodes[last].op == KWS_OP_RESHAPE)
		last--;
	return last >= 0 && graph->nodes[last].op == KWS_OP_SOFTMAX;
}

int kws_check_silence(const struct kws_model *model, struct kws_error *error)
{
	CLEANUP(kws_frontend_free) struct kws_frontend *frontend = NULL;
	CLEANUP(kws_network_free) struct kws_network *network = NULL;
	int8_t features[KWS_MAX_FEATURES], scores[KWS_MAX_CLASSES];
	const int16_t silence[KWS_WINDOW_SAMPLES] = { 0 };
	/* Halfway from chance to certainty, since silence and other words may share the rest. */
	const double sure = (1 + 1.0 / model->card.class_count) / 2;
	unsigned int winner;

	if (!is_in_doubt(&model->card) || !ends_in_softmax(&model->graph))
		return 0;
	frontend = kws_frontend_new(model->card.frontend->name, error);
	network = frontend ? kws_network_new(model, error) : NULL;
	if (!network)
		return -ENOMEM;

	kws_frontend_compute(frontend, silence, 0, features);
	winner = kws_network_run(network, features, scores);
	if (!kws_model_is_keyword(model, winner) ||
	    kws_confidence(scores[winner]) < MAX(sure, kws_model_get_threshold(model, winner)))
		return 0;
	return kws_fail(error, EINVAL, "%s: the label '%s' fires in silence; in the card, " CURE,
			model->name, kws_model_get_label(model, winner));
}
