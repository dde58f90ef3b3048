// SPDX-License-Identifier: MIT
/* From the argument of --break to the instructions that it means. */
#include <dpu_memory.h>
#include <dpu_program.h>

#include "isa/isa.h"
#include "tools/dpu-run/run.h"
#include "tools/lib/number.h"

/**
 * struct search - for the code of one line
 * @file: the end of a path
 * @number: of the line
 * @file_seen: some instruction comes from such a file
 * @next_number: the first line after @number that has code, or U32_MAX
 */
struct search {
	const char *file;
	u32 number;
	bool file_seen;
	u32 next_number;
};

/* Whole components must match: "a.c" is not "dma.c". */
static bool ends_path(const char *path, const char *end)
{
	size_t length = strlen(path), end_length = strlen(end);

	return end_length <= length && !strcmp(path + length - end_length, end) &&
	       (end_length == length || path[length - end_length - 1] == '/');
}

static bool is_in_file(const struct dpu_inspect_line *line, const char *file)
{
	char path[PATH_MAX], real[PATH_MAX], wanted[PATH_MAX];

	source_path(line, path);
	return ends_path(path, file) ||
	       (!strcmp(basename(path), basename(file)) && realpath(path, real) &&
		realpath(file, wanted) && !strcmp(real, wanted));
}

static bool is_from_line(const struct dpu_program_t *program, u32 pc, struct search *search)
{
	struct dpu_inspect_line lines[MAX_INLINING];
	u32 count = dpu_inspect_lines(program, pc, lines, MAX_INLINING);

	for (u32 i = 0; i < count; i++) {
		if (!is_in_file(&lines[i], search->file))
			continue;
		search->file_seen = true;
		if (lines[i].number == search->number)
			return true;
		if (lines[i].number > search->number)
			search->next_number = min_t(u32, search->next_number, lines[i].number);
	}
	return false;
}

/* A block is code that runs from its first instruction to its last. Calls do not end one. */
static void find_blocks(const struct run *run, bool starts[DPU_INSPECT_MAX_INSTRUCTIONS + 1])
{
	u32 size = dpu_get_description(run->set.list.ranks[0])->hw.memories.iram_size;
	dpuinstruction_t code[DPU_INSPECT_MAX_INSTRUCTIONS];
	struct dpu_set_t set = run->set, dpu;

	DPU_FOREACH(set, dpu)
		break;
	check(dpu_copy_from_iram_for_dpu(dpu.dpu, code, 0, size));
	for (u32 pc = 0; pc < size; pc++) {
		struct dpu_instruction insn;
		u32 offset;

		dpu_inspect_function(run->program, pc, &offset);
		starts[pc] |= !offset;
		if (!dpu_decode(code[pc], &insn))
			continue;
		if (insn.opcode == DPU_OP_CALL && insn.destination == DPU_DEST_NONE) {
			starts[pc + 1] = true;
			if (insn.ra == DPU_REG_ZERO && insn.immediate < size)
				starts[insn.immediate] = true;
		} else if (insn.action == DPU_ACTION_JUMP && insn.condition != DPU_CC_FALSE) {
			starts[pc + 1] = true;
			starts[insn.target % size] = true;
		}
	}
}

/*
 * A compiler copies lines, by inlining and unrolling, and interleaves them. So a tasklet may enter
 * a line in any block, at the first of the line's instructions there.
 */
static void find_line(const struct run *run, const char *file, u32 number,
		      struct breakpoint *breakpoint)
{
	struct search search = { .file = file, .number = number, .next_number = U32_MAX };
	bool starts[DPU_INSPECT_MAX_INSTRUCTIONS + 1] = {};
	bool seen_in_block = false, found = false;

	find_blocks(run, starts);
	for (u32 pc = 0; pc < DPU_INSPECT_MAX_INSTRUCTIONS; pc++) {
		bool here = is_from_line(run->program, pc, &search);

		seen_in_block &= !starts[pc];
		breakpoint->inside[pc] = here;
		breakpoint->entries[pc] = here && !seen_in_block;
		seen_in_block |= here;
		found |= here;
	}
	if (found)
		return;
	if (!search.file_seen)
		errx(EXIT_FAILURE,
		     "no code comes from a file '%s'; the vendor's compiler records lines only with -g",
		     file);
	if (search.next_number == U32_MAX)
		errx(EXIT_FAILURE, "%s has no code at line %u or after it", file, number);
	errx(EXIT_FAILURE, "%s has no code at line %u; the next line that has some is %u", file,
	     number, search.next_number);
}

/* Static functions of several files may share a name. */
static void find_function(const struct run *run, const char *name, u32 offset,
			  struct breakpoint *breakpoint)
{
	const dpu_elf_symbols_t *symbols = run->program->symbols;
	bool found = false;

	for (u32 i = 0; i < symbols->nr_symbols; i++) {
		const dpu_elf_symbol_t *symbol = &symbols->map[i];
		u32 pc = pc_of(symbol->value);

		if (pc >= DPU_INSPECT_MAX_INSTRUCTIONS || strcmp(symbol->name, name))
			continue;
		if (offset >= DPU_INSPECT_MAX_INSTRUCTIONS - pc)
			errx(EXIT_FAILURE, "%s+%u is past the end of IRAM", name, offset);
		breakpoint->entries[pc + offset] = true;
		found = true;
	}
	if (!found)
		errx(EXIT_FAILURE,
		     "there is no function '%s'; if the compiler has inlined it, give FILE:LINE, or declare it __noinline",
		     name);
}

/* Ends the text at @separator, and returns the number that follows. */
static u32 take_number(char *separator, u32 smallest)
{
	u64 number;

	if (!parse_unsigned(separator + 1, &number) || number < smallest || number > INT32_MAX)
		errx(EXIT_USAGE, "--break needs a whole number after '%c', not '%s'", *separator,
		     separator + 1);
	*separator = 0;
	return number;
}

void find_breakpoint(const struct run *run, char *place, struct breakpoint *breakpoint)
{
	char *colon = strrchr(place, ':'), *plus = strrchr(place, '+');
	u32 number = 0;

	if (colon || plus)
		number = colon ? take_number(colon, 1) : take_number(plus, 0);
	if (colon)
		find_line(run, trim(place), number, breakpoint);
	else
		find_function(run, trim(place), number, breakpoint);
}
