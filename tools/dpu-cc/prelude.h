/* SPDX-License-Identifier: MIT */
/* Read before every source. It makes clang's 32-bit RenderScript target look like a DPU. */
#pragma clang system_header

#undef __APCS_32__
#undef __ARMEL__
#undef __ARM_32BIT_STATE
#undef __ARM_ACLE
#undef __ARM_ARCH
#undef __ARM_ARCH_7A__
#undef __ARM_EABI__
#undef __ARM_FEATURE_UNALIGNED
#undef __RENDERSCRIPT__
#undef __arm
#undef __arm__

#ifndef __ASSEMBLER__
/* The code generator makes an instruction of each. A DMA's size is in bytes. */
__attribute__((__const__, __nothrow__)) unsigned int __builtin_dpu_tid(void);
void __builtin_dpu_ldma(void *__to, const __attribute__((__address_space__(255))) void *__from,
			unsigned int __size);
void __builtin_dpu_sdma(const void *__from, __attribute__((__address_space__(255))) void *__to,
			unsigned int __size);
#endif
