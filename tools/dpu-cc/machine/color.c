// SPDX-License-Identifier: MIT
/*
 * Gives real registers to virtual ones. A pair is coloured as one unit, which goes by the number
 * of its low half. Among the free registers, each unit takes the one that costs the fewest issue
 * slots: in copies that remain, in bank conflicts, and in saving the caller's value.
 */
#include <float.h>

#include "tools/dpu-cc/machine/allocator.h"

#define NR_COLORS REG_STACK
#define EVEN_REGS 0x55555555U
#define NR_REFINEMENTS 3

/**
 * struct unit - a register or a pair
 * @neighbors: other units
 * @slack: the number of choices that it has, less those that uncoloured neighbours can take away
 * @spill_cost: the issue slots that it would cost to spill it
 */
struct unit {
	GArray *neighbors;
	int slack;
	double spill_cost;
	bool is_stacked;
};

struct colorer {
	struct function *f;
	struct node *nodes;
	struct unit *units;
	GArray *all, *stack;
	u32 used;
};

static int high_half(const struct colorer *c, int unit)
{
	return vreg_of(c->f, unit)->partner;
}

static int unit_of(const struct colorer *c, int reg)
{
	return vreg_of(c->f, reg)->is_high ? vreg_of(c->f, reg)->partner : reg;
}

static u32 free_for(const struct colorer *c, int reg)
{
	const struct node *node = &c->nodes[reg];
	u32 taken = node->forbidden;

	for (unsigned int i = 0; i < node->neighbors->len; i++) {
		int other = neighbor(node, i);

		if (c->nodes[other].color != NO_REG)
			taken |= BIT(c->nodes[other].color);
	}
	return ~taken;
}

/* Of a pair, the choices for its low half. The unit must have no colour. */
static u32 choices(const struct colorer *c, int unit)
{
	int high = high_half(c, unit);

	if (high == NO_REG)
		return free_for(c, unit);
	return free_for(c, unit) & (free_for(c, high) & EVEN_REGS) << 1;
}

/* How many of the choices of @unit one neighbour can take away. */
static int pressure(const struct colorer *c, int unit, int other)
{
	return high_half(c, unit) == NO_REG && high_half(c, other) != NO_REG ? 2 : 1;
}

static void add_to_unit(struct colorer *c, int reg, int *listed_by)
{
	const struct node *node = &c->nodes[reg];
	int self = unit_of(c, reg);
	struct unit *unit = &c->units[self];
	double share = is_recomputable(c->f, reg) ? 0.7 : 1;

	for (unsigned int i = 0; i < node->neighbors->len; i++) {
		int other = unit_of(c, neighbor(node, i));

		if (other == self || listed_by[other] == self)
			continue;
		listed_by[other] = self;
		g_array_append_val(unit->neighbors, other);
		unit->slack -= pressure(c, self, other);
	}
	for (unsigned int i = 0; i < node->insns->len; i++) {
		const struct insn *insn = node->insns->pdata[i];

		unit->spill_cost += share * insn->block->frequency *
				    (insn_reads(insn, reg) + insn_writes(insn, reg));
	}
	if (vreg_of(c->f, reg)->is_temporary)
		unit->spill_cost = DBL_MAX;
}

static void make_units(struct colorer *c)
{
	int *listed_by = g_new0(int, nr_regs(c->f));

	for (int reg = FIRST_VIRTUAL; reg < (int)nr_regs(c->f); reg++) {
		int high = high_half(c, reg);

		if (unit_of(c, reg) != reg ||
		    !(c->nodes[reg].insns->len || (high != NO_REG && c->nodes[high].insns->len)))
			continue;
		g_array_append_val(c->all, reg);
		c->units[reg].neighbors = g_array_new(false, false, sizeof(int));
		c->units[reg].slack = hweight64(choices(c, reg));
		add_to_unit(c, reg, listed_by);
		if (high != NO_REG)
			add_to_unit(c, high, listed_by);
	}
	g_free(listed_by);
}

static void push(struct colorer *c, int unit)
{
	c->units[unit].is_stacked = true;
	g_array_append_val(c->stack, unit);
}

static int cheapest_to_spill(const struct colorer *c, const GArray *units)
{
	double least = DBL_MAX;
	int best = NO_REG;

	for (unsigned int i = 0; i < units->len; i++) {
		int reg = g_array_index(units, int, i);
		const struct unit *unit = &c->units[reg];
		double cost = unit->spill_cost / (unit->neighbors->len + 1);

		if (!unit->is_stacked && cost <= least) {
			least = cost;
			best = reg;
		}
	}
	return best;
}

/* Orders the units so that, taken from the end, as many as possible are sure to find a colour. */
static void stack_units(struct colorer *c)
{
	for (unsigned int i = 0; i < c->all->len; i++)
		if (c->units[g_array_index(c->all, int, i)].slack > 0)
			push(c, g_array_index(c->all, int, i));
	for (unsigned int done = 0; done < c->all->len; done++) {
		const GArray *neighbors;
		int unit;

		if (done == c->stack->len)
			push(c, cheapest_to_spill(c, c->all));
		unit = g_array_index(c->stack, int, done);
		neighbors = c->units[unit].neighbors;
		for (unsigned int i = 0; i < neighbors->len; i++) {
			int other = g_array_index(neighbors, int, i);

			c->units[other].slack += pressure(c, other, unit);
			if (c->units[other].slack > 0 && !c->units[other].is_stacked)
				push(c, other);
		}
	}
}

