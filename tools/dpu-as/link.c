// SPDX-License-Identifier: MIT
/* Symbols that units share. The first pass sees none of them, so none can steer a source. */
#include "tools/dpu-as/state.h"

static bool gives_way(const struct symbol *symbol)
{
	return symbol->binding == STB_WEAK || symbol->is_common;
}

/* A symbol of -D is defined in every unit, and several may export it. */
static bool are_one_constant(const struct value *a, const struct value *b)
{
	return !a->piece && !b->piece && !a->unknown && !b->unknown && a->number == b->number;
}

static bool overrides(struct dpu_assembly *as, const struct symbol *new, const struct symbol *old)
{
	if (new->is_common && old->is_common)
		return new->size > old->size;
	if (gives_way(new) || gives_way(old))
		return !gives_way(new) || (new->is_common && old->binding == STB_WEAK);
	if (!are_one_constant(&new->value, &old->value))
		as_fail_at(as, new->place, "'%s' is already defined, at %s:%u", new->name.text,
			   old->place.file ? old->place.file->path : "-D", old->place.line);
	return false;
}

void as_link(struct dpu_assembly *as)
{
	for (struct symbol *symbol = as->symbols; symbol; symbol = symbol->next) {
		struct symbol *shared;

		if (!symbol->pass || symbol->binding == STB_LOCAL)
			continue;
		shared = as_symbol_in_unit(as, SHARED_UNIT, symbol->name);
		if (!shared->definition || overrides(as, symbol, shared->definition))
			shared->definition = symbol;
	}
}

struct symbol *as_resolve(const struct dpu_assembly *as, unsigned int unit, struct name name)
{
	struct symbol *own = as_find_in_unit(as, unit, name), *shared;

	if (own && own->pass && (as->pass == 1 || !gives_way(own) || own->binding == STB_LOCAL))
		return own;
	shared = as_find_in_unit(as, SHARED_UNIT, name);
	return shared ? shared->definition : NULL;
}

const struct symbol *as_find_anywhere(const struct dpu_assembly *as, const char *name)
{
	const struct symbol *symbol = as_resolve(as, SHARED_UNIT, name_of(name));

	for (unsigned int unit = 0; !symbol && unit < as->nr_units; unit++)
		symbol = as_resolve(as, unit, name_of(name));
	return symbol;
}
