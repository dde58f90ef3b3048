/* SPDX-License-Identifier: MIT */
/*
 * Rings in WRAM, through which the host feeds DPUs, or drains them, while they run. Link to a ring
 * once; dpu_fifo_prepare_xfer() and dpu_fifo_push_xfer() of dpu.h then move the elements.
 */
#ifndef DPU_FIFO_H
#define DPU_FIFO_H

#include <stdbool.h>
#include <stdint.h>

#include <dpu_error.h>
#include <dpu_transfer_matrix.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As the DPU sees it. */
enum dpu_fifo_direction_t {
	DPU_INPUT_FIFO,
	DPU_OUTPUT_FIFO
};

struct dpu_fifo_rank_t;

struct dpu_fifo_link_t {
	enum dpu_fifo_direction_t direction;
	struct dpu_symbol_t fifo_symbol;
	struct dpu_fifo_rank_t *rank_fifos;
};

/*
 * Links to the ring @name of the loaded program. DPU_ERR_INVALID_WRAM_ACCESS unless it is in WRAM
 * and has at most 1024 elements, whose size is a multiple of 8.
 */
dpu_error_t dpu_link_input_fifo(struct dpu_set_t set, struct dpu_fifo_link_t *link,
				const char *name);
dpu_error_t dpu_link_output_fifo(struct dpu_set_t set, struct dpu_fifo_link_t *link,
				 const char *name);

/* Call it once no transfer on @link is queued. */
dpu_error_t dpu_fifo_link_free(struct dpu_fifo_link_t *link);

/* How often a full input ring is tried again (1000 times), and how far apart (10 microseconds). */
void dpu_fifo_set_push_max_retries(struct dpu_fifo_link_t *link, struct dpu_set_t set,
				   uint32_t retries);
void dpu_fifo_set_time_for_push_retries(struct dpu_fifo_link_t *link, struct dpu_set_t set,
					uint32_t microseconds);

/*
 * After a transfer from an output ring: how many elements @dpu gave, and where the one at @index,
 * counting from the oldest, lies in @ring, the buffer prepared for that DPU.
 */
uint16_t get_fifo_size(struct dpu_fifo_link_t *link, struct dpu_set_t dpu);
uint8_t *get_fifo_elem(struct dpu_fifo_link_t *link, struct dpu_set_t dpu, uint8_t *ring,
		       uint8_t index);

/* The part of @link that concerns @rank, or NULL. */
struct dpu_fifo_rank_t *get_rank_fifo(struct dpu_fifo_link_t *link, struct dpu_rank_t *rank);

#ifdef __cplusplus
}
#endif

#endif
