// SPDX-License-Identifier: MIT
/*
 * The control interface cannot read a pc. It can make the thread whose turn it is execute a `stop`
 * in place of its own instruction, which latches that thread's pc and leaves it unchanged. So
 * stopping the threads one by one gives every pc, and the order of their turns.
 */
#include "libdpu-shim/debug/snapshot.h"

/* Steps that stop no thread, before giving up. */
#define MAX_IDLE_STEPS 64

static bool answered(const struct dpu_t *dpu, const struct dpu_command *result)
{
	return dpu_result_dpus(result) & BIT_ULL(dpu->number);
}

static u8 byte_of(const struct dpu_t *dpu, const struct dpu_command *result)
{
	return dpu_result_value(result, dpu->number);
}

/* A thread only starts on a DPU that has its MRAM. */
static int select_with_mram(struct dpu_t *dpu)
{
	int status = dpu_control_set_mux(&dpu->rank->transport->link, 0, BIT_ULL(dpu->number));

	if (!status)
		dpu_link_select(&dpu->rank->transport->link, BIT_ULL(dpu->number));
	return status;
}

static int halt(struct dpu_t *dpu)
{
	struct dpu_link *link = &dpu->rank->transport->link;
	struct dpu_command *halted = dpu_link_query(link, DPU_CI_READ_FAULT_STATE);
	int status = dpu_link_flush(link);

	if (status)
		return status;
	if (answered(dpu, halted))
		dpu_debug_of(dpu)->faults.halted = true;
	else
		dpu_link_order(link, DPU_CI_SET_FAULT_AND_STEP);
	return 0;
}

static int take_faults(struct dpu_t *dpu, struct dpu_faults *faults)
{
	static const enum dpu_ci_opcode opcodes[DPU_NR_FAULT_KINDS][2] = {
		[DPU_FAULT_BREAKPOINT] = { DPU_CI_READ_BREAKPOINT_THREAD, DPU_CI_READ_BREAKPOINT },
		[DPU_FAULT_MEMORY] = { DPU_CI_READ_MEMORY_FAULT_THREAD, DPU_CI_TAKE_MEMORY_FAULT },
		[DPU_FAULT_DMA] = { DPU_CI_READ_DMA_FAULT_THREAD, DPU_CI_TAKE_DMA_FAULT },
	};
	struct dpu_command *thread[DPU_NR_FAULT_KINDS], *raised[DPU_NR_FAULT_KINDS];
	struct dpu_link *link = &dpu->rank->transport->link;
	int status;

	dpu_link_reserve(link, 2 * DPU_NR_FAULT_KINDS);
	for (int kind = 0; kind < DPU_NR_FAULT_KINDS; kind++) {
		thread[kind] = dpu_link_query(link, opcodes[kind][0]);
		raised[kind] = dpu_link_query(link, opcodes[kind][1]);
	}
	status = dpu_link_flush(link);

	for (int kind = 0; kind < DPU_NR_FAULT_KINDS && !status; kind++) {
		if (!answered(dpu, raised[kind]))
			continue;
		if (byte_of(dpu, thread[kind]) >= dpu->rank->chip->nr_threads)
			return -EIO;
		faults->halted = true;
		faults->raised[kind] = true;
		faults->thread[kind] = byte_of(dpu, thread[kind]);
	}
	return status;
}

/* Keeps those of @threads that run. With @pc, first stops the one whose turn it is. */
static int filter_running(struct dpu_t *dpu, u32 *threads, u16 *pc)
{
	struct dpu_command *bits[DPU_MAX_THREADS], *low = NULL, *high = NULL;
	struct dpu_link *link = &dpu->rank->transport->link;
	unsigned int thread;
	int status;

	dpu_link_reserve(link, DPU_MAX_THREADS + 4);
	if (pc) {
		dpu_link_replace(link, DPU_INSN_STOP);
		dpu_link_order(link, DPU_CI_SET_FAULT_AND_STEP);
		low = dpu_link_query(link, DPU_CI_READ_PC_LOW);
		high = dpu_link_query(link, DPU_CI_READ_PC_HIGH);
	}
	dpu_for_each_bit(thread, *threads)
		bits[thread] = dpu_link_run_bit(link, DPU_INSN_READ_RUN, thread);
	status = dpu_link_flush(link);
	if (status)
		return status;

	dpu_for_each_bit(thread, *threads)
		if (!answered(dpu, bits[thread]))
			*threads &= ~BIT(thread);
	if (pc)
		*pc = (byte_of(dpu, high) << DPU_CI_PC_LOW_BITS |
		       byte_of(dpu, low) % BIT(DPU_CI_PC_LOW_BITS)) %
		      DPU_MAX_IRAM_SIZE;
	return 0;
}

