// SPDX-License-Identifier: MIT
/* Usage: host KERNEL */
#include <dpu.h>

int main(int argc, char **argv)
{
	struct dpu_set_t set, dpu;
	uint32_t count;

	DPU_ASSERT(dpu_alloc(2, NULL, &set));
	DPU_ASSERT(dpu_get_nr_dpus(set, &count));
	printf("%u DPUs\n", count);
	DPU_ASSERT(dpu_load(set, argv[argc - 1], NULL));
	DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
	DPU_FOREACH(set, dpu)
		DPU_ASSERT(dpu_log_read(dpu, stdout));
	return dpu_free(set);
}
