/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Names as other services write them. Two names mean the same if their keys are equal. */
#ifndef WYOMING_NAMES_H
#define WYOMING_NAMES_H

#define NAME_SIZE 512

/* Letter case does not count, and _ is a space. A name that is too long has the key "". */
void name_make_key(char key[NAME_SIZE], const char *name);
/* Nor do a version and punctuation, and "ok" is "okay": "ok_nabu_v0.1" is "Okay, Nabu!". */
void name_make_loose_key(char key[NAME_SIZE], const char *name);

/* "hey GERTY" becomes "Hey Gerty". */
void name_capitalise(char out[NAME_SIZE], const char *name);

#endif
