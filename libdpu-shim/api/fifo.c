// SPDX-License-Identifier: MIT
/* Moving the elements of a FIFO. */
#include <unistd.h>

#include <dpu_memory.h>

#include "libdpu-shim/queue/job.h"
#include "libdpu-shim/api/fifo.h"

/* A DPU that has spoilt its counters still cannot claim more than its ring holds. */
static u32 nr_elements(const struct dpu_fifo_rank_t *fifo, unsigned int dpu)
{
	return min_t(u32, fifo->counters[dpu][WRITTEN] - fifo->counters[dpu][READ], fifo->depth);
}

static u32 slot_offset(const struct dpu_fifo_rank_t *fifo, u64 position)
{
	return position % fifo->depth * fifo->element_size;
}

uint16_t get_fifo_size(struct dpu_fifo_link_t *link, struct dpu_set_t dpu)
{
	if (dpu.kind != DPU_SET_DPU || dpu_fifo_check(link, dpu))
		return 0;
	return nr_elements(fifo_of(link, dpu, 0), dpu.dpu->number);
}

uint8_t *get_fifo_elem(struct dpu_fifo_link_t *link, struct dpu_set_t dpu, uint8_t *ring,
		       uint8_t index)
{
	const struct dpu_fifo_rank_t *fifo;

	if (dpu.kind != DPU_SET_DPU || dpu_fifo_check(link, dpu))
		return NULL;
	fifo = fifo_of(link, dpu, 0);
	return ring + slot_offset(fifo, fifo->counters[dpu.dpu->number][READ] + index);
}

static dpu_error_t read_counters(struct dpu_fifo_rank_t *fifo, u64 dpus)
{
	void *buffers[DPU_NR_DPUS];
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus)
		buffers[dpu] = fifo->counters[dpu];
	return dpu_rank_copy(fifo->rank, dpus, dpu_range_at(fifo->header, sizeof(*fifo->counters)),
			     DPU_XFER_FROM_DPU, buffers);
}

/* Either counter ends up at our copy of WRITTEN: that publishes an input, or empties an output. */
static dpu_error_t advance(struct dpu_fifo_rank_t *fifo, u64 dpus, enum counter counter)
{
	void *buffers[DPU_NR_DPUS];
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus)
		buffers[dpu] = &fifo->counters[dpu][WRITTEN];
	return dpu_rank_copy(fifo->rank, dpus,
			     dpu_range_at(fifo->header + counter * sizeof(u64), sizeof(u64)),
			     DPU_XFER_TO_DPU, buffers);
}

/* Pushes to those of @waiting that have room, together where their next slot is the same. */
static dpu_error_t push_once(struct dpu_fifo_rank_t *fifo, u64 *waiting, void *const buffers[])
{
	dpu_error_t error = read_counters(fifo, *waiting);
	u64 ready = 0;
	unsigned int dpu;

	dpu_for_each_bit(dpu, *waiting)
		if (nr_elements(fifo, dpu) < fifo->depth)
			ready |= BIT_ULL(dpu);

	for (u64 left = ready; left && !error;) {
		u32 offset = slot_offset(fifo, fifo->counters[__ffs64(left)][WRITTEN]);
		u64 alike = 0;

		dpu_for_each_bit(dpu, left) {
			if (slot_offset(fifo, fifo->counters[dpu][WRITTEN]) == offset) {
				alike |= BIT_ULL(dpu);
				fifo->counters[dpu][WRITTEN]++;
			}
		}
		error = dpu_rank_copy(fifo->rank, alike,
				      dpu_range_at(fifo->ring + offset, fifo->element_size),
				      DPU_XFER_TO_DPU, buffers);
		left &= ~alike;
	}
	*waiting &= ~ready;
	return error || !ready ? error : advance(fifo, ready, WRITTEN);
}

static dpu_error_t feed(struct dpu_fifo_rank_t *fifo, u64 dpus, void *const buffers[])
{
	struct dpu_transport *transport = fifo->rank->transport;

	for (u32 retries = 0;; retries++) {
		dpu_error_t error = push_once(fifo, &dpus, buffers);

		if (error || !dpus)
			return error;
		if (retries == fifo->retries)
			return dpu_fail(
				DPU_ERR_WRAM_FIFO_FULL,
				"the FIFO of %u DPUs of rank %u still holds %u elements after %u retries",
				hweight64(dpus), dpu_rank_number(fifo->rank), fifo->depth, retries);
		/* Simulated DPUs must get their turn too, however busy the machine is. */
		if (!transport->backend->help || !transport->backend->help(transport))
			usleep(fifo->retry_microseconds);
	}
}

