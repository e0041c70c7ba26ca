// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/tensors.h"

#include <endian.h>
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/error.h"

/* The header of Whisper's largest model has 150 KB. */
#define MAX_HEADER_SIZE (1 << 20)

struct widened {
	struct widened *next;
	float values[];
};

struct tensors {
	int fd;
	struct stat opened;
	uint8_t *file;
	size_t size, data_offset;
	json_t *header;
	struct widened *copies;
};

DEFINE_CLEANUP(struct tensors *, tensors_free)

static int map(struct tensors *tensors, const char *path, struct kws_error *error)
{
	struct stat status;
	void *file;

	tensors->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (tensors->fd < 0 || fstat(tensors->fd, &status) < 0)
		return kws_fail(error, errno, "%m");
	if (!S_ISREG(status.st_mode) || status.st_size < 8 || status.st_size > SSIZE_MAX)
		return kws_fail(error, EBADMSG, "empty, or not a safetensors file");
	file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, tensors->fd, 0);
	if (file == MAP_FAILED)
		return kws_fail(error, errno, "%m");
	tensors->opened = status;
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
	while (tensors->copies) {
		struct widened *copy = tensors->copies;

		tensors->copies = copy->next;
		free(copy);
	}
	close_at(&tensors->fd);
	json_decref(tensors->header);
	free(tensors);
}

const void *tensors_get_file(const struct tensors *tensors, size_t *size)
{
	*size = tensors->size;
	return tensors->file;
}

/* The time of change, since a copy may keep the old time of modification. */
bool tensors_have_changed(const struct tensors *tensors)
{
	const struct stat *opened = &tensors->opened;
	struct stat now;

	return fstat(tensors->fd, &now) < 0 || now.st_size != opened->st_size ||
	       now.st_ctim.tv_sec != opened->st_ctim.tv_sec ||
	       now.st_ctim.tv_nsec != opened->st_ctim.tv_nsec;
}

static float from_bits(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Shifted into place, a half differs from a float only in the bias of its exponent. */
static float widen_half(uint16_t bits)
{
	float magnitude = from_bits((uint32_t)(bits & 0x7fff) << 13) * 0x1p112F;

	if ((bits & 0x7c00) == 0x7c00)
		return NAN;
	return bits & 0x8000 ? -magnitude : magnitude;
}

static const float *widen(struct tensors *tensors, const uint16_t *stored, size_t count,
			  bool is_bfloat, struct kws_error *error)
{
	struct widened *copy = kws_alloc(1, sizeof(*copy) + count * sizeof(float), error);

	if (!copy)
		return NULL;
	for (size_t i = 0; i < count; i++)
		copy->values[i] =
			is_bfloat ? from_bits((uint32_t)stored[i] << 16) : widen_half(stored[i]);
	copy->next = tensors->copies;
	tensors->copies = copy;
	return copy->values;
}

/* The number of values, or 0 if the shapes differ. */
static uint64_t count_if_shaped(const json_t *stored, const size_t *shape)
{
	uint64_t count = 1;
	size_t rank = 0;

	for (; shape[rank]; rank++) {
		if (json_integer_value(json_array_get(stored, rank)) != (json_int_t)shape[rank])
			return 0;
		count *= shape[rank];
	}
	return json_array_size(stored) == rank ? count : 0;
}

const float *tensors_find(struct tensors *tensors, const char *name, const size_t *shape,
			  struct kws_error *error)
{
	json_t *entry = json_object_get(tensors->header, name), *stored;
	json_int_t begin, end;
	const char *type;
	uint64_t count, width;
	const uint8_t *data;

	if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &stored,
			"data_offsets", &begin, &end) < 0) {
		kws_error_set(error, EBADMSG, "the tensor %s is missing", name);
		return NULL;
	}

	count = count_if_shaped(stored, shape);
	width = strcmp(type, "F32") == 0 ? sizeof(float) : sizeof(uint16_t);
	data = tensors->file + tensors->data_offset;
	if (width != sizeof(float) && strcmp(type, "F16") != 0 && strcmp(type, "BF16") != 0)
		kws_error_set(error, ENOTSUP, "%s is %s; only F32, F16 and BF16 are supported",
			      name, type);
	else if (!count)
		kws_error_set(error, EBADMSG, "the shape of %s differs from config.json", name);
	else if (begin < 0 || end < begin || (uint64_t)(end - begin) != count * width ||
		 (tensors->data_offset + begin) % width)
		kws_error_set(error, EBADMSG, "the offsets of %s are damaged", name);
	else if ((uint64_t)end > tensors->size - tensors->data_offset)
		kws_error_set(error, EBADMSG, "cut short: it ends before %s does", name);
	else if (width == sizeof(float))
		return (const float *)(data + begin);
	else
		return widen(tensors, (const uint16_t *)(data + begin), count, type[0] == 'B',
			     error);
	return NULL;
}
