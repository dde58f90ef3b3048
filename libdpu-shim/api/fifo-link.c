// SPDX-License-Identifier: MIT
/* Finding a FIFO in a program, and its settings. */
#include "libdpu-shim/api/fifo.h"
#include "libdpu-shim/api/transfer.h"

#define MAX_DEPTH_LOG2 10
#define DEFAULT_RETRIES 1000
#define DEFAULT_RETRY_MICROSECONDS 10

/* The start of the FIFO's symbol on the DPU. */
struct fifo_header {
	u64 counters[NR_COUNTERS];
	u32 pointers[2];
	u32 depth_log2;
	u32 element_size;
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
	dpu_lock_rank(dpu->rank);
	error = dpu_read(dpu, dpu_range_at(symbol.address, sizeof(header)), &header);
	dpu_unlock_rank(dpu->rank);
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

dpu_error_t dpu_fifo_check(struct dpu_fifo_link_t *link, struct dpu_set_t set)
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
	if (dpu_fifo_check(link, set))
		return;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++)
		fifo_of(link, set, i)->retries = retries;
}

void dpu_fifo_set_time_for_push_retries(struct dpu_fifo_link_t *link, struct dpu_set_t set,
					uint32_t microseconds)
{
	if (dpu_fifo_check(link, set))
		return;
	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++)
		fifo_of(link, set, i)->retry_microseconds = microseconds;
}
