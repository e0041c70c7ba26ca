/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Describes what Arm's Vela compiled for an Ethos-U. Nothing here runs it.
 *
 * Vela writes a TFLite file in which each stretch of NPU work is one custom operator. That holds a
 * driver payload, which names the NPU and holds a stream of register commands. A payload may also
 * be a file of its own. None of these is trusted.
 */
#ifndef TOOLS_KWSCTL_MODEL_VELA_VELA_H
#define TOOLS_KWSCTL_MODEL_VELA_VELA_H

#include "model/flatbuffer.h"
#include "util/error.h"

enum vela_product {
	VELA_U55,
	VELA_U65,
	VELA_U85
};

enum vela_operation {
	VELA_CONVOLUTION,
	VELA_DEPTHWISE,
	VELA_POOL,
	VELA_ELEMENTWISE,
	VELA_RESIZE,
	VELA_DMA,
	VELA_OPERATIONS
};

struct vela_npu {
	enum vela_product product;
	char name[sizeof("ethos-u85-32768")];
	char architecture[sizeof("15.255.15")];
};

/* Bytes of one of the NPU's memories. */
struct vela_span {
	uint64_t memory, start, size;
};

/* Starts zeroed. The figures are over all of the file's payloads. */
struct vela_summary {
	struct vela_npu npu;
	unsigned int payloads, payload_version;
	uint64_t command_bytes, weight_bytes;
	unsigned int operations[VELA_OPERATIONS];
	bool writes_fast_scratch;

	/* Only a TFLite file has these. */
	bool is_tflite;
	uint64_t constant_bytes, scratch_bytes, fast_scratch_bytes;
	char **cpu_operators; /* their names, in order */
	size_t cpu_operator_count;

	/* Where each operation's weights are stored, until they are added up. */
	struct vela_span *weights;
	size_t weight_count, weight_capacity;
};

/* What a payload's operator is given to read. A payload on its own has none. */
struct vela_constants {
	uint32_t buffer;
	uint64_t size;
};

/* Returns 1, 0 if Vela did not make these bytes, or a negative errno. Clear @summary after any. */
int vela_describe(struct vela_summary *summary, const uint8_t *data, size_t size,
		  struct kws_error *error);
void vela_summary_clear(struct vela_summary *summary);

void vela_print(const struct vela_summary *summary);
void vela_print_json(const struct vela_summary *summary, const char *name);

/* The steps of vela_describe(). Each adds to @summary, and @constants may be NULL. */
bool vela_is_payload(const uint8_t *data, size_t size);
int vela_add_payload(struct vela_summary *summary, const uint8_t *data, size_t size,
		     const struct vela_constants *constants, struct kws_error *error);
int vela_add_commands(struct vela_summary *summary, const uint8_t *data, size_t size,
		      const struct vela_constants *constants, struct kws_error *error);
void vela_add_up_weights(struct vela_summary *summary);

static inline uint32_t vela_word(const uint8_t *bytes)
{
	return kws_little_endian(bytes, 4);
}

#define vela_damaged(error, format, ...) \
	kws_fail(error, EINVAL, "the Ethos-U payload is damaged: " format, ##__VA_ARGS__)

#endif
