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
#include "daemon/wyoming/options.h"
#include "daemon/wyoming/server.h"
#include "daemon/wyoming/zeroconf.h"

/*
 * systemd would restart a service that fails for its file's confirmer for ever, and the models work
 * without one. Whoever has typed a flag is there to read an error.
 */
static bool confirmer_must_work(const struct kws_config *config)
{
	return config->confirmer_overridden && config->confirmer &&
	       (access(config->confirmer, R_OK | X_OK) == 0 || errno != EACCES);
}

static int serve(const struct options *options, struct kws_runtime *runtime,
		 struct sockets *sockets, struct kws_error *error)
{
	CLEANUP(sd_event_unref) sd_event *loop = NULL;
	CLEANUP(catalog_free) struct catalog *catalog = catalog_new(runtime, error);
	const struct service service = { options->settings, catalog, runtime };
	CLEANUP(server_free) struct server *server = NULL;
	CLEANUP(zeroconf_free) struct zeroconf *zeroconf = NULL;
	int r;

	if (!catalog || loop_new(&loop, NULL, NULL, error) < 0 ||
	    sockets_open(sockets, options->uri, error) < 0)
		return -error->code;
	r = kws_runtime_wait(runtime, error);
	if (r < 0 && confirmer_must_work(kws_runtime_get_config(runtime)))
		return r;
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
	CLEANUP(kws_runtime_free) struct kws_runtime *runtime = NULL;
	struct kws_config *config;
	struct sockets sockets = {};
	struct options options;
	struct kws_error error;
	bool served;

	options_parse(&options, argc, argv);
	config = options_load_config(&options, &error);
	kws_flags_clear(&options.flags);
	if (config)
		runtime = kws_runtime_new(config, KWS_PACE_LIVE, &error);
	served = runtime && serve(&options, runtime, &sockets, &error) == 0;
	sockets_close(&sockets);
	if (!served)
		log_message(LOG_ERR, "%s", error.message);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
