// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "loop.h"
#include "util/text.h"

#define BURST 30
#define INTERVAL (60 * SECOND)

/* JOURNAL_STREAM is inherited, so it counts only if it still describes standard error. */
static bool stderr_is_journal(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	char own[48];

	if (!stream || fstat(STDERR_FILENO, &status) < 0)
		return false;
	snprintf(own, sizeof(own), "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return strcmp(stream, own) == 0;
}

PRINTF(2, 0) static void write_line(int priority, const char *format, va_list arguments)
{
	char message[2048], line[2048];

	vsnprintf(message, sizeof(message), format, arguments);
	kws_text_escape(line, sizeof(line), message);
	if (stderr_is_journal())
		fprintf(stderr, "<%d>%s\n", priority, line);
	else
		fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}

void log_message(int priority, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(priority, format, arguments);
	va_end(arguments);
}

void log_limited(int priority, const char *format, ...)
{
	/* Warnings have a budget of their own, which routine news cannot use up. */
	static struct budget {
		uint64_t paid_until, dropped;
	} budgets[2];
	struct budget *budget = &budgets[priority <= LOG_WARNING];
	uint64_t now = now_usec();
	va_list arguments;

	if (budget->paid_until > now + BURST * INTERVAL) {
		if (!budget->dropped++)
			log_message(LOG_NOTICE,
				    "too many messages; one a minute is logged from now on");
		return;
	}
	budget->paid_until = MAX(budget->paid_until, now) + INTERVAL;
	if (budget->dropped)
		log_message(LOG_NOTICE, "%" PRIu64 " messages were left out", budget->dropped);
	budget->dropped = 0;

	va_start(arguments, format);
	write_line(priority, format, arguments);
	va_end(arguments);
}
