/* SPDX-License-Identifier: MIT */
/*
 * The counters between a DPU and its MRAM, on v1B. Each call takes a single DPU; another set or an
 * older chip gives DPU_ERR_INTERNAL.
 */
#ifndef DPU_BANK_INTERFACE_PMC_H
#define DPU_BANK_INTERFACE_PMC_H

#include <stdint.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Two counters, or one of twice the width. */
typedef enum {
	BANK_INTERFACE_PMC_32BIT_MODE,
	BANK_INTERFACE_PMC_64BIT_MODE
} bank_interface_pmc_mode_t;

typedef enum {
	BANK_INTERFACE_PMC_NONE = 0,
	/* DMA instructions that read MRAM and that write it, then the 8-byte words they move. */
	BANK_INTERFACE_PMC_LDMA_INSTRUCTION = 1,
	BANK_INTERFACE_PMC_SDMA_INSTRUCTION = 2,
	BANK_INTERFACE_PMC_READ_64BIT_INSTRUCTION = 4,
	BANK_INTERFACE_PMC_WRITE_64BIT_INSTRUCTION = 8,
	/* DRAM commands, which the simulator does not have. */
	BANK_INTERFACE_PMC_HOST_ACTIVATE_COMMAND = 16,
	BANK_INTERFACE_PMC_HOST_REFRESH_COMMAND = 32,
	BANK_INTERFACE_PMC_ROW_HAMMER_REFRESH_COMMAND = 64,
	BANK_INTERFACE_PMC_CYCLES = 128
} bank_interface_pmc_event_t;

typedef struct {
	bank_interface_pmc_mode_t mode;
	bank_interface_pmc_event_t counter_1, counter_2;
} bank_interface_pmc_config_t;

__extension__ typedef struct {
	union {
		struct {
			uint32_t counter_1, counter_2;
		} two_32bits;
		struct {
			uint64_t counter_1;
		} one_64bits;
	};
} bank_interface_pmc_result_t;

/* Starts counting from zero. */
dpu_error_t dpu_bank_interface_pmc_enable(struct dpu_set_t dpu, bank_interface_pmc_config_t config);

/* Freezes the counts, and reads them. Reading counters that were never enabled is an error. */
dpu_error_t dpu_bank_interface_pmc_stop_counters(struct dpu_set_t dpu);
dpu_error_t dpu_bank_interface_pmc_read_counters(struct dpu_set_t dpu,
						 bank_interface_pmc_result_t *counts);

dpu_error_t dpu_bank_interface_pmc_disable(struct dpu_set_t dpu);

#ifdef __cplusplus
}
#endif

#endif
