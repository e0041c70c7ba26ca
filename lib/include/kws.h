/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libkws: keyword spotting.
 *
 *   any audio -> kws_conditioner -> 16 kHz mono S16 -> kws_detector -> events
 *
 * Most programs want a runtime, at the end of this file, which makes conditioners and detectors
 * from the settings of kwsd.conf(5), and has doubtful keywords confirmed.
 *
 * A detector listens to one stream with any number of models. A windowed model judges one second at
 * a time; kws_frontend and kws_network run one on single windows. A streaming model, such as
 * microWakeWord's, has state, and runs only in a detector.
 *
 * Errors. A constructor returns NULL on failure. Any other function that can fail returns a
 * negative errno. Either fills in the struct kws_error that it was given, unless that is NULL.
 *
 * Ownership. The caller releases what a constructor returns with the matching _free(), which
 * accepts NULL. Strings belong to the object that returned them. A model must outlive the networks
 * and detectors made from it.
 *
 * Threads. Separate objects need no lock. A model never changes and may be shared; any other object
 * serves one thread at a time. A callback may call only the _get_ functions of the object that
 * invoked it.
 *
 * The library prints nothing, and it allocates only when an object is made or added to, or
 * when a channel first differs from the others.
 */
#ifndef KWS_H
#define KWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define KWS_SAMPLE_RATE 16000
/* A windowed model judges one second, and judges a stream again after every step. */
#define KWS_WINDOW_SAMPLES 16000
#define KWS_STEP_SAMPLES 1600
#define KWS_MAX_CLASSES 256
#define KWS_MAX_MODELS 64 /* in one detector */
#define KWS_MAX_PHRASES 512
#define KWS_MAX_PHRASE_BYTES 127
#define KWS_MAX_CANDIDATES 32 /* events that wait for a confirmer, or behind one that does */
#define KWS_MAX_READINGS_SIZE 512
#define KWS_MAX_SENTENCES 16 /* files of them, in one detector */
#define KWS_MAX_SENTENCES_SIZE 262144
#define KWS_MAX_WAKE_WORDS 8 /* of one file of sentences */

struct kws_error {
	int code;	    /* a positive errno */
	char message[1020]; /* one line of UTF-8 that names the thing and the cause */
};

/* Of the library that is running, such as "1.2.0". */
const char *kws_get_version(void);

/*
 * Models
 */

struct kws_model;

/*
 * Load a model that ships ("commands", "wake-words", "phonemes"), an APUM, TFLite or TOSA file with
 * the card beside it, an openWakeWord head, a manifest (.json), or a word from `kwsctl teach`. Any
 * other bare name, such as "okay_nabu", is looked up in the folders of models, as is an embedding
 * that is not beside its head. NULL means "commands". A file called like a shipped model needs a
 * slash in its path.
 */
struct kws_model *kws_model_open(const char *name, struct kws_error *error);
void kws_model_free(struct kws_model *model);

/* The name or path that the model was opened by. */
const char *kws_model_get_name(const struct kws_model *model);
/* The name of the front end whose features the model takes. */
const char *kws_model_get_frontend(const struct kws_model *model);
/* Whether this is the one image that the APU runs. */
bool kws_model_fits_apu(const struct kws_model *model);
/* Whether it is a streaming model, and not a windowed one. */
bool kws_model_is_streaming(const struct kws_model *model);

unsigned int kws_model_get_class_count(const struct kws_model *model);
/* NULL past the last class. */
const char *kws_model_get_label(const struct kws_model *model, unsigned int index);
/* False for classes that never fire, such as "silence" and "unknown". */
bool kws_model_is_keyword(const struct kws_model *model, unsigned int index);

/* The card's settings for the decision rule; see struct kws_detector. */
double kws_model_get_threshold(const struct kws_model *model, unsigned int index);
unsigned int kws_model_get_debounce(const struct kws_model *model);
unsigned int kws_model_get_release(const struct kws_model *model);

/*
 * Front ends: a window of samples to a model's input
 */

struct kws_frontend;

/* "mfcc" is the APU's, 49 rows of 10 bytes. "logmel" and "micro" have 49 rows of 40 bytes. */
struct kws_frontend *kws_frontend_new(const char *name, struct kws_error *error);
void kws_frontend_free(struct kws_frontend *frontend);

