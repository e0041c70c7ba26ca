// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * One command a line, answered by "ok NUMBER" or "error CAUSE". Paths are the host's.
 *
 *   power-on none|p8|p9 open|guarded   a hard reset, into that build and fabric
 *   reset                              a hard reset, into the same
 *   boot-firmware BASE LIMIT FOLDER    provision from FOLDER/retrosoc/, with those DMA windows
 *   lock-owner                         set the owner's lock, as boot firmware may
 *   clock HZ                           the APU's clock; 24 MHz after power-on
 *   latency MILLISECONDS | latency off how long a job takes, in place of what the clock gives
 *   fault NAME [TIMES]                 arm a fault of the table below; 0 times disarms it
 *   release                            let a hanging or slow job, or a hanging load, end at once
 *   i2s start | i2s stop               start it with silence, or stop it
 *   i2s play FILE                      start it with a 16 kHz mono file; silence follows
 *   i2s format RATE BITS               what it sends; 16000 and 16 after power-on
 *   i2s repair                         until power-on, its full FIFO does not stop the engine
 *   i2s left                           the number of the file's samples still to come
 *   jobs                               the number of jobs that have ended
 *   untouched                          the milliseconds since a register was accessed
 *   peek OFFSET                        a register's stored value
 */
#include "control.h"

#include <inttypes.h>
#include <sndfile.h>
#include <string.h>

static const char *const fault_names[FAULT_COUNT] = {
	[FAULT_LOST_IRQ] = "lost-irq",		   /* the line stays low for a job or a hit */
	[FAULT_SPURIOUS_IRQ] = "spurious-irq",	   /* it is high until IRQ_STATE is read */
	[FAULT_AXI_AUDIO] = "axi-audio",	   /* reading a job's audio fails */
	[FAULT_AXI_DESCRIPTOR] = "axi-descriptor", /* reading its descriptor fails */
	[FAULT_AXI_WRITE] = "axi-write",	   /* writing its descriptor fails */
	[FAULT_DMA_TIMEOUT] = "dma-timeout",	   /* a job ends with that error */
	[FAULT_CORRUPT_LOAD] = "corrupt-load",	   /* a bit of an image flips on its way */
	[FAULT_WRONG_COOKIE] = "wrong-cookie",	   /* a descriptor comes back with another */
	[FAULT_WRONG_HEAD] = "wrong-head",	   /* the head skips an entry */
	[FAULT_WRONG_CLASS] = "wrong-class",	   /* a result names a class past the last */
	[FAULT_SHORT_INPUT] = "short-input",	   /* a job ends well on half its audio */
	[FAULT_FFT_OVERFLOW] = "fft-overflow",	 /* error 14: a job never ends, a listener stops */
	[FAULT_NETWORK_OVERFLOW] = "arithmetic", /* the same, in the network */
	[FAULT_HANG] = "hang",			 /* a job or a load never ends */
	[FAULT_POWER_LOSS] = "power-loss",	 /* a hard reset, once masked and left alone */
};

static int find(const char *const *names, int count, const char *name)
{
	while (count-- && strcmp(names[count], name) != 0)
		;
	return count;
}

static const char *power_on(struct device *device, const char *build_name, const char *fabric_name)
{
	static const char *const builds[] = { "none", "p8", "p9" };
	static const char *const fabrics[] = { "open", "guarded" };
	int build = find(builds, ARRAY_SIZE(builds), build_name);
	int fabric = find(fabrics, ARRAY_SIZE(fabrics), fabric_name);

	if (build < 0 || fabric < 0)
		return "no such build or fabric";
	device->build = build;
	device->guarded = fabric;
	device->hz = RESET_CLOCK_HZ;
	device->has_latency = false;
	free(device->i2s.clip);
	device->i2s = (struct i2s){ .rate = KWS_SAMPLE_RATE, .bits = 16 };
	memset(device->faults, 0, sizeof(device->faults));
	device_hard_reset(device);
	return NULL;
}

static const char *arm(struct device *device, const char *name, unsigned int times)
{
	int fault = find(fault_names, FAULT_COUNT, name);

	if (fault < 0)
		return "no such fault";
	device->faults[fault] = times;
	return NULL;
}

