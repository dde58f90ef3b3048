// SPDX-License-Identifier: MIT
/*
 * Only a thread can reach its own registers, so they pass through WRAM by way of helper.s. The
 * start of IRAM and of WRAM are borrowed for that, and given back.
 *
 * checkpatch-ignore: AVOID_EXTERNS, since DPU_INCBIN defines a global that no other file needs.
 */
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

extern struct dpu_incbin_t dpu_helper;
DPU_INCBIN(dpu_helper, "libdpu-shim/debug/helper.v1A.dpu")

/* The first instructions of the helper. */
enum {
	BOOT_SAVE,
	BOOT_RESTORE,
	EXITS
};

#define HELPER_SIZE 80

/* A pair of registers as `sd` stores it. */
struct pair {
	u32 odd;
	u32 even;
};

/* The helper's WRAM, from address 0. */
struct exchange {
	struct pair registers[DPU_NR_REGISTERS / 2][DPU_MAX_THREADS];
	struct {
		u32 carry;
		u32 zero;
	} flags[DPU_MAX_THREADS];
	u8 locks[DPU_MAX_ATOMIC_BITS];
	u32 nr_locks;
};

struct borrowed {
	u64 code[HELPER_SIZE];
	struct exchange data;
};

static dpu_error_t prepare_code(struct borrowed *helper, unsigned int entry,
				const struct dpu_snapshot *snapshot)
{
	const struct dpu_source source = { NULL, dpu_helper.buffer, dpu_helper.size };
	struct dpu_program_t program = {};
	struct dpu_image image;
	dpu_error_t error = dpu_executable_read(&source, DPU_MRAM_SIZE, &program, &image);

	if (error)
		return error;
	memcpy(helper->code, image.segments->data, sizeof(helper->code));
	dpu_image_clear(&image);
	dpu_program_clear(&program);

	helper->code[0] = helper->code[entry];
	for (unsigned int thread = 0; thread < DPU_MAX_THREADS; thread++)
		helper->code[EXITS + thread] = DPU_INSN_STOP_AT + snapshot->threads[thread].pc;
	return DPU_OK;
}

static int read_data(struct dpu_t *dpu, struct exchange *data)
{
	void *buffers[DPU_NR_DPUS];

	buffers[dpu->number] = data;
	return dpu_control_read_wram(&dpu->rank->transport->link, BIT_ULL(dpu->number), 0, buffers,
				     sizeof(*data) / sizeof(u32));
}

static int install(struct dpu_t *dpu, const struct borrowed *contents)
{
	struct dpu_link *link = &dpu->rank->transport->link;
	int status = dpu_control_write_iram(link, BIT_ULL(dpu->number), 0, contents->code,
					    HELPER_SIZE);

	if (status)
		return status;
	return dpu_control_broadcast_wram(link, BIT_ULL(dpu->number), 0, &contents->data,
					  sizeof(contents->data) / sizeof(u32));
}

static int boot_all(struct dpu_t *dpu)
{
	struct dpu_link *link = &dpu->rank->transport->link;
	int status;

	dpu_watch_helping(dpu, true);
	dpu_link_select(link, BIT_ULL(dpu->number));
	for (unsigned int thread = 0; thread < dpu->rank->chip->nr_threads; thread++)
		dpu_link_run_bit(link, DPU_INSN_BOOT, thread);
	status = dpu_control_wait_briefly(link, BIT_ULL(dpu->number));
	dpu_watch_helping(dpu, false);
	return status;
}

/* Leaves in @helper->data what the helper left in WRAM. */
static int run_borrowing(struct dpu_t *dpu, struct borrowed *helper)
{
	struct borrowed saved;
	int status, returned;

	status = dpu_control_read_iram(&dpu->rank->transport->link, dpu->number, 0, saved.code,
				       HELPER_SIZE);
	if (!status)
		status = read_data(dpu, &saved.data);
	if (status)
		return status;

	status = install(dpu, helper);
	if (!status)
		status = boot_all(dpu);
	if (!status)
		status = read_data(dpu, &helper->data);
	returned = install(dpu, &saved);
	return status ? status : returned;
}

static dpu_error_t run(struct dpu_t *dpu, struct borrowed *helper, unsigned int entry,
		       const struct dpu_snapshot *snapshot)
{
	dpu_error_t error = prepare_code(helper, entry, snapshot);

	if (error)
		return error;
	helper->data.nr_locks = dpu->rank->chip->nr_atomic_bits;
	return dpu_rank_check(dpu->rank, run_borrowing(dpu, helper),
			      "moving the registers of a DPU");
}

static u32 *slot(struct exchange *data, unsigned int thread, unsigned int reg)
{
	struct pair *pair = &data->registers[reg / 2][thread];

	return reg % 2 ? &pair->odd : &pair->even;
}

dpu_error_t dpu_read_registers(struct dpu_t *dpu, struct dpu_snapshot *snapshot)
{
	struct borrowed helper = {};
	dpu_error_t error = run(dpu, &helper, BOOT_SAVE, snapshot);

	for (unsigned int i = 0; i < DPU_MAX_THREADS; i++) {
		struct dpu_thread_state *thread = &snapshot->threads[i];

		for (unsigned int reg = 0; reg < DPU_NR_REGISTERS; reg++)
			thread->registers[reg] = *slot(&helper.data, i, reg);
		thread->zero_flag = helper.data.flags[i].zero;
		thread->carry_flag = helper.data.flags[i].carry;
	}
	for (unsigned int bit = 0; bit < DPU_MAX_ATOMIC_BITS; bit++)
		snapshot->locks[bit] = helper.data.locks[bit];
	return error;
}

dpu_error_t dpu_write_registers(struct dpu_t *dpu, const struct dpu_snapshot *snapshot)
{
	struct borrowed helper = {};

	for (unsigned int i = 0; i < DPU_MAX_THREADS; i++) {
		const struct dpu_thread_state *thread = &snapshot->threads[i];

		for (unsigned int reg = 0; reg < DPU_NR_REGISTERS; reg++)
			*slot(&helper.data, i, reg) = thread->registers[reg];
		helper.data.flags[i].zero = thread->zero_flag;
		helper.data.flags[i].carry = thread->carry_flag;
	}
	for (unsigned int bit = 0; bit < DPU_MAX_ATOMIC_BITS; bit++)
		helper.data.locks[bit] = snapshot->locks[bit];
	return run(dpu, &helper, BOOT_RESTORE, snapshot);
}
