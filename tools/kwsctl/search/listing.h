/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The forms in which hits go to standard output. In each, a user's text can only be text. */
#ifndef KWSCTL_SEARCH_LISTING_H
#define KWSCTL_SEARCH_LISTING_H

#include "hit.h"

struct listing {
	const struct listing_form *form;
	/* For the plain form. */
	bool names_files, names_models, uses_clock;
};

struct listing_form {
	void (*begin)(void); /* may be NULL, as may @end */
	void (*print)(const struct listing *listing, const struct hit *hit);
	void (*end)(size_t hit_count, size_t recording_count);
	bool needs_clips;
};

extern const struct listing_form plain_form, json_form, csv_form, labels_form, html_form;

#endif
