// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/open-wake-word.h"

#include <string.h>

#include "model/digests.h"
#include "model/loader.h"
#include "model/stem.h"
#include "network/program/head.h"
#include "util/text.h"

bool kws_is_head(const uint8_t *data, size_t size)
{
	struct kws_loader loader = { .file = { data, size, false } };

	return kws_loader_has_mark(&loader, 4, "TFL3") && kws_takes_embeddings(&loader);
}

/* A head has no labels of its own, so its word is in its file's name. */
static int init_card(struct kws_card *card, const char *path, struct kws_error *error)
{
	char word[KWS_STEM_SIZE];
	struct kws_class *class;
	int r = kws_card_init(card, false, error);

	card->frontend = &kws_embedding_frontend;
	card->decoder = KWS_DECODER_TRIGGER;
	card->debounce = card->release = 1;
	kws_path_get_stem(word, path);
	kws_stem_make_words(word);
	class = r < 0 ? NULL : kws_card_add_class(card, word, error);
	if (!class)
		return -ENOMEM;
	class->is_keyword = true;
	return 0;
}

static int check_card(const struct kws_model *model, struct kws_error *error)
{
	const struct kws_card *card = &model->card;
	const char *word = card->classes[0].label;

	if (card->frontend != &kws_embedding_frontend || card->decoder != KWS_DECODER_TRIGGER)
		return kws_fail(
			error, EINVAL,
			"the card of an openWakeWord head can set neither 'frontend' nor 'decoder'");
	if (!*word || strlen(word) > KWS_MAX_LABEL_BYTES || !kws_text_is_printable(word))
		return kws_fail(
			error, EINVAL,
			"its keyword is its file's name, which must be printable text of 1 to %d bytes",
			KWS_MAX_LABEL_BYTES);
	if (model->head->output.count != card->class_count)
		return kws_fail(
			error, EINVAL,
			"it has %zu outputs; list one label for each under 'labels' in a card",
			model->head->output.count);
	return 0;
}

int kws_model_load_head(struct kws_model *model, const struct kws_model_source *source,
			struct kws_error *error)
{
	struct kws_loader loader = { &model->graph, { source->data, source->size, false }, error };
	int r;

	model->format = KWS_FILE_TFLITE;
	model->head = kws_head_new(error);
	if (!model->head)
		return -ENOMEM;
	r = kws_loader_conclude(&loader, kws_load_head(&loader, model->head));
	if (r < 0)
		return r;
	if (source->embedding)
		model->embedding = kws_embedding_ref(source->embedding);
	else if (!source->inspect)
		return kws_fail(error, ENOENT, "an openWakeWord head needs its embedding");
	model->rows = model->head->input.count / KWS_EMBEDDING_COLUMNS;
	model->activation_bytes = model->head->memory_count * sizeof(float);
	return init_card(&model->card, model->path, error);
}

int kws_model_finish_head(struct kws_model *model, struct kws_error *error)
{
	model->card.hop = KWS_EMBEDDING_STEP;
	return check_card(model, error);
}

struct kws_embedding *kws_embedding_load(const uint8_t *data, size_t size, struct kws_error *error)
{
	__attribute__((cleanup(kws_graph_clear))) struct kws_graph memory = { 0 };
	struct kws_loader loader = { &memory, { data, size, false }, error };
	struct kws_embedding_weights layers[KWS_EMBEDDING_LAYERS];
	uint8_t digest[SHA256_DIGEST_LENGTH];

	if (!kws_loader_has_mark(&loader, 4, "TFL3")) {
		kws_error_set(error, EINVAL, "not a TFLite file");
		return NULL;
	}
	if (kws_loader_conclude(&loader, kws_load_embedding(&loader, layers)) < 0)
		return NULL;
	kws_digests.sha256(data, size, digest);
	return kws_embedding_new(layers, digest, error);
}

void kws_model_share_embedding(struct kws_model *model, const struct kws_model *other)
{
	struct kws_embedding *own = model->embedding;

	if (!own || !other->embedding || !kws_embedding_is_same(own, other->embedding))
		return;
	model->embedding = kws_embedding_ref(other->embedding);
	kws_embedding_unref(own);
}
