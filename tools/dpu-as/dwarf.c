// SPDX-License-Identifier: MIT
/* The least DWARF 4 that maps instructions to source lines: one unit, with a line table. */
#include <dwarf.h>
#include <limits.h>
#include <unistd.h>

#include "tools/dpu-as/state.h"

#define DWARF_VERSION 4
#define ARANGES_VERSION 2
#define ADDRESS_SIZE 4
#define UNIT_ABBREVIATION 1

#define PUT_BYTES(as, ...)                                        \
	do {                                                      \
		static const u8 bytes[] = { __VA_ARGS__ };        \
		obstack_grow(&(as)->arena, bytes, sizeof(bytes)); \
	} while (0)

static void put(struct dpu_assembly *as, u32 value, size_t size)
{
	obstack_grow(&as->arena, &value, size);
}

static void put_string(struct dpu_assembly *as, const char *text)
{
	obstack_grow0(&as->arena, text, strlen(text));
}

/* A number that is not negative reads the same as unsigned LEB128. */
static void put_leb128(struct dpu_assembly *as, s64 value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		put(as, value | 0x80, 1);
	put(as, value & 0x7f, 1);
}

/* Leaves room for the length of what follows, which end_length() fills in. */
static size_t begin_length(struct dpu_assembly *as)
{
	put(as, 0, sizeof(u32));
	return obstack_object_size(&as->arena);
}

static void end_length(struct dpu_assembly *as, size_t start)
{
	u32 length = obstack_object_size(&as->arena) - start;

	memcpy((u8 *)obstack_base(&as->arena) + start - sizeof(length), &length, sizeof(length));
}

static void put_code_range(struct dpu_assembly *as)
{
	put(as, DPU_IRAM_BASE, ADDRESS_SIZE);
	put(as, as->images[DPU_AS_IRAM].size, ADDRESS_SIZE);
}

static void write_abbreviations(struct dpu_assembly *as)
{
	PUT_BYTES(as, UNIT_ABBREVIATION, DW_TAG_compile_unit, DW_CHILDREN_no);
	PUT_BYTES(as, DW_AT_name, DW_FORM_string, DW_AT_comp_dir, DW_FORM_string);
	PUT_BYTES(as, DW_AT_stmt_list, DW_FORM_sec_offset);
	PUT_BYTES(as, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data4);
	PUT_BYTES(as, 0, 0, 0);
}

static void write_unit(struct dpu_assembly *as)
{
	size_t unit = begin_length(as);
	char directory[PATH_MAX];

	put(as, DWARF_VERSION, 2);
	put(as, 0, 4);
	PUT_BYTES(as, ADDRESS_SIZE, UNIT_ABBREVIATION);
	put_string(as, as->input->path);
	put_string(as, as->input->debug_dir ?: getcwd(directory, sizeof(directory)) ?: ".");
	put(as, 0, 4);
	put_code_range(as);
	end_length(as, unit);
}

static void write_ranges(struct dpu_assembly *as)
{
	size_t unit = begin_length(as);

	put(as, ARANGES_VERSION, 2);
	put(as, 0, 4);
	/* No segments; then padding to a pair of addresses. */
	PUT_BYTES(as, ADDRESS_SIZE, 0, 0, 0, 0, 0);
	put_code_range(as);
	put(as, 0, ADDRESS_SIZE);
	put(as, 0, ADDRESS_SIZE);
	end_length(as, unit);
}

static void write_line_header(struct dpu_assembly *as)
{
	size_t header = begin_length(as);

	/* The pc counts instructions; rows are statements; no special opcode is used. */
	PUT_BYTES(as, DPU_INSTRUCTION_SIZE, 1, 1, 0, 1);
	/* How many standard opcodes there are, and the operands of each. */
	PUT_BYTES(as, DW_LNS_set_isa + 1, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);
	/* No directories; files with no directory, time or size. */
	PUT_BYTES(as, 0);
	for (unsigned int i = 0; i < as->nr_files; i++) {
		/* An empty name would end the list. */
		put_string(as, *as->files[i].path ? as->files[i].path : "-");
		PUT_BYTES(as, 0, 0, 0);
	}
	PUT_BYTES(as, 0);
	end_length(as, header);
}

static void write_lines(struct dpu_assembly *as)
{
	size_t unit = begin_length(as);
	const u64 *words = (const u64 *)as->images[DPU_AS_IRAM].bytes;
	s64 line = 1;

	put(as, DWARF_VERSION, 2);
	write_line_header(as);
	PUT_BYTES(as, 0, 1 + ADDRESS_SIZE, DW_LNE_set_address);
	put(as, DPU_IRAM_BASE, ADDRESS_SIZE);
	for (size_t pc = 0; pc < as->images[DPU_AS_IRAM].size / DPU_INSTRUCTION_SIZE; pc++) {
		struct place place = as->lines[pc];

		/* A row holds until the next, so an instruction with no line gets line 0. */
		if (words[pc]) {
			PUT_BYTES(as, DW_LNS_set_file);
			put_leb128(as, place.file ? place.file - as->files + 1 : 1);
			PUT_BYTES(as, DW_LNS_advance_line);
			put_leb128(as, place.line - line);
			PUT_BYTES(as, DW_LNS_copy);
			line = place.line;
		}
		PUT_BYTES(as, DW_LNS_advance_pc, 1);
	}
	PUT_BYTES(as, 0, 1, DW_LNE_end_sequence);
	end_length(as, unit);
}

void as_write_dwarf(struct dpu_assembly *as, struct debug_section sections[NR_DEBUG_SECTIONS])
{
	static const struct {
		const char *name;
		void (*write)(struct dpu_assembly *as);
	} writers[NR_DEBUG_SECTIONS] = {
		{ ".debug_abbrev", write_abbreviations },
		{ ".debug_info", write_unit },
		{ ".debug_aranges", write_ranges },
		{ ".debug_line", write_lines },
	};

	for (int i = 0; i < NR_DEBUG_SECTIONS; i++) {
		writers[i].write(as);
		sections[i] = (struct debug_section){ writers[i].name, as_finish_image(as) };
	}
}
