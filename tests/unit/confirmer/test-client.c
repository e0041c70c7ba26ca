// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The client, against a scripted process: this program again, told what to do by each phrase. */
#include "support.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>

#include "confirmer/client.h"
#include "confirmer/protocol.h"

/* Folders that exist everywhere, and how the script takes them. */
#define GOOD "/"
#define DAMAGED "/dev"
#define NEWER "/proc"

static int serve(const char *folder)
{
	static struct confirmer_request request;
	struct confirmer_reply reply = { CONFIRMER_PROTOCOL, .text = "scripted" };
	ssize_t size;

	if (strcmp(folder, DAMAGED) == 0)
		reply = (struct confirmer_reply){ CONFIRMER_PROTOCOL, EBADMSG,
						  .text = "cut short" };
	reply.version += strcmp(folder, NEWER) == 0;

	while (send(STDIN_FILENO, &reply, sizeof(reply), 0) > 0 &&
	       (size = recv(STDIN_FILENO, &request, sizeof(request), 0)) > 0) {
		if (strcmp(request.readings, "die") == 0)
			raise(SIGKILL);
		if (strcmp(request.readings, "dawdle") == 0)
			usleep(400000);
		reply.code = strcmp(request.readings, "refuse") == 0 ? EINVAL : 0;
		size -= offsetof(struct confirmer_request, samples);
		size /= sizeof(request.samples[0]);
		reply.score = request.samples[size - 1];
	}
	return 0;
}

static struct {
	unsigned int count;
	uint64_t ids[32];
	double scores[32];
} answers;

static void on_answer(struct kws_asker *asker, uint64_t id, double score)
{
	answers.ids[answers.count] = id;
	answers.scores[answers.count++] = score;
}

static bool is_needed(struct kws_asker *asker, uint64_t id)
{
	return true;
}

static struct kws_asker usual_asker = { .on_answer = on_answer, .is_needed = is_needed };

static struct kws_confirmer *open_scripted(const char *model, unsigned int timeout_ms)
{
	struct kws_confirmer *confirmer = kws_confirmer_new(timeout_ms, "/proc/self/exe", NULL);

	assert_non_null(confirmer);
	kws_confirmer_run(confirmer, model);
	answers.count = 0;
	return confirmer;
}

static const char *get_state(const struct kws_confirmer *confirmer)
{
	return kws_confirmer_get_status(confirmer)->state_name;
}

static bool submit_as(struct kws_confirmer *confirmer, struct kws_asker *asker, uint64_t id,
		      const char *phrase, const int16_t *samples, size_t count)
{
	const struct kws_candidate candidate = { id, phrase, samples, count, .readings = phrase };

	return kws_confirmer_submit(confirmer, asker, &candidate);
}

/* The script's score is the last sample. */
static bool submit(struct kws_confirmer *confirmer, const char *phrase, int16_t id)
{
	return submit_as(confirmer, &usual_asker, id, phrase, &id, 1);
}

static bool is_readable(struct kws_confirmer *confirmer, int timeout_ms)
{
	return poll(&(struct pollfd){ kws_confirmer_get_fd(confirmer), POLLIN, 0 }, 1,
		    timeout_ms) == 1;
}

static void run_until(struct kws_confirmer *confirmer, const char *state)
{
	const char *before;

	do {
		before = get_state(confirmer);
		assert_true(is_readable(confirmer, 60000));
		kws_confirmer_dispatch(confirmer);
	} while (get_state(confirmer) == before || strcmp(get_state(confirmer), state) != 0);
}

static void answers_in_order_and_counts(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *confirmer = open_scripted(GOOD, 0);
	static int16_t long_audio[CONFIRMER_MAX_SAMPLES + 5];

	long_audio[ARRAY_SIZE(long_audio) - 1] = 3;
	assert_string_equal(get_state(confirmer), "starting");
	assert_true(submit(confirmer, "yes", 1) && submit(confirmer, "refuse", 2));
	assert_true(
		submit_as(confirmer, &usual_asker, 3, "yes", long_audio, ARRAY_SIZE(long_audio)));
	assert_int_equal(answers.count, 0);

	assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	assert_int_equal(answers.count, 3);
	assert_memory_equal(answers.ids, ((uint64_t[]){ 1, 2, 3 }), 3 * sizeof(uint64_t));
	assert_true(answers.scores[0] == 1 && isnan(answers.scores[1]) && answers.scores[2] == 3);
	assert_string_equal(kws_confirmer_get_status(confirmer)->detail, "scripted in /");
	assert_int_equal(kws_confirmer_get_status(confirmer)->scored, 2);
	assert_int_equal(kws_confirmer_get_status(confirmer)->unscored, 1);
	assert_false(is_readable(confirmer, 20));
}

