// SPDX-License-Identifier: MIT
/* Finds where each virtual register is live, and so which ones cannot share a real register. */
#include "tools/dpu-cc/machine/allocator.h"

/* The registers that are live at one point. @position is valid only for members. */
struct live_set {
	int *members, *position;
	int count;
	u32 real;
};

/* For each block, the last register for which each of these was found to hold. */
struct block_marks {
	int is_written, is_live_in, is_live_out;
	GArray *live_out;
};

static void note_mentions(struct graph *graph, struct insn *insn, const int *regs,
			  unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		GPtrArray *insns = graph->nodes[regs[i]].insns;

		if (is_virtual(regs[i]) && (!insns->len || insns->pdata[insns->len - 1] != insn))
			g_ptr_array_add(insns, insn);
	}
}

static void mark_live_in(struct block_marks *marks, const struct block *block, int reg)
{
	if (marks[block->order].is_live_in == reg)
		return;
	marks[block->order].is_live_in = reg;
	for (unsigned int i = 0; i < block->predecessors->len; i++) {
		const struct block *from = block->predecessors->pdata[i];
		struct block_marks *mark = &marks[from->order];

		if (mark->is_live_out == reg)
			continue;
		mark->is_live_out = reg;
		g_array_append_val(mark->live_out, reg);
		if (mark->is_written != reg)
			mark_live_in(marks, from, reg);
	}
}

static void trace_life(struct block_marks *marks, const GPtrArray *insns, int reg)
{
	const struct block *previous = NULL;

	for (unsigned int i = 0; i < insns->len; i++) {
		const struct insn *insn = insns->pdata[i];

		if (insn_writes(insn, reg))
			marks[insn->block->order].is_written = reg;
	}
	for (unsigned int i = 0; i < insns->len; i++) {
		const struct insn *insn = insns->pdata[i];

		if (insn->block != previous && insn_reads(insn, reg))
			mark_live_in(marks, insn->block, reg);
		previous = insn->block;
	}
}

static bool is_member(const struct live_set *live, int reg)
{
	return live->position[reg] < live->count && live->members[live->position[reg]] == reg;
}

static void make_live(struct live_set *live, int reg)
{
	if (!is_virtual(reg)) {
		live->real |= BIT(reg);
	} else if (!is_member(live, reg)) {
		live->position[reg] = live->count;
		live->members[live->count++] = reg;
	}
}

static void make_dead(struct live_set *live, int reg)
{
	if (!is_virtual(reg)) {
		live->real &= ~BIT(reg);
	} else if (is_member(live, reg)) {
		int last = live->members[--live->count];

		live->members[live->position[reg]] = last;
		live->position[last] = live->position[reg];
	}
}

static void interfere(struct graph *graph, int a, int b)
{
	if (a == b)
		return;
	if (is_virtual(a) && is_virtual(b)) {
		g_array_append_val(graph->nodes[a].neighbors, b);
		g_array_append_val(graph->nodes[b].neighbors, a);
	} else if (is_virtual(a) || is_virtual(b)) {
		graph->nodes[MAX(a, b)].forbidden |= BIT(MIN(a, b));
	}
}

static void constrain_asm_operands(struct graph *graph, const struct insn *insn)
{
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		graph->nodes[insn->uses[i]].forbidden |= insn->clobbers;
	for (unsigned int i = 0; i < insn->nr_defs; i++) {
		graph->nodes[insn->defs[i]].forbidden |= insn->clobbers;
		if (insn->assembly->early & BIT_ULL(i))
			for (unsigned int j = 0; j < insn->nr_uses; j++)
				interfere(graph, insn->defs[i], insn->uses[j]);
	}
}

