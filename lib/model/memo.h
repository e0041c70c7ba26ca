/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What was worked out from a model at some cost, kept for the next detector that needs it. A memo
 * changes nothing that the model gives, so a constant model takes one, from any thread.
 */
#ifndef KWS_MODEL_MEMO_H
#define KWS_MODEL_MEMO_H

#include "model/model.h"

/* Returns one block that free() releases, with no pointer into @other. */
typedef void *kws_memo_maker(const struct kws_model *model, const struct kws_model *other,
			     struct kws_error *error);

/* What @make gives for @model and one with the bytes of @other. It lasts as long as @model. */
const void *kws_model_recall(const struct kws_model *model, const struct kws_model *other,
			     kws_memo_maker *make, struct kws_error *error);
void kws_model_free_memos(struct kws_model *model);

#endif
