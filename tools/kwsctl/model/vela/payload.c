// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The two forms of the driver payload, COP1 and COP2. Each names an NPU and wraps its commands. */
#include <stdio.h>
#include <string.h>

#include "kwsctl/model/vela/vela.h"

/* COP1 is its mark, then actions. The low byte of an action's first word is its kind. */
enum {
	ACTION_CONFIGURATION = 1, /* then the NPU's CONFIG and ID registers */
	ACTION_COMMANDS,	  /* with their length in words */
	ACTION_READ_REGISTERS,
	ACTION_DUMP_MEMORY,
	ACTION_NOTHING
};

/* COP2 is a header, then entries. These are offsets in the header, an entry and its metadata. */
enum {
	HEADER_MAJOR = 4,
	HEADER_LENGTH = 8,
	HEADER_BYTES = 16
};
enum {
	ENTRY_LENGTH = 4,
	ENTRY_BYTES = 8
};
enum {
	METADATA_MARK = 4, /* after the length of the rest */
	METADATA_REGISTERS = 16,
	METADATA_BYTES = 24
};

#define ENTRY_COMMANDS 1

bool vela_is_payload(const uint8_t *data, size_t size)
{
	return size >= 4 && (memcmp(data, "COP1", 4) == 0 || memcmp(data, "COP2", 4) == 0);
}

static int name_npu(struct vela_summary *summary, const uint8_t *registers, struct kws_error *error)
{
	static const struct {
		unsigned int number, least_macs, most_macs;
	} products[] = {
		[VELA_U55] = { 55, 32, 256 },
		[VELA_U65] = { 65, 256, 512 },
		[VELA_U85] = { 85, 128, 2048 },
	};
	uint32_t config = vela_word(registers), id = vela_word(registers + 4);
	unsigned int product = config >> 28, macs = 1U << (config & 15);
	struct vela_npu npu = { .product = product };

	if (product >= ARRAY_SIZE(products) || macs < products[product].least_macs ||
	    macs > products[product].most_macs)
		return kws_fail(
			error, EINVAL,
			"the Ethos-U payload is damaged, or for an NPU that kwsctl does not know: product %u with %u MACs",
			product, macs);
	snprintf(npu.name, sizeof(npu.name), "ethos-u%u-%u", products[product].number, macs);
	snprintf(npu.architecture, sizeof(npu.architecture), "%u.%u.%u", id >> 28, id >> 20 & 255,
		 id >> 16 & 15);
	if (summary->npu.name[0] && (strcmp(summary->npu.name, npu.name) != 0 ||
				     strcmp(summary->npu.architecture, npu.architecture) != 0))
		return vela_damaged(error, "it is for %s %s, but an earlier one is for %s %s",
				    npu.name, npu.architecture, summary->npu.name,
				    summary->npu.architecture);
	summary->npu = npu;
	return 0;
}

/* The bytes that follow an action's first word, or -1 for an unknown action. */
static int64_t action_length(uint32_t action)
{
	switch (action & 255) {
	case ACTION_CONFIGURATION:
		return 8;
	case ACTION_COMMANDS:
		return 4 * (int64_t)((action & 0xff00) << 8 | action >> 16);
	case ACTION_READ_REGISTERS:
	case ACTION_DUMP_MEMORY:
	case ACTION_NOTHING:
		return 0;
	default:
		return -1;
	}
}

static int add_actions(struct vela_summary *summary, const uint8_t *data, size_t size,
		       const struct vela_constants *constants, struct kws_error *error)
{
	bool named = false;
	int r = 0;

	if (size % 4)
		return vela_damaged(error, "it is cut short within a word");
	for (size_t at = 4; at < size && r >= 0;) {
		uint32_t action = vela_word(data + at), kind = action & 255;
		int64_t length = action_length(action);

		if (length < 0)
			return vela_damaged(error, "action %u at byte %zu is unknown", kind, at);
		at += 4;
		if ((uint64_t)length > size - at)
			return vela_damaged(error, "it is cut short by %zu bytes",
					    (size_t)length - (size - at));
		if (kind == ACTION_CONFIGURATION) {
			r = name_npu(summary, data + at, error);
			named = true;
		} else if (kind == ACTION_COMMANDS) {
			r = named ? vela_add_commands(summary, data + at, length, constants,
						      error) :
				    vela_damaged(error, "it names no NPU before its commands");
		}
		at += length;
	}
	return r;
}

static int add_entry(struct vela_summary *summary, const uint8_t *data, size_t size,
		     const struct vela_constants *constants, struct kws_error *error)
{
	if (size < METADATA_BYTES || memcmp(data + METADATA_MARK, "VEUM", 4) != 0)
		return vela_damaged(error, "it names no NPU before its commands");

	uint64_t start = METADATA_MARK + (uint64_t)vela_word(data);

	if (start < METADATA_BYTES || start > size)
		return vela_damaged(error, "its metadata does not fit its entry");

	int r = name_npu(summary, data + METADATA_REGISTERS, error);

	return r < 0 ? r : vela_add_commands(summary, data + start, size - start, constants, error);
}

static int add_entries(struct vela_summary *summary, const uint8_t *data, size_t size,
		       const struct vela_constants *constants, struct kws_error *error)
{
	int r = 0;

	if (size < HEADER_BYTES ||
	    (uint64_t)kws_little_endian(data + HEADER_LENGTH, 8) != size - HEADER_BYTES)
		return vela_damaged(error, "it is cut short, or longer than its header says");

	unsigned int major = vela_word(data + HEADER_MAJOR) & 0xffff;

	if (major != 1)
		return kws_fail(
			error, EINVAL,
			"the Ethos-U payload is damaged, or of a version that kwsctl does not know: COP2 version %u",
			major);
	for (size_t at = HEADER_BYTES; at < size && r >= 0;) {
		if (size - at < ENTRY_BYTES ||
		    vela_word(data + at + ENTRY_LENGTH) > size - at - ENTRY_BYTES)
			return vela_damaged(error, "the entry at byte %zu is cut short", at);

		uint32_t kind = vela_word(data + at), length = vela_word(data + at + ENTRY_LENGTH);

		if (kind != ENTRY_COMMANDS)
			return vela_damaged(error, "entry %u at byte %zu is unknown", kind, at);
		r = add_entry(summary, data + at + ENTRY_BYTES, length, constants, error);
		at += ENTRY_BYTES + length;
	}
	return r;
}

int vela_add_payload(struct vela_summary *summary, const uint8_t *data, size_t size,
		     const struct vela_constants *constants, struct kws_error *error)
{
	uint64_t before = summary->command_bytes;

	if (!vela_is_payload(data, size))
		return vela_damaged(error, "it does not start with COP1 or COP2");
	summary->payloads++;
	summary->payload_version = data[3] - '0';

	int r = (summary->payload_version == 1 ? add_actions : add_entries)(summary, data, size,
									    constants, error);

	if (r >= 0 && summary->command_bytes == before)
		return vela_damaged(error, "it holds no commands");
	return r;
}
