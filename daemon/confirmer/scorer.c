// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/scorer.h"

#include <math.h>
#include <string.h>

#include "daemon/confirmer/choice.h"
#include "daemon/confirmer/whisper/choose.h"
#include "daemon/confirmer/whisper/decoder.h"
#include "util/error.h"

/* When more phrases than this are in use, the oldest baseline is computed again. */
#define MAX_BASELINES 1024
#define MAX_SPELLINGS 24

/* Texts that are forced in one pass. */
struct spellings {
	size_t count, tokens;
	struct spelling list[MAX_SPELLINGS];
	size_t first_tokens[MAX_SPELLINGS];
	struct prediction predictions[MAX_FORCED_TOKENS];
};

/* A phrase in digital silence. */
struct baseline {
	struct spelling spelling; /* in lower case */
	unsigned int language;
	double score;
	float of_tokens[MAX_FORCED_TOKENS]; /* of all its spellings */
};

struct scorer {
	struct whisper *whisper;
	struct mel *mel;
	struct workspace *workspace;
	struct decoder *silence, *heard;
	unsigned int language; /* of the present request */

	/* The audio behind @heard. Phrases that sound alike often match the same audio. */
	int16_t samples[CONFIRMER_MAX_SAMPLES];
	size_t count;

	uint64_t baselines_made;
	struct baseline baselines[MAX_BASELINES];
};

/* Takes @spelling unless it is there already, or finds no room. Returns its place, or the count. */
static size_t add_spelling(struct spellings *spellings, const struct spelling *spelling)
{
	for (size_t i = 0; i < spellings->count; i++) {
		if (memcmp(&spellings->list[i], spelling, sizeof(*spelling)) == 0)
			return i;
	}
	if (spellings->count == MAX_SPELLINGS ||
	    spellings->tokens + spelling->length > MAX_FORCED_TOKENS)
		return spellings->count;
	spellings->first_tokens[spellings->count] = spellings->tokens;
	spellings->list[spellings->count++] = *spelling;
	spellings->tokens += spelling->length;
	return spellings->count - 1;
}

static void force(struct scorer *scorer, struct decoder *decoder, struct spellings *spellings)
{
	decoder_force(decoder, scorer->language, spellings->list, spellings->count,
		      spellings->predictions);
}

static double get_log_probability(const struct spellings *spellings, size_t index)
{
	const struct prediction *predictions =
		spellings->predictions + spellings->first_tokens[index];
	double sum = 0;

	for (size_t i = 0; i < spellings->list[index].length; i++)
		sum += predictions[i].forced;
	return sum;
}

/* Of those from @first to before @end, of which there is at least one. */
static size_t find_likeliest(const struct spellings *spellings, size_t first, size_t end)
{
	size_t likeliest = first;

	for (size_t i = first + 1; i < end; i++) {
		if (get_log_probability(spellings, i) > get_log_probability(spellings, likeliest))
			likeliest = i;
	}
	return likeliest;
}

static double get_highest(const struct spellings *spellings, size_t first, size_t end)
{
	return first == end ? -INFINITY :
			      get_log_probability(spellings, find_likeliest(spellings, first, end));
}

/* The log-probability of any of the spellings. */
static double add_up(const struct spellings *spellings)
{
	double highest = get_highest(spellings, 0, spellings->count), sum = 0;

	for (size_t i = 0; i < spellings->count; i++)
		sum += exp(get_log_probability(spellings, i) - highest);
	return highest + log(sum);
}

static void weigh_own_reading(struct choice *choice, const struct spellings *spellings,
			      size_t index)
{
	const struct prediction *predictions =
		spellings->predictions + spellings->first_tokens[index];
	const struct spelling *spelling = &spellings->list[index];
	double of_word = 0, objection = 0;

	for (size_t i = 0; i < spelling->length; i++) {
		const double lead = predictions[i].best - predictions[i].forced;

		if (spelling->word_starts >> i & 1)
			of_word = objection = 0;
		of_word += lead;
		objection += lead * expf(predictions[i].best);
		choice->own_reading = MAX(choice->own_reading, of_word);
		choice->objection = MAX(choice->objection, objection);
	}
}

static const struct baseline *get_baseline(struct scorer *scorer, struct spellings spellings)
{
	struct baseline *baseline;

	for (size_t i = 0; i < MIN(scorer->baselines_made, MAX_BASELINES); i++) {
		baseline = &scorer->baselines[i];
		if (baseline->language == scorer->language &&
		    memcmp(&baseline->spelling, spellings.list, sizeof(baseline->spelling)) == 0)
			return baseline;
	}
	force(scorer, scorer->silence, &spellings);
	baseline = &scorer->baselines[scorer->baselines_made++ % MAX_BASELINES];
	baseline->spelling = spellings.list[0];
	baseline->language = scorer->language;
	baseline->score = add_up(&spellings);
	for (size_t i = 0; i < spellings.tokens; i++)
		baseline->of_tokens[i] = spellings.predictions[i].forced;
	return baseline;
}

