// SPDX-License-Identifier: MIT
/*
 * WRAM FIFOs. Each has two counters that only grow, of elements read and of elements written. The
 * host owns one and the DPU the other, and each side moves the data before its counter.
 */
#include <stdatomic.h>
#include <unistd.h>

#include <dpu_memory.h>

#include "libdpu-shim/hooks.h"
#include "libdpu-shim/job.h"
#include "model/model.h"

#define MAX_DEPTH_LOG2 10
#define DEFAULT_RETRIES 1000
#define DEFAULT_RETRY_MICROSECONDS 10

enum counter {
	READ,
	WRITTEN,
	NR_COUNTERS
};

/* The start of the FIFO's symbol on the DPU. */
struct fifo_header {
	u64 counters[NR_COUNTERS];
	u32 pointers[2];
	u32 depth_log2;
	u32 element_size;
};

/**
 * struct dpu_fifo_rank_t - a link's part for one rank
 * @rank: NULL in the element that ends the array
 * @header: the address of the FIFO
 * @ring: the address of its elements
 * @depth: their number, a power of two
 * @element_size: in bytes
 * @retries: of a push to a full ring
 * @retry_microseconds: between them
 * @buffers: by DPU number, as prepared
 * @counters: by DPU number, as the last transfer found them
 */
struct dpu_fifo_rank_t {
	struct dpu_rank_t *rank;
	u32 header;
	u32 ring;
	u32 depth;
	u32 element_size;
	u32 retries;
	u32 retry_microseconds;
	void *buffers[DPU_NR_DPUS];
	u64 counters[DPU_NR_DPUS][NR_COUNTERS];
};

static dpu_error_t find_ring(struct dpu_set_t set, const char *name, struct dpu_symbol_t *ring)
{
	dpu_error_t error;
	char *ring_name;

	if (asprintf(&ring_name, "__%s_data", name) < 0)
		return dpu_out_of_memory();
	error = dpu_find_symbol(set, ring_name, ring);
	free(ring_name);
	return error;
}

static bool in_wram(struct dpu_symbol_t symbol, u64 size)
{
	return dpu_range_at(symbol.address, size).memory == DPU_MEMORY_WRAM && size <= symbol.size;
}

/* All the DPUs hold one program, so the first can speak for them. */
static dpu_error_t read_shape(struct dpu_set_t set, const char *name, struct dpu_symbol_t symbol,
			      struct dpu_fifo_rank_t *shape)
{
	struct dpu_t *dpu = dpu_set_dpu_iterator_from(&set).next.dpu;
	struct fifo_header header;
	struct dpu_symbol_t ring;
	dpu_error_t error;

	if (!in_wram(symbol, sizeof(header)))
		return dpu_fail(DPU_ERR_INVALID_WRAM_ACCESS, "\"%s\" is not a FIFO in WRAM", name);
	error = dpu_read(dpu, dpu_range_at(symbol.address, sizeof(header)), &header);
	if (!error)
		error = find_ring(set, name, &ring);
	if (error)
		return error;

	if (header.depth_log2 > MAX_DEPTH_LOG2 || !header.element_size || header.element_size % 8 ||
	    !in_wram(ring, (u64)header.element_size << header.depth_log2))
		return dpu_fail(
			DPU_ERR_INVALID_WRAM_ACCESS,
			"FIFO \"%s\" has 2^%u elements of %u bytes in a ring of %u: at most 2^%u, of a multiple of 8 bytes, must fit in WRAM",
			name, header.depth_log2, header.element_size, ring.size, MAX_DEPTH_LOG2);

	*shape = (struct dpu_fifo_rank_t){
		.header = symbol.address,
		.ring = ring.address,
		.depth = 1U << header.depth_log2,
		.element_size = header.element_size,
		.retries = DEFAULT_RETRIES,
		.retry_microseconds = DEFAULT_RETRY_MICROSECONDS,
	};
	return DPU_OK;
}

static dpu_error_t link_fifo(struct dpu_set_t set, struct dpu_fifo_link_t *link, const char *name,
			     enum dpu_fifo_direction_t direction)
{
	dpu_error_t error = dpu_set_check(set);
	struct dpu_fifo_rank_t shape;

	*link = (struct dpu_fifo_link_t){ .direction = direction };
	if (!error)
		error = dpu_find_symbol(set, name, &link->fifo_symbol);
	if (!error)
		error = read_shape(set, name, link->fifo_symbol, &shape);
	if (error)
		return error;

	link->rank_fifos = calloc(dpu_set_nr_ranks(set) + 1, sizeof(*link->rank_fifos));
	if (!link->rank_fifos)
		return dpu_out_of_memory();
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		link->rank_fifos[i] = shape;
		link->rank_fifos[i].rank = dpu_set_rank(set, i);
	}
	return DPU_OK;
}

dpu_error_t dpu_link_input_fifo(struct dpu_set_t set, struct dpu_fifo_link_t *link,
				const char *name)
{
	return link_fifo(set, link, name, DPU_INPUT_FIFO);
}

dpu_error_t dpu_link_output_fifo(struct dpu_set_t set, struct dpu_fifo_link_t *link,
				 const char *name)
{
	return link_fifo(set, link, name, DPU_OUTPUT_FIFO);
}

dpu_error_t dpu_fifo_link_free(struct dpu_fifo_link_t *link)
{
	free(link->rank_fifos);
	link->rank_fifos = NULL;
	return DPU_OK;
}

struct dpu_fifo_rank_t *get_rank_fifo(struct dpu_fifo_link_t *link, struct dpu_rank_t *rank)
{
	for (struct dpu_fifo_rank_t *fifo = link->rank_fifos; fifo && fifo->rank; fifo++)
		if (fifo->rank == rank)
			return fifo;
	return NULL;
}

