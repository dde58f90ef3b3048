// SPDX-License-Identifier: MIT
/* What a load accepts, what it writes, and which symbols it shows. */
#include <sys/stat.h>
#include <unistd.h>

#include "selftests/programs/support.h"

/* Sets `out` to 7. */
#define SIMPLE ".section .dpu_host; out: .long 1; .text; sw zero, out, 7; stop\n"

/* Has a segment in each memory. */
#define THREE_SEGMENTS SIMPLE ".section .mram; table: .quad 0x1111, 0x2222\n"

static const char *temporary_file(const struct executable *file)
{
	static char path[32];
	int fd = mkstemp(strcpy(path, "/tmp/dpu-test-XXXXXX"));

	assert_int_equal(write(fd, file->bytes, file->size), file->size);
	close(fd);
	return path;
}

/* Also checks that the load changed neither the memories nor the program. */
static void assert_refused(struct dpu_set_t set, struct executable *file, dpu_error_t error,
			   const char *cause)
{
	struct dpu_program_t *before = load_text(
		set, ".section .dpu_host; mark: .quad 0x55; .text; sw zero, mark + 4, 9; stop\n"
		     ".section .mram; kept: .quad 0x66\n");

	assert_fails(dpu_load_from_memory(set, file->bytes, file->size, NULL), error, cause);
	assert_ptr_equal(dpu_get_program(nth_dpu(set, 0).dpu), before);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_number(nth_dpu(set, 0), "mark"), 0x900000055);
	assert_int_equal(read_number(nth_dpu(set, 0), "kept"), 0x66);
}

LIBRARY_TEST(a_file_memory_and_an_embedded_executable_all_load)
{
	struct dpu_set_t set = take_dpus(2, NULL), dpu = nth_dpu(set, 1);
	struct executable *file = assemble(set, SIMPLE);
	struct dpu_incbin_t embedded = { file->bytes, file->size, "embedded.dpu" };
	const char *path = temporary_file(file);
	struct dpu_program_t *program;

	assert_ok(dpu_load(set, path, &program));
	unlink(path);
	assert_string_equal(program->program_path, path);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_number(dpu, "out"), 7);

	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	assert_null(program->program_path);
	assert_int_equal(read_number(dpu, "out"), 1);

	assert_ok(dpu_load_from_incbin(set, &embedded, &program));
	assert_string_equal(program->program_path, "embedded.dpu");
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_number(dpu, "out"), 7);
}

LIBRARY_TEST(a_path_that_does_not_resolve_is_a_system_error)
{
	struct dpu_set_t set = take_dpus(1, NULL);

	assert_fails(dpu_load(set, "no/such/program", NULL), DPU_ERR_SYSTEM, "no/such/program");
	assert_fails(dpu_load(set, NULL, NULL), DPU_ERR_SYSTEM, "NULL");
}

/* Even root may not read a sysctl that has no read permission. */
LIBRARY_TEST(a_file_that_cannot_be_opened_is_no_such_file)
{
	assert_fails(dpu_load(take_dpus(1, NULL), "/proc/sys/vm/drop_caches", NULL),
		     DPU_ERR_ELF_NO_SUCH_FILE, "cannot open");
}

LIBRARY_TEST(a_directory_a_pipe_and_a_huge_file_are_refused_at_once)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	const char *path = temporary_file(assemble(set, SIMPLE));

	assert_fails(dpu_load(set, "/", NULL), DPU_ERR_ELF_INVALID_FILE, "not a regular file");
	assert_int_equal(truncate(path, 1LL << 32), 0);
	assert_fails(dpu_load(set, path, NULL), DPU_ERR_ELF_INVALID_FILE, "the limit is");
	unlink(path);
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_fails(dpu_load(set, path, NULL), DPU_ERR_ELF_INVALID_FILE, "not a regular file");
	unlink(path);
}

LIBRARY_TEST(a_foreign_or_truncated_file_is_invalid)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, THREE_SEGMENTS);

	file->bytes[0] = '#';
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "no ELF header");
	file->bytes[0] = ELFMAG0;
	elf_header(file)->e_machine = EM_386;
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "another processor");
	elf_header(file)->e_machine = 245;
	elf_header(file)->e_type = ET_REL;
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "not been linked");
	elf_header(file)->e_type = ET_EXEC;
	file->size--;
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "cut short");
	file->size++;
	elf_segment(file, MRAM_BASE)->p_offset = file->size - 8;
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "does not match the file");
}

