/* SPDX-License-Identifier: MIT */
/*
 * The host interface: allocate a set of DPUs, load an executable, move data, launch, and free.
 * Programs written or built for SDK 2024.2 work with it unchanged.
 *
 * Each rank has a queue, and most calls put one job on the queue of each rank of their set. Jobs
 * run in order, each once no DPU of the rank is running. A synchronous call returns when its jobs
 * have ended. An asynchronous one returns at once, and its buffers must last until they have.
 *
 * Whoever asked for a job that failed or was discarded is told:
 *
 * - A synchronous job that fails gives its caller the error, and affects nobody else.
 * - An asynchronous job that fails discards the jobs queued behind it on that rank. Calls that are
 *   waiting there get the error, and the rank is then usable again. Every other thread that lost a
 *   job gets the error from its next call on the rank, marked DPU_ERR_ASYNC_JOBS.
 * - If no call was waiting, the rank keeps the marked error, and returns it from every later call.
 * - dpu_free() returns an error that no call has returned.
 *
 * A child of fork() may allocate its own sets. Those of its parent give DPU_ERR_INVALID_DPU_SET.
 *
 * checkpatch-ignore: TRAILING_SEMICOLON, since programs use DPU_INCBIN() without one.
 */
#ifndef DPU_H
#define DPU_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <dpu_bank_interface_pmc.h>
#include <dpu_checkpoint.h>
#include <dpu_error.h>
#include <dpu_fifo.h>
#include <dpu_macro_utils.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

/* Makes @call. If it fails, says where and how on standard error, then runs @on_error. */
#define DPU_CHECK(call, on_error)                                                \
	do {                                                                     \
		dpu_error_t __error = (call);                                    \
		if (__error != DPU_OK) {                                         \
			_dpu_print_error(__error, __FILE__, __LINE__, __func__); \
			on_error;                                                \
		}                                                                \
	} while (0)

/* Ends the process if @call fails, with or without NDEBUG. */
#define DPU_ASSERT(call) DPU_CHECK(call, exit(EXIT_FAILURE))

static inline void _dpu_print_error(dpu_error_t error, const char *file, int line,
				    const char *function)
{
	const char *text = dpu_error_to_string(error);

	fprintf(stderr, "%s:%d(%s): DPU Error (%s)\n", file, line, function, text);
	free((void *)(uintptr_t)text);
}

/* Sets */

/* As a count: everything that is free. */
#define DPU_ALLOCATE_ALL UINT_MAX

/*
 * Take exactly @count DPUs, or ranks, and reset them. Ranks are held whole: the DPUs that
 * dpu_alloc() does not need are disabled. When too few are free, nothing is taken:
 * DPU_ERR_ALLOCATION. The profile key allocTimeout waits for ranks to come free.
 *
 * @profile is NULL or a list such as "backend=simulator,sgXferEnable=true". It overrides
 * $UPMEM_PROFILE_BASE, and $UPMEM_PROFILE overrides it.
 */
dpu_error_t dpu_alloc(uint32_t count, const char *profile, struct dpu_set_t *set);
dpu_error_t dpu_alloc_ranks(uint32_t count, const char *profile, struct dpu_set_t *set);

/*
 * Waits for the queued jobs, and gives back a whole allocation. It does so even if it returns the
 * error of one of them. For a part of an allocation, or a second time: DPU_ERR_INVALID_DPU_SET.
 */
dpu_error_t dpu_free(struct dpu_set_t set);

dpu_error_t dpu_get_nr_dpus(struct dpu_set_t set, uint32_t *count);
dpu_error_t dpu_get_nr_ranks(struct dpu_set_t set, uint32_t *count);

/*
 * DPU_FOREACH(set, dpu[, index]) and DPU_RANK_FOREACH(set, rank[, index]) head a loop in which the
 * second argument is a set of one enabled DPU, or of one rank. DPUs come by rank, then CI, then
 * member. After a full loop the index is their number, and the element is still the last one.
 */
#define DPU_FOREACH(set, ...) _DPU_LOOP(dpu_set_dpu_iterator, &(set), __VA_ARGS__)
#define DPU_RANK_FOREACH(set, ...) _DPU_LOOP(dpu_set_rank_iterator, &(set), __VA_ARGS__)

/* What those loops compile to. While has_next is set, next is the element numbered count. */
struct dpu_set_rank_iterator_t {
	struct dpu_set_t *set;
	uint32_t count, next_idx;
	bool has_next;
	struct dpu_set_t next;
};

