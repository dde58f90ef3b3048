// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Which engines this CPU can run. */
#include "common/copy-engine.h"
#include "common/copy.h"

#ifdef __KERNEL__

#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

enum dpu_simd dpu_simd_available(void)
{
	if (!boot_cpu_has(X86_FEATURE_AVX2) || !boot_cpu_has(X86_FEATURE_CLFLUSHOPT) ||
	    !cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL))
		return DPU_SIMD_NONE;
	if (!boot_cpu_has(X86_FEATURE_AVX512BW) || !cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL))
		return DPU_SIMD_AVX2;
	return DPU_SIMD_AVX512;
}

#else

#include <cpuid.h>

/* The __builtin_cpu_supports() of gcc 10 and of clang 14 does not know it. */
static bool has_clflushopt(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_CLFLUSHOPT;
}

enum dpu_simd dpu_simd_available(void)
{
	if (!__builtin_cpu_supports("avx2") || !has_clflushopt())
		return DPU_SIMD_NONE;
	return __builtin_cpu_supports("avx512bw") ? DPU_SIMD_AVX512 : DPU_SIMD_AVX2;
}

#endif

const struct dpu_copy_engine *dpu_copy_engine(enum dpu_simd simd)
{
	static const struct dpu_copy_engine *const engines[] = {
		[DPU_SIMD_NONE] = &dpu_engine_scalar,
		[DPU_SIMD_AVX2] = &dpu_engine_avx2,
		[DPU_SIMD_AVX512] = &dpu_engine_avx512,
	};

	return engines[simd];
}