LIBRARY_TEST(flags_are_ignored)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, SIMPLE);

	elf_header(file)->e_flags = 0xffffffff;
	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, NULL));
}

LIBRARY_TEST(the_symbol_and_string_tables_are_needed)
{
	static const char *const names[] = { ".symtab", ".strtab" };
	struct dpu_set_t set = take_dpus(1, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct executable *file = assemble(set, SIMPLE);

		*find_text(file, names[i]) = '_';
		assert_refused(set, file, DPU_ERR_ELF_NO_SUCH_SECTION, names[i]);
	}
}

LIBRARY_TEST(a_program_without_attributes_is_for_v1a)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, SIMPLE);

	*find_text(file, ".dpu.attributes") = '_';
	if (is_v1b(set))
		assert_refused(set, file, DPU_ERR_INTERNAL, "built for v1A");
	else
		assert_ok(dpu_load_from_memory(set, file->bytes, file->size, NULL));
}

LIBRARY_TEST(a_program_for_another_chip_is_refused_with_advice)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, SIMPLE);
	char *version = find_text(file, is_v1b(set) ? "\5v1B" : "\5v1A") + 3;

	*version = is_v1b(set) ? 'A' : 'B';
	assert_refused(set, file, DPU_ERR_INTERNAL, is_v1b(set) ? "is v1B" : "is v1A");
	if (is_simulated(set))
		assert_refused(set, file, DPU_ERR_INTERNAL,
			       is_v1b(set) ? "chipId=0x2" : "chipId=0x42");
	*version = 'C';
	assert_refused(set, file, DPU_ERR_ELF_INVALID_FILE, "neither v1A nor v1B");
}

LIBRARY_TEST(tasklets_are_counted_and_must_fit)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, ".set NR_TASKLETS, DPU_NR_THREADS\n" SIMPLE);
	Elf32_Sym *count = elf_symbol(file, "NR_TASKLETS");
	struct dpu_program_t *program;

	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	assert_int_equal(program->nr_threads_enabled, is_v1b(set) ? 16 : 24);
	count->st_value++;
	assert_refused(set, file, DPU_ERR_TOO_MANY_TASKLETS, is_v1b(set) ? "17" : "25");
	count->st_value = 257;
	assert_refused(set, file, DPU_ERR_TOO_MANY_TASKLETS, "257");
	count->st_name = 0;
	assert_refused(set, file, DPU_ERR_TOO_MANY_TASKLETS, "does not define NR_TASKLETS");
}

LIBRARY_TEST(a_segment_must_be_aligned_and_within_its_memory)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	const struct {
		u32 base, size, align;
		dpu_error_t error;
	} memories[] = {
		{ IRAM_BASE, 8 * (is_v1b(set) ? 3968 : 4096), 8, DPU_ERR_INVALID_IRAM_ACCESS },
		{ 0, is_v1b(set) ? 63488 : 65536, 4, DPU_ERR_INVALID_WRAM_ACCESS },
		{ MRAM_BASE, 64 << 20, 8, DPU_ERR_INVALID_MRAM_ACCESS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(memories); i++) {
		struct executable *file = assemble(set, THREE_SEGMENTS);
		Elf32_Phdr *segment = elf_segment(file, memories[i].base);

		segment->p_vaddr += memories[i].align / 2;
		assert_refused(set, file, memories[i].error, "segment");
		segment->p_vaddr = memories[i].base + memories[i].size - segment->p_memsz;
		assert_ok(dpu_load_from_memory(set, file->bytes, file->size, NULL));
		segment->p_memsz += memories[i].align;
		assert_refused(set, file, memories[i].error, "segment");
		segment->p_vaddr = memories[i].base;
		segment->p_memsz += memories[i].align / 2;
		assert_refused(set, file, memories[i].error, "segment");
	}
}

