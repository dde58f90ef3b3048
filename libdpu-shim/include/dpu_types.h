/* SPDX-License-Identifier: MIT */
/* Types and constants that the other headers share. */
#ifndef DPU_TYPES_H
#define DPU_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <dpu_target.h>

/* A rank has 8 control interfaces (CIs, also called slices), each with 8 DPUs (its members). */
#define DPU_MAX_NR_CIS 8
#define DPU_MAX_NR_DPUS_PER_CI 8
#define DPU_MAX_NR_GROUPS 8

/* The tasklet that a launch starts. It starts the others. */
#define DPU_BOOT_THREAD 0

/* The symbol for all of MRAM that the variables of a program leave free. */
#define DPU_MRAM_HEAP_POINTER_NAME "__sys_used_mram_end"

#define DPU_API_DEPRECATED __attribute__((deprecated))

typedef uint8_t dpu_slice_id_t, dpu_member_id_t, dpu_group_id_t;
typedef uint8_t dpu_thread_t, dpu_notify_bit_id_t;
typedef uint16_t dpu_rank_id_t;
typedef uint32_t dpu_id_t;

/* One bit for each member of a CI, and one for each CI of a rank. */
typedef uint8_t dpu_bitfield_t, dpu_ci_bitfield_t;
#define DPU_BITFIELD_ALL ((dpu_bitfield_t)0xff)

/* IRAM is counted in instructions, WRAM in words and MRAM in bytes. */
typedef uint64_t dpuinstruction_t;
typedef uint32_t dpuword_t;
typedef uint16_t iram_addr_t, iram_size_t;
typedef uint32_t wram_addr_t, wram_size_t;
typedef uint32_t mram_addr_t, mram_size_t;
typedef uint32_t dpu_mem_max_addr_t, dpu_mem_max_size_t;

struct dpu_t;
struct dpu_rank_t;
struct dpu_program_t;
struct dpu_transfer_matrix;

typedef enum _dpu_set_kind_t {
	DPU_SET_RANKS,
	DPU_SET_DPU
} dpu_set_kind_t;

/* Some ranks, or one DPU. A set is a handle: copy it freely, until its allocation is freed. */
struct dpu_set_t {
	dpu_set_kind_t kind;

	__extension__ union {
		struct {
			uint32_t nr_ranks;
			struct dpu_rank_t **ranks;
		} list; /* DPU_SET_RANKS */
		struct dpu_t *dpu; /* DPU_SET_DPU */
	};
};

/* A range of bytes in a DPU. Bit 31 of the address means IRAM, bit 27 MRAM, and neither WRAM. */
struct dpu_symbol_t {
	dpu_mem_max_addr_t address;
	dpu_mem_max_size_t size;
};

/* An executable that DPU_INCBIN() has embedded in the host program. */
struct dpu_incbin_t {
	uint8_t *buffer;
	size_t size;
	const char *path;
};

/* The state of a DPU: see dpu_checkpoint.h. A memory that was not saved is NULL. */
struct dpu_context_t {
	struct {
		uint32_t nr_threads;
		uint32_t nr_registers; /* of each thread */
		uint32_t nr_atomic_bits;
		iram_size_t iram_size;
		mram_size_t mram_size;
		wram_size_t wram_size;
	} info; /* the lengths of the arrays */

	dpuinstruction_t *iram;
	uint8_t *mram;
	dpuword_t *wram;

	uint32_t *registers; /* register r of thread t is at t * nr_registers + r */
	iram_addr_t *pcs;
	bool *atomic_register;
	bool *zero_flags, *carry_flags;

	uint8_t nr_of_running_threads;
	uint8_t *scheduling; /* the turn of each running thread, from 0; 0xff for the others */

	/* A fault instruction, a bad DMA and a bad WRAM address, and the thread behind each. */
	bool bkp_fault, dma_fault, mem_fault;
	dpu_thread_t bkp_fault_thread_index, dma_fault_thread_index, mem_fault_thread_index;
	uint32_t bkp_fault_id; /* the operand of the fault instruction */
};

typedef enum dpu_transfer_matrix_type_t {
	DPU_DEFAULT_XFER_MATRIX,
	DPU_SG_XFER_MATRIX
} dpu_transfer_matrix_type_t;

/* The host blocks of one DPU in a scatter-gather matrix. The caller provides both arrays. */
struct sg_xfer_buffer {
	uint32_t max_nr_blocks;
	uint8_t **blocks_addr;
	uint32_t *blocks_length;
	uint32_t nr_blocks;
};

/* How the data lines between the CPU and a chip are permuted. */
struct dpu_bit_config {
	uint16_t cpu2dpu, dpu2cpu;
	uint8_t nibble_swap, stutter;
};

/* No call takes the next two types. Projects that copy the vendor's private headers need them. */
typedef enum _dpu_clock_division_t {
	DPU_CLOCK_DIV2 = 8,
	DPU_CLOCK_DIV3 = 3,
	DPU_CLOCK_DIV4 = 4,
	DPU_CLOCK_DIV8 = 0
} dpu_clock_division_t;

/* Which DPUs of a CI obey its commands. */
enum dpu_slice_target_type {
	DPU_SLICE_TARGET_NONE,
	DPU_SLICE_TARGET_DPU,
	DPU_SLICE_TARGET_ALL,
	DPU_SLICE_TARGET_GROUP,
	NR_OF_DPU_SLICE_TARGETS
};

struct dpu_slice_target {
	enum dpu_slice_target_type type;

	__extension__ union {
		dpu_member_id_t dpu_id;
		dpu_group_id_t group_id;
	};
};

/* The timing of the bus between a CI and its DPUs. */
struct dpu_carousel_config {
	uint8_t cmd_duration, cmd_sampling, res_duration, res_sampling;
};

#endif
