/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The registers and descriptors of the retroSoC APU that keyword work uses.
 *
 * An access that the APU refuses is a bus error, so each writable register
 * says when it may be written. "Guarded" registers are also closed to the
 * Linux core (HP) on the stock fabric; only the boot core (LP) can write them.
 */
#ifndef APU_REGS_H
#define APU_REGS_H

/* clang-format off */
#define APU_REGS_SIZE			0x1000

#define APU_IP_ID			0x000
#define   APU_IP_ID_VALUE		0x41505530
#define APU_IP_VERSION			0x004
#define   APU_IP_VERSION_MAJOR(v)	((v) >> 16)
#define APU_CAPABILITY0			0x008
#define   APU_CAP_DMA			0x008
#define   APU_CAP_RING			0x010
#define   APU_CAP_STREAMS		0x020
#define   APU_CAP_KEYWORDS		0x040
#define   APU_CAP_COEFFICIENTS		0x200
#define APU_ABI_DIGEST			0x054
#define   APU_ABI_DIGEST_P8		0xf5005d7c
#define   APU_ABI_DIGEST_P9		0x63e96066

/* Abort is left out on purpose: during a ring job it hangs the APU. */
#define APU_COMMAND			0x010
#define   APU_COMMAND_SOFT_RESET	0x04	/* idle */
#define   APU_COMMAND_LOAD_MICROCODE	0x10	/* idle, quiesced, LP, unlocked */
#define   APU_COMMAND_LOAD_MODEL	0x20	/* likewise, and engine disabled */
#define APU_STATUS			0x014
#define   APU_STATUS_LISTENING		0x002
#define   APU_STATUS_IDLE		0x100

#define APU_IRQ_STATE			0x018	/* write 1 to clear */
#define APU_IRQ_ENABLE			0x01c
#define   APU_IRQ_RING			0x002
#define   APU_IRQ_HIT			0x004
#define   APU_IRQ_ERROR			0x100
#define   APU_IRQ_OVERRUN		0x200

/* Holds the first error until exactly APU_ERROR_VALID is written. */
#define APU_ERROR_STATUS		0x024
#define   APU_ERROR_VALID		0x1
#define   APU_ERROR_CODE(v)		(((v) >> 1) & 0x3f)
#define   APU_ERROR_STAGE(v)		(((v) >> 7) & 0xf)
#define APU_ERROR_ADDRESS		0x028
#define APU_ERROR_DETAIL		0x02c

#define APU_CODE_ARITHMETIC		14
#define APU_CODE_AXI_READ		15
#define APU_CODE_AXI_WRITE		16
#define APU_CODE_DMA_TIMEOUT		17
#define APU_CODE_OVERRUN		19

#define APU_DMA_TIMEOUT			0x050	/* idle */
/* One frame takes about 71,000 cycles, more than the reset value allows. */
#define   APU_DMA_TIMEOUT_CYCLES	0x01000000

#define APU_STREAM_ROUTE		0x034	/* idle */
#define   APU_STREAM_ROUTE_RX		0x4
#define APU_STREAM_STATUS		0x038
#define   APU_STREAM_RX_EMPTY		0x10

#define APU_OWNER_STATUS		0x03c
#define   APU_OWNER_MASK		0x003
#define   APU_OWNER_LP			0x000
#define   APU_OWNER_HP			0x001
#define   APU_OWNER_LOCKED		0x100
#define   APU_OWNER_QUIESCED		0x200
#define   APU_OWNER_IN_RESET		0x400

/* Guarded; idle, LP. The limits are inclusive. */
#define APU_READ_BASE			0x040
#define APU_READ_LIMIT			0x044
#define APU_WRITE_BASE			0x048
#define APU_WRITE_LIMIT			0x04c

/* Each loader has these three registers. Guarded; idle, LP, unlocked. */
#define APU_MC_IMAGE			0x080
#define APU_MODEL_IMAGE			0x200
#define APU_COEFF_IMAGE			0x240	/* only with APU_CAP_COEFFICIENTS */
#define   APU_IMAGE_ADDRESS		0x0
#define   APU_IMAGE_SIZE		0x4
#define   APU_IMAGE_EXPECTED_CRC	0x8
#define   APU_IMAGE_ALIGN		64

