/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A study in plain words. */
#ifndef KWSCTL_EXPLAIN_ACCOUNT_H
#define KWSCTL_EXPLAIN_ACCOUNT_H

#include "study.h"

/* Among many keywords, only those that fired or came near are worth a reader's time. */
bool is_worth_showing(const struct study *study, const struct subject *subject);

/* What follows its name in quotes, to tell a taught word from the phrase that it mends. */
const char *get_qualifier(const struct subject *subject);

int print_account(const struct study *study, struct kws_error *error);

#endif
