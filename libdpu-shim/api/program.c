// SPDX-License-Identifier: MIT
/* The programs that DPUs hold. */
#include <dpu_program.h>

#include "libdpu-shim/api/transfer.h"

struct dpu_program_t *dpu_get_program(struct dpu_t *dpu)
{
	return dpu->program;
}

void dpu_compare_programs(struct dpu_rank_t *rank)
{
	unsigned int dpu;

	rank->programs_differ = false;
	dpu_for_each_bit(dpu, rank->enabled) {
		if (rank->dpus[dpu].program != rank->dpus[__ffs64(rank->enabled)].program)
			rank->programs_differ = true;
	}
}

void dpu_set_program(struct dpu_t *dpu, struct dpu_program_t *program)
{
	dpu->program = program;
	dpu_compare_programs(dpu->rank);
}

static dpu_error_t common_program(struct dpu_set_t set, struct dpu_program_t **program)
{
	const struct dpu_t *first = NULL;

	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		const struct dpu_rank_t *rank = dpu_set_rank(set, i);
		const struct dpu_t *dpu;

		if (!dpu_set_dpus(set, i))
			continue;
		dpu = &rank->dpus[__ffs64(dpu_set_dpus(set, i))];
		first = first ?: dpu;
		if (dpu->program != first->program ||
		    (set.kind == DPU_SET_RANKS && rank->programs_differ))
			return dpu_fail(DPU_ERR_DIFFERENT_DPU_PROGRAMS,
					"the DPUs of this set were not all loaded by one call");
	}
	*program = first ? first->program : NULL;
	return DPU_OK;
}

dpu_error_t dpu_get_common_program(struct dpu_set_t *set, struct dpu_program_t **program)
{
	dpu_error_t error = dpu_set_check(*set);

	return error ? error : common_program(*set, program);
}

dpu_error_t dpu_find_symbol(struct dpu_set_t set, const char *name, struct dpu_symbol_t *symbol)
{
	struct dpu_program_t *program = NULL;
	dpu_error_t error = common_program(set, &program);

	return error ? error : dpu_get_symbol(program, name, symbol);
}
