/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The process's models, one copy of each. A reload reads every file again, but keeps the running
 * copy of a model that has not changed, so it leaves no holes in the heap. For one thread only.
 */
#ifndef KWSD_MODEL_POOL_H
#define KWSD_MODEL_POOL_H

#include "kws.h"

/* As kws_model_open() and kws_model_free(). */
struct kws_model *model_pool_take(const char *name, struct kws_error *error);
void model_pool_give_back(struct kws_model *model);

#endif
