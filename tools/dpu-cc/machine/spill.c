// SPDX-License-Identifier: MIT
/* Keeps the registers that found no colour on the stack, or computes them again for each use. */
#include "tools/dpu-cc/machine/allocator.h"

struct slot {
	s32 offset;
	u32 size;
	int refused_by;
};

/* For each spilled register, either the instruction that recomputes it or 1 + its slot's index. */
struct spiller {
	struct graph *graph;
	struct function *f;
	struct insn **recipes;
	unsigned int *slot_of;
	GArray *slots;
};

bool is_recomputable(const struct function *f, int reg)
{
	const struct insn *def = vreg_of(f, reg)->def;

	if (!def || !is_pure(def) || def->nr_uses > 1)
		return false;
	return !def->nr_uses || is_constant_reg(def->uses[0]) || def->uses[0] == f->frame.base;
}

static bool is_spilled(const struct spiller *s, int reg)
{
	return reg < (int)s->graph->nr_nodes && s->graph->nodes[reg].is_spilled;
}

static struct slot *slot_at(const struct spiller *s, unsigned int slot)
{
	return &g_array_index(s->slots, struct slot, slot - 1);
}

static void refuse_slots_of_neighbors(struct spiller *s, int reg, int owner)
{
	const struct node *node = &s->graph->nodes[reg];

	for (unsigned int i = 0; i < node->neighbors->len; i++)
		if (s->slot_of[neighbor(node, i)])
			slot_at(s, s->slot_of[neighbor(node, i)])->refused_by = owner;
}

/* Registers that do not interfere share a slot. A pair has one for both halves. */
static void assign_slot(struct spiller *s, int reg)
{
	int partner = vreg_of(s->f, reg)->partner;
	u32 size = partner == NO_REG ? 4 : 8;
	unsigned int slot = 1;

	refuse_slots_of_neighbors(s, reg, reg);
	if (partner != NO_REG)
		refuse_slots_of_neighbors(s, partner, reg);
	while (slot <= s->slots->len &&
	       (slot_at(s, slot)->refused_by == reg || slot_at(s, slot)->size != size))
		slot++;
	if (slot > s->slots->len) {
		struct slot fresh = { .offset = frame_allocate(s->f, size), .size = size };

		g_array_append_val(s->slots, fresh);
	}
	s->slot_of[reg] = slot;
	if (partner != NO_REG)
		s->slot_of[partner] = slot;
}

static struct operand offset_of(const struct spiller *s, int reg)
{
	return number(slot_at(s, s->slot_of[reg])->offset + 4 * vreg_of(s->f, reg)->is_high);
}

static void reload(const struct spiller *s, int to, int reg, struct insn *user)
{
	const struct insn *recipe = s->recipes[reg];
	struct insn *insn;

	if (recipe) {
		insn = g_memdup2(recipe, sizeof(*recipe));
		insn->defs = g_memdup2(&to, sizeof(to));
		insn->uses = g_memdup2(recipe->uses, recipe->nr_uses * sizeof(*recipe->uses));
	} else {
		insn = load_new(DPU_OP_LW, to, s->f->frame.base, offset_of(s, reg));
	}
	insn->location = user->location;
	insn_insert(insn, user->block, recipe ? chain_start(user) : user);
}

static struct insn *save(const struct spiller *s, int reg, int from, struct block *block,
			 struct insn *next)
{
	struct insn *insn = store_new(DPU_OP_SW, s->f->frame.base, offset_of(s, reg), from);

	insn_insert(insn, block, next);
	return insn;
}

static void save_result(const struct spiller *s, int reg, int from, struct insn *insn)
{
	struct block *block = insn->block;

	if (insn != block->last || block->nr_successors < 2) {
		save(s, reg, from, block, insn->next)->location = insn->location;
		return;
	}
	/* An asm goto has its successors to itself. */
	for (unsigned int i = 0; i < block->nr_successors; i++)
		save(s, reg, from, block->successors[i], block->successors[i]->first);
}

/* Turns a move to or from a spilled register into the store or the load itself, if it can. */
static bool replace_move(const struct spiller *s, struct insn *move)
{
	int to = move->defs[0], from = is_copy(move) ? move->uses[0] : NO_REG;

	if (from == NO_REG) {
		if (!is_spilled(s, to) || move->nr_uses || !fits(move->immediate, 16) ||
		    !fits(offset_of(s, to), 12))
			return false;
		save(s, to, NO_REG, move->block, move)->stored = move->immediate.number;
	} else if (is_spilled(s, to) == is_spilled(s, from)) {
		return is_spilled(s, to) && !s->recipes[from] &&
		       offset_of(s, to).number == offset_of(s, from).number;
	} else if (is_spilled(s, to)) {
		save(s, to, from, move->block, move);
	} else {
		reload(s, to, from, move);
	}
	move->prev->location = move->location;
	return true;
}

static int temporary_new(struct function *f)
{
	int reg = vreg_new(f);

	vreg_of(f, reg)->is_temporary = true;
	return reg;
}

static void substitute(const struct spiller *s, struct insn *insn, int reg, int temporary)
{
	if (insn_reads(insn, reg))
		reload(s, temporary, reg, insn);
	if (insn_writes(insn, reg))
		save_result(s, reg, temporary, insn);
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		if (insn->uses[i] == reg)
			insn->uses[i] = temporary;
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		if (insn->defs[i] == reg)
			insn->defs[i] = temporary;
}

static void use_temporary(const struct spiller *s, struct insn *insn, int reg)
{
	struct vreg vreg = *vreg_of(s->f, reg);
	int first, second;

	if (!is_spilled(s, reg))
		return;
	first = temporary_new(s->f);
	if (vreg.partner == NO_REG ||
	    (insn->op != DPU_OP_LD && insn->op != DPU_OP_SD && insn->op != OP_ASM)) {
		substitute(s, insn, reg, first);
		return;
	}
	second = temporary_new(s->f);
	make_partners(s->f, first, second);
	substitute(s, insn, vreg.is_high ? vreg.partner : reg, first);
	substitute(s, insn, vreg.is_high ? reg : vreg.partner, second);
}

static void rewrite(const struct spiller *s, struct insn *insn)
{
	int result = insn->nr_defs == 1 ? insn->defs[0] : 0;

	if ((is_spilled(s, result) && (s->recipes[result] || insn->op == OP_UNDEFINED)) ||
	    (insn->op == OP_MOVE && replace_move(s, insn))) {
		insn_remove(insn);
		return;
	}
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		use_temporary(s, insn, insn->uses[i]);
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		use_temporary(s, insn, insn->defs[i]);
}

void spill(struct graph *graph)
{
	struct spiller s = {
		.graph = graph,
		.f = graph->f,
		.recipes = g_new0(struct insn *, graph->nr_nodes),
		.slot_of = g_new0(unsigned int, graph->nr_nodes),
		.slots = g_array_new(false, false, sizeof(struct slot)),
	};

	for (unsigned int reg = FIRST_VIRTUAL; reg < graph->nr_nodes; reg++) {
		if (!is_spilled(&s, reg))
			continue;
		if (is_recomputable(s.f, reg))
			s.recipes[reg] = vreg_of(s.f, reg)->def;
		else if (!s.slot_of[reg])
			assign_slot(&s, reg);
	}
	for (struct block *block = s.f->blocks; block; block = block->next)
		for (struct insn *insn = block->first; insn; insn = insn->next)
			rewrite(&s, insn);
	g_array_unref(s.slots);
	g_free(s.slot_of);
	g_free(s.recipes);
}
