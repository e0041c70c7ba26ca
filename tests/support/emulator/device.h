/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A strict model of the retroSoC APU, its resource controller slot and an I2S source.
 *
 * An access that the hardware would refuse, or that would hang it, is a violation: it is counted,
 * printed, and has the effect that it has on the hardware. The registers are spelt out here rather
 * than taken from driver/apu/regs.h, so that a mistake there cannot cancel itself out.
 *
 * Time is counted in cycles of the APU's clock, and moves only in device_advance(). The durations
 * are those of a simulation of the APU's logic, whose bus traces replay.c holds the model to.
 */
#ifndef EMULATOR_DEVICE_H
#define EMULATOR_DEVICE_H

#include <stdio.h>

#include "driver/apu/types.h"
#include "kws.h"
#include "registers.h"
#include "util/macros.h"

#define NEVER UINT64_MAX

#define DESCRIPTOR_WORDS 32
#define FRAMES_PER_WINDOW 49
#define MAX_REGIONS 8
#define QUEUE_WORDS 64
#define I2S_WORDS 128

#define RESET_CLOCK_HZ 24000000
#define JOB_CYCLES 5223612
#define FRAME_CYCLES 71204

enum build {
	BUILD_NO_KEYWORDS,
	BUILD_P8,
	BUILD_P9
};
enum core {
	CORE_LP,
	CORE_HP
};
enum image {
	IMAGE_MICROCODE,
	IMAGE_COEFFICIENTS,
	IMAGE_MODEL,
	IMAGE_COUNT
};

/* control.c describes these. */
enum fault {
	FAULT_LOST_IRQ,
	FAULT_SPURIOUS_IRQ,
	FAULT_AXI_AUDIO,
	FAULT_AXI_DESCRIPTOR,
	FAULT_AXI_WRITE,
	FAULT_DMA_TIMEOUT,
	FAULT_CORRUPT_LOAD,
	FAULT_WRONG_COOKIE,
	FAULT_WRONG_HEAD,
	FAULT_WRONG_CLASS,
	FAULT_SHORT_INPUT,
	FAULT_FFT_OVERFLOW,
	FAULT_NETWORK_OVERFLOW,
	FAULT_HANG,
	FAULT_POWER_LOSS,
	FAULT_COUNT
};

struct region {
	u64 address, size;
	u8 *bytes;
};

struct failure {
	u32 code, stage, address, detail;
};

struct job {
	enum {
		JOB_NONE,
		JOB_FETCHING,
		JOB_RUNNING,
		JOB_FAILING,
		JOB_WRITING
	} phase;
	u64 phase_ends;
	bool direct, held;
	u64 started;
	u64 cycles;	/* as the hardware would have spent them */
	u64 duration;	/* of a whole job; a test can make it other than JOB_CYCLES */
	u32 good_bytes; /* of its audio, before the failure */
	struct failure failure;
	u32 words[DESCRIPTOR_WORDS];
	int16_t audio[KWS_WINDOW_SAMPLES];
};

struct engine {
	enum {
		ENGINE_READY,
		ENGINE_TAKING,
		ENGINE_FILTERING,
		ENGINE_LOADING_FFT,
		ENGINE_FRAME,
		ENGINE_FEATURES,
		ENGINE_NETWORK
	} phase;
	u64 phase_ends;
	int16_t window[KWS_WINDOW_SAMPLES]; /* the second that ends with the present step */
	u64 samples, frames;
	bool frame_due, window_due;
	bool stopped; /* by a fault, though still enabled */
	u32 run_class, run_length;
};

/* Everything that a soft reset clears, apart from registers. */
struct activity {
	struct job job;
	struct engine engine;
	bool ring_active, ring_stalled;
	u32 ring_flags;
	u64 drained_at; /* nonzero while a disable drains */
	u32 words_received;
	bool irq_lost, reset_due;
};

/* Everything that a hard reset clears. */
struct chip {
	u32 registers[REGISTER_SPACE / 4];
	struct activity activity;
	bool hung;
	bool loading;
	enum image load;
	u64 load_ends;
	u32 owner, slot_control;
	bool slot_fault;
	u32 samples; /* ever taken, which each window latches as its timestamp */
	u64 acknowledged_at;
	struct kws_model *model;
	struct kws_frontend *frontend;
	struct kws_network *network;
};

/* The same 16 kHz sample in both channels, repeated to make up the rate. */
struct i2s {
	bool running;
	bool repaired; /* its full FIFO only loses words, and does not stop the engine */
	u32 rate, bits;
	u64 origin, ticks; /* a word is due at each tick */
	u64 held_until, busy_until;
	int16_t *clip; /* silence follows it */
	size_t length;
	u64 words_sent, words_taken;
	/* The APU's queue, and behind it the FIFO of I2S. */
	int16_t words[QUEUE_WORDS + I2S_WORDS];
	unsigned int oldest, queued;
};

