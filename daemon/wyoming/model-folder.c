// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/model-folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"

static int is_model(const struct dirent *entry)
{
	static const char *const patterns[] = { "*.json", "*.tflite", "*.tosa", "*.apum" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (fnmatch(patterns[i], entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

/* A model with a manifest is added through the manifest. */
static bool has_manifest(const char *path)
{
	const char *extension = strrchr(path, '.');
	char manifest[PATH_MAX + 8];

	snprintf(manifest, sizeof(manifest), "%.*s.json", (int)(extension - path), path);
	return strcasecmp(extension, ".json") != 0 && access(manifest, F_OK) == 0;
}

static int add_file(struct kws_flags *flags, const char *folder, const char *name,
		    struct kws_error *error)
{
	CLEANUP(free) char *path = NULL;
	struct kws_model *model;

	if (asprintf(&path, "%s/%s", folder, name) < 0) {
		path = NULL;
		return kws_fail(error, ENOMEM, "%m");
	}
	if (has_manifest(path))
		return 0;
	model = kws_model_open(path, error);
	if (!model) {
		log_message(LOG_WARNING, "passing over %s", error->message);
		return 0;
	}
	kws_model_free(model);
	return kws_flags_add(flags, kws_option_find("model", KWS_IN_WYOMING), path, error);
}

int model_folder_add(struct kws_flags *flags, const char *folder, struct kws_error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_model, alphasort), r = 0;

	if (count < 0)
		return kws_fail(error, errno, "%s: %m", folder);
	if (!count)
		log_message(LOG_WARNING, "%s has no models", folder);
	for (int i = 0; i < count; i++) {
		if (r == 0)
			r = add_file(flags, folder, entries[i]->d_name, error);
		free(entries[i]);
	}
	free(entries);
	return r;
}