struct dpu_set_rank_iterator_t dpu_set_rank_iterator_from(struct dpu_set_t *set);
void dpu_set_rank_iterator_next(struct dpu_set_rank_iterator_t *it);

struct dpu_set_dpu_iterator_t {
	struct dpu_set_rank_iterator_t rank_iterator;
	uint32_t count, next_idx;
	bool has_next;
	struct dpu_set_t next;
};

struct dpu_set_dpu_iterator_t dpu_set_dpu_iterator_from(struct dpu_set_t *set);
_DPU_PER_DPU void dpu_set_dpu_iterator_next(struct dpu_set_dpu_iterator_t *it);

/* Programs */

/*
 * Write an executable to every DPU of @set, synchronously. It is checked whole first, so a bad one
 * changes nothing. Memory outside its segments keeps its contents: data in MRAM passes from one
 * program to the next. @program may be NULL. What it receives belongs to the library, and lasts
 * while some DPU holds the program. A single DPU is loaded at once, ahead of the queue.
 */
dpu_error_t dpu_load(struct dpu_set_t set, const char *path, struct dpu_program_t **program);
dpu_error_t dpu_load_from_memory(struct dpu_set_t set, uint8_t *bytes, size_t size,
				 struct dpu_program_t **program);
dpu_error_t dpu_load_from_incbin(struct dpu_set_t set, struct dpu_incbin_t *embedded,
				 struct dpu_program_t **program);

/* At file scope: defines "struct dpu_incbin_t @name", which holds @file as it is at build time. */
#define DPU_INCBIN(name, file) _DPU_EMBED(name, file, "dpu_incbin_" _STR(name))
#define _DPU_EMBED(name, file, label)                                                       \
	__asm__(".pushsection .rodata; .balign 8; .globl " label ", " label "_size\n" label \
		": .incbin \"" file "\"\n"                                                  \
		".set " label "_size, . - " label "; .popsection");                         \
	extern uint8_t _dpu_bytes_of_##name[] __asm__(label);                               \
	extern uint8_t _dpu_size_of_##name[] __asm__(label "_size");                        \
	struct dpu_incbin_t name = { _dpu_bytes_of_##name, (size_t)_dpu_size_of_##name, file };

/* Finds a function, a variable in MRAM, or a variable in WRAM that is declared __host. */
dpu_error_t dpu_get_symbol(struct dpu_program_t *program, const char *name,
			   struct dpu_symbol_t *symbol);

/* Running */

typedef enum _dpu_launch_policy_t {
	DPU_ASYNCHRONOUS,
	DPU_SYNCHRONOUS
} dpu_launch_policy_t;

/*
 * Starts the program. Its variables keep the values that the last run left. If a DPU faults, the
 * result is DPU_ERR_DPU_FAULT, and the log of the library says where and why.
 */
dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy);

/* Waits until the ranks of @set have nothing queued and nothing running. */
dpu_error_t dpu_sync(struct dpu_set_t set);

/*
 * Waits as dpu_sync() does, then tells whether all have ended and whether any has faulted. A fault
 * is an error here only if it has discarded a queued job.
 */
dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault);

/*
 * Writes a heading, then what a single DPU printed in its last run. It acts at once, ahead of the
 * queue, and leaves the log in place. DPU_ERR_LOG_CONTEXT_MISSING if the program has no printf(),
 * and DPU_ERR_LOG_BUFFER_TOO_SMALL if it printed more than its buffer holds.
 */
dpu_error_t dpu_log_read(struct dpu_set_t dpu, FILE *stream);

typedef enum _dpu_callback_flags_t {
	DPU_CALLBACK_DEFAULT = 0,
	DPU_CALLBACK_ASYNC = 1,
	DPU_CALLBACK_NONBLOCKING = 2, /* with ASYNC: the queue goes on, and the result is ignored */
	DPU_CALLBACK_SINGLE_CALL = 4, /* one call, once every rank has reached it */
	DPU_CALLBACK_PARALLEL = 8 /* may start while DPUs run */
} dpu_callback_flags_t;

/*
 * Queues a call of @function, which gets a rank and its index in @set. While it holds the queue,
 * its own synchronous calls on that rank run at once. So do those on another rank, if that rank is
 * waiting for the callback. If it returns an error, the job has failed.
 */
dpu_error_t dpu_callback(struct dpu_set_t set,
			 dpu_error_t (*function)(struct dpu_set_t rank, uint32_t index, void *arg),
			 void *arg, dpu_callback_flags_t flags);

