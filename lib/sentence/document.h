/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An untrusted YAML file, as a tree. Once it has loaded, each scalar is printable text with plain
 * spaces, and the keys of each mapping are different scalars.
 */
#ifndef KWS_SENTENCE_DOCUMENT_H
#define KWS_SENTENCE_DOCUMENT_H

#include <yaml.h>

#include "kws.h"
#include "util/macros.h"

/* Starts as zeros, but for the error. */
struct kws_document {
	yaml_document_t tree;
	const char *text; /* that was loaded */
	size_t size;
	struct kws_error *error;
	unsigned int line; /* of the failure, or 0 */
};

int kws_document_load(struct kws_document *document, const char *text, size_t size);
void kws_document_clear(struct kws_document *document);

/* Fail with EINVAL, at the line of @node. */
PRINTF(3, 4)
int kws_document_refuse(struct kws_document *document, const yaml_node_t *node, const char *format,
			...);
/* Refuse @node, which is called @what, unless it has this type. */
int kws_document_expect(struct kws_document *document, const yaml_node_t *node,
			yaml_node_type_t type, const char *what);
/* Refuse it unless it is a mapping whose keys are all among @keys, which end with NULL. */
int kws_document_expect_keys(struct kws_document *document, const yaml_node_t *node,
			     const char *what, const char *const *keys);

/* The items of a sequence, or the pairs of a mapping. NULL and a scalar have none. */
size_t kws_node_count(const yaml_node_t *node);
const yaml_node_t *kws_node_get_value(struct kws_document *document, const yaml_node_t *node,
				      size_t index);
const yaml_node_t *kws_node_get_key(struct kws_document *document, const yaml_node_t *mapping,
				    size_t index);
/* NULL if @node is no mapping or lacks @key, or if the value is left empty. */
const yaml_node_t *kws_node_find(struct kws_document *document, const yaml_node_t *node,
				 const char *key);

static inline const char *kws_node_get_text(const yaml_node_t *scalar)
{
	return (const char *)scalar->data.scalar.value;
}

static inline unsigned int kws_node_get_line(const yaml_node_t *node)
{
	return node->start_mark.line + 1;
}

/* @scalar as a slot's value. Without quotes, it may be a number, true or false. */
struct kws_slot kws_node_to_slot(const yaml_node_t *scalar, const char *name);

#endif
