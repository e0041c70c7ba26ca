// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/locate.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "model/shipped.h"
#include "model/taught.h"
#include "util/error.h"

#define SYSTEM_FOLDERS KWSD_SYSCONFDIR "/kwsd/models:" KWSD_DATADIR "/kwsd/models"

static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* "" if the user has no home, and NULL without memory. */
static char *get_own_folder(void)
{
	const char *data = secure_getenv("XDG_DATA_HOME") ?: "";
	const char *base = *data ? data : secure_getenv("HOME") ?: "";
	const char *rest = !*base ? "" : *data ? "/kwsd/models" : "/.local/share/kwsd/models";
	char *folder;

	return asprintf(&folder, "%s%s", base, rest) < 0 ? NULL : folder;
}

/* With colons between; NULL without memory. */
static char *list_folders(void)
{
	const char *extra = secure_getenv(KWS_MODEL_PATH_VARIABLE) ?: "";
	CLEANUP(free) char *own = get_own_folder();
	char *list;

	if (!own || asprintf(&list, "%s%s%s%s" SYSTEM_FOLDERS, extra, *extra ? ":" : "", own,
			     *own ? ":" : "") < 0)
		return NULL;
	return list;
}

static bool search(const char *folders, const char *name, char path[PATH_MAX])
{
	/* An ONNX file is found so that it can be refused with its cure. */
	static const char extensions[][16] = {
		"",	 KWS_TAUGHT_EXTENSION, ".json", ".tflite", ".tosa",
		".apum", "_v0.1.tflite",       ".onnx"
	};

	for (int length; *folders; folders += length + (folders[length] == ':')) {
		length = strcspn(folders, ":");
		for (size_t i = 0; i < ARRAY_SIZE(extensions) && length; i++) {
			if (snprintf(path, PATH_MAX, "%.*s/%s%s", length, folders, name,
				     extensions[i]) < PATH_MAX &&
			    is_file(path))
				return true;
		}
	}
	return false;
}

/* "Okay Nabu" is published as okay_nabu. */
static char *as_published(char *name)
{
	for (char *at = name; *at; at++) {
		if (*at >= 'A' && *at <= 'Z')
			*at += 'a' - 'A';
		else if (*at == ' ' || *at == '-')
			*at = '_';
	}
	return name;
}

int kws_model_locate(const char *name, char path[PATH_MAX], struct kws_error *error)
{
	CLEANUP(free) char *folders = list_folders();
	CLEANUP(free) char *copy = strdup(name);

	if (!folders || !copy)
		return kws_fail(error, ENOMEM, "%m");
	if (snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX)
		return kws_fail(error, ENAMETOOLONG, "%.200s: %m", name);
	if (strchr(name, '/') || is_file(name))
		return 0;
	if (*name && (search(folders, name, path) || search(folders, as_published(copy), path)))
		return 0;
	return kws_fail(error, access(name, F_OK) == 0 ? EISDIR : ENOENT,
			"%s: %m, here or in %s, and the models that ship are " KWS_SHIPPED_NAMES,
			name, folders);
}

int kws_model_place_taught(const char *name, char path[PATH_MAX], struct kws_error *error)
{
	CLEANUP(free) char *folder = get_own_folder();
	CLEANUP(free) char *copy = strdup(name);

	if (!folder || !copy)
		return kws_fail(error, ENOMEM, "%m");
	if (!*folder)
		return kws_fail(error, ENOENT,
				"there is no folder of models, since HOME is not set");
	if (strchr(name, '/'))
		return kws_fail(error, EINVAL, "a name with a slash cannot be that of a file");
	if (snprintf(path, PATH_MAX, "%s/%s" KWS_TAUGHT_EXTENSION, folder, as_published(copy)) >=
	    PATH_MAX)
		return kws_fail(error, ENAMETOOLONG, "%.200s: %m", folder);
	return 0;
}

int kws_model_locate_embedding(const char *head, char path[PATH_MAX], struct kws_error *error)
{
	CLEANUP(free) char *folders = list_folders();
	int folder = basename(head) - head;

	if (!folders)
		return kws_fail(error, ENOMEM, "%m");
	if (snprintf(path, PATH_MAX, "%.*s" KWS_EMBEDDING_FILE, folder, head) < PATH_MAX &&
	    is_file(path))
		return 0;
	if (search(folders, KWS_EMBEDDING_FILE, path))
		return 0;
	return kws_fail(error, ENOENT,
			"%s: an openWakeWord head needs " KWS_EMBEDDING_FILE
			" beside it or in %s; docs/models.md has the command that gets it",
			head, folders);
}
