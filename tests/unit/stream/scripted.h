/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A CPU and an APU that take the place of the library's at link time. They read their verdict
 * from the window's last samples, so a test writes the verdicts that it wants into the audio.
 */
#ifndef TESTS_UNIT_STREAM_SCRIPTED_H
#define TESTS_UNIT_STREAM_SCRIPTED_H

#include "support.h"

#include "model/model.h"

enum {
	YES,
	NO,
	UNKNOWN
};

/*
 * A model that fits the APU reads a window's last sample as winner * 256 + confidence, and any
 * other model reads the one before.
 */
#define SCRIPTED_MODEL(its_name, its_format, its_debounce, its_release)       \
	{                                                                     \
		.name = (char *)(its_name), .format = (its_format), .card = { \
			.classes = scripted_classes,                          \
			.class_count = UNKNOWN + 1,                           \
			.debounce = (its_debounce),                           \
			.release = (its_release)                              \
		}                                                             \
	}

extern struct kws_class scripted_classes[UNKNOWN + 1];

extern struct scripted_apu {
	unsigned int answers;  /* how many more jobs may end without being waited for */
	unsigned int failures; /* how many of the next ones fail */
	bool gone;
	unsigned int most_in_flight;
	int64_t job_samples; /* what the next one to be opened says of its clock */
	unsigned int submitted;
} scripted_apu;

#endif
