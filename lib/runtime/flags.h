/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The options of config.h on a program's command line. The flags are kept as they were given, so
 * that a reload can lay them over the file again.
 */
#ifndef KWS_RUNTIME_FLAGS_H
#define KWS_RUNTIME_FLAGS_H

#include <getopt.h>

#include "runtime/config.h"

#define KWS_MAX_FLAGS 64
#define KWS_FLAGS_HELP_SIZE 4096
/* getopt_long() returns this or more for a flag of the table. A program's own stay below. */
#define KWS_FIRST_FLAG 0x1000

/* Starts as zeros, but for the program. */
struct kws_flags {
	enum kws_option_place program;
	const char *file; /* of --config, or NULL */
	struct kws_flag {
		const struct kws_option *option;
		char *value;
	} * given;
	size_t count;
};

void kws_flags_clear(struct kws_flags *flags);

/* For getopt_long(): the program's @own flags, which end with zeros, and those of the table. */
void kws_flags_list(const struct kws_flags *flags, const struct option *own,
		    struct option list[KWS_MAX_FLAGS]);
/* The help for those of the table, between two texts of the program's own. Returns @help. */
char *kws_flags_describe(const struct kws_flags *flags, const char *before, const char *after,
			 char help[KWS_FLAGS_HELP_SIZE]);

/* Keep what getopt_long() has returned, with its argument. */
int kws_flags_take(struct kws_flags *flags, int flag, const char *value, struct kws_error *error);
int kws_flags_add(struct kws_flags *flags, const struct kws_option *option, const char *value,
		  struct kws_error *error);

/*
 * Read the file, and lay the flags over it. Without --config the file is @default_file, which may
 * be missing or NULL.
 */
struct kws_config *kws_flags_load(const struct kws_flags *flags, const char *default_file,
				  struct kws_error *error);

#endif
