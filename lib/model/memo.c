// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/memo.h"

#include <stdatomic.h>
#include <string.h>

#include "util/error.h"

struct kws_memo {
	struct kws_memo *next;
	kws_memo_maker *make;
	uint8_t other[SHA256_DIGEST_LENGTH];
	void *content;
};

/* Two threads may both make a memo. The two are equal, and both are kept. */
const void *kws_model_recall(const struct kws_model *model, const struct kws_model *other,
			     kws_memo_maker *make, struct kws_error *error)
{
	struct kws_model *keeper = (struct kws_model *)model;
	struct kws_memo *memo;

	for (memo = atomic_load(&keeper->memos); memo; memo = memo->next) {
		if (memo->make == make && !memcmp(memo->other, other->digest, sizeof(memo->other)))
			return memo->content;
	}

	memo = kws_alloc(1, sizeof(*memo), error);
	if (memo)
		memo->content = make(model, other, error);
	if (!memo || !memo->content) {
		free(memo);
		return NULL;
	}
	memo->make = make;
	memcpy(memo->other, other->digest, sizeof(memo->other));
	while (!atomic_compare_exchange_weak(&keeper->memos, &memo->next, memo))
		continue;
	return memo->content;
}

void kws_model_free_memos(struct kws_model *model)
{
	for (struct kws_memo *memo = model->memos, *next; memo; memo = next) {
		next = memo->next;
		free(memo->content);
		free(memo);
	}
}
