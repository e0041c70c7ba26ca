// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "searcher.h"

#include "common/recording/decode.h"
#include "runtime/runtime.h"
#include "util/error.h"

void searcher_clear(struct searcher *self)
{
	kws_detector_free(TAKE(self->detector));
	kws_runtime_free(TAKE(self->runtime));
}

void searcher_take_event(const struct kws_event *event, void *searcher)
{
	struct searcher *self = searcher;
	struct hit *hit = hit_new(event, self->path, &self->failure);

	if (hit)
		STAILQ_INSERT_TAIL(&self->uncut, hit, link);
}

static void pass_on_hits(struct searcher *self, bool has_ended)
{
	while (!STAILQ_EMPTY(&self->uncut) &&
	       (has_ended || !self->cutter ||
		cutter_is_ready(self->cutter, STAILQ_FIRST(&self->uncut)))) {
		CLEANUP(hit_free) struct hit *hit = hits_take(&self->uncut);

		if (!self->cutter || cutter_cut(self->cutter, hit, &self->failure) == 0)
			self->hooks->on_hit(TAKE(hit), self->userdata);
	}
}

static int set_channels(unsigned int count, void *userdata, struct kws_error *error)
{
	struct searcher *self = userdata;
	unsigned int reference = kws_runtime_get_config(self->runtime)->audio.reference;

	if (self->cuts_clips) {
		self->cutter = cutter_new(count, error);
		if (!self->cutter)
			return -ENOMEM;
	}
	return kws_detector_set_channels(self->detector, count, reference, error);
}

static void check_confirmer(struct searcher *self)
{
	const struct kws_confirmer_status *status = kws_runtime_get_confirmer(self->runtime);

	if (status->state != KWS_CONFIRMER_FAILED || self->confirmer_has_failed)
		return;
	self->hooks->on_warning(status->detail, "going on without the confirmer", self->userdata);
	self->confirmer_has_failed = true;
}

/* A recording can wait for the APU, so no window is ever late. */
static void hear_frames(const int16_t *frames, size_t count, void *userdata)
{
	struct searcher *self = userdata;
	struct kws_error error;

	if (self->cutter)
		cutter_add(self->cutter, frames, count);
	kws_detector_feed(self->detector, frames, count);
	check_confirmer(self);
	if (kws_detector_dispatch(self->detector, true, &error) < 0) {
		self->hooks->on_warning(error.message, "going on with the CPU", self->userdata);
		kws_detector_detach_apu(self->detector);
	}
	self->unreported += count;
	pass_on_hits(self, false);
}

static int decode(struct searcher *self, const struct headerless *pcm, struct kws_error *error)
{
	const struct decoding decoding = {
		.pcm = *pcm,
		.audio = &kws_runtime_get_config(self->runtime)->audio,
		.on_channels = set_channels,
		.on_audio = hear_frames,
		.userdata = self,
	};
	CLEANUP(decoder_free) struct decoder *decoder = decoder_new(self->path, &decoding, error);
	int r;

	if (!decoder)
		return -EINVAL;
	while ((r = decoder_step(decoder, error)) > 0) {
		if (self->unreported < KWS_SAMPLE_RATE)
			continue;
		self->hooks->on_progress(self->unreported, decoder_get_share(decoder),
					 self->userdata);
		self->unreported = 0;
	}
	return r;
}

int searcher_hear(struct searcher *self, const char *path, const struct headerless *pcm,
		  struct kws_error *error)
{
	int r;

	self->path = path;
	self->failure.code = 0;
	STAILQ_INIT(&self->uncut);
	kws_detector_restart(self->detector, 0);
	r = decode(self, pcm, error);
	kws_detector_finish(self->detector);
	check_confirmer(self);
	pass_on_hits(self, true);
	free(TAKE(self->cutter));

	if (r == 0 && self->failure.code)
		return kws_fail(error, self->failure.code, "%s: %s", path, self->failure.message);
	return r;
}
