// SPDX-License-Identifier: MIT
/* Shared pages read as plain arrays would, after any writes and broadcasts. */
#include <stdlib.h>

#include "model/pages.h"
#include "selftests/harness/test.h"

#define NR_DPUS 6
#define SIZE (5 * DPU_PAGE_SIZE)

struct machine {
	struct dpu_page_store store;
	struct dpu_pages pages[NR_DPUS];
	u8 memories[NR_DPUS][SIZE];
	u8 plain[NR_DPUS][SIZE];
};

static struct machine *create(void)
{
	struct machine *machine = calloc(1, sizeof(*machine));

	assert_non_null(machine);
	pthread_mutex_init(&machine->store.lock, NULL);
	for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++) {
		machine->pages[dpu].store = &machine->store;
		machine->pages[dpu].memory = machine->memories[dpu];
	}
	return machine;
}

static void destroy(struct machine *machine)
{
	for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++)
		dpu_pages_release(&machine->pages[dpu]);
	for (unsigned int page = 0; page < SIZE / DPU_PAGE_SIZE; page++)
		assert_null(machine->store.latest[page]);
	free(machine);
}

/* Half of them are the edge of a page. */
static u32 random_offset(u64 *generator, u32 limit)
{
	u32 offset = random_below(generator, limit + 1);

	return random_below(generator, 2) ? offset & -DPU_PAGE_SIZE : offset;
}

static void write_randomly(struct machine *machine, u64 *generator, const u8 *data)
{
	u32 address = random_offset(generator, SIZE),
	    size = random_offset(generator, SIZE - address);
	u64 dpus = random_below(generator, BIT(NR_DPUS));
	unsigned int dpu;

	/* The same bytes often go to the same place, so that pages are found again. */
	data = random_below(generator, 4) ? data + address + random_below(generator, 2) : NULL;
	if (random_below(generator, 4)) {
		dpu_pages_broadcast(machine->pages, dpus, address, data, size);
	} else {
		dpu = random_below(generator, NR_DPUS);
		dpus = BIT(dpu);
		dpu_pages_write(&machine->pages[dpu], address, data, size);
	}
	dpu_for_each_bit(dpu, dpus) {
		if (data)
			memcpy(machine->plain[dpu] + address, data, size);
		else
			memset(machine->plain[dpu] + address, 0, size);
	}
}

TEST(pages_hold_what_was_written)
{
	u64 generator = test_seed();
	u8 data[SIZE + 1], found[SIZE];

	random_fill(&generator, data, sizeof(data));
	for (int round = 0; round < 40; round++) {
		struct machine *machine = create();

		for (int step = 0; step < 30; step++) {
			u32 from = random_offset(&generator, SIZE / 4);

			write_randomly(machine, &generator, data);
			for (unsigned int dpu = 0; dpu < NR_DPUS; dpu++) {
				dpu_pages_read(&machine->pages[dpu], from, found, SIZE - from);
				assert_int_equal(
					memcmp(found, machine->plain[dpu] + from, SIZE - from), 0);
			}
		}
		destroy(machine);
	}
}

TEST(a_write_copies_one_page_for_one_dpu)
{
	struct machine *machine = create();
	struct dpu_pages *pages = machine->pages;
	u8 data[SIZE];

	memset(data, 1, sizeof(data));
	dpu_pages_broadcast(pages, 0x3, 0, data, SIZE);
	dpu_pages_broadcast(pages, 0x4, 0, data, SIZE);
	dpu_pages_write(&pages[0], DPU_PAGE_SIZE, "x", 1);
	assert_ptr_equal(pages[0].table[1], machine->memories[0] + DPU_PAGE_SIZE);
	assert_ptr_equal(pages[1].table[1], pages[2].table[1]);
	assert_ptr_equal(pages[0].table[2], pages[2].table[2]);
	destroy(machine);
}
