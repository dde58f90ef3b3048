// SPDX-License-Identifier: GPL-2.0
/* A page's count of references has 31 bits, each pin takes 1024, and the kernel warns past that. */
#include "selftests/kernel/fixture.h"

TEST_F(opened, ranks_together_cannot_overflow_the_pins_of_a_page)
{
	/* Each rank asks for 2^19 pins of each of two pages. */
	const u32 count = BIT(20);
	struct dpu_rank_block *blocks = allocate(count * sizeof(*blocks));
	struct dpu_rank_transfer request = {
		.size = sizeof(request),
		.flags = TO_MRAM,
		.length = count,
		.dpus = 0x1,
		.blocks = to_u64(blocks),
		.nr_blocks = count,
		.lists = { { 0, count } },
	};
	struct background writer = { self->rank.fd, DPU_RANK_TRANSFER, &request, .repeat = false };
	u8 *pages = allocate_pattern(2 * PAGE, 1);

	for (u32 i = 0; i < count; i++) {
		blocks[i].address = to_u64(pages + i % 2 * PAGE);
		blocks[i].length = 1;
	}
	change_setting(PARAMETERS "max_pinned_mib", "4096");
	stall_dma();
	background_start(&writer);
	ASSERT_TRUE(eventually(pinned_pages() == count));
	EXPECT_EQ(-ENOMEM, call(open_rank(1), DPU_RANK_TRANSFER, &request));
	unbind_rank();
	EXPECT_EQ(-ENODEV, background_finish(&writer));
}

TEST_HARNESS_MAIN