LIBRARY_TEST(a_segment_is_padded_with_zeros_and_other_memory_is_kept)
{
	static const u64 ones[4] = { -1, -1, -1, -1 }, expected[4] = { 0x1111, 0x22, 0, -1 };
	const struct dpu_symbol_t mram = { MRAM_BASE, sizeof(ones) };
	struct dpu_set_t set = take_dpus(3, NULL), dpu;
	struct executable *file = assemble(set, THREE_SEGMENTS);
	u64 found[4];

	elf_segment(file, MRAM_BASE)->p_filesz = 9;
	elf_segment(file, MRAM_BASE)->p_memsz = 24;
	assert_ok(dpu_copy_to_symbol(set, mram, 0, ones, sizeof(ones)));
	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, NULL));
	DPU_FOREACH(set, dpu) {
		assert_ok(dpu_copy_from_symbol(dpu, mram, 0, found, sizeof(found)));
		assert_memory_equal(found, expected, sizeof(found));
	}
}

LIBRARY_TEST(a_core_dump_gives_its_registers_to_a_single_dpu)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	struct executable *file =
		assemble(set, ".section .dpu_host; out: .long 0; .text; sw zero, out, r7; stop\n"
			      ".section .mram; .zero 4096\n");
	Elf32_Phdr *segment = elf_segment(file, MRAM_BASE);
	u8 *registers = file->bytes + segment->p_offset;
	struct dpu_context_t context;

	assert_ok(dpu_checkpoint_save(dpu, DPU_CHECKPOINT_NONE, &context));
	context.registers[7] = 0xc0de;
	assert_ok(dpu_checkpoint_serialize(&context, &registers, &segment->p_filesz));
	dpu_checkpoint_free(&context);
	segment->p_vaddr = 0xa0000000;
	elf_header(file)->e_type = ET_CORE;

	assert_refused(set, file, DPU_ERR_INVALID_DPU_SET, "core dump");
	assert_ok(dpu_load_from_memory(dpu, file->bytes, file->size, NULL));
	assert_ok(dpu_launch(dpu, DPU_SYNCHRONOUS));
	assert_int_equal(read_number(dpu, "out"), 0xc0de);
}

LIBRARY_TEST(clocks_per_sec_is_the_clock_of_the_dpu)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	const struct dpu_hw_description_t *hw = &dpu_get_description(set.list.ranks[0])->hw;

	load_text(set,
		  ".section .dpu_host; CLOCKS_PER_SEC: .long 0; after: .long 5; .text; stop\n");
	assert_int_equal(read_number(nth_dpu(set, 0), "CLOCKS_PER_SEC"),
			 hw->timings.fck_frequency_in_mhz * 1000000ULL /
				 hw->timings.clock_division);
	assert_int_equal(read_number(nth_dpu(set, 0), "after"), 5);
}

LIBRARY_TEST(calls_to_mcount_are_removed_and_no_others)
{
	struct dpu_set_t set = take_dpus(1, NULL);

	load_text(set, ".section .dpu_host; out: .long 0\n"
		       ".text; call r23, mcount; call r23, work; stop\n"
		       "mcount: fault 3\n"
		       "work: sw zero, out, 7; jump r23\n");
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_number(nth_dpu(set, 0), "out"), 7);
}

LIBRARY_TEST(a_rank_loads_in_queue_order_and_a_dpu_at_once)
{
	static const u32 go = 1;
	struct dpu_set_t set = take_dpus(2, NULL), first = nth_dpu(set, 0),
			 second = nth_dpu(set, 1);
	struct executable *file = assemble(set, THREE_SEGMENTS);

	load_text(
		set,
		".section .dpu_host; go: .long 0; ready: .long 0; .text; sw zero, ready, 1; 1: lw r0, zero, go; jz r0, 1b; stop\n");
	assert_ok(dpu_launch(first, DPU_ASYNCHRONOUS));
	wait_for(first, "ready");

	assert_fails(dpu_load_from_memory(second, file->bytes, file->size, NULL), DPU_ERR_MRAM_BUSY,
		     "MRAM");
	assert_ptr_equal(dpu_get_program(second.dpu), dpu_get_program(first.dpu));
	load_text(second, SIMPLE);

	assert_ok(dpu_copy_to_wram_for_dpu(first.dpu, 0, &go, 1));
	assert_ok(dpu_launch(second, DPU_ASYNCHRONOUS));
	load_text(set, SIMPLE);
	assert_int_equal(read_number(second, "out"), 1);
}