/* The number of bytes that kws_frontend_compute() writes. */
size_t kws_frontend_get_size(const struct kws_frontend *frontend);

/*
 * @advance is how many samples later this window starts than the one of the previous call, in the
 * same stream, or 0 if the two are unrelated. Shared rows are then computed once, and "micro" keeps
 * its estimate of the noise.
 */
void kws_frontend_compute(struct kws_frontend *frontend, const int16_t window[KWS_WINDOW_SAMPLES],
			  uint64_t advance, int8_t *features);

/*
 * Networks: a model's input to its scores
 */

struct kws_network;

/* Refuses a streaming model. */
struct kws_network *kws_network_new(const struct kws_model *model, struct kws_error *error);
void kws_network_free(struct kws_network *network);

/*
 * Write one score for each class, and return the winner: the lowest class with the highest score.
 * A score s stands for the confidence (s + 128) / 256. Windows that follow each other by a step may
 * take less time than others, but no score depends on an earlier window.
 */
unsigned int kws_network_run(struct kws_network *network, const int8_t *features, int8_t *scores);

/*
 * Conditioners: any PCM to 16 kHz mono S16
 *
 * A conditioner removes a DC offset, follows the channel that carries speech, applies a gain and
 * resamples. Its output does not depend on how the input is cut into buffers. Clean 16 kHz mono
 * S16 passes unchanged.
 */

struct kws_conditioner;

/* S24 is the low three bytes of four, and the fourth is ignored. S24_3 is three bytes. */
enum kws_sample_format {
	KWS_FORMAT_S16_LE,
	KWS_FORMAT_S16_BE,
	KWS_FORMAT_S24_LE,
	KWS_FORMAT_S24_BE,
	KWS_FORMAT_S24_3LE,
	KWS_FORMAT_S24_3BE,
	KWS_FORMAT_S32_LE,
	KWS_FORMAT_S32_BE,
	KWS_FORMAT_FLOAT_LE,
	KWS_FORMAT_FLOAT_BE,
	KWS_FORMAT_S8,
	KWS_FORMAT_U8,
};

#define KWS_MIN_RATE 1000
#define KWS_MAX_RATE 768000
#define KWS_MAX_CHANNELS 64
#define KWS_MAX_GAIN_DB 60

typedef void (*kws_audio_fn)(const int16_t *samples, size_t count, void *userdata);

struct kws_conditioner *kws_conditioner_new(enum kws_sample_format format, unsigned int rate,
					    unsigned int channels, kws_audio_fn on_audio,
					    void *userdata, struct kws_error *error);
void kws_conditioner_free(struct kws_conditioner *conditioner);

/* Channels count from 1. The default, 0, follows the speech. */
int kws_conditioner_set_channel(struct kws_conditioner *conditioner, unsigned int channel,
				struct kws_error *error);
/* The channel that is heard now. */
unsigned int kws_conditioner_get_channel(const struct kws_conditioner *conditioner);
int kws_conditioner_set_gain(struct kws_conditioner *conditioner, double decibels,
			     struct kws_error *error);

/*
 * Hand on interleaved frames with all of the input's channels, in place of mono, for
 * kws_detector_set_channels(). Call it before feeding. If one channel was set, the others are
 * zeros. @reference, unless it is 0, is always kept, gets no gain and is never followed.
 */
int kws_conditioner_keep_channels(struct kws_conditioner *conditioner, unsigned int reference,
				  struct kws_error *error);

/* Take interleaved frames. Audio is handed on in blocks of about 10 ms. */
void kws_conditioner_feed(struct kws_conditioner *conditioner, const void *frames, size_t count);
/* End the stream: hand on what is held back. What is fed next shares no sample with it. */
void kws_conditioner_flush(struct kws_conditioner *conditioner);

/*
 * Sentences: patterns with intents and slots, in the YAML of Home Assistant's hassil
 *
 * Like a model, they never change, may be shared, and must outlive the detectors that have them.
 */

struct kws_sentences;

