/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeps PulseAudio from moving kwsd to another microphone when a named source goes away. */
#ifndef KWSD_PULSE_H
#define KWSD_PULSE_H

/*
 * It stands in for libpulse's function of this name, which ALSA's plugin calls, and passes the call
 * on. The pointers are a pa_stream and a pa_buffer_attr.
 */
int pa_stream_connect_record(void *stream, const char *source, const void *attributes, int flags);

#endif
