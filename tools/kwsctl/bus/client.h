/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the commands that talk to kwsd share. */
#ifndef KWSCTL_CLIENT_H
#define KWSCTL_CLIENT_H

#include <jansson.h>
#include <systemd/sd-bus.h>

#include "daemon/kwsd/bus-names.h"
#include "kwsctl/commands.h"
#include "util/error.h"

enum bus_choice {
	BUS_USER,
	BUS_SYSTEM,
	BUS_EITHER
};

/* clang-format off */
#define OPTION_BUS { "bus", required_argument, NULL, 'b' }
#define OPTION_JSON { "json", no_argument, NULL, 'j' }
/* clang-format on */
#define HELP_BUS "  --bus BUS    system or user; by default whichever has kwsd, the user's first\n"

DEFINE_CLEANUP(sd_bus *, sd_bus_flush_close_unref)
DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)
DEFINE_CLEANUP(json_t *, json_decref)

/* Exits on bad usage. */
enum bus_choice parse_bus(const struct command *command, const char *value);
/* For a command whose only argument is --bus. Exits on bad usage. */
enum bus_choice parse_only_bus(const struct command *command, int argc, char **argv);

/* Connect to the user's or the system's bus, whether or not kwsd is there. */
sd_bus *client_connect(enum bus_choice choice, struct kws_error *error);
/* Connect to a bus on which kwsd runs. If there is none, the error says what is known of why. */
sd_bus *client_find(enum bus_choice choice, struct kws_error *error);

/* Call a method of kwsd's, or GetAll. The error is EACCES if the bus's policy refuses it,
 * EAGAIN during a pause, and ESRCH if kwsd is gone. */
int client_call(sd_bus *bus, const char *method, sd_bus_message **reply, struct kws_error *error,
		const char *types, ...);

#define CLIENT_STALL_MS 3000

/* Read from a stream of OpenAudio. Returns 1 for all @count, 0 if it stalls, and -1 at its end. */
int client_read_audio(int fd, int16_t *samples, size_t count);

/* Read the next value of a message. Only the types that kwsd sends are known; others are null. */
json_t *message_read_json(sd_bus_message *message);

/* These return an object. A property BackendReason becomes backend_reason. */
json_t *client_get_properties(sd_bus *bus, struct kws_error *error);
json_t *client_get_counters(sd_bus *bus, struct kws_error *error);
/* The properties, and "phrases" from GetPhrases. That takes the group, as the counters do. */
json_t *client_get_properties_and_phrases(sd_bus *bus, struct kws_error *error);

/* The threshold of a keyword in such an object, whatever its case; -1 if there is none. */
double status_get_threshold(const json_t *status, const char *keyword);

/* A member of an object, or "" if it is not a string. */
const char *json_member_text(const json_t *object, const char *key);
/* The same for a number, or 0. */
double json_member_number(const json_t *object, const char *key);

#endif
