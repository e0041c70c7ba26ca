// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model-pool.h"

#include <string.h>

#include "model/shipped.h"
#include "util/error.h"

static struct entry {
	struct entry *next;
	struct kws_model *model;
	unsigned int users;
} * pool;

/* A model that ships is part of the program, so it need not be read again. */
static struct entry *find_shipped(const char *name)
{
	struct kws_model_source shipped;
	struct entry *entry = pool;

	if (!kws_shipped_find(name, &shipped) || strcmp(name, shipped.name) != 0)
		return NULL;
	while (entry && strcmp(entry->model->name, name) != 0)
		entry = entry->next;
	return entry;
}

static struct entry *load(const char *name, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = kws_model_open(name, error);
	struct entry *entry;

	if (!model)
		return NULL;
	for (entry = pool; entry; entry = entry->next) {
		if (kws_model_is_same(entry->model, model))
			return entry;
	}
	entry = kws_alloc(1, sizeof(*entry), error);
	if (entry) {
		*entry = (struct entry){ .next = pool, .model = TAKE(model) };
		pool = entry;
	}
	return entry;
}

struct kws_model *model_pool_take(const char *name, struct kws_error *error)
{
	struct entry *entry = find_shipped(name) ?: load(name, error);

	if (!entry)
		return NULL;
	entry->users++;
	return entry->model;
}

void model_pool_give_back(struct kws_model *model)
{
	struct entry **link = &pool, *entry;

	while (*link && (*link)->model != model)
		link = &(*link)->next;
	entry = *link;
	if (!entry || --entry->users)
		return;
	*link = entry->next;
	kws_model_free(entry->model);
	free(entry);
}