#define APU_MC_STATUS			0x08c
#define APU_MODEL_STATUS		0x234
#define APU_COEFF_STATUS		0x250
#define   APU_LOADER_BUSY		0x1
#define   APU_LOADER_VALID		0x2
#define   APU_LOADER_LOCKED		0x4	/* the microcode has APU_MC_LOCK instead */
#define APU_MC_LOCK			0x09c
#define   APU_MC_LOCKED			0x1
#define APU_MC_ACTUAL_CRC		0x0a0
#define APU_MODEL_ACTUAL_CRC		0x238
#define APU_COEFF_ACTUAL_CRC		0x254
#define APU_COEFF_COMMAND		0x24c	/* guarded; as APU_COMMAND_LOAD_MODEL */
#define   APU_COEFF_COMMAND_LOAD	0x1

#define APU_RING_BASE			0x180	/* no job running */
#define APU_RING_SIZE			0x184	/* no job running */
#define APU_RING_HEAD			0x188
#define APU_RING_TAIL			0x18c
#define APU_RING_CONTROL		0x190	/* no job running */
#define   APU_RING_ENABLE		0x1
#define APU_RING_STATUS			0x194
#define   APU_RING_ACTIVE		0x1
#define   APU_RING_STALLED		0x2
#define   APU_RING_EMPTY		0x4
#define APU_RING_DOORBELL		0x1a0	/* enabled, not quiesced, no job running */

#define APU_KWS_CONTROL			0x20c	/* idle, unless it only clears ENABLE */
#define   APU_KWS_ENABLE		0x1
#define   APU_KWS_MEMORY_MODE		0x2
#define   APU_KWS_CLEAR_HISTORY		0x4
#define APU_KWS_CONFIG			0x210	/* idle */
#define   APU_KWS_DECISION(threshold, debounce)	((threshold) | (debounce) << 8)
#define APU_KWS_STATUS			0x214
#define   APU_KWS_LISTENING		0x1
#define   APU_KWS_INFERRING		0x2
#define APU_KWS_RESULT			0x218
#define   APU_RESULT_CLASS(v)		((v) & 0xff)
#define   APU_RESULT_CONFIDENCE(v)	(((v) >> 8) & 0xff)
#define   APU_RESULT_HIT		0x10000
#define APU_KWS_FRAME_COUNT		0x224	/* the counts saturate */
#define APU_KWS_INFERENCE_COUNT		0x228
#define APU_KWS_HIT_COUNT		0x22c
#define APU_KWS_INPUT_CONFIG		0x23c	/* idle */
#define   APU_AUDIO_FORMAT(rate, channels, bits)	((rate) | (channels) << 17 | (bits) << 20)

#define APU_PERF_CONTROL		0x300
#define   APU_PERF_CLEAR_COUNTERS	0x2

/* The APU's slot in the resource controller. Guarded. */
#define APU_SLOT_SIZE			0x10
#define APU_SLOT_OWNER			0x0	/* unlocked, quiesced, idle, acknowledged */
#define APU_SLOT_CONTROL		0x4
#define   APU_SLOT_QUIESCE		0x1
#define APU_SLOT_STATUS			0x8
#define   APU_SLOT_QUIESCED		0x04
#define   APU_SLOT_IDLE			0x10
#define   APU_SLOT_ACKNOWLEDGED		0x80

/* A ring entry is 32 little-endian words, aligned to its size. */
#define APU_DESC_SIZE			128
#define APU_DESC_CONTROL		0
#define   APU_DESC_KEYWORD_JOB		0x00000001
#define   APU_DESC_INTERRUPT		0x40000000
#define   APU_DESC_OWN			0x80000000
#define APU_DESC_STATUS			1
#define   APU_DESC_OUTCOME_MASK		0x7
#define   APU_DESC_DONE			0x1
#define   APU_DESC_CODE(v)		(((v) >> 3) & 0x3f)
#define APU_DESC_INPUT_ADDRESS		2
#define APU_DESC_INPUT_BYTES		3
#define APU_DESC_INPUT_FORMAT		6
#define APU_DESC_DECISION		9
#define APU_DESC_INPUT_USED		10
#define APU_DESC_CYCLES			14
#define APU_DESC_COOKIE_LO		16
#define APU_DESC_COOKIE_HI		17
#define APU_DESC_RESULT			22

/* clang-format on */

#endif
