// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * apu-replay HZ I2S_RATE stock|repaired FOLDER <TRACE
 *
 * Gives the model the accesses of a bus trace, each at its cycle, and prints every read, refusal,
 * interrupt edge and written word that differs. A line of a trace is a cycle and one of:
 *
 *   R|W|SR|SW OFFSET VALUE   a read or write of the APU, or of its slot
 *   REFUSED                  the write before was refused
 *   IRQ 0|1                  an edge of the interrupt line
 *   MW|CW ADDRESS VALUE      the APU wrote a word; the CPU wrote a descriptor's nonzero word
 *   # TEXT                   a note, of which those in take_note() act
 *
 * FOLDER has what the CPU writes to memory, in files named by their CRC-32, and the I2S source's
 * samples as "i2s". Only times have a tolerance, since a job's vary with its memory accesses.
 */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "device.h"
#include "util/file.h"

#define RAM_ADDRESS 0x3bc00000
#define RAM_BYTES 0x40000
#define DESCRIPTOR_BYTES (DESCRIPTOR_WORDS * 4)
#define SLACK_CYCLES 256

struct line {
	u64 cycle;
	char kind[8];
	u32 address, value;
	char text[256];
};

static struct device device = { .build = BUILD_P9, .i2s.bits = 16 };
/* The model's memory, and what the trace says that it holds. */
static u32 ram[RAM_BYTES / 4], expected[RAM_BYTES / 4];
static struct line *lines;
static size_t line_count;
static const char *folder;
static unsigned int differences;

static void compare(const struct line *line, const char *what, u32 wanted, u32 got, u32 slack)
{
	if (MAX(wanted, got) - MIN(wanted, got) <= slack)
		return;
	printf("%" PRIu64 " %s%s: %s is %#x, not %#x\n", line->cycle, line->kind, line->text, what,
	       got, wanted);
	differences++;
}

static void read_trace(void)
{
	for (char text[512]; fgets(text, sizeof(text), stdin); line_count++) {
		struct line *line;

		lines = reallocarray(lines, line_count + 1, sizeof(*lines));
		if (!lines)
			err(EXIT_FAILURE, "trace");
		line = memset(&lines[line_count], 0, sizeof(*line));
		if (sscanf(text, "%" SCNu64 " %7s%255[^\n]", &line->cycle, line->kind, line->text) <
		    2)
			errx(EXIT_FAILURE, "not a line of a trace: %s", text);
		sscanf(line->text, "%x %x", &line->address, &line->value);
	}
}

static bool is(const struct line *line, const char *kind)
{
	return line < lines + line_count && strcmp(line->kind, kind) == 0;
}

static size_t word_at(u32 address, size_t size)
{
	if (address < RAM_ADDRESS || address - RAM_ADDRESS + size > RAM_BYTES)
		errx(EXIT_FAILURE, "%#x is outside the memory", address);
	return (address - RAM_ADDRESS) / 4;
}

static void cpu_write(u32 address, const void *bytes, size_t size)
{
	memcpy(&ram[word_at(address, size)], bytes, size);
	memcpy(&expected[word_at(address, size)], bytes, size);
}

static u8 *read_input(const char *name, size_t *size)
{
	struct kws_error error;
	char path[PATH_MAX];
	u8 *bytes;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (kws_file_read(path, RAM_BYTES, &bytes, size, &error) < 0)
		errx(EXIT_FAILURE, "%s", error.message);
	return bytes;
}

/* The descriptors are the start of the memory, and all that the APU may write. */
static void compare_memory(const struct line *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(ram); i++) {
		size_t word = i % DESCRIPTOR_WORDS;
		bool is_time = word == 14 || word == 18 || word == 20;
		char what[32];

		if (ram[i] == expected[i])
			continue;
		snprintf(what, sizeof(what), "the word at %#zx", RAM_ADDRESS + 4 * i);
		compare(line, what, expected[i], ram[i], is_time ? SLACK_CYCLES : 0);
		expected[i] = ram[i];
	}
}

/* A trace notes a bus error as it happens, but the model is told before the transfer. */
static void arm_bus_errors(void)
{
	for (const struct line *line = lines; line < lines + line_count; line++) {
		const u32 ring_bytes = 4 * DESCRIPTOR_BYTES;
		u32 address;

		if (sscanf(line->text, " memory: SLVERR on the write of %x", &address) == 1)
			device.faults[FAULT_AXI_WRITE] = 1;
		if (sscanf(line->text, " memory: SLVERR on the read of %x", &address) != 1)
			continue;
		/* In the first job, whose audio follows the ring. */
		address -= RAM_ADDRESS;
		device.faults[address < ring_bytes ? FAULT_AXI_DESCRIPTOR : FAULT_AXI_AUDIO] = 1;
		device.bus_error_offset = address < ring_bytes ? address : address - ring_bytes;
	}
}

