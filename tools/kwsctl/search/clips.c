// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "clips.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"
#include "common/wav-file.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MARGIN (KWS_SAMPLE_RATE * 3 / 4)
#define KEPT_FRAMES ((uint64_t)30 * KWS_SAMPLE_RATE)
/* Two such parts and the numbers fit in the name of a file. */
#define NAME_PART_SIZE 80

struct cutter {
	unsigned int channels;
	uint64_t position;
	int16_t ring[]; /* frame n is at n % KEPT_FRAMES */
};

struct cutter *cutter_new(unsigned int channels, struct kws_error *error)
{
	struct cutter *cutter =
		kws_alloc(1, sizeof(*cutter) + KEPT_FRAMES * channels * sizeof(int16_t), error);

	if (cutter)
		cutter->channels = channels;
	return cutter;
}

void cutter_add(struct cutter *cutter, const int16_t *frames, size_t count)
{
	for (size_t piece; count; count -= piece) {
		const size_t at = cutter->position % KEPT_FRAMES;

		piece = MIN(count, KEPT_FRAMES - at);
		memcpy(cutter->ring + at * cutter->channels, frames,
		       piece * cutter->channels * sizeof(*frames));
		frames += piece * cutter->channels;
		cutter->position += piece;
	}
}

bool cutter_is_ready(const struct cutter *cutter, const struct hit *hit)
{
	return cutter->position >= hit->end + MARGIN;
}

int cutter_cut(const struct cutter *cutter, struct hit *hit, struct kws_error *error)
{
	const uint64_t oldest = cutter->position - MIN(cutter->position, KEPT_FRAMES);
	const uint64_t first = MAX(hit->start, oldest + MARGIN) - MARGIN;
	const size_t count = CLAMP(hit->end + MARGIN, first, cutter->position) - first;
	CLEANUP(free) int16_t *samples = kws_alloc(count + 1, sizeof(*samples), error);

	if (!samples)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		samples[i] = cutter->ring[(first + i) % KEPT_FRAMES * cutter->channels +
					  hit->channel - 1];
	hit->clip = wav_file_new(samples, count, &hit->clip_size, error);
	return hit->clip ? 0 : -ENOMEM;
}

int clips_prepare(const char *folder, struct kws_error *error)
{
	char inside[PATH_MAX + 2];

	snprintf(inside, sizeof(inside), "%s/.", folder);
	if ((mkdir(folder, 0777) < 0 && errno != EEXIST) || access(inside, W_OK) < 0)
		return kws_fail(error, errno, "%s: %m", folder);
	return 0;
}

/* Of ASCII only letters and digits stay, so the name means nothing to a shell or a file system. */
static char *make_name_part(char part[NAME_PART_SIZE], const char *text)
{
	for (char *at = kws_text_escape(part, NAME_PART_SIZE, text); *at; at++) {
		if (isascii(*at) && !isalnum(*at))
			*at = '_';
	}
	return part;
}

int clips_save(const char *folder, size_t number, struct hit *hit, struct kws_error *error)
{
	const unsigned long long ms = hit->start * 1000 / KWS_SAMPLE_RATE;
	const char *name = basename(hit->path), *dot = strrchr(name, '.');
	char stem[NAME_MAX + 1], recording[NAME_PART_SIZE], keyword[NAME_PART_SIZE];
	char path[PATH_MAX + NAME_MAX];
	int r;

	snprintf(stem, sizeof(stem), "%.*s", dot ? (int)(dot - name) : NAME_MAX, name);
	snprintf(path, sizeof(path), "%s/%04zu-%s-%lluh%02llum%02llu.%03llus-%s.wav", folder,
		 number, make_name_part(recording, stem), ms / 3600000, ms / 60000 % 60,
		 ms / 1000 % 60, ms % 1000, make_name_part(keyword, hit_get_text(hit, "keyword")));
	r = kws_file_write(path, hit->clip, hit->clip_size, error);
	if (r == 0)
		json_object_set_new(hit->fields, "clip", json_text(path));
	return r;
}
