// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "commands.h"

/* clang-format off */
static const struct command *const commands[] = {
	&command_detect, &command_explain,
	&command_keyword, &command_teach, &command_classify,
	&command_features, &command_model, &command_firmware, &command_bench,
#if HAVE_DAEMON
	&command_wait, &command_on, &command_record, &command_monitor,
	&command_status, &command_meter, &command_pause, &command_resume,
	&command_threshold, &command_reload, &command_recent,
#endif
	NULL,
};
/* clang-format on */

int main(int argc, char **argv)
{
	return command_main("Spot keywords in recordings, inspect models, and talk to kwsd.",
			    commands, argc, argv);
}
