// SPDX-License-Identifier: MIT
/* The device's DMA engine, driven well and badly. */
#include "selftests/testbed/machine.h"

#include <linux/pci_regs.h>

#define RING_SIZE 4
#define TO_MRAM DPU_PCI_DESC_TO_MRAM
#define ZERO DPU_PCI_DESC_ZERO

/* In the order of the fields: host address, DPUs, MRAM address, length, flags. */
#define DESCRIPTOR(host, set, mram, bytes, bits)                                                  \
	{                                                                                         \
		.host_address = (host), .dpus = (set), .mram_address = (mram), .length = (bytes), \
		.flags = (bits)                                                                   \
	}

static const struct dpu_pci_descriptor harmless = DESCRIPTOR(DATA_ADDRESS, 1, 0, 8, TO_MRAM);

static void set_ring(u64 base, u32 size)
{
	register_write(DPU_PCI_DMA_RESET, 1);
	await_register(DPU_PCI_DMA_RESET, 0);
	register_write(DPU_PCI_RING_BASE_LOW, base);
	register_write(DPU_PCI_RING_BASE_HIGH, base >> 32);
	register_write(DPU_PCI_RING_SIZE, size);
	register_write(DPU_PCI_IRQ_STATUS, U32_MAX);
	register_write(DPU_PCI_IRQ_ENABLE, DPU_PCI_IRQ_DMA);
}

static int dma_setup(void **state)
{
	machine_setup(state);
	set_ring(RING_ADDRESS, RING_SIZE);
	return 0;
}

#define DMA_TEST(name) TEST_WITH(name, dma_setup, machine_stop)

static void submit(struct dpu_pci_descriptor descriptor)
{
	u32 tail = register_read(DPU_PCI_RING_TAIL);

	bus_write(RING_ADDRESS + tail % RING_SIZE * sizeof(descriptor), &descriptor,
		  sizeof(descriptor));
	register_write(DPU_PCI_RING_TAIL, tail + 1);
}

static u32 await_status(void)
{
	await_interrupt();
	return register_read(DPU_PCI_DMA_STATUS);
}

static void transfer(u64 host, u64 dpus, u32 address, u32 length, u32 flags)
{
	submit((struct dpu_pci_descriptor)DESCRIPTOR(host, dpus, address, length, flags));
	assert_int_equal(await_status(), DPU_PCI_DMA_OK);
	assert_int_equal(register_read(DPU_PCI_RING_HEAD), register_read(DPU_PCI_RING_TAIL));
}

/* The engine halts with @status on the first descriptor, and works again after a reset. */
static void assert_halts(u32 status)
{
	assert_int_equal(await_status(), status);
	assert_int_equal(register_read(DPU_PCI_RING_HEAD), 0);
	set_fault("none");
	set_ring(RING_ADDRESS, RING_SIZE);
	transfer(DATA_ADDRESS, 1, 0, 8, TO_MRAM);
	set_ring(RING_ADDRESS, RING_SIZE);
}

DMA_TEST(random_blocks_agree_with_a_flat_copy_and_with_the_window)
{
	enum {
		SPAN = 80000,
		BASE = 0x3f8000,
		DPU = 29
	};
	static u8 expected[SPAN], data[SPAN];
	u64 generator = test_seed();

	for (int i = 0; i < 24; i++) {
		u32 start = random_below(&generator, SPAN);
		u32 length = random_below(&generator,
					  i % 2 ? SPAN - start : 1 + (SPAN - start) % 9);
		u64 host = DATA_ADDRESS + random_below(&generator, 4096);
		u64 dpus = BIT_ULL(random_below(&generator, DPU_NR_DPUS)) | (i % 3 ? BIT(DPU) : 0);
		bool zero = i % 5 == 4;

		random_fill(&generator, data, SPAN);
		bus_write(host, data, length + 1);
		transfer(host, dpus, BASE + start, length, TO_MRAM | (zero ? ZERO : 0));
		if (dpus & BIT(DPU))
			memcpy(expected + start, zero ? memset(data, 0, length) : data, length);
	}

	transfer(DATA_ADDRESS + 3, BIT(DPU), BASE, SPAN, 0);
	bus_read(DATA_ADDRESS + 3, data, SPAN);
	assert_memory_equal(data, expected, SPAN);
	window_read(DPU, BASE + SPAN / 2, data, 1024);
	assert_memory_equal(data, expected + SPAN / 2, 1024);
}

