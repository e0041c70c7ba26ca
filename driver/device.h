/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Three rules shape this driver.
 *
 * - A register access that the APU refuses is a bus error. So every change of
 *   mode starts from a soft reset of an APU that was seen to be idle.
 * - Aborting a ring job hangs the APU. So the driver never aborts: it waits,
 *   and if the APU stays busy it is dead and keeps its DMA memory.
 * - A job is a pure function of its audio, of which the driver keeps a copy. So
 *   after a fault no result in the ring is trusted, and the jobs run again.
 *
 * Lock order: apu.control, then the device list of netlink.c, then apu.lock.
 * A function that needs a lock asserts it.
 *
 * A file calls only files of lower rows, and driver/lint refuses a circle:
 *
 *   platform
 *   file, power
 *   firmware, watchdog
 *   irq
 *   listen
 *   ring
 *   state
 *   job, memory
 *   client, clock, device, hardware, netlink
 */
#ifndef RETROSOC_APU_DEVICE_H
#define RETROSOC_APU_DEVICE_H

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/device.h>
#include <linux/io.h>
#include <linux/kfifo.h>
#include <linux/kref.h>
#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "apu/layout.h"
#include "apu/provision.h"
#include "apu/regs.h"
#include "../uapi/retrosoc_apu.h"

#define APU_JOB_QUOTA 8
#define APU_CLIENT_EVENTS 64

/* One open file. */
struct apu_client {
	struct apu *apu;
	struct list_head node;
	wait_queue_head_t wait;
	/* Makes peeking, copying out and consuming an event one step. */
	struct mutex read_lock;
	/* Under apu.lock. Room for APU_JOB_QUOTA job events is always kept. */
	DECLARE_KFIFO(events, struct retrosoc_apu_event, APU_CLIENT_EVENTS);
	unsigned int unread_jobs;
};

struct apu_job {
	struct list_head node;
	struct apu_client *client;
	u64 cookie;
	unsigned int faults;
	void *pcm;
};

struct apu_memory {
	void *cpu;
	dma_addr_t dma;
	size_t size;
	bool reserved;
	bool lent; /* the APU has been given an address in it */
	struct apu_layout layout;
};

/* Whether work moves, going by the engine's count of frames. */
struct apu_progress {
	ktime_t started, moved;
	u32 frames;
};

struct apu_ring {
	/* Accepted, and not yet in the ring. */
	struct list_head waiting;
	/* From head to tail; NULL where the job has ended early. */
	struct apu_job *jobs[APU_RING_ENTRIES];
	u64 tags[APU_RING_ENTRIES];
	u64 last_tag;
	unsigned int head, tail;
	struct apu_progress progress; /* of the job at the head */
};

struct apu_listener {
	/* NULL while the APU listens: its client has gone, and I2S runs on. */
	struct apu_client *client;
	struct retrosoc_apu_listen settings;
	/* The errno of the fault that calls for a restart, or 0. */
	int fault;
	bool overflowed;
	u32 hits;
	u64 cleared_windows; /* those that the APU's counter no longer holds */
	u32 frames;
	ktime_t input_seen;
};

enum apu_mode {
	APU_MODE_OFF, /* interrupts are masked and nothing is started */
	APU_MODE_JOBS,
	APU_MODE_LISTEN,
};

struct apu {
	struct kref ref;
	struct device *dev;
	struct miscdevice misc;
	char name[16];
	u32 index;
	int irq;
	void __iomem *regs;
	void __iomem *slot; /* NULL if the fabric guards it */
	struct clk *clock;  /* NULL if the node names none */
	u32 version, capabilities;
	struct apu_memory memory;
	struct delayed_work watchdog;
	struct work_struct spurious_irq;
	atomic_t acknowledged; /* causes that the hard handler has left to the thread */

	/* Serialises the operations that drop the lock below in order to sleep. */
	struct mutex control;

	/* Protects everything below, and the registers unless the mode is off. */
	struct mutex lock;
	enum retrosoc_apu_state state;
	char reason[RETROSOC_APU_REASON_SIZE];
	u32 model_crc;
	enum apu_mode mode;
	bool paused; /* suspended or unbound: start no work, arm no timer */
	bool gone;   /* unbound: dev, regs and memory are off limits to files */
	bool suspended_listening;
	bool clock_held;
	bool adopts; /* Linux cannot provision it: there is no slot, or its owner is locked */
	unsigned int unserviced; /* watchdog checks that saw work for the handler */
	struct list_head clients;
	struct apu_ring ring;
	struct apu_listener listener;
	u64 counters[RETROSOC_APU_COUNTER_MAX + 1];
};

/* The binding and each open file hold a reference. */
struct apu *apu_new(struct device *dev);
void apu_put(struct apu *apu);

static inline u32 apu_read(struct apu *apu, u32 offset)
{
	return readl(apu->regs + offset);
}

static inline void apu_write(struct apu *apu, u32 offset, u32 value)
{
	writel(value, apu->regs + offset);
}

#endif
