// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The server moves a stream whose source vanishes, unless the stream was connected with the flag
 * PA_STREAM_DONT_MOVE. ALSA's plugin has no setting for that flag, and does not report a move.
 * Watching from a second connection would notice it only after the other room had been heard. So
 * the program exports this one function, and the dynamic linker binds the plugin's call to it.
 *
 * With the flag the server ends the stream, and kwsd reports the source as absent.
 */
#include "source/pulse.h"

#include <dlfcn.h>
#include <stddef.h>

/* From libpulse's stable ABI. kwsd needs neither its headers nor the library. */
#define PA_STREAM_DONT_MOVE 0x0200
#define PA_ERR_NOTSUPPORTED 19

int pa_stream_connect_record(void *stream, const char *source, const void *attributes, int flags)
{
	/* The plugin has loaded it, but out of the reach of RTLD_NEXT. */
	void *library = dlopen("libpulse.so.0", RTLD_LAZY | RTLD_NOLOAD);
	typeof(pa_stream_connect_record) *connect_record;
	int r = -PA_ERR_NOTSUPPORTED;

	if (!library)
		return r;
	/* A name such as @DEFAULT_SOURCE@ asks for whichever source has that role. */
	if (source && source[0] && source[0] != '@')
		flags |= PA_STREAM_DONT_MOVE;
	connect_record = dlsym(library, "pa_stream_connect_record");
	if (connect_record)
		r = connect_record(stream, source, attributes, flags);
	dlclose(library);
	return r;
}