/* An error names the line. In a language other than English, this runs espeak-ng. */
struct kws_sentences *kws_sentences_open(const char *path, struct kws_error *error);
/* The same for the text of a file, which errors call @name. */
struct kws_sentences *kws_sentences_parse(const char *name, const char *text, size_t size,
					  struct kws_error *error);
void kws_sentences_free(struct kws_sentences *sentences);

enum kws_slot_type {
	KWS_SLOT_TEXT,
	KWS_SLOT_NUMBER,
	KWS_SLOT_BOOLEAN,
};

struct kws_slot {
	const char *name;
	const char *text; /* the value of any type, such as "top", "180" or "true" */
	enum kws_slot_type type;
	double number; /* 0 for text, and 0 or 1 for a boolean */
};

#define KWS_NOT_UNDERSTOOD "not understood"

/*
 * Detectors: a stream of samples to keyword events
 *
 * Each model gives exactly the events that it would give alone, and they come in order of time. If
 * two models have the same keyword, each fires its own event. The exception is "commands" without a
 * verifier, which hears a phrase that was found as silence, and so the "stop" of "hey oven, stop".
 *
 * A windowed model: a window qualifies when its winner is a keyword and reaches that keyword's
 * threshold. An event fires when one keyword has qualified in `debounce` windows in a row. That
 * keyword cannot fire again until it has failed to qualify in `release` windows in a row.
 *
 * With a verifier, the model is only a gate. It opens for half a second when its winner is a
 * keyword, or has a confidence under 0.7. The verifier looks for its keywords in that time, and
 * supplies the settings.
 *
 * A microWakeWord model fires when the mean of its latest scores passes the threshold. It cannot
 * fire again until its score has been under the threshold for 100 rows of features. In the first
 * 1.5 s of a stream, which may have begun during talk, a confidence under 0.85 also needs a pause
 * before or after the word. Such an event may wait 0.8 s.
 *
 * A stream is heard as if silence came before and after it, so a word at its edge is not lost.
 */

struct kws_detector;

enum kws_backend {
	KWS_BACKEND_CPU,
	KWS_BACKEND_APU,
	KWS_BACKEND_APU_LISTEN,
};

/* "cpu", "apu" or "apu-listen"; NULL for any other value. */
const char *kws_backend_get_name(enum kws_backend backend);

/* Valid during the callback. Later versions may append fields. */
struct kws_event {
	const char *keyword;
	double confidence; /* 0 to 1 */
	uint64_t sample;   /* the position in the stream by which the keyword had been said */
	double level; /* of the loudest 100 ms in the second before, in dBFS; NAN without audio */
	enum kws_backend backend; /* what ran the model (not the verifier) */
	const char *model;	  /* the name of the model (not the verifier) */
	uint64_t start;		  /* the keyword was said between this position and @sample */
	unsigned int channel;	  /* on which it was heard, from 1 */

	/* NULL unless this answers an utterance. The keyword is then the words that were said. */
	const struct kws_sentences *sentences;
	const char *intent; /* NULL if the keyword is KWS_NOT_UNDERSTOOD */
	const struct kws_slot *slots;
	unsigned int slot_count;
};

typedef void (*kws_event_fn)(const struct kws_event *event, void *userdata);

/* With a @model of NULL the detector has none yet. Otherwise as kws_detector_add_model(). */
struct kws_detector *kws_detector_new(const struct kws_model *model,
				      const struct kws_model *verifier, kws_event_fn on_event,
				      void *userdata, struct kws_error *error);
void kws_detector_free(struct kws_detector *detector);

/*
 * Listen with @model too, from now on, with its card's thresholds, debounce and release. @verifier
 * may be NULL. Otherwise both must be windowed, and @model must have each of the verifier's
 * keywords. After a failure the detector is as it was.
 *
 * A taught word joins the phrases, below: it needs their model, competes with them, has their kind
 * of confidence and gives no scores. Its first detector takes a moment to work it out.
 */
int kws_detector_add_model(struct kws_detector *detector, const struct kws_model *model,
			   const struct kws_model *verifier, struct kws_error *error);

