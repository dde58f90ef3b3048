/* SPDX-License-Identifier: MIT */
/*
 * Transfers by offset from the start of a memory. They act at once, ahead of the queue of the
 * rank. A range that passes the end of its memory gives DPU_ERR_INVALID_{MRAM,WRAM,IRAM}_ACCESS.
 */
#ifndef DPU_MEMORY_H
#define DPU_MEMORY_H

#include <stdint.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct dpu_fifo_rank_t;

/* MRAM, in bytes and multiples of 8. DPU_ERR_MRAM_BUSY while any DPU of the rank is running. */
dpu_error_t dpu_copy_to_mram(struct dpu_t *dpu, mram_addr_t offset, const uint8_t *from,
			     mram_size_t size);
dpu_error_t dpu_copy_from_mram(struct dpu_t *dpu, uint8_t *to, mram_addr_t offset,
			       mram_size_t size);
dpu_error_t dpu_copy_to_mrams(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix);
dpu_error_t dpu_copy_from_mrams(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix);

/* WRAM, in words. */
dpu_error_t dpu_copy_to_wram_for_dpu(struct dpu_t *dpu, wram_addr_t offset, const dpuword_t *from,
				     wram_size_t count);
dpu_error_t dpu_copy_from_wram_for_dpu(struct dpu_t *dpu, dpuword_t *to, wram_addr_t offset,
				       wram_size_t count);
dpu_error_t dpu_copy_to_wram_for_rank(struct dpu_rank_t *rank, wram_addr_t offset,
				      const dpuword_t *from, wram_size_t count);
dpu_error_t dpu_copy_to_wram_for_matrix(struct dpu_rank_t *rank,
					struct dpu_transfer_matrix *matrix);
dpu_error_t dpu_copy_from_wram_for_matrix(struct dpu_rank_t *rank,
					  struct dpu_transfer_matrix *matrix);

/* IRAM, in instructions. */
dpu_error_t dpu_copy_to_iram_for_dpu(struct dpu_t *dpu, iram_addr_t offset,
				     const dpuinstruction_t *from, iram_size_t count);
dpu_error_t dpu_copy_from_iram_for_dpu(struct dpu_t *dpu, dpuinstruction_t *to, iram_addr_t offset,
				       iram_size_t count);
dpu_error_t dpu_copy_to_iram_for_rank(struct dpu_rank_t *rank, iram_addr_t offset,
				      const dpuinstruction_t *from, iram_size_t count);
dpu_error_t dpu_copy_to_iram_for_matrix(struct dpu_rank_t *rank,
					struct dpu_transfer_matrix *matrix);
dpu_error_t dpu_copy_from_iram_for_matrix(struct dpu_rank_t *rank,
					  struct dpu_transfer_matrix *matrix);

/*
 * What dpu_fifo_push_xfer() does on one rank, with the buffers of @matrix, whose offset and size
 * are not used. @fifo comes from get_rank_fifo().
 */
dpu_error_t dpu_copy_to_wram_fifo(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				  struct dpu_transfer_matrix *matrix);
dpu_error_t dpu_copy_from_wram_fifo(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				    struct dpu_transfer_matrix *matrix);

#ifdef __cplusplus
}
#endif

#endif
