// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A Wyoming client's bytes get the same replies however they are cut, and those are well framed. */
#include "fuzz.h"

#include <string.h>

#include "daemon/wyoming/framing.h"
#include "daemon/wyoming/session.h"

static const struct service *get_service(void)
{
	static struct service service;
	static struct kws_config *config;
	struct kws_runtime *runtime;
	struct kws_error error;

	if (!config) {
		config = kws_config_new(&error);
		REQUIRE(config && kws_config_set(config, "model", "commands", &error) == 0 &&
			kws_config_set(config, "model", "wake-words", &error) == 0);
		REQUIRE(kws_config_set(config, "confirmer", "none", &error) == 0);
		runtime = kws_runtime_new(config, KWS_PACE_LIVE, &error);
		REQUIRE(runtime);
		service.catalog = catalog_new(runtime, &error);
		REQUIRE(service.catalog);
	}
	return &service;
}

static struct outbox converse(const uint8_t *input, size_t size, size_t cut)
{
	struct kws_error error = {};
	struct outbox outbox = {};
	struct session *session = session_new(get_service(), &outbox, &error);
	ssize_t taken = 0;

	REQUIRE(session);
	for (size_t at = 0; at < size && taken >= 0; at += taken) {
		taken = session_take(session, input + at, MIN(cut, size - at), &error);
		REQUIRE(taken != 0 && taken <= (ssize_t)MIN(cut, size - at));
	}
	session_free(session);
	if (taken < 0) {
		require_explained(&error);
		outbox_add_error(&outbox, &error);
	}
	REQUIRE(!outbox.lost);
	return outbox;
}

static void require_framed(const struct outbox *outbox)
{
	struct framing *framing = framing_new(NULL);
	struct piece piece;
	ssize_t taken;

	for (size_t at = 0; at < outbox->size; at += taken) {
		taken = framing_take(framing, (const uint8_t *)outbox->bytes + at,
				     outbox->size - at, &piece, NULL);
		REQUIRE(taken > 0 && piece.type);
		piece_release(&piece);
	}
	framing_free(framing);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct outbox whole = converse(data, size, SIZE_MAX),
		      cut = converse(data, size, 1 + size % 7);

	REQUIRE(whole.size == cut.size);
	REQUIRE(!whole.size || memcmp(whole.bytes, cut.bytes, whole.size) == 0);
	require_framed(&whole);
	outbox_remove(&whole, whole.size);
	outbox_remove(&cut, cut.size);
	return 0;
}
