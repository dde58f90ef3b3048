// SPDX-License-Identifier: MIT
/* A window in ordinary memory, reached with the real instructions. */
#include <sys/mman.h>

#include "selftests/copy/rig.h"

struct rig rig_open(enum dpu_simd simd)
{
	struct rig rig = {
		.window.engine = dpu_copy_engine(simd),
		.window.split_commands = simd != DPU_SIMD_AVX512,
	};

	if (simd > dpu_simd_available())
		skip_because("this CPU lacks the instructions; copy-cached runs the same source");
	rig.dimm = map_window(PROT_READ | PROT_WRITE);
	rig.window.base = rig.dimm;
	return rig;
}

void rig_close(struct rig *rig)
{
	munmap(rig->dimm, DPU_WINDOW_SIZE);
}