/*
 * Listen for a phrase too, from now on. It is English, unless it starts with a code such as "[de]";
 * espeak-ng is then run for its sounds.
 * @phrase is text, such as "hey oven", or text with
 * its sounds in ARPAbet, such as "mycroft=M AY K R AO F T"; a '|' parts several pronunciations. Its
 * events have the text as their keyword. Adding the same phrase again changes nothing.
 *
 * The first phrase adds the model "phonemes", unless the detector has a phoneme model. Detectors
 * share its megabyte of weights if each gets it through kws_detector_add_model().
 *
 * A phrase's confidence says how rarely talk would match it so well by chance: once in 4 hours at
 * 0.5, in 40 hours at 0.6, and 2.5 times an hour at 0.4. A crowd, music and noise match no more
 * often, and it is under 0.5 unless every word was heard. It does not depend on the threshold,
 * which is 0.5 at first. Of phrases that match the same sound, only one that explains it clearly
 * best fires.
 *
 * A phrase may be too short to be told from other talk. If one of the detector's models has it as a
 * keyword, nothing is added. If "commands" has it, such as "yes", that model listens for it, and
 * for none of its other words. Any other is added with a threshold of 1, so it is off until
 * kws_detector_set_threshold(). kws_detector_check_keyword() tells of that.
 */
int kws_detector_add_phrase(struct kws_detector *detector, const char *phrase,
			    struct kws_error *error);
/*
 * Fails with ERANGE, and a message for the user, if @keyword is a phrase that is off for being too
 * short. NULL checks every keyword.
 */
int kws_detector_check_keyword(const struct kws_detector *detector, const char *keyword,
			       struct kws_error *error);
/* The text is matched without regard to ASCII case. No event of the phrase follows. */
int kws_detector_remove_phrase(struct kws_detector *detector, const char *phrase,
			       struct kws_error *error);

/*
 * Listen for @sentences too, from now on, with the phoneme model as for a phrase. A sentence must
 * be a whole utterance, and gives one event.
 *
 * @after may be NULL, or lists keywords of the detector and then NULL. After each of their events,
 * one utterance is read if it begins within five seconds. If it is no sentence, its event is
 * KWS_NOT_UNDERSTOOD. With no such keyword every utterance is read, and only sentences give events.
 */
int kws_detector_add_sentences(struct kws_detector *detector, const struct kws_sentences *sentences,
			       const char *const *after, struct kws_error *error);
/* No event of theirs follows. */
void kws_detector_remove_sentences(struct kws_detector *detector,
				   const struct kws_sentences *sentences);

/* A doubtful match of a phrase or a model's keyword, with up to four seconds of sound. Valid during
 * the callback. */
struct kws_candidate {
	uint64_t id;
	const char *phrase;
	const int16_t *samples;
	size_t count;
	/*
	 * What the sound may be, as lines of plain words. The first is the phrase as it was read,
	 * such as "rock and roll" for "Rock & Roll". Any others are its opposites, and keywords
	 * like it.
	 */
	const char *readings;
	bool stands_out;      /* it follows a long pause, or is louder than the sound before it */
	const char *language; /* of the readings, such as "en" */
	/* The readings are those of a sentence, and the answer is for kws_detector_choose(). */
	bool is_choice;
	bool is_short; /* a typed phrase with so few sounds that many words are like it */
};

/* Return true if kws_detector_confirm() will be called for it, which the callback may do itself. */
typedef bool (*kws_candidate_fn)(const struct kws_candidate *candidate, void *userdata);

/*
 * Have doubtful matches judged by @on_candidate, or by nothing if it is NULL. Weaker matches are
 * then tried too, so fewer words are missed: those of phrases, and the near misses of a model's
 * keywords of more than one syllable. Later events wait for the answer, to stay in order.
 */
int kws_detector_set_confirmer(struct kws_detector *detector, kws_candidate_fn on_candidate,
			       void *userdata, struct kws_error *error);
/*
 * @score says how much a recogniser favours the phrase over anything else that the sound may be.
 * Above 0 it raises a phrase's confidence, which must then reach the threshold, and below 0 it
 * lowers it; 1.5 counts as a match ten times rarer. A model's near miss fires at 8 or more, with
 * its own confidence. With NAN, for no answer, the match is judged as it would be without a
 * confirmer.
 */
