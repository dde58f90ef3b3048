// SPDX-License-Identifier: MIT
#include <dpu.h>
#include <dpu_log.h>

#include "selftests/harness/test.h"

TEST(a_launch_frees_mutexes_and_empties_the_log_but_keeps_variables_and_the_heap)
{
	static const char *const logs[] = { "launch 1, heap at 0\n", "launch 2, heap at 8\n" };
	struct dpu_set_t set, dpu;

	DPU_ASSERT(dpu_alloc(1, "backend=simulator", &set));
	DPU_ASSERT(dpu_load(set, BUILD_DIR "/selftests/runtime/relaunched.dpu", NULL));
	for (int launch = 0; launch < 2; launch++) {
		char log[128] = "";
		FILE *stream = fmemopen(log, sizeof(log) - 1, "w");

		DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
		DPU_FOREACH(set, dpu)
			DPU_ASSERT(dpulog_read_for_dpu(dpu.dpu, stream));
		fclose(stream);
		assert_string_equal(log, logs[launch]);
	}
	DPU_ASSERT(dpu_free(set));
}
