// SPDX-License-Identifier: MIT
/* Removes copies by making one virtual register of both sides, the most frequent first. */
#include "tools/dpu-cc/machine/allocator.h"

/* @merged_into is a union-find forest, with 0 at its roots. */
struct coalescer {
	struct graph *graph;
	int *merged_into;
};

static int root_of(struct coalescer *c, int reg)
{
	if (!c->merged_into[reg])
		return reg;
	c->merged_into[reg] = root_of(c, c->merged_into[reg]);
	return c->merged_into[reg];
}

static bool interferes(struct coalescer *c, int a, int b)
{
	const struct node *nodes = c->graph->nodes;

	if (nodes[a].neighbors->len > nodes[b].neighbors->len)
		return interferes(c, b, a);
	for (unsigned int i = 0; i < nodes[a].neighbors->len; i++)
		if (root_of(c, neighbor(&nodes[a], i)) == b)
			return true;
	return false;
}

static void merge(struct coalescer *c, int kept, int lost)
{
	struct node *nodes = c->graph->nodes;

	c->merged_into[lost] = kept;
	nodes[kept].forbidden |= nodes[lost].forbidden;
	g_array_append_vals(nodes[kept].neighbors, nodes[lost].neighbors->data,
			    nodes[lost].neighbors->len);
}

/* Halves of two pairs can be merged only together with their partners. */
static void try_merging(struct coalescer *c, int a, int b)
{
	const struct vreg *first = vreg_of(c->graph->f, a), *second = vreg_of(c->graph->f, b);

	if (a == b || interferes(c, a, b))
		return;
	if (second->partner == NO_REG) {
		merge(c, a, b);
	} else if (first->partner == NO_REG) {
		merge(c, b, a);
	} else if (first->is_high == second->is_high &&
		   !interferes(c, first->partner, second->partner)) {
		merge(c, a, b);
		merge(c, first->partner, second->partner);
	}
}

static gint by_falling_frequency(gconstpointer left, gconstpointer right)
{
	double a = (*(struct insn *const *)left)->block->frequency;
	double b = (*(struct insn *const *)right)->block->frequency;

	return (a < b) - (a > b);
}

static void rename_registers(struct coalescer *c, struct insn *insn)
{
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		insn->defs[i] = root_of(c, insn->defs[i]);
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		insn->uses[i] = root_of(c, insn->uses[i]);
	if (is_copy(insn) && insn->defs[0] == insn->uses[0] && is_virtual(insn->defs[0]))
		insn_remove(insn);
}

void coalesce(struct graph *graph)
{
	struct coalescer c = { graph, g_new0(int, graph->nr_nodes) };
	GPtrArray *copies = g_ptr_array_new();

	for (struct block *block = graph->f->blocks; block; block = block->next)
		for (struct insn *insn = block->first; insn; insn = insn->next)
			if (is_copy(insn) && is_virtual(insn->defs[0]) && is_virtual(insn->uses[0]))
				g_ptr_array_add(copies, insn);
	g_ptr_array_sort(copies, by_falling_frequency);
	for (unsigned int i = 0; i < copies->len; i++) {
		const struct insn *copy = copies->pdata[i];

		try_merging(&c, root_of(&c, copy->uses[0]), root_of(&c, copy->defs[0]));
	}
	for (struct block *block = graph->f->blocks; block; block = block->next)
		for (struct insn *insn = block->first; insn; insn = insn->next)
			rename_registers(&c, insn);
	g_ptr_array_unref(copies);
	g_free(c.merged_into);
}
