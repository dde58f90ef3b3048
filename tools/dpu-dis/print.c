// SPDX-License-Identifier: MIT
/* Prints source that dpu-as turns back into the same code and data, at the same addresses. */
#include <inttypes.h>
#include <stdio.h>

#include "common/geometry.h"
#include "isa/executable.h"
#include "isa/syntax.h"
#include "tools/dpu-dis/program.h"

#define BYTES_PER_LINE 12
#define LEAST_ZERO_RUN 8
#define COMMENT_COLUMN 48

struct memory {
	u32 base;
	u64 end;
	/* The name of each of its sections starts with this. */
	const char *section;
};

static const struct memory memories[] = {
	{ DPU_IRAM_BASE, DPU_ATOMIC_BASE, ".text" },
	{ 0, DPU_MRAM_BASE, ".data" },
	{ DPU_MRAM_BASE, DPU_IRAM_BASE, ".mram" },
	{ DPU_ATOMIC_BASE, BIT_ULL(32), ".atomic" },
};

struct listing {
	const struct program *program;
	const struct memory *memory;
	/* By instruction: whether there is one, whether a jump leads to it, and its symbol. */
	bool exists[DPU_MAX_IRAM_SIZE];
	bool is_target[DPU_MAX_IRAM_SIZE];
	const char *names[DPU_MAX_IRAM_SIZE];
};

static bool in_code(const struct listing *listing)
{
	return listing->memory->base == DPU_IRAM_BASE;
}

static u32 pc_of(u32 address)
{
	return (address - DPU_IRAM_BASE) / DPU_INSTRUCTION_SIZE;
}

static u64 word_at(const struct section *section, u32 address)
{
	u64 word;

	memcpy(&word, section->bytes + (address - section->address), sizeof(word));
	return word;
}

/* The instruction that @statement leads to, which is always its last operand; or -1. */
static s64 target_of(const struct dpu_statement *statement)
{
	const struct dpu_operand *last;

	if (!statement->nr_operands)
		return -1;
	last = &statement->operands[statement->nr_operands - 1];
	return last->is_target && (u64)last->value < DPU_MAX_IRAM_SIZE ? last->value : -1;
}

static void find_targets(struct listing *listing, const struct section *section)
{
	for (u32 address = section->address;
	     address - section->address < section->size && pc_of(address) < DPU_MAX_IRAM_SIZE;
	     address += DPU_INSTRUCTION_SIZE) {
		const struct symbol *symbol = first_symbol(listing->program, section->index,
							   address);
		struct dpu_statement statement;

		listing->exists[pc_of(address)] = true;
		for (; symbol && symbol->elf.st_value == address;
		     symbol = next_symbol(listing->program, symbol))
			listing->names[pc_of(address)] = symbol->name;
		if (dpu_disassemble(word_at(section, address), &statement) &&
		    target_of(&statement) >= 0)
			listing->is_target[target_of(&statement)] = true;
	}
}

static void print_instruction(const struct listing *listing, u32 pc, u64 word)
{
	char text[DPU_INSTRUCTION_TEXT_SIZE];
	struct dpu_statement statement;
	s64 target = dpu_disassemble(word, &statement) ? target_of(&statement) : -1;
	int width;

	if (pc < DPU_MAX_IRAM_SIZE && listing->is_target[pc] && !listing->names[pc])
		printf(".L%u:\n", pc);

	dpu_format_instruction(word, text);
	if (target < 0 || !listing->exists[target]) {
		width = printf("\t%s", text);
	} else {
		*strrchr(text, ' ') = '\0';
		width = listing->names[target] ? printf("\t%s %s", text, listing->names[target]) :
						 printf("\t%s .L%" PRId64, text, target);
	}
	printf("%*s// %4u: %012" PRIx64 "\n", max_t(int, COMMENT_COLUMN - width, 1), "", pc, word);
}

static u32 zero_run(const u8 *bytes, u32 size)
{
	u32 length = 0;

	while (length < size && !bytes[length])
		length++;
	return length;
}

static void print_zeros(u32 size)
{
	if (size)
		printf("\t.zero %u\n", size);
}

