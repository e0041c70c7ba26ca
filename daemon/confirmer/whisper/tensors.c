// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/tensors.h"

#include <endian.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/error.h"

/* The header of Whisper's largest model has 150 KB. */
#define MAX_HEADER_SIZE (1 << 20)

struct tensors {
	uint8_t *file;
	size_t size, data_offset;
	json_t *header;
};

DEFINE_CLEANUP(struct tensors *, tensors_free)

static int map(struct tensors *tensors, const char *path, struct kws_error *error)
{
	CLEANUP(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;
	void *file;

	if (fd < 0 || fstat(fd, &status) < 0)
		return kws_fail(error, errno, "%m");
	if (!S_ISREG(status.st_mode) || status.st_size < 8 || status.st_size > SSIZE_MAX)
		return kws_fail(error, EBADMSG, "empty, or not a safetensors file");
	file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file == MAP_FAILED)
		return kws_fail(error, errno, "%m");
	tensors->file = file;
	tensors->size = status.st_size;
	return 0;
}

static int read_header(struct tensors *tensors, struct kws_error *error)
{
	uint64_t length = le64toh(*(const uint64_t *)tensors->file);
	json_error_t why;

	if (memcmp(tensors->file, "version ", 8) == 0)
		return kws_fail(error, EBADMSG,
				"a Git LFS pointer, not the file that it stands for");
	if (length > MIN(MAX_HEADER_SIZE, tensors->size - 8))
		return kws_fail(error, EBADMSG, "cut short, or not a safetensors file");
	tensors->header = json_loadb((const char *)tensors->file + 8, length, 0, &why);
	if (!tensors->header)
		return kws_fail(error, EBADMSG, "the header is damaged: %s", why.text);
	tensors->data_offset = 8 + length;
	return 0;
}

struct tensors *tensors_open(const char *path, struct kws_error *error)
{
	CLEANUP(tensors_free) struct tensors *tensors = kws_alloc(1, sizeof(*tensors), error);

	if (!tensors || map(tensors, path, error) < 0 || read_header(tensors, error) < 0)
		return NULL;
	return TAKE(tensors);
}

void tensors_free(struct tensors *tensors)
{
	if (!tensors)
		return;
	if (tensors->file)
		munmap(tensors->file, tensors->size);
	json_decref(tensors->header);
	free(tensors);
}

const void *tensors_get_file(const struct tensors *tensors, size_t *size)
{
	*size = tensors->size;
	return tensors->file;
}

/* The size in bytes, or 0 if the shapes differ. */
static uint64_t size_if_shaped(const json_t *stored, const size_t *shape)
{
	uint64_t size = sizeof(float);
	size_t rank = 0;

	for (; shape[rank]; rank++) {
		if (json_integer_value(json_array_get(stored, rank)) != (json_int_t)shape[rank])
			return 0;
		size *= shape[rank];
	}
	return json_array_size(stored) == rank ? size : 0;
}

const float *tensors_find(const struct tensors *tensors, const char *name, const size_t *shape,
			  struct kws_error *error)
{
	json_t *entry = json_object_get(tensors->header, name), *stored;
	json_int_t begin, end;
	const char *type;
	uint64_t size;

	if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &stored,
			"data_offsets", &begin, &end) < 0) {
		kws_error_set(error, EBADMSG, "the tensor %s is missing", name);
		return NULL;
	}

	size = size_if_shaped(stored, shape);
	if (strcmp(type, "F32") != 0)
		kws_error_set(error, ENOTSUP, "%s is %s; only F32 is supported", name, type);
	else if (!size)
		kws_error_set(error, EBADMSG, "the shape of %s differs from config.json", name);
	else if (begin < 0 || end < begin || (uint64_t)(end - begin) != size ||
		 (tensors->data_offset + begin) % sizeof(float))
		kws_error_set(error, EBADMSG, "the offsets of %s are damaged", name);
	else if ((uint64_t)end > tensors->size - tensors->data_offset)
		kws_error_set(error, EBADMSG, "cut short: it ends before %s does", name);
	else
		return (const float *)(tensors->file + tensors->data_offset + begin);
	return NULL;
}
