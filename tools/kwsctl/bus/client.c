// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "client.h"

#include <ctype.h>
#include <poll.h>
#include <string.h>

#include "util/text.h"

#define SYSTEMD "org.freedesktop.systemd1"

static const char *const bus_names[] = { [BUS_USER] = "user", [BUS_SYSTEM] = "system" };

enum bus_choice parse_bus(const struct command *command, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(bus_names); i++) {
		if (strcmp(value, bus_names[i]) == 0)
			return i;
	}
	exit(command_misused(command, "--bus takes system or user, not '%s'", value));
}

enum bus_choice parse_only_bus(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { OPTION_BUS, { 0 } };
	enum bus_choice choice = BUS_EITHER;

	while (command_next_option(command, argc, argv, options) != -1)
		choice = parse_bus(command, optarg);
	if (optind < argc)
		exit(command_misused(command, "unexpected argument '%s'", argv[optind]));
	return choice;
}

sd_bus *client_connect(enum bus_choice choice, struct kws_error *error)
{
	sd_bus *bus = NULL;
	int r = choice == BUS_USER ? sd_bus_open_user(&bus) : sd_bus_open_system(&bus);

	if (r == -ENOMEDIUM)
		kws_error_set(error, -r, "there is no user bus: DBUS_SESSION_BUS_ADDRESS is unset");
	else if (r < 0)
		kws_error_set(error, -r, "cannot connect to the %s bus: %m", bus_names[choice]);
	return bus;
}

static bool name_has_owner(sd_bus *bus, const char *name)
{
	return sd_bus_get_name_creds(bus, name, 0, NULL) >= 0;
}

/* kwsd leaves the reason why it could not start with systemd. */
static bool explain_from_systemd(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(free) char *text = NULL;

	if (!name_has_owner(bus, SYSTEMD) ||
	    sd_bus_get_property_string(bus, SYSTEMD,
				       "/org/freedesktop/systemd1/unit/kwsd_2eservice",
				       SYSTEMD ".Service", "StatusText", NULL, &text) < 0 ||
	    !text[0])
		return false;
	kws_error_set(error, ESRCH, "kwsd is not running; its last words were: %s", text);
	return true;
}

sd_bus *client_find(enum bus_choice choice, struct kws_error *error)
{
	bool connected = false, explained = false;
	struct kws_error failure = { 0 };

	for (enum bus_choice each = BUS_USER; each < BUS_EITHER; each++) {
		CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;

		if (choice == each || choice == BUS_EITHER)
			bus = client_connect(each, &failure);
		if (!bus)
			continue;
		if (name_has_owner(bus, KWSD_BUS_NAME))
			return TAKE(bus);
		connected = true;
		explained |= explain_from_systemd(bus, error);
	}

	if (!connected)
		kws_error_set(error, failure.code, "cannot reach kwsd: %s", failure.message);
	else if (!explained)
		kws_error_set(
			error, ESRCH,
			"kwsd is not running on the %s bus; start it with 'systemctl %sstart kwsd'",
			choice == BUS_EITHER ? "user or system" : bus_names[choice],
			choice == BUS_USER ? "--user " : "");
	return NULL;
}

static int take_refusal(sd_bus_error *refusal, int r, const char *method, struct kws_error *error)
{
	if (sd_bus_error_has_name(refusal, SD_BUS_ERROR_ACCESS_DENIED))
		r = kws_fail(error, EACCES, "permission denied: this takes root or the kwsd group");
	else if (sd_bus_error_has_name(refusal, KWSD_ERROR_PAUSED))
		r = kws_fail(error, EAGAIN, "%s", refusal->message);
	else if (sd_bus_error_has_names(refusal, SD_BUS_ERROR_NAME_HAS_NO_OWNER,
					SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NO_REPLY))
		r = kws_fail(error, ESRCH, "kwsd has stopped");
	else if (sd_bus_error_has_names(refusal, SD_BUS_ERROR_INVALID_ARGS,
					KWSD_ERROR_BAD_SETTINGS))
		r = kws_fail(error, EINVAL, "%s", refusal->message);
	else if (r < 0)
		r = kws_fail(error, -r, "%s of " KWSD_BUS_NAME ": %s", method,
			     refusal->message ?: strerror(-r));
	sd_bus_error_free(refusal);
	return r;
}

static int call(sd_bus *bus, const char *interface, const char *method, sd_bus_message **reply,
		struct kws_error *error, const char *types, va_list arguments)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *message = NULL;
	sd_bus_error refusal = SD_BUS_ERROR_NULL;
	int r = sd_bus_message_new_method_call(bus, &message, KWSD_BUS_NAME, KWSD_BUS_PATH,
					       interface, method);

	if (r >= 0)
		r = sd_bus_message_appendv(message, types, arguments);
	if (r >= 0)
		r = sd_bus_call(bus, message, 0, &refusal, reply);
	return take_refusal(&refusal, r, method, error);
}

