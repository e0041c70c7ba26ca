/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All that apu/ needs of its host: the kernel, a C library or freestanding boot firmware. */
#ifndef APU_TYPES_H
#define APU_TYPES_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
#endif

#endif
