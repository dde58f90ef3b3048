// SPDX-License-Identifier: MIT
/*
 * Moves and merges the arithmetic that selection itself has made, which LLVM never saw: constants,
 * addresses and extensions.
 */
#include "tools/dpu-cc/machine/machine.h"

/* Whether it gives the same result wherever its sources are available. */
static bool is_movable(const struct function *f, const struct insn *insn)
{
	if (!is_pure(insn) || is_copy(insn) || vreg_of(f, insn->defs[0])->def != insn)
		return false;
	for (unsigned int i = 0; i < insn->nr_uses; i++) {
		int reg = insn->uses[i];

		if (!vreg_of(f, reg)->def && !is_constant_reg(reg) && reg != f->frame.base)
			return false;
	}
	return true;
}

static bool is_invariant(const struct function *f, const struct insn *insn, struct block *loop)
{
	for (unsigned int i = 0; i < insn->nr_uses; i++) {
		const struct insn *def = vreg_of(f, insn->uses[i])->def;

		if (def && is_in_loop(def->block, loop))
			return false;
	}
	return true;
}

static void hoist(const struct function *f, struct insn *insn)
{
	struct block *best = insn->block;

	for (struct block *loop = best->loop; loop && is_invariant(f, insn, loop);
	     loop = loop->outer_loop)
		if (loop->dominator->frequency < best->frequency)
			best = loop->dominator;
	if (best == insn->block)
		return;
	insn_remove(insn);
	insn_insert(insn, best, block_exit(best));
}

static guint hash_computation(gconstpointer key)
{
	const struct insn *insn = key;
	guint hash = insn->op * 31 + insn->immediate.number + g_direct_hash(insn->immediate.symbol);

	for (unsigned int i = 0; i < insn->nr_uses; i++)
		hash = hash * 31 + insn->uses[i];
	return hash;
}

static gboolean same_computation(gconstpointer left, gconstpointer right)
{
	const struct insn *a = left, *b = right;

	return a->op == b->op && a->shift == b->shift && a->condition == b->condition &&
	       a->immediate.kind == b->immediate.kind &&
	       a->immediate.number == b->immediate.number &&
	       a->immediate.symbol == b->immediate.symbol && a->nr_uses == b->nr_uses &&
	       (!a->nr_uses || !memcmp(a->uses, b->uses, a->nr_uses * sizeof(*a->uses)));
}

/* Blocks come after their dominators, so each use is seen after the definition that it reads. */
static void merge_repetitions(struct function *f)
{
	GHashTable *seen = g_hash_table_new(hash_computation, same_computation);
	int *replacement = g_new0(int, nr_regs(f));

	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			const struct insn *earlier;

			for (unsigned int i = 0; i < insn->nr_uses; i++)
				insn->uses[i] = replacement[insn->uses[i]] ?: insn->uses[i];
			if (!is_movable(f, insn) || vreg_of(f, insn->defs[0])->partner != NO_REG)
				continue;
			earlier = g_hash_table_lookup(seen, insn);
			if (earlier && dominates(earlier->block, block)) {
				replacement[insn->defs[0]] = earlier->defs[0];
				insn_remove(insn);
			} else {
				g_hash_table_add(seen, insn);
			}
		}
	}
	g_free(replacement);
	g_hash_table_destroy(seen);
}

/* Steps a loop's counter after the last use of its old value, so that one register holds both. */
static void delay_step(struct insn *insn)
{
	struct insn *exit = block_exit(insn->block), *place = insn->next;

	for (struct insn *at = place; at != exit && !insn_reads(at, insn->defs[0]); at = at->next)
		if (!at->feeds_flags && insn_reads(at, insn->uses[0]))
			place = at->next;
	insn_remove(insn);
	insn_insert(insn, insn->block, place);
}

void move_code(struct function *f)
{
	struct insn *following;

	count_definitions(f);
	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = following) {
			following = insn->next;
			if (is_movable(f, insn))
				hoist(f, insn);
		}
	}
	merge_repetitions(f);
	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->last; insn; insn = following) {
			following = insn->prev;
			if (is_movable(f, insn) && insn->nr_uses &&
			    vreg_of(f, insn->defs[0])->feeds_phi)
				delay_step(insn);
		}
	}
}
