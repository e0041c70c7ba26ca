// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each worker thread takes the next recording and hears all of it, so its events are those of a
 * single detector. Only the calling thread lists hits: those of the earliest unfinished recording,
 * as they come. Later ones wait in memory, and their workers stop while too many do.
 *
 * One lock guards all that the threads share.
 */
#include "search.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/output.h"
#include "common/recording/decode.h"
#include "util/error.h"

#define MAX_WAITING_BYTES (64 << 20)
#define BYTES_OF_FIELDS 2048
#define COUNTERS (KWS_COUNTER_EVENTS + 1)

struct task {
	struct hits hits;
	bool is_done, has_failed;
	char *failure; /* NULL if there was no memory even for that */
};

struct worker {
	struct search *search;
	struct searcher *first; /* NULL for a worker that opens its own */
	pthread_t thread;
	struct task *task;
	double share; /* of its recording; NAN if that has no known length */
};

struct search {
	const struct search_plan *plan;
	pthread_mutex_t lock;
	pthread_cond_t has_news, has_room;

	struct task *tasks; /* one for each recording */
	size_t listed, taken, done;
	size_t waiting_bytes, hit_count;
	uint64_t heard, counters[COUNTERS];
	char last_warning[sizeof(struct kws_error)];

	struct worker workers[MAX_JOBS];
	unsigned int worker_count;
};

static size_t get_weight(const struct hit *hit)
{
	return BYTES_OF_FIELDS + hit->clip_size;
}

static void queue_hit(struct hit *hit, void *userdata)
{
	struct worker *worker = userdata;
	struct search *search = worker->search;
	struct task *task = worker->task;

	pthread_mutex_lock(&search->lock);
	while (search->waiting_bytes > MAX_WAITING_BYTES &&
	       (task != &search->tasks[search->listed] || !STAILQ_EMPTY(&task->hits)))
		pthread_cond_wait(&search->has_room, &search->lock);
	STAILQ_INSERT_TAIL(&task->hits, hit, link);
	search->waiting_bytes += get_weight(hit);
	pthread_cond_signal(&search->has_news);
	pthread_mutex_unlock(&search->lock);
}

static void note_progress(size_t count, double share, void *userdata)
{
	struct worker *worker = userdata;

	pthread_mutex_lock(&worker->search->lock);
	worker->search->heard += count;
	worker->share = share;
	pthread_mutex_unlock(&worker->search->lock);
}

/* Every worker is likely to meet the same trouble. */
static void warn(const char *cause, const char *outcome, void *userdata)
{
	struct search *search = ((struct worker *)userdata)->search;

	pthread_mutex_lock(&search->lock);
	if (strcmp(cause, search->last_warning) != 0) {
		clear_progress();
		report("%s; %s", cause, outcome);
	}
	snprintf(search->last_warning, sizeof(search->last_warning), "%s", cause);
	pthread_mutex_unlock(&search->lock);
}

static void hear_recordings(struct worker *worker, struct searcher *searcher)
{
	static const struct searcher_hooks hooks = { queue_hit, note_progress, warn };
	struct search *search = worker->search;
	const struct search_plan *plan = search->plan;

	searcher->hooks = &hooks;
	searcher->userdata = worker;
	searcher->cuts_clips = plan->clip_folder || plan->listing.form->needs_clips;

	pthread_mutex_lock(&search->lock);
	while (search->taken < plan->inputs.count) {
		const char *path = plan->inputs.paths[search->taken];
		struct task *task = &search->tasks[search->taken++];
		struct kws_error error;

		worker->task = task;
		pthread_mutex_unlock(&search->lock);
		task->has_failed = searcher_hear(searcher, path, &plan->pcm, &error) < 0;
		task->failure = task->has_failed ? strdup(error.message) : NULL;
		pthread_mutex_lock(&search->lock);

		task->is_done = true;
		worker->share = 0;
		search->done++;
		pthread_cond_signal(&search->has_news);
	}
	for (int i = 0; i < COUNTERS; i++)
		search->counters[i] += kws_detector_get_counter(searcher->detector, i);
	pthread_mutex_unlock(&search->lock);
}

static void *work(void *userdata)
{
	struct worker *worker = userdata;
	const struct search_plan *plan = worker->search->plan;
	struct searcher own = { 0 };
	struct kws_error error;

	if (worker->first)
		hear_recordings(worker, worker->first);
	else if (plan->open(&own, &plan->flags, &error) == 0)
		hear_recordings(worker, &own);
	else
		warn(error.message, "going on with fewer cores", worker);
	searcher_clear(&own);
	return NULL;
}

static unsigned int count_cores(void)
{
	cpu_set_t cores;

	/* It fails only with more cores than a set can hold. */
	return sched_getaffinity(0, sizeof(cores), &cores) < 0 ? MAX_JOBS : CPU_COUNT(&cores);
}

/* It may be named twice, and its readers must then take turns. */
static bool reads_standard_input(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		if (strcmp(inputs->paths[i], "-") == 0)
			return true;
	}
	return false;
}

