// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Print each keyword that kwsd hears. For a kwsd on the user bus, use sd_bus_default_user().
 *
 *   cc subscribe.c -o subscribe $(pkg-config --cflags --libs libsystemd)
 */
#include <stdio.h>
#include <string.h>
#include <systemd/sd-bus.h>

static int on_detected(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
	const char *keyword;
	double confidence;

	/* kwsd broadcasts. A signal with a destination is some other client's doing. */
	if (!sd_bus_message_get_destination(message) &&
	    sd_bus_message_read(message, "sd", &keyword, &confidence) > 0) {
		printf("%s %.2f\n", keyword, confidence);
		fflush(stdout);
	}
	return 0;
}

int main(void)
{
	sd_bus *bus = NULL;
	int r = sd_bus_default_system(&bus);

	if (r >= 0)
		r = sd_bus_match_signal(bus, NULL, "org.kwsd.Spotter1", "/org/kwsd/Spotter1",
					"org.kwsd.Spotter1", "Detected", on_detected, NULL);
	while (r >= 0) {
		r = sd_bus_process(bus, NULL);
		if (r == 0)
			r = sd_bus_wait(bus, UINT64_MAX);
	}
	fprintf(stderr, "subscribe: %s\n", strerror(-r));
	sd_bus_unref(bus);
	return 1;
}
