// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Handing MRAM between host and DPU, and starting and watching DPUs. */
#include "common/control.h"

#define MAX_MUX_READS 99
/* Both come to a few seconds. Silicon needs microseconds; a model on a busy host does not. */
#define MAX_RELAXED_POLLS 50000
#define MAX_BUSY_POLLS 5000000

static void queue_mux_switch(struct dpu_link *link, u64 to_dpu)
{
	u8 cis = dpu_cis_of(link->selected & to_dpu);

	dpu_link_register_flag(link, DPU_DMA_MUX_BANK, cis);
	dpu_link_register(link, DPU_REGS_DMA, DPU_DMA_MUX_RESET, 0);
	dpu_link_register_flag(link, DPU_DMA_MUX_WRITE, cis);
	dpu_link_register_flag(link, DPU_DMA_MUX_REFRESH, cis);
	dpu_link_apply_registers(link);
	dpu_link_register(link, DPU_REGS_DMA, DPU_DMA_READ_SELECT, DPU_DMA_READ_MUX);
	dpu_link_apply_registers(link);
}

/* Takes from @moving the DPUs whose mux has arrived. */
static int check_muxes(struct dpu_link *link, u64 *moving, u64 to_dpu)
{
	const struct dpu_command *status[DPU_NR_MEMBERS] = {};
	unsigned int member, dpu;
	int err;

	dpu_link_reserve(link, 2 * DPU_NR_MEMBERS);
	dpu_for_each_bit(member, dpu_members_of(*moving))
		status[member] = dpu_link_read_register(link, *moving, member);
	err = dpu_link_flush(link);
	if (err)
		return err;

	dpu_for_each_bit(dpu, *moving) {
		u8 wanted = to_dpu & BIT_ULL(dpu) ? DPU_MUX_STATUS_DPU : DPU_MUX_STATUS_HOST;
		u8 found = dpu_result_value(status[dpu_member_of(dpu)], dpu) & 0xff;

		if ((found & ~(DPU_MUX_STATUS_REFRESH | DPU_MUX_STATUS_COLLISION)) == wanted)
			*moving &= ~BIT_ULL(dpu);
	}
	return 0;
}

int dpu_control_set_mux(struct dpu_link *link, u64 to_host, u64 to_dpu)
{
	u64 present = dpu_link_dpus(link), changing, moving;
	unsigned int member;
	int err = 0;

	to_host = dpu_with_pairs(to_host) & present;
	to_dpu = dpu_with_pairs(to_dpu) & present;
	if (to_host & to_dpu)
		return -EINVAL;
	changing = (to_host & ~(link->mux_known & ~link->mux_dpu)) |
		   (to_dpu & ~(link->mux_known & link->mux_dpu));
	if (!changing)
		return dpu_link_flush(link);

	if (to_host == present || to_dpu == present) {
		dpu_link_select(link, present);
		queue_mux_switch(link, to_dpu);
	} else {
		dpu_for_each_bit(member, dpu_members_of(changing)) {
			dpu_link_select_line(link, changing, member);
			queue_mux_switch(link, to_dpu);
		}
	}

	moving = changing;
	for (int reads = 0; moving && !err && reads < MAX_MUX_READS; reads++)
		err = check_muxes(link, &moving, to_dpu);
	if (err)
		return err;
	link->mux_dpu = (link->mux_dpu & ~to_host) | to_dpu;
	link->mux_known = (link->mux_known | changing) & ~moving;
	return moving ? -ETIMEDOUT : 0;
}

int dpu_control_launch(struct dpu_link *link, u64 dpus, u8 thread, bool resume)
{
	/* Disabled DPUs go along when that lets one selection switch the whole rank. */
	int err = dpu_control_set_mux(link, 0, dpus == link->enabled ? DPU_ALL_DPUS : dpus);

	if (err)
		return err;
	dpu_for_each_selection(link, dpus)
		dpu_link_run_bit(link, resume ? DPU_INSN_RESUME : DPU_INSN_BOOT, thread);
	return dpu_link_flush(link);
}

int dpu_control_poll(struct dpu_link *link, u64 *running, u64 *faulted)
{
	const struct dpu_command *run_bits, *fault_state;
	int err;

	dpu_link_reserve(link, 3);
	dpu_link_select(link, link->enabled);
	run_bits = dpu_link_query(link, DPU_CI_READ_RUNNING);
	fault_state = dpu_link_query(link, DPU_CI_READ_FAULT_STATE);
	err = dpu_link_flush(link);
	if (err)
		return err;
	*faulted = dpu_result_dpus(fault_state) & link->enabled;
	*running = dpu_result_dpus(run_bits) & link->enabled & ~*faulted;
	return 0;
}

int dpu_control_wait_briefly(struct dpu_link *link, u64 dpus)
{
	for (int polls = link->relax ? MAX_RELAXED_POLLS : MAX_BUSY_POLLS; polls; polls--) {
		u64 running, faulted;
		int err = dpu_control_poll(link, &running, &faulted);

		if (err)
			return err;
		if (faulted & dpus)
			return -EIO;
		if (!(running & dpus))
			return 0;
		err = link->relax ? link->relax(link) : 0;
		if (err)
			return err;
	}
	return -ETIMEDOUT;
}