static int start_workers(struct search *search, struct searcher *first, struct kws_error *error)
{
	const struct search_plan *plan = search->plan;
	const unsigned int jobs = plan->jobs ?: count_cores();
	const size_t wanted = reads_standard_input(&plan->inputs) ?
				      1 :
				      MIN(MIN(jobs, MAX_JOBS), plan->inputs.count);
	int r = 0;

	while (r == 0 && search->worker_count < wanted) {
		struct worker *worker = &search->workers[search->worker_count];

		worker->search = search;
		worker->first = TAKE(first);
		r = pthread_create(&worker->thread, NULL, work, worker);
		search->worker_count += r == 0;
	}
	return r && !search->worker_count ? kws_fail(error, r, "cannot start a thread: %m") : 0;
}

static double get_share(const struct search *search)
{
	const size_t count = search->plan->inputs.count;
	double done = search->done;

	for (unsigned int i = 0; i < search->worker_count; i++) {
		if (count == 1 || !isnan(search->workers[i].share))
			done += search->workers[i].share;
	}
	return done / count;
}

static void wait_for_news(struct search *search)
{
	struct timespec until;

	if (!isatty(STDERR_FILENO)) {
		pthread_cond_wait(&search->has_news, &search->lock);
		return;
	}
	if (search->heard)
		show_progress(search->heard / KWS_SAMPLE_RATE, get_share(search));
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec++;
	pthread_cond_clockwait(&search->has_news, &search->lock, CLOCK_MONOTONIC, &until);
}

/* The next hit of the recording that is being listed, or NULL at its end. */
static struct hit *wait_for_hit(struct search *search)
{
	struct task *task = &search->tasks[search->listed];
	struct hit *hit;

	pthread_mutex_lock(&search->lock);
	while (STAILQ_EMPTY(&task->hits) && !task->is_done)
		wait_for_news(search);
	hit = hits_take(&task->hits);
	if (hit)
		search->waiting_bytes -= get_weight(hit);
	else
		search->listed++;
	if (hit || task->has_failed || search->listed == search->plan->inputs.count)
		clear_progress();
	pthread_cond_broadcast(&search->has_room);
	pthread_mutex_unlock(&search->lock);
	return hit;
}

static bool list_recording(struct search *search, size_t index)
{
	const struct search_plan *plan = search->plan;
	struct task *task = &search->tasks[index];
	struct kws_error error;
	bool is_whole = true;

	for (struct hit *hit; (hit = wait_for_hit(search)); hit_free(hit)) {
		if (plan->clip_folder &&
		    clips_save(plan->clip_folder, index + 1, hit, &error) < 0) {
			report_error(&error);
			is_whole = false;
		}
		plan->listing.form->print(&plan->listing, hit);
		if (fflush(stdout))
			exit(report("standard output: %m"));
		search->hit_count++;
	}
	if (task->has_failed)
		report("%s", task->failure ?: strerror(ENOMEM));
	free(task->failure);
	return is_whole && !task->has_failed;
}

static void print_stats(const uint64_t counters[COUNTERS])
{
	static const char *const names[COUNTERS] = {
		[KWS_COUNTER_WINDOWS] = "windows",   [KWS_COUNTER_SKIPPED] = "skipped",
		[KWS_COUNTER_CPU] = "cpu",	     [KWS_COUNTER_APU] = "apu",
		[KWS_COUNTER_VERIFIED] = "verified", [KWS_COUNTER_EVENTS] = "events",
	};
	json_t *stats = json_object();

	for (size_t i = 0; i < COUNTERS; i++)
		json_object_set_new(stats, names[i], json_integer(counters[i]));
	json_dumpf(stats, stderr, 0);
	fputc('\n', stderr);
	json_decref(stats);
}

int search_run(const struct search_plan *plan, struct searcher *first)
{
	const struct listing_form *form = plan->listing.form;
	const size_t count = plan->inputs.count;
	struct kws_error error;
	CLEANUP(free) struct task *tasks = kws_alloc(count + 1, sizeof(*tasks), &error);
	struct search search = {
		.plan = plan,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_news = PTHREAD_COND_INITIALIZER,
		.has_room = PTHREAD_COND_INITIALIZER,
		.tasks = tasks,
	};
	bool is_whole = !plan->inputs.is_incomplete;

	if (!tasks || (plan->clip_folder && clips_prepare(plan->clip_folder, &error) < 0))
		return report_error(&error);
	for (size_t i = 0; i < count; i++)
		STAILQ_INIT(&tasks[i].hits);
	if (start_workers(&search, first, &error) < 0)
		return report_error(&error);

	if (form->begin)
		form->begin();
	for (size_t i = 0; i < count; i++)
		is_whole &= list_recording(&search, i);
	if (form->end)
		form->end(search.hit_count, count);

	for (unsigned int i = 0; i < search.worker_count; i++)
		pthread_join(search.workers[i].thread, NULL);
	if (plan->prints_stats)
		print_stats(search.counters);
	return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}
