// SPDX-License-Identifier: MIT
/* The directives for data, sections and symbols. Those that steer the assembly are in flow.c. */
#include <inttypes.h>

#include "tools/dpu-as/state.h"

#define MAX_ALIGNMENT_SHIFT 16

struct directive {
	const char *name;
	void (*run)(struct dpu_assembly *as, const struct directive *directive);
	/* What tells apart the directives that share a function. */
	int variant;
};

#define DIRECTIVE(function)                           \
	static void function(struct dpu_assembly *as, \
			     const struct directive *directive __attribute__((unused)))

/* Hosts are little-endian, as DPUs are. */
static void emit_integers(struct dpu_assembly *as, struct value value, size_t size, size_t count)
{
	s64 number = value.unknown || as->pass == 1 ? 0 : value.number;

	if (size < sizeof(number) && number >> 8 * size && number >> (8 * size - 1) != -1)
		as_fail(as, "%" PRId64 " does not fit in %zu bits", number, 8 * size);
	as_emit(as, &number, size, count);
}

DIRECTIVE(integers)
{
	do
		emit_integers(as, as_expression(as), directive->variant, 1);
	while (as_accept(as, ','));
}

DIRECTIVE(strings)
{
	do {
		size_t size;
		const char *string = as_string(as, &size);

		as_emit(as, string, size + directive->variant, 1);
	} while (as_accept(as, ','));
}

static struct value optional_filler(struct dpu_assembly *as)
{
	return as_accept(as, ',') ? as_expression(as) : (struct value){};
}

DIRECTIVE(space)
{
	size_t size = as_constant(as, "the size", 0, U32_MAX);

	emit_integers(as, optional_filler(as), 1, size);
}

DIRECTIVE(fill)
{
	size_t count = as_constant(as, "the count", 0, U32_MAX);
	size_t size = as_accept(as, ',') ? as_constant(as, "the size", 1, sizeof(u64)) : 1;

	emit_integers(as, optional_filler(as), size, count);
}

DIRECTIVE(include_binary)
{
	const struct file *file = as_included_file(as);

	as_emit(as, file->data, file->size, 1);
}

DIRECTIVE(origin)
{
	unsigned int unit = as_unit(as->section);
	u64 offset = as_constant(as, "the offset", as->section->size / unit, DPU_MRAM_SIZE);

	as_emit(as, "", 1, offset * unit - as->section->size);
}

DIRECTIVE(align)
{
	as_align(as, as_constant(as, "the alignment", 1, BIT(MAX_ALIGNMENT_SHIFT)));
}

DIRECTIVE(align_to_power)
{
	as_align(as, BIT(as_constant(as, "the exponent", 0, MAX_ALIGNMENT_SHIFT)));
}

DIRECTIVE(own_section)
{
	as_select_section(as, name_of(directive->name));
}

DIRECTIVE(section)
{
	as_select_section(as, as_peek(as) == '"' ? name_of(as_string(as, NULL)) : as_name(as));
	/* The name decides the flags and the type, so what is said of them is not read. */
	if (as_accept(as, ','))
		as->cursor += strlen(as->cursor);
}

DIRECTIVE(push_section)
{
	if (as->nr_pushed == MAX_NESTING)
		as_fail(as, "more than %d sections are pushed", MAX_NESTING);
	as->section_stack[as->nr_pushed++] = as->section;
	section(as, directive);
}

DIRECTIVE(pop_section)
{
	if (!as->nr_pushed)
		as_fail(as, ".popsection has no .pushsection");
	as->section = as->section_stack[--as->nr_pushed];
}

DIRECTIVE(set)
{
	struct name name = as_name(as);

	as_expect(as, ',');
	as_assign(as, name, as_expression(as));
}

/* Reads the name of a symbol that must be defined somewhere. */
static struct symbol *described_symbol(struct dpu_assembly *as)
{
	struct symbol *symbol = as_symbol(as, as_name(as));

	if (as->pass > 1 && !symbol->pass)
		as_fail(as, "'%s' is not defined", symbol->name.text);
	return symbol;
}

DIRECTIVE(binding)
{
	do
		described_symbol(as)->binding = directive->variant;
	while (as_accept(as, ','));
}

DIRECTIVE(symbol_type)
{
	static const char *const types[] = {
		[STT_NOTYPE] = "notype",
		[STT_OBJECT] = "object",
		[STT_FUNC] = "function",
	};
	struct symbol *symbol = described_symbol(as);
	struct name name;

	as_expect(as, ',');
	as_expect(as, '@');
	name = as_name(as);
	symbol->has_type = true;
	for (symbol->type = 0; symbol->type < ARRAY_SIZE(types); symbol->type++)
		if (as_name_is(name, types[symbol->type]))
			return;
	as_fail(as, "a type is @function, @object or @notype");
}

DIRECTIVE(symbol_size)
{
	struct symbol *symbol = described_symbol(as);
	const struct section *place;
	struct value size;

	as_expect(as, ',');
	size = as_expression(as);
	symbol->has_size = true;
	if (as->pass == 1 || size.unknown)
		return;
	if (size.number < 0 || size.number > DPU_MRAM_SIZE)
		as_fail(as, "%" PRId64 " cannot be the size of a symbol", size.number);
	place = as_symbol_value(as, symbol->name).section;
	symbol->size = size.number * (place ? as_unit(place) : 1);
}

DIRECTIVE(user_error)
{
	as_fail(as, "%s", as_string(as, NULL));
}

/* clang-format off */
static const struct directive directives[] = {
	{ ".byte", integers, 1 },
	{ ".short", integers, 2 }, { ".half", integers, 2 }, { ".2byte", integers, 2 },
	{ ".long", integers, 4 }, { ".word", integers, 4 }, { ".4byte", integers, 4 },
	{ ".quad", integers, 8 }, { ".8byte", integers, 8 },
	{ ".ascii", strings, 0 }, { ".asciz", strings, 1 }, { ".string", strings, 1 },
	{ ".zero", space, 0 }, { ".space", space, 0 }, { ".skip", space, 0 },
	{ ".fill", fill, 0 },
	{ ".incbin", include_binary, 0 },
	{ ".org", origin, 0 },
	{ ".align", align, 0 }, { ".balign", align, 0 }, { ".p2align", align_to_power, 0 },
	{ ".text", own_section, 0 }, { ".data", own_section, 0 }, { ".bss", own_section, 0 },
	{ ".section", section, 0 },
	{ ".pushsection", push_section, 0 }, { ".popsection", pop_section, 0 },
	{ ".set", set, 0 }, { ".equ", set, 0 },
	{ ".globl", binding, STB_GLOBAL }, { ".global", binding, STB_GLOBAL },
	{ ".weak", binding, STB_WEAK },
	{ ".type", symbol_type, 0 },
	{ ".size", symbol_size, 0 },
	{ ".error", user_error, 0 },
};

/* clang-format on */

void as_directive(struct dpu_assembly *as, struct name name)
{
	for (size_t i = 0; i < ARRAY_SIZE(directives); i++) {
		if (as_name_is(name, directives[i].name)) {
			directives[i].run(as, &directives[i]);
			return;
		}
	}
	as_fail(as, "unknown directive '%.*s'", name.length, name.text);
}