static void release(struct device *device)
{
	device->chip.activity.job.held = false;
	device->chip.activity.job.duration = 0;
	device->chip.load_ends = MIN(device->chip.load_ends, device->now);
}

static const char *set_clock(struct device *device, unsigned int hz)
{
	if (hz < 1000000)
		return "not at least 1 MHz";
	device->hz = hz;
	device->i2s.origin = device->now;
	device->i2s.ticks = 0;
	return NULL;
}

static const char *set_format(struct i2s *i2s, unsigned int rate, unsigned int bits)
{
	if (i2s->running || !rate || rate % KWS_SAMPLE_RATE)
		return "I2S runs, or the rate is no multiple of 16000";
	i2s->rate = rate;
	i2s->bits = bits;
	return NULL;
}

static void set_latency(struct device *device, unsigned int milliseconds)
{
	device->has_latency = true;
	device->latency_ms = milliseconds;
}

static const char *play(struct device *device, const char *path)
{
	SF_INFO info = { 0 };
	SNDFILE *file = sf_open(path, SFM_READ, &info);
	int16_t *clip = NULL;

	if (!file)
		return sf_strerror(NULL);
	if (info.samplerate == KWS_SAMPLE_RATE && info.channels == 1)
		clip = calloc(info.frames, sizeof(*clip));
	if (clip) {
		free(device->i2s.clip);
		device->i2s.clip = clip;
		i2s_start(device, sf_readf_short(file, clip, info.frames));
	}
	sf_close(file);
	return clip ? NULL : "not 16 kHz mono, or too long";
}

static const char *execute(struct device *device, const char *line, u64 *number)
{
	char first[32], second[32];
	unsigned int value = 1, limit;
	int rest = 0;

	if (sscanf(line, "power-on %31s %31s", first, second) == 2)
		return power_on(device, first, second);
	if (sscanf(line, "boot-firmware %x %x %n", &value, &limit, &rest) == 2)
		return boot_firmware_run(device, line + rest, value, limit);
	if (sscanf(line, "fault %31s %u", first, &value) >= 1)
		return arm(device, first, value);
	if (strncmp(line, "i2s play ", strlen("i2s play ")) == 0)
		return play(device, line + strlen("i2s play "));
	if (sscanf(line, "i2s format %u %u", &value, &limit) == 2)
		return set_format(&device->i2s, value, limit);
	if (sscanf(line, "clock %u", &value) == 1)
		return set_clock(device, value);

	if (sscanf(line, "latency %u", &value) == 1)
		set_latency(device, value);
	else if (strcmp(line, "latency off") == 0)
		device->has_latency = false;
	else if (strcmp(line, "lock-owner") == 0)
		slot_write(device, CORE_LP, SLOT_OWNER, device->chip.owner | OWNER_LOCK);
	else if (strcmp(line, "i2s repair") == 0)
		device->i2s.repaired = true;
	else if (sscanf(line, "peek %x", &value) == 1 && value < REGISTER_SPACE)
		*number = REG(device, value);
	else if (strcmp(line, "reset") == 0)
		device_hard_reset(device);
	else if (strcmp(line, "release") == 0)
		release(device);
	else if (strcmp(line, "jobs") == 0)
		*number = device->jobs;
	else if (strcmp(line, "untouched") == 0)
		*number = (device->now - device->last_access) / device_milliseconds(device, 1);
	else if (strcmp(line, "i2s start") == 0)
		i2s_start(device, 0);
	else if (strcmp(line, "i2s stop") == 0)
		device->i2s.running = false;
	else if (strcmp(line, "i2s left") == 0)
		*number = i2s_samples_left(device);
	else
		return "no such command";
	return NULL;
}

bool control_serve(struct control *control, struct device *device)
{
	const char *error;
	u64 number = 0;
	char byte;

	if (read(control->fd, &byte, 1) != 1)
		return false;
	if (byte != '\n') {
		if (control->length < sizeof(control->line) - 1)
			control->line[control->length++] = byte;
		return true;
	}

	control->line[control->length] = '\0';
	control->length = 0;
	error = execute(device, control->line, &number);
	if (error)
		return dprintf(control->fd, "error %s\n", error) > 0;
	return dprintf(control->fd, "ok %" PRIu64 "\n", number) > 0;
}