static struct dpu_fifo_rank_t *fifo_of(struct dpu_fifo_link_t *link, struct dpu_set_t set,
				       u32 index)
{
	return get_rank_fifo(link, dpu_set_rank(set, index));
}

static dpu_error_t check_linked(struct dpu_fifo_link_t *link, struct dpu_set_t set)
{
	dpu_error_t error = dpu_set_check(set);

	for (u32 i = 0; i < dpu_set_nr_ranks(set) && !error; i++)
		if (!fifo_of(link, set, i))
			error = dpu_fail(DPU_ERR_INVALID_DPU_SET,
					 "the FIFO is not linked on rank %u",
					 dpu_rank_number(dpu_set_rank(set, i)));
	return error;
}

void dpu_fifo_set_push_max_retries(struct dpu_fifo_link_t *link, struct dpu_set_t set,
				   uint32_t retries)
{
	if (check_linked(link, set))
		return;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++)
		fifo_of(link, set, i)->retries = retries;
}

void dpu_fifo_set_time_for_push_retries(struct dpu_fifo_link_t *link, struct dpu_set_t set,
					uint32_t microseconds)
{
	if (check_linked(link, set))
		return;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++)
		fifo_of(link, set, i)->retry_microseconds = microseconds;
}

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
	if (dpu.kind != DPU_SET_DPU || check_linked(link, dpu))
		return 0;
	return nr_elements(fifo_of(link, dpu, 0), dpu.dpu->number);
}

uint8_t *get_fifo_elem(struct dpu_fifo_link_t *link, struct dpu_set_t dpu, uint8_t *ring,
		       uint8_t index)
{
	const struct dpu_fifo_rank_t *fifo;

	if (dpu.kind != DPU_SET_DPU || check_linked(link, dpu))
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
		if (!fifo->rank->model || !dpu_model_help(fifo->rank->model))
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
	dpu_error_t error = DPU_OK;
	unsigned int dpu;

	pthread_mutex_lock(&fifo->rank->lock);
	dpu_for_each_bit(dpu, dpus) {
		if (!buffers[dpu]) {
			dpus &= ~BIT_ULL(dpu);
			memset(fifo->counters[dpu], 0, sizeof(*fifo->counters));
		}
	}
	if (dpus)
		error = direction == DPU_INPUT_FIFO ? feed(fifo, dpus, buffers) :
						      drain(fifo, dpus, buffers);
	pthread_mutex_unlock(&fifo->rank->lock);
	return error;
}

static dpu_error_t transfer_matrix(struct dpu_rank_t *rank, struct dpu_fifo_rank_t *fifo,
				   enum dpu_fifo_direction_t direction,
				   const struct dpu_transfer_matrix *matrix)
{
	void *buffers[DPU_NR_DPUS];

	if (!fifo || fifo->rank != rank)
		return dpu_fail(DPU_ERR_INVALID_DPU_SET, "the FIFO is not that of rank %u",
				dpu_rank_number(rank));
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		buffers[dpu] = matrix->ptr[dpu_matrix_index(dpu)];
	return transfer(fifo, direction, rank->enabled, buffers);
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
	dpu_error_t error = check_linked(link, set);
	unsigned int dpu;

	for (u32 i = 0; i < dpu_set_nr_ranks(set) && !error; i++) {
		struct dpu_fifo_rank_t *fifo = fifo_of(link, set, i);

		dpu_for_each_bit(dpu, dpu_set_dpus(set, i))
			fifo->buffers[dpu] = buffer;
	}
	return error;
}

/* A queued push, with the buffers as they were at the call. Its last task frees it. */
struct push {
	atomic_uint tasks_left;
	enum dpu_fifo_direction_t direction;
	struct {
		struct dpu_fifo_rank_t *fifo;
		void *buffers[DPU_NR_DPUS];
	} ranks[];
};

static dpu_error_t run_push(const struct dpu_task *task)
{
	struct push *push = *(struct push **)task->args;

	return transfer(push->ranks[task->index].fifo, push->direction, task->dpus,
			push->ranks[task->index].buffers);
}

static void drop_push(void *args, bool ran __attribute__((unused)))
{
	struct push *push = *(struct push **)args;

	if (atomic_fetch_sub(&push->tasks_left, 1) == 1)
		free(push);
}

dpu_error_t dpu_fifo_push_xfer(struct dpu_set_t set, struct dpu_fifo_link_t *link,
			       dpu_xfer_flags_t flags)
{
	dpu_error_t error = check_linked(link, set);
	struct push *push;
	const struct dpu_job job = {
		.kind = link->direction == DPU_INPUT_FIFO ? DPU_JOB_WRITE_FIFO : DPU_JOB_READ_FIFO,
		.flags = DPU_JOB_PARALLEL | (flags & DPU_XFER_ASYNC ? DPU_JOB_ASYNC : 0),
		.run = run_push,
		.drop = drop_push,
		.args = &push,
		.args_size = sizeof(push),
	};

	if (error)
		return error;
	push = malloc(sizeof(*push) + dpu_set_nr_ranks(set) * sizeof(*push->ranks));
	if (!push)
		return dpu_out_of_memory();

	atomic_init(&push->tasks_left, dpu_set_nr_ranks(set));
	push->direction = link->direction;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		struct dpu_fifo_rank_t *fifo = fifo_of(link, set, i);

		push->ranks[i].fifo = fifo;
		memcpy(push->ranks[i].buffers, fifo->buffers, sizeof(fifo->buffers));
	}
	if (!(flags & DPU_XFER_NO_RESET))
		dpu_fifo_prepare_xfer(set, link, NULL);
	return dpu_job_submit(set, &job);
}
