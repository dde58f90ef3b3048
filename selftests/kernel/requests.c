// SPDX-License-Identifier: GPL-2.0
/* The format that all ioctls share: sizes, flags, reserved members and pointers. */
#include "selftests/kernel/fixture.h"

#define MAX_REQUEST_SIZE 4096

/*
 * Each request is valid, and harmless, when it is all zeros but for its size and second member. It
 * must have at least the size that it had when it was first released.
 */
static const struct request {
	const char *name;
	unsigned long number;
	u32 size;
	u32 first_size;
	u32 second;
} requests[] = {
	{ "GET_INFO", DPU_RANK_GET_INFO, sizeof(struct dpu_rank_info), 72, 0 },
	{ "SET_MODE", DPU_RANK_SET_MODE, sizeof(struct dpu_rank_set_mode), 8, SAFE },
	{ "RUN_COMMANDS", DPU_RANK_RUN_COMMANDS, sizeof(struct dpu_rank_commands), 32, 0 },
	{ "TRANSFER", DPU_RANK_TRANSFER, sizeof(struct dpu_rank_transfer), 560, 0 },
	{ "WAIT", DPU_RANK_WAIT, sizeof(struct dpu_rank_wait), 8, 0 },
};

#define EXPECT_RESULT(expected, rank, request, buffer)                                \
	EXPECT_EQ_LOG(expected, call((rank)->fd, (request)->number, buffer), "in %s", \
		      (request)->name)

/* Builds a request that claims @size bytes, of which @room lie before an inaccessible page. */
static u8 *build(const struct request *request, u32 size, size_t room)
{
	u8 *buffer = (u8 *)allocate(2 * PAGE) + 2 * PAGE - room;
	const u32 head[] = { size, request->second };

	memcpy(buffer, head, min_t(size_t, room, sizeof(head)));
	return buffer;
}

static int usual_result(const struct rank *rank, const struct request *request)
{
	if (request->number != DPU_RANK_WAIT)
		return 0;
	return rank_has(rank, DPU_RANK_FEATURE_INTERRUPT) ? -ETIMEDOUT : -EOPNOTSUPP;
}

TEST(numbers_and_layouts_never_change)
{
	static const u32 sizes[] = { 72, 8, 32, 568, 8 };

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		EXPECT_EQ(0x6480 + i, requests[i].number);
		EXPECT_EQ(sizes[i], requests[i].size);
	}
	EXPECT_EQ(72U, sizeof(struct dpu_rank_command));
	EXPECT_EQ(16U, sizeof(struct dpu_rank_block));
}

TEST_F(opened, short_requests_are_invalid)
{
	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++) {
		EXPECT_RESULT(-EINVAL, &self->rank, r, build(r, 0, r->size));
		EXPECT_RESULT(-EINVAL, &self->rank, r, build(r, sizeof(u32), r->size));
		EXPECT_RESULT(-EINVAL, &self->rank, r, build(r, r->first_size - 1, r->size));
	}
}

TEST_F(opened, requests_are_read_no_further_than_their_size)
{
	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++)
		EXPECT_RESULT(usual_result(&self->rank, r), &self->rank, r,
			      build(r, r->first_size, r->first_size));
}

TEST_F(opened, long_requests_with_zeros_are_accepted)
{
	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++) {
		const u32 sizes[] = { r->size + 1, r->size + 64, MAX_REQUEST_SIZE };

		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			u8 *buffer = build(r, sizes[i], sizes[i]);

			EXPECT_RESULT(usual_result(&self->rank, r), &self->rank, r, buffer);
			EXPECT_TRUE(is_filled(buffer + r->size, sizes[i] - r->size, 0));
		}
	}
}

TEST_F(opened, long_requests_with_junk_are_too_big)
{
	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++) {
		u8 *first = build(r, r->size + 64, r->size + 64);
		u8 *last = build(r, MAX_REQUEST_SIZE, MAX_REQUEST_SIZE);

		first[r->size] = 1;
		last[MAX_REQUEST_SIZE - 1] = 0x80;
		EXPECT_RESULT(-E2BIG, &self->rank, r, first);
		EXPECT_RESULT(-E2BIG, &self->rank, r, last);
		EXPECT_RESULT(-E2BIG, &self->rank, r, build(r, MAX_REQUEST_SIZE + 1, 2 * PAGE));
		EXPECT_RESULT(-E2BIG, &self->rank, r, build(r, U32_MAX, 2 * PAGE));
	}
	EXPECT_EQ(DPU_RANK_MODE_NONE, read_number(RANK0 "mode"));
}

