/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What goes into HTML and SVG from outside. */
#ifndef TOOL_MARKUP_H
#define TOOL_MARKUP_H

#include <stdio.h>

/* Any bytes, such as a path, as the text of an element or an attribute. */
void markup_put_text(FILE *out, const char *text);
/* A data: URL. */
void markup_put_data(FILE *out, const char *media_type, const void *data, size_t size);

#endif
