// SPDX-License-Identifier: MIT
/*
 * Orders the blocks and adds the jumps between them. A taken jump costs nothing, so the only aim
 * is to need few instructions that do nothing but jump.
 */
#include "tools/dpu-cc/machine/machine.h"

/* What one instruction of IRAM is worth, beside a frequency. */
#define SIZE_WEIGHT 0.02

/* @gain is what is saved if @to comes right after @from. */
struct edge {
	struct block *from, *to;
	double gain;
};

/* Blocks are joined into runs. @other_end is valid at both ends of one. */
struct link {
	struct block *next, *other_end;
	bool has_previous;
};

static bool ends_in(const struct block *block, unsigned int op)
{
	return block->last && block->last->op == op;
}

static bool branches(const struct block *block)
{
	return block->last && block->last->jumps;
}

/* Empty blocks may form an endless loop, hence the limit. */
static struct block *skip_empty(const struct function *f, struct block *block)
{
	for (unsigned int i = 0; i < f->nr_blocks && !block->first && block->nr_successors; i++)
		block = block->successors[0];
	return block;
}

static void drop_branch(struct block *block)
{
	struct insn *start = chain_start(block->last);

	while (block->last != start)
		insn_remove(block->last);
	insn_remove(start);
	block->nr_successors = 1;
}

static void bypass_empty_blocks(struct function *f)
{
	for (struct block *block = f->blocks; block; block = block->next) {
		for (unsigned int i = 0; i < block->nr_successors; i++)
			if (!block->successors[i]->is_entered_by_address)
				block->successors[i] = skip_empty(f, block->successors[i]);
		if (branches(block) && block->successors[0] == block->successors[1])
			drop_branch(block);
	}
}

/* Longer blocks give fusing more to choose from. */
static void merge_sequences(struct function *f)
{
	for (struct block *block = f->blocks; block; block = block->next) {
		while (block->nr_successors == 1 && !block_exit(block)) {
			struct block *next = block->successors[0];

			if (next->predecessors->len != 1 || next->is_entered_by_address)
				break;
			while (next->first) {
				struct insn *insn = next->first;

				insn_remove(insn);
				insn_insert(insn, block, NULL);
			}
			block->successors = next->successors;
			block->nr_successors = next->nr_successors;
			next->nr_successors = 0;
		}
	}
}

static void add_edges(GArray *edges, struct block *block)
{
	struct edge edge = { .from = block, .gain = block->frequency + SIZE_WEIGHT };

	if (!block->nr_successors || ends_in(block, OP_JUMP))
		return;
	if (branches(block)) {
		/* Otherwise the rarer way would take a second jump. */
		edge.gain = MIN(edge_frequency(block, 0), edge_frequency(block, 1)) + SIZE_WEIGHT;
		edge.to = block->successors[1];
		g_array_append_val(edges, edge);
	} else if (find_jump_carrier(block)) {
		edge.gain = 0;
	}
	edge.to = block->successors[0];
	g_array_append_val(edges, edge);
}

/* Among equals, a block with one way in goes first: no other block competes for it. */
static gint by_falling_gain(gconstpointer left, gconstpointer right)
{
	const struct edge *a = left, *b = right;

	if (a->gain != b->gain)
		return a->gain < b->gain ? 1 : -1;
	return (int)a->to->predecessors->len - (int)b->to->predecessors->len;
}

static void join(struct link *links, const struct edge *edge)
{
	struct link *from = &links[edge->from->order], *to = &links[edge->to->order];
	struct block *head = from->other_end, *tail = to->other_end;

	if (from->next || to->has_previous || head == edge->to)
		return;
	from->next = edge->to;
	to->has_previous = true;
	links[head->order].other_end = tail;
	links[tail->order].other_end = head;
}

static void order_blocks(struct function *f)
{
	GArray *edges = g_array_new(false, false, sizeof(struct edge));
	struct link *links = g_new0(struct link, f->nr_blocks);
	struct block **sorted = g_new(struct block *, f->nr_blocks), **end = &f->blocks;

	for (struct block *block = f->blocks; block; block = block->next) {
		sorted[block->order] = block;
		links[block->order].other_end = block;
		add_edges(edges, block);
	}
	g_array_sort(edges, by_falling_gain);
	for (unsigned int i = 0; i < edges->len; i++)
		join(links, &g_array_index(edges, struct edge, i));
	for (unsigned int i = 0; i < f->nr_blocks; i++) {
		if (links[i].has_previous)
			continue;
		for (struct block *block = sorted[i]; block; block = links[block->order].next) {
			*end = block;
			end = &block->next;
		}
	}
	*end = NULL;
	g_array_unref(edges);
	g_free(sorted);
	g_free(links);
}

static void add_jump(struct block *block, struct block *to)
{
	struct insn *jump = insn_new(OP_JUMP);

	if (block->last)
		jump->location = block->last->location;
	insn_source(jump, (struct operand){ .symbol = to->label });
	insn_insert(jump, block, NULL);
}

static void finish_branch(struct block *block)
{
	struct block *taken = block->successors[0], *other = block->successors[1];

	if (taken == block->next ||
	    (other != block->next && edge_frequency(block, 1) > edge_frequency(block, 0))) {
		block->last->condition = opposite_condition(block->last->condition);
		block->successors[0] = other;
		block->successors[1] = taken;
	}
	if (block->successors[1] != block->next)
		add_jump(block, block->successors[1]);
}

static void finish_block(struct block *block)
{
	struct insn *carrier;

	if (branches(block)) {
		finish_branch(block);
		return;
	}
	if (!block->nr_successors || ends_in(block, OP_JUMP) || block->successors[0] == block->next)
		return;
	carrier = find_jump_carrier(block);
	if (!carrier) {
		add_jump(block, block->successors[0]);
		return;
	}
	insn_remove(carrier);
	insn_insert(carrier, block, NULL);
	carrier->condition = DPU_CC_TRUE;
	carrier->jumps = true;
}

void lay_out_blocks(struct function *f)
{
	bypass_empty_blocks(f);
	analyze_flow(f);
	merge_sequences(f);
	analyze_flow(f);
	combine_instructions(f);
	for (struct block *block = f->blocks; block; block = block->next)
		fuse_comparison(block);
	order_blocks(f);
	for (struct block *block = f->blocks; block; block = block->next)
		finish_block(block);
}