static void weigh_gains(struct choice *choice, const struct spellings *spellings, size_t index,
			const struct baseline *baseline)
{
	const struct spelling *spelling = &spellings->list[index];
	const size_t first = spellings->first_tokens[index];
	double of_word = 0;

	choice->in_silence = baseline->score;
	choice->weakest_gain = INFINITY;
	if (__builtin_popcountll(spelling->word_starts) == 1)
		return;
	for (size_t i = spelling->length; i--;) {
		of_word +=
			spellings->predictions[first + i].forced - baseline->of_tokens[first + i];
		if (spelling->word_starts >> i & 1) {
			choice->weakest_gain = MIN(choice->weakest_gain, of_word);
			of_word = 0;
		}
	}
}

/* The start of a phrase is never less likely than the whole, so it is no other reading. */
static void add_other(struct spellings *others, const struct spelling *other,
		      const struct spelling *own)
{
	if (other->length > own->length ||
	    memcmp(other->tokens, own->tokens, other->length * sizeof(*own->tokens)) != 0)
		add_spelling(others, other);
}

/* Fill in how the phrase's likeliest spelling fares against the other readings. */
static void weigh_others(struct scorer *scorer, struct choice *choice, const char *phrase,
			 char *rivals, enum letter_case letter_case, double log_probability)
{
	struct spellings others = { 0 };
	struct spelling own, other;
	size_t rival_count;

	spelling_make(&own, scorer->whisper, phrase, letter_case, NULL);
	while (rivals) {
		if (spelling_make(&other, scorer->whisper, strsep(&rivals, "\n"), letter_case,
				  NULL) == 0)
			add_other(&others, &other, &own);
	}
	rival_count = others.count;
	for (int word = 0; word + 1 < __builtin_popcountll(own.word_starts); word++) {
		if (spelling_make_without(&other, scorer->whisper, phrase, letter_case, word) == 0)
			add_other(&others, &other, &own);
	}

	if (others.count)
		force(scorer, scorer->heard, &others);
	choice->rival = get_highest(&others, 0, rival_count) - log_probability;
	choice->shortened = get_highest(&others, rival_count, others.count) - log_probability;
}

static void play(struct scorer *scorer, struct decoder *decoder, const int16_t *samples,
		 size_t count)
{
	decoder_listen(decoder, encode(scorer->workspace, scorer->mel, samples, count));
}

static void hear(struct scorer *scorer, const int16_t *samples, size_t count)
{
	if (count == scorer->count && memcmp(samples, scorer->samples, 2 * count) == 0)
		return;
	memcpy(scorer->samples, samples, 2 * count);
	scorer->count = count;
	play(scorer, scorer->heard, samples, count);
}

static int set_language(struct scorer *scorer, unsigned int language, struct kws_error *error)
{
	if (!whisper_has_language(scorer->whisper, language))
		return kws_fail(error, EINVAL, "the model knows only English");
	scorer->language = language;
	return 0;
}

/* Each token is measured against the model's own choice, so being long costs a reading nothing. */
static double get_relative_likelihood(const struct spellings *spellings, size_t index)
{
	const struct prediction *predictions =
		spellings->predictions + spellings->first_tokens[index];
	double sum = 0;

	for (size_t i = 0; i < spellings->list[index].length; i++)
		sum += predictions[i].forced - predictions[i].best;
	return sum;
}

/* How much the model would rather write something else than the worst word. */
static double get_worst_word(const struct spellings *spellings, size_t index)
{
	struct choice choice = { 0 };

	weigh_own_reading(&choice, spellings, index);
	return choice.own_reading;
}

/*
 * Every word loses a little, if only to a comma. So the likeliest reading is charged for its worst
 * word alone, and the others keep their distance from it.
 */
static void find_likelihoods(double *likelihoods, const struct spellings *spellings,
			     const size_t *places, size_t count)
{
	size_t likeliest = 0;
	double offset;

	for (size_t i = 0; i < count; i++) {
		likelihoods[i] = get_relative_likelihood(spellings, places[i]);
		if (likelihoods[i] > likelihoods[likeliest])
			likeliest = i;
	}
	offset = likelihoods[likeliest] + get_worst_word(spellings, places[likeliest]);
	for (size_t i = 0; i < count; i++)
		likelihoods[i] -= offset;
}

