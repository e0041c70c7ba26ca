// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libsndfile parses the header, and then decodes the samples as raw audio, which has no length. */
#include "common/recording/wav.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>
#include <sys/stat.h>

#include "common/recording/input.h"
#include "util/error.h"

#define CHUNK_HEADER_BYTES 8
/* More than any cover picture. */
#define LARGEST_METADATA (64 << 20)
#define ENDLESS INT64_MAX

struct wav {
	int fd;
	bool big_endian;
	SNDFILE *samples;
	bool owns_samples;

	int64_t promised, position; /* in bytes of audio */
	/* What was read to see if it is audio, after the byte that pads a chunk to an even size. */
	uint8_t ahead[1 + CHUNK_HEADER_BYTES];
	size_t ahead_count;
	bool truncated, joined;
};

/* The size that a chunk's header gives, and optionally the first @size bytes of its content. */
static int64_t find_chunk(SNDFILE *file, const char id[4], void *content, size_t size)
{
	SF_CHUNK_INFO chunk = { .id = { id[0], id[1], id[2], id[3] }, .id_size = 4 };
	SF_CHUNK_ITERATOR *iterator = sf_get_chunk_iterator(file, &chunk);
	int64_t declared;

	if (!iterator || sf_get_chunk_size(iterator, &chunk))
		return -1;
	declared = chunk.datalen;
	chunk.data = content;
	chunk.datalen = size;
	return content && sf_get_chunk_data(iterator, &chunk) ? -1 : declared;
}

/* libsndfile's own length is no help, since it quietly shortens that to what a file holds. */
static int64_t promised_bytes(SNDFILE *header, const SF_INFO *info)
{
	int64_t bytes = find_chunk(header, "data", NULL, 0);
	uint64_t sizes[2];

	if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64)
		bytes = find_chunk(header, "ds64", sizes, sizeof(sizes)) < 0 ?
				-1 :
				(int64_t)le64toh(sizes[1]);
	/* Recorders write about 2 GB or about 4 GB while they do not know. */
	if (bytes < 0 || (bytes >= 0x7f000000 && bytes <= 0x80001000) ||
	    (bytes >= 0xffff0000 && bytes <= 0xffffffff))
		return ENDLESS;
	return bytes;
}

/* The size of the chunk that @header begins, or -1 if these bytes are something else. */
static int64_t chunk_size(const struct wav *wav, const uint8_t *header)
{
	uint32_t size;

	for (int i = 0; i < 4; i++) {
		if (!isalnum(header[i]) && header[i] != ' ' && header[i] != '_')
			return -1;
	}
	memcpy(&size, header + 4, sizeof(size));
	size = wav->big_endian ? be32toh(size) : le32toh(size);
	return size <= LARGEST_METADATA ? (int64_t)size : -1;
}

static bool is_tag(const uint8_t *bytes)
{
	return !memcmp(bytes, "ID3", 3) || !memcmp(bytes, "TAG", 3) ||
	       !memcmp(bytes, "APETAGEX", 8);
}

static bool is_another_wav(const uint8_t *bytes)
{
	return !memcmp(bytes, "RIFF", 4) || !memcmp(bytes, "RF64", 4);
}

/* Pass over the chunks that follow the samples, of which @header begins the first. */
static void skip_metadata(struct wav *wav, uint8_t *header)
{
	int64_t size;

	while (!(wav->joined = is_another_wav(header)) && (size = chunk_size(wav, header)) >= 0) {
		uint8_t skipped[4096];
		ssize_t count = 1;

		for (size += size % 2; size && count > 0; size -= count)
			count = read_fully(wav->fd, skipped, MIN(size, (int64_t)sizeof(skipped)));
		if (read_fully(wav->fd, header, CHUNK_HEADER_BYTES) != CHUNK_HEADER_BYTES)
			return;
	}
}

