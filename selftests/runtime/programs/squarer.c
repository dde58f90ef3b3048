// SPDX-License-Identifier: MIT
/* The DPU's side of the FIFO test: it answers each number with its square, in one of three ways. */
#include <defs.h>
#include <wramfifo.h>

#include "../squarer.h"

INPUT_FIFO_INIT(numbers, DEPTH_LOG2, sizeof(uint64_t))
OUTPUT_FIFO_INIT(squares, DEPTH_LOG2, sizeof(uint64_t))
MUTEX_INIT(lock);
BARRIER_INIT(everyone, NR_TASKLETS);

__host volatile uint64_t active;
__host uint32_t method;

static uint64_t shares[NR_TASKLETS];

static void square(uint8_t *input, uint8_t *output)
{
	*(uint64_t *)output = *(uint64_t *)input * *(uint64_t *)input;
}

/* The square of n is the sum of the first n odd numbers. */
static void add_my_share(uint8_t *input, void *context)
{
	uint64_t *share = (uint64_t *)context + me();

	*share = 0;
	for (uint32_t i = me(); i < *(uint64_t *)input; i += NR_TASKLETS)
		*share += 2 * i + 1;
}

static void add_the_shares(uint8_t *input, uint8_t *output, void *context)
{
	(void)input;
	*(uint64_t *)output = 0;
	for (uint32_t i = 0; i < NR_TASKLETS; i++)
		*(uint64_t *)output += ((uint64_t *)context)[i];
}

static void by_hand(void)
{
	while (active || !is_input_fifo_empty(&numbers)) {
		uint64_t result;

		if (is_input_fifo_empty(&numbers) || is_output_fifo_full(&squares))
			continue;
		square(input_fifo_peek(&numbers), (uint8_t *)&result);
		input_fifo_pop(&numbers);
		output_fifo_push(&squares, (uint8_t *)&result);
	}
}

int main(void)
{
	if (method == EACH_TASKLET)
		process_inputs_each_tasklet(&numbers, &squares, square, lock, &active);
	else if (method == ALL_TASKLETS)
		process_inputs_all_tasklets(&numbers, &squares, add_my_share, add_the_shares,
					    shares, &everyone, &active);
	else if (me() == 0)
		by_hand();
	return 0;
}
