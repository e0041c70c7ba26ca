// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The texts that were forced on the audio form a tree, whose trunk is the prompt. A node is one row
 * of the state, and attends to its ancestors only. All new nodes are computed in one pass, so the
 * weights are read once, and texts that begin alike share the work.
 */
#include "daemon/confirmer/whisper/decoder.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

/* Logits are made so many tokens at a time, and never all held. */
#define TOKEN_BLOCK LEAST_HIDDEN

_Static_assert(MAX_PROMPT_TOKENS + MAX_FORCED_TOKENS <= MAX_ROWS,
	       "the text must fit the buffers of the audio");

struct node {
	unsigned int token, position;
	size_t parent;
	/* Of the logits of what follows. */
	float best;
	double log_sum;
};

/* Each has a row for each position of the audio, or for each node. */
enum plane {
	HEARD_KEYS,
	HEARD_VALUES,
	OWN_KEYS,
	OWN_VALUES,
	PLANES_A_LAYER,
};

struct decoder {
	struct workspace *workspace;
	size_t heard_positions, sparse;

	/* The tree, and what it holds for. */
	struct node nodes[MAX_ROWS];
	size_t count;
	unsigned int language;
	bool has_numeral;

	float planes[]; /* those of each layer, and then the nodes' last states */
};

struct decoder *decoder_new(struct workspace *workspace, struct kws_error *error)
{
	const size_t planes = PLANES_A_LAYER * workspace->whisper->decoder.depth + 1;
	const size_t floats = planes * MAX_ROWS * KWS_WHOLE_CHUNKS(workspace->whisper->width);
	struct decoder *decoder = kws_alloc(1, sizeof(*decoder) + floats * sizeof(float), error);

	if (decoder)
		decoder->workspace = workspace;
	return decoder;
}

static struct matrix get_plane(struct decoder *decoder, size_t layer, enum plane plane)
{
	const bool is_heard =
		layer < decoder->workspace->whisper->decoder.depth && plane < OWN_KEYS;
	const struct matrix all = state_at(decoder->workspace, decoder->planes, 0);

	return matrix_rows(all, (layer * PLANES_A_LAYER + plane) * MAX_ROWS,
			   is_heard ? decoder->heard_positions : decoder->count);
}

static struct matrix get_last_states(struct decoder *decoder, size_t first, size_t count)
{
	const size_t depth = decoder->workspace->whisper->decoder.depth;

	return matrix_rows(get_plane(decoder, depth, 0), first, count);
}

void decoder_listen(struct decoder *decoder, struct heard heard)
{
	struct workspace *workspace = decoder->workspace;
	const struct stack *stack = &workspace->whisper->decoder;

	decoder->heard_positions = heard.states.rows;
	decoder->sparse = heard.sparse;
	decoder->count = 0;
	set_input(workspace, heard.states);
	for (size_t i = 0; i < stack->depth; i++) {
		const struct attention *cross = &stack->layers[i].cross;

		dense(workspace, get_plane(decoder, i, HEARD_KEYS).at, &cross->key);
		dense(workspace, get_plane(decoder, i, HEARD_VALUES).at, &cross->value);
	}
}

static size_t find_or_add_child(struct decoder *decoder, size_t parent, unsigned int token)
{
	for (size_t i = parent + 1; i < decoder->count; i++) {
		if (decoder->nodes[i].parent == parent && decoder->nodes[i].token == token)
			return i;
	}
	decoder->nodes[decoder->count] =
		(struct node){ token, decoder->nodes[parent].position + 1, .parent = parent };
	return decoder->count++;
}

/* Returns how many nodes are computed already. That is none, unless the tree suits these texts. */
static size_t prepare_tree(struct decoder *decoder, unsigned int language,
			   const struct spelling *spellings, size_t count)
{
	const struct whisper *whisper = decoder->workspace->whisper;
	bool has_numeral = false;
	size_t tokens = 0;

	for (const struct spelling *spelling = spellings; spelling < spellings + count;
	     spelling++) {
		for (size_t i = 0; i < spelling->length; i++)
			has_numeral |= whisper->is_numeral[spelling->tokens[i]];
		tokens += spelling->length;
	}
	if (decoder->count && decoder->count + tokens <= MAX_ROWS &&
	    language == decoder->language && has_numeral == decoder->has_numeral)
		return decoder->count;

	decoder->language = language;
	decoder->has_numeral = has_numeral;
	decoder->nodes[0] = (struct node){ .token = whisper->prompt[0] };
	decoder->count = 1;
	for (size_t i = 1; i < whisper->prompt_length; i++)
		find_or_add_child(decoder, i - 1, whisper->prompt[i] + (i == 1 ? language : 0));
	return 0;
}

static struct matrix embed(struct decoder *decoder, size_t first)
{
	struct workspace *workspace = decoder->workspace;
	const struct whisper *whisper = workspace->whisper;
	const struct matrix state = state_at(workspace, workspace->state, decoder->count - first);

