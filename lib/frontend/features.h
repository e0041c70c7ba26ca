/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the models on one stream listen to: its history, and one front end of each kind and hop that
 * they ask for. Front ends with state are kept up with the audio, whoever reads them.
 */
#ifndef KWS_FRONTEND_FEATURES_H
#define KWS_FRONTEND_FEATURES_H

#include "frontend/frontend.h"
#include "frontend/history.h"

struct kws_embedder;
struct kws_embedding;
struct kws_features;
struct kws_feature_source;

struct kws_features *kws_features_new(struct kws_error *error);
void kws_features_free(struct kws_features *features);

struct kws_history *kws_features_get_history(struct kws_features *features);

/* The rows of @kind every @hop samples. They last as long as @features. */
struct kws_feature_source *kws_features_share(struct kws_features *features,
					      const struct kws_frontend_kind *kind,
					      unsigned int hop, struct kws_error *error);

/* The same for the rows of @embedding, or of one that came from an equal file. */
struct kws_embedder *kws_features_share_embedder(struct kws_features *features,
						 struct kws_embedding *embedding,
						 struct kws_error *error);

/* As kws_history_append(). */
void kws_features_append(struct kws_features *features, const int16_t *samples, size_t count);
void kws_features_restart(struct kws_features *features);

/* As kws_rows_read(), for rows whose frames are in the history. */
void kws_features_read(struct kws_feature_source *source, int64_t first, unsigned int count,
		       int8_t *rows);

#endif
