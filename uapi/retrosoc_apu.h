/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * Userspace interface of the retroSoC APU driver.
 *
 * Jobs, results and keyword hits go through /dev/apuN. Health and counters go
 * through generic netlink, which anyone may read and which therefore carries
 * nothing about what was said.
 *
 * Every structure has one layout for 32-bit and 64-bit callers. Flags and
 * padding passed to the kernel must be zero, or the call fails with EINVAL.
 * Once the device is unbound every call fails with ENODEV.
 */
#ifndef _UAPI_RETROSOC_APU_H
#define _UAPI_RETROSOC_APU_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* A job is one second of 16 kHz mono signed 16-bit little-endian audio. */
#define RETROSOC_APU_WINDOW_SAMPLES 16000
#define RETROSOC_APU_WINDOW_BYTES 32000

/* down, go, left, no, off, on, right, stop, up, yes, silence, unknown */
#define RETROSOC_APU_CLASSES 12

#define RETROSOC_APU_REASON_SIZE 160

/**
 * enum retrosoc_apu_state - what a device can do now
 * @RETROSOC_APU_STATE_UNPROVISIONED: it has no firmware yet and takes no work
 * @RETROSOC_APU_STATE_READY: it takes jobs or a listener
 * @RETROSOC_APU_STATE_RECOVERING: it had a fault; jobs are accepted and wait
 * @RETROSOC_APU_STATE_DEAD: only a hardware reset brings it back
 */
enum retrosoc_apu_state {
	RETROSOC_APU_STATE_UNPROVISIONED = 0,
	RETROSOC_APU_STATE_READY = 1,
	RETROSOC_APU_STATE_RECOVERING = 2,
	RETROSOC_APU_STATE_DEAD = 3,
};

/* Provisioning is boot firmware's task: Linux can only adopt this device. */
#define RETROSOC_APU_INFO_ADOPTED 0x1
/* The device listens to I2S, and so takes no jobs. */
#define RETROSOC_APU_INFO_LISTENING 0x2

/**
 * struct retrosoc_apu_info - result of RETROSOC_APU_IOC_INFO
 * @index: the N of /dev/apuN, and the device's name in netlink messages
 * @state: an &enum retrosoc_apu_state
 * @flags: RETROSOC_APU_INFO_*; ignore bits that you do not know
 * @ip_version: the IP_VERSION register
 * @capabilities: the CAPABILITY0 register
 * @model_crc: CRC-32 of the model locked in the device, 0 until it is provisioned
 * @job_quota: how many submitted, unread jobs one open file may have
 * @pad: zero
 * @reason: NUL-terminated text: why the state is not ready, else empty
 */
struct retrosoc_apu_info {
	__u32 index;
	__u32 state;
	__u32 flags;
	__u32 ip_version;
	__u32 capabilities;
	__u32 model_crc;
	__u32 job_quota;
	__u32 pad;
	char reason[RETROSOC_APU_REASON_SIZE];
};

/**
 * struct retrosoc_apu_submit - argument of RETROSOC_APU_IOC_SUBMIT
 * @pcm: address of the samples, which are copied before the call returns
 * @cookie: any value; the job's event carries it back
 * @pcm_bytes: RETROSOC_APU_WINDOW_BYTES
 * @flags: zero
 */
struct retrosoc_apu_submit {
	__aligned_u64 pcm;
	__aligned_u64 cookie;
	__u32 pcm_bytes;
	__u32 flags;
};

/**
 * struct retrosoc_apu_listen - argument of RETROSOC_APU_IOC_LISTEN
 * @rate: sample rate of the stereo I2S input: 16000, 48000 or 96000
 * @bits: its sample size: 16 or 24
 * @threshold: least confidence with which a window counts, 0 to 255
 * @debounce: windows in a row that make a hit, 1 to 255
 * @pad: zero
 * @flags: zero
 */
struct retrosoc_apu_listen {
	__u32 rate;
	__u8 bits;
	__u8 threshold;
	__u8 debounce;
	__u8 pad;
	__u32 flags;
};

/**
 * enum retrosoc_apu_event_type - what read() reports; skip unknown types
 * @RETROSOC_APU_EVENT_JOB: a job ended. Every accepted job gives exactly one,
 *	in the order of submission, to the file that submitted it.
 * @RETROSOC_APU_EVENT_HIT: the listener heard a keyword.
 * @RETROSOC_APU_EVENT_GAP: the listener missed something. With ENOBUFS, hits
 *	were dropped because nobody read them, and listening goes on. With EPIPE
 *	(audio overran) or EIO (a fault), stop I2S, STOP, LISTEN and start I2S. If
 *	that has stopped the engine with I2S running, the device is dead instead.
 */
enum retrosoc_apu_event_type {
	RETROSOC_APU_EVENT_JOB = 1,
	RETROSOC_APU_EVENT_HIT = 2,
	RETROSOC_APU_EVENT_GAP = 3,
};

