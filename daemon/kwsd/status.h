/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A snapshot of the daemon: all that the bus and the log ever see of it. */
#ifndef KWSD_STATUS_H
#define KWSD_STATUS_H

#include "keyword/keywords.h"
#include "runtime/config.h"

/* The State property; daemon/dbus/org.kwsd.Spotter1.xml describes each. */
enum state {
	STATE_LISTENING,
	STATE_PAUSED,
	STATE_SILENT,
	STATE_ABSENT,
	STATE_BUSY,
	STATE_DENIED,
	STATE_UNREACHABLE,
	STATE_STALLED,
	STATE_FAILED,
};

struct source_status {
	enum state state;
	char device[KWS_DEVICE_SIZE], format[48]; /* empty while it is closed */
	char problem[1024], advice[768];	  /* empty while all is well */
};

/* The XML describes these too, under GetCounters. */
struct recent_counters {
	uint64_t samples, peak, audible_samples;
	uint64_t clipped_samples, overdriven_samples, lost_samples;
};

struct audio_counters {
	uint64_t samples, lost_samples, clipped_samples, peak;
	uint64_t overruns, reopens;
	uint64_t channel, stated_rate, measured_rate;
	struct recent_counters recent;
};

struct status_sentences {
	const struct kws_sentences *sentences;
	char *const *after; /* ends with NULL */
	const char *owner;  /* the client, or "" for the configuration */
};

#define STATUS_MAX_WARNINGS 8

/* What it points to belongs to the daemon, and is valid until the event loop's next turn. */
struct status {
	struct source_status source;
	enum kws_backend backend;
	const char *backend_reason;
	const char *models[KWS_MAX_MODELS + 1]; /* ends with NULL, as does the next */
	const char *warnings[STATUS_MAX_WARNINGS + 1];
	const char *verifier;
	char short_phrases[sizeof(struct kws_error) + 64]; /* one of the warnings, or empty */
	/* The configured keywords are public, but those that clients added are not. */
	struct kws_keywords keywords, client_keywords;
	struct status_sentences sentences[KWS_MAX_SENTENCES];
	unsigned int sentences_count;
	const struct kws_confirmer_status *confirmer;
	unsigned int audio_readers, event_readers; /* all, and those that started at an event */

	struct audio_counters audio;
	unsigned int reference_channel;	      /* 0 if there is none */
	double echo_reduction;		      /* in dB, or NAN */
	uint64_t windows[KWS_COUNTER_EVENTS]; /* by enum kws_counter, over all reloads */
	uint64_t events, apu_failures, slow_readers;
};

/* Groups of the status that change together. */
enum status_change {
	CHANGED_STATE,
	CHANGED_BACKEND,
	CHANGED_THRESHOLDS,
	CHANGED_SETTINGS,
	CHANGED_WARNINGS,
	CHANGED_READERS,
	CHANGED_EVENT_READERS,
	CHANGED_PHRASES,
};

const char *state_get_name(enum state state);
void source_status_set(struct source_status *status, enum state state, const char *problem,
		       const char *advice);
bool source_status_equal(const struct source_status *a, const struct source_status *b);
/* @warning is not copied. */
void status_warn(struct status *status, const char *warning);

#endif
