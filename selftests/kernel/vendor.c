// SPDX-License-Identifier: GPL-2.0
/* The vendor's ABI, used as the vendor's library uses it. Its numbers are spelt out on purpose. */
#include "selftests/kernel/fixture.h"

#define WRITE_TO_RANK 0x40086400
#define READ_FROM_RANK 0x40086401
#define COMMIT_COMMANDS 0x40086402
#define UPDATE_COMMANDS 0x80086403
#define DEBUG_MODE 0x40086404
#define SLICE_INFO 0x40086405
#define SLICES_SIZE (8 * 72)

struct matrix {
	void *buffers[64];
	u32 offset;
	u32 size;
};

static int transfer_matrix(int fd, unsigned long request, u64 dpus, u32 offset, u8 *data, u32 size)
{
	struct matrix matrix = { .offset = offset, .size = size };
	size_t dpu;

	dpu_for_each_bit(dpu, dpus)
		matrix.buffers[dpu % 8 * 8 + dpu / 8] = data + dpu * size;
	return call(fd, request, &matrix);
}

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	return call(container_of(port, struct rank, port)->fd, COMMIT_COMMANDS, words);
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	return call(container_of(port, struct rank, port)->fd, UPDATE_COMMANDS, words);
}

static int run_on_port(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	return dpu_link_run_on(link, &container_of(link, struct rank, link)->port, commands, count);
}

static int reset_from_sysfs(struct rank *rank)
{
	const struct dpu_clock clock = {
		.fck_mhz = read_number(RANK0 "fck_frequency"),
		.divider = read_number(RANK0 "clock_division"),
	};
	int err;

	rank->link.chip_id = read_number(RANK0 "dpu_chip_id");
	rank->link.run = run_on_port;
	err = dpu_control_reset(&rank->link, &clock, rank->dpus);
	if (err)
		return err;
	return call(rank->fd, SLICE_INFO, allocate(SLICES_SIZE));
}

TEST_F(opened, a_program_runs_on_its_ioctls_alone)
{
	const size_t size = DPU_NR_DPUS * INVERT_SIZE;
	u8 *input = allocate_pattern(size, 7), *output = allocate(size);
	struct rank *rank = &self->rank;

	rank->port = (struct dpu_port){ commit, update };
	ASSERT_EQ(0, reset_from_sysfs(rank));
	ASSERT_EQ(0, transfer_matrix(rank->fd, WRITE_TO_RANK, rank->dpus, 0, input, INVERT_SIZE));
	ASSERT_EQ(0, rank_run(rank, rank->dpus, &program_invert, 1));
	ASSERT_EQ(0, transfer_matrix(rank->fd, READ_FROM_RANK, rank->dpus, INVERT_SIZE, output,
				     INVERT_SIZE));
	for (size_t i = 0; i < size; i++)
		input[i] = ~input[i];
	EXPECT_EQ(0U, differing_dpus(rank->dpus, input, output, INVERT_SIZE));
}

TEST_F(opened, a_program_runs_on_the_dax_node_alone)
{
	const char *size = "/sys/class/dpu_dax/dax_dpu0/size";
	struct rank *rank = &self->rank;

	ASSERT_EQ(8589934592, read_number("%s", size));
	ASSERT_EQ(0, map_window(open_dax(0), 0, read_number("%s", size), &rank->window.base));
	ASSERT_EQ(0, reset_from_sysfs(rank));
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_F(in_mode, matrices_go_member_by_member_and_skip_null_buffers)
{
	const u32 address = 0x5ff8, length = 0x118;
	const size_t size = DPU_NR_DPUS * length;
	struct rank *rank = &self->rank;
	u8 *old = allocate_pattern(size, 1), *found = allocate(size + 3) + 3;
	u8 *new = allocate_pattern(size + 1, 2) + 1;
	u64 dpus = 0xc0000000ff00330c & rank->dpus;

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, address, old, length));
	ASSERT_EQ(0, transfer_matrix(rank->fd, READ_FROM_RANK, dpus, address, found, length));
	EXPECT_EQ(0U, differing_dpus(dpus, old, found, length));
	/* As the vendor's library does, protect the other lanes with their muxes. */
	ASSERT_EQ(0, dpu_control_set_mux(&rank->link, dpus, ~dpus));
	ASSERT_EQ(0, transfer_matrix(rank->fd, WRITE_TO_RANK, dpus, address, new, length));
	ASSERT_EQ(0, dpu_control_set_mux(&rank->link, DPU_ALL_DPUS, 0));
	ASSERT_EQ(0, rank_copy(rank, FROM_MRAM, rank->dpus, address, found, length));
	EXPECT_EQ(0U, differing_dpus(dpus, new, found, length));
	EXPECT_EQ(0U, differing_dpus(rank->dpus & ~dpus, old, found, length));
}

TEST_F(opened, matrices_beyond_the_pin_limit_are_split)
{
	const u32 length = 5 * PAGE + 8;
	const size_t size = DPU_NR_DPUS * length;
	u8 *data = allocate_pattern(size + 1, 1) + 1, *found = allocate(size);
	struct rank *rank = &self->rank;

	change_setting(PARAMETERS "max_pinned_mib", "1");
	ASSERT_EQ(0, transfer_matrix(rank->fd, WRITE_TO_RANK, rank->dpus, 8, data, length));
	ASSERT_EQ(0, transfer_matrix(rank->fd, READ_FROM_RANK, rank->dpus, 8, found, length));
	EXPECT_EQ(0U, differing_dpus(rank->dpus, data, found, length));
}