/**
 * struct retrosoc_apu_event - one record from read()
 * @type: an &enum retrosoc_apu_event_type
 * @error: 0, or a positive errno, in which case there is no result. A job
 *	fails with EIO (a fault), ETIMEDOUT (no progress) or ENODEV (unbound).
 * @cookie: job: as submitted
 * @sample: hit: 16 kHz samples from the start of listening to the window's end
 * @cycles: job: APU clock cycles that it took
 * @class_id: the winner, below RETROSOC_APU_CLASSES
 * @confidence: the winner's softmax byte plus 128
 * @pad: zero
 *
 * read() returns as many whole records as fit, and blocks for the first unless
 * the file is O_NONBLOCK. poll() gives POLLIN for a record, POLLOUT while the
 * quota has room, POLLERR for a dead device and POLLHUP for an unbound one.
 * The last records can still be read then; after them read() fails with EIO
 * or ENODEV.
 */
struct retrosoc_apu_event {
	__u32 type;
	__u32 error;
	__aligned_u64 cookie;
	__aligned_u64 sample;
	__u32 cycles;
	__u8 class_id;
	__u8 confidence;
	__u16 pad;
};

#define RETROSOC_APU_IOC_MAGIC 0xb9

#define RETROSOC_APU_IOC_INFO _IOR(RETROSOC_APU_IOC_MAGIC, 0, struct retrosoc_apu_info)

/*
 * Try again to provision or adopt; does nothing to a provisioned device. The
 * argument is zero. EPERM: needs CAP_SYS_ADMIN. ENOENT: an image is missing.
 * ENOEXEC: an image is invalid. ENXIO: the device cannot be adopted as it is.
 * EBUSY: it still listens for an earlier driver. EIO: it refused an image, or
 * is dead. INFO then has the reason.
 */
#define RETROSOC_APU_IOC_LOAD _IO(RETROSOC_APU_IOC_MAGIC, 1)

/*
 * Queue a job; never waits for the device. EAGAIN: the quota is used up, so
 * read an event. EBUSY: the device listens. ENXIO: unprovisioned. EIO: dead.
 */
#define RETROSOC_APU_IOC_SUBMIT _IOW(RETROSOC_APU_IOC_MAGIC, 2, struct retrosoc_apu_submit)

/*
 * Listen to I2S, which must be stopped now and started afterwards. EOPNOTSUPP:
 * the device's clock is unknown, or too slow for this rate and sample size;
 * /sys/class/misc/apuN/clock_rate gives it in Hz, or 0 if unknown. EBUSY: jobs
 * are pending, the device is recovering, another file listens, or I2S runs. The
 * hardware shows running I2S only once it is harmed, so in that last case the
 * device is then dead. ENXIO and EIO as above.
 *
 * A listener that is closed while I2S runs cannot be stopped, so the device
 * goes on and its hits are dropped. LISTEN with the same settings takes it
 * over, even while I2S runs, provided that I2S has not paused in between.
 */
#define RETROSOC_APU_IOC_LISTEN _IOW(RETROSOC_APU_IOC_MAGIC, 3, struct retrosoc_apu_listen)

/*
 * Stop listening; the argument is zero. EBUSY: I2S still runs, and listening
 * goes on. EINVAL: this file is not the listener. EIO: I2S was started during
 * the call, and the device is dead.
 */
#define RETROSOC_APU_IOC_STOP _IO(RETROSOC_APU_IOC_MAGIC, 4)

#define RETROSOC_APU_GENL_NAME "retrosoc_apu"
#define RETROSOC_APU_GENL_VERSION 1
#define RETROSOC_APU_GENL_GROUP_HEALTH "health"

/**
 * enum retrosoc_apu_command - generic netlink commands
 * @RETROSOC_APU_CMD_UNSPEC: unused
 * @RETROSOC_APU_CMD_GET: ask about the device named by INDEX, or dump them
 *	all. A reply has INDEX, STATE, COUNTERS and, unless ready, REASON.
 * @RETROSOC_APU_CMD_HEALTH: sent to the health group. It has INDEX, STATE and
 *	HEALTH; for a fault also FAULT and REASON; for a death also REASON.
 */
enum retrosoc_apu_command {
	RETROSOC_APU_CMD_UNSPEC = 0,
	RETROSOC_APU_CMD_GET = 1,
	RETROSOC_APU_CMD_HEALTH = 2,
};

/**
 * enum retrosoc_apu_attribute - generic netlink attributes
 * @RETROSOC_APU_ATTR_UNSPEC: unused
 * @RETROSOC_APU_ATTR_INDEX: u32, the N of /dev/apuN
 * @RETROSOC_APU_ATTR_STATE: u32, an &enum retrosoc_apu_state
 * @RETROSOC_APU_ATTR_HEALTH: u32, an &enum retrosoc_apu_health
 * @RETROSOC_APU_ATTR_FAULT: u32, an &enum retrosoc_apu_fault
 * @RETROSOC_APU_ATTR_REASON: string, for people to read
 * @RETROSOC_APU_ATTR_COUNTERS: nest of &enum retrosoc_apu_counter
 * @__RETROSOC_APU_ATTR_END: grows; not part of the ABI
 */
