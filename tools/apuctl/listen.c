// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* apuctl listen. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include "apuctl.h"
#include "apu/clock.h"

static void print_status(const struct options *options, const char *event, const char *text)
{
	if (options->json)
		print_json(json_pack("{ss ss}", "event", event, "message", text));
	else
		report("%s", text);
}

static void print_hit(const struct options *options, const struct retrosoc_apu_event *hit)
{
	double time = (double)hit->sample / KWS_SAMPLE_RATE, confidence = hit->confidence / 256.0;

	if (options->json)
		print_json(json_pack("{ss ss sf sf sI}", "event", "hit", "keyword",
				     class_name(hit->class_id), "confidence", confidence, "time",
				     time, "sample", (json_int_t)hit->sample));
	else
		printf("%9.2f  %-8s %.2f\n", time, class_name(hit->class_id), confidence);
	fflush(stdout);
}

static int report_slow_clock(int fd, const struct options *options)
{
	struct kws_error error;

	kws_apu_explain_slow_clock(fd, options->rate, options->bits, &error);
	return report(
		"%s: cannot listen: %s; give it jobs instead, with 'apuctl run' or kwsd's backend 'auto'",
		options->device, error.message);
}

static int start(int fd, const struct options *options)
{
	struct retrosoc_apu_listen settings = {
		.rate = options->rate,
		.bits = options->bits,
		.threshold = options->threshold,
		.debounce = options->debounce,
	};

	if (ioctl(fd, RETROSOC_APU_IOC_LISTEN, &settings) < 0)
		return errno == EOPNOTSUPP ? report_slow_clock(fd, options) :
					     device_report(fd, options->device, "listen");
	print_status(options, "listening", "listening; start I2S");
	return EXIT_SUCCESS;
}

/* Returns whether the APU needs a restart. */
static bool print_gap(const struct options *options, const struct retrosoc_apu_event *gap)
{
	if (gap->error == ENOBUFS)
		print_status(options, "dropped", "some hits were not read in time");
	else if (gap->error == EPIPE)
		print_status(options, "overrun", "audio was lost; stop I2S to start again");
	else
		print_status(options, "fault", "the APU had a fault; stop I2S to start again");
	return gap->error != ENOBUFS;
}

static int follow(int fd, int signals, const struct options *options)
{
	struct pollfd fds[] = { { .fd = fd, .events = POLLIN },
				{ .fd = signals, .events = POLLIN } };
	struct retrosoc_apu_event event;
	bool restart = false;

	for (unsigned int hits = 0; !options->count || hits < options->count;) {
		/* A refused STOP has waited already, so this does not spin. */
		if (poll(fds, ARRAY_SIZE(fds), restart ? 0 : -1) < 0)
			return report("poll: %m");
		if (fds[1].revents)
			break;

		if (fds[0].revents) {
			if (device_read_event(fd, &event) < 0)
				return device_report(fd, options->device, "go on listening");
			if (event.type == RETROSOC_APU_EVENT_GAP)
				restart |= print_gap(options, &event);
			if (event.type == RETROSOC_APU_EVENT_HIT) {
				print_hit(options, &event);
				hits++;
			}
		} else if (ioctl(fd, RETROSOC_APU_IOC_STOP, 0) == 0) {
			restart = false;
			if (start(fd, options))
				return EXIT_FAILURE;
		} else if (errno != EBUSY) {
			return device_report(fd, options->device, "stop");
		}
	}

	if (ioctl(fd, RETROSOC_APU_IOC_STOP, 0) == 0)
		print_status(options, "stopped", "stopped");
	else if (errno == EBUSY)
		print_status(options, "left", "the APU listens on until I2S is stopped");
	else
		return device_report(fd, options->device, "stop");
	return EXIT_SUCCESS;
}

static int catch_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct options options = parse_options(command, argc, argv, "djnrbte", false);
	struct retrosoc_apu_info info;
	CLEANUP(close) int signals = catch_signals();
	CLEANUP(close) int fd = -1;

	if (signals < 0)
		return report("signalfd: %m");
	fd = device_open(options.device, &info);
	if (fd < 0 || start(fd, &options))
		return EXIT_FAILURE;
	return follow(fd, signals, &options);
}

const struct command command_listen = {
	.name = "listen",
	.arguments = "[OPTION...]",
	.summary = "Have the APU listen to I2S, and print its hits",
	.help = "I2S must be stopped now, and started afterwards. Running I2S hangs the APU.\n"
		"The APU's clock must be 140 MHz for 16000 Hz with 16 bits, and more for more.\n\n"
		"  --rate HZ        16000, 48000 (default) or 96000\n"
		"  --bits N         16 (default) or 24\n"
		"  --threshold X    least confidence, from 0 to 1 (default 0.5)\n"
		"  --debounce N     windows in a row that make a hit (default 3)\n"
		"  --count N        end after N hits\n" DEVICE_HELP JSON_HELP,
	.run = run,
};
