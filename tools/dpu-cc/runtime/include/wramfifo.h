/* SPDX-License-Identifier: MIT */
/* Queues in WRAM, through which the host feeds and drains a DPU while it runs (dpu_fifo.h). */
/* checkpatch-ignore: TRAILING_SEMICOLON, since programs leave it out after these macros */
#ifndef __DPU_WRAMFIFO_H
#define __DPU_WRAMFIFO_H

#include <barrier.h>
#include <mutex.h>

/*
 * The host reads this layout. Each side owns one of the two counters, which only grow. @data is a
 * ring of 2^@ptr_size elements, and @tmp_data has one element for each tasklet.
 */
#define __FIFO_MEMBERS                         \
	volatile uint64_t read_ptr, write_ptr; \
	uint8_t *data, *tmp_data;              \
	const uint32_t ptr_size, data_size

struct dpu_input_fifo_t {
	__FIFO_MEMBERS;
};

struct dpu_output_fifo_t {
	__FIFO_MEMBERS;
};

#define WRAM_FIFO_SIZE(depth_log2) (1 << (depth_log2))
#define MASK_WRAM_FIFO_PTR(depth_log2, counter) ((counter) & ((1U << (depth_log2)) - 1))

#ifdef NR_TASKLETS
#define __FIFO_TASKLETS (NR_TASKLETS)
#else
#define __FIFO_TASKLETS DPU_NR_THREADS
#endif

#define __FIFO_INIT(type, name, depth_log2, size)                                             \
	_Static_assert((depth_log2) <= 10, "a FIFO holds at most 2^10 elements");             \
	_Static_assert((size) > 0 && (size) % 8 == 0, "an element is a multiple of 8 bytes"); \
	__host uint8_t __##name##_data[(size) << (depth_log2)];                               \
	__dma_aligned uint8_t __##name##_tmp_data[__FIFO_TASKLETS * (size)];                  \
	__host struct type name = { 0, 0, __##name##_data, __##name##_tmp_data, depth_log2, size };

/* Each defines a queue of 2^@depth_log2 elements of @size bytes, at file scope. */
#define INPUT_FIFO_INIT(name, depth_log2, size) \
	__FIFO_INIT(dpu_input_fifo_t, name, depth_log2, size)
#define OUTPUT_FIFO_INIT(name, depth_log2, size) \
	__FIFO_INIT(dpu_output_fifo_t, name, depth_log2, size)

/* These five take no lock, so one tasklet at a time may use a queue. */
bool is_input_fifo_empty(struct dpu_input_fifo_t *__fifo);
bool is_output_fifo_full(struct dpu_output_fifo_t *__fifo);
/* The oldest element of a queue that is not empty. It stays valid until it is popped. */
uint8_t *input_fifo_peek(struct dpu_input_fifo_t *__fifo);
void input_fifo_pop(struct dpu_input_fifo_t *__fifo);
/* Waits while the queue is full. */
void output_fifo_push(struct dpu_output_fifo_t *__fifo, const uint8_t *__element);

/*
 * Every tasklet calls one of these two loops. They make one output for each input, and return
 * once the host has set *@__active to 0 and no input is left.
 *
 * Here each input goes to one tasklet, which calls @__process(input, output). Outputs are in the
 * order in which they were finished.
 */
void process_inputs_each_tasklet(struct dpu_input_fifo_t *__inputs,
				 struct dpu_output_fifo_t *__outputs,
				 void (*__process)(uint8_t *, uint8_t *), mutex_id_t __mutex,
				 volatile uint64_t *__active);

/*
 * Here all tasklets call @__process(input, context) on each input. Then tasklet 0 calls
 * @__reduce(input, output, context).
 */
void process_inputs_all_tasklets(struct dpu_input_fifo_t *__inputs,
				 struct dpu_output_fifo_t *__outputs,
				 void (*__process)(uint8_t *, void *),
				 void (*__reduce)(uint8_t *, uint8_t *, void *), void *__context,
				 barrier_t *__barrier, volatile uint64_t *__active);

#endif
