// SPDX-License-Identifier: MIT
#include "selftests/programs/support.h"

#define EVENT(name) BANK_INTERFACE_PMC_##name
#define TWO(first, second) \
	((bank_interface_pmc_config_t){ EVENT(32BIT_MODE), EVENT(first), EVENT(second) })
#define WIDE(first, second) \
	((bank_interface_pmc_config_t){ EVENT(64BIT_MODE), EVENT(first), EVENT(second) })

/* 300 reads of 32 bytes, and a write of 16. */
static struct dpu_set_t dpu_with_counters(void)
{
	struct dpu_set_t set = take_dpus(2, NULL);

	if (!is_v1b(set))
		skip_because("v1A has no bank counters");
	load_text(
		set,
		"move r0, 0; move r1, 300; 1: ldma r0, r0, 3; add r1, r1, -1, nz, 1b; sdma r0, r0, 1; stop\n");
	return nth_dpu(set, 1);
}

static bank_interface_pmc_result_t run_and_count(struct dpu_set_t dpu)
{
	bank_interface_pmc_result_t counts;

	assert_ok(dpu_launch(dpu, DPU_SYNCHRONOUS));
	assert_ok(dpu_bank_interface_pmc_read_counters(dpu, &counts));
	return counts;
}

LIBRARY_TEST(two_counters_count_their_own_events_from_zero)
{
	struct dpu_set_t dpu = dpu_with_counters();
	bank_interface_pmc_result_t counts;

	assert_ok(dpu_bank_interface_pmc_enable(dpu, TWO(LDMA_INSTRUCTION, SDMA_INSTRUCTION)));
	counts = run_and_count(dpu);
	assert_int_equal(counts.two_32bits.counter_1, 300);
	assert_int_equal(counts.two_32bits.counter_2, 1);

	assert_ok(dpu_bank_interface_pmc_enable(dpu, TWO(WRITE_64BIT_INSTRUCTION,
							 READ_64BIT_INSTRUCTION)));
	counts = run_and_count(dpu);
	assert_int_equal(counts.two_32bits.counter_1, 2);
	assert_int_equal(counts.two_32bits.counter_2, 1200);
}

LIBRARY_TEST(a_wide_counter_runs_until_it_is_stopped_or_disabled)
{
	struct dpu_set_t dpu = dpu_with_counters();

	assert_ok(dpu_bank_interface_pmc_enable(dpu, WIDE(LDMA_INSTRUCTION, LDMA_INSTRUCTION)));
	assert_int_equal(run_and_count(dpu).one_64bits.counter_1, 300);
	assert_int_equal(run_and_count(dpu).one_64bits.counter_1, 600);
	assert_ok(dpu_bank_interface_pmc_stop_counters(dpu));
	assert_int_equal(run_and_count(dpu).one_64bits.counter_1, 600);

	assert_ok(dpu_bank_interface_pmc_enable(dpu, WIDE(LDMA_INSTRUCTION, LDMA_INSTRUCTION)));
	assert_ok(dpu_bank_interface_pmc_disable(dpu));
	assert_int_equal(run_and_count(dpu).one_64bits.counter_1, 0);
}

LIBRARY_TEST(counters_need_one_dpu_of_v1b_and_a_sound_configuration)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	bank_interface_pmc_result_t counts;

	assert_fails(dpu_bank_interface_pmc_enable(set, TWO(CYCLES, NONE)), DPU_ERR_INTERNAL,
		     "single DPU");
	assert_fails(dpu_bank_interface_pmc_enable(dpu, WIDE(CYCLES, NONE)), DPU_ERR_INTERNAL,
		     "both halves");
	assert_fails(dpu_bank_interface_pmc_read_counters(dpu, &counts), DPU_ERR_INTERNAL,
		     is_v1b(set) ? "never enabled" : "need v1B");
}
