/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* kwsd-wyoming's command line, and the configuration that it leads to. */
#ifndef WYOMING_OPTIONS_H
#define WYOMING_OPTIONS_H

#include "daemon/wyoming/service.h"
#include "runtime/flags.h"

#define EXIT_USAGE 2

struct options {
	const char *uri, *zeroconf; /* NULL unless given */
	struct kws_flags flags;
	struct service_settings settings;
};

/* On --help, --version or bad usage it prints and exits. */
void options_parse(struct options *options, int argc, char **argv);

/* Read the configuration file, and lay the flags over it. */
struct kws_config *options_load_config(const struct options *options, struct kws_error *error);

#endif
