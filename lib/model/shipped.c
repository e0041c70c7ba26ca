// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/shipped.h"

#include "util/settings.h"

/* Written by tools/scripts/embed: for each model, its name, file and card. */
#include "shipped-models.h"

bool kws_shipped_find(const char *name, struct kws_model_source *source)
{
	for (const struct kws_model_source *shipped = shipped_models; shipped->name; shipped++) {
		if (kws_setting_is(name, shipped->name)) {
			*source = *shipped;
			source->is_static = true;
			return true;
		}
	}
	return false;
}
