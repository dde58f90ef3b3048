// SPDX-License-Identifier: MIT
/* The device's registers, control interface and mux. */
#include "selftests/testbed/machine.h"

#include <linux/pci_regs.h>

#define COMMAND_LINE (WINDOW_ADDRESS + DPU_WINDOW_COMMAND)
#define RESULT_LINE (WINDOW_ADDRESS + DPU_WINDOW_RESULT)
#define POISON 0xa5

/* A NOP reads back as it was written, which shows whether and when a command is taken. */
static void make_nops(u8 line[DPU_LINE_SIZE], u8 filler)
{
	memset(line, filler, DPU_LINE_SIZE);
	memset(line + DPU_LINE_SIZE - DPU_NR_CIS, 0xff, DPU_NR_CIS);
}

static void assert_line(u64 address, const u8 expected[DPU_LINE_SIZE])
{
	u8 line[DPU_LINE_SIZE];

	bus_read(address, line, sizeof(line));
	assert_memory_equal(line, expected, sizeof(line));
}

TEST_WITH(properties_reach_the_guest, NULL, machine_stop)
{
	machine_start(
		",chip-id=0x44,dead-dpus=0x200000001,strict=on,wiring=0x8d39,swap-nibbles=on");
	assert_int_equal(config_read(PCI_VENDOR_ID), 0x0d701234);
	assert_int_equal(register_read(DPU_PCI_MAGIC), 0x31555044);
	assert_int_equal(register_read(DPU_PCI_CAPABILITIES), 0x1f);
	assert_int_equal(register_read(DPU_PCI_DEAD_DPUS_LOW), 1);
	assert_int_equal(register_read(DPU_PCI_DEAD_DPUS_HIGH), 2);
	reset_rank();
	assert_int_equal(machine_link()->chip_id, 0x44);
	assert_int_equal(machine_link()->wiring.to_dpu, 0x8d39);
	assert_true(machine_link()->wiring.swap);
}

DEVICE_TEST(a_command_is_taken_with_its_last_byte)
{
	u8 old[DPU_LINE_SIZE], new[DPU_LINE_SIZE];

	make_nops(old, 0x11);
	make_nops(new, 0x22);
	bus_write(COMMAND_LINE, old, sizeof(old));
	for (int i = DPU_LINE_SIZE - 1; i >= 0; i--) {
		assert_line(RESULT_LINE, old);
		bus_write(COMMAND_LINE + i, &new[i], 1);
	}
	assert_line(RESULT_LINE, new);
}

DEVICE_TEST(a_partial_command_does_not_mix_with_the_next)
{
	u8 old[DPU_LINE_SIZE], partial[DPU_LINE_SIZE], new[DPU_LINE_SIZE];

	make_nops(old, 0x11);
	make_nops(partial, 0x22);
	make_nops(new, 0x33);
	bus_write(COMMAND_LINE, old, sizeof(old));
	bus_write(COMMAND_LINE, partial, 8);
	bus_write(COMMAND_LINE + 32, partial + 32, 32);
	bus_write(COMMAND_LINE, new, 32);
	assert_line(RESULT_LINE, old);
	bus_write(COMMAND_LINE + 32, new + 32, 32);
	assert_line(RESULT_LINE, new);
}

DEVICE_TEST(the_result_is_fixed_when_its_first_word_is_read)
{
	u8 old[DPU_LINE_SIZE], new[DPU_LINE_SIZE], line[DPU_LINE_SIZE];

	make_nops(old, 0x11);
	make_nops(new, 0x22);
	bus_write(COMMAND_LINE, old, sizeof(old));
	bus_read(RESULT_LINE, line, 8);
	bus_write(COMMAND_LINE, new, sizeof(new));
	bus_read(RESULT_LINE + 8, line + 8, sizeof(line) - 8);
	assert_memory_equal(line, old, sizeof(line));
	assert_line(RESULT_LINE, new);
}

DEVICE_TEST(an_mram_that_is_with_its_dpu_drops_writes_and_reads_as_poison)
{
	const unsigned int chip = 3, member = 5;
	const u64 pair = dpu_with_pairs(BIT_ULL(dpu_number(chip, member)));
	const u64 address = WINDOW_ADDRESS + dpu_window_offset(member, 0x123458);
	u8 line[DPU_LINE_SIZE];

	bus_write(address, memset(line, 0x11, sizeof(line)), sizeof(line));
	assert_int_equal(dpu_control_set_mux(machine_link(), 0, pair), 0);
	bus_write(address, memset(line, 0x22, sizeof(line)), sizeof(line));
	for (int i = chip; i < DPU_LINE_SIZE; i += DPU_NR_CIS)
		line[i] = POISON;
	assert_line(address, line);

	assert_int_equal(dpu_control_set_mux(machine_link(), pair, 0), 0);
	for (int i = chip; i < DPU_LINE_SIZE; i += DPU_NR_CIS)
		line[i] = 0x11;
	assert_line(address, line);
}

