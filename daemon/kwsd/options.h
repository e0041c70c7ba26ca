/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* kwsd's command line, and the configuration that it leads to. */
#ifndef KWSD_OPTIONS_H
#define KWSD_OPTIONS_H

#include "runtime/flags.h"

struct options {
	bool user_bus;
	struct kws_flags flags;
};

/* On --help, --version or bad usage it prints and exits. */
void options_parse(struct options *options, int argc, char **argv);

/* Read the configuration file, and lay the flags over it. */
struct kws_config *options_load_config(const struct options *options, struct kws_error *error);

#endif
