/* SPDX-License-Identifier: MIT */
/* A matrix gives each DPU of a rank a host buffer, for the transfers of dpu_memory.h. */
#ifndef DPU_TRANSFER_MATRIX_H
#define DPU_TRANSFER_MATRIX_H

#include <stdint.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_NR_DPUS_PER_RANK 64

/* Programs test this macro to learn that the struct is defined. */
#define struct_dpu_transfer_matrix_t

struct dpu_transfer_matrix {
	/* Indexed by member * 8 + CI, which is not the order of DPU_FOREACH(). NULL skips a DPU. */
	__extension__ union {
		void *ptr[MAX_NR_DPUS_PER_RANK];
		struct sg_xfer_buffer *sg_ptr[MAX_NR_DPUS_PER_RANK]; /* DPU_SG_XFER_MATRIX */
	};
	uint32_t offset, size; /* in the unit of the memory */
	dpu_transfer_matrix_type_t type;
};

/* The buffer of one DPU. */
void dpu_transfer_matrix_add_dpu(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix,
				 void *buffer);
void *dpu_transfer_matrix_get_ptr(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix);
void dpu_transfer_matrix_clear_dpu(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix);

/* Appends a block to the sg_xfer_buffer of @dpu. DPU_ERR_SG_TOO_MANY_BLOCKS when that is full. */
dpu_error_t dpu_transfer_matrix_add_dpu_block(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix,
					      void *block, uint32_t length);

/* The whole matrix. */
void dpu_transfer_matrix_set_all(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix,
				 void *buffer);
void dpu_transfer_matrix_clear_all(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix);
void dpu_transfer_matrix_copy(struct dpu_transfer_matrix *to, struct dpu_transfer_matrix *from);

#ifdef __cplusplus
}
#endif

#endif