static dpu_error_t drain(struct dpu_fifo_rank_t *fifo, u64 dpus, void *const buffers[])
{
	dpu_error_t error = read_counters(fifo, dpus);
	u64 filled = 0;
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus)
		if (nr_elements(fifo, dpu))
			filled |= BIT_ULL(dpu);
	if (error || !filled)
		return error;

	error = dpu_rank_copy(fifo->rank, filled,
			      dpu_range_at(fifo->ring, fifo->depth * fifo->element_size),
			      DPU_XFER_FROM_DPU, buffers);
	return error ? error : advance(fifo, filled, READ);
}

static dpu_error_t transfer(struct dpu_fifo_rank_t *fifo, enum dpu_fifo_direction_t direction,
			    u64 dpus, void *const buffers[DPU_NR_DPUS])
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus) {
		if (!buffers[dpu]) {
			dpus &= ~BIT_ULL(dpu);
			memset(fifo->counters[dpu], 0, sizeof(*fifo->counters));
		}
	}
	if (!dpus)
		return DPU_OK;
	return direction == DPU_INPUT_FIFO ? feed(fifo, dpus, buffers) : drain(fifo, dpus, buffers);
}

static dpu_error_t transfer_matrix(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				   enum dpu_fifo_direction_t direction,
				   const struct dpu_transfer_matrix *matrix)
{
	void *buffers[DPU_NR_DPUS];
	dpu_error_t error;

	if (!fifo || fifo->rank != rank)
		return dpu_fail(DPU_ERR_INVALID_DPU_SET, "the FIFO is not that of rank %u",
				dpu_rank_number(rank));
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		buffers[dpu] = matrix->ptr[dpu_matrix_index(dpu)];
	error = dpu_enter_rank(rank);
	return error ?: dpu_leave(rank, transfer(fifo, direction, rank->enabled, buffers));
}

dpu_error_t dpu_copy_to_wram_fifo(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				  struct dpu_transfer_matrix *matrix)
{
	return transfer_matrix(rank, fifo, DPU_INPUT_FIFO, matrix);
}

dpu_error_t dpu_copy_from_wram_fifo(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				    struct dpu_transfer_matrix *matrix)
{
	return transfer_matrix(rank, fifo, DPU_OUTPUT_FIFO, matrix);
}

dpu_error_t dpu_fifo_prepare_xfer(struct dpu_set_t set, struct dpu_fifo_link_t *link, void *buffer)
{
	dpu_error_t error = dpu_fifo_check(link, set);
	unsigned int dpu;

	for (u32 i = 0; i < dpu_set_nr_ranks(set) && !error; i++) {
		struct dpu_fifo_rank_t *fifo = fifo_of(link, set, i);

		dpu_for_each_bit(dpu, dpu_set_dpus(set, i))
			fifo->buffers[dpu] = buffer;
	}
	return error;
}

/* One rank's share of a push, with the buffers as they were at the call. */
struct share {
	struct dpu_fifo_rank_t *fifo;
	enum dpu_fifo_direction_t direction;
	void *buffers[DPU_NR_DPUS];
};

static dpu_error_t run_push(const struct dpu_task *task)
{
	const struct share *share = (struct share *)task->args + task->index;

	return transfer(share->fifo, share->direction, task->dpus, share->buffers);
}

dpu_error_t dpu_fifo_push_xfer(struct dpu_set_t set, struct dpu_fifo_link_t *link,
			       dpu_xfer_flags_t flags)
{
	dpu_error_t error = dpu_fifo_check(link, set);
	struct dpu_job job = {
		.kind = link->direction == DPU_INPUT_FIFO ? DPU_JOB_WRITE_FIFO : DPU_JOB_READ_FIFO,
		.flags = DPU_JOB_PARALLEL | (flags & DPU_XFER_ASYNC ? DPU_JOB_ASYNC : 0),
		.run = run_push,
	};
	struct share *shares;

	if (error)
		return error;
	job.args_size = dpu_set_nr_ranks(set) * sizeof(*shares);
	shares = malloc(job.args_size);
	if (!shares)
		return dpu_out_of_memory();
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		shares[i].fifo = fifo_of(link, set, i);
		shares[i].direction = link->direction;
		memcpy(shares[i].buffers, shares[i].fifo->buffers, sizeof(shares[i].buffers));
	}
	if (!(flags & DPU_XFER_NO_RESET))
		dpu_fifo_prepare_xfer(set, link, NULL);
	job.args = shares;
	error = dpu_job_submit(set, &job);
	free(shares);
	return error;
}
