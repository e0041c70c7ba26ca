/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef KWSCTL_COMMANDS_H
#define KWSCTL_COMMANDS_H

#include "common/command.h"

extern const struct command command_detect, command_explain;
extern const struct command command_keyword, command_classify, command_features;
extern const struct command command_model, command_firmware, command_bench, command_teach;

/* These talk to kwsd, and exist only in a build with the daemon. */
extern const struct command command_monitor, command_status, command_pause, command_resume;
extern const struct command command_meter, command_threshold, command_reload;
extern const struct command command_wait, command_on, command_record, command_recent;

#endif
