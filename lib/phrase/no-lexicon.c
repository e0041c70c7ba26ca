// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/lexicon.h"
#include "util/error.h"

static int refuse(struct kws_error *error)
{
	return kws_fail(
		error, ENOTSUP,
		"this build has no lexicon; write PHRASE=PHONEMES, with what 'kwsctl keyword' shows in a full build");
}

int kws_lexicon_read_number(const char *number, char readings[KWS_MAX_NUMBER_BYTES],
			    struct kws_error *error)
{
	return refuse(error);
}

int kws_lexicon_look_up(const char *word, struct kws_pronunciations *ways, struct kws_error *error)
{
	return refuse(error);
}
