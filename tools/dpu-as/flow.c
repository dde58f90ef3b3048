// SPDX-License-Identifier: MIT
/* Runs statements: conditions, repetition and included files. */
#include <inttypes.h>

#include "tools/dpu-as/state.h"

/* What opening a file counts for, so that empty files cannot be included without end. */
#define FILE_CHARGE 64

enum keyword {
	IF,
	IFDEF,
	IFNDEF,
	IFB,
	IFNB,
	IFEQ,
	IFNE,
	IFC,
	IFNC,
	ELSEIF,
	ELSE,
	ENDIF,
	REPT,
	IRP,
	ENDR,
	MACRO,
	ENDM,
	NOT_A_KEYWORD,
};

/* Each, with the keyword that closes its kind of block, and whether it opens one. */
static const struct {
	const char *name;
	enum keyword closer;
	bool opens;
} keywords[] = {
	[IF] = { ".if", ENDIF, true },	       [IFDEF] = { ".ifdef", ENDIF, true },
	[IFNDEF] = { ".ifndef", ENDIF, true }, [IFB] = { ".ifb", ENDIF, true },
	[IFNB] = { ".ifnb", ENDIF, true },     [IFEQ] = { ".ifeq", ENDIF, true },
	[IFNE] = { ".ifne", ENDIF, true },     [IFC] = { ".ifc", ENDIF, true },
	[IFNC] = { ".ifnc", ENDIF, true },     [ELSEIF] = { ".elseif", ENDIF, false },
	[ELSE] = { ".else", ENDIF, false },    [ENDIF] = { ".endif", ENDIF, false },
	[REPT] = { ".rept", ENDR, true },      [IRP] = { ".irp", ENDR, true },
	[ENDR] = { ".endr", ENDR, false },     [MACRO] = { ".macro", ENDM, true },
	[ENDM] = { ".endm", ENDM, false },
};

static enum keyword keyword_of(const struct statement *statement)
{
	struct name name;

	if (statement->is_label || statement->text[0] != '.')
		return NOT_A_KEYWORD;
	name = (struct name){ statement->text, as_name_length(statement->text) };
	for (enum keyword keyword = 0; keyword < NOT_A_KEYWORD; keyword++)
		if (as_name_is(name, keywords[keyword].name))
			return keyword;
	return NOT_A_KEYWORD;
}

/* Makes @statement the one at hand, and reads past its keyword if it has one. */
static enum keyword begin(struct dpu_assembly *as, const struct statement *statement)
{
	enum keyword keyword = keyword_of(statement);

	as->statement = statement;
	as->cursor = statement->text;
	if (keyword != NOT_A_KEYWORD)
		as_name(as);
	return keyword;
}

/* The statements after the one at hand, up to its .else, .elseif or closing keyword. */
static struct block body_of(struct dpu_assembly *as, enum keyword opener,
			    const struct statement *limit)
{
	enum keyword closer = keywords[opener].closer;
	struct block body = { as->statement + 1, as->statement + 1 };
	unsigned int depth = 0;

	for (; body.end < limit; body.end++) {
		enum keyword keyword = keyword_of(body.end);

		if (keyword == NOT_A_KEYWORD || keywords[keyword].closer != closer)
			continue;
		if (keywords[keyword].opens)
			depth++;
		else if (!depth)
			return body;
		else if (keyword == closer)
			depth--;
	}
	as_fail(as, "%s has no %s", keywords[opener].name, keywords[closer].name);
}

static bool condition_holds(struct dpu_assembly *as, enum keyword keyword)
{
	bool holds = true;

	if (keyword == IFB || keyword == IFNB)
		return !as_peek(as) == (keyword == IFB);
	if (keyword == IFDEF || keyword == IFNDEF)
		holds = as_is_defined(as, as_peek(as) == '"' ? as_symbol_name(as) : as_name(as)) ==
			(keyword == IFDEF);
	else if (keyword == IFC || keyword == IFNC)
		holds = as_arguments_match(as) == (keyword == IFC);
	else if (keyword != ELSE)
		holds = as_condition(as) != (keyword == IFEQ);
	as_expect_end(as);
	return holds;
}

/* Returns the .endif. */
static const struct statement *run_if(struct dpu_assembly *as, enum keyword keyword,
				      const struct statement *limit)
{
	bool taken = false;

	while (keyword != ENDIF) {
		struct block body = body_of(as, keyword, limit);
		bool last = keyword == ELSE;

		if (!taken && condition_holds(as, keyword)) {
			as_run(as, body);
			taken = true;
		}
		keyword = begin(as, body.end);
		if (last && keyword != ENDIF)
			as_fail(as, "%s comes after .else", keywords[keyword].name);
	}
	return as->statement;
}

void as_charge(struct dpu_assembly *as, u64 bytes)
{
	as->expanded_bytes += bytes;
	if (as->expanded_bytes > MAX_EXPANSION_MIB << 20)
		as_fail(as, "macros, repetitions and included files expand to more than %d MiB",
			MAX_EXPANSION_MIB);
}

static void repeat(struct dpu_assembly *as, struct block body)
{
	u64 count = as_constant(as, "the count", 0, MAX_EXPANSION_MIB << 20), size = 1;

	as_expect_end(as);
	for (const struct statement *statement = body.first; statement < body.end; statement++)
		size += strlen(statement->text) + 1;
	as_charge(as, count * size);
	while (count--)
		as_run(as, body);
}

/* Runs the block that the statement at hand opens, and returns the statement that closes it. */
static const struct statement *run_construct(struct dpu_assembly *as, enum keyword keyword,
					     const struct statement *limit)
{
	struct block body;

	if (!keywords[keyword].opens)
		as_fail(as, "%s belongs to no block", keywords[keyword].name);
	if (keywords[keyword].closer == ENDIF)
		return run_if(as, keyword, limit);

	body = body_of(as, keyword, limit);
	if (keyword == MACRO)
		as_define_macro(as, body);
	else if (keyword == IRP)
		as_repeat_for_each(as, body);
	else
		repeat(as, body);
	return body.end;
}

static void include(struct dpu_assembly *as)
{
	struct file *file = as_included_file(as);

	as_expect_end(as);
	as_charge(as, FILE_CHARGE + file->size);
	as_run(as, as_statements(as, file));
}

static void run_simple(struct dpu_assembly *as)
{
	struct name name;

	if (!as_name_length(as->cursor))
		as_expected(as, "an instruction, a directive or a label");
	name = as_name(as);
	if (as_name_is(name, ".include")) {
		include(as);
		return;
	}
	if (as_peek(as) == '=') {
		as->cursor = name.text;
		name = as_symbol_name(as);
		as_expect(as, '=');
		as_assign(as, name, as_expression(as));
	} else if (as_call_macro(as, name)) {
		return;
	} else if (name.text[0] == '.') {
		as_directive(as, name);
	} else {
		as_instruction(as, name);
	}
	as_expect_end(as);
}

void as_run(struct dpu_assembly *as, struct block block)
{
	as_enter(as);
	for (const struct statement *statement = block.first; statement < block.end; statement++) {
		enum keyword keyword = begin(as, statement);

		if (keyword != NOT_A_KEYWORD) {
			statement = run_construct(as, keyword, block.end);
			begin(as, statement);
			as_expect_end(as);
		} else if (!as_peek(as)) {
			/* A macro's empty argument was all that it held. */
			continue;
		} else if (statement->is_label) {
			as_label(as);
		} else {
			run_simple(as);
		}
	}
	as->depth--;
}