static void a_forgotten_owner_hears_nothing(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *confirmer = open_scripted(GOOD, 0);
	struct kws_asker other = usual_asker;
	int16_t sample = 9;

	kws_confirmer_wait(confirmer, NULL);
	assert_true(submit_as(confirmer, &other, 1, "yes", &sample, 1));
	assert_true(submit_as(confirmer, &other, 2, "die", &sample, 1));
	submit(confirmer, "yes", 3);
	kws_confirmer_forget(confirmer, &other);
	assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	assert_true(answers.count == 1 && answers.scores[0] == 3);
}

static void a_late_score_goes_to_no_other_candidate(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *confirmer = open_scripted(GOOD, 100);

	kws_confirmer_wait(confirmer, NULL);
	submit(confirmer, "dawdle", 1);
	run_until(confirmer, "slow");
	assert_true(answers.count == 1 && isnan(answers.scores[0]));

	do {
		answers.count = 0;
		kws_confirmer_dispatch(confirmer);
		if (!submit(confirmer, "yes", 2))
			assert_true(is_readable(confirmer, 60000));
		assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	} while (!answers.count || isnan(answers.scores[0]));
	assert_true(answers.scores[0] == 2);
	assert_string_equal(get_state(confirmer), "ready");
}

static void a_dead_process_is_started_again(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *confirmer = open_scripted(GOOD, 0);
	struct kws_error error;

	assert_true(submit(confirmer, "die", 1) && submit(confirmer, "yes", 2));
	assert_int_equal(kws_confirmer_wait(confirmer, &error), -EPIPE);
	assert_contains(error.message, "has ended");
	assert_true(answers.count == 2 && isnan(answers.scores[0]) && isnan(answers.scores[1]));
	assert_false(submit(confirmer, "yes", 3));

	run_until(confirmer, "ready");
	submit(confirmer, "yes", 4);
	assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	assert_true(answers.scores[2] == 4);
}

static void a_failing_start_gives_its_cause_and_backs_off(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *damaged = open_scripted(DAMAGED, 0);
	CLEANUP(kws_confirmer_free) struct kws_confirmer *newer = open_scripted(NEWER, 0);
	struct timespec from, to;
	struct kws_error error;

	assert_int_equal(kws_confirmer_wait(newer, NULL), -EPROTO);
	clock_gettime(CLOCK_MONOTONIC, &from);
	assert_int_equal(kws_confirmer_wait(damaged, &error), -EBADMSG);
	assert_string_equal(error.message, "cut short");

	run_until(damaged, "starting");
	run_until(damaged, "starting");
	clock_gettime(CLOCK_MONOTONIC, &to);
	assert_true(to.tv_sec - from.tv_sec + (to.tv_nsec - from.tv_nsec) / 1e9 > 2.99);
}

static void only_what_is_named_must_exist(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *off = open_scripted("none", 0);
	CLEANUP(kws_confirmer_free) struct kws_confirmer *lost = kws_confirmer_new(0, "/no", NULL);
	struct kws_error error;

	assert_string_equal(get_state(off), "off");
	assert_false(submit(off, "yes", 1));
	assert_int_equal(kws_confirmer_wait(off, NULL), 0);

	kws_confirmer_run(lost, "/no/such");
	assert_int_equal(kws_confirmer_wait(lost, &error), -ENOENT);
	assert_contains(error.message, "/no/such: No such file");
	kws_confirmer_run(lost, GOOD);
	assert_int_equal(kws_confirmer_wait(lost, &error), -ENOENT);
	assert_contains(error.message, "not installed");
}

static void a_model_is_used_once_it_is_there(void **state)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *confirmer = NULL;
	char data[] = "/tmp/kwsd-XXXXXX";

	assert_true(mkdtemp(data) && chdir(data) == 0);
	setenv("XDG_DATA_HOME", data, 1);
	setenv("XDG_DATA_DIRS", data, 1);
	confirmer = open_scripted(NULL, 0);
	assert_false(submit(confirmer, "yes", 1));
	assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	assert_string_equal(get_state(confirmer), "absent");
	kws_confirmer_dispatch(confirmer);
	assert_false(is_readable(confirmer, 20));

	assert_true(mkdir("kwsd", 0700) == 0 && mkdir("kwsd/confirmer", 0700) == 0);
	kws_confirmer_retry(confirmer, KWS_CONFIRMER_ABSENT);
	assert_true(submit(confirmer, "yes", 2));
	assert_int_equal(kws_confirmer_wait(confirmer, NULL), 0);
	assert_true(answers.count == 1 && answers.scores[0] == 2);
	assert_true(rmdir("kwsd/confirmer") == 0 && rmdir("kwsd") == 0 && rmdir(data) == 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_in_order_and_counts),
		cmocka_unit_test(a_forgotten_owner_hears_nothing),
		cmocka_unit_test(a_late_score_goes_to_no_other_candidate),
		cmocka_unit_test(a_dead_process_is_started_again),
		cmocka_unit_test(a_failing_start_gives_its_cause_and_backs_off),
		cmocka_unit_test(only_what_is_named_must_exist),
		cmocka_unit_test(a_model_is_used_once_it_is_there),
	};

	return argc > 1 ? serve(argv[argc - 1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
