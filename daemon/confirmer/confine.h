/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the confirmer gives up before it reads a model or hears anything. */
#ifndef CONFIRMER_CONFINE_H
#define CONFIRMER_CONFINE_H

#include "kws.h"

/* Lower the priority, close inherited descriptors, and forbid new sockets and programs. */
int confine(struct kws_error *error);

#endif