/* Stops @threads, which are all that run. Notes the pc of each, and their order in @order. */
static int drain(struct dpu_t *dpu, u32 threads, struct dpu_snapshot *snapshot, u8 *order)
{
	unsigned int idle_steps = 0;

	while (threads) {
		u32 stopped = threads;
		u16 pc;
		int status = filter_running(dpu, &threads, &pc);

		if (status)
			return status;
		stopped &= ~threads;
		if (hweight64(stopped) > 1)
			return -EIO;
		if (stopped) {
			*order = __ffs64(stopped);
			snapshot->threads[*order++].pc = pc;
		} else if (++idle_steps > MAX_IDLE_STEPS) {
			return -ETIMEDOUT;
		}
	}
	dpu_link_query(&dpu->rank->transport->link, DPU_CI_REMOVE_REPLACEMENT);
	return 0;
}

static int stop_threads(struct dpu_t *dpu, struct dpu_snapshot *snapshot)
{
	u32 all = BIT(dpu->rank->chip->nr_threads) - 1, running = all;
	struct dpu_link *link = &dpu->rank->transport->link;
	unsigned int thread;
	int status;

	dpu_link_order(link, DPU_CI_SET_BREAKPOINT);
	status = filter_running(dpu, &running, NULL);
	if (!status)
		status = drain(dpu, running, snapshot, snapshot->queue);
	if (status)
		return status;

	snapshot->nr_running = hweight64(running);
	dpu_for_each_bit(thread, running)
		snapshot->threads[thread].running = true;

	/* The others show their pc the same way. None executes anything: the DPU is halted. */
	dpu_link_order(link, DPU_CI_CLEAR_FAULT_STATE);
	dpu_link_order(link, DPU_CI_SET_FAULT_AND_STEP);
	dpu_for_each_bit(thread, all & ~running)
		dpu_link_run_bit(link, DPU_INSN_RESUME, thread);
	dpu_link_query(link, DPU_CI_READ_BREAKPOINT);
	return drain(dpu, all & ~running, snapshot, snapshot->queue + snapshot->nr_running);
}

/* The chip leaves the pc of a thread that faults past the instruction. */
static void rewind_faults(const struct dpu_chip *chip, struct dpu_snapshot *snapshot)
{
	for (int kind = 0; kind < DPU_NR_FAULT_KINDS; kind++) {
		u16 *pc = &snapshot->threads[snapshot->faults.thread[kind]].pc;

		if (snapshot->faults.raised[kind])
			*pc = (*pc ? *pc : chip->iram_size) - 1;
	}
}

static int freeze(struct dpu_t *dpu, struct dpu_snapshot *snapshot)
{
	struct dpu_faults *faults = &dpu_debug_of(dpu)->faults;
	struct dpu_link *link = &dpu->rank->transport->link;
	/* An earlier freeze has then taken the flags, and rewound the threads. */
	bool known = faults->halted;
	int status = select_with_mram(dpu);

	if (!status)
		status = halt(dpu);
	if (!status && !known)
		status = take_faults(dpu, faults);
	*snapshot = (struct dpu_snapshot){ .faults = *faults };
	if (!status)
		status = stop_threads(dpu, snapshot);
	if (status)
		return status;

	if (!known)
		rewind_faults(dpu->rank->chip, snapshot);
	dpu_link_order(link, DPU_CI_CLEAR_BREAKPOINT);
	dpu_link_order(link, DPU_CI_CLEAR_FAULT_STATE);
	return dpu_link_flush(link);
}

dpu_error_t dpu_freeze(struct dpu_t *dpu, struct dpu_snapshot *snapshot)
{
	return dpu_rank_check(dpu->rank, freeze(dpu, snapshot), "stopping the tasklets of a DPU");
}

static int thaw(struct dpu_t *dpu, const struct dpu_snapshot *snapshot)
{
	struct dpu_link *link = &dpu->rank->transport->link;
	int status = select_with_mram(dpu);

	if (status)
		return status;
	dpu_link_order(link, DPU_CI_SET_FAULT_AND_STEP);
	dpu_link_order(link, DPU_CI_SET_BREAKPOINT);
	for (unsigned int turn = 0; turn < snapshot->nr_running; turn++)
		dpu_link_run_bit(link, DPU_INSN_RESUME, snapshot->queue[turn]);
	dpu_link_query(link, DPU_CI_READ_BREAKPOINT);
	dpu_link_order(link, DPU_CI_CLEAR_BREAKPOINT);
	if (!snapshot->faults.halted)
		dpu_link_order(link, DPU_CI_CLEAR_FAULT_STATE);

	dpu_debug_of(dpu)->faults = snapshot->faults;
	return dpu_link_flush(link);
}

dpu_error_t dpu_thaw(struct dpu_t *dpu, const struct dpu_snapshot *snapshot)
{
	return dpu_rank_check(dpu->rank, thaw(dpu, snapshot), "resuming the tasklets of a DPU");
}

dpu_error_t dpu_thaw_and_poll(struct dpu_t *dpu, const struct dpu_snapshot *snapshot)
{
	return dpu_thaw(dpu, snapshot) ?: dpu_rank_poll(dpu->rank);
}
