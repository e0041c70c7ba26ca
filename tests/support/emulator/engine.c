// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The keyword engine, for jobs and for listening alike. It does one thing at a time: it takes
 * samples, computes a frame, or judges a window. So it is deaf while it computes.
 */
#include <string.h>

#include "device.h"

#define KEYWORDS 10
#define FRAME_SAMPLES 480
#define FRAME_STEP 320

#define FFT_LOAD_CYCLES 4100
#define FEATURES_CYCLES 99870
#define NETWORK_CYCLES 1577121

bool engine_is_ready(const struct device *device)
{
	const struct engine *engine = &device->chip.activity.engine;

	return engine->phase == ENGINE_READY && !engine->window_due;
}

bool engine_is_inferring(const struct device *device)
{
	const struct engine *engine = &device->chip.activity.engine;

	return engine->phase > ENGINE_TAKING || engine->window_due;
}

bool engine_has_a_second(const struct device *device)
{
	const struct engine *engine = &device->chip.activity.engine;
	bool last_is_in_filter = engine->phase == ENGINE_FILTERING && engine->window_due;

	return engine->samples - last_is_in_filter >= KWS_WINDOW_SAMPLES;
}

void engine_restart(struct device *device)
{
	struct engine *engine = &device->chip.activity.engine;

	engine->phase = ENGINE_READY;
	engine->samples = engine->frames = 0;
	engine->frame_due = engine->window_due = false;
	REG(device, KWS_STATUS) &= ~BIT(7);
}

u32 engine_samples_to_next_work(const struct device *device)
{
	u64 samples = device->chip.activity.engine.samples;

	if (samples < FRAME_SAMPLES)
		return FRAME_SAMPLES - samples;
	return MIN(FRAME_STEP - (samples - FRAME_SAMPLES) % FRAME_STEP,
		   KWS_WINDOW_SAMPLES - samples);
}

static void begin(struct device *device, unsigned int phase, u64 cycles)
{
	device->chip.activity.engine.phase = phase;
	device->chip.activity.engine.phase_ends = jobs_spend(device, cycles);
}

void engine_take(struct device *device, const int16_t *samples, u32 count, u32 cycles, bool filter)
{
	const size_t older = KWS_WINDOW_SAMPLES - KWS_STEP_SAMPLES;
	struct engine *engine = &device->chip.activity.engine;

	for (u32 i = 0; i < count; i++) {
		if (engine->samples % KWS_STEP_SAMPLES == 0)
			memmove(engine->window, engine->window + KWS_STEP_SAMPLES,
				older * sizeof(*samples));
		engine->window[older + engine->samples++ % KWS_STEP_SAMPLES] = samples[i];
	}
	device->chip.samples += count;
	engine->frame_due = count && engine->samples >= FRAME_SAMPLES &&
			    (engine->samples - FRAME_SAMPLES) % FRAME_STEP == 0;
	engine->window_due = count && engine->samples >= KWS_WINDOW_SAMPLES &&
			     engine->samples % KWS_STEP_SAMPLES == 0;
	begin(device, filter ? ENGINE_FILTERING : ENGINE_TAKING, cycles);
}

/* The work is dropped. Nothing ends a job that was waiting for it. */
static void overflow(struct device *device, u32 stage, u32 detail)
{
	device->chip.activity.engine.stopped = true;
	device_error(device, CODE_ARITHMETIC, stage, 0, detail);
}

static void decide(struct device *device)
{
	struct activity *activity = &device->chip.activity;
	struct engine *engine = &activity->engine;
	bool in_job = activity->job.phase == JOB_RUNNING;
	u32 decision = in_job ? activity->job.words[9] : REG(device, KWS_CONFIG);
	u32 threshold = decision & 0xff, debounce = decision >> 8 & 0xff;
	u32 result = model_judge(device, engine->window), winner = result & 0xff;
	bool hit;

	/* As in the hardware, a run goes on from one job to the next. */
	if (winner >= KEYWORDS || result >> 8 < threshold)
		engine->run_length = 0;
	else
		engine->run_length = winner == engine->run_class ? engine->run_length + 1 : 1;
	engine->run_class = winner;
	hit = engine->run_length == debounce;

	device_count(device, KWS_INFERENCE_COUNT, 1);
	device_count(device, KWS_HIT_COUNT, hit);
	REG(device, KWS_STATUS) |= BIT(7);
	REG(device, KWS_RESULT) = result | (engine->run_length >= debounce) << 16;
	REG(device, KWS_TIMESTAMP_LO) = device->chip.samples;
	if (hit)
		REG(device, IRQ_STATE) |= IRQ_HIT;

	if (in_job) {
		jobs_complete(device);
	} else if (hit) {
		i2s_hold_for_hit(device);
		activity->irq_lost |= device_takes_fault(device, FAULT_LOST_IRQ);
	}
}

u64 engine_next(const struct device *device)
{
	const struct engine *engine = &device->chip.activity.engine;

	if (engine->phase == ENGINE_NETWORK && device->faults[FAULT_NETWORK_OVERFLOW])
		return device->now;
	return engine->phase == ENGINE_READY ? NEVER : engine->phase_ends;
}

void engine_step(struct device *device)
{
	struct engine *engine = &device->chip.activity.engine;
	unsigned int ended = engine->phase;

	engine->phase = ENGINE_READY;
	switch (ended) {
	case ENGINE_TAKING:
	case ENGINE_FILTERING:
		if (engine->frame_due) {
			begin(device, ENGINE_LOADING_FFT, FFT_LOAD_CYCLES);
		} else if (engine->window_due && engine->frames >= FRAMES_PER_WINDOW) {
			engine->window_due = false;
			begin(device, ENGINE_FEATURES, FEATURES_CYCLES);
		}
		break;
	case ENGINE_LOADING_FFT:
		if (device_takes_fault(device, FAULT_FFT_OVERFLOW))
			overflow(device, STAGE_FRONT_END, 0x07000014);
		else
			begin(device, ENGINE_FRAME, FRAME_CYCLES - FFT_LOAD_CYCLES);
		break;
	case ENGINE_FRAME:
		engine->frames++;
		device_count(device, KWS_FRAME_COUNT, 1);
		break;
	case ENGINE_FEATURES:
		begin(device, ENGINE_NETWORK, NETWORK_CYCLES);
		break;
	case ENGINE_NETWORK:
		if (device_takes_fault(device, FAULT_NETWORK_OVERFLOW))
			overflow(device, STAGE_NETWORK, 0x07000017);
		else
			decide(device);
		break;
	}
}