enum retrosoc_apu_attribute {
	RETROSOC_APU_ATTR_UNSPEC = 0,
	RETROSOC_APU_ATTR_INDEX = 1,
	RETROSOC_APU_ATTR_STATE = 2,
	RETROSOC_APU_ATTR_HEALTH = 3,
	RETROSOC_APU_ATTR_FAULT = 4,
	RETROSOC_APU_ATTR_REASON = 5,
	RETROSOC_APU_ATTR_COUNTERS = 6,
	__RETROSOC_APU_ATTR_END
};

#define RETROSOC_APU_ATTR_MAX (__RETROSOC_APU_ATTR_END - 1)

/**
 * enum retrosoc_apu_health - what happened to a device
 * @RETROSOC_APU_HEALTH_PROVISIONED: it was provisioned or adopted
 * @RETROSOC_APU_HEALTH_FAULT: something went wrong. If the state is now
 *	recovering, RECOVERED or DEAD follows.
 * @RETROSOC_APU_HEALTH_RECOVERED: it is ready again
 * @RETROSOC_APU_HEALTH_DEAD: it could not be recovered
 */
enum retrosoc_apu_health {
	RETROSOC_APU_HEALTH_PROVISIONED = 1,
	RETROSOC_APU_HEALTH_FAULT = 2,
	RETROSOC_APU_HEALTH_RECOVERED = 3,
	RETROSOC_APU_HEALTH_DEAD = 4,
};

/**
 * enum retrosoc_apu_fault - kinds of fault
 * @RETROSOC_APU_FAULT_FIRMWARE: provisioning or adoption failed
 * @RETROSOC_APU_FAULT_LOST_IRQ: a job ended without an interrupt
 * @RETROSOC_APU_FAULT_SPURIOUS_IRQ: an interrupt came without a cause
 * @RETROSOC_APU_FAULT_DMA: an AXI error or a DMA timeout
 * @RETROSOC_APU_FAULT_TIMEOUT: a job made no progress
 * @RETROSOC_APU_FAULT_PROTOCOL: the ring's head or a descriptor makes no sense
 * @RETROSOC_APU_FAULT_ARITHMETIC: the keyword engine reported a fault
 * @RETROSOC_APU_FAULT_OVERRUN: the listener lost audio
 * @RETROSOC_APU_FAULT_DEVICE: any other error that the device reported
 */
enum retrosoc_apu_fault {
	RETROSOC_APU_FAULT_FIRMWARE = 1,
	RETROSOC_APU_FAULT_LOST_IRQ = 2,
	RETROSOC_APU_FAULT_SPURIOUS_IRQ = 3,
	RETROSOC_APU_FAULT_DMA = 4,
	RETROSOC_APU_FAULT_TIMEOUT = 5,
	RETROSOC_APU_FAULT_PROTOCOL = 6,
	RETROSOC_APU_FAULT_ARITHMETIC = 7,
	RETROSOC_APU_FAULT_OVERRUN = 8,
	RETROSOC_APU_FAULT_DEVICE = 9,
};

/**
 * enum retrosoc_apu_counter - u64 attributes, counted since the driver bound
 * @RETROSOC_APU_COUNTER_PAD: alignment only
 * @RETROSOC_APU_COUNTER_SUBMITTED: jobs accepted
 * @RETROSOC_APU_COUNTER_COMPLETED: jobs that ended with a result
 * @RETROSOC_APU_COUNTER_FAILED: jobs that ended with an errno
 * @RETROSOC_APU_COUNTER_CANCELLED: jobs dropped because their file was closed
 * @RETROSOC_APU_COUNTER_CYCLES: APU cycles of the completed jobs
 * @RETROSOC_APU_COUNTER_FAULTS: faults of any kind
 * @RETROSOC_APU_COUNTER_RECOVERIES: times that the device became ready again
 * @__RETROSOC_APU_COUNTER_END: grows; not part of the ABI
 */
enum retrosoc_apu_counter {
	RETROSOC_APU_COUNTER_PAD = 1,
	RETROSOC_APU_COUNTER_SUBMITTED = 2,
	RETROSOC_APU_COUNTER_COMPLETED = 3,
	RETROSOC_APU_COUNTER_FAILED = 4,
	RETROSOC_APU_COUNTER_CANCELLED = 5,
	RETROSOC_APU_COUNTER_CYCLES = 6,
	RETROSOC_APU_COUNTER_FAULTS = 7,
	RETROSOC_APU_COUNTER_RECOVERIES = 8,
	__RETROSOC_APU_COUNTER_END
};

#define RETROSOC_APU_COUNTER_MAX (__RETROSOC_APU_COUNTER_END - 1)

#endif /* _UAPI_RETROSOC_APU_H */