struct device {
	enum build build;
	bool guarded;
	u64 hz, now, last_access;
	/*
	 * For a guest, whose time is a busy host's. Handshakes are slow enough to catch software
	 * that does not wait for them, and I2S waits for software that is late; see i2s.c.
	 */
	bool live;
	bool has_latency; /* jobs take @latency_ms, whatever the clock */
	u32 latency_ms;
	struct chip chip;
	struct i2s i2s;
	struct region memory[MAX_REGIONS], boot_memory;
	unsigned int faults[FAULT_COUNT];
	u32 bus_error_offset; /* where in its transfer an armed read error strikes */
	u64 jobs;
	unsigned int violations;
	FILE *log;
};

#define REG(device, offset) ((device)->chip.registers[(offset) / 4])

/* device.c */
void device_hard_reset(struct device *device);
void device_soft_reset(struct device *device);
void device_release(struct device *device);
/* Runs the model up to the cycle @until, and returns when it next has something to do. */
u64 device_advance(struct device *device, u64 until);
u64 device_milliseconds(const struct device *device, u64 count);
/* When a handshake that starts now, and takes the hardware @cycles, ends. */
u64 device_handshake(const struct device *device, u64 cycles);
bool device_irq(const struct device *device);
bool device_is_idle(const struct device *device);
bool device_is_job_idle(const struct device *device);
bool device_is_listening(const struct device *device);
bool device_is_quiesced(const struct device *device);
PRINTF(2, 3) void device_violation(struct device *device, const char *format, ...);
void device_error(struct device *device, u32 code, u32 stage, u32 address, u32 detail);
bool device_takes_fault(struct device *device, enum fault fault);
void device_count(struct device *device, u32 counter, u32 amount);
bool device_may_read(const struct device *device, u32 address, u32 size);
/* NULL, after a violation, outside the windows or the memory. */
u8 *device_dma(struct device *device, u32 address, u32 size, bool write);

/* registers.c */
void registers_reset(struct device *device, bool hard);
u32 device_read(struct device *device, u32 offset);
/* Returns whether the write was accepted. */
bool device_write(struct device *device, enum core core, u32 offset, u32 value);

/* commands.c: each returns why the write is refused, or NULL */
const char *write_command(struct device *device, u32 value);
const char *write_doorbell(struct device *device, u32 value);
const char *write_kws_control(struct device *device, u32 value);
void clear_counters(struct device *device);

/* slot.c */
u32 slot_read(struct device *device, enum core core, u32 offset);
void slot_write(struct device *device, enum core core, u32 offset, u32 value);

/* loader.c */
bool loader_is_locked(const struct device *device, enum image image);
const char *loader_start(struct device *device, enum image image);
void loader_finish(struct device *device);

/* model.c */
void model_load(struct device *device, const u8 *image, size_t size);
void model_unload(struct device *device);
/* Returns the winner and its confidence, as KWS_RESULT has them. */
u32 model_judge(struct device *device, const int16_t *window);

/* Each part below says when it is next due, and is then given that one step. */

/* engine.c */
u64 engine_next(const struct device *device);
void engine_step(struct device *device);
bool engine_is_ready(const struct device *device);
bool engine_is_inferring(const struct device *device);
bool engine_has_a_second(const struct device *device);
/* Forgets the audio so far, and drops the work on it. */
void engine_restart(struct device *device);
/* Only when it is ready. The samples end at or before the next frame or window. */
void engine_take(struct device *device, const int16_t *samples, u32 count, u32 cycles, bool filter);
u32 engine_samples_to_next_work(const struct device *device);

/* jobs.c */
u64 jobs_next(const struct device *device);
void jobs_step(struct device *device);
/* When @cycles of work that starts now end. They count towards the job, if one runs. */
u64 jobs_spend(struct device *device, u64 cycles);
const char *jobs_start_direct(struct device *device);
void jobs_complete(struct device *device);
void jobs_abort(struct device *device);

/* i2s.c */
u64 i2s_next(const struct device *device);
void i2s_step(struct device *device);
/* Starts at the clip's beginning, and plays @length samples of it. */
void i2s_start(struct device *device, size_t length);
u64 i2s_samples_left(const struct device *device);
void i2s_limit_lag(struct device *device, u64 until);
void i2s_hold_for_hit(struct device *device);
u32 i2s_stream_status(const struct device *device);

/* boot.c: provisions as boot firmware would. Returns what went wrong, or NULL. */
const char *boot_firmware_run(struct device *device, const char *folder, u32 base, u32 limit);

#endif
