/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where the daemon's sound comes from. Each kind of source fills in one struct source_kind. */
#ifndef KWSD_SOURCE_H
#define KWSD_SOURCE_H

#include <systemd/sd-event.h>

#include "runtime/config.h"
#include "source/health.h"
#include "status.h"
#include "uapi/retrosoc_apu.h"

struct source_settings {
	const struct source_kind *kind;
	struct kws_audio_config audio;	/* for source_capture */
	struct retrosoc_apu_listen apu; /* for source_apu_listen */
};

/* Why the next audio will not continue the last. */
enum source_gap {
	GAP_END,   /* a file or FIFO has ended, and nothing was lost */
	GAP_LOSS,  /* the device has overrun or failed */
	GAP_STALE, /* likewise, and what came before is too old to act on */
};

struct source_hooks {
	/* The same status may come again. */
	void (*on_status)(const struct source_status *status, void *userdata);
	/* The audio that follows has @count channels. */
	int (*on_channels)(unsigned int count, void *userdata, struct kws_error *error);
	/* Frames at 16 kHz, and the channel that sounds most like speech. */
	void (*on_audio)(const int16_t *frames, size_t count, unsigned int liveliest,
			 void *userdata);
	/* No more audio follows for now. */
	void (*on_idle)(void *userdata);
	void (*on_gap)(enum source_gap gap, void *userdata);
	/* The device cannot meet @config. Returns whether that has been replaced. */
	bool (*on_refusal)(struct kws_audio_config *config, const struct kws_error *error,
			   void *userdata);
	/* A source that hands on no audio has heard the class @index itself. */
	void (*on_hit)(unsigned int index, double confidence, uint64_t sample, void *userdata);
};

struct source_owner {
	sd_event *loop;
	const struct source_hooks *hooks;
	void *userdata;
	struct health *health;
};

/*
 * No function here blocks past its @deadline, whatever the device does. @source is what open()
 * returned. The last two are NULL in a kind that hands on no audio.
 */
struct source_kind {
	/*
	 * Settings that the device refuses are an error, unless @patient asks to wait for that to
	 * change. Any other trouble is waited out, and shows in the status.
	 */
	void *(*open)(const struct source_settings *settings, const struct source_owner *owner,
		      bool patient, uint64_t deadline, struct kws_error *error);
	void (*close)(void *source, uint64_t deadline);
	/* Hand on whatever has been read from the device already. */
	void (*catch_up)(void *source);
	/* When the sample at position @sample was captured. */
	uint64_t (*get_time)(const void *source, uint64_t sample);
};

/* An ALSA device, or a file or FIFO that ALSA's configuration names. */
extern const struct source_kind source_capture;
/* The APU hears I2S by itself, and kwsd only passes its hits on. */
extern const struct source_kind source_apu_listen;

#endif
