// SPDX-License-Identifier: MIT
/* The directives that store bytes. */
#include <inttypes.h>
#include <math.h>

#include "tools/dpu-as/state.h"

#define MAX_ALIGNMENT_SHIFT 16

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

DIRECTIVE(reals)
{
	do {
		bool single = directive->variant == sizeof(float);
		float narrow = strtof(as->cursor, NULL);
		double wide;
		char *end;

		errno = 0;
		wide = strtod(as->cursor, &end);
		if (end == as->cursor)
			as_expected(as, "a number");
		if (isinf(wide) ? errno : single && isinf(narrow))
			as_fail(as, "the number is too large for %s", directive->name);
		as->cursor = end;
		as_emit(as, single ? (void *)&narrow : &wide, directive->variant, 1);
	} while (as_accept(as, ','));
}

DIRECTIVE(strings)
{
	do {
		size_t size;
		const char *string = as_string(as, &size);

		as_emit(as, string, size + directive->variant, 1);
	} while (as_accept(as, ','));
}

DIRECTIVE(variable_integers)
{
	as_fail(as, "%s is only for debugging sections", directive->name);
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
	struct value value = optional_filler(as);

	if (size > sizeof(u32) && !value.unknown && value.number >> 32 &&
	    as_follows_gnu(as, "fill with the low 32 bits of this value"))
		value.number = (u32)value.number;
	emit_integers(as, value, size, count);
}

DIRECTIVE(include_binary)
{
	const struct file *file = as_included_file(as);

	as_emit(as, file->data, file->size, 1);
}

DIRECTIVE(origin)
{
	unsigned int unit = as_unit(as->piece->section);
	u64 size = as->piece->extent->size;
	u64 offset = as_constant(as, "the offset", size / unit, DPU_MRAM_SIZE);

	as_note_fixed_offset(as);
	as_emit(as, "", 1, offset * unit - size);
}

/* ALIGNMENT[, [FILLER][, LIMIT]], where the variant says that the first is an exponent. */
DIRECTIVE(align)
{
	u32 alignment = directive->variant ?
				BIT(as_constant(as, "the exponent", 0, MAX_ALIGNMENT_SHIFT)) :
				(u32)as_constant(as, "the alignment", 1, BIT(MAX_ALIGNMENT_SHIFT));
	u32 limit = U32_MAX;
	u8 filler = 0;

	if (as_accept(as, ',') && as_peek(as) != ',')
		filler = as_constant(as, "the filler", INT8_MIN, UINT8_MAX);
	if (as_accept(as, ','))
		limit = as_constant(as, "the limit", 1, U32_MAX);
	as_align(as, alignment, filler, limit);
}

/* clang-format off */
const struct directive as_data_directives[] = {
	{ ".byte", integers, 1 },
	{ ".short", integers, 2 }, { ".half", integers, 2 }, { ".2byte", integers, 2 },
	{ ".long", integers, 4 }, { ".word", integers, 4 }, { ".4byte", integers, 4 },
	{ ".int", integers, 4 },
	{ ".quad", integers, 8 }, { ".8byte", integers, 8 },
	{ ".float", reals, 4 }, { ".double", reals, 8 },
	{ ".uleb128", variable_integers, 0 }, { ".sleb128", variable_integers, 0 },
	{ ".ascii", strings, 0 }, { ".asciz", strings, 1 }, { ".string", strings, 1 },
	{ ".zero", space, 0 }, { ".space", space, 0 }, { ".skip", space, 0 },
	{ ".fill", fill, 0 },
	{ ".incbin", include_binary, 0 },
	{ ".org", origin, 0 },
	{ ".align", align, false }, { ".balign", align, false }, { ".p2align", align, true },
	{},
};

/* clang-format on */
