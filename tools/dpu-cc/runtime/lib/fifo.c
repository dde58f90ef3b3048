// SPDX-License-Identifier: MIT
/*
 * Queues that the host uses while the DPU runs. Each side moves an element before it counts it.
 * The host writes a counter one half at a time, so only the low halves are compared.
 */
#include <defs.h>
#include <string.h>
#include <wramfifo.h>

#include "types.h"

#define element_at(fifo, counter) \
	((fifo)->data + MASK_WRAM_FIFO_PTR((fifo)->ptr_size, (u32)(counter)) * (fifo)->data_size)
#define my_element(fifo) ((fifo)->tmp_data + me() * (fifo)->data_size)
#define length_of(fifo) ((u32)(fifo)->write_ptr - (u32)(fifo)->read_ptr)

/* Keeps the compiler from moving an element's bytes past its counter. */
#define keep_order() __asm__ volatile("" : : : "memory")

bool is_input_fifo_empty(struct dpu_input_fifo_t *fifo)
{
	bool empty = !length_of(fifo);

	keep_order();
	return empty;
}

bool is_output_fifo_full(struct dpu_output_fifo_t *fifo)
{
	return length_of(fifo) >> fifo->ptr_size;
}

u8 *input_fifo_peek(struct dpu_input_fifo_t *fifo)
{
	keep_order();
	return element_at(fifo, fifo->read_ptr);
}

void input_fifo_pop(struct dpu_input_fifo_t *fifo)
{
	keep_order();
	fifo->read_ptr++;
}

void output_fifo_push(struct dpu_output_fifo_t *fifo, const u8 *element)
{
	while (is_output_fifo_full(fifo))
		;
	keep_order();
	memcpy(element_at(fifo, fifo->write_ptr), element, fifo->data_size);
	keep_order();
	fifo->write_ptr++;
}

enum supply {
	NOT_YET,
	READY,
	FINISHED,
};

/* The host clears @active after its last push, so that is read first. */
static enum supply look(struct dpu_input_fifo_t *inputs, volatile u64 *active)
{
	bool more_may_come = *active;

	if (!is_input_fifo_empty(inputs))
		return READY;
	return more_may_come ? NOT_YET : FINISHED;
}

void process_inputs_each_tasklet(struct dpu_input_fifo_t *inputs, struct dpu_output_fifo_t *outputs,
				 void (*process)(u8 *, u8 *), mutex_id_t mutex,
				 volatile u64 *active)
{
	enum supply supply;

	do {
		mutex_lock(mutex);
		supply = look(inputs, active);
		if (supply == READY) {
			memcpy(my_element(inputs), input_fifo_peek(inputs), inputs->data_size);
			input_fifo_pop(inputs);
			mutex_unlock(mutex);
			process(my_element(inputs), my_element(outputs));
			mutex_lock(mutex);
			output_fifo_push(outputs, my_element(outputs));
		}
		mutex_unlock(mutex);
	} while (supply != FINISHED);
}

void process_inputs_all_tasklets(struct dpu_input_fifo_t *inputs, struct dpu_output_fifo_t *outputs,
				 void (*process)(u8 *, void *), void (*reduce)(u8 *, u8 *, void *),
				 void *context, barrier_t *barrier, volatile u64 *active)
{
	/* Tasklet 0 decides for all, since the host may write between two readings. */
	u8 *supply = inputs->tmp_data;

	for (;;) {
		if (me() == 0) {
			do {
				*supply = look(inputs, active);
			} while (*supply == NOT_YET);
		}
		barrier_wait(barrier);
		if (*supply == FINISHED)
			break;
		process(input_fifo_peek(inputs), context);
		barrier_wait(barrier);
		if (me() == 0) {
			reduce(input_fifo_peek(inputs), my_element(outputs), context);
			output_fifo_push(outputs, my_element(outputs));
			input_fifo_pop(inputs);
		}
	}
	/* All must have read the decision before tasklet 0 can come back and make another. */
	barrier_wait(barrier);
}