void kws_detector_confirm(struct kws_detector *detector, uint64_t id, double score);
/*
 * Answer a choice with the natural logarithm of each reading's likelihood, where 0 is that of the
 * recogniser's own transcript. Their differences choose the reading, and its own value says how
 * well it must fit the sound, so that should not fall with a sentence's length. With a @count of 0,
 * or with kws_detector_confirm(), the sentence is judged as it would be without a confirmer.
 */
void kws_detector_choose(struct kws_detector *detector, uint64_t id, const double *likelihoods,
			 unsigned int count);
/* Whether a candidate waits for its score, and so an event may come without more audio. */
bool kws_detector_is_waiting(const struct kws_detector *detector);
/* Judge every waiting candidate now, as if its score were NAN. */
void kws_detector_stop_waiting(struct kws_detector *detector);

/*
 * End the stream, and take frames of @count interleaved channels from now on. Each channel is
 * judged, and a word that several hear gives one event. Channels that are equal, or zeros, cost no
 * more than one; memory for another is taken when it first differs. Only one channel's windows go
 * to an APU, and an observer sees those of all.
 *
 * @reference, unless it is 0, is the channel, from 1, that carries what the device plays. Its echo
 * is cancelled in the others, and a keyword that it holds itself gives no event. For that, events
 * wait 0.3 s while it plays. After a failure the detector has the channels that it had.
 */
int kws_detector_set_channels(struct kws_detector *detector, unsigned int count,
			      unsigned int reference, struct kws_error *error);
/*
 * By how many decibels cancelling has made the latest 5 s of playback quieter, on the channel where
 * it did best. NAN until this stream has had so much playback.
 */
double kws_detector_get_echo_reduction(const struct kws_detector *detector);

/* @count samples of each channel. Equal ones may share a pointer; NULL stands for zeros. */
typedef void (*kws_channels_fn)(const int16_t *const *channels, unsigned int channel_count,
				size_t count, void *userdata);

/*
 * Show @on_audio, which may be NULL, the audio as the models hear it, before its events: without
 * the echo, and with zeros for the reference.
 */
void kws_detector_set_audio_observer(struct kws_detector *detector, kws_channels_fn on_audio,
				     void *userdata);

/*
 * Take @count frames at 16 kHz, which are mono unless kws_detector_set_channels() said otherwise.
 * Events do not depend on how the stream is cut into buffers.
 */
void kws_detector_feed(struct kws_detector *detector, const int16_t *samples, size_t count);

/*
 * End the stream, and fire the events of its last moments. Windows that still wait for the APU are
 * judged on the CPU. What is fed next is another stream: its positions go on, but no model
 * remembers anything of this one.
 */
void kws_detector_finish(struct kws_detector *detector);
/* As kws_detector_finish(), and the next stream's first sample has position @sample. */
void kws_detector_restart(struct kws_detector *detector, uint64_t sample);

/* The keywords that can fire at the present thresholds, each once; NULL past the last. */
const char *kws_detector_get_keyword(const struct kws_detector *detector, unsigned int index);

/*
 * @keyword is matched without regard to ASCII case, in every model that has it, and NULL sets every
 * keyword. @threshold is from 0 to 1, and 1 turns a keyword off.
 */
int kws_detector_set_threshold(struct kws_detector *detector, const char *keyword, double threshold,
			       struct kws_error *error);
/* That of the first model with this keyword; negative if none has it. */
double kws_detector_get_threshold(const struct kws_detector *detector, const char *keyword);
/*
 * These two set every windowed model, and the first also every openWakeWord head. A release is from
 * 1 to 255 windows. A debounce is from 1 to 5, since a word does not stay in view for longer.
 */
int kws_detector_set_debounce(struct kws_detector *detector, unsigned int windows,
			      struct kws_error *error);
int kws_detector_set_release(struct kws_detector *detector, unsigned int windows,
			     struct kws_error *error);
/* Whether windows of silence or steady noise are passed over. They are by default. */
void kws_detector_set_skip(struct kws_detector *detector, bool skip);
/*
 * Whether a gate runs while no APU is attached for it. It does by default. If not, its verifier
 * then judges every window, which misses fewer words.
 */
