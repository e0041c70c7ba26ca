// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "audio/channels.h"

#include "util/error.h"

int kws_check_channels(unsigned int count, unsigned int channel, unsigned int reference,
		       struct kws_error *error)
{
	if (count < 1 || count > KWS_MAX_CHANNELS)
		return kws_fail(error, EINVAL, "%u channels are outside the limits of 1 to %d",
				count, KWS_MAX_CHANNELS);
	if (channel > count)
		return kws_fail(error, EINVAL, "there is no channel %u; the audio has %u", channel,
				count);
	if (reference > count)
		return kws_fail(error, EINVAL,
				"there is no channel %u to be the reference; the audio has %u",
				reference, count);
	if (reference && (reference == channel || count == 1))
		return kws_fail(error, EINVAL,
				"channel %u is the reference, so it cannot be the microphone too",
				reference);
	return 0;
}
