// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/choose.h"

#include <string.h>

#include "util/error.h"

#define VARIABLE "KWSD_CONFIRMER_KERNELS"

const struct kws_kernels *kernels_choose(struct kws_error *error)
{
	const char *name = getenv(VARIABLE) ?: "";
	const struct kws_kernels *set;

	for (unsigned int i = 0; (set = kws_kernels_get(i)); i++) {
		if (!*name || strcmp(name, set->floats->name) == 0)
			return set;
	}
	kws_error_set(error, ENOTSUP, VARIABLE ": this CPU has no kernels called '%s'", name);
	return NULL;
}
