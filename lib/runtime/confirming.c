// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "runtime/confirming.h"

#include "detector/detector.h"
#include "util/error.h"

struct kws_served_detector {
	struct kws_asker asker; /* first, so that a pointer to it is one to the whole */
	LIST_ENTRY(kws_served_detector) link;
	struct kws_confirming *confirming;
	struct kws_detector *detector;
	bool is_asking;
};

static bool ask(const struct kws_candidate *candidate, void *userdata)
{
	struct kws_served_detector *served = userdata;
	struct kws_confirmer *confirmer = served->confirming->confirmer;
	bool taken = kws_confirmer_submit(confirmer, &served->asker, candidate);

	if (served->confirming->pace == KWS_PACE_RECORDED)
		kws_confirmer_wait(confirmer, NULL);
	return taken;
}

static void take_answer(struct kws_asker *asker, uint64_t id, double score)
{
	kws_detector_confirm(((struct kws_served_detector *)asker)->detector, id, score);
}

static void take_choice(struct kws_asker *asker, uint64_t id, const double *likelihoods,
			unsigned int count)
{
	kws_detector_choose(((struct kws_served_detector *)asker)->detector, id, likelihoods,
			    count);
}

static bool is_needed(struct kws_asker *asker, uint64_t id)
{
	return kws_detector_needs_score(((struct kws_served_detector *)asker)->detector, id);
}

static void follow_process(struct kws_served_detector *served)
{
	bool should_ask = kws_confirmer_has_process(served->confirming->confirmer);

	if (served->is_asking != should_ask &&
	    kws_detector_set_confirmer(served->detector, should_ask ? ask : NULL, served, NULL) ==
		    0)
		served->is_asking = should_ask;
}

static void remove_detector(void *userdata)
{
	struct kws_served_detector *served = userdata;

	kws_confirmer_forget(served->confirming->confirmer, &served->asker);
	LIST_REMOVE(served, link);
	free(served);
}

int kws_confirming_add(struct kws_confirming *self, struct kws_detector *detector,
		       struct kws_error *error)
{
	struct kws_served_detector *served = kws_alloc(1, sizeof(*served), error);

	if (!served)
		return -ENOMEM;
	served->asker = (struct kws_asker){ .on_answer = take_answer,
					    .on_choice = take_choice,
					    .is_needed = is_needed };
	served->confirming = self;
	served->detector = detector;
	LIST_INSERT_HEAD(&self->detectors, served, link);
	kws_detector_set_free_hook(detector, remove_detector, served);

	/* Only a dispatch chooses the model, since this runtime may be a reload's that then fails.
	 */
	kws_confirmer_retry(self->confirmer, KWS_CONFIRMER_ABSENT);
	if (kws_confirmer_get_status(self->confirmer)->state == KWS_CONFIRMER_IDLE)
		kws_confirmer_wake(self->confirmer);
	follow_process(served);
	return 0;
}

void kws_confirming_take_over(struct kws_confirming *self, struct kws_detector *detector)
{
	struct kws_served_detector *served = kws_detector_get_free_hook_userdata(detector);

	LIST_REMOVE(served, link);
	served->confirming = self;
	LIST_INSERT_HEAD(&self->detectors, served, link);
}

static bool has_use_for_confirmer(const struct kws_confirming *self)
{
	const struct kws_served_detector *served;

	LIST_FOREACH(served, &self->detectors, link) {
		if (kws_detector_has_use_for_confirmer(served->detector))
			return true;
	}
	return false;
}

void kws_confirming_dispatch(struct kws_confirming *self, const char *model)
{
	struct kws_served_detector *served;

	if (has_use_for_confirmer(self))
		kws_confirmer_run(self->confirmer, model);
	else
		kws_confirmer_stop(self->confirmer);
	kws_confirmer_dispatch(self->confirmer);
	LIST_FOREACH(served, &self->detectors, link)
		follow_process(served);
}

int kws_confirming_wait(struct kws_confirming *self, const char *model, struct kws_error *error)
{
	int r;

	kws_confirming_dispatch(self, model);
	r = kws_confirmer_wait(self->confirmer, error);
	kws_confirming_dispatch(self, model);
	return r;
}
