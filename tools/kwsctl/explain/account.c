// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "account.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "phrase/alike.h"
#include "phrase/opposites.h"
#include "sounds.h"
#include "util/error.h"
#include "util/text.h"

#define FEW_KEYWORDS 3
/* A lower threshold is no advice once it lets talk fire a phrase every few minutes. */
#define LEAST_USEFUL_THRESHOLD 0.35
#define FAINT_DBFS (-40)
#define CLIPPED_SHARE 0.001
#define SOUNDS_A_LINE 22
#define PAUSE_FRAMES 6

bool is_worth_showing(const struct study *study, const struct subject *subject)
{
	return study->subject_count <= FEW_KEYWORDS || subject->has_fired ||
	       subject->has_opposite || subject->peak >= NEAR;
}

const char *get_qualifier(const struct subject *subject)
{
	return subject->keyword->templates && subject->keyword->has_namesake ? " as taught" : "";
}

static void print_level(const struct study *study)
{
	size_t clipped = 0;
	int peak = 1;
	double level;

	for (size_t i = 0; i < study->count; i++) {
		peak = MAX(peak, abs(study->samples[i]));
		clipped += abs(study->samples[i]) >= INT16_MAX;
	}
	level = 20 * log10(peak / 32768.0);
	printf("From %.1f to %.1f s", study_get_seconds(study, 0),
	       study_get_seconds(study, study->count));
	if (study->channel_count > 1)
		printf(" of channel %u", study->channel);
	printf(", the sound peaks at %.0f dBFS.\n", level);
	if (level < FAINT_DBFS)
		puts("That is very faint. Raise the capture volume, or the gain.");
	if (clipped > CLIPPED_SHARE * study->count)
		puts("It clips. Lower the capture volume, or the gain.");
}

static void print_sounds(const struct study *study)
{
	struct sound sound = { 0 };
	size_t last_end = 0;
	int in_line = 0;

	while (sounds_next(study, &sound)) {
		if (!last_end)
			printf("\nSounds that were heard:");
		if (!last_end || sound.first >= last_end + PAUSE_FRAMES ||
		    in_line == SOUNDS_A_LINE) {
			printf("\n%7.1f s ", study_get_seconds(study, sound.first * FRAME_SAMPLES));
			in_line = 0;
		}
		printf(" %s", kws_symbol_get_name(sound.symbol));
		in_line++;
		last_end = sound.end;
	}
	puts(last_end ? "" : "\nNo speech was heard.");
}

static void print_words(const struct alignment *alignment)
{
	static const char *const clarities[] = { "missing", "unclear", "clear" };
	char sounds[3 * KWS_MAX_PHONEMES], heard[3 * KWS_MAX_PHONEMES];
	int text_width = 0, sounds_width = 0;

	for (unsigned int i = 0; i < alignment->count; i++) {
		const struct aligned_word *word = &alignment->words[i];

		text_width = MAX(text_width, (int)strlen(word->text));
		kws_pronunciation_format(&word->sounds, sounds);
		sounds_width = MAX(sounds_width, (int)strlen(sounds));
	}
	for (unsigned int i = 0; i < alignment->count; i++) {
		const struct aligned_word *word = &alignment->words[i];

		printf("    %-*s  %-7s  wanted %-*s  heard %s\n", text_width, word->text,
		       clarities[word->clarity], sounds_width,
		       kws_pronunciation_format(&word->sounds, sounds),
		       word->heard.count ? kws_pronunciation_format(&word->heard, heard) :
					   "nothing");
	}
}

static void print_confirmer(const struct study *study, const struct match *match)
{
	if (isnan(match->score) && study->has_confirmer)
		puts("  The confirmer was not asked.");
	if (isnan(match->score))
		return;
	printf("  The confirmer %s it, with a score of %+.1f",
	       match->score > 0 ? "favoured" : "doubted", match->score);
	if (match->confidence != match->own_confidence)
		printf(", which took the confidence from %.2f to %.2f", match->own_confidence,
		       match->confidence);
	puts(".");
}

/* The other keyword that fired on this sound, or else the one that matched it best. */
static const struct match *find_rival(const struct study *study, const struct match *match)
{
	const struct kws_phrase *phrase = match->subject->keyword->phrase;
	const struct match *rival = NULL;

	for (size_t i = 0; i < study->verdicts.count + study->subject_count; i++) {
		const struct match *other =
			i < study->verdicts.count ?
				&study->verdicts.all[i] :
				&study->subjects[i - study->verdicts.count].best;
		const struct subject *its = other->subject;

		if (!its || its == match->subject || !matches_overlap(match, other) ||
		    its->keyword->model != match->subject->keyword->model ||
		    (phrase && its->keyword->phrase &&
		     kws_phrases_are_alike(phrase, its->keyword->phrase)))
			continue;
		if (other->fires)
			return other;
		if (its->peak >= its->threshold && (!rival || its->peak > rival->subject->peak) &&
		    !kws_text_same_name(its->keyword->name, match->subject->keyword->name))
			rival = other;
	}
	return rival;
}

