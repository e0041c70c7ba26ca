// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * kwsd-wyoming: wake words for Home Assistant, on one thread.
 *
 *   server -> connection -> session: framing -> audio -> detector -> selection -> outbox
 *
 * It is a program of its own so that kwsd, which has the microphone, needs no network.
 */
#include <inttypes.h>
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

struct program {
	struct options options;
	struct service service;
	struct sockets sockets;
	struct server *server;
};

/* With a @running catalog, the new one shares its confirmer and its unchanged models. */
static struct catalog *load_catalog(const struct options *options, const struct catalog *running,
				    struct kws_error *error)
{
	struct kws_config *config = options_load_config(options, error);
	struct kws_runtime *runtime;

	if (!config)
		return NULL;
	runtime = running ? kws_runtime_renew(catalog_get_runtime(running), config, error) :
			    kws_runtime_new(config, KWS_PACE_LIVE, error);
	return runtime ? catalog_new(runtime, error) : NULL;
}

static int on_hangup(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata)
{
	struct program *program = userdata;
	struct catalog *running = program->service.catalog, *renewed;
	struct kws_error error;

	sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, now_usec());
	renewed = load_catalog(&program->options, running, &error);
	if (renewed) {
		program->service.catalog = renewed;
		server_reload(program->server);
		catalog_free(running);
		log_message(LOG_INFO, "reloaded the settings and models");
	} else {
		log_message(LOG_ERR, "not reloaded: %s", error.message);
	}
	sd_notify(false, "READY=1");
	return 0;
}

static int serve(struct program *program, struct kws_error *error)
{
	const struct options *options = &program->options;
	struct kws_runtime *runtime = catalog_get_runtime(program->service.catalog);
	CLEANUP(sd_event_unref) sd_event *loop = NULL;
	CLEANUP(server_free) struct server *server = NULL;
	CLEANUP(zeroconf_free) struct zeroconf *zeroconf = NULL;
	int r;

	if (loop_new(&loop, on_hangup, program, error) < 0 ||
	    sockets_open(&program->sockets, options->uri, error) < 0)
		return -error->code;
	r = kws_runtime_wait(runtime, error);
	if (r < 0 && confirmer_must_work(kws_runtime_get_config(runtime)))
		return r;
	program->server = server = server_new(loop, &program->service, &program->sockets, error);
	if (server && options->zeroconf)
		zeroconf = zeroconf_new(loop, options->zeroconf, &program->sockets, error);
	if (!server || (options->zeroconf && !zeroconf))
		return -error->code;

	sockets_log(&program->sockets);
	sd_notify(false, "READY=1");
	r = sd_event_loop(loop);
	return r < 0 ? kws_fail(error, -r, "the event loop failed: %m") : 0;
}

int main(int argc, char **argv)
{
	struct program program = {};
	struct kws_error error;
	bool served;

	options_parse(&program.options, argc, argv);
	program.service.settings = program.options.settings;
	program.service.catalog = load_catalog(&program.options, NULL, &error);
	served = program.service.catalog && serve(&program, &error) == 0;
	sockets_close(&program.sockets);
	catalog_free(program.service.catalog);
	kws_flags_clear(&program.options.flags);
	if (!served)
		log_message(LOG_ERR, "%s", error.message);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
