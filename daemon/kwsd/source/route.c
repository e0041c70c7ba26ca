// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each attempt loads a configuration of its own, because one describes the cards of the moment at
 * which it was loaded. The global one is never freed: that would unload the plugins, and PipeWire's
 * leaks each time it is loaded.
 */
#include "source/route.h"

#include "source/alsa-errors.h"
#include "util/error.h"

/* Far more than any real chain of plugins. It ends a definition that names itself. */
#define MOST_LAYERS 16

DEFINE_CLEANUP(snd_config_t *, snd_config_delete)

/* Only the name is looked up. Expanding its definition would fail for a card that is absent. */
static bool is_defined(snd_config_t *top, const char *device)
{
	char key[KWS_DEVICE_SIZE + 4];
	int length;

	if (strncmp(device, "plug:", 5) == 0 && !strpbrk(device, "={'\""))
		device += 5;

	/* As in alsa-lib, a name with a dot starts at the top. */
	length = strcspn(device, ".:");
	snprintf(key, sizeof(key), "%s%.*s", device[length] == '.' ? "" : "pcm.", length, device);
	return snd_config_search(top, key, NULL) == 0;
}

static snd_config_t *get_node(snd_config_t *parent, const char *key)
{
	snd_config_t *node;

	return parent && snd_config_search(parent, key, &node) == 0 ? node : NULL;
}

static const char *get_text(snd_config_t *parent, const char *key)
{
	snd_config_t *node = get_node(parent, key);
	const char *text = NULL;

	return node && snd_config_get_string(node, &text) == 0 && text ? text : "";
}

/* A PCM or a slave is given in place or by name. Either way this returns a copy, or NULL. */
static snd_config_t *expand(snd_config_t *top, const char *base, snd_config_t *node)
{
	snd_config_t *copy = NULL;
	const char *name;

	if (!node)
		return NULL;
	if (snd_config_get_string(node, &name) < 0)
		return snd_config_copy(&copy, node) < 0 ? NULL : copy;
	return snd_config_search_definition(top, base, name, &copy) < 0 ? NULL : copy;
}

static void take_count(snd_config_t *slave, const char *key, unsigned int *count)
{
	snd_config_t *node = get_node(slave, key);
	long number;

	if (node && snd_config_get_integer(node, &number) == 0)
		*count = CLAMP(number, 0, INT_MAX);
}

/* Returns false if the format is one that kwsd cannot read by itself. */
static bool take_form(struct route *route, snd_config_t *slave)
{
	snd_pcm_format_t alsa = snd_pcm_format_value(get_text(slave, "format"));

	take_count(slave, "rate", &route->rate);
	take_count(slave, "channels", &route->channels);
	for (int format = 0; kws_format_get_name(format); format++) {
		if (snd_pcm_format_value(kws_format_get_name(format)) == alsa) {
			route->format = format;
			return true;
		}
	}
	return alsa == SND_PCM_FORMAT_UNKNOWN;
}

static void take_source(struct route *route, snd_config_t *pcm, const char *key)
{
	CLEANUP(free) char *name = NULL;
	snd_config_t *node = get_node(pcm, key);

	route->end = ROUTE_SERVER;
	/* PipeWire's default is -1. */
	route->names_source = node && snd_config_get_ascii(node, &name) == 0 && name && name[0] &&
			      strcmp(name, "-1") != 0;
}

/* Returns the PCM below @pcm, or NULL at the end. *@plain stays true while no sample is altered. */
static snd_config_t *descend(struct route *route, snd_config_t *pcm, bool *plain)
{
	CLEANUP(snd_config_delete) snd_config_t *slave = NULL;
	const char *type = get_text(pcm, "type");

	if (snd_config_get_type(pcm) == SND_CONFIG_TYPE_STRING)
		return expand(route->top, "pcm", pcm);

	if (strcmp(type, "pulse") == 0)
		take_source(route, pcm, "device");
	else if (strcmp(type, "pipewire") == 0)
		take_source(route, pcm, "capture_node");
	else if (strcmp(type, "null") == 0 && *plain)
		route->end = ROUTE_FILE;

	slave = expand(route->top, "pcm_slave",
		       get_node(pcm, strcmp(type, "asym") == 0 ? "capture" : "slave"));
	if (strcmp(type, "file") == 0 && get_text(pcm, "infile")[0])
		snprintf(route->path, sizeof(route->path), "%s", get_text(pcm, "infile"));
	else if (strcmp(type, "plug") == 0)
		*plain &= take_form(route, slave) && !get_node(pcm, "ttable");
	else
		*plain &= strcmp(type, "asym") == 0 || strcmp(type, "empty") == 0;
	return expand(route->top, "pcm", get_node(slave, "pcm"));
}

static void follow(struct route *route, const char *device)
{
	CLEANUP(snd_config_delete) snd_config_t *pcm = NULL;
	bool plain = true;

	if (snd_config_search_definition(route->top, "pcm", device, &pcm) < 0)
		pcm = NULL;
	for (int layer = 0; pcm && layer < MOST_LAYERS; layer++) {
		CLEANUP(snd_config_delete) snd_config_t *above = pcm;

		pcm = descend(route, above, &plain);
	}
}

int route_find(struct route *route, const char *device, struct kws_error *error)
{
	snd_config_update_t *update = NULL;
	int r;

	*route = (struct route){ .path = "/dev/null", .format = KWS_FORMAT_AUTO };
	alsa_errors_clear();
	r = snd_config_update_r(&route->top, &update, NULL);
	if (update)
		snd_config_update_free(update);
	if (r < 0)
		return kws_fail(error, EINVAL, "cannot load ALSA's configuration: %s",
				alsa_errors_get());
	if (!is_defined(route->top, device))
		return kws_fail(error, EINVAL, "ALSA knows no such PCM; 'arecord -L' lists them");
	follow(route, device);
	return 0;
}

void route_clear(struct route *route)
{
	if (route->top)
		snd_config_delete(TAKE(route->top));
}