int scorer_choose(struct scorer *scorer, struct confirmer_request *request, size_t count,
		  struct confirmer_likelihoods *likelihoods, struct kws_error *error)
{
	const enum letter_case letter_case = request->language ? FIRST_CAPITAL : ENGLISH_SENTENCE;
	size_t places[CONFIRMER_MAX_CHOICES] = { 0 }, taken = 0;
	struct spellings spellings = { 0 };
	char *rest = request->readings;

	if (set_language(scorer, request->language, error) < 0)
		return -EINVAL;
	for (; rest && taken < ARRAY_SIZE(places); taken++) {
		struct spelling spelling;

		if (spelling_make(&spelling, scorer->whisper, strsep(&rest, "\n"), letter_case,
				  error) < 0)
			return -error->code;
		places[taken] = add_spelling(&spellings, &spelling);
		if (places[taken] == spellings.count)
			break;
	}

	hear(scorer, request->samples, count);
	force(scorer, scorer->heard, &spellings);
	likelihoods->count = taken;
	find_likelihoods(likelihoods->of_readings, &spellings, places, taken);
	return 0;
}

int scorer_score(struct scorer *scorer, struct confirmer_request *request, size_t count,
		 double *score, struct kws_error *error)
{
	struct choice choice = { .is_english = !request->language,
				 .stands_out = request->stands_out,
				 .is_short = request->is_short };
	char *rivals = request->readings;
	const char *phrase = strsep(&rivals, "\n");
	enum letter_case cases[LETTER_CASES + 1] = { 0 };
	struct spellings own = { 0 };
	size_t likeliest;

	if (set_language(scorer, request->language, error) < 0)
		return -EINVAL;
	for (enum letter_case letter_case = 0; letter_case < LETTER_CASES; letter_case++) {
		struct spelling spelling;
		int r = spelling_make(&spelling, scorer->whisper, phrase, letter_case, error);

		if (r < 0)
			return r;
		cases[own.count] = letter_case;
		add_spelling(&own, &spelling);
	}

	hear(scorer, request->samples, count);
	force(scorer, scorer->heard, &own);
	likeliest = find_likeliest(&own, 0, own.count);
	choice.phrase = add_up(&own);
	weigh_gains(&choice, &own, likeliest, get_baseline(scorer, own));
	weigh_own_reading(&choice, &own, likeliest);
	weigh_others(scorer, &choice, phrase, rivals, cases[likeliest],
		     get_log_probability(&own, likeliest));
	*score = choice_get_score(&choice);
	if (!isfinite(choice.phrase) || !isfinite(*score))
		return kws_fail(error, EBADMSG, "the model gives no number");
	return 0;
}

static int hear_silence(struct scorer *scorer, const char *folder, struct kws_error *error)
{
	struct spellings any = { .count = 1, .list[0].length = 1 };

	play(scorer, scorer->silence, scorer->samples, 0);
	scorer->count = SIZE_MAX;
	force(scorer, scorer->silence, &any);
	if (!isfinite(get_log_probability(&any, 0)))
		return kws_fail(error, EBADMSG, "%s/model.safetensors: damaged: it gives no number",
				folder);
	return 0;
}

struct scorer *scorer_open(const char *folder, struct kws_error *error)
{
	CLEANUP(scorer_free) struct scorer *scorer = kws_alloc(1, sizeof(*scorer), error);
	const struct kws_kernels *kernels = kernels_choose(error);

	if (!scorer || !kernels)
		return NULL;
	scorer->whisper = whisper_open(folder, kernels, error);
	if (!scorer->whisper)
		return NULL;
	scorer->mel = mel_new(kernels->floats, scorer->whisper->bands, error);
	scorer->workspace = workspace_new(scorer->whisper, error);
	if (!scorer->mel || !scorer->workspace)
		return NULL;
	scorer->silence = decoder_new(scorer->workspace, error);
	scorer->heard = decoder_new(scorer->workspace, error);
	if (!scorer->silence || !scorer->heard || hear_silence(scorer, folder, error) < 0)
		return NULL;
	return TAKE(scorer);
}

void scorer_free(struct scorer *scorer)
{
	if (!scorer)
		return;
	free(scorer->heard);
	free(scorer->silence);
	free(scorer->workspace);
	free(scorer->mel);
	whisper_free(scorer->whisper);
	free(scorer);
}

const struct whisper *scorer_get_model(const struct scorer *scorer)
{
	return scorer->whisper;
}