DEVICE_TEST(stopping_dpus_interrupt)
{
	const u64 stop = DPU_INSN_STOP;

	assert_int_equal(dpu_control_write_iram(machine_link(), DPU_ALL_DPUS, 0, &stop, 1), 0);
	register_write(DPU_PCI_IRQ_STATUS, U32_MAX);
	register_write(DPU_PCI_IRQ_ENABLE, DPU_PCI_IRQ_DPUS);
	assert_int_equal(dpu_control_launch(machine_link(), DPU_ALL_DPUS, 0, false), 0);
	await_interrupt();
	assert_int_equal(register_read(DPU_PCI_IRQ_STATUS), DPU_PCI_IRQ_DPUS);
}

DEVICE_TEST(clearing_zeroes_mram_and_wram)
{
	const u64 address = WINDOW_ADDRESS + dpu_window_offset(7, DPU_MRAM_SIZE - 8);
	u32 word = 0x12345678;
	void *buffers[DPU_NR_DPUS] = { &word };
	u8 line[DPU_LINE_SIZE];

	bus_write(address, memset(line, 0x11, sizeof(line)), sizeof(line));
	assert_int_equal(dpu_control_write_wram(machine_link(), 1, 100, buffers, 1), 0);
	register_write(DPU_PCI_IRQ_ENABLE, DPU_PCI_IRQ_CLEAR);
	register_write(DPU_PCI_CLEAR, 1);
	await_interrupt();
	assert_int_equal(register_read(DPU_PCI_CLEAR), 0);
	assert_line(address, memset(line, 0, sizeof(line)));
	assert_int_equal(dpu_control_read_wram(machine_link(), 1, 100, buffers, 1), 0);
	assert_int_equal(word, 0);
}

DEVICE_TEST(a_silent_interface_times_out)
{
	u64 running, faulted;

	set_fault("ci-silent");
	assert_int_equal(dpu_control_poll(machine_link(), &running, &faulted), -ETIMEDOUT);
	set_fault("none");
	reset_rank();
}

DEVICE_TEST(a_vanished_device_reads_all_ones_and_ignores_writes)
{
	u8 ones[DPU_LINE_SIZE], zeros[DPU_LINE_SIZE] = { 0 };

	memset(ones, 0xff, sizeof(ones));
	set_fault("vanish");
	assert_int_equal(config_read(PCI_VENDOR_ID), U32_MAX);
	assert_int_equal(register_read(DPU_PCI_MAGIC), U32_MAX);
	assert_line(RESULT_LINE, ones);
	assert_line(WINDOW_ADDRESS, ones);
	bus_write(WINDOW_ADDRESS, ones, sizeof(ones));
	register_write(DPU_PCI_RING_SIZE, 8);

	set_fault("none");
	assert_line(WINDOW_ADDRESS, zeros);
	assert_int_equal(register_read(DPU_PCI_RING_SIZE), 0);
}

DEVICE_TEST(random_accesses_leave_a_rank_that_can_be_reset)
{
	static const u64 targets[] = { REGISTERS_ADDRESS, REGISTERS_ADDRESS + DPU_LINE_SIZE,
				       COMMAND_LINE, RESULT_LINE, WINDOW_ADDRESS };
	u64 generator = test_seed();
	u8 bytes[DPU_LINE_SIZE];

	for (int i = 0; i < 3000; i++) {
		u64 address = targets[random_below(&generator, ARRAY_SIZE(targets))] +
			      random_below(&generator, DPU_LINE_SIZE);
		size_t size = 1 + random_below(&generator, sizeof(bytes));

		random_fill(&generator, bytes, sizeof(bytes));
		bus_write(address, bytes, size);
		bus_read(address, bytes, size);
	}

	await_register(DPU_PCI_CLEAR, 0);
	/* Whatever part of a command is pending, the next whole one now replaces it. */
	make_nops(bytes, 0);
	bus_write(COMMAND_LINE, bytes, 1);
	reset_rank();
}
