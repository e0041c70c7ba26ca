// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "confirming.h"

#include <string.h>

#include "common/output.h"
#include "daemon/confirmer/client.h"
#include "playback.h"
#include "util/error.h"

struct confirming {
	struct confirmer *confirmer;
	struct kws_detector *detector;
	bool has_failed;
};

static void take_answer(void *detector, uint64_t id, double score)
{
	kws_detector_confirm(detector, id, score);
}

static bool ask(const struct kws_candidate *candidate, void *userdata)
{
	struct confirming *self = userdata;
	struct kws_error error;
	bool taken = confirmer_submit(self->confirmer, self->detector, candidate);

	if (confirmer_wait(self->confirmer, &error) < 0 && !self->has_failed) {
		clear_progress();
		report("%s; going on without the confirmer", error.message);
		self->has_failed = true;
	}
	return taken;
}

struct confirming *confirming_new(struct kws_detector *detector, const char *model,
				  struct kws_error *error)
{
	const struct confirmer_settings settings = { .model = model, .on_answer = take_answer };
	CLEANUP(confirming_free) struct confirming *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->detector = detector;
	self->confirmer = confirmer_new(&settings, error);
	if (!self->confirmer || confirmer_wait(self->confirmer, error) < 0)
		return NULL;
	if (strcmp(confirmer_get_state(self->confirmer), "ready") == 0 &&
	    kws_detector_set_confirmer(detector, ask, self, error) < 0)
		return NULL;
	return TAKE(self);
}

void confirming_free(struct confirming *self)
{
	if (self)
		confirmer_free(self->confirmer);
	free(self);
}
