// SPDX-License-Identifier: GPL-2.0
/* DMA that fails, never ends, or loses its caller or its device. */
#include <linux/pci_regs.h>

#include "selftests/kernel/gone.h"

/* Leaves a read of MRAM stuck in the engine, and returns the buffer that it would fill. */
static u8 *start_stuck_read(struct background *job, struct plain_transfer *plain, struct rank *rank)
{
	stall_dma();
	start_reading(job, plain, rank);
	if (!eventually(sleeps_in(job->tid, SYS_ioctl)))
		die("the transfer did not go to sleep");
	return (u8 *)(uintptr_t)plain->blocks[0].address;
}

static bool is_bus_master(void)
{
	int config = open_file(O_RDONLY, RANK0 "device/config");
	u16 command;

	if (pread(config, &command, sizeof(command), PCI_COMMAND) != sizeof(command))
		die("cannot read the device's configuration: %m");
	close(config);
	return command & PCI_COMMAND_MASTER;
}

TEST_F(opened, a_transfer_completes_by_interrupt)
{
	s64 interrupts = counter("interrupts");

	ASSERT_EQ(0, transfer(self->rank.fd, TO_MRAM, self->rank.dpus, 0, allocate(PAGE), 64));
	EXPECT_TRUE(eventually(counter("interrupts") > interrupts));
	EXPECT_EQ(promised("IOMMU"), exists(RANK0 "device/iommu_group"));
}

TEST_F(in_mode, failed_dma_is_an_io_error_and_the_rank_goes_on)
{
	struct rank *rank = &self->rank;
	s64 transfers = counter("dma_transfers");
	u8 *data = allocate(PAGE);

	inject_fault("dma-fail");
	EXPECT_EQ(-EIO, transfer(rank->fd, TO_MRAM, rank->dpus, 0, data, 64));
	EXPECT_EQ(-EIO, transfer(rank->fd, FROM_MRAM, rank->dpus, 0, data, 64));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_EQ(transfers, counter("dma_transfers"));
	EXPECT_EQ(variant->mode == SAFE ? -EIO : 0, rank_compute(rank));

	inject_fault("none");
	EXPECT_EQ(0, transfer(rank->fd, FROM_MRAM, rank->dpus, 0, data, 64));
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_F(opened, endless_dma_times_out_and_writes_nothing_later)
{
	struct rank *rank = &self->rank;
	u8 *data = allocate(PAGE);

	ASSERT_EQ(0, rank_enter(rank, SAFE));
	ASSERT_EQ(0, transfer(rank->fd, TO_MRAM, rank->dpus, 0, allocate_pattern(PAGE, 1), 64));
	change_setting(PARAMETERS "timeout_ms", "100");
	inject_fault("dma-hang");
	EXPECT_EQ(-ETIMEDOUT, transfer(rank->fd, FROM_MRAM, rank->dpus, 0, data, 64));
	EXPECT_EQ(0, pinned_pages());

	machine_restore();
	EXPECT_EQ(0, rank_compute(rank));
	EXPECT_TRUE(is_filled(data, PAGE, 0));
}

TEST_F(opened, dma_that_cannot_be_stopped_takes_the_rank_off_the_bus)
{
	struct rank *rank = &self->rank;
	u8 *data = allocate(PAGE);

	ASSERT_EQ(0, rank_enter(rank, HYBRID));
	ASSERT_EQ(0, transfer(rank->fd, TO_MRAM, rank->dpus, 0, allocate_pattern(PAGE, 1), 64));
	ASSERT_TRUE(is_bus_master());
	change_setting(PARAMETERS "timeout_ms", "100");
	inject_fault("dma-stuck");
	EXPECT_EQ(-ETIMEDOUT, transfer(rank->fd, FROM_MRAM, rank->dpus, 0, data, 64));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_FALSE(is_bus_master());
	EXPECT_TRUE(state_is("offline"));
	expect_gone(_metadata, rank);
	rank_close(rank);
	EXPECT_EQ(-ENODEV, try_open_rank(0));

	machine_restore();
	EXPECT_EQ(0, use_rank(0, SAFE));
	EXPECT_TRUE(is_filled(data, PAGE, 0));
}

TEST_F(idle, an_owner_stuck_in_dma_can_be_killed)
{
	pid_t child = spawn();

	if (!child) {
		struct plain_transfer plain;
		struct background reader;

		ASSERT_EQ(0, rank_open(&self->rank, 0));
		start_stuck_read(&reader, &plain, &self->rank);
		/* This one waits for its turn. */
		_exit(transfer(self->rank.fd, TO_MRAM, 1, 0, allocate(PAGE), 8));
	}
	ASSERT_TRUE(eventually(pinned_pages() && sleeps_in(child, SYS_ioctl)));
	EXPECT_EQ(-SIGKILL, kill_and_reap(child));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_TRUE(state_is("free"));
	machine_restore();
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(opened, a_buffer_may_be_unmapped_under_its_dma)
{
	struct plain_transfer plain;
	struct background reader;
	u8 *buffer = start_stuck_read(&reader, &plain, &self->rank);
	s64 pinned = pinned_pages();

	ASSERT_EQ(0, munmap(buffer, DPU_NR_DPUS * plain.request.length));
	EXPECT_EQ(pinned, pinned_pages());
	EXPECT_TRUE(state_is("owned"));
	inject_fault("dma-fail");
	EXPECT_EQ(-EIO, background_finish(&reader));
}

TEST_F(opened, two_ranks_may_read_from_one_buffer_at_once)
{
	struct plain_transfer plain;
	struct background reader;
	u8 *buffer = start_stuck_read(&reader, &plain, &self->rank);

	EXPECT_EQ(0, transfer(open_rank(1), TO_MRAM, BIT_ULL(0), 0, buffer, PAGE));
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&reader));
}

