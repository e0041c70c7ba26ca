// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/wav-file.h"

#include <endian.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/file.h"

#define HEADER_BYTES 44

void *wav_file_new(const int16_t *samples, size_t count, size_t *size, struct kws_error *error)
{
	const uint32_t bytes = count * sizeof(*samples);
	const uint32_t format[] = { htole32(16), htole32(1 | 1 << 16), /* PCM, one channel */
				    htole32(KWS_SAMPLE_RATE), htole32(2 * KWS_SAMPLE_RATE),
				    htole32(2 | 16 << 16) /* bytes a frame, bits a sample */ };
	void *file = kws_alloc(1, HEADER_BYTES + bytes, error), *at;

	if (!file)
		return NULL;
	at = mempcpy(file, "RIFF", 4);
	at = mempcpy(at, &(uint32_t){ htole32(HEADER_BYTES - 8 + bytes) }, 4);
	at = mempcpy(at, "WAVEfmt ", 8);
	at = mempcpy(at, format, sizeof(format));
	at = mempcpy(at, "data", 4);
	at = mempcpy(at, &(uint32_t){ htole32(bytes) }, 4);
	for (size_t i = 0; i < count; i++)
		at = mempcpy(at, &(uint16_t){ htole16(samples[i]) }, sizeof(*samples));
	*size = HEADER_BYTES + bytes;
	return file;
}

int wav_file_check_path(const char *path, struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(path);
	struct stat status;

	if (strcmp(path, "-") == 0)
		return isatty(STDOUT_FILENO) ?
			       kws_fail(error, EINVAL,
					"WAV does not go to a terminal; name a file") :
			       0;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return kws_fail(error, EINVAL,
				"%s is not a regular file; for a pipe, give - as the file", path);
	if (!copy || access(dirname(copy), W_OK) < 0)
		return kws_fail(error, errno, "%s: %m", path);
	return 0;
}

int wav_file_save(const char *path, const int16_t *samples, size_t count, struct kws_error *error)
{
	size_t size;
	CLEANUP(free) void *file = wav_file_new(samples, count, &size, error);

	if (!file)
		return -ENOMEM;
	if (strcmp(path, "-") != 0)
		return kws_file_write(path, file, size, error);
	if (fwrite(file, size, 1, stdout) != 1 || fflush(stdout))
		return kws_fail(error, errno, "standard output: %m");
	return 0;
}
