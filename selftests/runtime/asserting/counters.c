// SPDX-License-Identifier: MIT
/* The performance counter, and the profile that is built on it. */
#define DPU_PROFILING

#include <perfcounter.h>
#include <profiling.h>

#include "test.h"

#define PASSES 1000
/* A tasklet issues an instruction at most this often. */
#define PIPELINE 11
/* More instructions than the calls around a loop have. */
#define SLACK 400

PROFILING_INIT(section);

/* A loop of one instruction. */
static void spin(uint32_t passes)
{
	__asm__ volatile("add %0, %0, -1, nz, ." : "+r"(passes));
}

static void assert_about(perfcounter_t count, uint32_t instructions, uint32_t each)
{
	assert(count % 16 == 0);
	assert(count + 16 >= instructions * each && count <= (instructions + SLACK) * each);
}

static void alone(void)
{
	/* Until the others have gone to sleep. */
	spin(10 * PASSES);

	perfcounter_config(COUNT_CYCLES, true);
	spin(PASSES);
	assert_about(perfcounter_config(COUNT_SAME, true), PASSES, PIPELINE);
	spin(2 * PASSES);
	assert_about(perfcounter_config(COUNT_INSTRUCTIONS, true), 2 * PASSES, PIPELINE);
	spin(PASSES);
	perfcounter_config(COUNT_NOTHING, false);
	spin(PASSES);
	assert_about(perfcounter_get(), PASSES, 1);

#ifdef __dpu_v1B__
	perfcounter_config(COUNT_ENABLE_BOTH, true);
	for (uint32_t total = PASSES; total <= 2 * PASSES; total += PASSES) {
		perfcounter_pair_t both;

		spin(PASSES);
		both = perfcounter_get_both(false);
		assert_about(both.instr, total, 1);
		assert_about(both.cycles, total, PIPELINE);
	}
#endif
	perfcounter_config(COUNT_CYCLES, true);
}

int main(void)
{
	assert(CLOCKS_PER_SEC == 350000000);
	if (me() == 0)
		alone();
	meet();

	/* Tasklets take turns, so each has the pipeline to itself. */
	for (uint32_t turn = 0; turn < NR_TASKLETS; turn++) {
		if (turn == me()) {
			spin(PASSES);
			for (uint32_t twice = 0; twice < 2; twice++) {
				profiling_start(&section);
				spin(PASSES + 100 * turn);
				profiling_stop(&section);
				spin(PASSES);
			}
			assert_about(section.count[turn] + 16, 2 * PASSES + 200 * turn, PIPELINE);
		}
		meet();
	}
	return finish();
}
