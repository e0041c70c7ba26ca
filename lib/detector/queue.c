// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/queue.h"

#include <string.h>

#include "util/macros.h"

static void release_first(struct kws_queue *queue)
{
	const struct kws_event event = queue->entries[0].event;

	memmove(queue->entries, queue->entries + 1, --queue->count * sizeof(queue->entries[0]));
	queue->on_event(&event, queue->userdata);
}

static bool is_later(const struct kws_queued *a, const struct kws_queued *b)
{
	return a->event.sample != b->event.sample ? a->event.sample > b->event.sample :
						    a->rank > b->rank;
}

void kws_queue_add(struct kws_queue *queue, const struct kws_event *event, unsigned int rank)
{
	const struct kws_queued added = { *event, rank };
	unsigned int at = queue->count++;

	for (; at && is_later(&queue->entries[at - 1], &added); at--)
		queue->entries[at] = queue->entries[at - 1];
	queue->entries[at] = added;
	if (queue->count == ARRAY_SIZE(queue->entries))
		release_first(queue);
}

void kws_queue_drop(struct kws_queue *queue, const char *keyword)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < queue->count; i++) {
		if (queue->entries[i].event.keyword != keyword)
			queue->entries[kept++] = queue->entries[i];
	}
	queue->count = kept;
}

void kws_queue_release(struct kws_queue *queue, int64_t horizon)
{
	while (queue->count && (int64_t)queue->entries[0].event.sample < horizon)
		release_first(queue);
}
