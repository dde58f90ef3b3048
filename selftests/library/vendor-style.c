// SPDX-License-Identifier: MIT
/* Like many programs, this counts on dpu.h for the C library's headers. */
#include <dpu.h>

int main(void)
{
	struct dpu_set_t set;
	uint32_t count;

	DPU_ASSERT(dpu_alloc(3, "backend=simulator", &set));
	DPU_ASSERT(dpu_get_nr_dpus(set, &count));
	printf("%u DPUs\n", count);
	DPU_ASSERT(dpu_free(set));
	return EXIT_SUCCESS;
}
