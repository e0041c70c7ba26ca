// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/document.h"

#include <jansson.h>
#include <stdarg.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

#define DEEPEST 16
#define MOST_ANCHORS 1000

DEFINE_CLEANUP(yaml_parser_t *, yaml_parser_delete)

/* Counted from 1. */
static unsigned int find_line(const struct kws_document *self, const char *at)
{
	unsigned int line = 1;

	for (const char *before = self->text; before < at; before++)
		line += *before == '\n';
	return line;
}

/* Whether @sign is on the line of the failure, or on the one before. */
static bool is_near(const struct kws_document *self, const char *sign)
{
	const char *start = self->text, *const end = start + self->size;

	for (unsigned int line = 1; line <= self->line && start < end; line++) {
		const char *const stop = memchr(start, '\n', end - start) ?: end - 1;

		if (line + 1 >= self->line && memmem(start, stop + 1 - start, sign, strlen(sign)))
			return true;
		start = stop + 1;
	}
	return false;
}

/* libyaml's own words do not name a cause that cannot be seen. */
static const char *advise(const struct kws_document *self)
{
	if (is_near(self, "\t"))
		return "write spaces in place of tabs";
	if (is_near(self, "\u00a0"))
		return "write plain spaces in place of no-break ones";
	return "check the indentation, and put quotes around a pattern that starts with a bracket";
}

static int refuse_syntax(struct kws_document *self, const yaml_parser_t *parser)
{
	if (parser->error == YAML_MEMORY_ERROR)
		return kws_fail(self->error, ENOMEM, "%m");
	if (parser->error == YAML_READER_ERROR) {
		self->line = find_line(self, self->text + MIN(parser->problem_offset, self->size));
		return kws_fail(self->error, EILSEQ, "it is not text: %s; save it as UTF-8",
				parser->problem);
	}
	self->line = parser->problem_mark.line + 1;
	return kws_fail(self->error, EINVAL, "it is not YAML: %s; %s", parser->problem,
			advise(self));
}

/* libyaml's time grows with the square of the depth and of the anchors, so they are counted first.
 */
static int check_tokens(struct kws_document *self, yaml_parser_t *parser)
{
	int depth = 0, anchors = 0;
	yaml_token_type_t type;

	do {
		yaml_token_t token;

		if (!yaml_parser_scan(parser, &token))
			return refuse_syntax(self, parser);
		type = token.type;
		self->line = token.start_mark.line + 1;
		yaml_token_delete(&token);

		anchors += type == YAML_ANCHOR_TOKEN || type == YAML_TAG_DIRECTIVE_TOKEN;
		if (type == YAML_BLOCK_SEQUENCE_START_TOKEN ||
		    type == YAML_BLOCK_MAPPING_START_TOKEN ||
		    type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN)
			depth++;
		else if (type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_SEQUENCE_END_TOKEN ||
			 type == YAML_FLOW_MAPPING_END_TOKEN)
			depth = MAX(depth - 1, 0);
		if (depth > DEEPEST || anchors > MOST_ANCHORS)
			return kws_fail(self->error, E2BIG,
					"the YAML passes the limit of %d levels or of %d anchors",
					DEEPEST, MOST_ANCHORS);
	} while (type != YAML_STREAM_END_TOKEN);
	self->line = 0;
	return 0;
}

static int load_tree(struct kws_document *self, yaml_parser_t *parser)
{
	yaml_document_t next;
	int r = 0;

	if (!yaml_parser_load(parser, &self->tree) || !yaml_parser_load(parser, &next))
		return refuse_syntax(self, parser);
	if (yaml_document_get_root_node(&next))
		r = kws_document_refuse(self, yaml_document_get_root_node(&next),
					"a second YAML document is not supported");
	yaml_document_delete(&next);
	return r;
}

static int parse(struct kws_document *self,
		 int (*read)(struct kws_document *self, yaml_parser_t *parser))
{
	CLEANUP(yaml_parser_delete) yaml_parser_t *parser = &(yaml_parser_t){ 0 };

	if (!yaml_parser_initialize(parser))
		return kws_fail(self->error, ENOMEM, "%m");
	yaml_parser_set_input_string(parser, (const unsigned char *)self->text, self->size);
	return read(self, parser);
}

static int clean_scalar(struct kws_document *self, yaml_node_t *node)
{
	char *text = (char *)node->data.scalar.value;

	for (char *space = text; (space = strpbrk(space, "\t\r\n"));)
		*space = ' ';
	if (strlen(text) != node->data.scalar.length || !kws_text_is_printable(text))
		return kws_document_refuse(self, node, "the text is not printable UTF-8");
	return 0;
}

