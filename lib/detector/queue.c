// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/queue.h"

#include <string.h>

#include "util/macros.h"

static void release_first(struct kws_queue *queue)
{
	const struct kws_finding finding = queue->entries[0].finding;

	memmove(queue->entries, queue->entries + 1, --queue->count * sizeof(queue->entries[0]));
	queue->on_finding(&finding, queue->userdata);
}

static bool is_later(const struct kws_queued *a, const struct kws_queued *b)
{
	const uint64_t first = a->finding.event.sample, second = b->finding.event.sample;

	return first != second ? first > second : a->rank > b->rank;
}

void kws_queue_add(struct kws_queue *queue, const struct kws_finding *finding, unsigned int rank)
{
	const struct kws_queued added = { *finding, rank };
	unsigned int at = queue->count++;

	for (; at && is_later(&queue->entries[at - 1], &added); at--)
		queue->entries[at] = queue->entries[at - 1];
	queue->entries[at] = added;
	if (queue->count == ARRAY_SIZE(queue->entries))
		release_first(queue);
}

void kws_queue_drop(struct kws_queue *queue, const struct kws_keyword *keyword)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < queue->count; i++) {
		if (queue->entries[i].finding.keyword != keyword)
			queue->entries[kept++] = queue->entries[i];
	}
	queue->count = kept;
}

void kws_queue_release(struct kws_queue *queue, int64_t horizon)
{
	while (queue->count && (int64_t)queue->entries[0].finding.event.sample < horizon)
		release_first(queue);
}
