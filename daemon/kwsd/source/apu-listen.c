// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The APU starts and stops listening only while I2S is stopped, and I2S belongs to another driver.
 * When it runs on, a closed listener's hits are dropped, and the same settings take it over again.
 */
#include "source/apu-listen.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "apu-device.h"
#include "apu/clock.h"
#include "apu/jobs.h"
#include "loop.h"
#include "model/model.h"
#include "runtime/tuning.h"
#include "util/error.h"

#define RETRY_LEAST (100 * MILLISECOND)
#define RETRY_MOST (5 * SECOND)
#define DEFAULT_RATE 48000
#define DEFAULT_DEBOUNCE 3
#define DEFAULT_THRESHOLD 0.5

static const char restart_i2s[] =
	"Stop I2S and any other user of the APU, wait until kwsd listens, and then start I2S.";

struct apu_listen {
	struct retrosoc_apu_listen settings;
	struct source_owner owner;
	struct apu_watch *watch;
	sd_event_source *hits, *timer;
	uint64_t retry_delay;
	char path[APU_PATH_SIZE];
};

static int check_models(const struct kws_config *config, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = NULL;

	if (config->verifier)
		return kws_fail(
			error, EINVAL,
			"verifier %s: with backend apu-listen there is no audio to verify; use backend apu",
			config->verifier);
	if (config->model_count > 1)
		return kws_fail(
			error, EINVAL,
			"model %s: with backend apu-listen there is no audio for a second model; use backend apu",
			config->models[1]);
	if (kws_config_has_text(config))
		return kws_fail(
			error, EINVAL,
			"%s: with backend apu-listen there is no audio to find phrases in; use backend auto",
			config->phrase_count ? "keywords" : "sentences");
	if (!config->models[0])
		return 0;

	model = kws_model_open(config->models[0], error);
	if (!model)
		return -error->code;
	if (!kws_model_fits_apu(model))
		return kws_fail(error, EINVAL,
				"backend apu-listen: model %s is not the one that the APU runs",
				config->models[0]);
	return 0;
}

static int add_keywords(struct kws_keywords *keywords, struct kws_error *error)
{
	static const char *const classes[] = { "down", "go",	"left", "no", "off",
					       "on",   "right", "stop", "up", "yes" };

	for (unsigned int i = 0; i < ARRAY_SIZE(classes); i++) {
		const struct kws_keyword keyword = {
			.name = classes[i],
			.class = i,
			.threshold = DEFAULT_THRESHOLD,
			.ceiling = (double)KWS_APU_TOP_CONFIDENCE / KWS_CERTAIN,
		};

		if (!kws_keywords_add(keywords, &keyword, error))
			return -error->code;
	}
	return 0;
}

static int choose_settings(const struct kws_config *config, const struct kws_keywords *keywords,
			   struct retrosoc_apu_listen *settings, struct kws_error *error)
{
	const struct kws_audio_config *audio = &config->audio;
	bool wide = audio->format == KWS_FORMAT_S24_LE;
	unsigned int rate = audio->rate ?: DEFAULT_RATE;
	double lowest = 1;

	if (rate != 16000 && rate != 48000 && rate != 96000)
		return kws_fail(error, EINVAL,
				"backend apu-listen: rate = %u is not 16000, 48000 or 96000", rate);
	if (!wide && audio->format != KWS_FORMAT_AUTO && audio->format != KWS_FORMAT_S16_LE)
		return kws_fail(error, EINVAL,
				"backend apu-listen: format = %s is not S16_LE or S24_LE",
				kws_format_get_name(audio->format));

	for (unsigned int i = 0; i < keywords->count; i++)
		lowest = MIN(lowest, keywords->entries[i]->threshold);
	*settings = (struct retrosoc_apu_listen){
		.rate = rate,
		.bits = wide ? 24 : 16,
		.threshold = MIN(ceil(lowest * 256), 255),
		.debounce = config->debounce ?: DEFAULT_DEBOUNCE,
	};
	return 0;
}

int apu_listen_prepare(const struct kws_config *config, struct kws_keywords *keywords,
		       struct retrosoc_apu_listen *settings, struct kws_error *error)
{
	int r = check_models(config, error);

	if (r >= 0)
		r = add_keywords(keywords, error);
	if (r >= 0)
		r = kws_tuning_set_thresholds(config, keywords, false, error);
	return r < 0 ? r : choose_settings(config, keywords, settings, error);
}

static void report(struct apu_listen *self, enum state state, const char *problem,
		   const char *advice)
{
	struct source_status status = { 0 };

	source_status_set(&status, state, problem, advice);
	if (self->hits) {
		snprintf(status.device, sizeof(status.device), "%s", self->path);
		snprintf(status.format, sizeof(status.format), "S%u_LE, %u Hz, 2 channels",
			 self->settings.bits, self->settings.rate);
	}
	self->owner.hooks->on_status(&status, self->owner.userdata);
}

static void try_later(struct apu_listen *self)
{
	timer_start(self->timer, back_off(&self->retry_delay, RETRY_LEAST, RETRY_MOST));
}

