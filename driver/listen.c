// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The APU listening to I2S by itself.
 *
 * I2S belongs to someone else, and the APU shows only the words that reach it.
 * A word queued while the engine is disabled keeps the APU busy until a
 * hardware reset. So the engine is disabled only once the input has dried up;
 * until then it listens on, even if nobody wants its hits. Input that fills the
 * queues ends the same way, so the engine is enabled only at a clock that keeps up.
 */
#include <linux/delay.h>
#include <linux/iopoll.h>

#include "apu/timing.h"
#include "client.h"
#include "clock.h"
#include "hardware.h"
#include "job.h"
#include "listen.h"
#include "ring.h"
#include "state.h"

/* Running input completes a frame every 20 ms. */
#define APU_INPUT_QUIET_MS 80
/* Long enough for the last inference to end and the queue to drain. */
#define APU_STOP_TIMEOUT_MS 500
/* The slowest input delivers 32 words in this time. */
#define APU_INPUT_PROBE_US 2000
/* From the end of one window to the end of the next. */
#define APU_STEP_SAMPLES 1600

/* What a client's queue may hold, so that gaps and then job events still fit. */
#define APU_GAP_BACKLOG (APU_CLIENT_EVENTS - APU_JOB_QUOTA)
#define APU_HIT_BACKLOG (APU_GAP_BACKLOG - 8)

static void apu_listen_post_gap(struct apu_listener *listener, int error)
{
	struct retrosoc_apu_event event = { .type = RETROSOC_APU_EVENT_GAP, .error = -error };

	if (listener->client && kfifo_len(&listener->client->events) < APU_GAP_BACKLOG)
		apu_client_post(listener->client, &event);
}

/* Tells the client, once, that it has to stop and start again. */
static void apu_listen_interrupted(struct apu *apu, int error)
{
	if (apu->listener.fault != error)
		apu_listen_post_gap(&apu->listener, error);
	apu->listener.fault = error;
}

static void apu_listen_unmask(struct apu *apu)
{
	/* An overrun can repeat with every word, and one report is enough. */
	u32 errors = apu->listener.fault ? 0 : APU_IRQ_ERROR | APU_IRQ_OVERRUN;

	apu_write(apu, APU_IRQ_ENABLE, APU_IRQ_HIT | errors);
	apu->mode = APU_MODE_LISTEN;
	apu_watch(apu);
}

bool apu_listen_resume(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu_read(apu, APU_STATUS) & APU_STATUS_LISTENING) {
		apu_listen_unmask(apu);
		return true;
	}
	apu_listen_interrupted(apu, -EIO);
	apu_clock_release(apu);
	return false;
}

/*
 * The registers show the latest window, which by now may be a later one than the hit's. Its end
 * follows from the count of windows; KWS_TIMESTAMP also counts samples from before this listener.
 */
static bool apu_listen_read_hit(struct apu *apu, struct retrosoc_apu_event *hit)
{
	u32 windows = apu_read(apu, APU_KWS_INFERENCE_COUNT);
	u32 result = apu_read(apu, APU_KWS_RESULT);

	hit->sample = RETROSOC_APU_WINDOW_SAMPLES +
		      (apu->listener.cleared_windows + windows - 1) * APU_STEP_SAMPLES;
	hit->class_id = APU_RESULT_CLASS(result);
	hit->confidence = APU_RESULT_CONFIDENCE(result);

	return result & APU_RESULT_HIT && hit->class_id < RETROSOC_APU_CLASSES &&
	       windows == apu_read(apu, APU_KWS_INFERENCE_COUNT);
}

static void apu_listen_take_hit(struct apu *apu)
{
	struct retrosoc_apu_event hit = { .type = RETROSOC_APU_EVENT_HIT };
	struct apu_listener *listener = &apu->listener;
	u32 hits = apu_read(apu, APU_KWS_HIT_COUNT) - listener->hits;
	bool deliver;

	listener->hits += hits;
	if (!hits || !listener->client || listener->fault == -EIO)
		return;

	deliver = apu_listen_read_hit(apu, &hit) &&
		  kfifo_len(&listener->client->events) < APU_HIT_BACKLOG;
	if ((hits > 1 || !deliver) && !listener->overflowed)
		apu_listen_post_gap(listener, -ENOBUFS);
	listener->overflowed = !deliver;
	if (deliver)
		apu_client_post(listener->client, &hit);
}

