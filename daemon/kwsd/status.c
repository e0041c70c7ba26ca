// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "status.h"

#include <stdio.h>
#include <string.h>

const char *state_get_name(enum state state)
{
	static const char *const names[] = {
		[STATE_LISTENING] = "listening",
		[STATE_PAUSED] = "paused",
		[STATE_SILENT] = "silent",
		[STATE_ABSENT] = "absent",
		[STATE_BUSY] = "busy",
		[STATE_DENIED] = "denied",
		[STATE_UNREACHABLE] = "unreachable",
		[STATE_STALLED] = "stalled",
		[STATE_FAILED] = "failed",
	};

	return names[state];
}

void source_status_set(struct source_status *status, enum state state, const char *problem,
		       const char *advice)
{
	status->state = state;
	snprintf(status->problem, sizeof(status->problem), "%s", problem);
	snprintf(status->advice, sizeof(status->advice), "%s", advice);
}

bool source_status_equal(const struct source_status *a, const struct source_status *b)
{
	return a->state == b->state && strcmp(a->device, b->device) == 0 &&
	       strcmp(a->format, b->format) == 0 && strcmp(a->problem, b->problem) == 0 &&
	       strcmp(a->advice, b->advice) == 0;
}

void status_warn(struct status *status, const char *warning)
{
	for (size_t i = 0; i < STATUS_MAX_WARNINGS; i++) {
		if (!status->warnings[i]) {
			status->warnings[i] = warning;
			return;
		}
	}
}
