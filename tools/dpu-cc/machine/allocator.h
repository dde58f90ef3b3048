/* SPDX-License-Identifier: MIT */
/* What the parts of the register allocator share. It colours a graph, as Chaitin and Briggs do. */
#ifndef DPU_CC_ALLOCATOR_H
#define DPU_CC_ALLOCATOR_H

#include "tools/dpu-cc/machine/machine.h"

/**
 * struct node - a virtual register in the interference graph
 * @neighbors: the virtual registers that cannot share its real one, each listed once
 * @forbidden: the real registers that it cannot have
 * @insns: those that name it. Empty if the register is no longer in use.
 * @color: its real register, or NO_REG
 * @is_spilled: it is to live on the stack, or be computed again for each use
 */
struct node {
	GArray *neighbors;
	u32 forbidden;
	GPtrArray *insns;
	int color;
	bool is_spilled;
};

/* @nodes is indexed by register. */
struct graph {
	struct function *f;
	struct node *nodes;
	unsigned int nr_nodes;
};

static inline int neighbor(const struct node *node, unsigned int index)
{
	return g_array_index(node->neighbors, int, index);
}

struct graph *graph_build(struct function *f);
void graph_free(struct graph *graph);

/* Merges the two sides of copies. This and spill() leave the graph out of date. */
void coalesce(struct graph *graph);
/* Returns false if it had to mark some nodes as spilled. */
bool color_graph(struct graph *graph);
void spill(struct graph *graph);
bool is_recomputable(const struct function *f, int reg);

#endif
