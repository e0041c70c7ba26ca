// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/output.h"

#define PROGRAM program_invocation_short_name

static bool asks_for_help(const char *argument)
{
	return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static void list_commands(FILE *out, const char *summary, const struct command *const *commands)
{
	fprintf(out, "Usage: %s COMMAND [ARGUMENT...]\n\n%s\n\nCommands:\n", PROGRAM, summary);
	for (; *commands; commands++)
		fprintf(out, "  %-10s %s\n", (*commands)->name, (*commands)->summary);
	fprintf(out, "\n'%s COMMAND --help' describes one; '%s --version' gives the version.\n",
		PROGRAM, PROGRAM);
}

static int dispatch(const char *summary, const struct command *const *commands, int argc,
		    char **argv)
{
	if (argc < 2) {
		list_commands(stderr, summary, commands);
		return EXIT_USAGE;
	}
	if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
		list_commands(stdout, summary, commands);
		return EXIT_SUCCESS;
	}
	if (strcmp(argv[1], "--version") == 0) {
		printf("%s %s\n", PROGRAM, KWSD_VERSION);
		return EXIT_SUCCESS;
	}

	for (; *commands; commands++) {
		if (strcmp(argv[1], (*commands)->name) == 0)
			return (*commands)->run(*commands, argc - 1, argv + 1);
	}
	report("unknown command '%s'; see '%s --help'", argv[1], PROGRAM);
	return EXIT_USAGE;
}

int command_main(const char *summary, const struct command *const *commands, int argc, char **argv)
{
	int status = dispatch(summary, commands, argc, argv);

	if (fflush(stdout) || ferror(stdout))
		return report("standard output: %m");
	return status;
}

int command_next_option(const struct command *command, int argc, char **argv,
			const struct option *options)
{
	/* -h takes the rest of its word, so that "-hey oven" is not a call for help. */
	int option = getopt_long(argc, argv, ":h::", options, NULL);
	const char *typed = argv[optind - 1];

	if (option == ':')
		exit(command_misused(command, "%s needs a value", typed));
	if (option != '?' && option != 'h')
		return option;
	if (!asks_for_help(typed)) {
		if (option == '?' && optopt && strncmp(typed, "--", 2) != 0)
			exit(command_misused(command, "unknown option '-%c'", optopt));
		exit(command_misused(command, "unknown option '%s'", typed));
	}

	printf("Usage: %s %s %s\n\n%s.\n\n%s", PROGRAM, command->name, command->arguments,
	       command->summary, command->help);
	exit(EXIT_SUCCESS);
}

int command_misused(const struct command *command, const char *format, ...)
{
	char cause[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);

	report("%s; see '%s %s --help'", cause, PROGRAM, command->name);
	return EXIT_USAGE;
}
