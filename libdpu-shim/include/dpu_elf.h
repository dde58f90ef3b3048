/* SPDX-License-Identifier: MIT */
/* The parts of an executable that dpu_program.h shows. */
#ifndef DPU_ELF_H
#define DPU_ELF_H

#include <stdbool.h>
#include <stdint.h>

#include <dpu_error.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EM_DPU 245

typedef struct dpu_elf_symbol {
	char *name;
	unsigned int value, size; /* as in struct dpu_symbol_t */
} dpu_elf_symbol_t;

typedef struct dpu_elf_symbols {
	unsigned int nr_symbols;
	dpu_elf_symbol_t *map;
} dpu_elf_symbols_t;

/* An executable that dpu_load_elf_program() has read. */
typedef void *dpu_elf_file_t;

void dpu_elf_close(dpu_elf_file_t file);

#ifdef __cplusplus
}
#endif

#endif
