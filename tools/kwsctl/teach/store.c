// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "store.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/file.h"

int store_open(const char *path, struct kws_taught **earlier, struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(path);
	CLEANUP(free) uint8_t *data = NULL;
	size_t size = 0;
	int r;

	if (!copy || access(dirname(copy), W_OK) < 0)
		return kws_fail(error, errno, "%s: %m", path);
	r = kws_file_read(path, KWS_MAX_MODEL_BYTES, &data, &size, error);
	if (r < 0 && r != -ENOENT)
		return r;
	if (size && !kws_is_taught(data, size))
		return kws_fail(error, EEXIST, "%s: it is not a taught word, so it is not replaced",
				path);
	if (!size || !earlier)
		return 0;

	*earlier = kws_taught_parse(data, size, error);
	if (*earlier)
		return 0;
	kws_error_prefix(error, "%s", path);
	return -EINVAL;
}

int store_make_folders(const char *path, struct kws_error *error)
{
	CLEANUP(free) char *folder = strdup(path);

	if (!folder)
		return kws_fail(error, ENOMEM, "%m");
	for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(folder, S_IRWXU) < 0 && errno != EEXIST)
			return kws_fail(error, errno, "%s: %m", folder);
	}
	return 0;
}

int store_save(const char *path, const struct kws_taught *word, struct kws_error *error)
{
	size_t size;
	CLEANUP(free) uint8_t *data = kws_taught_format(word, &size, error);

	umask(S_IRWXG | S_IRWXO);
	return data ? kws_file_write(path, data, size, error) : -ENOMEM;
}
