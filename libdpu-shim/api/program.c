// SPDX-License-Identifier: MIT
/* The programs that DPUs hold. */
#include <dpu_program.h>

#include "libdpu-shim/api/transfer.h"

struct dpu_program_t *dpu_get_program(struct dpu_t *dpu)
{
	return dpu->program;
}

void dpu_set_program(struct dpu_t *dpu, struct dpu_program_t *program)
{
	dpu->program = program;
}

static dpu_error_t common_program(struct dpu_set_t set, struct dpu_program_t **program)
{
	const struct dpu_t *first = NULL;
	unsigned int number;

	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		dpu_for_each_bit(number, dpu_set_dpus(set, i)) {
			const struct dpu_t *dpu = &dpu_set_rank(set, i)->dpus[number];

			if (!first)
				first = dpu;
			if (dpu->program != first->program)
				return dpu_fail(
					DPU_ERR_DIFFERENT_DPU_PROGRAMS,
					"the DPUs of this set were not all loaded by one call");
		}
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
