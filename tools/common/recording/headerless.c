// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/recording/headerless.h"

#include <strings.h>

#include "util/settings.h"

/* ALSA's name, then those of FFmpeg, PulseAudio and PipeWire where they differ. */
static const char *const names[][4] = {
	[KWS_FORMAT_S16_LE] = { "S16_LE", "s16le", "s16" },
	[KWS_FORMAT_S16_BE] = { "S16_BE", "s16be" },
	[KWS_FORMAT_S24_LE] = { "S24_LE", "s24-32le" },
	[KWS_FORMAT_S24_BE] = { "S24_BE", "s24-32be" },
	[KWS_FORMAT_S24_3LE] = { "S24_3LE", "s24le", "s24" },
	[KWS_FORMAT_S24_3BE] = { "S24_3BE", "s24be" },
	[KWS_FORMAT_S32_LE] = { "S32_LE", "s32le", "s32" },
	[KWS_FORMAT_S32_BE] = { "S32_BE", "s32be" },
	[KWS_FORMAT_FLOAT_LE] = { "FLOAT_LE", "f32le", "float32le", "f32" },
	[KWS_FORMAT_FLOAT_BE] = { "FLOAT_BE", "f32be", "float32be" },
	[KWS_FORMAT_S8] = { "S8" },
	[KWS_FORMAT_U8] = { "U8" },
};

static enum kws_sample_format parse_format(const struct command *command, const char *name)
{
	for (size_t format = 0; format < ARRAY_SIZE(names); format++) {
		for (size_t i = 0; i < ARRAY_SIZE(names[0]) && names[format][i]; i++) {
			if (strcasecmp(name, names[format][i]) == 0)
				return format;
		}
	}
	exit(command_misused(command, "--format %s: expected a name such as S16_LE", name));
}

static unsigned int parse_count(const struct command *command, const char *flag, long least,
				long most)
{
	struct kws_error error;
	long count;

	if (kws_parse_integer(optarg, least, most, &count, &error) < 0)
		exit(command_misused(command, "--%s %s: %s", flag, optarg, error.message));
	return count;
}

int headerless_next_option(const struct command *command, int argc, char **argv,
			   const struct option *options, struct headerless *pcm)
{
	int option, given;

	while ((option = command_next_option(command, argc, argv, options)) >= 0) {
		if (option == 'F') {
			pcm->format = parse_format(command, optarg);
			pcm->has_format = true;
		} else if (option == 'H') {
			pcm->rate = parse_count(command, "rate", KWS_MIN_RATE, KWS_MAX_RATE);
		} else if (option == 'N') {
			pcm->channels = parse_count(command, "channels", 1, KWS_MAX_CHANNELS);
		} else {
			return option;
		}
	}

	/* Recorders differ in their defaults, and a wrong guess would just hear nothing. */
	given = pcm->has_format + !!pcm->rate + !!pcm->channels;
	if (given && given < 3)
		exit(command_misused(command, "--format, --rate and --channels go together"));
	return option;
}