int client_call(sd_bus *bus, const char *method, sd_bus_message **reply, struct kws_error *error,
		const char *types, ...)
{
	const char *interface = strcmp(method, "GetAll") == 0 ? "org.freedesktop.DBus.Properties" :
								KWSD_BUS_INTERFACE;
	va_list arguments;
	int r;

	va_start(arguments, types);
	r = call(bus, interface, method, reply, error, types, arguments);
	va_end(arguments);
	return r;
}

/* NOLINTBEGIN(misc-no-recursion): D-Bus limits the nesting. */
static json_t *read_array(sd_bus_message *message, bool is_dictionary)
{
	json_t *result = is_dictionary ? json_object() : json_array();
	const char *key;

	while (sd_bus_message_at_end(message, false) == 0) {
		if (!is_dictionary) {
			if (json_array_append_new(result, message_read_json(message)) < 0)
				break;
		} else if (sd_bus_message_enter_container(message, 'e', NULL) <= 0 ||
			   sd_bus_message_read(message, "s", &key) <= 0 ||
			   json_object_set_new(result, key, message_read_json(message)) < 0 ||
			   sd_bus_message_exit_container(message) < 0) {
			break;
		}
	}
	return result;
}

json_t *message_read_json(sd_bus_message *message)
{
	union {
		const char *s;
		double d;
		uint32_t u;
		uint64_t t;
		int b;
	} value;
	const char *contents;
	json_t *result;
	char type;

	if (sd_bus_message_peek_type(message, &type, &contents) <= 0)
		return NULL;
	if (type == 'a' || type == 'v') {
		if (sd_bus_message_enter_container(message, type, contents) <= 0)
			return NULL;
		result = type == 'v' ? message_read_json(message) :
				       read_array(message, contents[0] == '{');
		sd_bus_message_exit_container(message);
		return result;
	}

	if (!strchr("sdutxb", type))
		return sd_bus_message_skip(message, NULL) < 0 ? NULL : json_null();
	if (sd_bus_message_read_basic(message, type, &value) <= 0)
		return NULL;
	if (type == 's')
		return json_string(value.s);
	if (type == 'b')
		return json_boolean(value.b);
	if (type == 'd')
		return json_real(value.d) ?: json_null();
	return json_integer(type == 'u' ? value.u : value.t);
}
/* NOLINTEND(misc-no-recursion) */

static const char *snake_case(char *out, size_t size, const char *name)
{
	size_t length = 0;

	for (; *name && length + 2 < size; name++) {
		if (length && isupper((unsigned char)*name))
			out[length++] = '_';
		out[length++] = tolower((unsigned char)*name);
	}
	out[length] = '\0';
	return out;
}

json_t *client_get_properties(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	CLEANUP(json_decref) json_t *properties = NULL;
	json_t *renamed, *value;
	const char *name;
	char key[64];

	if (client_call(bus, "GetAll", &reply, error, "s", KWSD_BUS_INTERFACE) < 0)
		return NULL;
	properties = message_read_json(reply);
	renamed = json_object();
	json_object_foreach(properties, name, value)
		json_object_set(renamed, snake_case(key, sizeof(key), name), value);
	return renamed;
}

json_t *client_get_counters(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;

	if (client_call(bus, "GetCounters", &reply, error, "") < 0)
		return NULL;
	return message_read_json(reply) ?: json_object();
}

json_t *client_get_properties_and_phrases(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	json_t *status = NULL;

	if (client_call(bus, "GetPhrases", &reply, error, "") >= 0)
		status = client_get_properties(bus, error);
	if (status)
		json_object_set_new(status, "phrases", message_read_json(reply));
	return status;
}

double status_get_threshold(const json_t *status, const char *keyword)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(status, "thresholds"), name, value) {
		if (kws_text_same_name(name, keyword))
			return json_number_value(value);
	}
	json_object_foreach(json_object_get(status, "phrases"), name, value) {
		if (kws_text_same_name(name, keyword))
			return json_number_value(json_object_get(value, "threshold"));
	}
	return -1;
}

const char *json_member_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

double json_member_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

int client_read_audio(int fd, int16_t *samples, size_t count)
{
	const size_t size = count * sizeof(*samples);

	for (size_t filled = 0; filled < size;) {
		ssize_t got;

		if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, CLIENT_STALL_MS) == 0)
			return 0;
		got = read(fd, (char *)samples + filled, size - filled);
		if (got <= 0)
			return -1;
		filled += got;
	}
	return 1;
}
