/* SPDX-License-Identifier: MIT */
/* These tests assemble their DPU programs as they go, and alter the resulting files. */
#ifndef DPU_SELFTESTS_PROGRAMS_SUPPORT_H
#define DPU_SELFTESTS_PROGRAMS_SUPPORT_H

#include <elf.h>

#include <dpu_inspect.h>
#include <dpu_memory.h>
#include <dpu_program.h>

#include "selftests/library/fixture.h"

#define IRAM_BASE 0x80000000U
#define MRAM_BASE 0x08000000U

#define assert_fails(call, error, detail)  \
	do {                               \
		assert_error(call, error); \
		assert_detail(detail);     \
	} while (0)

bool is_v1b(struct dpu_set_t set);
bool is_simulated(struct dpu_set_t set);

struct executable {
	size_t size;
	u8 bytes[];
};

/* For the chip of @set. The result lasts until the test ends. */
struct executable *assemble(struct dpu_set_t set, const char *source);
struct dpu_program_t *load_text(struct dpu_set_t set, const char *source);

/* Pointers into @file. Each fails the test if there is no such thing. */
Elf32_Ehdr *elf_header(struct executable *file);
Elf32_Phdr *elf_segment(struct executable *file, u32 address);
Elf32_Sym *elf_symbol(struct executable *file, const char *name);
char *find_text(struct executable *file, const char *text);

/* A variable of up to 8 bytes. */
u64 read_number(struct dpu_set_t dpu, const char *name);
/* Waits for a running DPU to set a word of WRAM to something other than 0. */
void wait_for(struct dpu_set_t dpu, const char *name);

#endif
