// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Hands the lines of a file, and overrides, to their options. */
#include "runtime/assignment.h"

#include <string.h>

#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

static int assign(const struct kws_assignment *a, const struct kws_option *option)
{
	if (!option)
		return kws_fail(
			a->error, EINVAL,
			"unknown setting; see kwsd.conf(5) (a keyword's threshold goes under [thresholds])");
	if (!a->value[0])
		return kws_fail(a->error, EINVAL, "the value is missing");
	return option->set(a);
}

static int on_setting(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct kws_config *config = userdata;
	const struct kws_assignment a = {
		config,
		setting->value,
		config->file,
		error,
		.is_one_item = setting->quoted && kws_setting_is(setting->key, "keyword"),
	};
	int r;

	if (!setting->section[0])
		return assign(&a, kws_option_find(setting->key, KWS_IN_FILE));
	if (!kws_setting_is(setting->section, "thresholds"))
		return kws_fail(error, EINVAL, "unknown section [%s]; the only one is [thresholds]",
				setting->section);
	r = kws_config_add_threshold(config, setting->key, strlen(setting->key), setting->value,
				     setting->line, error);
	if (r == -EINVAL)
		kws_error_prefix(error, "as a keyword under [thresholds]");
	return r;
}

int kws_config_parse(struct kws_config *config, const char *name, const char *text, size_t size,
		     struct kws_error *error)
{
	int r;

	free(config->file);
	config->file = strdup(name);
	if (!config->file)
		return kws_fail(error, ENOMEM, "%m");
	r = kws_settings_parse(name, text, size, on_setting, config, error);
	if (r == 0 && kws_config_check_language(config, error) < 0) {
		kws_error_prefix(error, "%s", name);
		return -EINVAL;
	}
	return r;
}

int kws_config_read(struct kws_config *config, const char *path, struct kws_error *error)
{
	CLEANUP(free) uint8_t *text = NULL;
	size_t size;
	int r = kws_file_read(path, KWS_SETTINGS_MAX_BYTES, &text, &size, error);

	return r < 0 ? r : kws_config_parse(config, path, (const char *)text, size, error);
}

int kws_config_override(struct kws_config *config, const struct kws_option *option,
			const char *value, struct kws_error *error)
{
	return assign(&(struct kws_assignment){ config, value, NULL, error, true }, option);
}

int kws_config_set(struct kws_config *config, const char *key, const char *value,
		   struct kws_error *error)
{
	return kws_config_override(config, kws_option_find(key, 0), value, error);
}
