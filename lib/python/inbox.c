// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "python/inbox.h"

#include <stdio.h>

#include "common/output.h"
#include "util/error.h"

struct kwsd_inbox {
	FILE *stream;
	char *bytes;
	size_t size;
	bool has_lost_some;
};

struct kwsd_inbox *kwsd_inbox_new(struct kws_error *error)
{
	CLEANUP(free) struct kwsd_inbox *inbox = kws_alloc(1, sizeof(*inbox), error);

	if (!inbox)
		return NULL;
	inbox->stream = open_memstream(&inbox->bytes, &inbox->size);
	if (inbox->stream)
		return TAKE(inbox);
	kws_error_set(error, ENOMEM, "%m");
	return NULL;
}

void kwsd_inbox_free(struct kwsd_inbox *inbox)
{
	if (!inbox)
		return;
	fclose(inbox->stream);
	free(inbox->bytes);
	free(inbox);
}

static void add(struct kwsd_inbox *inbox, const void *bytes, size_t size)
{
	inbox->has_lost_some |= fwrite(bytes, 1, size, inbox->stream) != size;
}

void kwsd_inbox_add_event(const struct kws_event *event, void *userdata)
{
	struct kwsd_inbox *inbox = userdata;
	json_t *fields = json_event(event, NULL);

	inbox->has_lost_some |= json_dumpf(fields, inbox->stream, JSON_COMPACT) < 0;
	add(inbox, "\n", 1);
	json_decref(fields);
}

void kwsd_inbox_add_scores(const struct kws_scores *scores, void *inbox)
{
	if (scores->model != 0)
		return;
	add(inbox, &scores->position, sizeof(scores->position));
	add(inbox, &scores->count, sizeof(scores->count));
	add(inbox, scores->values, scores->count);
}

const char *kwsd_inbox_read(struct kwsd_inbox *inbox, size_t *size, struct kws_error *error)
{
	if (fflush(inbox->stream) != 0 || inbox->has_lost_some) {
		kws_error_set(error, ENOMEM, "there was no memory for the detector's results");
		return NULL;
	}
	*size = inbox->size;
	return inbox->bytes;
}

void kwsd_inbox_clear(struct kwsd_inbox *inbox)
{
	rewind(inbox->stream);
	inbox->has_lost_some = false;
}
