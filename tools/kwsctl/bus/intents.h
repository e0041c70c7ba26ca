/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sentences that a command waits for: its own, or those of kwsd's configuration. */
#ifndef KWSCTL_INTENTS_H
#define KWSCTL_INTENTS_H

#include "client.h"

#define MAX_INTENTS 64

/* clang-format off */
#define OPTIONS_INTENTS                                \
	{ "sentences", required_argument, NULL, 'S' }, \
	{ "after", required_argument, NULL, 'A' },     \
	{ "intent", required_argument, NULL, 'I' }
/* clang-format on */
#define HELP_INTENTS                                                                 \
	"  --sentences FILE  have kwsd listen for these sentences while this runs\n" \
	"  --after PHRASE    they count only after this phrase; may be repeated\n"   \
	"  --intent NAME     act only on this intent, or with '*' on any; without\n" \
	"                    --sentences, on those of kwsd.conf; may be repeated\n"

/* Starts as zeros. */
struct intents {
	const char *file;
	const char *after[KWS_MAX_WAKE_WORDS], *names[MAX_INTENTS];
	size_t after_count, name_count;
};

/* Returns whether @option is one of OPTIONS_INTENTS. Exits on bad usage. */
bool intents_take_option(struct intents *intents, const struct command *command, int option,
			 const char *value);
bool intents_are_wanted(const struct intents *intents);

/* Check the options and the file, and set *@text to that or to NULL. The caller frees it. */
int intents_read(const struct intents *intents, char **text, struct kws_error *error);
/* Give kwsd the wake phrases, and the @text of the file. */
int intents_send(const struct intents *intents, const char *text, sd_bus *bus,
		 struct kws_error *error);

/* Whether @event, which came on @bus, is one of those that are wanted. */
bool intents_include(const struct intents *intents, const json_t *event, sd_bus *bus);

#endif