static int check_mapping(struct kws_document *self, const yaml_node_t *node)
{
	json_auto_t *seen = json_object();

	for (size_t i = 0; i < kws_node_count(node); i++) {
		const yaml_node_t *key = kws_node_get_key(self, node, i);

		if (key->type != YAML_SCALAR_NODE)
			return kws_document_refuse(self, key, "a key must be text");
		if (json_object_get(seen, kws_node_get_text(key)))
			return kws_document_refuse(self, key, "'%s' is there twice",
						   kws_node_get_text(key));
		if (json_object_set_new(seen, kws_node_get_text(key), json_null()) < 0)
			return kws_fail(self->error, ENOMEM, "%m");
	}
	return 0;
}

int kws_document_load(struct kws_document *self, const char *text, size_t size)
{
	const yaml_document_t *tree = &self->tree;
	int r;

	self->text = text;
	self->size = size;
	r = parse(self, check_tokens);
	if (r == 0)
		r = parse(self, load_tree);
	for (yaml_node_t *node = tree->nodes.start; node < tree->nodes.top && r == 0; node++)
		r = node->type == YAML_SCALAR_NODE ? clean_scalar(self, node) : 0;
	for (yaml_node_t *node = tree->nodes.start; node < tree->nodes.top && r == 0; node++)
		r = node->type == YAML_MAPPING_NODE ? check_mapping(self, node) : 0;
	return r;
}

void kws_document_clear(struct kws_document *self)
{
	yaml_document_delete(&self->tree);
}

int kws_document_refuse(struct kws_document *self, const yaml_node_t *node, const char *format, ...)
{
	char message[sizeof(self->error->message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	self->line = kws_node_get_line(node);
	return kws_fail(self->error, EINVAL, "%s", message);
}

int kws_document_expect(struct kws_document *self, const yaml_node_t *node, yaml_node_type_t type,
			const char *what)
{
	static const char *const forms[] = {
		[YAML_SCALAR_NODE] = "text, in quotes if it starts with a bracket",
		[YAML_SEQUENCE_NODE] = "a list, with '- ' before each item",
		[YAML_MAPPING_NODE] = "lines of 'key: value'",
	};

	if (node->type == type)
		return 0;
	return kws_document_refuse(self, node, "%s must be %s", what, forms[type]);
}

int kws_document_expect_keys(struct kws_document *self, const yaml_node_t *node, const char *what,
			     const char *const *keys)
{
	int r = kws_document_expect(self, node, YAML_MAPPING_NODE, what);

	for (size_t i = 0; i < kws_node_count(node) && r == 0; i++) {
		const yaml_node_t *key = kws_node_get_key(self, node, i);
		const char *const *known = keys;

		while (*known && strcmp(*known, kws_node_get_text(key)) != 0)
			known++;
		if (!*known)
			r = kws_document_refuse(self, key, "'%s' is not supported in %s",
						kws_node_get_text(key), what);
	}
	return r;
}

size_t kws_node_count(const yaml_node_t *node)
{
	if (node && node->type == YAML_SEQUENCE_NODE)
		return node->data.sequence.items.top - node->data.sequence.items.start;
	if (node && node->type == YAML_MAPPING_NODE)
		return node->data.mapping.pairs.top - node->data.mapping.pairs.start;
	return 0;
}

const yaml_node_t *kws_node_get_value(struct kws_document *self, const yaml_node_t *node,
				      size_t index)
{
	if (node->type == YAML_SEQUENCE_NODE)
		return yaml_document_get_node(&self->tree, node->data.sequence.items.start[index]);
	return yaml_document_get_node(&self->tree, node->data.mapping.pairs.start[index].value);
}

const yaml_node_t *kws_node_get_key(struct kws_document *self, const yaml_node_t *mapping,
				    size_t index)
{
	return yaml_document_get_node(&self->tree, mapping->data.mapping.pairs.start[index].key);
}

static bool is_plain(const yaml_node_t *node)
{
	return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

const yaml_node_t *kws_node_find(struct kws_document *self, const yaml_node_t *node,
				 const char *key)
{
	for (size_t i = 0; i < kws_node_count(node) && node->type == YAML_MAPPING_NODE; i++) {
		const yaml_node_t *value = kws_node_get_value(self, node, i);

		if (strcmp(kws_node_get_text(kws_node_get_key(self, node, i)), key) == 0)
			return is_plain(value) && !*kws_node_get_text(value) ? NULL : value;
	}
	return NULL;
}

struct kws_slot kws_node_to_slot(const yaml_node_t *scalar, const char *name)
{
	struct kws_slot slot = { .name = name, .text = kws_node_get_text(scalar) };
	json_auto_t *number = NULL;

	if (!is_plain(scalar))
		return slot;
	if (kws_text_same_name(slot.text, "true") || kws_text_same_name(slot.text, "false")) {
		slot.type = KWS_SLOT_BOOLEAN;
		slot.number = kws_text_same_name(slot.text, "true");
		slot.text = slot.number ? "true" : "false";
		return slot;
	}
	number = json_loads(slot.text, JSON_DECODE_ANY, NULL);
	if (json_is_number(number)) {
		slot.type = KWS_SLOT_NUMBER;
		slot.number = json_number_value(number);
	}
	return slot;
}
