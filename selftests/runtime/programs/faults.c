// SPDX-License-Identifier: MIT
/* Tasklet 2 makes the mistake that `mistake` chooses. */
#include <alloc.h>
#include <assert.h>
#include <defs.h>
#include <mram_unaligned.h>
#include <perfcounter.h>
#include <profiling.h>
#include <stdlib.h>

__host uint32_t mistake;

PROFILING_INIT(section);

static volatile int32_t zero, one = 1;
static volatile int64_t large = 1LL << 40;

int main(void)
{
	if (me() != 2)
		return 0;
	switch (mistake) {
	case 1:
		return !mem_alloc(65536);
	case 2:
		return !mem_alloc(-8);
	case 3:
		return !fsb_alloc(1 << 16, 1 << 16);
	case 4:
		return (one + 1) / zero;
	case 5:
		return (one + 1) % zero;
	case 6:
		return (uint32_t)(one + 1) / zero;
	case 7:
		return (uint32_t)(one + 1) % zero;
	case 8:
		return large / zero;
	case 9:
		return (uint64_t)(one + 1) % zero;
	case 10:
		assert(zero);
		break;
	case 11:
		halt();
	case 12:
		abort();
	case 13:
		profiling_start(&section);
		profiling_start(&section);
		break;
	case 14:
		profiling_stop(&section);
		break;
	case 15:
		mram_write_unaligned(&mistake, DPU_MRAM_HEAP_POINTER + 1, 2);
		break;
	case 16:
		perfcounter_config(COUNT_ENABLE_BOTH, true);
		break;
	}
	return 0;
}
