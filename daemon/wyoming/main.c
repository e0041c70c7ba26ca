// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * kwsd-wyoming: wake words for Home Assistant, on one thread.
 *
 *   server -> connection -> session: framing -> intake -> detector -> selection -> outbox
 *
 * It is a program of its own so that kwsd, which has the microphone, needs no network.
 */
#include <systemd/sd-daemon.h>

#include "daemon/kwsd/log.h"
#include "daemon/kwsd/loop.h"
#include "util/error.h"
#include "daemon/wyoming/confirming.h"
#include "daemon/wyoming/options.h"
#include "daemon/wyoming/server.h"
#include "daemon/wyoming/zeroconf.h"

/*
 * systemd would restart a service that fails for its file's confirmer for ever, and the models work
 * without one. Whoever has typed a flag is there to read an error.
 */
static bool confirmer_must_work(const struct config *config)
{
	return config->confirmer_from_flag && config->confirmer &&
	       (access(config->confirmer, R_OK | X_OK) == 0 || errno != EACCES);
}

static int serve(const struct options *options, const struct config *config,
		 struct sockets *sockets, struct kws_error *error)
{
	CLEANUP(sd_event_unref) sd_event *loop = NULL;
	CLEANUP(catalog_free) struct catalog *catalog = catalog_new(config, error);
	struct service service = { .settings = options->settings, .catalog = catalog };
	CLEANUP(confirmer_free) struct confirmer *confirmer = NULL;
	CLEANUP(server_free) struct server *server = NULL;
	CLEANUP(zeroconf_free) struct zeroconf *zeroconf = NULL;
	int r;

	if (!catalog || loop_new(&loop, NULL, NULL, error) < 0 ||
	    sockets_open(sockets, options->uri, error) < 0)
		return -error->code;
	if (catalog_has_use_for_confirmer(catalog)) {
		bool must_work = confirmer_must_work(config);

		service.confirmer = confirmer =
			confirming_start(loop, config->confirmer, must_work, error);
		if (!confirmer && must_work)
			return -error->code;
		if (!confirmer)
			confirming_report_failure(error);
	}
	server = server_new(loop, &service, sockets, error);
	if (server && options->zeroconf)
		zeroconf = zeroconf_new(loop, options->zeroconf, sockets, error);
	if (!server || (options->zeroconf && !zeroconf))
		return -error->code;

	sockets_log(sockets);
	sd_notify(false, "READY=1");
	r = sd_event_loop(loop);
	return r < 0 ? kws_fail(error, -r, "the event loop failed: %m") : 0;
}

int main(int argc, char **argv)
{
	CLEANUP(config_free) struct config *config = NULL;
	struct sockets sockets = {};
	struct options options;
	struct kws_error error;
	bool served;

	options_parse(&options, argc, argv);
	config = options_load_config(&options, argc, argv, &error);
	served = config && serve(&options, config, &sockets, &error) == 0;
	sockets_close(&sockets);
	if (!served)
		log_message(LOG_ERR, "%s", error.message);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
