// SPDX-License-Identifier: MIT
/* Uses every macro of dpu.h, and ends on a failed DPU_ASSERT(). It is C99, and C++ too. */
#include <dpu.h>

DPU_INCBIN(program, PROGRAM)

int main(void)
{
	struct dpu_set_t set, rank, dpu;
	unsigned int nr_ranks, nr_dpus = 0, total = 0, sum;

	DPU_ASSERT(dpu_alloc(66, NULL, &set));
	DPU_ASSERT(dpu_load_from_incbin(set, &program, NULL));
	DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
	DPU_RANK_FOREACH(set, rank, nr_ranks) {
		DPU_FOREACH(rank, dpu) {
			DPU_CHECK(dpu_copy_from(dpu, "sum", 0, &sum, sizeof(sum)), return 2);
			total += sum;
			nr_dpus++;
		}
	}
	printf("%u ranks, %u DPUs, total %u\n", nr_ranks, nr_dpus, total);
	fflush(stdout);
	DPU_ASSERT(dpu_copy_to(set, "missing", 0, &sum, sizeof(sum)));
	return 0;
}
