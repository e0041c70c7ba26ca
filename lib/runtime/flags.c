// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "runtime/flags.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

#define USAGE_WIDTH 24

void kws_flags_clear(struct kws_flags *flags)
{
	while (flags->count)
		free(flags->given[--flags->count].value);
	free(TAKE(flags->given));
}

void kws_flags_list(const struct kws_flags *flags, const struct option *own,
		    struct option list[KWS_MAX_FLAGS])
{
	size_t count = 0;

	while (own->name)
		list[count++] = *own++;
	for (int i = 0; kws_options[i].name; i++) {
		const struct kws_option *option = &kws_options[i];

		if (option->places & flags->program)
			list[count++] = (struct option){
				.name = option->name,
				.has_arg = option->value_name ? required_argument : no_argument,
				.val = KWS_FIRST_FLAG + i,
			};
	}
	assert(count < KWS_MAX_FLAGS);
	list[count] = (struct option){};
}

static void append_line(char help[KWS_FLAGS_HELP_SIZE], const char *usage, const char *text,
			int length)
{
	size_t used = strlen(help);

	snprintf(help + used, KWS_FLAGS_HELP_SIZE - used, "  %-*s%.*s\n", USAGE_WIDTH, usage,
		 length, text);
}

static void append_option(char help[KWS_FLAGS_HELP_SIZE], const struct kws_option *option)
{
	char usage[USAGE_WIDTH];

	snprintf(usage, sizeof(usage), "--%s %s", option->name, option->value_name ?: "");
	for (const char *line = option->help; *line; line += strspn(line, "\n")) {
		int length = strcspn(line, "\n");

		append_line(help, line == option->help ? usage : "", line, length);
		line += length;
	}
}

char *kws_flags_describe(const struct kws_flags *flags, const char *before, const char *after,
			 char help[KWS_FLAGS_HELP_SIZE])
{
	snprintf(help, KWS_FLAGS_HELP_SIZE, "%s", before);
	for (const struct kws_option *option = kws_options; option->name; option++) {
		if (option->places & flags->program)
			append_option(help, option);
	}
	assert(strlen(help) + strlen(after) < KWS_FLAGS_HELP_SIZE);
	snprintf(help + strlen(help), KWS_FLAGS_HELP_SIZE - strlen(help), "%s", after);
	return help;
}

int kws_flags_add(struct kws_flags *flags, const struct kws_option *option, const char *value,
		  struct kws_error *error)
{
	struct kws_flag *given = reallocarray(flags->given, flags->count + 1, sizeof(*given));

	if (!given)
		return kws_fail(error, ENOMEM, "%m");
	flags->given = given;
	given[flags->count] = (struct kws_flag){ option, strdup(value) };
	if (!given[flags->count].value)
		return kws_fail(error, ENOMEM, "%m");
	flags->count++;
	return 0;
}

int kws_flags_take(struct kws_flags *flags, int flag, const char *value, struct kws_error *error)
{
	assert(flag >= KWS_FIRST_FLAG);
	return kws_flags_add(flags, &kws_options[flag - KWS_FIRST_FLAG], value ?: "yes", error);
}

struct kws_config *kws_flags_load(const struct kws_flags *flags, const char *default_file,
				  struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(error);
	const char *file = flags->file;

	if (!file && default_file && (access(default_file, F_OK) == 0 || errno != ENOENT))
		file = default_file;
	if (!config || (file && kws_config_read(config, file, error) < 0))
		return NULL;

	/* The clients of kwsd open the models that it names. */
	config->wants_absolute_paths = flags->program == KWS_IN_KWSD;
	for (size_t i = 0; i < flags->count; i++) {
		const struct kws_flag *flag = &flags->given[i];

		if (kws_config_override(config, flag->option, flag->value, error) < 0) {
			kws_error_prefix(error, "--%s", flag->option->name);
			return NULL;
		}
	}
	return kws_config_check_language(config, error) < 0 ? NULL : TAKE(config);
}
