// SPDX-License-Identifier: MIT
/* The queues of wramfifo.h work with those of the host's dpu_fifo.h, while the DPU runs. */
#include <dpu.h>
#include <dpu_fifo.h>

#include "common/types.h"
#include "selftests/harness/test.h"
#include "selftests/runtime/squarer.h"

#define DEPTH (1 << DEPTH_LOG2)
/* It fills the output queue, which makes the DPU wait, and leaves inputs waiting as well. */
#define BURST (2 * DEPTH - 1)
#define COUNT (3 * BURST)

static u32 collect(struct dpu_set_t set, struct dpu_fifo_link_t *link, u64 *results)
{
	struct dpu_set_t dpu;
	u64 ring[DEPTH];
	u32 count = 0;

	DPU_ASSERT(dpu_fifo_prepare_xfer(set, link, ring));
	DPU_ASSERT(dpu_fifo_push_xfer(set, link, DPU_XFER_DEFAULT));
	DPU_FOREACH(set, dpu)
		for (; count < get_fifo_size(link, dpu); count++)
			results[count] = *(u64 *)get_fifo_elem(link, dpu, (u8 *)ring, count);
	return count;
}

static int by_value(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void square_numbers(u32 method)
{
	struct dpu_fifo_link_t numbers, squares;
	u64 active = 1, results[COUNT + DEPTH];
	struct dpu_set_t set;
	u32 received = 0;

	DPU_ASSERT(dpu_alloc(1, "backend=simulator", &set));
	DPU_ASSERT(dpu_load(set, BUILD_DIR "/selftests/runtime/squarer.dpu", NULL));
	DPU_ASSERT(dpu_copy_to(set, "method", 0, &method, sizeof(method)));
	DPU_ASSERT(dpu_copy_to(set, "active", 0, &active, sizeof(active)));
	DPU_ASSERT(dpu_link_input_fifo(set, &numbers, "numbers"));
	DPU_ASSERT(dpu_link_output_fifo(set, &squares, "squares"));
	dpu_fifo_set_push_max_retries(&numbers, set, UINT32_MAX);
	DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));

	for (u64 number = 1; number <= COUNT; number++) {
		DPU_ASSERT(dpu_fifo_prepare_xfer(set, &numbers, &number));
		DPU_ASSERT(dpu_fifo_push_xfer(set, &numbers, DPU_XFER_DEFAULT));
		/* The last inputs are still waiting when the DPU hears that no more will come. */
		if (number == COUNT) {
			active = 0;
			DPU_ASSERT(dpu_prepare_xfer(set, &active));
			DPU_ASSERT(dpu_push_xfer(set, DPU_XFER_TO_DPU, "active", 0, sizeof(active),
						 DPU_XFER_PARALLEL));
		}
		while (number % BURST == 0 && received < number)
			received += collect(set, &squares, results + received);
	}
	DPU_ASSERT(dpu_sync(set));
	assert_int_equal(received + collect(set, &squares, results + received), COUNT);

	if (method == EACH_TASKLET)
		qsort(results, COUNT, sizeof(*results), by_value);
	for (u64 number = 1; number <= COUNT; number++)
		assert_int_equal(results[number - 1], number * number);
	DPU_ASSERT(dpu_fifo_link_free(&numbers));
	DPU_ASSERT(dpu_fifo_link_free(&squares));
	DPU_ASSERT(dpu_free(set));
}

TEST(one_tasklet_peeks_pops_and_pushes)
{
	square_numbers(BY_HAND);
}

TEST(each_input_goes_to_one_tasklet)
{
	square_numbers(EACH_TASKLET);
}

TEST(all_tasklets_share_each_input)
{
	square_numbers(ALL_TASKLETS);
}
