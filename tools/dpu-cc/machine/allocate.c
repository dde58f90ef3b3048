// SPDX-License-Identifier: MIT
/* Register allocation: coalesce, then colour and spill in turn until every register has a place. */
#include "tools/dpu-cc/machine/allocator.h"

static void apply_colors(const struct graph *graph, struct insn *insn)
{
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		insn->defs[i] = graph->nodes[insn->defs[i]].color;
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		insn->uses[i] = graph->nodes[insn->uses[i]].color;
	if (insn->op == OP_UNDEFINED || (is_copy(insn) && insn->defs[0] == insn->uses[0]))
		insn_remove(insn);
}

void allocate_registers(struct function *f)
{
	struct graph *graph = graph_build(f);

	coalesce(graph);
	for (;;) {
		graph_free(graph);
		graph = graph_build(f);
		if (color_graph(graph))
			break;
		spill(graph);
	}
	for (struct block *block = f->blocks; block; block = block->next)
		for (struct insn *insn = block->first; insn; insn = insn->next)
			apply_colors(graph, insn);
	graph_free(graph);
}