	for (size_t row = 0; row < state.rows; row++) {
		const struct node *node = &decoder->nodes[first + row];
		const float *position = whisper->decoder.positions + node->position * state.columns;

		whisper->kernels->product->unpack(matrix_row(state, row), &whisper->embeddings,
						  node->token);
		for (size_t i = 0; i < state.columns; i++)
			matrix_row(state, row)[i] += position[i];
	}
	return state;
}

/* For the nodes from @first on. */
static void run_layers(struct decoder *decoder, size_t first)
{
	struct workspace *workspace = decoder->workspace;
	const struct stack *stack = &workspace->whisper->decoder;
	const struct matrix state = embed(decoder, first);
	bool is_hidden[MAX_ROWS][MAX_ROWS];

	for (size_t row = 0; row < state.rows; row++) {
		memset(is_hidden[row], true, decoder->count);
		/* The root is its own parent. */
		for (size_t i = first + row; is_hidden[row][i]; i = decoder->nodes[i].parent)
			is_hidden[row][i] = false;
	}
	for (size_t i = 0; i < stack->depth; i++) {
		const struct layer *layer = &stack->layers[i];
		const struct source own = { get_plane(decoder, i, OWN_KEYS),
					    get_plane(decoder, i, OWN_VALUES), 0, is_hidden };
		const struct source heard = { get_plane(decoder, i, HEARD_KEYS),
					      get_plane(decoder, i, HEARD_VALUES), decoder->sparse,
					      NULL };

		set_normalised_input(workspace, layer->self.norm, state);
		dense(workspace, matrix_row(own.keys, first), &layer->self.key);
		dense(workspace, matrix_row(own.values, first), &layer->self.value);
		attend(workspace, state, &layer->self, stack->heads, &own);
		set_normalised_input(workspace, layer->cross.norm, state);
		attend(workspace, state, &layer->cross, stack->heads, &heard);
		feed_forward(workspace, state, layer);
	}
	normalise(workspace, get_last_states(decoder, first, state.rows).at, stack->norm, state);
}

/* Those of up to @count tokens from @first on, for the workspace's input. */
static struct matrix get_logits(struct decoder *decoder, size_t first, size_t count)
{
	struct workspace *workspace = decoder->workspace;
	const struct whisper *whisper = workspace->whisper;
	struct kws_product embeddings = whisper->embeddings;
	const struct matrix logits = { workspace->hidden, workspace->input.count,
				       MIN(count, embeddings.outputs - first) };

	if (!decoder->has_numeral)
		embeddings.biases = whisper->without_numerals;
	whisper->kernels->product->multiply(logits, false, &embeddings, first, &workspace->input);
	return logits;
}

static double add_logs(double a, double b)
{
	return MAX(a, b) + log1p(exp(-fabs(a - b)));
}

/* For the nodes from @first on. */
static void weigh_all_tokens(struct decoder *decoder, size_t first)
{
	const struct whisper *whisper = decoder->workspace->whisper;

	set_input(decoder->workspace, get_last_states(decoder, first, decoder->count - first));
	for (size_t token = 0; token < whisper->token_count; token += TOKEN_BLOCK) {
		const struct matrix logits = get_logits(decoder, token, TOKEN_BLOCK);

		for (size_t row = 0; row < logits.rows; row++) {
			struct node *node = &decoder->nodes[first + row];
			float best, log_sum = whisper->kernels->floats->add_exponentials(
					    matrix_row(logits, row), logits.columns, &best);

			node->best = token ? MAX(node->best, best) : best;
			node->log_sum = token ? add_logs(node->log_sum, log_sum) : log_sum;
		}
	}
}

static struct prediction predict(struct decoder *decoder, size_t after, unsigned int token)
{
	const struct node *node = &decoder->nodes[after];
	const size_t place = token % KWS_PRODUCT_CHUNK;
	float logit;

	set_input(decoder->workspace, get_last_states(decoder, after, 1));
	logit = get_logits(decoder, token - place, KWS_PRODUCT_CHUNK).at[place];
	return (struct prediction){ logit - node->log_sum, node->best - node->log_sum };
}

void decoder_force(struct decoder *decoder, unsigned int language, const struct spelling *spellings,
		   size_t count, struct prediction predictions[MAX_FORCED_TOKENS])
{
	const size_t prompt = decoder->workspace->whisper->prompt_length - 1;
	const size_t computed = prepare_tree(decoder, language, spellings, count);
	struct {
		size_t after;
		unsigned int token;
	} targets[MAX_FORCED_TOKENS];
	size_t target_count = 0;

	for (const struct spelling *spelling = spellings; spelling < spellings + count;
	     spelling++) {
		size_t node = prompt;

		for (size_t i = 0; i < spelling->length; i++) {
			if (i)
				node = find_or_add_child(decoder, node, spelling->tokens[i - 1]);
			targets[target_count].after = node;
			targets[target_count++].token = spelling->tokens[i];
		}
	}
	if (decoder->count > computed) {
		run_layers(decoder, computed);
		weigh_all_tokens(decoder, MAX(computed, prompt));
	}
	for (size_t i = 0; i < target_count; i++)
		predictions[i] = predict(decoder, targets[i].after, targets[i].token);
}
