// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/taught.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "util/error.h"
#include "util/text.h"

#define MARK "kwsdword"
#define VERSION 1

/* Numbers are little-endian. The takes follow, and then the CRC-32 of all before it. */
struct header {
	char mark[sizeof(MARK) - 1];
	uint32_t version, take_count;
	char name[KWS_MAX_LABEL_BYTES + 1];
};

/* Its samples follow. */
struct take_header {
	uint32_t kind, count, start, end;
};

_Static_assert(sizeof(struct header) == 144, "stored files have this layout");

struct reader {
	const uint8_t *at;
	size_t left;
};

static bool read_bytes(struct reader *reader, void *to, size_t size)
{
	if (size > reader->left)
		return false;
	memcpy(to, reader->at, size);
	reader->at += size;
	reader->left -= size;
	return true;
}

bool kws_is_taught(const uint8_t *data, size_t size)
{
	return size >= strlen(MARK) && memcmp(data, MARK, strlen(MARK)) == 0;
}

int kws_taught_check_name(const char *name, struct kws_error *error)
{
	const size_t length = strnlen(name, KWS_MAX_LABEL_BYTES + 1);

	if (!length)
		return kws_fail(error, EINVAL, "the word's name is empty");
	if (length > KWS_MAX_LABEL_BYTES)
		return kws_fail(error, E2BIG,
				"the word's name is longer than the limit of %d bytes",
				KWS_MAX_LABEL_BYTES);
	if (!kws_text_is_printable(name))
		return kws_fail(error, EINVAL, "the word's name is not printable UTF-8");
	if (name[0] == ' ' || name[length - 1] == ' ')
		return kws_fail(error, EINVAL, "the word's name starts or ends with a space");
	return 0;
}

unsigned int kws_taught_count_rivals(const struct kws_taught *taught)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < taught->count; i++)
		count += taught->takes[i].kind == KWS_TAKE_RIVAL;
	return count;
}

bool kws_taught_has_voice(const struct kws_taught *taught)
{
	return kws_taught_count_rivals(taught) < taught->count;
}

/* Leaves @reader on the takes, without the checksum. */
static int read_header(struct reader *reader, struct header *header, struct kws_error *error)
{
	const struct reader file = *reader;
	uint32_t checksum;

	if (!kws_is_taught(file.at, file.left))
		return kws_fail(error, EINVAL, "not a taught word");
	if (!read_bytes(reader, header, sizeof(*header)) || reader->left < sizeof(checksum))
		return kws_fail(error, EINVAL, "the taught word is truncated");
	if (le32toh(header->version) != VERSION)
		return kws_fail(error, ENOTSUP,
				"the taught word has version %u, and this kwsd reads only %d",
				le32toh(header->version), VERSION);

	reader->left -= sizeof(checksum);
	memcpy(&checksum, reader->at + reader->left, sizeof(checksum));
	if (le32toh(checksum) != crc32_z(0, file.at, file.left - sizeof(checksum)))
		return kws_fail(error, EINVAL,
				"the taught word is truncated or damaged: its checksum is wrong");

	header->take_count = le32toh(header->take_count);
	if (header->take_count < 1 || header->take_count > KWS_MAX_TAKES)
		return kws_fail(error, EINVAL, "the taught word has %u takes, and not 1 to %d",
				header->take_count, KWS_MAX_TAKES);
	return kws_taught_check_name(header->name, error);
}

static bool has_word_in_limits(const struct kws_take *take)
{
	return take->start <= KWS_TAKE_MARGIN && take->end >= take->start + KWS_SHORTEST_WORD &&
	       take->end <= take->start + KWS_LONGEST_WORD && take->count >= take->end &&
	       take->count <= take->end + KWS_TAKE_MARGIN;
}

/* Appends the next take to @taught, with its sound at @samples. */
static int read_take(struct reader *reader, struct kws_taught *taught, int16_t *samples,
		     struct kws_error *error)
{
	struct kws_take *take = &taught->takes[taught->count++];
	const bool follows_voice = taught->count > 1 && take[-1].kind != KWS_TAKE_RIVAL;
	struct take_header header;
	uint32_t kind;

