// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads a model and its card, or its manifest, from their files. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "model/locate.h"
#include "model/manifest.h"
#include "model/shipped.h"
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
	free(files->model_bytes);
	free(files->card_bytes);
	free(files);
}

DEFINE_CLEANUP(struct files *, files_free)

static const char *find_extension(const char *path)
{
	const char *file = basename(path), *dot = strrchr(file, '.');

	return dot && dot > file ? dot : strchr(path, '\0');
}

static int read_model(struct files *files, struct kws_error *error)
{
	int r = kws_file_read(files->model, KWS_MAX_MODEL_BYTES, &files->model_bytes,
			      &files->source.size, error);

	files->source.data = files->model_bytes;
	return r;
}

/* Reads the file that has the model's path with @extension for its own. */
static int read_card(struct files *files, const char *extension, struct kws_error *error)
{
	int stem = find_extension(files->model) - files->model, r;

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
	int r = read_card(files, find_extension(files->model), error);

	files->source.is_manifest = true;
	r = r	  ?:
		    kws_manifest_find_model(files->card, source->card, source->card_size,
					    files->model, error);
	if (r < 0)
		return r;
	r = read_model(files, error);
	if (r < 0)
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
	files->source = (struct kws_model_source){ .name = name,
						   .card_name = files->card,
						   .inspect = inspect };
	if (kws_setting_is(find_extension(files->model), ".json"))
		r = read_by_manifest(files, error);
	else
		r = read_by_model(files, error);
	return r < 0 ? NULL : kws_model_load(&files->source, error);
}

struct kws_model *kws_model_open(const char *name, struct kws_error *error)
{
	struct kws_model *model = open_named(name, false, error);

	if (model)
		kws_program_drop_packed_weights(model->program, &model->graph);
	return model;
}

struct kws_model *kws_model_inspect(const char *name, struct kws_error *error)
{
	return open_named(name, true, error);
}
