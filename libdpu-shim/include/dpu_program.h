/* SPDX-License-Identifier: MIT */
/* What the library knows about a loaded executable. */
#ifndef DPU_PROGRAM_H
#define DPU_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#include <dpu_elf.h>
#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For reading only. An address is -1 when the program has no such thing. */
struct dpu_program_t {
	uint8_t nr_threads_enabled; /* NR_TASKLETS */

	/* The log: its buffer in MRAM, then two words of WRAM. */
	int32_t printf_buffer_address, printf_buffer_size;
	int32_t printf_write_pointer_address, printf_buffer_has_wrapped_address;

	dpu_elf_symbols_t *symbols; /* those that transfers can name */

	/* Hooks of the DPU runtime for profilers. A load removes the calls to mcount. */
	int32_t mcount_address, ret_mcount_address;
	int32_t thread_profiling_address, perfcounter_end_value_address;
	dpu_elf_symbols_t *profiling_symbols; /* always NULL */
	int32_t open_print_sequence_addr, close_print_sequence_addr;

	int32_t reference_count;
	char *program_path; /* NULL if it was loaded from memory */
};

/* The program that @dpu holds, or NULL. It lives until the last DPU or reference lets it go. */
struct dpu_program_t *dpu_get_program(struct dpu_t *dpu);

/* The same for a set. DPU_ERR_DIFFERENT_DPU_PROGRAMS unless one load gave it to every DPU. */
dpu_error_t dpu_get_common_program(struct dpu_set_t *set, struct dpu_program_t **program);

/* Take and drop a reference. The last drop frees the contents and the struct itself. */
void dpu_take_program_ref(struct dpu_program_t *program);
void dpu_free_program(struct dpu_program_t *program);

/*
 * To read an executable without loading it: get a struct from malloc(), clear it with
 * dpu_init_program_ref(), which leaves it no reference, and fill it with one of the two functions
 * below. Close @file afterwards. @mram_size sets the size of DPU_MRAM_HEAP_POINTER_NAME.
 */
void dpu_init_program_ref(struct dpu_program_t *program);
dpu_error_t dpu_load_elf_program(dpu_elf_file_t *file, const char *path,
				 struct dpu_program_t *program, mram_size_t mram_size);
dpu_error_t dpu_load_elf_program_from_memory(dpu_elf_file_t *file, const char *path, uint8_t *bytes,
					     size_t size, struct dpu_program_t *program,
					     mram_size_t mram_size);

/*
 * Makes @dpu resolve names in @program, and writes nothing to it. The DPU takes over one reference
 * from the caller, and the one that it held on its former program passes to the caller.
 */
void dpu_set_program(struct dpu_t *dpu, struct dpu_program_t *program);

#ifdef __cplusplus
}
#endif

#endif
