/* SPDX-License-Identifier: MIT */
/* What the examples' host programs share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <dpu.h>
#include <dpu_management.h>
#include <err.h>
#include <stdlib.h>

/* The DPU program is built for both chips, and carried inside the host program. */
extern struct dpu_incbin_t program_v1a, program_v1b;
DPU_INCBIN(program_v1a, DPU_BINARY ".v1A.dpu")
DPU_INCBIN(program_v1b, DPU_BINARY ".v1B.dpu")

/* The number of DPUs that the command line asks for. */
static uint32_t parse_nr_dpus(int argc, char **argv, uint32_t usual)
{
	char *end = NULL;
	long count = argc == 2 ? strtol(argv[1], &end, 10) : usual;

	if (argc > 2 || (end && *end) || count < 1 || count > INT32_MAX)
		errx(2, "usage: %s [NUMBER OF DPUS]", argv[0]);
	return count;
}

static void load_program(struct dpu_set_t set)
{
	struct dpu_set_t rank;
	bool v1b = false;

	DPU_RANK_FOREACH(set, rank) {
		dpu_description_t description = dpu_get_description(dpu_rank_from_set(rank));

		v1b |= description->hw.signature.chip_id >= vD_fun_v1_4;
	}
	/* One call for the whole set, or its ranks count as holding different programs. */
	DPU_ASSERT(dpu_load_from_incbin(set, v1b ? &program_v1b : &program_v1a, NULL));
}

#endif
