/* SPDX-License-Identifier: MIT */
/*
 * Saving the state of a DPU and putting it back, there or on another DPU of the same kind of chip.
 * The set must be a single DPU, else DPU_ERR_INVALID_DPU_SET. The calls act at once, ahead of the
 * queue, so the other DPUs of the rank must be idle when MRAM is involved.
 */
#ifndef DPU_CHECKPOINT_H
#define DPU_CHECKPOINT_H

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum _dpu_checkpoint_flags_t {
	DPU_CHECKPOINT_NONE = 0,
	DPU_CHECKPOINT_INTERNAL = 1, /* registers, flags, program counters, locks and faults */
	DPU_CHECKPOINT_IRAM = 2,
	DPU_CHECKPOINT_MRAM = 8,
	DPU_CHECKPOINT_WRAM = 16
} dpu_checkpoint_flags_t;

/* Every flag above. */
#define DPU_CHECKPOINT_ALL ((dpu_checkpoint_flags_t)27)

/*
 * Fills @context with new arrays for the parts in @flags. DPU_CHECKPOINT_INTERNAL leaves the DPU
 * stopped. After a failure there is nothing to free.
 */
dpu_error_t dpu_checkpoint_save(struct dpu_set_t dpu, dpu_checkpoint_flags_t flags,
				struct dpu_context_t *context);

/*
 * Writes back the parts in @flags, which @context must hold. With DPU_CHECKPOINT_INTERNAL, the
 * tasklets that were running carry on; dpu_sync() waits for them.
 */
dpu_error_t dpu_checkpoint_restore(struct dpu_set_t dpu, dpu_checkpoint_flags_t flags,
				   struct dpu_context_t *context);

/* Frees the arrays, not @context itself. */
dpu_error_t dpu_checkpoint_free(struct dpu_context_t *context);

/*
 * Packs @context into bytes. If *@bytes is NULL they are allocated, for the caller to free(). If
 * not, *@size is the room there, and too little is DPU_ERR_INVALID_BUFFER_SIZE. On success *@size
 * is their number, which dpu_checkpoint_get_serialized_context_size() tells beforehand.
 */
dpu_error_t dpu_checkpoint_serialize(struct dpu_context_t *context, uint8_t **bytes,
				     uint32_t *size);
uint32_t dpu_checkpoint_get_serialized_context_size(struct dpu_context_t *context);

/* Unpacks them into new arrays. Anything but a whole checkpoint is DPU_ERR_INVALID_BUFFER_SIZE. */
dpu_error_t dpu_checkpoint_deserialize(const uint8_t *bytes, uint32_t size,
				       struct dpu_context_t *context);

#ifdef __cplusplus
}
#endif

#endif
