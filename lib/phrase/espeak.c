// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/espeak.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "util/error.h"
#include "util/text.h"

#define PROGRAM "espeak-ng"
#define PATIENCE_MS 5000

/* Returns a positive errno, as posix_spawn() does. */
static int spawn(pid_t *pid, const char *text, const char *voice, int output)
{
	/* It makes the sound even when it is quiet, so fast speech takes it less time. */
	const char *arguments[] = { PROGRAM, "-q",  "-s449", "-b1", "--ipa",
				    "-v",    voice, "--",    text,  NULL };
	/* Even when it is quiet, it would look for a sound server, and might start one. */
	const char *environment[] = { "PULSE_SERVER=", NULL };
	posix_spawn_file_actions_t actions;
	int r;

	posix_spawn_file_actions_init(&actions);
	r = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	if (!r)
		r = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY,
						     0);
	if (!r)
		r = posix_spawnp(pid, PROGRAM, &actions, NULL, (char **)arguments,
				 (char **)environment);
	posix_spawn_file_actions_destroy(&actions);
	return r;
}

/* Returns whether its end came in time, and found room. */
static bool read_all(char ipa[KWS_MAX_IPA_SIZE], int fd)
{
	struct pollfd readable = { fd, POLLIN, 0 };
	size_t used = 0;
	ssize_t count;

	do {
		if (used == KWS_MAX_IPA_SIZE - 1 ||
		    TEMP_FAILURE_RETRY(poll(&readable, 1, PATIENCE_MS)) <= 0)
			return false;
		count = read(fd, ipa + used, KWS_MAX_IPA_SIZE - 1 - used);
		used += MAX(count, 0);
	} while (count > 0);
	ipa[used] = '\0';
	return count == 0;
}

/* It starts a line for each clause, and marks a borrowed word as in "(en)tˈaɪmə(de)". */
static void keep_sounds(char *ipa)
{
	char *end = ipa;

	for (const char *next = ipa; *next; next++) {
		if (*next == '(' && strchr(next, ')'))
			next = strchr(next, ')');
		else
			*end++ = *next == '\n' ? *KWS_CLAUSE_END : *next;
	}
	*end = '\0';
}

int kws_espeak_read(char ipa[KWS_MAX_IPA_SIZE], const char *text, const char *voice,
		    struct kws_error *error)
{
	int ends[2], r;
	bool is_whole;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return kws_fail(error, errno, "cannot run " PROGRAM ": %m");
	r = spawn(&pid, text, voice, ends[1]);
	close(ends[1]);
	is_whole = !r && read_all(ipa, ends[0]);
	close(ends[0]);
	if (r == ENOENT)
		return kws_fail(error, ENOPKG,
				"its language needs the program " PROGRAM
				"; install that, or give the sounds, as in PHRASE=/halo/");
	if (r)
		return kws_fail(error, r, "cannot run " PROGRAM ": %m");

	if (!is_whole)
		kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	if (is_whole)
		keep_sounds(ipa);
	if (!is_whole || !*ipa || !kws_text_is_printable(ipa))
		return kws_fail(error, EIO, PROGRAM " could not read it with the voice '%s'",
				voice);
	return 0;
}
