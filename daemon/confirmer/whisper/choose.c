// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which kernels this CPU gets. Compiled for the oldest CPU of the architecture. */
#include <string.h>

#include "daemon/confirmer/whisper/kernels.h"
#include "util/error.h"

#define VARIABLE "KWSD_CONFIRMER_KERNELS"

const struct kernels *kernels_choose(struct kws_error *error)
{
	const char *name = getenv(VARIABLE);
	const struct kernels *usable[] = {
#ifdef __x86_64__
		__builtin_cpu_supports("avx512f") ? &kernels_avx512 : NULL,
		__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernels_avx2 :
										  NULL,
#endif
		&kernels_generic,
	};

	for (size_t i = 0; i < ARRAY_SIZE(usable); i++) {
		if (usable[i] && (!name || !*name || strcmp(name, usable[i]->name) == 0))
			return usable[i];
	}
	kws_error_set(error, ENOTSUP, VARIABLE ": this CPU has no kernels called '%s'", name);
	return NULL;
}