/*
 * Transfers
 *
 * Each moves @length bytes, at @offset in a symbol of the program, and must stay within that
 * symbol. Address and length are multiples of 8 in MRAM and IRAM, and of 4 in WRAM. Host buffers
 * need no alignment. A name needs every DPU of the set to hold the program of one load call; the
 * _symbol forms need no program at all.
 */

typedef enum _dpu_xfer_t {
	DPU_XFER_TO_DPU,
	DPU_XFER_FROM_DPU
} dpu_xfer_t;

typedef enum _dpu_xfer_flags_t {
	DPU_XFER_DEFAULT = 0,
	DPU_XFER_NO_RESET = 1, /* keep the prepared buffers for the next push */
	DPU_XFER_ASYNC = 2,
	DPU_XFER_PARALLEL = 4 /* a push to or from WRAM may start while DPUs run */
} dpu_xfer_flags_t;

/* The same bytes to every DPU. Of the flags, only DPU_XFER_ASYNC counts. */
dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char *name, uint32_t offset,
			     const void *from, size_t length, dpu_xfer_flags_t flags);
dpu_error_t dpu_broadcast_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol,
				    uint32_t offset, const void *from, size_t length,
				    dpu_xfer_flags_t flags);

/* A synchronous broadcast. */
dpu_error_t dpu_copy_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from,
			size_t length);
dpu_error_t dpu_copy_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset,
			       const void *from, size_t length);

/* From a single DPU. To read many, a push is much faster than a loop over this. */
dpu_error_t dpu_copy_from(struct dpu_set_t dpu, const char *name, uint32_t offset, void *to,
			  size_t length);
dpu_error_t dpu_copy_from_symbol(struct dpu_set_t dpu, struct dpu_symbol_t symbol, uint32_t offset,
				 void *to, size_t length);

/*
 * A buffer for each DPU. Prepare gives @buffer to the DPUs of its set, replacing any they had, and
 * NULL takes it away. A push moves the data of those that have one, then forgets the buffers.
 */
_DPU_PER_DPU dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer);
dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			  uint32_t offset, size_t length, dpu_xfer_flags_t flags);
dpu_error_t dpu_push_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
				 struct dpu_symbol_t symbol, uint32_t offset, size_t length,
				 dpu_xfer_flags_t flags);

/* A piece of host memory, of any length and alignment. */
struct sg_block_info {
	uint8_t *addr;
	uint32_t length;
};

/*
 * Gives block number @block of the DPU numbered @dpu in its allocation, or returns false when that
 * DPU has no more. Several threads may call it at once.
 */
typedef bool (*get_block_func_t)(struct sg_block_info *out, uint32_t dpu, uint32_t block,
				 void *args);

typedef struct get_block_t {
	get_block_func_t f;
	void *args;
	size_t args_size; /* f gets a copy of this many bytes of args */
} get_block_t;

typedef enum _dpu_sg_xfer_flags_t {
	DPU_SG_XFER_DEFAULT = 0,
	DPU_SG_XFER_ASYNC = 2,
	/*
	 * The blocks of a DPU need not add up to the length. Too many bytes are cut, too few are
	 * padded with zeros on the way in, and a DPU with none is left alone.
	 */
	DPU_SG_XFER_DISABLE_LENGTH_CHECK = 4
} dpu_sg_xfer_flags_t;

/*
 * Scatter-gather: the blocks of each DPU, end to end, are one range of its MRAM. @set is made of
 * ranks, allocated with sgXferEnable=true. sgXferMaxBlocksPerDpu limits the blocks.
 */
dpu_error_t dpu_push_sg_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			     uint32_t offset, size_t length, get_block_t *blocks,
			     dpu_sg_xfer_flags_t flags);
dpu_error_t dpu_push_sg_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
				    struct dpu_symbol_t symbol, uint32_t offset, size_t length,
				    get_block_t *blocks, dpu_sg_xfer_flags_t flags);

/*
 * Prepare and push for a ring of dpu_fifo.h; the push may start while DPUs run. An input ring gets
 * one element from each buffer, or DPU_ERR_WRAM_FIFO_FULL when the retries run out. An output ring
 * is copied whole into each buffer, and emptied.
 */
dpu_error_t dpu_fifo_prepare_xfer(struct dpu_set_t set, struct dpu_fifo_link_t *link, void *buffer);
dpu_error_t dpu_fifo_push_xfer(struct dpu_set_t set, struct dpu_fifo_link_t *link,
			       dpu_xfer_flags_t flags);

#ifdef __cplusplus
}
#endif

#endif