/* Three different registers of one parity cost an instruction a second issue slot. */
static void add_conflict_costs(const struct colorer *c, const struct insn *insn, int reg,
			       double costs[NR_COLORS])
{
	int regs[] = { insn->defs[0], insn->uses[0], insn->uses[1] };
	int others[3], count = 0;

	for (int i = 0; i < 3; i++)
		if (regs[i] != reg)
			others[count++] = c->nodes[regs[i]].color;
	if (count != 2 || others[0] == others[1] || (others[0] ^ others[1]) & 1 ||
	    MIN(others[0], others[1]) == NO_REG || is_constant_reg(MAX(others[0], others[1])))
		return;
	for (int color = others[0] & 1; color < NR_COLORS; color += 2)
		if (color != others[0] && color != others[1])
			costs[color] += insn->block->frequency;
}

/* The register that the other side of a copy has, or NO_REG. */
static int copied_color(const struct colorer *c, const struct insn *insn, int reg)
{
	int color;

	if (!is_copy(insn))
		return NO_REG;
	color = c->nodes[insn->defs[0] == reg ? insn->uses[0] : insn->defs[0]].color;
	return color < NR_COLORS ? color : NO_REG;
}

static void add_costs(const struct colorer *c, int reg, double costs[NR_COLORS])
{
	const struct node *node = &c->nodes[reg];

	for (unsigned int i = 0; i < node->insns->len; i++) {
		const struct insn *insn = node->insns->pdata[i];
		int color = copied_color(c, insn, reg);

		if (color != NO_REG)
			costs[color] -= insn->block->frequency;
		else if (is_arithmetic(insn) && insn->nr_defs == 1 && insn->nr_uses == 2)
			add_conflict_costs(c, insn, reg, costs);
	}
	/* Leave to the neighbours that are still to come the registers that they will want. */
	for (unsigned int i = 0; i < node->neighbors->len; i++) {
		int other = neighbor(node, i);
		const GPtrArray *insns = c->nodes[other].insns;

		for (unsigned int j = 0; c->nodes[other].color == NO_REG && j < insns->len; j++) {
			const struct insn *insn = insns->pdata[j];
			int color = copied_color(c, insn, other);

			if (color != NO_REG && !(c->nodes[other].forbidden & BIT(color)))
				costs[color] += insn->block->frequency / 2;
		}
	}
}

static void set_color(struct colorer *c, int unit, int color)
{
	c->nodes[unit].color = color;
	if (high_half(c, unit) != NO_REG)
		c->nodes[high_half(c, unit)].color = color == NO_REG ? NO_REG : color - 1;
}

static bool choose_color(struct colorer *c, int unit)
{
	double costs[NR_COLORS] = {}, high_costs[NR_COLORS] = {}, least = DBL_MAX;
	int best = NO_REG, color;

	set_color(c, unit, NO_REG);
	add_costs(c, unit, costs);
	if (high_half(c, unit) != NO_REG)
		add_costs(c, high_half(c, unit), high_costs);
	dpu_for_each_bit(color, choices(c, unit)) {
		double cost = costs[color] + high_costs[color & ~1];

		/* Registers are saved and restored in pairs. */
		if (BIT(color) & CALLEE_SAVED_REGS && !(c->used & 3U << (color & ~1)))
			cost += 2;
		if (cost < least) {
			least = cost;
			best = color;
		}
	}
	if (best == NO_REG)
		return false;
	set_color(c, unit, best);
	c->used |= BIT(best);
	return true;
}

/* Spilling a temporary would gain nothing, so one of its neighbours has to make room. */
static void choose_victim(struct colorer *c, int unit)
{
	int victim = unit;

	if (c->units[unit].spill_cost == DBL_MAX)
		victim = cheapest_to_spill(c, c->units[unit].neighbors);
	if (victim == NO_REG || c->units[victim].spill_cost == DBL_MAX) {
		const struct insn *insn = c->nodes[unit].insns->pdata[0];

		fail_at(insn->location, "inline assembly needs more registers than there are");
	}
	c->nodes[victim].is_spilled = true;
	if (high_half(c, victim) != NO_REG)
		c->nodes[high_half(c, victim)].is_spilled = true;
}

bool color_graph(struct graph *graph)
{
	struct colorer c = {
		.f = graph->f,
		.nodes = graph->nodes,
		.units = g_new0(struct unit, graph->nr_nodes),
		.all = g_array_new(false, false, sizeof(int)),
		.stack = g_array_new(false, false, sizeof(int)),
	};
	bool complete = true;

	make_units(&c);
	stack_units(&c);
	for (unsigned int i = c.stack->len; i--;) {
		int unit = g_array_index(c.stack, int, i);

		c.units[unit].is_stacked = false;
		if (!choose_color(&c, unit)) {
			choose_victim(&c, unit);
			complete = false;
		}
	}
	/* The early choices were made without knowing the later ones. */
	for (int round = 0; complete && round < NR_REFINEMENTS; round++)
		for (unsigned int i = c.stack->len; i--;)
			choose_color(&c, g_array_index(c.stack, int, i));

	for (unsigned int i = 0; i < c.all->len; i++)
		g_array_unref(c.units[g_array_index(c.all, int, i)].neighbors);
	g_array_unref(c.all);
	g_array_unref(c.stack);
	g_free(c.units);
	return complete;
}