static void take_note(const struct line *line)
{
	const char *text = line->text;
	size_t size;
	char crc[16];
	u32 address;

	if (sscanf(text, " CPU wrote %*u bytes at %x, CRC-32 %15s", &address, crc) == 2) {
		CLEANUP(free) u8 *bytes = read_input(crc, &size);

		compare_memory(line);
		cpu_write(address, bytes, size);
	} else if (strstr(text, "I2S starts")) {
		device.i2s.clip = (int16_t *)read_input("i2s", &size);
		i2s_start(&device, size / sizeof(int16_t));
	} else if (strstr(text, "I2S stops")) {
		/* The word of this very cycle is on its way. */
		device_advance(&device, line->cycle + 2);
		device.i2s.running = false;
	} else if (strstr(text, "I2S FIFO flushed")) {
		device.i2s.queued = MIN(device.i2s.queued, QUEUE_WORDS);
	} else if (strstr(text, "forced in the FFT")) {
		device.faults[FAULT_FFT_OVERFLOW] = 1;
	} else if (strstr(text, "forced in the network")) {
		device.faults[FAULT_NETWORK_OVERFLOW] = 1;
	} else if (strstr(text, "---- hard reset")) {
		device_hard_reset(&device);
	}
}

static void take_descriptor_word(const struct line *line)
{
	static const u8 zeros[DESCRIPTOR_BYTES];

	if (line == lines || !is(line - 1, "CW"))
		cpu_write(line->address & ~(DESCRIPTOR_BYTES - 1), zeros, sizeof(zeros));
	cpu_write(line->address, &line->value, sizeof(line->value));
}

static void take_written_word(const struct line *line)
{
	size_t at = word_at(line->address, 4);

	expected[at] = line->value;
	/* The first word is written last. */
	if (at % DESCRIPTOR_WORDS)
		return;
	while (ram[at] != line->value && device.now < line->cycle + SLACK_CYCLES)
		device_advance(&device, device.now + 1);
	compare_memory(line);
}

static void take_edge(const struct line *line, bool level)
{
	while (device_irq(&device) != level && device.now < line->cycle + SLACK_CYCLES)
		device_advance(&device, device.now + 1);
	compare(line, "the line", level, device_irq(&device), 0);
}

static void replay(const struct line *line)
{
	static bool irq;

	/* Catches an edge that is early, or that the trace does not have. */
	if (line->cycle > device.now + SLACK_CYCLES) {
		device_advance(&device, line->cycle - SLACK_CYCLES);
		compare(line, "the line before this", irq, device_irq(&device), 0);
	}
	device_advance(&device, line->cycle);

	if (is(line, "R"))
		compare(line, "the value", line->value, device_read(&device, line->address), 0);
	else if (is(line, "W"))
		compare(line, "refused", is(line + 1, "REFUSED"),
			!device_write(&device, CORE_HP, line->address, line->value), 0);
	else if (is(line, "SR"))
		compare(line, "the value", line->value, slot_read(&device, CORE_HP, line->address),
			0);
	else if (is(line, "SW"))
		slot_write(&device, CORE_HP, line->address, line->value);
	else if (is(line, "IRQ"))
		take_edge(line, irq = line->address);
	else if (is(line, "MW"))
		take_written_word(line);
	else if (is(line, "CW"))
		take_descriptor_word(line);
	else if (is(line, "#"))
		take_note(line);
	else if (!is(line, "REFUSED"))
		errx(EXIT_FAILURE, "no such kind of line: %s", line->kind);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: apu-replay HZ I2S_RATE stock|repaired FOLDER <TRACE");
	device.hz = atoi(argv[1]);
	device.i2s.rate = atoi(argv[2]);
	device.i2s.repaired = strcmp(argv[3], "repaired") == 0;
	device.memory[0] = (struct region){ RAM_ADDRESS, RAM_BYTES, (u8 *)ram };
	device.log = stderr;
	folder = argv[4];
	device_hard_reset(&device);

	read_trace();
	if (!line_count)
		errx(EXIT_FAILURE, "the trace is empty");
	arm_bus_errors();
	for (size_t i = 0; i < line_count; i++)
		replay(&lines[i]);
	compare_memory(&lines[line_count - 1]);

	device_release(&device);
	free(lines);
	return differences ? EXIT_FAILURE : EXIT_SUCCESS;
}
