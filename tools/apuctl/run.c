// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* apuctl run. */
#include <inttypes.h>
#include <string.h>

#include "apuctl.h"
#include "common/recording/decode.h"

struct batch {
	struct options options;
	const char *file;
	int fd, status;
	unsigned int quota;
	uint64_t sent, received;
};

static void print_result(const struct batch *batch, const struct retrosoc_apu_event *event)
{
	const char *label = class_name(event->class_id);
	double confidence = event->confidence / 256.0;

	clear_progress();
	if (batch->options.json)
		print_json(json_pack("{so sI ss sf sI}", "file", json_text(batch->file), "second",
				     (json_int_t)event->cookie, "label", label, "confidence",
				     confidence, "cycles", (json_int_t)event->cycles));
	else
		printf("%6" PRIu64 "  %-8s %.2f  %" PRIu32 " cycles\n", (uint64_t)event->cookie,
		       label, confidence, event->cycles);
}

static void collect(struct batch *batch)
{
	struct retrosoc_apu_event event;

	if (device_read_event(batch->fd, &event) < 0)
		exit(device_report(batch->fd, batch->options.device, "read a result"));
	batch->received++;
	if (event.error)
		batch->status = report("%s: second %" PRIu64 ": the job failed: %s", batch->file,
				       (uint64_t)event.cookie, strerror((int)event.error));
	else
		print_result(batch, &event);
}

static void submit(const int16_t window[KWS_WINDOW_SAMPLES], void *userdata)
{
	struct batch *batch = userdata;

	if (batch->sent - batch->received == batch->quota)
		collect(batch);
	if (device_submit(batch->fd, window, batch->sent++) < 0)
		exit(device_report(batch->fd, batch->options.device, "submit a job"));
}

static int run(const struct command *command, int argc, char **argv)
{
	struct batch batch = { .options = parse_options(command, argc, argv, "dj", true) };
	struct retrosoc_apu_info info;
	struct kws_error error;
	int result;

	if (argc - optind != 1)
		return command_misused(command, "expected one recording");
	batch.file = argv[optind];
	batch.fd = device_open(batch.options.device, &info);
	if (batch.fd < 0)
		return EXIT_FAILURE;
	batch.quota = info.job_quota;

	result = decode_seconds(batch.file, &(struct headerless){ 0 }, submit, &batch, &error);
	while (batch.received < batch.sent)
		collect(&batch);
	close(batch.fd);
	return result < 0 ? report_error(&error) : batch.status;
}

const struct command command_run = {
	.name = "run",
	.arguments = "[OPTION...] AUDIO",
	.summary = "Run each second of a recording as a job",
	.help = "The seconds are those of 'kwsctl classify'. AUDIO may be - for standard input.\n"
		"\n" DEVICE_HELP JSON_HELP,
	.run = run,
};
