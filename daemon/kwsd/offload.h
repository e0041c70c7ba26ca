/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Decides when a detector's windows go to the APU, and when they stay on the CPU. */
#ifndef KWSD_OFFLOAD_H
#define KWSD_OFFLOAD_H

#include <systemd/sd-event.h>

#include "runtime/runtime.h"

struct offload;

/* @failed: the change is because the APU failed while it was in use. */
typedef void (*offload_change_fn)(bool failed, void *userdata);

/* An APU that is asked for by name has to be ready now. */
struct offload *offload_new(sd_event *loop, const struct kws_runtime *runtime,
			    struct kws_detector *detector, offload_change_fn on_change,
			    void *userdata, struct kws_error *error);
/* Free it before its detector. */
void offload_free(struct offload *offload);
DEFINE_CLEANUP(struct offload *, offload_free)

/* Call after feeding the detector. */
void offload_dispatch(struct offload *offload);

enum kws_backend offload_get_backend(const struct offload *offload);
/* Why the APU is not in use; empty while it is. */
const char *offload_get_reason(const struct offload *offload);
/* Says that the APU in use is too slow for every window, or is NULL. */
const char *offload_get_warning(const struct offload *offload);

#endif
