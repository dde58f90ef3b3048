// SPDX-License-Identifier: MIT
/* The bytes of an executable, checked against the chip that it was built for. */
#include <gelf.h>

#include "common/ci.h"
#include "libdpu-shim/executable/executable.h"

#define CORE_REGISTERS_ADDRESS 0xa0000000U

static bool calls(u64 word, u32 target)
{
	struct dpu_instruction call;

	return dpu_decode_call(word, &call) && call.ra == DPU_REG_ZERO &&
	       call.rb == DPU_REG_IMMEDIATE && call.immediate == target;
}

/* A program built with -pg calls mcount in each function, for a profiler that is not here. */
static void remove_profiling(const struct dpu_program_t *program, struct dpu_segment *code)
{
	struct dpu_range mcount = dpu_range_at(program->mcount_address, 0);
	u64 *words = (u64 *)code->data;

	if (program->mcount_address == DPU_NO_ADDRESS || mcount.memory != DPU_MEMORY_IRAM)
		return;
	for (u32 i = 0; i < code->data_size / DPU_INSTRUCTION_SIZE; i++)
		if (calls(words[i], mcount.offset / DPU_INSTRUCTION_SIZE))
			words[i] = DPU_INSN_NOP;
}

static void note_code(const struct dpu_program_t *program, struct dpu_segment *code)
{
	struct dpu_program_layout *layout = &dpu_program_details(program)->layout;
	u32 end = (code->range.offset + code->range.size) / DPU_INSTRUCTION_SIZE;

	layout->text_size = max_t(u32, layout->text_size, end);
	remove_profiling(program, code);
}

/* @totals has the bytes already taken in each memory, which bounds the cost of overlaps. */
static dpu_error_t add_segment(const struct dpu_program_t *program, const GElf_Phdr *header,
			       const u8 *bytes, u64 totals[], struct dpu_image *image)
{
	const struct dpu_chip *chip = dpu_program_details(program)->chip;
	struct dpu_range range = dpu_range_at(header->p_vaddr, header->p_memsz);
	struct dpu_segment *segment = &image->segments[image->nr_segments];
	dpu_error_t error = dpu_range_check(chip, range);

	totals[range.memory] += range.size;
	if (!error)
		error = dpu_range_check(chip, (struct dpu_range){ range.memory, 0,
								  totals[range.memory] });
	if (error)
		return dpu_fail(error, "the segment at %#x of %s does not fit a %s DPU",
				(u32)header->p_vaddr, dpu_program_name(program), chip->name);

	/* Both the data and the zeros after it must end on a boundary that the memory takes. */
	segment->range = range;
	segment->data_size = min_t(u64, DIV_ROUND_UP(header->p_filesz, 8) * 8, range.size);
	segment->data = calloc(1, segment->data_size + 1);
	if (!segment->data)
		return dpu_out_of_memory();
	image->nr_segments++;

	memcpy(segment->data, bytes, header->p_filesz);
	if (range.memory == DPU_MEMORY_IRAM)
		note_code(program, segment);
	return DPU_OK;
}

static dpu_error_t add_registers(const struct dpu_program_t *program, const u8 *bytes, u32 size,
				 struct dpu_image *image)
{
	if (image->context.registers || dpu_checkpoint_deserialize(bytes, size, &image->context))
		return dpu_invalid_executable(program, "its saved registers cannot be read");
	return DPU_OK;
}

dpu_error_t dpu_read_segments(Elf *elf, const struct dpu_program_t *program,
			      struct dpu_image *image)
{
	u64 totals[DPU_MEMORY_MRAM + 1] = {};
	dpu_error_t error = DPU_OK;
	size_t count, size;
	const u8 *file = (const u8 *)elf_rawfile(elf, &size);

	if (!file || elf_getphdrnum(elf, &count))
		return dpu_invalid_executable(program, "its segments cannot be read");
	image->segments = calloc(count + 1, sizeof(*image->segments));
	if (!image->segments)
		return dpu_out_of_memory();

	for (size_t i = 0; i < count && !error; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf, i, &header))
			return dpu_invalid_executable(program, "its segments cannot be read");
		if (header.p_type != PT_LOAD || !header.p_memsz)
			continue;
		if (header.p_filesz > header.p_memsz || header.p_offset + header.p_filesz > size)
			return dpu_invalid_executable(program, "a segment does not match the file");

		if (header.p_vaddr == CORE_REGISTERS_ADDRESS)
			error = add_registers(program, file + header.p_offset, header.p_filesz,
					      image);
		else
			error = add_segment(program, &header, file + header.p_offset, totals,
					    image);
	}
	if (!error && !totals[DPU_MEMORY_IRAM])
		return dpu_invalid_executable(program, "it has no code");
	return error;
}

void dpu_image_clear(struct dpu_image *image)
{
	for (size_t i = 0; i < image->nr_segments; i++)
		free(image->segments[i].data);
	free(image->segments);
	dpu_checkpoint_free(&image->context);
	*image = (struct dpu_image){};
}
