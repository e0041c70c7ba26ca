// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The I2S source, and the two queues between it and the engine.
 *
 * For a live guest the source is kinder than a microphone in two ways, so that a busy host cannot
 * change the hits: it pauses while the host does not run the model, and after a hit it pauses until
 * software has read the result. Neither gives the engine more time for a word that was sent.
 */
#include "device.h"

/* More than a frame, so that running input never looks dry, and less than a step. */
#define MAX_LAG_MS 50
#define MAX_HOLD_MS 2000

#define ARRIVAL_CYCLES 2
#define WORD_CYCLES 2
#define FILTER_CYCLES 257

static u32 words_per_frame(const struct i2s *i2s)
{
	return i2s->bits > 16 ? 2 : 1;
}

static u32 words_per_sample(const struct i2s *i2s)
{
	return words_per_frame(i2s) * i2s->rate / KWS_SAMPLE_RATE;
}

static u64 next_tick(const struct device *device)
{
	const struct i2s *i2s = &device->i2s;

	if (!i2s->running)
		return NEVER;
	return i2s->origin + ARRIVAL_CYCLES +
	       (i2s->ticks + 1) * device->hz / i2s->rate / words_per_frame(i2s);
}

static bool is_routed(const struct device *device)
{
	return REG(device, STREAM_ROUTE) & BIT(2);
}

static bool is_held(const struct device *device)
{
	return device->i2s.running && device->now < device->i2s.held_until &&
	       device_is_listening(device);
}

/* Real input never pauses, so after a pause it looks busy until a new frame has been counted. */
static bool was_just_held(const struct device *device)
{
	return device->i2s.running && device->now < device->i2s.busy_until &&
	       device_is_listening(device);
}

void i2s_start(struct device *device, size_t length)
{
	struct i2s *i2s = &device->i2s;

	i2s->running = true;
	i2s->origin = device->now;
	i2s->length = length;
	i2s->ticks = i2s->words_sent = 0;
}

u64 i2s_samples_left(const struct device *device)
{
	const struct i2s *i2s = &device->i2s;

	return i2s->length - MIN(i2s->length, i2s->words_sent / words_per_sample(i2s));
}

void i2s_limit_lag(struct device *device, u64 until)
{
	u64 lag = until - MIN(until, next_tick(device));

	if (device->live)
		device->i2s.origin += lag - MIN(lag, device_milliseconds(device, MAX_LAG_MS));
}

void i2s_hold_for_hit(struct device *device)
{
	if (device->live)
		device->i2s.held_until = device->now + device_milliseconds(device, MAX_HOLD_MS);
}

u32 i2s_stream_status(const struct device *device)
{
	bool queued = device->i2s.queued || is_held(device) || was_just_held(device);
	bool arriving = is_routed(device) && next_tick(device) == device->now + 1;

	return REG(device, STREAM_STATUS) | (queued || arriving) << 1 | BIT(2) | !queued << 4 |
	       (device->i2s.queued >= QUEUE_WORDS) << 5 |
	       MIN(device->chip.activity.words_received, 255) << 16;
}

/* I2S shows a full FIFO as a flush, at which the engine stops with its queue full. */
static void stop_engine(struct device *device)
{
	device_violation(device, "the input queues are full: the APU hangs until a hard reset");
	device->chip.activity.engine.stopped = true;
	engine_restart(device);
	device_count(device, KWS_OVERRUN_COUNT, 1);
	REG(device, KWS_STATUS) |= BIT(4);
	REG(device, IRQ_STATE) |= IRQ_OVERRUN;
}

static void receive(struct device *device, int16_t word)
{
	struct i2s *i2s = &device->i2s;

	if (!i2s->queued && !device_is_listening(device) && !device->chip.hung &&
	    !device->chip.activity.engine.stopped)
		device_violation(device, "I2S reached a disabled engine: busy until a hard reset");

	if (i2s->queued == ARRAY_SIZE(i2s->words)) {
		REG(device, STREAM_STATUS) |= BIT(7);
		REG(device, IRQ_STATE) |= IRQ_OVERRUN;
		device_error(device, CODE_OVERRUN, STAGE_FRONT_END, 0, 0);
		return;
	}
	i2s->words[(i2s->oldest + i2s->queued++) % ARRAY_SIZE(i2s->words)] = word;
	device->chip.activity.words_received++;
	if (i2s->queued == ARRAY_SIZE(i2s->words) && !i2s->repaired && device_is_listening(device))
		stop_engine(device);
}

static void tick(struct device *device)
{
	struct i2s *i2s = &device->i2s;
	u64 position = i2s->words_sent / words_per_sample(i2s);
	int16_t word = 0;

	i2s->ticks++;
	if (is_held(device)) {
		i2s->busy_until = device->now + device_milliseconds(device, MAX_LAG_MS);
		return;
	}
	if (position < i2s->length)
		word = i2s->clip[position];
	i2s->words_sent++;
	if (is_routed(device))
		receive(device, word);
}

/* Above 16 kHz the decimating filter takes its time, but is not computed. */
static void feed_engine(struct device *device)
{
	struct i2s *i2s = &device->i2s;
	int16_t word = i2s->words[i2s->oldest];
	u64 taken = ++i2s->words_taken;
	bool filter = i2s->rate > KWS_SAMPLE_RATE && taken % words_per_frame(i2s) == 0;

	if (taken == 1 && REG(device, KWS_INPUT_CONFIG) != (i2s->rate | 2 << 17 | i2s->bits << 20))
		device_violation(device, "KWS_INPUT_CONFIG is not the I2S source's format");
	i2s->oldest = (i2s->oldest + 1) % ARRAY_SIZE(i2s->words);
	i2s->queued--;
	engine_take(device, &word, taken % words_per_sample(i2s) == 0,
		    filter ? FILTER_CYCLES : WORD_CYCLES, filter);
}

static bool can_feed(const struct device *device)
{
	return device->i2s.queued && device_is_listening(device) && engine_is_ready(device);
}

u64 i2s_next(const struct device *device)
{
	return can_feed(device) ? device->now : next_tick(device);
}

void i2s_step(struct device *device)
{
	if (can_feed(device))
		feed_engine(device);
	else
		tick(device);
}
