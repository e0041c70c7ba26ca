// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* apuctl info and apuctl load. */
#include <math.h>
#include <sys/ioctl.h>

#include "apuctl.h"
#include "apu/clock.h"

static void add_clock(json_t *record, uint64_t hz)
{
	if (!hz)
		return;
	json_object_set_new(record, "clock_hz", json_integer((json_int_t)hz));
	json_object_set_new(record, "jobs_per_second",
			    json_real(round(10 * kws_apu_jobs_per_second(hz)) / 10));
}

static int show(int fd, const struct options *options)
{
	struct retrosoc_apu_info info;
	json_t *record;

	if (ioctl(fd, RETROSOC_APU_IOC_INFO, &info) < 0)
		return device_report(fd, options->device, "read its state");

	record = json_pack("{so si ss ss* ss sb so so so si}", "device", json_text(options->device),
			   "index", info.index, "state", state_name(info.state), "reason",
			   *info.reason ? info.reason : NULL, "provisioner",
			   info.flags & RETROSOC_APU_INFO_ADOPTED ? "boot firmware" : "Linux",
			   "listening", info.flags & RETROSOC_APU_INFO_LISTENING, "ip_version",
			   json_sprintf("%u.%u", info.ip_version >> 16, info.ip_version & 0xffff),
			   "capabilities", json_sprintf("0x%x", info.capabilities), "model_crc",
			   json_sprintf("0x%08x", info.model_crc), "job_quota", info.job_quota);
	add_clock(record, kws_apu_read_clock(fd));
	print_record(record, options->json);
	return EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct options options = parse_options(command, argc, argv, "dj", false);
	struct retrosoc_apu_info info;
	CLEANUP(close) int fd = device_open(options.device, &info);

	if (fd < 0)
		return EXIT_FAILURE;
	if (command == &command_load && ioctl(fd, RETROSOC_APU_IOC_LOAD, 0) < 0)
		return device_report(fd, options.device, "load");
	return show(fd, &options);
}

const struct command command_info = {
	.name = "info",
	.arguments = "[OPTION...]",
	.summary = "Show what the APU is and whether it is ready",
	.help = DEVICE_HELP JSON_HELP,
	.run = run,
};

const struct command command_load = {
	.name = "load",
	.arguments = "[OPTION...]",
	.summary = "Try again to provision or adopt the APU",
	.help = "It needs root. 'kwsctl firmware' writes the images that the driver asks for.\n\n" DEVICE_HELP
		JSON_HELP,
	.run = run,
};
