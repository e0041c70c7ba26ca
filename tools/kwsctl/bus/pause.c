// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "client.h"
#include "common/output.h"

static int call(const struct command *command, int argc, char **argv, const char *method)
{
	enum bus_choice choice = parse_only_bus(command, argc, argv);
	struct kws_error error;
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = client_find(choice, &error);

	if (!bus || client_call(bus, method, NULL, &error, "") < 0)
		return report_error(&error);
	return EXIT_SUCCESS;
}

static int run_pause(const struct command *command, int argc, char **argv)
{
	return call(command, argc, argv, "Pause");
}

static int run_resume(const struct command *command, int argc, char **argv)
{
	return call(command, argc, argv, "Resume");
}

const struct command command_pause = {
	.name = "pause",
	.arguments = "[--bus BUS]",
	.summary = "Make kwsd stop listening, and close the microphone",
	.help = "When this returns, another program can open the device. The pause lasts until\n"
		"'kwsctl resume', also across restarts.\n\n" HELP_BUS,
	.run = run_pause,
};

const struct command command_resume = {
	.name = "resume",
	.arguments = "[--bus BUS]",
	.summary = "Make kwsd listen again after a pause",
	.help = "If the device is busy or absent, kwsd waits for it.\n\n" HELP_BUS,
	.run = run_resume,
};
