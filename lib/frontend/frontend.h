/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the front ends share: 49 frames of 30 ms, 20 ms apart, each reduced to 40 mel bands. */
#ifndef KWS_FRONTEND_H
#define KWS_FRONTEND_H

#include "dsp/frame.h"
#include "kws.h"

enum kws_frontend_id {
	KWS_FRONTEND_MFCC,
	KWS_FRONTEND_LOGMEL,
};

struct kws_frontend_kind {
	enum kws_frontend_id id;
	char name[8];
	unsigned int columns;
	struct kws_mel_range range;
	/* A byte b stands for (b - zero_point) * scale. */
	float scale;
	int zero_point;
};

const struct kws_frontend_kind *kws_frontend_find(const char *name, struct kws_error *error);

#endif
