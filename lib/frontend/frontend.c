// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of front ends. */
#include "frontend/frontend.h"

#include "frontend/dsp/mfcc.h"
#include "frontend/embedding/embedding.h"
#include "frontend/micro.h"
#include "util/error.h"
#include "util/settings.h"

static const struct kws_frontend_kind kinds[] = {
	{
		.id = KWS_FRONTEND_MFCC,
		.name = "mfcc",
		.columns = KWS_MFCC_COLUMNS,
		.range = KWS_MFCC_RANGE,
		.scale = KWS_MFCC_STEP / 16777216.0f,
		.zero_point = KWS_MFCC_ZERO_POINT,
	},
	{
		.id = KWS_FRONTEND_LOGMEL,
		.name = "logmel",
		.columns = KWS_BANDS,
		.range = KWS_LOGMEL_RANGE,
		.scale = 1.0f / 32,
	},
	{
		.id = KWS_FRONTEND_MICRO,
		.name = "micro",
		.columns = KWS_BANDS,
		.has_state = true,
		.scale = KWS_MICRO_SCALE,
		.zero_point = KWS_MICRO_ZERO_POINT,
	},
};

const struct kws_frontend_kind kws_embedding_frontend = {
	.id = KWS_FRONTEND_EMBEDDING,
	.name = "embedding",
	.columns = KWS_EMBEDDING_COLUMNS,
	.has_state = true,
};

const struct kws_frontend_kind *kws_frontend_find(const char *name, struct kws_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kws_setting_is(name, kinds[i].name))
			return &kinds[i];
	}
	kws_error_set(error, EINVAL,
		      "no front end is called '%s'; there are mfcc, logmel and micro", name);
	return NULL;
}
