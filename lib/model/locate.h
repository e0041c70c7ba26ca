/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds a model's file by the name that a user gave. docs/models.md lists the folders. */
#ifndef KWS_MODEL_LOCATE_H
#define KWS_MODEL_LOCATE_H

#include <limits.h>

#include "kws.h"

/* Folders, with colons between, that are searched before the usual ones. */
#define KWS_MODEL_PATH_VARIABLE "KWS_MODEL_PATH"

/* A name with a slash, or of a file in the working folder, is its own @path. */
int kws_model_locate(const char *name, char path[PATH_MAX], struct kws_error *error);

/* The @path in the user's own folder at which a taught word is found by @name. */
int kws_model_place_taught(const char *name, char path[PATH_MAX], struct kws_error *error);

#define KWS_EMBEDDING_FILE "embedding_model.tflite"

/* The embedding beside the file of a @head, or else the first in the folders of models. */
int kws_model_locate_embedding(const char *head, char path[PATH_MAX], struct kws_error *error);

#endif