void kws_detector_set_cpu_gate(struct kws_detector *detector, bool gate);

/* What one run of a model gave. Valid during the callback. Later versions may append fields. */
struct kws_scores {
	unsigned int model; /* counted from 0, in the order of adding */
	/* Samples of this stream that the model had heard, with any silence after its end. */
	uint64_t position;
	const int8_t *values; /* as from kws_network_run(); the verifier's, if there is one */
	unsigned int count;   /* an openWakeWord head adds a finer byte for each class */
	enum kws_backend backend;
	bool gate_shut; /* the verifier ran only for the observer, and nothing can fire */
};

typedef void (*kws_scores_fn)(const struct kws_scores *scores, void *userdata);

/* Show all scores to @on_scores, which may be NULL. Observing changes no event. */
void kws_detector_set_observer(struct kws_detector *detector, kws_scores_fn on_scores,
			       void *userdata);
/*
 * End the stream, and decide again, with the present settings, on what an observer saw of one
 * stream and one @model: @count positions, and the values for each, one after another. It is far
 * quicker than feeding the audio again. Events count their samples from 0, and have no level.
 * Without the audio, the start of the stream counts as a pause, no taught word is heard, and faint
 * talk spoils a sentence.
 */
int kws_detector_replay(struct kws_detector *detector, unsigned int model,
			const uint64_t *positions, const int8_t *values, size_t count,
			struct kws_error *error);

/* Sums over the models. A run of a streaming model counts as a window. */
enum kws_counter {
	KWS_COUNTER_WINDOWS,
	KWS_COUNTER_SKIPPED,  /* windows that could hold no word */
	KWS_COUNTER_CPU,      /* windows that the model judged on the CPU */
	KWS_COUNTER_APU,      /* and on the APU */
	KWS_COUNTER_VERIFIED, /* windows that the verifier judged */
	KWS_COUNTER_EVENTS,
};

/* A total since the detector was made. */
uint64_t kws_detector_get_counter(const struct kws_detector *detector, enum kws_counter counter);

/*
 * Send windows to an APU, such as "/dev/apu0", and return a descriptor to poll for input, which
 * the detector owns. Feeding never blocks. The CPU judges each window that the APU fails, is late
 * with or has no room for, so the events are the same with and without it. The APU serves the first
 * model that fits it, and the others stay on the CPU.
 */
int kws_detector_attach_apu(struct kws_detector *detector, const char *path,
			    struct kws_error *error);
/* Judge the waiting windows on the CPU, and close the descriptor. */
void kws_detector_detach_apu(struct kws_detector *detector);
/*
 * Take the APU's results; call it when the descriptor polls ready and after feeding. With @wait,
 * block until no window is waiting. Fails once if the APU has failed a job, gone or stopped
 * answering since the last call. No window is lost by that, and the APU stays attached.
 */
int kws_detector_dispatch(struct kws_detector *detector, bool wait, struct kws_error *error);

/*
 * Configurations: the settings of kwsd.conf(5)
 */

struct kws_config;

/* It has every default. */
struct kws_config *kws_config_new(struct kws_error *error);
void kws_config_free(struct kws_config *config);

int kws_config_read(struct kws_config *config, const char *path, struct kws_error *error);
/*
 * Override one key, as the flag of that name does. The error does not name the key.
 *
 * "language" applies to the keywords that are set after it, and to the phrases that are rated.
 * "model" and "keyword" take one item a call, and their first call replaces the list of a file.
 * "threshold" also takes "KEYWORD=VALUE". "confirmer-program" is the path of kwsd-confirmer, which
 * is otherwise looked for beside the running program and then in PATH.
 */
int kws_config_set(struct kws_config *config, const char *key, const char *value,
		   struct kws_error *error);

/*
 * Runtimes: a configuration to detectors
 *
 * A runtime holds one copy of each model, and runs kwsd-confirmer(8) as a child process while one
 * of its detectors has a keyword to confirm. It must outlive its detectors. They share the
 * confirmer, so the runtime and all of them together serve one thread at a time.
 */

struct kws_runtime;