void apu_listen_service(struct apu *apu, u32 pending)
{
	u32 error = apu_read(apu, APU_ERROR_STATUS);
	u32 code = error & APU_ERROR_VALID ? APU_ERROR_CODE(error) : 0;

	lockdep_assert_held(&apu->lock);
	if (code)
		apu_write(apu, APU_ERROR_STATUS, APU_ERROR_VALID);

	if (code && code != APU_CODE_OVERRUN && apu->listener.fault != -EIO) {
		apu_report(apu, apu_fault_of_code(code), "error %u in stage %u while listening",
			   code, APU_ERROR_STAGE(error));
		apu_listen_interrupted(apu, -EIO);
		apu_listen_unmask(apu);
	} else if ((code || pending & APU_IRQ_OVERRUN) && !apu->listener.fault) {
		apu_report(apu, RETROSOC_APU_FAULT_OVERRUN, "the I2S input overran");
		apu_listen_interrupted(apu, -EPIPE);
		apu_listen_unmask(apu);
	}
	apu_listen_take_hit(apu);
}

/* Samples the input, and says whether every sample for a while has found it dry. */
static bool apu_input_has_stopped(struct apu *apu)
{
	struct apu_listener *listener = &apu->listener;
	/* Before the reads, so that time which this thread loses does not pass for silence. */
	ktime_t now = ktime_get();
	bool queued = !(apu_read(apu, APU_STREAM_STATUS) & APU_STREAM_RX_EMPTY);
	bool inferring = apu_read(apu, APU_KWS_STATUS) & APU_KWS_INFERRING;
	u32 frames = apu_read(apu, APU_KWS_FRAME_COUNT);

	/* A saturated count would look like silence. */
	if (frames == U32_MAX) {
		listener->cleared_windows += apu_read(apu, APU_KWS_INFERENCE_COUNT);
		apu_write(apu, APU_PERF_CONTROL, APU_PERF_CLEAR_COUNTERS);
		listener->hits = 0;
	}
	if (queued || inferring || frames != listener->frames) {
		listener->frames = frames;
		listener->input_seen = ktime_get();
		return false;
	}
	return ktime_ms_delta(now, listener->input_seen) >= APU_INPUT_QUIET_MS;
}

/* Leaves the APU reset, or dead. */
static bool apu_listen_disable(struct apu *apu)
{
	u32 status;

	if (apu->mode == APU_MODE_LISTEN)
		apu_listen_service(apu, 0);
	if (apu_read(apu, APU_KWS_CONTROL) & APU_KWS_ENABLE)
		apu_write(apu, APU_KWS_CONTROL, 0);
	if (read_poll_timeout(apu_read, status, status & APU_STATUS_IDLE, 1000,
			      APU_STOP_TIMEOUT_MS * USEC_PER_MSEC, false, apu, APU_STATUS)) {
		apu_die(apu, "I2S was started while the listener stopped");
		return false;
	}
	apu_write(apu, APU_STREAM_ROUTE, 0);
	apu_clock_release(apu);
	return apu_reset(apu);
}

static void apu_listen_finish(struct apu *apu)
{
	if (!apu_listen_disable(apu))
		return;
	apu_ring_start(apu);
	if (apu->listener.fault)
		apu_recovered(apu);
	apu->listener.fault = 0;
}

/* Drops apu.lock while it waits, so that hits are still delivered. */
int apu_listen_wind_down(struct apu *apu)
{
	ktime_t deadline = ktime_add_ms(ktime_get(), APU_STOP_TIMEOUT_MS);
	bool ours = apu->mode == APU_MODE_LISTEN;

	lockdep_assert_held(&apu->control);
	lockdep_assert_held(&apu->lock);
	apu->listener.input_seen = ktime_get();
	/* Counted in polls too, so that being descheduled does not end the wait early. */
	for (int polls = 0; !apu_input_has_stopped(apu); polls++) {
		if (polls > APU_INPUT_QUIET_MS / 10 && ktime_after(ktime_get(), deadline))
			return -EBUSY;
		mutex_unlock(&apu->lock);
		msleep(20);
		mutex_lock(&apu->lock);
		/* The watchdog stops an abandoned listener too. */
		if (ours && apu->mode != APU_MODE_LISTEN)
			return apu_check_usable(apu);
	}

	if (ours)
		apu_listen_finish(apu);
	else
		apu_listen_disable(apu);
	return apu->state == RETROSOC_APU_STATE_DEAD ? -EIO : 0;
}

