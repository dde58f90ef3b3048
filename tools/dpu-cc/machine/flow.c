// SPDX-License-Identifier: MIT
/* The shape of a function: order, dominators, loops, and a guess at how often each block runs. */
#include "tools/dpu-cc/machine/machine.h"

#define UNVISITED (-1)
#define ROUNDS_OF_A_LOOP 8.0
#define LEAST_FREQUENCY 0.000001

/* Pushes blocks onto the function's list as they are finished, which gives reverse postorder. */
static void visit(struct function *f, struct block *block)
{
	block->order = 0;
	for (unsigned int i = block->nr_successors; i--;)
		if (block->successors[i]->order == UNVISITED)
			visit(f, block->successors[i]);
	if (!f->blocks)
		f->last_block = block;
	block->next = f->blocks;
	f->blocks = block;
}

static struct block **sort_blocks(struct function *f)
{
	struct block **sorted = g_new(struct block *, f->nr_blocks);
	struct block *entry = f->blocks;

	for (struct block *block = entry; block; block = block->next) {
		block->order = UNVISITED;
		block->dominator = NULL;
		block->loop = NULL;
		block->outer_loop = NULL;
		block->frequency = 0;
		g_ptr_array_set_size(block->predecessors, 0);
	}
	f->blocks = NULL;
	f->nr_blocks = 0;
	visit(f, entry);
	for (struct block *block = entry; block; block = block->next) {
		block->order = f->nr_blocks++;
		sorted[block->order] = block;
		for (unsigned int i = 0; i < block->nr_successors; i++)
			g_ptr_array_add(block->successors[i]->predecessors, block);
	}
	return sorted;
}

static struct block *common_dominator(struct block *a, struct block *b)
{
	while (a != b) {
		if (a->order > b->order)
			a = a->dominator;
		else
			b = b->dominator;
	}
	return a;
}

static void find_dominators(struct function *f)
{
	bool changed;

	do {
		changed = false;
		for (struct block *block = f->blocks->next; block; block = block->next) {
			struct block *found = NULL;

			for (unsigned int i = 0; i < block->predecessors->len; i++) {
				struct block *from = block->predecessors->pdata[i];

				if (from->dominator || from == f->blocks)
					found = found ? common_dominator(found, from) : from;
			}
			changed |= found != block->dominator;
			block->dominator = found;
		}
	} while (changed);
}

bool dominates(const struct block *dominator, const struct block *block)
{
	while (block->order > dominator->order)
		block = block->dominator;
	return block == dominator;
}

bool is_in_loop(const struct block *block, const struct block *header)
{
	for (const struct block *loop = block->loop; loop; loop = loop->outer_loop)
		if (loop == header)
			return true;
	return false;
}

/* Adds @block, and all that lead to it, to a loop whose inner loops are known. */
static void add_to_loop(struct block *header, struct block *block)
{
	if (is_in_loop(block, header))
		return;
	if (block->loop) {
		for (block = block->loop; block->outer_loop;)
			block = block->outer_loop;
		block->outer_loop = header;
	} else {
		block->loop = header;
	}
	for (unsigned int i = 0; i < block->predecessors->len; i++)
		add_to_loop(header, block->predecessors->pdata[i]);
}

static void find_loop(struct block *header)
{
	for (unsigned int i = 0; i < header->predecessors->len; i++) {
		struct block *latch = header->predecessors->pdata[i];

		if (dominates(header, latch)) {
			header->loop = header;
			add_to_loop(header, latch);
		}
	}
}

static double edge_weight(const struct block *from, const struct block *to)
{
	if (!to->nr_successors && to->last && to->last->op != OP_RETURN)
		return 0.001;
	return from->loop && !is_in_loop(to, from->loop) ? 1 : ROUNDS_OF_A_LOOP - 1;
}

static double total_weight(const struct block *block)
{
	double total = 0;

	for (unsigned int i = 0; i < block->nr_successors; i++)
		total += edge_weight(block, block->successors[i]);
	return total;
}

double edge_frequency(const struct block *block, unsigned int successor)
{
	return block->frequency * edge_weight(block, block->successors[successor]) /
	       total_weight(block);
}

static void guess_frequencies(struct function *f)
{
	f->blocks->frequency = 1;
	for (struct block *block = f->blocks; block; block = block->next) {
		double total = total_weight(block);

		if (block->loop == block)
			block->frequency *= ROUNDS_OF_A_LOOP;
		block->frequency = MAX(block->frequency, LEAST_FREQUENCY);
		for (unsigned int i = 0; i < block->nr_successors; i++) {
			struct block *to = block->successors[i];

			if (to->order > block->order)
				to->frequency += block->frequency * edge_weight(block, to) / total;
		}
	}
}

void analyze_flow(struct function *f)
{
	struct block **sorted = sort_blocks(f);

	find_dominators(f);
	for (unsigned int i = f->nr_blocks; i--;)
		find_loop(sorted[i]);
	guess_frequencies(f);
	g_free(sorted);
}
