// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/model-folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "daemon/kwsd/log.h"
#include "model/manifest.h"
#include "model/stem.h"
#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

struct listing {
	const char *folder;
	struct dirent **entries;
	int count;
	bool *is_covered; /* for each entry: another one stands for it */
};

static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

/* openWakeWord's two shared networks often lie beside its heads. */
static int is_model(const struct dirent *entry)
{
	return matches("*.@(json|taught|tflite|tosa|apum|onnx)", entry->d_name) &&
	       !matches("@(embedding_model|melspectrogram).*", entry->d_name);
}

static void cover(struct listing *listing, const char *name)
{
	for (int i = 0; i < listing->count; i++)
		listing->is_covered[i] |= strcmp(listing->entries[i]->d_name, name) == 0;
}

/* A manifest stands for the model that it names, and a .tflite for its twin in ONNX. */
static void cover_twin(struct listing *listing, const char *path)
{
	CLEANUP(free) uint8_t *text = NULL;
	char twin[PATH_MAX], stem[KWS_STEM_SIZE];
	size_t size;

	if (matches("*.tflite", basename(path))) {
		kws_path_get_stem(stem, path);
		snprintf(twin, sizeof(twin), "%s.onnx", stem);
		cover(listing, twin);
	} else if (matches("*.json", basename(path)) &&
		   kws_file_read(path, KWS_SETTINGS_MAX_BYTES, &text, &size, NULL) == 0 &&
		   kws_manifest_find_model(path, (const char *)text, size, twin, NULL) == 0 &&
		   !matches("*.json", basename(twin))) {
		cover(listing, basename(twin));
	}
}

static size_t count_flags(const struct kws_flags *flags, const struct kws_option *option)
{
	size_t count = 0;

	for (size_t i = 0; i < flags->count; i++)
		count += flags->given[i].option == option;
	return count;
}

static int add_file(struct kws_flags *flags, const char *path, struct kws_error *error)
{
	const struct kws_option *option = kws_option_find("model", KWS_IN_WYOMING);
	struct kws_model *model = kws_model_open(path, error);

	if (!model) {
		log_message(LOG_WARNING, "passing over %s", error->message);
		return 0;
	}
	kws_model_free(model);
	if (count_flags(flags, option) == KWS_MAX_MODELS)
		return kws_fail(
			error, EDQUOT,
			"%s passes the limit of %d models; keep only those that clients use", path,
			KWS_MAX_MODELS);
	return kws_flags_add(flags, option, path, error);
}

static const char *get_path(const struct listing *listing, int index,
			    char path[PATH_MAX + KWS_STEM_SIZE])
{
	snprintf(path, PATH_MAX + KWS_STEM_SIZE, "%s/%s", listing->folder,
		 listing->entries[index]->d_name);
	return path;
}

static int add_files(struct kws_flags *flags, struct listing *listing, struct kws_error *error)
{
	CLEANUP(free) bool *is_covered = kws_alloc(listing->count + 1, sizeof(bool), error);
	char path[PATH_MAX + KWS_STEM_SIZE];
	int r = is_covered ? 0 : -ENOMEM;

	listing->is_covered = is_covered;
	for (int i = 0; r == 0 && i < listing->count; i++)
		cover_twin(listing, get_path(listing, i, path));
	for (int i = 0; r == 0 && i < listing->count; i++) {
		if (!is_covered[i])
			r = add_file(flags, get_path(listing, i, path), error);
	}
	return r;
}

int model_folder_add(struct kws_flags *flags, const char *folder, struct kws_error *error)
{
	struct listing listing = { .folder = folder };
	int r;

	listing.count = scandir(folder, &listing.entries, is_model, alphasort);
	if (listing.count < 0)
		return kws_fail(error, errno, "%s: %m", folder);
	if (!listing.count)
		log_message(LOG_WARNING, "%s has no models", folder);
	r = add_files(flags, &listing, error);
	for (int i = 0; i < listing.count; i++)
		free(listing.entries[i]);
	free(listing.entries);
	return r;
}
