// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/outbox.h"

#include <errno.h>
#include <string.h>

#include "util/macros.h"
#include "daemon/wyoming/framing.h"

void outbox_add(struct outbox *outbox, const char *type, json_t *data)
{
	CLEANUP(free) char *event = framing_write(type, data);
	size_t size = event ? strlen(event) : 0;
	char *bytes = size ? realloc(outbox->bytes, outbox->size + size) : NULL;

	if (!bytes) {
		outbox->lost = true;
		return;
	}
	outbox->bytes = bytes;
	outbox->size = (char *)mempcpy(bytes + outbox->size, event, size) - bytes;
}

static const char *name_code(int code)
{
	switch (code) {
	case EBADMSG:
	case EINVAL:
		return "malformed";
	case EMSGSIZE:
		return "too-large";
	case ETIMEDOUT:
		return "timeout";
	default:
		return "busy";
	}
}

void outbox_add_error(struct outbox *outbox, const struct kws_error *error)
{
	outbox_add(outbox, "error",
		   json_pack("{s:s, s:s}", "text", error->message, "code", name_code(error->code)));
}

void outbox_remove(struct outbox *outbox, size_t size)
{
	outbox->size -= size;
	if (outbox->size)
		memmove(outbox->bytes, outbox->bytes + size, outbox->size);
	else
		free(TAKE(outbox->bytes));
}