/* Takes @live from after @insn to before it. */
static void step_back(struct graph *graph, struct live_set *live, const struct insn *insn)
{
	/* The two sides of a copy hold one value, so they may share a register. */
	int source = is_copy(insn) ? insn->uses[0] : NO_REG;
	u32 real_source = source != NO_REG && !is_virtual(source) ? BIT(source) : 0;

	for (unsigned int i = 0; i < insn->nr_defs; i++)
		make_live(live, insn->defs[i]);
	for (unsigned int i = 0; i < insn->nr_defs; i++) {
		graph->nodes[insn->defs[i]].forbidden |= live->real & ~real_source;
		for (int j = 0; j < live->count; j++)
			if (live->members[j] != source)
				interfere(graph, insn->defs[i], live->members[j]);
	}
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		make_dead(live, insn->defs[i]);
	for (int i = 0; insn->clobbers && i < live->count; i++)
		graph->nodes[live->members[i]].forbidden |= insn->clobbers;
	if (insn->op == OP_ASM)
		constrain_asm_operands(graph, insn);
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		make_live(live, insn->uses[i]);
}

static void drop_repeated_neighbors(struct graph *graph)
{
	int *listed_by = g_new0(int, graph->nr_nodes);

	for (int reg = FIRST_VIRTUAL; reg < (int)graph->nr_nodes; reg++) {
		struct node *node = &graph->nodes[reg];
		unsigned int kept = 0;

		for (unsigned int i = 0; i < node->neighbors->len; i++) {
			int other = neighbor(node, i);

			if (listed_by[other] != reg)
				g_array_index(node->neighbors, int, kept++) = other;
			listed_by[other] = reg;
		}
		g_array_set_size(node->neighbors, kept);
	}
	g_free(listed_by);
}

static void add_edges(struct graph *graph, struct block_marks *marks)
{
	struct live_set live = { .members = g_new(int, graph->nr_nodes),
				 .position = g_new0(int, graph->nr_nodes) };

	for (struct block *block = graph->f->blocks; block; block = block->next) {
		GArray *live_out = marks[block->order].live_out;

		live.count = 0;
		live.real = 0;
		for (unsigned int i = 0; i < live_out->len; i++)
			make_live(&live, g_array_index(live_out, int, i));
		for (struct insn *insn = block->last; insn; insn = insn->prev)
			step_back(graph, &live, insn);
		g_array_unref(live_out);
	}
	g_free(live.members);
	g_free(live.position);
	drop_repeated_neighbors(graph);
}

struct graph *graph_build(struct function *f)
{
	struct block_marks *marks = g_new0(struct block_marks, f->nr_blocks);
	struct graph *graph = g_new(struct graph, 1);

	*graph = (struct graph){ f, g_new0(struct node, nr_regs(f)), nr_regs(f) };
	for (int reg = 0; reg < (int)graph->nr_nodes; reg++) {
		graph->nodes[reg] = (struct node){
			.neighbors = g_array_new(false, false, sizeof(int)),
			.forbidden = ~(CALLER_SAVED_REGS | CALLEE_SAVED_REGS) | BIT(f->frame.base),
			.insns = g_ptr_array_new(),
			.color = is_virtual(reg) ? NO_REG : reg,
		};
	}
	for (struct block *block = f->blocks; block; block = block->next) {
		marks[block->order].live_out = g_array_new(false, false, sizeof(int));
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			note_mentions(graph, insn, insn->defs, insn->nr_defs);
			note_mentions(graph, insn, insn->uses, insn->nr_uses);
		}
	}
	for (unsigned int reg = FIRST_VIRTUAL; reg < graph->nr_nodes; reg++)
		trace_life(marks, graph->nodes[reg].insns, reg);
	add_edges(graph, marks);
	g_free(marks);
	count_definitions(f);
	return graph;
}

void graph_free(struct graph *graph)
{
	for (unsigned int reg = 0; reg < graph->nr_nodes; reg++) {
		g_array_unref(graph->nodes[reg].neighbors);
		g_ptr_array_unref(graph->nodes[reg].insns);
	}
	g_free(graph->nodes);
	g_free(graph);
}