/* The driver tries to stop a listener whose file is closed. */
static void give_up_device(struct apu_listen *self, const struct kws_error *error)
{
	self->hits = sd_event_source_disable_unref(self->hits);
	if (error->code == ENODEV)
		report(self, STATE_ABSENT, error->message,
		       "kwsd waits for the APU. Check that the retrosoc_apu module is loaded.");
	else if (error->code == EBUSY)
		report(self, STATE_BUSY, error->message, restart_i2s);
	else
		report(self, STATE_FAILED, error->message,
		       "kwsd keeps trying. 'apuctl info' shows the APU's state.");
	try_later(self);
}

/* The file stays open, since after an overrun the APU may still hear. */
static void take_gap(struct apu_listen *self, int code)
{
	struct kws_error error;

	if (code != EIO)
		health_note_overrun(self->owner.health, 0);
	if (code == ENOBUFS)
		return;
	kws_error_set(&error, code, "%s: %s", self->path,
		      code == EPIPE ? "its I2S input overran" : "it had a fault while listening");
	report(self, STATE_FAILED, error.message, restart_i2s);
	self->retry_delay = 0;
	try_later(self);
}

static int on_readable(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	struct apu_listen *self = userdata;
	struct retrosoc_apu_event event;
	struct kws_error error;

	if (read(fd, &event, sizeof(event)) < 0) {
		if (errno == EAGAIN)
			return 0;
		kws_error_set(&error, errno, "%s: listening failed: %m", self->path);
		health_note_reopen(self->owner.health);
		give_up_device(self, &error);
	} else if (event.type == RETROSOC_APU_EVENT_HIT) {
		self->owner.hooks->on_hit(event.class_id, event.confidence / 256.0, event.sample,
					  self->owner.userdata);
	} else if (event.type == RETROSOC_APU_EVENT_GAP) {
		take_gap(self, event.error);
	}
	return 0;
}

static int open_apu(const char *path, void *userdata, struct kws_error *error)
{
	return kws_apu_open_ready(path, error);
}

static int refuse_slow_clock(const struct apu_listen *self, int fd, struct kws_error *error)
{
	struct kws_error cause;

	kws_apu_explain_slow_clock(fd, self->settings.rate, self->settings.bits, &cause);
	return kws_fail(error, cause.code,
			"%s; set backend = auto and capture through ALSA, which works at any clock",
			cause.message);
}

static int start(struct apu_listen *self, struct kws_error *error)
{
	int fd = apu_try_each(open_apu, NULL, self->path, error), r;

	if (fd < 0)
		return fd;
	r = watch_and_own(self->owner.loop, &self->hits, fd, EPOLLIN, on_readable, self);
	if (r < 0)
		return kws_fail(error, -r, "%s: cannot poll it: %m", self->path);

	if (ioctl(fd, RETROSOC_APU_IOC_LISTEN, &self->settings) == 0) {
		report(self, STATE_LISTENING, "", "");
		return 0;
	}
	if (errno == EOPNOTSUPP)
		return refuse_slow_clock(self, fd, error);
	if (errno == EBUSY)
		return kws_fail(error, EBUSY,
				"%s cannot start listening while I2S runs or it has other work",
				self->path);
	return kws_fail(error, errno, "%s cannot listen: %m", self->path);
}

static int on_timer(sd_event_source *source, uint64_t time, void *userdata)
{
	struct apu_listen *self = userdata;
	struct kws_error error;

	if (self->hits &&
	    ioctl(sd_event_source_get_io_fd(self->hits), RETROSOC_APU_IOC_STOP, 0) < 0 &&
	    errno == EBUSY) {
		try_later(self);
		return 0;
	}
	self->hits = sd_event_source_disable_unref(self->hits);
	if (start(self, &error) < 0)
		give_up_device(self, &error);
	return 0;
}

/* A listening APU's failure comes through its descriptor. */
static void on_news(enum apu_news news, const char *path, const char *reason, void *userdata)
{
	struct apu_listen *self = userdata;

	if (!self->hits && news == APU_ARRIVED)
		timer_start(self->timer, 0);
}

static void apu_listen_close(void *source, uint64_t deadline)
{
	struct apu_listen *self = source;

	sd_event_source_disable_unref(self->hits);
	apu_watch_free(self->watch);
	sd_event_source_disable_unref(self->timer);
	free(self);
}

static void *apu_listen_open(const struct source_settings *settings,
			     const struct source_owner *owner, bool patient, uint64_t deadline,
			     struct kws_error *error)
{
	struct apu_listen *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	*self = (struct apu_listen){ .settings = settings->apu, .owner = *owner };
	self->watch = apu_watch_new(owner->loop, on_news, self, error);
	if (self->watch && timer_new(owner->loop, &self->timer, on_timer, self, error) >= 0) {
		if (start(self, error) >= 0)
			return self;
		if (patient) {
			give_up_device(self, error);
			return self;
		}
	}
	kws_error_prefix(error, "backend apu-listen");
	apu_listen_close(self, deadline);
	return NULL;
}

const struct source_kind source_apu_listen = { .open = apu_listen_open, .close = apu_listen_close };
