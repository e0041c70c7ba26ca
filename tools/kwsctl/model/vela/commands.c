// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Walks an Ethos-U's register command stream, counting its operations and finding their weights.
 *
 * A command is a word: a code in the low half and a parameter in the high. Codes with WIDE take a
 * second word. Most commands set a register, which keeps its value for the operations that follow.
 *
 * The file does not state the size of the weights: they lie among biases, scales and tables. So
 * each operation's weights are traced back, through any copy to faster memory, to where they are
 * stored, and each stored byte counts once.
 */
#include <stdlib.h>

#include "kwsctl/model/vela/vela.h"

#define WIDE 0x4000
#define CODE_BITS (WIDE | 0x3ff)

enum {
	OP_STOP,
	OP_INTERRUPT,
	OP_CONVOLUTION,
	OP_DEPTHWISE,
	OP_POOL = 5,
	OP_ELEMENTWISE,
	OP_RESIZE,
	OP_DMA_START = 16,
	OP_DMA_WAIT,
	OP_KERNEL_WAIT,
	OP_COUNTER_MASK,
	FIRST_SETTER = 256,
	SET_OUTPUT_REGION = 287,
	SET_WEIGHT_REGION = 296,
	SET_DMA_SOURCE_REGION = 304,
	SET_DMA_TARGET_REGION,
	SET_WEIGHT_BASE = WIDE | 32,
	SET_WEIGHT_LENGTH,
	SET_DMA_SOURCE = WIDE | 48,
	SET_DMA_TARGET,
	SET_DMA_LENGTH,
	SET_MORE_WEIGHTS = WIDE | 144, /* a base and a length for each further decoder */
};

#define MAX_DECODERS 4
#define REGION_BITS 0x107 /* the region's number, and whether it is inside the NPU */
#define CONSTANT_REGION 0
#define FAST_SCRATCH_REGION 2
#define WEIGHTS_FROM_INPUT 1 /* a convolution's parameter, on the U85 */
#define MAX_WEIGHT_SPANS 1048576
/* Weights are first used soon after they are copied, so only recent copies are kept. */
#define RECENT_COPIES 32

struct copy {
	uint32_t source_region, target_region;
	uint64_t source, target, length;
};

struct walk {
	struct vela_summary *summary;
	const struct vela_constants *constants;
	struct kws_error *error;
	uint32_t weight_region;
	struct vela_span weights[MAX_DECODERS];
	struct copy next_copy, copies[RECENT_COPIES];
	size_t copy_count;
};

/* Follows weights back through the latest copy that wrote them, if there is one. */
static struct vela_span stored_at(const struct walk *walk, struct vela_span span)
{
	span.memory = walk->weight_region;
	for (size_t age = 1; age <= MIN(walk->copy_count, RECENT_COPIES); age++) {
		const struct copy *copy = &walk->copies[(walk->copy_count - age) % RECENT_COPIES];

		if (copy->target_region == span.memory && span.start - copy->target < copy->length)
			return (struct vela_span){ copy->source_region,
						   copy->source + (span.start - copy->target),
						   span.size };
	}
	return span;
}

static int append(struct vela_summary *summary, struct vela_span span, struct kws_error *error)
{
	if (summary->weight_count == summary->weight_capacity) {
		vela_add_up_weights(summary);
		if (summary->weight_count >= MAX_WEIGHT_SPANS)
			return kws_fail(error, EINVAL, "the weights pass the limit of %d pieces",
					MAX_WEIGHT_SPANS);

		size_t capacity = 2 * summary->weight_count + 64;
		struct vela_span *grown = reallocarray(summary->weights, capacity, sizeof(*grown));

		if (!grown)
			return kws_fail(error, ENOMEM, "%m");
		summary->weights = grown;
		summary->weight_capacity = capacity;
	}
	summary->weights[summary->weight_count++] = span;
	return 0;
}

static int note_weights(struct walk *walk)
{
	int r = 0;

	for (int i = 0; i < MAX_DECODERS && r >= 0; i++) {
		struct vela_span span = stored_at(walk, walk->weights[i]);

		if (!span.size || (walk->constants && span.memory != CONSTANT_REGION))
			continue;
		if (walk->constants) {
			if (span.start + span.size > walk->constants->size)
				return vela_damaged(
					walk->error,
					"an operation's weights lie outside the file's constants");
			span.memory = walk->constants->buffer;
		}
		r = append(walk->summary, span, walk->error);
	}
	return r;
}

