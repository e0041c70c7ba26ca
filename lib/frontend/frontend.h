/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kinds of front end. All but the embedding make a row of bytes from a frame of 30 ms. */
#ifndef KWS_FRONTEND_H
#define KWS_FRONTEND_H

#include "frontend/dsp/frame.h"
#include "kws.h"

/* What "logmel" and "micro" give for digital silence. */
#define KWS_SILENT_FEATURE INT8_MIN

enum kws_frontend_id {
	KWS_FRONTEND_MFCC,
	KWS_FRONTEND_LOGMEL,
	KWS_FRONTEND_MICRO,
	KWS_FRONTEND_EMBEDDING,
};

struct kws_frontend_kind {
	enum kws_frontend_id id;
	char name[16];
	unsigned int columns;
	bool has_state; /* a row depends on the frames before it */
	struct kws_mel_range range;
	/* A byte b stands for (b - zero_point) * scale. */
	float scale;
	int zero_point;
};

/* Its rows are floats, and only openWakeWord's heads take them, so no card can name it. */
extern const struct kws_frontend_kind kws_embedding_frontend;

const struct kws_frontend_kind *kws_frontend_find(const char *name, struct kws_error *error);

#endif
