// SPDX-License-Identifier: MIT
/* Nothing checks a stack while a DPU runs, so this adds up the frames along each chain of calls. */
/* checkpatch-ignore: LINE_SPACING,SPACING, which misread g_auto declarations */
#include "tools/dpu-cc/program/symbol.h"

/* The deepest chain from one function on. Recursion counts once; calls by pointer do not. */
struct chain {
	const struct symbol *function;
	const struct chain *rest;
	u64 size;
};

static const struct chain *deepest_chain(GHashTable *known, const struct symbol *function)
{
	struct chain *chain;

	if (g_hash_table_contains(known, function))
		return g_hash_table_lookup(known, function);
	g_hash_table_insert(known, (gpointer)function, NULL);
	chain = g_new0(struct chain, 1);
	for (unsigned int i = 0; i < function->callees->len; i++) {
		const struct chain *rest = deepest_chain(known, function->callees->pdata[i]);

		if (rest && rest->size > chain->size) {
			chain->rest = rest;
			chain->size = rest->size;
		}
	}
	chain->function = function;
	chain->size += function->frame_size;
	g_hash_table_insert(known, (gpointer)function, chain);
	return chain;
}

void check_stack(const struct symbol *entry, u32 stack_size)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct chain *chain = deepest_chain(known, entry);
	g_autoptr(GString) calls = g_string_new(NULL);

	if (chain->size <= stack_size)
		return;
	for (const struct chain *at = chain; at; at = at->rest)
		g_string_append_printf(calls, "%s%s (%u)", at == chain ? "" : " -> ",
				       at->function->name, at->function->frame_size);
	warn_at(entry->location,
		"a tasklet's stack has %u bytes, but %s needs %llu; link with -DSTACK_SIZE_DEFAULT=%llu",
		stack_size, calls->str, (unsigned long long)chain->size,
		(unsigned long long)chain->size);
}
