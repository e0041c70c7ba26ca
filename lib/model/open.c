// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads a model, its card or its manifest, and the embedding of a head, from their files. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "model/locate.h"
#include "model/manifest.h"
#include "model/open-wake-word.h"
#include "model/shipped.h"
#include "model/stem.h"
#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

struct files {
	char model[PATH_MAX], card[PATH_MAX + 8];
	uint8_t *model_bytes, *card_bytes;
	struct kws_model_source source;
};

static void files_free(struct files *files)
{
	kws_embedding_unref(files->source.embedding);
	free(files->model_bytes);
	free(files->card_bytes);
	free(files);
}

DEFINE_CLEANUP(struct files *, files_free)

static int read_model(struct files *files, struct kws_error *error)
{
	int r = kws_file_read(files->model, KWS_MAX_MODEL_BYTES, &files->model_bytes,
			      &files->source.size, error);

	files->source.data = files->model_bytes;
	if (r == 0 && kws_setting_is(kws_path_find_extension(files->model), ".onnx"))
		return kws_fail(
			error, ENOTSUP,
			"%s: kwsd does not read ONNX; use the .tflite that is published with it, or convert an openWakeWord head with: onnx2tf -i FILE -kat onnx____Flatten_0",
			files->model);
	return r;
}

static int read_embedding(struct files *files, struct kws_error *error)
{
	CLEANUP(free) uint8_t *data = NULL;
	char path[PATH_MAX];
	size_t size;
	int r = kws_model_locate_embedding(files->model, path, error);

	if (r < 0)
		return r;
	r = kws_file_read(path, KWS_MAX_MODEL_BYTES, &data, &size, error);
	if (r < 0)
		return r;
	files->source.embedding = kws_embedding_load(data, size, error);
	if (files->source.embedding)
		return 0;
	kws_error_prefix(error, "%s", path);
	return -EINVAL;
}

/* Reads the file that has the model's path with @extension for its own. */
static int read_card(struct files *files, const char *extension, struct kws_error *error)
{
	int stem = kws_path_find_extension(files->model) - files->model, r;

	snprintf(files->card, sizeof(files->card), "%.*s%s", stem, files->model, extension);
	r = kws_file_read(files->card, KWS_SETTINGS_MAX_BYTES, &files->card_bytes,
			  &files->source.card_size, error);
	files->source.card = (const char *)files->card_bytes;
	return r;
}

/* files->model is at first the manifest's own path. */
static int read_by_manifest(struct files *files, struct kws_error *error)
{
	const struct kws_model_source *source = &files->source;
	int r = read_card(files, kws_path_find_extension(files->model), error);

	files->source.is_manifest = true;
	r = r	  ?:
		    kws_manifest_find_model(files->card, source->card, source->card_size,
					    files->model, error);
	if (r < 0)
		return r;
	r = read_model(files, error);
	if (r == -ENOTSUP)
		kws_error_prefix(error, "%s", files->card);
	else if (r < 0)
		kws_error_prefix(error, "%s names a model that must lie beside it", files->card);
	return r;
}

/* A model without a card may have a manifest, or need neither. */
static int read_by_model(struct files *files, struct kws_error *error)
{
	struct kws_model_source *source = &files->source;
	struct kws_error failure;
	int r = read_model(files, error);

	if (r < 0)
		return r;
	r = read_card(files, ".ini", &failure);
	if (r == -ENOENT && read_card(files, ".json", NULL) == 0) {
		source->is_manifest = kws_is_manifest(source->card, source->card_size);
		if (source->is_manifest)
			return 0;
		free(TAKE(files->card_bytes));
	}
	if (r == -ENOENT)
		r = read_card(files, ".ini", &failure);
	return r == 0 || r == -ENOENT ? 0 : kws_fail(error, -r, "%s", failure.message);
}

static struct kws_model *open_named(const char *name, bool inspect, struct kws_error *error)
{
	CLEANUP(files_free) struct files *files = NULL;
	struct kws_model_source shipped;
	int r;

	name = name ?: "commands";
	if (kws_shipped_find(name, &shipped) &&
	    (strcmp(name, shipped.name) == 0 || access(name, F_OK) < 0))
		return kws_model_load(&shipped, error);

	files = kws_alloc(1, sizeof(*files), error);
	if (!files || kws_model_locate(name, files->model, error) < 0)
		return NULL;
	files->source = (struct kws_model_source){
		.name = name, .card_name = files->card, .inspect = inspect, .path = files->model
	};
	if (kws_setting_is(kws_path_find_extension(files->model), ".json"))
		r = read_by_manifest(files, error);
	else
		r = read_by_model(files, error);
	if (r == 0 && !inspect && kws_is_head(files->source.data, files->source.size))
		r = read_embedding(files, error);
	return r < 0 ? NULL : kws_model_load(&files->source, error);
}

struct kws_model *kws_model_open(const char *name, struct kws_error *error)
{
	struct kws_model *model = open_named(name, false, error);

	if (model && model->program)
		kws_program_drop_packed_weights(model->program, &model->graph);
	return model;
}

struct kws_model *kws_model_inspect(const char *name, struct kws_error *error)
{
	return open_named(name, true, error);
}
