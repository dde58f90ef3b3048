/* SPDX-License-Identifier: MIT */
/* What marks an ELF file as a DPU executable. docs/assembly.md describes the format. */
#ifndef DPU_ISA_EXECUTABLE_H
#define DPU_ISA_EXECUTABLE_H

#define DPU_ELF_MACHINE 245
/* Version 2 of the calling convention, and the bit which says that a version is given. */
#define DPU_ELF_FLAGS 0x02800000

/* Where each memory starts among the addresses of an executable. WRAM starts at 0. */
#define DPU_IRAM_BASE 0x80000000U
#define DPU_MRAM_BASE 0x08000000U
#define DPU_ATOMIC_BASE 0xf0000000U

#define DPU_INSTRUCTION_SIZE 8

#define DPU_ATTRIBUTES_SECTION ".dpu.attributes"
/* The section holds this, then the chip's name and its NUL. */
#define DPU_ATTRIBUTES_HEAD "A\x14\0\0\0upmem\0\x01\x0a\0\0\0\x05"

#endif
