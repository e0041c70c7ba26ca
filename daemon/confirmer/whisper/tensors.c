// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/tensors.h"

#include <endian.h>
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "util/error.h"

/* The header of Whisper's largest model has 150 KB. */
#define MAX_HEADER_SIZE (1 << 20)
#define BUFFER_SIZE (64 << 10)

enum type {
	F32,
	F16,
	BF16,
};

struct tensors {
	FILE *file;
	uint64_t size, data_offset;
	json_t *header;
	enum type type; /* of the tensor that is being read */
	char buffer[BUFFER_SIZE];
};

static int open_file(struct tensors *tensors, const char *path, struct kws_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !(tensors->file = fdopen(fd, "r"))) {
		const int r = kws_fail(error, errno, "%m");

		close_at(&fd);
		return r;
	}
	if (!S_ISREG(status.st_mode) || status.st_size < 8)
		return kws_fail(error, EBADMSG, "empty, or not a safetensors file");
	setvbuf(tensors->file, tensors->buffer, _IOFBF, sizeof(tensors->buffer));
	tensors->size = status.st_size;
	return 0;
}

static int read_bytes(struct tensors *tensors, void *to, size_t size, struct kws_error *error)
{
	if (fread(to, 1, size, tensors->file) == size)
		return 0;
	return ferror(tensors->file) ? kws_fail(error, errno, "%m") :
				       kws_fail(error, EBADMSG, "cut short while it was read");
}

static int read_header(struct tensors *tensors, struct kws_error *error)
{
	CLEANUP(free) char *text = NULL;
	json_error_t why;
	uint64_t length;
	int r = read_bytes(tensors, &length, sizeof(length), error);

	if (r < 0)
		return r;
	if (memcmp(&length, "version ", 8) == 0)
		return kws_fail(error, EBADMSG,
				"a Git LFS pointer, not the file that it stands for");
	length = le64toh(length);
	if (length > MIN(MAX_HEADER_SIZE, tensors->size - 8))
		return kws_fail(error, EBADMSG, "cut short, or not a safetensors file");
	text = kws_alloc(1, length + 1, error);
	r = text ? read_bytes(tensors, text, length, error) : -ENOMEM;
	if (r < 0)
		return r;
	tensors->header = json_loadb(text, length, 0, &why);
	if (!tensors->header)
		return kws_fail(error, EBADMSG, "the header is damaged: %s", why.text);
	tensors->data_offset = 8 + length;
	return 0;
}

struct tensors *tensors_open(const char *path, struct kws_error *error)
{
	CLEANUP(tensors_free) struct tensors *tensors = kws_alloc(1, sizeof(*tensors), error);

	if (!tensors || open_file(tensors, path, error) < 0 || read_header(tensors, error) < 0)
		return NULL;
	return TAKE(tensors);
}

void tensors_free(struct tensors *tensors)
{
	if (!tensors)
		return;
	if (tensors->file)
		fclose(tensors->file);
	json_decref(tensors->header);
	free(tensors);
}

static int seek(struct tensors *tensors, uint64_t offset, struct kws_error *error)
{
	return fseeko(tensors->file, offset, SEEK_SET) < 0 ? kws_fail(error, errno, "%m") : 0;
}

int tensors_get_crc(struct tensors *tensors, uint32_t *crc, struct kws_error *error)
{
	int r = seek(tensors, 0, error);

	*crc = 0;
	for (uint64_t at = 0; r == 0 && at < tensors->size; at += BUFFER_SIZE) {
		const size_t size = MIN(BUFFER_SIZE, tensors->size - at);
		uint8_t bytes[BUFFER_SIZE];

		r = read_bytes(tensors, bytes, size, error);
		if (r == 0)
			*crc = crc32_z(*crc, bytes, size);
	}
	return r;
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

int tensors_read(struct tensors *tensors, float *values, size_t count, struct kws_error *error)
{
	if (tensors->type == F32)
		return read_bytes(tensors, values, count * sizeof(float), error);
	for (size_t at = 0; at < count;) {
		uint16_t stored[256];
		const size_t part = MIN(ARRAY_SIZE(stored), count - at);
		const int r = read_bytes(tensors, stored, part * sizeof(*stored), error);

		if (r < 0)
			return r;
		for (size_t i = 0; i < part; i++)
			values[at++] = tensors->type == BF16 ?
					       from_bits((uint32_t)stored[i] << 16) :
					       widen_half(stored[i]);
	}
	return 0;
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

int tensors_find(struct tensors *tensors, const char *name, const size_t *shape,
		 struct kws_error *error)
{
	json_t *entry = json_object_get(tensors->header, name), *stored;
	json_int_t begin, end;
	uint64_t count, width;
	const char *type;

	if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &stored,
			"data_offsets", &begin, &end) < 0)
		return kws_fail(error, EBADMSG, "the tensor %s is missing", name);

	count = count_if_shaped(stored, shape);
	tensors->type = strcmp(type, "F16") == 0 ? F16 : strcmp(type, "BF16") == 0 ? BF16 : F32;
	width = tensors->type == F32 ? sizeof(float) : sizeof(uint16_t);
	if (tensors->type == F32 && strcmp(type, "F32") != 0)
		return kws_fail(error, ENOTSUP, "%s is %s; only F32, F16 and BF16 are supported",
				name, type);
	if (!count)
		return kws_fail(error, EBADMSG, "the shape of %s differs from config.json", name);
	if (begin < 0 || end < begin || (uint64_t)(end - begin) != count * width ||
	    (tensors->data_offset + begin) % width)
		return kws_fail(error, EBADMSG, "the offsets of %s are damaged", name);
	if ((uint64_t)end > tensors->size - tensors->data_offset)
		return kws_fail(error, EBADMSG, "cut short: it ends before %s does", name);
	return seek(tensors, tensors->data_offset + begin, error);
}