static bool print_rival(const struct study *study, const struct match *match,
			const struct alignment *alignment)
{
	const struct aligned_word *word =
		alignment->opposite < 0 ? NULL : &alignment->words[alignment->opposite];
	const char *name = match->subject->keyword->name;
	const struct match *rival = match->subject->peak >= NEAR ? find_rival(study, match) : NULL;
	const bool has_lost = match->subject->peak >= match->subject->threshold &&
			      match->own_confidence < match->subject->threshold;

	if (word) {
		char opposite[KWS_OPPOSITE_SIZE] = "its opposite";

		kws_write_opposite_word(opposite, match->subject->keyword->phrase->language,
					word->text, strlen(word->text));
		printf("  A rival won: \"%s\" fits the sound better than \"%s\".\n", opposite,
		       word->text);
		printf("  If \"%s\" was said, stress it, or choose words that differ more.\n",
		       word->text);
	} else if (rival && kws_text_same_name(rival->subject->keyword->name, name)) {
		puts("  It is both typed and taught, and one sound gives one event.");
	} else if (rival) {
		printf(rival->fires ? "  A rival won: \"%s\" fired on this sound.\n" :
				      "  A rival, \"%s\", matched this sound about as well.\n",
		       rival->subject->keyword->name);
		puts("  If that was not said, change one of the two, so that they differ more.");
	} else if (has_lost && match->subject->has_taught_rival) {
		puts("  A rival won: this is too like a sound that was taught as what must not fire.");
		puts("  If it was said, add takes like this one with 'kwsctl teach --add'.");
	} else {
		return false;
	}
	return true;
}

static void advise_on_miss(const struct study *study, const struct match *match)
{
	const struct kws_keyword *keyword = match->subject->keyword;
	const double lower = floor(100 * match->confidence) / 100;

	if (match->confidence >= match->subject->threshold) {
		puts(kws_keyword_is_searched(keyword) ?
			     "  Its sound had been taken by an earlier match." :
			     "  It was over its threshold too briefly. Lower debounce.");
		return;
	}
	if (match->confidence < NEAR)
		puts("  Most likely it was not said. If it was:");
	else
		puts("  If it was said:");
	puts("  - Speak nearer to the microphone, or with less noise.");
	if (keyword->phrase) {
		puts("  - If it is said another way, type it as it sounds, or use 'kwsctl teach'.");
		if (!study->has_confirmer && match->confidence >= NEAR)
			puts("  - Let the confirmer judge such matches; see kwsd-confirmer(8).");
	}
	if (keyword->templates)
		puts("  - If this is another voice, add takes of it with 'kwsctl teach --add'.");
	if (lower < LEAST_USEFUL_THRESHOLD)
		return;
	printf("  - A threshold of %.2f would take it", lower);
	if (kws_keyword_is_searched(keyword))
		printf(", and about %.2g false events in an hour of talk",
		       kws_confidence_get_false_rate(lower));
	puts(".");
}

static void advise_on_event(const struct match *match)
{
	const double higher = (round(100 * match->confidence) + 1) / 100;

	if (match->confidence < match->subject->threshold)
		puts("  If it was not said: confirmer = none holds it to its threshold.");
	else if (higher < 1)
		printf("  If it was not said: a threshold of %.2f would refuse it.\n", higher);
	if (kws_keyword_is_searched(match->subject->keyword))
		puts("  Or make this sound its rival, with 'kwsctl teach --not'.");
}

static int print_match(const struct study *study, const struct match *match,
		       struct kws_error *error)
{
	const struct subject *subject = match->subject;
	struct alignment alignment = { .opposite = -1 };

	if (subject->keyword->phrase && sounds_align(study, match, &alignment, error) < 0)
		return -ENOMEM;
	printf(match->fires ? "\n\"%s\"%s fired.\n  It matched" :
			      "\n\"%s\"%s did not fire.\n  Its best match was",
	       subject->keyword->name, get_qualifier(subject));
	printf(" from %.1f to %.1f s, with a confidence of %.2f; it needs %.2f.\n",
	       study_get_seconds(study, match->start), study_get_seconds(study, match->end),
	       match->confidence, subject->threshold);
	print_words(&alignment);
	print_confirmer(study, match);

	if (match->fires)
		advise_on_event(match);
	else if (subject->threshold >= 1)
		puts("  It is turned off. Give it a threshold under 1.");
	else if (!print_rival(study, match, &alignment))
		advise_on_miss(study, match);
	return 0;
}

int print_account(const struct study *study, struct kws_error *error)
{
	unsigned int distant = 0;
	int r = 0;

	print_level(study);
	print_sounds(study);
	for (size_t i = 0; i < study->verdicts.count && r == 0; i++) {
		if (study->verdicts.all[i].fires)
			r = print_match(study, &study->verdicts.all[i], error);
	}
	for (unsigned int i = 0; i < study->subject_count && r == 0; i++) {
		const struct subject *subject = &study->subjects[i];

		if (!is_worth_showing(study, subject))
			distant++;
		else if (!subject->has_fired && subject->best.subject)
			r = print_match(study, &subject->best, error);
		else if (!subject->has_fired)
			printf("\n\"%s\"%s did not fire.\n  Nothing in the sound is like it.\n",
			       subject->keyword->name, get_qualifier(subject));
	}
	if (distant)
		printf("\n%u of the %u keywords stayed under %.2f, and %s not shown.\n", distant,
		       study->subject_count, NEAR, distant == 1 ? "is" : "are");
	return r;
}