TEST_F(opened, bad_matrices_are_refused)
{
	u64 dpus = self->rank.dpus;
	int fd = self->rank.fd;
	u8 *data = allocate(PAGE);

	for (unsigned long request = WRITE_TO_RANK; request <= READ_FROM_RANK; request++) {
		EXPECT_EQ(-EINVAL, transfer_matrix(fd, request, dpus, 4, data, 8));
		EXPECT_EQ(-EINVAL, transfer_matrix(fd, request, dpus, 0, data, 4));
		EXPECT_EQ(-EINVAL, transfer_matrix(fd, request, dpus, DPU_MRAM_SIZE - 8, data, 16));
		EXPECT_EQ(-EINVAL, transfer_matrix(fd, request, dpus, -8U, data, 16));
		EXPECT_EQ(-EINVAL, transfer_matrix(fd, request, dpus, 8, data, -8U));
		EXPECT_EQ(-EFAULT, transfer_matrix(fd, request, dpus, 0, BAD_POINTER, 8));
		EXPECT_EQ(-EFAULT, transfer_matrix(fd, request, dpus, 0, data, PAGE / 64 + 8));
		EXPECT_EQ(0, transfer_matrix(fd, request, 0, 0, NULL, 8));
	}
}

TEST_F(opened, arguments_are_as_long_as_the_vendors_and_no_longer)
{
	static const struct {
		unsigned long request;
		size_t size;
	} arguments[] = {
		{ WRITE_TO_RANK, 520 },	 { READ_FROM_RANK, 520 },     { COMMIT_COMMANDS, 64 },
		{ UPDATE_COMMANDS, 64 }, { SLICE_INFO, SLICES_SIZE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++) {
		u8 *argument = (u8 *)allocate(PAGE) + PAGE - arguments[i].size;

		EXPECT_EQ(0, call(self->rank.fd, arguments[i].request, argument));
		EXPECT_EQ(-EFAULT, call(self->rank.fd, arguments[i].request, argument + 8));
		EXPECT_EQ(-EFAULT, call(self->rank.fd, arguments[i].request, NULL));
	}
	EXPECT_EQ(0, call(self->rank.fd, DEBUG_MODE, (void *)1));
	EXPECT_EQ(1, read_number(RANK0 "debug_mode"));
}

TEST_F(idle, sysfs_has_what_the_vendors_library_reads)
{
	const char *order = read_text(RANK0 "byte_order");

	ASSERT_EQ(8 * strlen("0x000103ff0f8fcfef "), strlen(order));
	for (int ci = 0; ci < DPU_NR_CIS; ci++) {
		static const unsigned int bits[] = { 7, 6, 5, 4, 8, 2, 1, 0 };
		u64 answer = strtoull(order + 19 * ci, NULL, 16);

		for (int byte = 0; byte < 8; byte++)
			EXPECT_EQ(bits[byte], hweight8(answer >> 8 * byte));
	}
	EXPECT_STREQ("7.1", read_text("/sys/module/dpu/version"));
	EXPECT_STREQ("0xb", read_text(RANK0 "capabilities"));
	EXPECT_STREQ("0", read_text(RANK0 "backend_id"));
	EXPECT_STREQ("8", read_text(RANK0 "nb_ci"));
	EXPECT_STREQ("8", read_text(RANK0 "nb_dpus_per_ci"));
	EXPECT_STREQ("255", read_text(RANK0 "ci_mask"));
	EXPECT_STREQ("67108864", read_text(RANK0 "mram_size"));
	EXPECT_STREQ("0", read_text(RANK0 "rank_id"));
	EXPECT_STREQ("1", read_text(RANK1 "rank_id"));
	EXPECT_LT(read_number(RANK0 "rank_index"), read_number(RANK0 "rank_count"));
	EXPECT_TRUE(exists(RANK1 "device/dpu_dax/dax_dpu1"));
}

TEST_F(idle, the_product_data_lists_the_dead_dpus)
{
	struct {
		char magic[4];
		u32 version;
		u16 size;
		u8 nr_ranks, pad;
		u16 nr_repairs, more_pad;
		u64 masks[4][3];
		u8 repairs[2048];
	} vpd;
	ssize_t size = read(open_file(O_RDONLY, RANK0 "dimm_vpd"), &vpd, sizeof(vpd));
	const u64 *masks = vpd.masks[read_number(RANK0 "rank_index") % 4];

	ASSERT_LE(112, size);
	EXPECT_EQ(0, memcmp("UPMV", vpd.magic, 4));
	EXPECT_EQ(0x4000U, vpd.version);
	EXPECT_EQ(112, vpd.size);
	EXPECT_EQ(112 + 16 * vpd.nr_repairs, size);
	EXPECT_EQ((u64)read_number(RANK0 "disabled_dpus"), masks[0] | masks[1] | masks[2]);
}

TEST_HARNESS_MAIN
