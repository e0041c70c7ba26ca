// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "source/alsa-errors.h"

#include <alsa/asoundlib.h>
#include <stdarg.h>

#include "util/macros.h"

static __thread char first[256];

PRINTF(5, 6)
static void on_error(const char *file, int line, const char *function, int code, const char *format,
		     ...)
{
	int saved = errno;
	va_list arguments;

	if (first[0])
		return;
	va_start(arguments, format);
	vsnprintf(first, sizeof(first), format, arguments);
	va_end(arguments);
	first[strcspn(first, "\n")] = '\0';
	errno = saved;
}

void alsa_errors_clear(void)
{
	snd_lib_error_set_handler(on_error);
	first[0] = '\0';
}

const char *alsa_errors_get(void)
{
	return first;
}
