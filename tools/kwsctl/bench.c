// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl bench: what models cost on this CPU, stage by stage. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "kwsctl/commands.h"
#include "common/output.h"
#include "frontend/embedding/embedder.h"
#include "frontend/features.h"
#include "kernels/kernels.h"
#include "model/model.h"
#include "network/program/head.h"
#include "runtime/runtime.h"
#include "util/error.h"
#include "util/text.h"

#define ROUNDS 9
#define ROUND_MICROSECONDS 10000
#define STEP_MICROSECONDS (1e6 * KWS_STEP_SAMPLES / KWS_SAMPLE_RATE)
/* The sounds repeat after this many steps. */
#define PERIOD 20
#define SOUND_SAMPLES (PERIOD * KWS_STEP_SAMPLES + KWS_WINDOW_SAMPLES)

/* One model's stages, apart from a detector. */
struct runner {
	const struct kws_model *model;
	struct kws_feature_source *source;
	struct kws_slider *slider;
	float *head_memory; /* a head has this in place of those two */
	uint64_t head_runs;
	unsigned int stride; /* samples from one run to the next */
	unsigned int owed;   /* samples since the network last ran */
	int64_t next_row;
	int8_t rows[KWS_MAX_FEATURES];
};

struct bench {
	struct kws_features *features;
	struct runner runners[KWS_MAX_MODELS];
	unsigned int runner_count;
	struct kws_detector *busy, *idle;
	int16_t bursts[SOUND_SAMPLES], hiss[SOUND_SAMPLES];
	float embeddings[KWS_MAX_HEAD_ROWS * KWS_EMBEDDING_COLUMNS]; /* any take the same time */
};

struct stage {
	const char *key, *title;
	void (*step)(struct bench *bench, size_t offset);
	unsigned long steps, steps_in_round;
	double microseconds[ROUNDS];
};

static void bench_free(struct bench *bench)
{
	kws_detector_free(bench->idle);
	kws_detector_free(bench->busy);
	for (unsigned int i = 0; i < bench->runner_count; i++) {
		kws_slider_free(bench->runners[i].slider);
		free(bench->runners[i].head_memory);
	}
	kws_features_free(bench->features);
	free(bench);
}

DEFINE_CLEANUP(struct bench *, bench_free)

/* Only the level matters: like speech, the bursts often change a window's peak. */
static void make_sounds(struct bench *bench)
{
	const int period = PERIOD * KWS_STEP_SAMPLES;
	unsigned short seed[3] = { 1 };

	for (int i = 0; i < SOUND_SAMPLES; i++) {
		double noise = 2 * erand48(seed) - 1, swell = sin(M_PI * i / period);

		bench->bursts[i] = (int16_t)(8000 * noise * swell * swell);
		bench->hiss[i] = (int16_t)(30 * noise);
	}
}

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

static bool add_runner(struct bench *bench, const struct kws_model *model, struct kws_error *error)
{
	struct runner *runner = &bench->runners[bench->runner_count++];
	const struct kws_card *card = &model->card;

	runner->model = model;
	if (model->head) {
		runner->stride = card->hop;
		runner->head_memory = kws_head_new_memory(model->head, error);
		return runner->head_memory &&
		       kws_features_share_embedder(bench->features, model->embedding, error);
	}
	runner->stride = kws_model_is_streaming(model) ? model->rows * card->hop : KWS_STEP_SAMPLES;
	runner->source = kws_features_share(bench->features, card->frontend, card->hop, error);
	runner->slider = runner->source ? kws_model_new_slider(model, error) : NULL;
	return runner->slider;
}

static struct bench *bench_new(struct kws_runtime *runtime, struct kws_error *error)
{
	CLEANUP(bench_free) struct bench *bench = kws_alloc(1, sizeof(*bench), error);
	const struct kws_model *model;

