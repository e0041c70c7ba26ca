// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "inputs.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_PHRASE_FILE_BYTES (1 << 20)
#define BLANKS " \t\r"

static int add_file(struct inputs *inputs, const char *path, struct kws_error *error)
{
	char **paths = reallocarray(inputs->paths, inputs->count + 1, sizeof(*paths));

	if (!paths)
		return kws_fail(error, ENOMEM, "%m");
	inputs->paths = paths;
	paths[inputs->count] = strdup(path);
	if (!paths[inputs->count])
		return kws_fail(error, ENOMEM, "%m");
	inputs->count++;
	return 0;
}

/* A folder also holds covers, notes and playlists, which would each fail. */
static bool is_named_like_recording(const char *name)
{
	static const char *const endings[] = {
		"3gp",	"aac", "ac3",  "aif",  "aifc", "aiff", "amr",  "ape", "au",  "avi", "caf",
		"flac", "m4a", "m4b",  "m4v",  "mka",  "mkv",  "mov",  "mp2", "mp3", "mp4", "oga",
		"ogg",	"ogv", "opus", "rf64", "spx",  "wav",  "webm", "wma", "wv",
	};
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(endings); i++) {
		if (kws_text_same_name(dot + 1, endings[i]))
			return true;
	}
	return false;
}

/* A FIFO would be waited on. A broken link is kept, so that it is reported. */
static bool is_recording(const FTSENT *entry)
{
	struct stat status;

	return is_named_like_recording(entry->fts_name) &&
	       (stat(entry->fts_path, &status) < 0 || S_ISREG(status.st_mode));
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int add_folder(struct inputs *inputs, const char *folder, struct kws_error *error)
{
	char *const roots[] = { (char *)folder, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	FTSENT *entry;
	int r = 0;

	if (!tree)
		return kws_fail(error, errno, "%s: %m", folder);
	while (r == 0 && (entry = fts_read(tree))) {
		const int kind = entry->fts_info;

		if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
			fts_set(tree, entry, FTS_SKIP);
		} else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
			report("%s: %s", entry->fts_path, strerror(entry->fts_errno));
			inputs->is_incomplete = true;
		} else if (is_recording(entry)) {
			r = add_file(inputs, entry->fts_path, error);
		}
	}
	if (r == 0 && errno)
		r = kws_fail(error, errno, "%s: %m", folder);
	fts_close(tree);
	return r;
}

int inputs_add(struct inputs *inputs, const char *path, struct kws_error *error)
{
	const size_t before = inputs->count;
	struct stat status;
	int r;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return add_file(inputs, path, error);

	inputs->has_folder = true;
	r = add_folder(inputs, path, error);
	if (r == 0 && inputs->count == before) {
		report("%s: no file in it is named like a recording, such as *.wav", path);
		inputs->is_incomplete = true;
	}
	return r;
}

void inputs_clear(struct inputs *inputs)
{
	while (inputs->count)
		free(inputs->paths[--inputs->count]);
	free(TAKE(inputs->paths));
}

static char *trim(char *line)
{
	size_t length = strlen(line);

	while (length && strchr(BLANKS, line[length - 1]))
		line[--length] = '\0';
	return line + strspn(line, BLANKS);
}

int read_phrase_file(struct kws_flags *flags, const char *path, struct kws_error *error)
{
	const struct kws_option *option = kws_option_find("keyword", flags->program);
	const size_t before = flags->count;
	CLEANUP(free) uint8_t *bytes = NULL;
	size_t size;
	char *rest;
	int r = kws_file_read(path, MAX_PHRASE_FILE_BYTES, &bytes, &size, error);

	if (r < 0)
		return r;
	rest = (char *)bytes;
	if (strlen(rest) < size)
		return kws_fail(error, EINVAL, "%s: not UTF-8 text", path);

	for (rest += kws_text_mark_length(rest, size); rest && r == 0;) {
		const char *line = trim(strsep(&rest, "\n"));

		if (*line && *line != '#')
			r = kws_flags_add(flags, option, line, error);
	}
	if (r == 0 && flags->count == before)
		return kws_fail(error, EINVAL, "%s: holds no phrase; give one a line", path);
	return r;
}