DMA_TEST(dma_obeys_the_mux)
{
	u64 word = 0x1122334455667788;

	assert_int_equal(dpu_control_set_mux(machine_link(), 0, DPU_ALL_DPUS), 0);
	bus_write(DATA_ADDRESS, &word, sizeof(word));
	transfer(DATA_ADDRESS, 1, 0, sizeof(word), TO_MRAM);
	transfer(DATA_ADDRESS, 1, 0, sizeof(word), 0);
	bus_read(DATA_ADDRESS, &word, sizeof(word));
	assert_int_equal(word, 0xa5a5a5a5a5a5a5a5);

	assert_int_equal(dpu_control_set_mux(machine_link(), DPU_ALL_DPUS, 0), 0);
	window_read(0, 0, (u8 *)&word, sizeof(word));
	assert_int_equal(word, 0);
}

DMA_TEST(bad_descriptors_are_refused)
{
	static const struct dpu_pci_descriptor bad[] = {
		DESCRIPTOR(DATA_ADDRESS, 1, DPU_MRAM_SIZE - 7, 8, TO_MRAM),
		DESCRIPTOR(DATA_ADDRESS, 1, U32_MAX - 3, 8, TO_MRAM),
		DESCRIPTOR(DATA_ADDRESS, 1, 8, U32_MAX, 0),
		DESCRIPTOR(-7ULL, 1, 0, 8, TO_MRAM),
		DESCRIPTOR(DATA_ADDRESS, 0, 0, 8, 0),
		DESCRIPTOR(DATA_ADDRESS, 3, 0, 8, 0),
		DESCRIPTOR(DATA_ADDRESS, 1, 0, 8, ZERO),
		DESCRIPTOR(DATA_ADDRESS, 1, 0, 8, TO_MRAM | BIT(2)),
		{ .host_address = DATA_ADDRESS, .dpus = 1, .length = 8, .reserved = 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		submit(bad[i]);
		assert_halts(DPU_PCI_DMA_BAD_DESCRIPTOR);
	}
	transfer(DATA_ADDRESS, 1, DPU_MRAM_SIZE - 8, 8, TO_MRAM);
}

DMA_TEST(only_ram_can_be_reached)
{
	static const u64 addresses[] = { RAM_SIZE - 4, 1ULL << 50,
					 REGISTERS_ADDRESS + DPU_PCI_CLEAR,
					 WINDOW_ADDRESS + DPU_WINDOW_COMMAND };

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		for (u32 flags = 0; flags <= TO_MRAM; flags++) {
			submit((struct dpu_pci_descriptor)DESCRIPTOR(addresses[i], 1, 0, 8, flags));
			assert_halts(DPU_PCI_DMA_BUS_ERROR);
		}
		set_ring(addresses[i], RING_SIZE);
		register_write(DPU_PCI_RING_TAIL, 1);
		assert_halts(DPU_PCI_DMA_BUS_ERROR);
	}
}

/* An IOMMU may give out these addresses. Without one they get as far as the bus. */
DMA_TEST(a_ring_or_a_block_may_end_at_the_last_address)
{
	submit((struct dpu_pci_descriptor)DESCRIPTOR(-8ULL, 1, 0, 8, TO_MRAM));
	assert_halts(DPU_PCI_DMA_BUS_ERROR);
	set_ring(-RING_SIZE * sizeof(harmless), RING_SIZE);
	register_write(DPU_PCI_RING_TAIL, 1);
	assert_halts(DPU_PCI_DMA_BUS_ERROR);
}

DMA_TEST(dma_needs_bus_mastering)
{
	config_write(PCI_COMMAND, PCI_COMMAND_MEMORY);
	submit(harmless);
	await_register(DPU_PCI_DMA_STATUS, DPU_PCI_DMA_BUS_ERROR);
}

