/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes a model of one of openWakeWord's heads, and loads the embedding that they all listen to. */
#ifndef KWS_MODEL_OPEN_WAKE_WORD_H
#define KWS_MODEL_OPEN_WAKE_WORD_H

#include "frontend/embedding/embedding.h"
#include "model/model.h"

/* Whether this is a TFLite file whose input is rows of the embedding. It may still be refused. */
bool kws_is_head(const uint8_t *data, size_t size);

/* Fills in a @model that has only its name, with the card that a head has by default. */
int kws_model_load_head(struct kws_model *model, const struct kws_model_source *source,
			struct kws_error *error);

/* Checks that the card, once it has been read, fits the head. */
int kws_model_finish_head(struct kws_model *model, struct kws_error *error);

struct kws_embedding *kws_embedding_load(const uint8_t *data, size_t size, struct kws_error *error);

/* If the two have equal embeddings, @model frees its own and uses that of @other. */
void kws_model_share_embedding(struct kws_model *model, const struct kws_model *other);

#endif