/* A fault or an overrun can stop the engine, and then nothing drains the queue. */
static bool apu_listener_is_stranded(struct apu *apu)
{
	return apu->listener.fault && !(apu_read(apu, APU_KWS_STATUS) & APU_KWS_LISTENING) &&
	       !(apu_read(apu, APU_STREAM_STATUS) & APU_STREAM_RX_EMPTY) &&
	       !(apu_read(apu, APU_OWNER_STATUS) & APU_OWNER_QUIESCED);
}

void apu_listen_tick(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu_listener_is_stranded(apu)) {
		apu_die(apu, "a fault stopped the engine while I2S ran");
		return;
	}
	if (apu_input_has_stopped(apu) && !apu->listener.client)
		apu_listen_finish(apu);
}

static int apu_listen_enable(struct apu *apu, const struct retrosoc_apu_listen *settings)
{
	int ret = apu_clock_hold(apu, apu_listening_clock(settings->rate, settings->bits));

	if (ret)
		return ret;
	/* This also zeroes the counts of windows and hits. */
	if (!apu_reset(apu))
		return -EIO;
	apu_write(apu, APU_KWS_CONTROL, APU_KWS_CLEAR_HISTORY);
	apu_write(apu, APU_KWS_INPUT_CONFIG, APU_AUDIO_FORMAT(settings->rate, 2, settings->bits));
	apu_write(apu, APU_KWS_CONFIG, APU_KWS_DECISION(settings->threshold, settings->debounce));
	apu_write(apu, APU_STREAM_ROUTE, APU_STREAM_ROUTE_RX);

	/*
	 * Only now can running I2S be seen, when it is too late to save the APU.
	 * Enabling the engine regardless would add a bus error.
	 */
	usleep_range(APU_INPUT_PROBE_US, 2 * APU_INPUT_PROBE_US);
	if (!apu_is_at_rest(apu)) {
		apu_die(apu, "I2S was already running when listening started");
		return -EBUSY;
	}
	apu_write(apu, APU_KWS_CONTROL, APU_KWS_ENABLE);

	apu->listener = (struct apu_listener){ .settings = *settings };
	apu_listen_unmask(apu);
	return 0;
}

int apu_listen_start(struct apu_client *client, const struct retrosoc_apu_listen *settings)
{
	struct apu *apu = client->apu;
	struct apu_listener *listener = &apu->listener;
	int ret = apu_check_usable(apu);

	lockdep_assert_held(&apu->control);
	if (ret)
		return ret;
	if (listener->client)
		return -EBUSY;

	if (apu->mode == APU_MODE_LISTEN) {
		ret = apu_listen_wind_down(apu);
		if (ret == -EBUSY && !memcmp(settings, &listener->settings, sizeof(*settings))) {
			listener->client = client;
			listener->overflowed = false;
			if (listener->fault)
				apu_listen_post_gap(listener, listener->fault);
			return 0;
		}
		if (ret)
			return ret;
	}

	if (apu->mode != APU_MODE_JOBS || !apu_ring_is_empty(apu))
		return -EBUSY;
	ret = apu_listen_enable(apu, settings);
	if (!ret)
		listener->client = client;
	return ret;
}

int apu_listen_stop(struct apu_client *client)
{
	struct apu *apu = client->apu;
	int ret = 0;

	lockdep_assert_held(&apu->control);
	lockdep_assert_held(&apu->lock);
	if (apu->gone)
		return -ENODEV;
	if (apu->listener.client != client)
		return -EINVAL;
	if (apu->mode == APU_MODE_LISTEN)
		ret = apu_listen_wind_down(apu);
	if (ret != -EBUSY)
		apu->listener.client = NULL;
	return ret;
}

void apu_listen_abandon(struct apu_client *client)
{
	struct apu_listener *listener = &client->apu->listener;

	lockdep_assert_held(&client->apu->lock);
	if (listener->client != client)
		return;
	apu_listen_stop(client);
	listener->client = NULL;
}
