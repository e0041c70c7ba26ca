// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/features.h"

#include "frontend/embedding/embedder.h"
#include "frontend/rows.h"
#include "util/error.h"

struct kws_feature_source {
	struct kws_feature_source *next;
	const struct kws_history *history;
	const struct kws_frontend_kind *kind;
	unsigned int hop;
	struct kws_rows *rows;
	int64_t next_row; /* of a front end with state */
};

struct kws_features {
	struct kws_history history;
	struct kws_feature_source *sources;
	struct kws_embedder **embedders;
	size_t embedder_count;
};

struct kws_features *kws_features_new(struct kws_error *error)
{
	struct kws_features *features = kws_alloc(1, sizeof(*features), error);

	if (!features)
		return NULL;
	kws_history_restart(&features->history);
	/* Keep a whole window, even one that ended at the start of the latest step. */
	if (kws_history_reserve(&features->history, KWS_WINDOW_SAMPLES + KWS_STEP_SAMPLES, error)) {
		free(features);
		return NULL;
	}
	return features;
}

void kws_features_free(struct kws_features *features)
{
	if (!features)
		return;
	while (features->sources) {
		struct kws_feature_source *source = features->sources;

		features->sources = source->next;
		kws_rows_free(source->rows);
		free(source);
	}
	for (size_t i = 0; i < features->embedder_count; i++)
		kws_embedder_free(features->embedders[i]);
	free(features->embedders);
	kws_history_clear(&features->history);
	free(features);
}

struct kws_history *kws_features_get_history(struct kws_features *features)
{
	return &features->history;
}

static void start_source(struct kws_feature_source *source)
{
	source->next_row = howmany(source->history->position, source->hop);
	kws_rows_restart(source->rows, source->next_row);
}

struct kws_feature_source *kws_features_share(struct kws_features *features,
					      const struct kws_frontend_kind *kind,
					      unsigned int hop, struct kws_error *error)
{
	CLEANUP(free) struct kws_feature_source *source = NULL;

	for (struct kws_feature_source *known = features->sources; known; known = known->next) {
		if (known->kind == kind && known->hop == hop)
			return known;
	}

	source = kws_alloc(1, sizeof(*source), error);
	if (!source)
		return NULL;
	*source = (struct kws_feature_source){
		.next = features->sources,
		.history = &features->history,
		.kind = kind,
		.hop = hop,
		.rows = kws_rows_new(kind, hop, error),
	};
	if (!source->rows)
		return NULL;
	start_source(source);
	features->sources = source;
	return TAKE(source);
}

struct kws_embedder *kws_features_share_embedder(struct kws_features *features,
						 struct kws_embedding *embedding,
						 struct kws_error *error)
{
	struct kws_embedder **embedders, *embedder;

	for (size_t i = 0; i < features->embedder_count; i++) {
		if (kws_embedder_runs(features->embedders[i], embedding))
			return features->embedders[i];
	}

	embedders = reallocarray(features->embedders, features->embedder_count + 1, sizeof(void *));
	if (!embedders) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	features->embedders = embedders;
	embedder = kws_embedder_new(embedding, &features->history, error);
	if (embedder)
		embedders[features->embedder_count++] = embedder;
	return embedder;
}

void kws_features_read(struct kws_feature_source *source, int64_t first, unsigned int count,
		       int8_t *rows)
{
	kws_rows_read(source->rows, first, count,
		      kws_history_get(source->history, first * source->hop), rows);
}

void kws_features_append(struct kws_features *features, const int16_t *samples, size_t count)
{
	int8_t row[KWS_BANDS];

	kws_history_append(&features->history, samples, count);
	for (struct kws_feature_source *source = features->sources; source; source = source->next) {
		while (source->kind->has_state &&
		       source->next_row * source->hop + KWS_FRAME_SAMPLES <=
			       features->history.position)
			kws_features_read(source, source->next_row++, 1, row);
	}
	for (size_t i = 0; i < features->embedder_count; i++)
		kws_embedder_catch_up(features->embedders[i]);
}

void kws_features_restart(struct kws_features *features)
{
	kws_history_restart(&features->history);
	for (struct kws_feature_source *source = features->sources; source; source = source->next)
		start_source(source);
	for (size_t i = 0; i < features->embedder_count; i++)
		kws_embedder_restart(features->embedders[i]);
}
