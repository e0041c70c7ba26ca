// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsd-confirmer: scores candidates for a typed phrase with Whisper, on one thread. */
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "common/command.h"
#include "common/output.h"
#include "daemon/confirmer/confine.h"
#include "confirmer/place.h"
#include "confirmer/protocol.h"
#include "daemon/confirmer/scorer.h"
#include "util/error.h"

static struct scorer *open_scorer(const char *folder, struct kws_error *error)
{
	if (!setlocale(LC_CTYPE, "C.UTF-8")) {
		kws_error_set(error, ENOTSUP, "the locale C.UTF-8 is missing");
		return NULL;
	}
	return confine(error) < 0 ? NULL : scorer_open(folder, error);
}

static bool send_reply(const struct confirmer_reply *reply)
{
	return send(STDIN_FILENO, reply, sizeof(*reply), MSG_NOSIGNAL) >= 0;
}

static bool send_text(int code, const char *text)
{
	struct confirmer_reply reply = { .version = CONFIRMER_PROTOCOL, .code = code };

	snprintf(reply.text, sizeof(reply.text), "%s", text);
	return send_reply(&reply);
}

static void judge(struct scorer *scorer, struct confirmer_request *request, size_t count,
		  struct confirmer_reply *reply, struct kws_error *error)
{
	if (request->is_choice)
		scorer_choose(scorer, request, count, &reply->likelihoods, error);
	else
		scorer_score(scorer, request, count, &reply->score, error);
}

/* Returns whether to go on. */
static bool answer(struct scorer *scorer, struct confirmer_request *request, size_t size)
{
	const size_t header = offsetof(struct confirmer_request, samples);
	struct confirmer_reply reply = { .version = CONFIRMER_PROTOCOL };
	struct kws_error error = {};

	if (size < header || size > sizeof(*request) ||
	    !memchr(request->readings, '\0', sizeof(request->readings)))
		kws_error_set(&error, EMSGSIZE, "a request is a phrase and at most 4 s of audio");
	else
		judge(scorer, request, (size - header) / sizeof(int16_t), &reply, &error);
	return error.code ? send_text(error.code, error.message) : send_reply(&reply);
}

static int run_serve(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { { 0 } };
	static struct confirmer_request request;
	CLEANUP(scorer_free) struct scorer *scorer = NULL;
	const struct whisper *model;
	struct kws_error error;
	ssize_t size;

	command_next_option(command, argc, argv, options);
	if (argc - optind != 1)
		return command_misused(command, "give one folder");

	scorer = open_scorer(argv[optind], &error);
	if (!scorer)
		return send_text(error.code, error.message) ? EXIT_FAILURE : report_error(&error);
	model = scorer_get_model(scorer);
	if (!send_text(0, model->name))
		return errno == EPIPE ? EXIT_SUCCESS : report("standard input: %m");

	do
		size = recv(STDIN_FILENO, &request, sizeof(request), MSG_TRUNC);
	while (size > 0 && answer(scorer, &request, size));
	return EXIT_SUCCESS;
}

static int run_check(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	CLEANUP(scorer_free) struct scorer *scorer = NULL;
	const char *folder, *name;
	struct kws_error error;
	char found[PATH_MAX];
	bool json = false;

	while (command_next_option(command, argc, argv, options) != -1)
		json = true;
	if (argc - optind > 1)
		return command_misused(command, "give one folder at most");
	if (optind == argc && !kws_confirmer_find_model(found))
		return report(CONFIRMER_NO_MODEL);

	folder = argv[optind] ?: found;
	scorer = open_scorer(folder, &error);
	if (!scorer)
		return report_error(&error);
	name = scorer_get_model(scorer)->name;
	if (json)
		print_json(json_pack("{s:s, s:o}", "model", name, "folder", json_text(folder)));
	else
		printf("%s in %s works\n", name, folder);
	return EXIT_SUCCESS;
}

static const struct command check = {
	.name = "check",
	.arguments = "[--json] [FOLDER]",
	.summary = "Load a model, run it once and name it",
	.help = "Without FOLDER, this checks the model that is used by default.\n"
		"kwsd-confirmer-download installs that one.\n",
	.run = run_check,
};

static const struct command serve = {
	.name = "serve",
	.arguments = "FOLDER",
	.summary = "Score candidates for the program that started this one",
	.help = "Standard input is a socket. kwsd, kwsctl detect and kwsd-wyoming run this.\n",
	.run = run_serve,
};

int main(int argc, char **argv)
{
	static const struct command *const commands[] = { &check, &serve, NULL };

	return command_main("Confirm typed keywords with Whisper.", commands, argc, argv);
}
