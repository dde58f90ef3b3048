// SPDX-License-Identifier: MIT
/* The bank counters of v1B, which sit among the DMA-control registers of each DPU. */
#include "libdpu-shim/debug/debug.h"

#define BOTH_COUNTERS 3
#define COUNTER_BYTES 8

/* On success the rank is locked and the DPU selected, until finish(). */
static dpu_error_t begin(struct dpu_set_t set)
{
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	if (set.kind != DPU_SET_DPU)
		return dpu_fail(DPU_ERR_INTERNAL,
				"bank counters take a single DPU: use DPU_FOREACH");
	if (!set.dpu->rank->chip->v1b)
		return dpu_fail(DPU_ERR_INTERNAL, "bank counters need v1B, and rank %u is %s",
				dpu_rank_number(set.dpu->rank), set.dpu->rank->chip->name);

	dpu_lock_rank(set.dpu->rank);
	dpu_link_select(&set.dpu->rank->transport->link, BIT_ULL(set.dpu->number));
	return DPU_OK;
}

static void set_register(struct dpu_t *dpu, u8 address, u8 value)
{
	dpu_link_register(&dpu->rank->transport->link, DPU_REGS_DMA, address, value);
}

static dpu_error_t flush(struct dpu_t *dpu)
{
	dpu_link_apply_registers(&dpu->rank->transport->link);
	return dpu_rank_check(dpu->rank, dpu_link_flush(&dpu->rank->transport->link),
			      "using bank counters");
}

static dpu_error_t finish(struct dpu_t *dpu)
{
	return dpu_leave(dpu->rank, flush(dpu));
}

static bool is_event(unsigned int event)
{
	return event <= BANK_INTERFACE_PMC_CYCLES;
}

dpu_error_t dpu_bank_interface_pmc_enable(struct dpu_set_t dpu, bank_interface_pmc_config_t config)
{
	bool wide = config.mode == BANK_INTERFACE_PMC_64BIT_MODE;
	dpu_error_t error;

	if ((!wide && config.mode != BANK_INTERFACE_PMC_32BIT_MODE) ||
	    !is_event(config.counter_1) || !is_event(config.counter_2))
		return dpu_fail(DPU_ERR_INTERNAL, "bank counters have no such mode or event");
	if (wide && config.counter_1 != config.counter_2)
		return dpu_fail(DPU_ERR_INTERNAL,
				"a 64-bit bank counter needs one event in both halves");
	error = begin(dpu);
	if (error)
		return error;

	set_register(dpu.dpu, DPU_DMA_COUNTERS_ENABLE, 1);
	set_register(dpu.dpu, DPU_DMA_COUNTERS_STOP, BOTH_COUNTERS);
	set_register(dpu.dpu, DPU_DMA_COUNTERS_SELECT, wide ? DPU_COUNTERS_64_BIT : 0);
	/* Choosing its event clears a counter and starts it. */
	set_register(dpu.dpu, DPU_DMA_COUNTER_EVENT, config.counter_1);
	set_register(dpu.dpu, DPU_DMA_COUNTER_EVENT + 1, config.counter_2);
	dpu_debug_of(dpu.dpu)->counters_on = true;
	dpu_debug_of(dpu.dpu)->counters_wide = wide;
	return finish(dpu.dpu);
}

dpu_error_t dpu_bank_interface_pmc_disable(struct dpu_set_t dpu)
{
	dpu_error_t error = begin(dpu);

	if (error)
		return error;
	set_register(dpu.dpu, DPU_DMA_COUNTERS_ENABLE, 0);
	return finish(dpu.dpu);
}

dpu_error_t dpu_bank_interface_pmc_stop_counters(struct dpu_set_t dpu)
{
	dpu_error_t error = begin(dpu);

	if (error)
		return error;
	set_register(dpu.dpu, DPU_DMA_COUNTERS_STOP, BOTH_COUNTERS);
	return finish(dpu.dpu);
}

/* Two counters are the low and high halves of the bytes of one, as they are in the result. */
static dpu_error_t read_bytes(struct dpu_t *dpu, u64 *value)
{
	u8 mode = dpu_debug_of(dpu)->counters_wide ? DPU_COUNTERS_64_BIT : 0;
	struct dpu_link *link = &dpu->rank->transport->link;
	struct dpu_command *bytes[COUNTER_BYTES];
	dpu_error_t error;

	if (!dpu_debug_of(dpu)->counters_on)
		return dpu_fail(DPU_ERR_INTERNAL,
				"the bank counters of " DPU_NAME " were never enabled",
				DPU_NAME_OF(dpu));

	set_register(dpu, DPU_DMA_READ_SELECT, DPU_DMA_READ_COUNTER);
	dpu_link_reserve(link, 3 * COUNTER_BYTES + 1);
	for (unsigned int i = 0; i < COUNTER_BYTES; i++) {
		set_register(dpu, DPU_DMA_COUNTERS_SELECT, mode | i);
		dpu_link_apply_registers(link);
		bytes[i] = dpu_link_query(link, DPU_CI_READ_DMA_CONTROL);
	}
	error = flush(dpu);
	if (error)
		return error;

	*value = 0;
	for (unsigned int i = 0; i < COUNTER_BYTES; i++)
		*value |= (u64)(u8)dpu_result_value(bytes[i], dpu->number) << 8 * i;
	return DPU_OK;
}

dpu_error_t dpu_bank_interface_pmc_read_counters(struct dpu_set_t dpu,
						 bank_interface_pmc_result_t *counts)
{
	dpu_error_t error = begin(dpu), finished;

	if (error)
		return error;
	error = read_bytes(dpu.dpu, &counts->one_64bits.counter_1);
	set_register(dpu.dpu, DPU_DMA_READ_SELECT, DPU_DMA_READ_MUX);
	finished = finish(dpu.dpu);
	return error ? error : finished;
}
