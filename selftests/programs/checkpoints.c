// SPDX-License-Identifier: MIT
#include <dpu_config.h>
#include <dpu_runner.h>

#include "selftests/programs/support.h"

#define INTERNAL DPU_CHECKPOINT_INTERNAL

/*
 * Thread t sets register r to t << 8 | r, carry to bit 0 of t and zero to bit 1, takes lock 2t, and
 * stops at 100 + t. Resumed, it stores r23 and its carry, and whether its lock was held.
 */
#define KNOWN_STATE                                                                        \
	".set NR_TASKLETS, DPU_NR_THREADS; .section .dpu_host; out: .zero 8 * 24\n"        \
	".text; jeq id, NR_TASKLETS - 1, 1f; boot id, 1; 1: acquire id2, 0, true, . + 1\n" \
	"move r0, id; lsl r0, r0, 8; and r1, id, 1; add zero, r1, -1\n"                    \
	".irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n"            \
	"or r\\r, r0, \\r\n.endr\n"                                                        \
	"nand zero, id, 2; andn zero, id, 2; jump id, 99 - 24\n"                           \
	".org 99 - 24\n.rept 24\nstop true, . + 25\n.endr\n"                               \
	".org 100\n.rept 24\njump 124\n.endr\n"                                            \
	"sw id8, out, r23; addc r0, zero, 0; sb id8, out + 4, r0\n"                        \
	"acquire id2, 0, z, 1f; sb id8, out + 5, 1; 1: stop\n"

static struct dpu_context_t known_context(struct dpu_set_t dpu, dpu_checkpoint_flags_t flags)
{
	struct dpu_context_t context;

	load_text(dpu, KNOWN_STATE);
	assert_ok(dpu_launch(dpu, DPU_SYNCHRONOUS));
	assert_ok(dpu_checkpoint_save(dpu, flags, &context));
	return context;
}

static void assert_known(const struct dpu_context_t *context)
{
	for (u32 thread = 0; thread < context->info.nr_threads; thread++) {
		for (u32 reg = 0; reg < 24; reg++)
			assert_int_equal(context->registers[thread * 24 + reg], thread << 8 | reg);
		assert_int_equal(context->pcs[thread], 100 + thread);
		assert_int_equal(context->carry_flags[thread], thread & 1);
		assert_int_equal(context->zero_flags[thread], thread >> 1 & 1);
		assert_int_equal(context->scheduling[thread], 0xff);
	}
	for (u32 bit = 0; bit < context->info.nr_atomic_bits; bit++)
		assert_int_equal(context->atomic_register[bit],
				 bit % 2 == 0 && bit / 2 < context->info.nr_threads);
}

LIBRARY_TEST(saving_reads_every_register_flag_pc_and_lock_and_changes_none)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	struct dpu_context_t context = known_context(dpu, INTERNAL);

	assert_int_equal(context.info.nr_threads, is_v1b(set) ? 16 : 24);
	assert_int_equal(context.info.nr_atomic_bits, is_v1b(set) ? 64 : 256);
	assert_true(!context.iram && !context.wram && !context.mram);
	assert_known(&context);
	dpu_checkpoint_free(&context);

	assert_ok(dpu_checkpoint_save(dpu, INTERNAL, &context));
	assert_known(&context);
	dpu_checkpoint_free(&context);
}

LIBRARY_TEST(a_program_sees_the_state_that_was_restored_on_another_dpu)
{
	struct dpu_set_t set = take_dpus(2, NULL), other = nth_dpu(set, 1);
	struct dpu_context_t context = known_context(nth_dpu(set, 0), INTERNAL);
	u64 out[24];

	load_text(other, KNOWN_STATE);
	for (u32 thread = 0; thread < context.info.nr_threads; thread++)
		context.scheduling[thread] = context.nr_of_running_threads++;
	context.atomic_register[6] = false;
	assert_ok(dpu_checkpoint_restore(other, INTERNAL, &context));
	assert_ok(dpu_sync(set));

	assert_ok(dpu_copy_from(other, "out", 0, out, sizeof(out)));
	for (u64 thread = 0; thread < context.info.nr_threads; thread++)
		assert_int_equal(out[thread],
				 (u64)(thread != 3) << 40 | (thread & 1) << 32 | thread << 8 | 23);
	dpu_checkpoint_free(&context);
}

