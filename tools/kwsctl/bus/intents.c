// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "intents.h"

#include <string.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

_Static_assert(KWS_MAX_WAKE_WORDS == 8, "intents_send() names each");

bool intents_take_option(struct intents *self, const struct command *command, int option,
			 const char *value)
{
	if (option == 'S' && !self->file)
		self->file = value;
	else if (option == 'A' && self->after_count < ARRAY_SIZE(self->after))
		self->after[self->after_count++] = value;
	else if (option == 'I' && self->name_count < ARRAY_SIZE(self->names))
		self->names[self->name_count++] = value;
	else if (strchr("SAI", option))
		exit(command_misused(command,
				     "the limits are one --sentences, %d --after and %d --intent",
				     KWS_MAX_WAKE_WORDS, MAX_INTENTS));
	else
		return false;
	return true;
}

bool intents_are_wanted(const struct intents *self)
{
	return self->file || self->name_count;
}

/* The file is parsed here too, so that a mistake is reported with its name, and at once. */
int intents_read(const struct intents *self, char **text, struct kws_error *error)
{
	struct kws_sentences *sentences;
	uint8_t *data;
	size_t size;
	int r;

	if (!self->file && self->after_count)
		return kws_fail(error, EINVAL, "--after needs --sentences");
	if (!self->file)
		return 0;
	r = kws_file_read(self->file, KWS_MAX_SENTENCES_SIZE, &data, &size, error);
	if (r < 0)
		return r;
	*text = (char *)data;
	if (strlen(*text) != size)
		return kws_fail(error, EILSEQ, "%s: it is not UTF-8 text", self->file);
	sentences = kws_sentences_parse(self->file, *text, size, error);
	r = sentences ? 0 : -error->code;
	kws_sentences_free(sentences);
	return r;
}

int intents_send(const struct intents *self, const char *text, sd_bus *bus, struct kws_error *error)
{
	const char *const *after = self->after;
	int r = 0;

	for (size_t i = 0; i < self->after_count && r >= 0; i++)
		r = client_call(bus, "AddKeyword", NULL, error, "s", after[i]);
	if (r < 0 || !text)
		return r;
	return client_call(bus, "SetSentences", NULL, error, "sas", text, (int)self->after_count,
			   after[0], after[1], after[2], after[3], after[4], after[5], after[6],
			   after[7]);
}

bool intents_include(const struct intents *self, const json_t *event, sd_bus *bus)
{
	const char *intent = json_member_text(event, "intent"), *owner = "";

	if (self->file && sd_bus_get_unique_name(bus, &owner) < 0)
		return false;
	if (!intents_are_wanted(self) || strcmp(json_member_text(event, "owner"), owner) != 0)
		return false;
	for (size_t i = 0; i < self->name_count; i++) {
		if (strcmp(self->names[i], "*") == 0 || kws_text_same_name(self->names[i], intent))
			return true;
	}
	return !self->name_count;
}