/* At the promised end: whether the header was stale, and audio goes on. */
static bool audio_goes_on(struct wav *wav)
{
	size_t padding = wav->promised % 2, count = padding + CHUNK_HEADER_BYTES;
	uint8_t *next = wav->ahead + padding;

	if (read_fully(wav->fd, wav->ahead, count) != (ssize_t)count)
		return false;
	/* Some writers leave the padding out. */
	if (is_tag(next) || is_tag(wav->ahead) || (padding && chunk_size(wav, wav->ahead) >= 0))
		return false;
	if (is_another_wav(next) || chunk_size(wav, next) >= 0) {
		skip_metadata(wav, next);
		return false;
	}
	wav->ahead_count = count;
	return true;
}

static sf_count_t read_samples(void *to, sf_count_t size, void *userdata)
{
	struct wav *wav = userdata;
	sf_count_t done = 0;

	while (done < size && wav->fd >= 0) {
		ssize_t count = MIN(size - done, wav->promised - wav->position);

		if (wav->ahead_count) {
			count = MIN(count, (ssize_t)wav->ahead_count);
			memcpy((char *)to + done, wav->ahead, count);
			wav->ahead_count -= count;
			memmove(wav->ahead, wav->ahead + count, wav->ahead_count);
		} else if (count) {
			count = read(wav->fd, (char *)to + done, count);
			wav->truncated = count < 0 || (count == 0 && wav->promised != ENDLESS);
		} else if (audio_goes_on(wav)) {
			wav->promised = ENDLESS;
			continue;
		}
		if (count <= 0) {
			wav->fd = -1;
			break;
		}
		done += count;
		wav->position += count;
	}
	return done;
}

static sf_count_t endless_length(void *userdata)
{
	return SF_COUNT_MAX / 2;
}

static sf_count_t endless_seek(sf_count_t offset, int whence, void *userdata)
{
	return offset;
}

static sf_count_t endless_tell(void *userdata)
{
	return 0;
}

struct wav *wav_new(SNDFILE *header, const SF_INFO *info, int fd, struct kws_error *error)
{
	SF_VIRTUAL_IO io = { endless_length, endless_seek, read_samples, NULL, endless_tell };
	SF_INFO raw = {
		.samplerate = info->samplerate,
		.channels = info->channels,
		.format = SF_FORMAT_RAW | (info->format & SF_FORMAT_SUBMASK) |
			  ((info->format & SF_FORMAT_ENDMASK) ?: SF_ENDIAN_LITTLE),
	};
	CLEANUP(free) struct wav *wav = kws_alloc(1, sizeof(*wav), error);

	if (!wav)
		return NULL;
	wav->fd = fd;
	wav->big_endian = (info->format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
	wav->promised = promised_bytes(header, info);

	/* ADPCM and its kind come in blocks, which only the header's own decoder can read. */
	if ((info->format & SF_FORMAT_SUBMASK) > SF_FORMAT_ALAW) {
		struct stat status;

		wav->samples = header;
		if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && wav->promised != ENDLESS)
			wav->truncated = wav->promised > status.st_size;
		return TAKE(wav);
	}

	wav->samples = sf_open_virtual(&io, SFM_READ, &raw, wav);
	wav->owns_samples = true;
	if (wav->samples)
		return TAKE(wav);
	kws_error_set(error, EINVAL, "not readable as audio: %s", sf_strerror(NULL));
	return NULL;
}

void wav_free(struct wav *wav)
{
	if (wav && wav->owns_samples)
		sf_close(wav->samples);
	free(wav);
}

int wav_read(struct wav *wav, float *frames, int count)
{
	return sf_readf_float(wav->samples, frames, count);
}

int wav_finish(const struct wav *wav, double seconds, struct kws_error *error)
{
	if (wav->joined)
		return kws_fail(error, EINVAL,
				"another WAV is joined on after %.2f s, and was not read", seconds);
	return wav->truncated ? kws_fail(error, EIO, TRUNCATED, seconds) : 0;
}
