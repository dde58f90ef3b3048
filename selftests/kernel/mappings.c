// SPDX-License-Identifier: GPL-2.0
/* What makes a mapping fast: its cache type, few faults, and huge pages. */
#include <sys/resource.h>

#include "common/cache.h"
#include "selftests/kernel/fixture.h"

#define HUGE_PAGE (2 * MIB)
#define SWEEP_SIZE (64 * MIB)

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

		if (sscanf(line, "PAT: [mem %" SCNx64 "-%" SCNx64 "] %31s", &start, &end, type) ==
			    3 &&
		    end - start == DPU_WINDOW_SIZE) {
			EXPECT_STREQ("write-back", type);
			windows++;
		}
	}
	EXPECT_EQ(NR_RANKS, (int)windows);
}

static void check_sweep(struct __test_metadata *_metadata, int node, bool huge)
{
	const s64 nr_faults = SWEEP_SIZE / HUGE_PAGE;
	s64 small_before = counter("page_faults"), huge_before = counter("huge_faults");
	s64 tables_kib = read_field("/proc/self/status", "VmPTE:");
	struct rusage first, last;
	u8 *window;

	ASSERT_EQ(0, map_window(node, 0, DPU_WINDOW_SIZE, &window));
	getrusage(RUSAGE_SELF, &first);
	/* Older kernels do not align the mapping, and it is the address that picks a page table. */
	sweep(window, DPU_WINDOW_SIZE - SWEEP_SIZE - to_u64(window) % HUGE_PAGE, SWEEP_SIZE);
	getrusage(RUSAGE_SELF, &last);
	tables_kib = read_field("/proc/self/status", "VmPTE:") - tables_kib;

	EXPECT_EQ(huge ? 0 : nr_faults, counter("page_faults") - small_before);
	EXPECT_EQ(huge ? nr_faults : 0, counter("huge_faults") - huge_before);
	/* The kernel's own counts agree. This code and its stack may have cost a fault each. */
	EXPECT_GE(nr_faults + 2, last.ru_minflt - first.ru_minflt);
	EXPECT_EQ(huge, tables_kib < nr_faults * (s64)PAGE / 1024);
}

TEST_F(opened, hybrid_takes_one_fault_for_each_2_mib)
{
	check_sweep(_metadata, self->rank.fd, false);
}

TEST_F(opened, perf_takes_one_fault_for_each_2_mib_and_huge_pages_from_6_12)
{
	ASSERT_EQ(0, set_mode(self->rank.fd, PERF));
	check_sweep(_metadata, self->rank.fd, kernel_is_at_least(6, 12));
	check_sweep(_metadata, open_dax(0), kernel_is_at_least(6, 12));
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

/* Linux copies a huge entry without its lock, so a fork() could undo a revocation. */
TEST_F(opened, a_child_inherits_no_huge_page)
{
	s64 faults = counter("huge_faults");
	u8 *window;
	pid_t child;

	ASSERT_EQ(0, map_window(open_dax(0), 0, DPU_WINDOW_SIZE, &window));
	ASSERT_EQ(0, madvise(window, DPU_WINDOW_SIZE, MADV_KEEPONFORK));
	ASSERT_EQ(0, try_load(window));
	child = spawn();
	if (!child)
		_exit(try_load(window));
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(kernel_is_at_least(6, 12) ? 2 : 0, counter("huge_faults") - faults);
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