static void set_register(struct walk *walk, uint32_t code, uint32_t parameter, uint32_t value)
{
	uint64_t address = (uint64_t)(parameter & 255) << 32 | value;
	uint32_t more = code - SET_MORE_WEIGHTS;
	/* On the U65, the codes after the second decoder's are for scales. */
	uint32_t decoders = walk->summary->npu.product == VELA_U85 ? MAX_DECODERS : 2;
	struct vela_span *weights = walk->weights;

	if (more < 2 * (decoders - 1)) {
		weights += 1 + more / 2;
		code = SET_WEIGHT_BASE + more % 2;
	}
	if ((code == SET_OUTPUT_REGION || code == SET_DMA_TARGET_REGION) &&
	    (parameter & REGION_BITS) == FAST_SCRATCH_REGION)
		walk->summary->writes_fast_scratch = true;
	if (code == SET_WEIGHT_REGION)
		walk->weight_region = parameter & REGION_BITS;
	else if (code == SET_WEIGHT_BASE)
		weights->start = address;
	else if (code == SET_WEIGHT_LENGTH)
		weights->size = value;
	else if (code == SET_DMA_SOURCE_REGION)
		walk->next_copy.source_region = parameter & REGION_BITS;
	else if (code == SET_DMA_TARGET_REGION)
		walk->next_copy.target_region = parameter & REGION_BITS;
	else if (code == SET_DMA_SOURCE)
		walk->next_copy.source = address;
	else if (code == SET_DMA_TARGET)
		walk->next_copy.target = address;
	else if (code == SET_DMA_LENGTH)
		walk->next_copy.length = address;
}

static int operate(struct walk *walk, uint32_t code, uint32_t parameter, size_t at)
{
	unsigned int *counts = walk->summary->operations;

	switch (code) {
	case OP_CONVOLUTION:
		counts[VELA_CONVOLUTION]++;
		return parameter & WEIGHTS_FROM_INPUT ? 0 : note_weights(walk);
	case OP_DEPTHWISE:
		counts[VELA_DEPTHWISE]++;
		return note_weights(walk);
	case OP_POOL:
		counts[VELA_POOL]++;
		return 0;
	case OP_ELEMENTWISE:
		counts[VELA_ELEMENTWISE]++;
		return 0;
	case OP_RESIZE:
		counts[VELA_RESIZE]++;
		return 0;
	case OP_DMA_START:
		counts[VELA_DMA]++;
		walk->copies[walk->copy_count++ % RECENT_COPIES] = walk->next_copy;
		return 0;
	case OP_STOP:
	case OP_INTERRUPT:
	case OP_DMA_WAIT:
	case OP_KERNEL_WAIT:
	case OP_COUNTER_MASK:
		return 0;
	default:
		return vela_damaged(walk->error,
				    "command 0x%04x at byte %zu of its stream is unknown", code,
				    at);
	}
}

int vela_add_commands(struct vela_summary *summary, const uint8_t *data, size_t size,
		      const struct vela_constants *constants, struct kws_error *error)
{
	struct walk walk = { .summary = summary, .constants = constants, .error = error };
	bool stopped = false;
	int r = 0;

	summary->command_bytes += size;
	for (size_t at = 0, length; at < size && r >= 0; at += length) {
		length = size - at >= 4 && vela_word(data + at) & WIDE ? 8 : 4;
		if (length > size - at)
			return vela_damaged(error, "its last command is cut short");

		uint32_t code = vela_word(data + at) & 0xffff,
			 parameter = vela_word(data + at) >> 16;

		if (code >= FIRST_SETTER && !(code & ~CODE_BITS))
			set_register(&walk, code, parameter,
				     code & WIDE ? vela_word(data + at + 4) : 0);
		else
			r = operate(&walk, code, parameter, at);
		/* Zeroed bytes read as a STOP, and would pass for a shorter network. */
		if (stopped)
			return vela_damaged(error, "its stream goes on after a STOP at byte %zu",
					    at - 4);
		stopped = code == OP_STOP;
	}
	return r < 0 || stopped ? r : vela_damaged(error, "its stream does not end with a STOP");
}

static int compare_spans(const void *left, const void *right)
{
	const struct vela_span *a = left, *b = right;

	if (a->memory != b->memory)
		return a->memory < b->memory ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

/* Also joins the spans that touch, which keeps their list short. */
void vela_add_up_weights(struct vela_summary *summary)
{
	struct vela_span *spans = summary->weights;
	size_t last = 0;

	if (!summary->weight_count)
		return;
	qsort(spans, summary->weight_count, sizeof(*spans), compare_spans);
	for (size_t i = 1; i < summary->weight_count; i++) {
		uint64_t offset = spans[i].start - spans[last].start;

		if (spans[i].memory == spans[last].memory && offset <= spans[last].size)
			spans[last].size = MAX(spans[last].size, offset + spans[i].size);
		else
			spans[++last] = spans[i];
	}
	summary->weight_count = last + 1;
	summary->weight_bytes = 0;
	for (size_t i = 0; i <= last; i++)
		summary->weight_bytes += spans[i].size;
}
