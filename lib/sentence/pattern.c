// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The functions call each other once for each level of brackets, rules and lists, up to DEEPEST. */
#include "sentence/pattern.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"

#define DEEPEST 32
#define MOST_IN_ANY_ORDER 6

static const char openers[] = "([{<", closers[] = ")]}>";

struct span {
	const char *start, *end;
};

static int add_group(struct kws_patterns *self, struct kws_tips *tips, struct span text);

bool kws_is_pattern(const char *text)
{
	return strpbrk(text, openers) || strpbrk(text, closers) || strchr(text, '|');
}

/* The first of @signs in @text that is outside brackets and not escaped, or else its end. */
static const char *find_sign(struct span text, const char *signs)
{
	int depth = 0;

	for (const char *at = text.start; at < text.end; at++) {
		if (*at == '\\' && at + 1 < text.end)
			at++;
		else if (!depth && strchr(signs, *at))
			return at;
		else if (strchr(openers, *at))
			depth++;
		else if (depth && strchr(closers, *at))
			depth--;
	}
	return text.end;
}

static int add_reference(struct kws_patterns *self, struct kws_tips *tips, struct span text,
			 bool is_rule)
{
	char name[KWS_MAX_NAME_BYTES + 1];

	if (text.end - text.start > KWS_MAX_NAME_BYTES)
		return kws_fail(self->builder->error, E2BIG,
				"a name is longer than the limit of %d bytes", KWS_MAX_NAME_BYTES);
	snprintf(name, sizeof(name), "%.*s", (int)(text.end - text.start), text.start);
	return self->add_reference(self, tips, name, is_rule);
}

/* NOLINTBEGIN(misc-no-recursion) */
static int add_optional(struct kws_patterns *self, struct kws_tips *tips, struct span text)
{
	KWS_TIPS(without);
	int r = kws_tips_add(self->builder, without, tips);

	if (r == 0)
		r = add_group(self, tips, text);
	return r < 0 ? r : kws_tips_add(self->builder, tips, without);
}

/* Take the bracket that @text starts with. */
static int add_bracket(struct kws_patterns *self, struct kws_tips *tips, struct span *text)
{
	const char opener = *text->start, closer = closers[strchr(openers, opener) - openers];
	struct span inside = { text->start + 1, text->end };

	inside.end = find_sign(inside, closers);
	if (inside.end == text->end || *inside.end != closer)
		return kws_fail(self->builder->error, EINVAL, "a '%c' lacks its '%c'", opener,
				closer);
	text->start = inside.end + 1;
	if (opener == '(')
		return add_group(self, tips, inside);
	if (opener == '[')
		return add_optional(self, tips, inside);
	return add_reference(self, tips, inside, opener == '<');
}

static int add_sequence(struct kws_patterns *self, struct kws_tips *tips, struct span text)
{
	int r = 0;

	while (text.start < text.end && r == 0) {
		if (strchr(closers, *text.start))
			return kws_fail(self->builder->error, EINVAL, "a '%c' closes nothing",
					*text.start);
		if (strchr(openers, *text.start)) {
			r = add_bracket(self, tips, &text);
			continue;
		}
		if (*text.start == '\\' && text.start + 1 < text.end)
			text.start++;
		r = kws_tips_write(self->builder, tips, text.start++, 1);
	}
	return r;
}

/* Add to @ends where @text leads from @starts. */
static int add_branch(struct kws_patterns *self, struct kws_tips *ends,
		      const struct kws_tips *starts, struct span text)
{
	KWS_TIPS(branch);
	int r = kws_tips_add(self->builder, branch, starts);

	if (r == 0)
		r = add_sequence(self, branch, text);
	return r < 0 ? r : kws_tips_add(self->builder, ends, branch);
}

static int add_alternatives(struct kws_patterns *self, struct kws_tips *tips, struct span text)
{
	KWS_TIPS(starts);
	int r = kws_tips_add(self->builder, starts, tips);

	tips->count = 0;
	while (r == 0) {
		const char *bar = find_sign(text, "|");

		r = add_branch(self, tips, starts, (struct span){ text.start, bar });
		if (bar == text.end)
			break;
		text.start = bar + 1;
	}
	return r;
}

/* There is a node for each set of parts that have been said, and not for each of their orders. */
static int add_in_any_order(struct kws_patterns *self, struct kws_tips *tips,
			    const struct span *parts, unsigned int count)
{
	struct kws_tip after[1 << MOST_IN_ANY_ORDER];
	int r = kws_tips_join(self->builder, tips);

	after[0] = tips->all[0];
	for (unsigned int said = 1; said < 1U << count && r == 0; said++) {
		tips->count = 0;
		for (unsigned int last = 0; last < count && r == 0; last++) {
			const struct kws_tips before = { &after[said & ~(1U << last)], 1, 1 };

			if (said >> last & 1)
				r = add_branch(self, tips, &before, parts[last]);
		}
		if (r == 0)
			r = kws_tips_join(self->builder, tips);
		after[said] = tips->all[0];
	}
	return r;
}

static int add_permutation(struct kws_patterns *self, struct kws_tips *tips, struct span text)
{
	struct span parts[MOST_IN_ANY_ORDER];

	if (find_sign(text, "|") < text.end)
		return kws_fail(self->builder->error, EINVAL,
				"'|' and ';' are not supported in one bracket; write ((a|b);c)");
	for (unsigned int count = 0; count < MOST_IN_ANY_ORDER; count++) {
		parts[count] = (struct span){ text.start, find_sign(text, ";") };
		if (parts[count].end == text.end)
			return add_in_any_order(self, tips, parts, count + 1);
		text.start = parts[count].end + 1;
	}
	return kws_fail(self->builder->error, E2BIG, "more parts in any order than the limit of %d",
			MOST_IN_ANY_ORDER);
}

static int add_group(struct kws_patterns *self, struct kws_tips *tips, struct span text)
{
	int r = kws_builder_spend(self->builder, 1 + text.end - text.start);

	if (r < 0)
		return r;
	if (self->depth == DEEPEST)
		return kws_fail(
			self->builder->error, E2BIG,
			"brackets, rules and lists pass the limit of %d levels; does a rule use itself?",
			DEEPEST);
	self->depth++;
	if (find_sign(text, ";") < text.end)
		r = add_permutation(self, tips, text);
	else
		r = add_alternatives(self, tips, text);
	self->depth--;
	return r;
}
/* NOLINTEND(misc-no-recursion) */

int kws_pattern_add(struct kws_patterns *self, struct kws_tips *tips, const char *text)
{
	struct span span = { text + strspn(text, " "), text + strlen(text) };

	while (span.end > span.start && span.end[-1] == ' ')
		span.end--;
	return add_group(self, tips, span);
}