LIBRARY_TEST(a_program_lives_while_a_dpu_or_a_reference_holds_it)
{
	struct dpu_set_t set = take_dpus(2, NULL);
	struct dpu_program_t *program = load_text(set, SIMPLE), *common;
	struct dpu_symbol_t symbol;

	assert_ok(dpu_get_common_program(&set, &common));
	assert_ptr_equal(common, program);
	assert_int_equal(program->reference_count, 2);
	load_text(nth_dpu(set, 0), SIMPLE);
	assert_int_equal(program->reference_count, 1);
	assert_fails(dpu_get_common_program(&set, &common), DPU_ERR_DIFFERENT_DPU_PROGRAMS,
		     "one call");

	dpu_take_program_ref(program);
	load_text(set, "stop\n");
	assert_ok(dpu_get_symbol(program, "out", &symbol));
	dpu_free_program(program);
}

LIBRARY_TEST(the_host_sees_host_variables_mram_and_code)
{
	struct dpu_program_t *program =
		load_text(take_dpus(1, NULL),
			  ".data; hidden: .quad 0; .section .data.stacks; stack: .zero 8\n"
			  ".section .dpu_host; shown: .long 0; .section .mram; table: .zero 24\n"
			  ".set absolute, 5; .text; nop; .globl function; function: nop; stop\n");
	static const char *const invisible[] = { "hidden", "stack", "absolute", "NR_TASKLETS", "" };
	static const dpu_elf_symbol_t visible[] = {
		{ "shown", 8, 4 },
		{ "table", MRAM_BASE, 24 },
		{ "function", IRAM_BASE + 8, 16 },
		{ DPU_MRAM_HEAP_POINTER_NAME, MRAM_BASE + 24, (64 << 20) - 24 },
	};
	struct dpu_symbol_t symbol;

	for (size_t i = 0; i < ARRAY_SIZE(invisible); i++)
		assert_fails(dpu_get_symbol(program, invisible[i], &symbol), DPU_ERR_UNKNOWN_SYMBOL,
			     invisible[i]);
	for (size_t i = 0; i < ARRAY_SIZE(visible); i++) {
		assert_ok(dpu_get_symbol(program, visible[i].name, &symbol));
		assert_int_equal(symbol.address, visible[i].value);
		assert_int_equal(symbol.size, visible[i].size);
	}
	assert_int_equal(program->symbols->nr_symbols, ARRAY_SIZE(visible));
}

LIBRARY_TEST(of_two_symbols_with_one_name_the_earlier_section_wins)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, ".section .mram; twin: .quad 0\n" SIMPLE);
	struct dpu_program_t *program;
	struct dpu_symbol_t symbol;

	elf_symbol(file, "twin")->st_name = elf_symbol(file, "out")->st_name;
	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	assert_ok(dpu_get_symbol(program, "out", &symbol));
	assert_int_equal(symbol.address, 0);
}

LIBRARY_TEST(a_program_can_be_read_without_being_loaded)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	struct dpu_program_t *program = malloc(sizeof(*program)), *loaded = load_text(set, SIMPLE);
	struct executable *file = assemble(set,
					   ".section .dpu_host; alias: .long 0; .text; stop\n");
	struct dpu_symbol_t heap;
	dpu_elf_file_t handle;

	dpu_init_program_ref(program);
	assert_ok(dpu_load_elf_program_from_memory(&handle, "name", file->bytes, file->size,
						   program, 4096));
	dpu_elf_close(handle);
	assert_ok(dpu_get_symbol(program, DPU_MRAM_HEAP_POINTER_NAME, &heap));
	assert_int_equal(heap.size, 4096);
	assert_int_equal(program->printf_buffer_address, -1);

	dpu_take_program_ref(program);
	dpu_set_program(dpu.dpu, program);
	dpu_free_program(loaded);
	assert_int_equal(read_number(dpu, "alias"), 1);
}