TEST_F(opened, bad_request_pointers_fault)
{
	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++) {
		EXPECT_RESULT(-EFAULT, &self->rank, r, NULL);
		EXPECT_RESULT(-EFAULT, &self->rank, r, (void *)0xffffffff81000000);
		EXPECT_RESULT(-EFAULT, &self->rank, r, build(r, r->size, r->size - 1));
		EXPECT_RESULT(-EFAULT, &self->rank, r, build(r, r->size + 8, r->size));
	}
}

TEST_F(opened, results_cannot_go_to_read_only_memory)
{
	u32 *request = allocate(PAGE);

	*request = sizeof(struct dpu_rank_info);
	ASSERT_EQ(0, mprotect(request, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, call(self->rank.fd, DPU_RANK_GET_INFO, request));
}

TEST_F(opened, unknown_ioctls_are_not_ours)
{
	static const unsigned long numbers[] = {
		0,
		_IO('d', DPU_RANK_CMD_BASE - 1),
		_IO('d', DPU_RANK_CMD_WAIT + 1),
		_IO('d', 0xff),
		_IO('e', DPU_RANK_CMD_GET_INFO),
		_IOWR('d', DPU_RANK_CMD_GET_INFO, struct dpu_rank_info),
		_IOW('d', 6, __u64),
		_IO('d', 0),
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		EXPECT_EQ_LOG(-ENOTTY, call(self->rank.fd, numbers[i], allocate(PAGE)), "for %#lx",
			      numbers[i]);
}

TEST_F(opened, unknown_flags_and_reserved_members_are_refused)
{
	struct dpu_rank_info info = { .size = sizeof(info), .flags = 1 };
	struct dpu_rank_commands commands = { .size = sizeof(commands), .flags = 1 };
	struct plain_transfer plain;
	int fd = self->rank.fd;

	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_GET_INFO, &info));
	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_RUN_COMMANDS, &commands));
	commands = (struct dpu_rank_commands){ .size = sizeof(commands), .__reserved = 1 };
	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_RUN_COMMANDS, &commands));

	describe_transfer(&plain, TO_MRAM, self->rank.dpus, 0, allocate(PAGE), 8);
	plain.request.flags |= 2;
	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_TRANSFER, &plain.request));
	plain.request.flags = TO_MRAM;
	plain.request.__reserved = 1;
	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_TRANSFER, &plain.request));
	plain.request.__reserved = 0;
	plain.blocks[__ffs64(self->rank.dpus)].__reserved = 1;
	EXPECT_EQ(-EOPNOTSUPP, call(fd, DPU_RANK_TRANSFER, &plain.request));
}

TEST_F(opened, information_overwrites_whatever_its_results_held)
{
	struct dpu_rank_info info;

	memset(&info, 0xff, sizeof(info));
	info.size = sizeof(info);
	info.flags = 0;
	ASSERT_EQ(0, call(self->rank.fd, DPU_RANK_GET_INFO, &info));
	EXPECT_EQ(0, memcmp(&self->rank.info, &info, sizeof(info)));
	EXPECT_EQ(64U << 20, info.out_mram_size);
	EXPECT_EQ(8ULL << 30, info.out_window_size);
	EXPECT_EQ(DPU_RANK_MODE_NONE, (int)info.out_mode);
	EXPECT_EQ(BIT(PERF) | BIT(HYBRID) | BIT(SAFE), info.out_allowed_modes);
}

TEST_F(idle, the_manuals_example_works)
{
	FILE *example = popen("exec '" BUILD_DIR "/examples/raw-ioctl/raw-ioctl'", "r");
	char *output = allocate(PAGE);

	ASSERT_NE(NULL, example);
	EXPECT_LT(0U, fread(output, 1, PAGE - 1, example));
	EXPECT_EQ(0, pclose(example));
	EXPECT_NE(NULL, strstr(output, "holds \"Hello from MRAM\"\n"));
}

TEST_HARNESS_MAIN
