// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each kind of device has its own advice, so that a sound server's user is not told to check a
 * cable.
 */
#include "source/diagnosis.h"

#include "source/cards.h"
#include "source/route.h"

/* In each list, the first row that matches counts. A code of 0 matches all. */
struct cause {
	int code;
	enum state state;
	const char *advice; /* NULL to list the cards */
};

static const char no_server[] =
	"The device leads to a sound server that kwsd cannot reach. Start that server. A system service can never reach it: run kwsd as a user service, or set device = hw:CARD=NAME in kwsd.conf.";
static const char no_source[] =
	"The sound server has no such source, or no microphone at all. 'pactl list short sources' or 'wpctl status' lists them: connect one, or correct device in kwsd.conf. If no list comes, restart the server.";
static const char no_permission[] = "Add the user that runs kwsd to the audio group.";
static const char bad_settings[] = "Correct the device's settings in kwsd.conf, then reload kwsd.";

static const struct cause of_cards[] = {
	{ EBUSY, STATE_BUSY,
	  "Another program holds the microphone. Stop it, share the card with device = dsnoop:CARD=NAME, or, if it is a sound server, run kwsd as a user service." },
	{ ECONNREFUSED, STATE_UNREACHABLE, no_server },
	{ EHOSTDOWN, STATE_UNREACHABLE, no_server },
	{ EACCES, STATE_DENIED, no_permission },
	{ EPERM, STATE_DENIED, no_permission },
	{ ENOENT, STATE_ABSENT, NULL },
	{ ENODEV, STATE_ABSENT, NULL },
	{ ENXIO, STATE_ABSENT, NULL },
	{ ETIME, STATE_STALLED,
	  "kwsd reopens the device. If this lasts, check its cable, power and clock." },
	{ EINVAL, STATE_FAILED, bad_settings },
	{ 0, STATE_FAILED, "kwsd keeps trying. If this lasts, look at the kernel's log." },
};

static const struct cause of_servers[] = {
	{ ECONNREFUSED, STATE_UNREACHABLE, no_server },
	{ EHOSTDOWN, STATE_UNREACHABLE, no_server },
	{ EACCES, STATE_UNREACHABLE, no_server },
	{ ECONNRESET, STATE_UNREACHABLE,
	  "The sound server has stopped, or has lost the source. kwsd connects again." },
	{ EIO, STATE_ABSENT, no_source },
	{ ENOENT, STATE_ABSENT, no_source },
	{ ENODEV, STATE_ABSENT, no_source },
	{ ETIME, STATE_STALLED,
	  "The sound server sends nothing. See with 'pactl list short sources' or 'wpctl status' that it has the source. If it does not answer, restart it." },
	{ EINVAL, STATE_FAILED, bad_settings },
	{ 0, STATE_FAILED, "kwsd keeps trying. If this lasts, look at the sound server's log." },
};

static const struct cause of_files[] = {
	{ ENOENT, STATE_ABSENT, "Create the file or FIFO that the device's infile names." },
	{ EACCES, STATE_DENIED, "Let the user that runs kwsd read the file or FIFO." },
	{ 0, STATE_FAILED, "Correct the device's definition in ALSA's configuration." },
};

static void advise_on_absence(struct diagnosis *diagnosis)
{
	struct card_microphone found = { .card = -1 };
	char list[512] = "";

	while (cards_next_microphone(&found)) {
		size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, " hw:CARD=%s,DEV=%d", found.card_name,
			 found.device);
	}

	if (list[0])
		snprintf(diagnosis->advice, sizeof(diagnosis->advice),
			 "Plug the microphone in, or set device in kwsd.conf to one of:%s", list);
	else
		snprintf(
			diagnosis->advice, sizeof(diagnosis->advice), "%s",
			"Plug the microphone in: kwsd sees no card that can capture. If there is one, add the user that runs kwsd to the audio group. To listen through a sound server, install its ALSA plugin, such as pipewire-alsa.");
}

void diagnose(int code, const struct route *route, struct diagnosis *diagnosis)
{
	static const struct cause *const lists[] = {
		[ROUTE_OTHER] = of_cards,
		[ROUTE_SERVER] = of_servers,
		[ROUTE_FILE] = of_files,
	};
	const struct cause *cause = lists[route->end];

	while (cause->code && cause->code != code)
		cause++;
	diagnosis->state = cause->state;
	if (cause->advice)
		snprintf(diagnosis->advice, sizeof(diagnosis->advice), "%s", cause->advice);
	else
		advise_on_absence(diagnosis);
}