DMA_TEST(bad_rings_are_refused)
{
	static const struct {
		u64 base;
		u32 size, tail;
	} bad[] = {
		{ RING_ADDRESS, 0, 1 },
		{ RING_ADDRESS, 3, 1 },
		{ RING_ADDRESS, 2 * DPU_PCI_MAX_RING_SIZE, 1 },
		{ RING_ADDRESS, RING_SIZE, RING_SIZE + 1 },
		{ RING_ADDRESS, RING_SIZE, U32_MAX },
		{ U64_MAX - 63, RING_SIZE, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		set_ring(bad[i].base, bad[i].size);
		register_write(DPU_PCI_RING_TAIL, bad[i].tail);
		assert_halts(DPU_PCI_DMA_BAD_RING);
	}
}

DMA_TEST(an_error_stops_the_descriptors_after_it)
{
	u64 word = 0x1122334455667788;

	bus_write(DATA_ADDRESS, &word, sizeof(word));
	transfer(DATA_ADDRESS, 2, 0, sizeof(word), TO_MRAM);
	submit((struct dpu_pci_descriptor){ .reserved = 1 });
	submit(harmless);
	assert_int_equal(await_status(), DPU_PCI_DMA_BAD_DESCRIPTOR);
	assert_int_equal(register_read(DPU_PCI_RING_HEAD), 1);
	window_read(0, 0, (u8 *)&word, sizeof(word));
	assert_int_equal(word, 0);
}

DMA_TEST(dma_can_be_made_to_fail)
{
	set_fault("dma-fail");
	submit(harmless);
	assert_halts(DPU_PCI_DMA_BUS_ERROR);
}

/* The worker looks for DMA after each other job, so a finished clear shows that it has looked. */
static void pass_worker_turns(int turns)
{
	while (turns--) {
		register_write(DPU_PCI_CLEAR, 1);
		await_register(DPU_PCI_CLEAR, 0);
	}
}

DMA_TEST(hung_dma_can_be_aborted_or_resumed)
{
	set_fault("dma-hang");
	submit(harmless);
	pass_worker_turns(2);
	assert_int_equal(register_read(DPU_PCI_RING_HEAD), 0);
	set_ring(RING_ADDRESS, RING_SIZE);
	assert_int_equal(register_read(DPU_PCI_RING_TAIL), 0);
	assert_false(take_interrupt());

	submit(harmless);
	set_fault("none");
	assert_int_equal(await_status(), DPU_PCI_DMA_OK);
}

DMA_TEST(stuck_dma_cannot_be_aborted)
{
	set_fault("dma-stuck");
	submit(harmless);
	register_write(DPU_PCI_DMA_RESET, 1);
	pass_worker_turns(2);
	assert_int_equal(register_read(DPU_PCI_DMA_RESET), 1);
	assert_int_equal(register_read(DPU_PCI_RING_HEAD), 0);
	set_fault("none");
	await_register(DPU_PCI_DMA_RESET, 0);
}

DMA_TEST(a_vanished_device_forgets_its_descriptors)
{
	set_fault("dma-hang");
	submit(harmless);
	set_fault("vanish");
	set_fault("none");
	await_register(DPU_PCI_DMA_RESET, 0);
	assert_int_equal(register_read(DPU_PCI_RING_TAIL), 0);
	assert_false(take_interrupt());
}

DMA_TEST(a_lost_or_disabled_interrupt_still_shows_in_the_status)
{
	register_write(DPU_PCI_IRQ_ENABLE, 0);
	submit(harmless);
	await_register(DPU_PCI_RING_HEAD, 1);
	assert_true(register_read(DPU_PCI_IRQ_STATUS) & DPU_PCI_IRQ_DMA);

	set_ring(RING_ADDRESS, RING_SIZE);
	assert_false(register_read(DPU_PCI_IRQ_STATUS) & DPU_PCI_IRQ_DMA);
	set_fault("irq-lost");
	submit(harmless);
	await_register(DPU_PCI_RING_HEAD, 1);
	assert_true(register_read(DPU_PCI_IRQ_STATUS) & DPU_PCI_IRQ_DMA);
	assert_false(take_interrupt());
}
