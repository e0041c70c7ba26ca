/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The models that ship. They are inside the library, so no program has to search for them. */
#ifndef KWS_MODEL_SHIPPED_H
#define KWS_MODEL_SHIPPED_H

#include "model/model.h"

#define KWS_SHIPPED_NAMES "commands and wake-words"

/* Point @source at the model called @name, in any case, and its card, if there is one. */
bool kws_shipped_find(const char *name, struct kws_model_source *source);

#endif