	if (!bench)
		return NULL;
	bench->features = kws_features_new(error);
	bench->busy = kws_runtime_new_detector(runtime, ignore_event, NULL, error);
	bench->idle = kws_runtime_new_detector(runtime, ignore_event, NULL, error);
	if (!bench->features || !bench->busy || !bench->idle)
		return NULL;
	if (!kws_runtime_get_keywords(bench->busy)->count) {
		kws_error_set(error, EINVAL, "%s listens only for typed phrases",
			      kws_runtime_get_model(runtime, 0)->name);
		return NULL;
	}
	for (unsigned int i = 0; (model = kws_runtime_get_model(runtime, i)); i++) {
		if (!model->taught && !add_runner(bench, model, error))
			return NULL;
	}

	make_sounds(bench);
	kws_detector_set_skip(bench->busy, false);
	kws_detector_feed(bench->busy, bench->bursts, KWS_WINDOW_SAMPLES);
	kws_detector_feed(bench->idle, bench->hiss, KWS_WINDOW_SAMPLES);
	return TAKE(bench);
}

static void step_frontend(struct bench *bench, size_t offset)
{
	kws_features_append(bench->features, bench->bursts + offset, KWS_STEP_SAMPLES);

	int64_t position = kws_features_get_history(bench->features)->position;

	for (unsigned int i = 0; i < bench->runner_count; i++) {
		struct runner *runner = &bench->runners[i];
		unsigned int rows = runner->model->rows, hop = runner->model->card.hop;

		/* Appending has computed the embedding. */
		if (runner->model->head)
			continue;
		for (; (runner->next_row + rows - 1) * hop + KWS_FRAME_SAMPLES <= position;
		     runner->next_row += runner->stride / hop)
			kws_features_read(runner->source, runner->next_row, rows, runner->rows);
	}
}

/* The rows go round, so that a window overlaps the one before it as in a stream. */
static void run_on_next_window(struct runner *runner)
{
	const struct kws_card *card = &runner->model->card;
	const size_t size = runner->model->rows * card->frontend->columns;
	const size_t moved = runner->stride / card->hop * card->frontend->columns;
	int8_t oldest[KWS_MAX_FEATURES];

	memcpy(oldest, runner->rows, moved);
	memmove(runner->rows, runner->rows + moved, size - moved);
	memcpy(runner->rows + size - moved, oldest, moved);
	kws_slider_run(runner->slider, runner->rows);
}

static void step_network(struct bench *bench, size_t offset)
{
	for (unsigned int i = 0; i < bench->runner_count; i++) {
		struct runner *runner = &bench->runners[i];

		for (runner->owed += KWS_STEP_SAMPLES; runner->owed >= runner->stride;
		     runner->owed -= runner->stride) {
			if (runner->model->head)
				kws_head_run(runner->model->head, runner->head_memory,
					     bench->embeddings, runner->head_runs++);
			else
				run_on_next_window(runner);
		}
	}
}

static void step_busy(struct bench *bench, size_t offset)
{
	kws_detector_feed(bench->busy, bench->bursts + offset, KWS_STEP_SAMPLES);
}

static void step_idle(struct bench *bench, size_t offset)
{
	kws_detector_feed(bench->idle, bench->hiss + offset, KWS_STEP_SAMPLES);
}