enum kws_pace {
	/* Feeding waits for the confirmer, so events do not depend on the machine's speed. */
	KWS_PACE_RECORDED,
	/*
	 * Feeding never waits, and kws_runtime_dispatch() gives the events that needed a score.
	 * The confirmer is asked only what it can answer within KWS_LIVE_TIMEOUT_MS, and the
	 * detector that it served longest ago comes first. Any other match is judged at once.
	 */
	KWS_PACE_LIVE,
};

#define KWS_LIVE_TIMEOUT_MS 1500

/* Load the models of @config. The runtime owns @config from this call on, even if it fails. */
struct kws_runtime *kws_runtime_new(struct kws_config *config, enum kws_pace pace,
				    struct kws_error *error);
void kws_runtime_free(struct kws_runtime *runtime);

/*
 * A detector with the configured models, phrases and thresholds, and the runtime's confirmer. It
 * runs on the CPU until kws_detector_attach_apu(). A phrase that is too short fails with ERANGE,
 * unless it came from a file, and is then only off. At the recorded pace, this includes
 * kws_runtime_wait().
 */
struct kws_detector *kws_runtime_new_detector(struct kws_runtime *runtime, kws_event_fn on_event,
					      void *userdata, struct kws_error *error);
/*
 * A conditioner with the configured gain, channel and reference, which feeds @detector. This calls
 * kws_detector_set_channels().
 */
struct kws_conditioner *kws_runtime_new_conditioner(const struct kws_runtime *runtime,
						    struct kws_detector *detector,
						    enum kws_sample_format format,
						    unsigned int rate, unsigned int channels,
						    struct kws_error *error);

/* At the live pace, poll this for input. It never changes, and the runtime owns it. */
int kws_runtime_get_fd(const struct kws_runtime *runtime);
/*
 * Deliver the confirmer's answers, and start or stop it as needed. Call it when the descriptor is
 * ready, and after adding or removing phrases. It never blocks. A confirmer that is absent is
 * looked for again by each new detector, and here once in five seconds.
 */
void kws_runtime_dispatch(struct kws_runtime *runtime);
/*
 * Dispatch until the confirmer has loaded its model and no candidate waits. Fails if the confirmer
 * has failed, but not if it is off or absent. The detectors work in either case.
 */
int kws_runtime_wait(struct kws_runtime *runtime, struct kws_error *error);

/* kwsd-confirmer(8) describes each. */
enum kws_confirmer_state {
	KWS_CONFIRMER_IDLE,
	KWS_CONFIRMER_OFF,
	KWS_CONFIRMER_ABSENT,
	KWS_CONFIRMER_STARTING,
	KWS_CONFIRMER_READY,
	KWS_CONFIRMER_SLOW,
	KWS_CONFIRMER_FAILED,
};

/* Later versions may append fields. */
struct kws_confirmer_status {
	enum kws_confirmer_state state;
	const char *state_name; /* such as "ready" */
	const char *detail;	/* one line: the model and its folder, or what is wrong */
	/* Totals of the candidates that got a score, and of those that had to do without. */
	uint64_t scored, unscored;
};

/* It belongs to the runtime, which keeps it up to date. */
const struct kws_confirmer_status *kws_runtime_get_confirmer(const struct kws_runtime *runtime);

/* How a phrase is said, and how well it would serve. Later versions may append fields. */
struct kws_rating {
	const char *keyword;
	const char *const *phonemes; /* each pronunciation in ARPAbet, and then NULL */
	const char *quality; /* "good", "fair", "too common", "too short" or "not English" */
	const char *advice;  /* empty for a good one */
	/* The usual one or, if it is too short, the highest at which it is heard in a sentence. */
	double threshold;
	double false_an_hour;	   /* false events in an hour of talk, at that threshold */
	unsigned int said_an_hour; /* how often talk holds the phrase itself */
};

/* @phrase is as for kws_detector_add_phrase(). The caller frees the rating. */
struct kws_rating *kws_runtime_rate_phrase(struct kws_runtime *runtime, const char *phrase,
					   struct kws_error *error);
void kws_rating_free(struct kws_rating *rating);
/* Whether two phrases differ in so few sounds that noise confuses them. */
bool kws_rating_collides(const struct kws_rating *rating, const struct kws_rating *other);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