LIBRARY_TEST(a_run_moves_to_another_dpu_as_bytes)
{
	const dpu_checkpoint_flags_t flags = INTERNAL | DPU_CHECKPOINT_IRAM | DPU_CHECKPOINT_WRAM;
	struct dpu_set_t set = take_dpus(2, NULL), from = nth_dpu(set, 0), to = nth_dpu(set, 1);
	struct dpu_context_t context;
	bool running, fault;
	u8 *bytes = NULL;
	u32 size, out;

	load_text(
		from,
		".section .dpu_host; go: .long 0; ready: .long 0; out: .long 40\n"
		".text; jnz id, 1f; boot id, 5; stop; 1: move r9, 2; sw zero, ready, 1\n"
		"2: lw r0, zero, go; jz r0, 2b; lw r0, zero, out; add r0, r0, r9; sw zero, out, r0; stop\n");
	assert_ok(dpu_launch(from, DPU_ASYNCHRONOUS));
	wait_for(from, "ready");
	assert_ok(dpu_checkpoint_save(from, flags, &context));
	assert_int_not_equal(context.scheduling[5], 0xff);
	assert_ok(dpu_poll_dpu(from.dpu, &running, &fault));
	assert_false(running || fault);
	assert_ok(dpu_sync(set));

	assert_ok(dpu_checkpoint_serialize(&context, &bytes, &size));
	assert_int_equal(size, dpu_checkpoint_get_serialized_context_size(&context));
	dpu_checkpoint_free(&context);
	assert_ok(dpu_checkpoint_deserialize(bytes, size, &context));
	free(bytes);

	context.wram[0] = 1;
	assert_ok(dpu_checkpoint_restore(to, flags, &context));
	dpu_checkpoint_free(&context);
	assert_ok(dpu_sync(set));
	assert_ok(dpu_copy_from_wram_for_dpu(to.dpu, &out, 2, 1));
	assert_int_equal(out, 42);
}

LIBRARY_TEST(mram_is_saved_and_restored_to_its_last_byte)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	const u32 last = (64 << 20) - 8;
	struct dpu_context_t context;
	u8 found[8];

	if (!is_simulated(set))
		skip_because("a whole MRAM, twice, takes an emulated CPU most of a minute");
	assert_ok(dpu_copy_to_mram(dpu.dpu, last, (const u8 *)"the end", 8));
	assert_ok(dpu_checkpoint_save(dpu, DPU_CHECKPOINT_MRAM, &context));
	assert_ok(dpu_copy_to_mram(dpu.dpu, last, (const u8 *)"changed", 8));
	assert_ok(dpu_checkpoint_restore(dpu, DPU_CHECKPOINT_MRAM, &context));
	dpu_checkpoint_free(&context);
	assert_ok(dpu_copy_from_mram(dpu.dpu, found, last, 8));
	assert_string_equal((char *)found, "the end");
}

LIBRARY_TEST(a_busy_mram_is_refused_before_the_dpu_is_stopped)
{
	struct dpu_set_t set = take_dpus(2, NULL), dpu = nth_dpu(set, 0);
	struct dpu_context_t context;
	bool running, fault;

	load_text(set, "jump .\n");
	assert_ok(dpu_boot_rank(set.list.ranks[0]));
	assert_fails(dpu_checkpoint_save(dpu, DPU_CHECKPOINT_ALL, &context), DPU_ERR_MRAM_BUSY,
		     "MRAM");
	assert_ok(dpu_poll_dpu(dpu.dpu, &running, &fault));
	assert_true(running);
	assert_ok(dpu_reset_rank(set.list.ranks[0]));
}

LIBRARY_TEST(a_fault_is_part_of_a_checkpoint)
{
	struct dpu_set_t set = take_dpus(2, NULL), from = nth_dpu(set, 0), to = nth_dpu(set, 1);
	struct dpu_inspect_state seen = { .size = sizeof(seen) };
	struct dpu_context_t context;

	load_text(set, ".globl main; main: jnz id, 1f; boot id, 4; stop; 1: fault 77\n");
	assert_int_equal(dpu_launch(from, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	assert_ok(dpu_checkpoint_save(from, INTERNAL, &context));
	assert_true(context.bkp_fault && !context.dma_fault && !context.mem_fault);
	assert_int_equal(context.bkp_fault_thread_index, 4);
	assert_int_equal(context.bkp_fault_id, 77);
	assert_int_equal(context.pcs[4], 3);

	assert_ok(dpu_checkpoint_restore(to, INTERNAL, &context));
	dpu_checkpoint_free(&context);
	assert_ok(dpu_inspect_get_state(to, &seen));
	assert_contains(seen.explanation, "tasklet 4: fault 77 at main+3");
}

LIBRARY_TEST(a_checkpoint_needs_one_dpu_and_a_sound_context)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	struct dpu_context_t context;
	u8 room[16], *bytes = room;
	u32 size = sizeof(room);

	assert_fails(dpu_checkpoint_save(set, INTERNAL, &context), DPU_ERR_INVALID_DPU_SET,
		     "single");
	assert_ok(dpu_checkpoint_save(dpu, INTERNAL, &context));
	assert_fails(dpu_checkpoint_restore(set, INTERNAL, &context), DPU_ERR_INVALID_DPU_SET,
		     "single");
	assert_fails(dpu_checkpoint_restore(dpu, DPU_CHECKPOINT_WRAM, &context),
		     DPU_ERR_INVALID_BUFFER_SIZE, "WRAM");
	assert_fails(dpu_checkpoint_serialize(&context, &bytes, &size), DPU_ERR_INVALID_BUFFER_SIZE,
		     "has 16");

	context.scheduling[1] = 3;
	context.nr_of_running_threads = 1;
	assert_fails(dpu_checkpoint_restore(dpu, INTERNAL, &context), DPU_ERR_INVALID_BUFFER_SIZE,
		     "tasklets");
	dpu_checkpoint_free(&context);
}