/* CPU time, so that other programs on the board do not count. */
static double cpu_microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_round(struct bench *bench, struct stage *stage)
{
	double start = cpu_microseconds();

	for (unsigned long i = 0; i < stage->steps_in_round; i++)
		stage->step(bench, stage->steps++ % PERIOD * KWS_STEP_SAMPLES);
	return cpu_microseconds() - start;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Leaves each stage's times sorted. */
static void measure(struct bench *bench, struct stage *stages, const struct stage *end)
{
	for (struct stage *stage = stages; stage < end; stage++) {
		stage->steps_in_round = 1;
		while (time_round(bench, stage) < ROUND_MICROSECONDS)
			stage->steps_in_round *= 2;
	}
	for (int round = 0; round < ROUNDS; round++) {
		for (struct stage *stage = stages; stage < end; stage++)
			stage->microseconds[round] =
				time_round(bench, stage) / stage->steps_in_round;
	}
	for (struct stage *stage = stages; stage < end; stage++)
		qsort(stage->microseconds, ROUNDS, sizeof(double), compare_doubles);
}

static void print_table(const struct bench *bench, const char *kernels, const struct stage *stages,
			const struct stage *end)
{
	char name[1024];

	fputs(bench->runner_count > 1 ? "Models " : "Model ", stdout);
	for (unsigned int i = 0; i < bench->runner_count; i++)
		printf("%s, ", kws_text_escape(name, sizeof(name), bench->runners[i].model->name));
	printf("kernels %s. Microseconds of CPU for each 100 ms of audio:\n\n", kernels);
	printf("%-24s %9s %9s %9s  %s\n", "", "median", "least", "most", "of a core");
	for (const struct stage *stage = stages; stage < end; stage++) {
		const double *times = stage->microseconds;

		printf("%-24s %9.1f %9.1f %9.1f  %8.3f%%\n", stage->title, times[ROUNDS / 2],
		       times[0], times[ROUNDS - 1], 100 * times[ROUNDS / 2] / STEP_MICROSECONDS);
	}
}

static void print_object(const struct bench *bench, const char *kernels, const struct stage *stages,
			 const struct stage *end)
{
	json_t *names = json_array();
	json_t *object = json_pack("{so so ss}", "model", json_text(bench->runners[0].model->name),
				   "models", names, "kernels", kernels);

	for (unsigned int i = 0; i < bench->runner_count; i++)
		json_array_append_new(names, json_text(bench->runners[i].model->name));
	for (const struct stage *stage = stages; stage < end; stage++)
		json_object_set_new(object, stage->key,
				    json_real(round(stage->microseconds[ROUNDS / 2] * 100) / 100));
	print_json(object);
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "model", required_argument, NULL, 'm' },
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	struct stage stages[] = {
		{ "frontend_us", "Front end", .step = step_frontend },
		{ "network_us", "Network", .step = step_network },
		{ "step_us", "Whole step", .step = step_busy },
		{ "quiet_step_us", "Step in a quiet room", .step = step_idle },
	};
	const struct stage *end = stages + ARRAY_SIZE(stages);
	struct kws_error error;
	CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(&error);
	CLEANUP(kws_runtime_free) struct kws_runtime *runtime = NULL;
	CLEANUP(bench_free) struct bench *bench = NULL;
	bool json = false;
	int option;

	if (!config || kws_config_set(config, "confirmer", "none", &error) < 0)
		return report_error(&error);
	while ((option = command_next_option(command, argc, argv, options)) >= 0) {
		if (option == 'm' && kws_config_set(config, "model", optarg, &error) < 0)
			return command_misused(command, "--model: %s", error.message);
		json |= option == 'j';
	}
	if (optind < argc)
		return command_misused(command, "unexpected argument '%s'", argv[optind]);

	if (!config->model_count && kws_config_set(config, "model", "commands", &error) < 0)
		return report_error(&error);
	runtime = kws_runtime_new(TAKE(config), KWS_PACE_RECORDED, &error);
	if (runtime)
		bench = bench_new(runtime, &error);
	if (!bench)
		return report_error(&error);

	measure(bench, stages, end);
	(json ? print_object : print_table)(bench, kws_kernels_choose(NULL)->name, stages, end);
	return EXIT_SUCCESS;
}

const struct command command_bench = {
	.name = "bench",
	.arguments = "[--model M]... [--json]",
	.summary = "Measure what models cost on this CPU",
	.help = "Times the front end, the network and the whole step on made-up sound, with warm\n"
		"caches, for about a second.\n"
		"\n"
		"  --model M   commands (the default), wake-words, an installed model, a model\n"
		"              file or a manifest; several are measured together\n"
		"  --json      one object: model, models, kernels, and the medians\n"
		"              frontend_us, network_us, step_us, quiet_step_us\n",
	.run = run,
};