TEST_F(opened, unbinding_stops_dma_in_flight)
{
	struct plain_transfer plain;
	struct background reader;

	start_stuck_read(&reader, &plain, &self->rank);
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_EQ(0, pinned_pages());
	machine_restore();
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(in_mode, unplugging_ends_files_mappings_and_dma_in_flight)
{
	struct rank *rank = &self->rank;
	struct plain_transfer plain;
	struct background reader;

	ASSERT_EQ(0, rank_compute(rank));
	start_stuck_read(&reader, &plain, rank);
	unplug_rank();
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_EQ(0, pinned_pages());
	expect_gone(_metadata, rank);

	plug_rank();
	EXPECT_EQ(1, read_number(RANK0 "write_back"));
	EXPECT_EQ(0, use_rank(0, variant->mode));
	expect_gone(_metadata, rank);
}

TEST_F(in_mode, vanishing_ends_files_mappings_and_dma_in_flight)
{
	struct rank *rank = &self->rank;
	struct plain_transfer plain;
	struct background reader;
	u8 *buffer;

	ASSERT_EQ(0, rank_compute(rank));
	buffer = start_stuck_read(&reader, &plain, rank);
	inject_fault("vanish");
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_EQ(0, pinned_pages());
	ASSERT_TRUE(eventually(state_is("offline")));
	expect_gone(_metadata, rank);

	rank_close(rank);
	inject_fault("none");
	EXPECT_EQ(0, use_rank(0, variant->mode));
	EXPECT_TRUE(is_filled(buffer, INVERT_SIZE, 0));
}

TEST_F(opened, a_function_reset_fails_the_job_and_leaves_the_rank_usable)
{
	struct plain_transfer plain;
	struct background reader;
	s64 interrupts;

	stall_dma();
	start_reading(&reader, &plain, &self->rank);
	ASSERT_EQ(0, write_as(ROOT, "1", RANK0 "device/reset"));
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	expect_gone(_metadata, &self->rank);

	inject_fault("none");
	interrupts = counter("interrupts");
	EXPECT_EQ(0, use_rank(0, SAFE));
	EXPECT_LT(interrupts, counter("interrupts"));
}

TEST_F(opened, a_large_transfer_pins_8_mib_at_a_time)
{
	const u32 length = MIB / 2;
	struct plain_transfer plain;
	struct background writer = { self->rank.fd, DPU_RANK_TRANSFER, &plain, .repeat = false };
	s64 before = pages_ever_pinned();

	describe_transfer(&plain, TO_MRAM, self->rank.dpus, 0,
			  memset(allocate(DPU_NR_DPUS * length), 1, DPU_NR_DPUS * length), length);
	stall_dma();
	background_start(&writer);
	/* Every page is checked once, and then the first part is pinned for its DMA. */
	ASSERT_TRUE(eventually(pages_ever_pinned() - before >= (s64)((32 + 8) * MIB / PAGE)));
	EXPECT_EQ((s64)(8 * MIB / PAGE), pinned_pages());
	inject_fault("dma-fail");
	EXPECT_EQ(-EIO, background_finish(&writer));
}

TEST_HARNESS_MAIN