static void print_data(const u8 *bytes, u32 size)
{
	while (size) {
		u32 length = zero_run(bytes, size);

		if (length >= LEAST_ZERO_RUN || length == size) {
			print_zeros(length);
		} else {
			length = min_t(u32, size, BYTES_PER_LINE);
			for (u32 i = 0; i < length; i++)
				printf("%s0x%02x", i ? ", " : "\t.byte ", bytes[i]);
			putchar('\n');
		}
		bytes += length;
		size -= length;
	}
}

static void print_range(const struct listing *listing, const struct section *section, u32 from,
			u32 to)
{
	if (!section->bytes)
		print_zeros(to - from);
	else if (!in_code(listing))
		print_data(section->bytes + (from - section->address), to - from);
	else
		for (; from < to; from += DPU_INSTRUCTION_SIZE)
			print_instruction(listing, pc_of(from), word_at(section, from));
}

static void print_binding(const struct symbol *symbol)
{
	u8 binding = ELF32_ST_BIND(symbol->elf.st_info);

	if (binding != STB_LOCAL)
		printf("\t%s %s\n", binding == STB_WEAK ? ".weak" : ".globl", symbol->name);
}

static void print_label(const struct listing *listing, const struct symbol *symbol)
{
	static const char *const types[] = { "notype", "object", "function" };
	u32 unit = in_code(listing) ? DPU_INSTRUCTION_SIZE : 1;

	/* A plain local label in code needs no description. */
	if (!in_code(listing) || symbol->elf.st_info) {
		putchar('\n');
		print_binding(symbol);
		printf("\t.type %s, @%s\n\t.size %s, %u\n", symbol->name,
		       types[ELF32_ST_TYPE(symbol->elf.st_info)], symbol->name,
		       symbol->elf.st_size / unit);
	}
	printf("%s:\n", symbol->name);
}

static void print_contents(const struct listing *listing, const struct section *section)
{
	u32 address = section->address, end = section->address + section->size;

	for (const struct symbol *symbol = first_symbol(listing->program, section->index, address);
	     symbol && symbol->elf.st_value <= end;
	     symbol = next_symbol(listing->program, symbol)) {
		if (in_code(listing) && symbol->elf.st_value % DPU_INSTRUCTION_SIZE)
			continue;
		print_range(listing, section, address, symbol->elf.st_value);
		print_label(listing, symbol);
		address = symbol->elf.st_value;
	}
	print_range(listing, section, address, end);
}

static bool lies_in(const struct section *section, const struct memory *memory)
{
	return section->address >= memory->base && section->address < memory->end;
}

/* dpu-as lays a memory's sections end to end, each at a multiple of 8, so gaps are filled. */
static void print_memory(struct listing *listing)
{
	const struct program *program = listing->program;
	const struct memory *memory = listing->memory;
	u32 address = memory->base;
	bool first = true;

	for (size_t i = 0; i < program->nr_sections; i++) {
		const struct section *section = &program->sections[i];
		bool known = !strncmp(section->name, memory->section, strlen(memory->section));

		if (!lies_in(section, memory))
			continue;
		if (first)
			printf("\n\t.section %s\n", known ? section->name : memory->section);
		if (section->address > address)
			print_zeros(section->address - address);
		if (!first && known && section->address % DPU_MRAM_ALIGN == 0)
			printf("\n\t.section %s\n", section->name);
		print_contents(listing, section);
		address = max_t(u32, address, section->address + section->size);
		first = false;
	}
}

void print_program(const struct program *program)
{
	struct listing listing = { .program = program };

	printf("// Assemble with: dpu-as --chip %s\n", program->v1b ? "v1B" : "v1A");
	for (const struct symbol *symbol = first_symbol(program, SHN_ABS, 0); symbol;
	     symbol = next_symbol(program, symbol)) {
		print_binding(symbol);
		printf("\t.set %s, %u\n", symbol->name, symbol->elf.st_value);
	}

	for (size_t i = 0; i < program->nr_sections; i++)
		if (lies_in(&program->sections[i], &memories[0]) && program->sections[i].bytes)
			find_targets(&listing, &program->sections[i]);
	for (size_t i = 0; i < ARRAY_SIZE(memories); i++) {
		listing.memory = &memories[i];
		print_memory(&listing);
	}
}
