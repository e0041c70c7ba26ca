// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "client.h"
#include "common/output.h"
#include "meter-view.h"
#include "mirror.h"

struct meter {
	sd_event *loop;
	sd_bus *bus;
	json_t *status;
	struct scope *scope;

	sd_event_source *audio;
	int16_t step[KWS_STEP_SAMPLES];
	size_t filled; /* bytes */
};

static int stop_with(struct meter *meter, const struct kws_error *error)
{
	return sd_event_exit(meter->loop, report_error(error));
}

static void close_audio(struct meter *meter)
{
	meter->audio = sd_event_source_disable_unref(meter->audio);
	scope_free(TAKE(meter->scope));
	meter->filled = 0;
}

static int refresh(struct meter *meter);

static int on_audio(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	struct meter *meter = userdata;
	ssize_t size;

	/* Catch up before drawing, so that a slow terminal costs pictures and not audio. */
	while ((size = recv(fd, (char *)meter->step + meter->filled,
			    sizeof(meter->step) - meter->filled, MSG_DONTWAIT)) > 0) {
		meter->filled = (meter->filled + size) % sizeof(meter->step);
		if (!meter->filled)
			scope_add_step(meter->scope, meter->step);
	}
	if (size == 0 || errno != EAGAIN) {
		close_audio(meter);
		return refresh(meter);
	}
	meter_draw(meter->status, meter->scope);
	return 0;
}

static int open_audio(struct meter *meter, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	int fd, r = client_call(meter->bus, "OpenAudio", &reply, error, "tu", UINT64_C(0), 0);

	if (r < 0)
		return r;
	meter->scope = scope_new(meter->status, error);
	if (!meter->scope)
		return -EINVAL;

	/* The message owns its descriptor. */
	r = sd_bus_message_read(reply, "h", &fd);
	if (r >= 0)
		r = sd_event_add_io(meter->loop, &meter->audio, fcntl(fd, F_DUPFD_CLOEXEC, 3),
				    EPOLLIN, on_audio, meter);
	if (r < 0)
		return kws_fail(error, -r, "cannot read kwsd's audio: %m");
	return sd_event_source_set_io_fd_own(meter->audio, true);
}

static bool differs(const json_t *a, const json_t *b, const char *key)
{
	const json_t *before = json_object_get(a, key), *after = json_object_get(b, key);

	return (before || after) && !json_equal(before, after);
}

static int refresh(struct meter *meter)
{
	CLEANUP(json_decref) json_t *before = meter->status;
	struct kws_error error;

	meter->status = client_get_properties_and_phrases(meter->bus, &error);
	if (!meter->status)
		return stop_with(meter, &error);
	json_object_set_new(meter->status, "phrase_texts", mirror_spell_phrases(meter->status));
	if (differs(before, meter->status, "model") || differs(before, meter->status, "models") ||
	    differs(before, meter->status, "verifier") ||
	    differs(before, meter->status, "phrase_texts"))
		close_audio(meter);

	/* During a pause there is no audio to open; the next change of state brings it. */
	if (!meter->audio && open_audio(meter, &error) < 0 && error.code != EAGAIN)
		return stop_with(meter, &error);
	meter_draw(meter->status, meter->scope);
	return 0;
}

static int on_change(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	return refresh(userdata);
}

static int on_detected(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	struct meter *meter = userdata;
	const char *keyword;

	if (meter->scope && sd_bus_message_read(message, "s", &keyword) > 0) {
		scope_note_event(meter->scope, keyword);
		meter_draw(meter->status, meter->scope);
	}
	return 0;
}

static int watch(struct meter *meter)
{
	int r = sd_event_new(&meter->loop);

	if (r >= 0)
		r = sd_bus_attach_event(meter->bus, meter->loop, SD_EVENT_PRIORITY_NORMAL);
	if (r >= 0)
		r = sd_bus_match_signal(meter->bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH, NULL,
					"PropertiesChanged", on_change, meter);
	if (r >= 0)
		r = sd_bus_match_signal(meter->bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH,
					KWSD_BUS_INTERFACE, "Detected", on_detected, meter);
	if (r >= 0)
		r = sd_bus_match_signal(meter->bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH,
					KWSD_BUS_INTERFACE, "PhrasesChanged", on_change, meter);
	if (r >= 0)
		r = sd_bus_add_match(meter->bus, NULL,
				     "member='NameOwnerChanged',arg0='" KWSD_BUS_NAME "'",
				     on_change, meter);
	if (r >= 0)
		r = sd_bus_set_exit_on_disconnect(meter->bus, true);
	if (r >= 0)
		r = refresh(meter);
	if (r >= 0)
		r = sd_event_loop(meter->loop);
	return r < 0 ? report("cannot follow kwsd: %s", strerror(-r)) : r;
}

static int run_meter(const struct command *command, int argc, char **argv)
{
	enum bus_choice choice = parse_only_bus(command, argc, argv);
	struct meter meter = { 0 };
	struct kws_error error;
	int status;

	if (!isatty(STDOUT_FILENO))
		return report("the meter needs a terminal; for a program, use 'kwsctl monitor'");
	setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
	meter.bus = client_find(choice, &error);
	if (!meter.bus)
		return report_error(&error);

	status = watch(&meter);
	close_audio(&meter);
	json_decref(meter.status);
	sd_bus_flush_close_unref(meter.bus);
	sd_event_unref(meter.loop);
	return status;
}

const struct command command_meter = {
	.name = "meter",
	.arguments = "[--bus BUS]",
	.summary = "Show the level and each keyword's score live, to see why a word is missed",
	.help = "It scores kwsd's audio with kwsd's models, and marks each recent peak:\n\n"
		"  HEARD        kwsd published the keyword\n"
		"  too low      the score stayed below the threshold\n"
		"  too brief    it was above, but for fewer windows than 'debounce' asks\n"
		"  gate shut    the verifier heard it, but the first model heard no keyword\n"
		"  overruled    a phrase lost to a better one, or the confirmer doubted it\n\n" HELP_BUS,
	.run = run_meter,
};