	if (!read_bytes(reader, &header, sizeof(header)))
		return kws_fail(error, EINVAL, "take %u is missing", taught->count);
	kind = le32toh(header.kind);
	if (kind > KWS_TAKE_RIVAL || (kind == KWS_TAKE_SAME_VOICE && !follows_voice))
		return kws_fail(error, EINVAL, "take %u cannot be of kind %u", taught->count, kind);

	*take = (struct kws_take){ kind, samples, le32toh(header.count), le32toh(header.start),
				   le32toh(header.end) };
	if (!has_word_in_limits(take))
		return kws_fail(error, EINVAL, "take %u has its word or margins out of range",
				taught->count);
	if (!read_bytes(reader, samples, take->count * sizeof(*samples)))
		return kws_fail(error, EINVAL, "take %u lacks samples", taught->count);
	for (uint32_t i = 0; i < take->count; i++)
		samples[i] = le16toh(samples[i]);
	return 0;
}

struct kws_taught *kws_taught_parse(const uint8_t *data, size_t size, struct kws_error *error)
{
	CLEANUP(free) struct kws_taught *taught = NULL;
	struct reader reader = { data, size };
	struct header header;
	int16_t *samples;

	if (read_header(&reader, &header, error) < 0)
		return NULL;
	taught = kws_alloc(1, sizeof(*taught) + reader.left, error);
	if (!taught)
		return NULL;
	memcpy(taught->name, header.name, sizeof(taught->name));

	samples = (int16_t *)(taught + 1);
	while (taught->count < header.take_count) {
		if (read_take(&reader, taught, samples, error) < 0)
			return NULL;
		samples += taught->takes[taught->count - 1].count;
	}
	if (reader.left) {
		kws_error_set(error, EINVAL, "%zu bytes follow the last take", reader.left);
		return NULL;
	}
	return TAKE(taught);
}

static uint8_t *put_take(uint8_t *at, const struct kws_take *take)
{
	const struct take_header header = { htole32(take->kind), htole32(take->count),
					    htole32(take->start), htole32(take->end) };

	at = mempcpy(at, &header, sizeof(header));
	for (uint32_t i = 0; i < take->count; i++)
		at = mempcpy(at, &(uint16_t){ htole16(take->samples[i]) }, sizeof(uint16_t));
	return at;
}

uint8_t *kws_taught_format(const struct kws_taught *taught, size_t *size, struct kws_error *error)
{
	struct header header = { MARK, htole32(VERSION), htole32(taught->count), "" };
	uint8_t *data, *at;
	uint32_t checksum;

	*size = sizeof(header) + sizeof(checksum);
	for (unsigned int i = 0; i < taught->count; i++)
		*size += sizeof(struct take_header) + taught->takes[i].count * sizeof(int16_t);
	data = kws_alloc(1, *size, error);
	if (!data)
		return NULL;

	memcpy(header.name, taught->name, sizeof(header.name));
	at = mempcpy(data, &header, sizeof(header));
	for (unsigned int i = 0; i < taught->count; i++)
		at = put_take(at, &taught->takes[i]);
	checksum = htole32(crc32_z(0, data, at - data));
	memcpy(at, &checksum, sizeof(checksum));
	return data;
}

int kws_model_load_taught(struct kws_model *model, const struct kws_model_source *source,
			  struct kws_error *error)
{
	struct kws_class *class;
	int r;

	model->format = KWS_FILE_TAUGHT;
	model->taught = kws_taught_parse(source->data, source->size, error);
	if (!model->taught)
		return -EINVAL;
	r = kws_card_init(&model->card, false, error);
	if (r < 0)
		return r;
	model->card.frontend = kws_frontend_find("logmel", NULL);
	model->card.decoder = KWS_DECODER_SEARCH;
	class = kws_card_add_class(&model->card, model->taught->name, error);
	if (!class)
		return -ENOMEM;
	class->is_keyword = true;
	class->threshold = KWS_USUAL_THRESHOLD;
	return 0;
}
