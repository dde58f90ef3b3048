// SPDX-License-Identifier: GPL-2.0
/* What makes a mapping fast: its cache type, few faults, and huge pages. */
#include <sys/resource.h>

#include "common/cache.h"
#include "selftests/kernel/fixture.h"

#define HUGE_PAGE (2 * MIB)
#define SWEEP_SIZE (64 * MIB)

static s64 faults(void)
{
	return counter("page_faults") + counter("huge_faults");
}

/* Loads from each page of MRAM in the range, the last first. */
static void sweep(const u8 *window, u64 start, u64 size)
{
	for (u64 offset = start + size; offset > start; offset -= PAGE)
		if (!((offset - PAGE) & DPU_WINDOW_CONTROL_BIT))
			dpu_load_word(window + offset - PAGE);
}

TEST_F(idle, the_window_is_recorded_as_write_back)
{
	unsigned int windows = 0;
	const char *line;

	EXPECT_EQ(1, read_number(RANK0 "write_back"));
	become(ROOT);
	line = read_text("/sys/kernel/debug/x86/pat_memtype_list");
	while ((line = strstr(line + 1, "PAT: ["))) {
		char type[32];
		u64 start, end;

		ASSERT_EQ(3, sscanf(line, "PAT: [mem %" SCNx64 "-%" SCNx64 "] %31s", &start, &end,
				    type));
		if (end - start == DPU_WINDOW_SIZE) {
			EXPECT_STREQ("write-back", type);
			windows++;
		}
	}
	EXPECT_EQ(NR_RANKS, (int)windows);
}

TEST_F(in_mode, a_sweep_takes_one_fault_for_each_2_mib)
{
	const u64 start = DPU_WINDOW_SIZE - SWEEP_SIZE;
	bool huge = variant->mode == PERF && kernel_is_at_least(6, 12);
	s64 before = faults(), huge_before = counter("huge_faults");
	struct rusage first, last;

	if (variant->mode == SAFE) {
		ASSERT_EQ(0, rank_compute(&self->rank));
		EXPECT_EQ(before, faults());
		return;
	}
	/* The kernel's own count must agree, so the code that runs between the two is warm. */
	sweep(allocate(PAGE), 0, PAGE);
	getrusage(RUSAGE_SELF, &first);
	sweep(self->rank.window.base, start, SWEEP_SIZE);
	getrusage(RUSAGE_SELF, &last);
	EXPECT_GE((long)(SWEEP_SIZE / HUGE_PAGE) + 2, last.ru_minflt - first.ru_minflt);
	EXPECT_EQ((s64)(SWEEP_SIZE / HUGE_PAGE), faults() - before);
	EXPECT_EQ(huge ? (s64)(SWEEP_SIZE / HUGE_PAGE) : 0, counter("huge_faults") - huge_before);
}

TEST_F(opened, perf_needs_page_tables_only_before_linux_6_12)
{
	s64 tables_kib = SWEEP_SIZE / HUGE_PAGE * PAGE / 1024, before;
	u8 *window;

	ASSERT_EQ(0, map_window(open_dax(0), 0, DPU_WINDOW_SIZE, &window));
	before = read_field("/proc/self/status", "VmPTE:");
	sweep(window, 0, SWEEP_SIZE);
	EXPECT_EQ(!kernel_is_at_least(6, 12),
		  read_field("/proc/self/status", "VmPTE:") - before >= tables_kib);
}

TEST_F(opened, odd_and_split_mappings_show_the_same_memory)
{
	const u64 offset = 3 * HUGE_PAGE + 5 * PAGE, size = 2 * HUGE_PAGE;
	u8 *whole, *odd = allocate(3 * HUGE_PAGE);
	int dax = open_dax(0);

	/* The address is at the start of a huge page, and the offset is not. */
	odd += -to_u64(odd) % HUGE_PAGE;
	ASSERT_EQ(odd, mmap(odd, size, PROT_READ, MAP_SHARED | MAP_FIXED, dax, offset));
	ASSERT_EQ(0, map_window(dax, 0, DPU_WINDOW_SIZE, &whole));
	for (u64 at = 0; at < size; at += MIB)
		*(u64 *)(whole + offset + at) = ~at;
	ASSERT_EQ(0, munmap(whole + offset + PAGE, PAGE));
	ASSERT_EQ(0, mprotect(whole + offset + HUGE_PAGE, PAGE, PROT_READ));
	for (u64 at = 0; at < size; at += MIB) {
		EXPECT_EQ(~at, dpu_load_word(odd + at));
		EXPECT_EQ(~at, dpu_load_word(whole + offset + at));
	}
	EXPECT_EQ(SIGSEGV, try_store(odd));
	EXPECT_EQ(SIGSEGV, try_store(whole + offset + HUGE_PAGE));
	EXPECT_EQ(SIGSEGV, try_load(whole + offset + PAGE));
}

TEST_F(opened, a_mapping_is_left_out_of_core_dumps_and_cannot_grow)
{
	const char *flags;
	u8 *window;

	ASSERT_EQ(0, map_window(self->rank.fd, 0, PAGE, &window));
	flags = strstr(read_text("/proc/self/smaps"), "/dev/dpu_rank0");
	ASSERT_NE(NULL, flags);
	flags = strstr(flags, "VmFlags:");
	flags = strndup(flags, strcspn(flags, "\n"));
	EXPECT_NE(NULL, strstr(flags, " dd"));
	EXPECT_NE(NULL, strstr(flags, " de"));
}

TEST_HARNESS_MAIN
