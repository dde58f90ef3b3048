// SPDX-License-Identifier: MIT
/* Seeded damage to each kind of input. A crash, a hang or a sanitizer's report fails the test. */
#include <dpu_log_internals.h>

#include "selftests/programs/support.h"

/* Returns a copy of exactly *@size bytes, so that a sanitizer sees a read past them. */
static u8 *mutate(u64 *seed, const void *original, size_t *size)
{
	static const u32 edges[] = { 0,		 1,	     0xff,	 0xffff,
				     0x10000,	 MRAM_BASE,  0x7fffffff, IRAM_BASE,
				     0xa0000000, 0xfffffff8, U32_MAX };
	u8 *bytes;

	if (!random_below(seed, 16))
		*size = 1 + random_below(seed, *size);
	bytes = memcpy(malloc(*size), original, *size);

	for (u64 changes = 1 + random_below(seed, 4); changes; changes--) {
		/* Headers come first, and deserve more than their share. */
		size_t at = random_below(seed,
					 random_below(seed, 4) ? *size : min_t(size_t, *size, 128));
		u32 edge = edges[random_below(seed, ARRAY_SIZE(edges))];

		switch (random_below(seed, 3)) {
		case 0:
			bytes[at] ^= BIT(random_below(seed, 8));
			break;
		case 1:
			bytes[at] = bytes[random_below(seed, *size)];
			break;
		default:
			at &= ~3;
			memcpy(bytes + at, &edge, min_t(size_t, sizeof(edge), *size - at));
		}
	}
	return bytes;
}

/* Mutation that always, or never, spoils the input would show little. */
static void assert_both_outcomes(u32 accepted, u32 rounds)
{
	assert_in_range(accepted, rounds / 20, rounds - rounds / 20);
}

LIBRARY_TEST(damaged_executables_load_or_are_refused)
{
	enum {
		ROUNDS = 3000
	};
	struct dpu_set_t set = take_dpus(1, "simCheck=true"), dpu = nth_dpu(set, 0);
	struct executable *file = assemble(
		set,
		".data; __stdout_buffer_state: .long 8, 0; __sys_thread_stack_table_ptr: .quad 0\n"
		".section .dpu_host; CLOCKS_PER_SEC: .long 0\n"
		".section .mram; __stdout_buffer: .ascii \"%d\\0\\1\\0\\0\\0\\0\"\n"
		".text; .globl main, mcount; main: call r23, mcount; stop; mcount: jump r23\n");
	FILE *sink = fopen("/dev/null", "w");
	u64 seed = test_seed();
	u32 accepted = 0, offset;
	struct dpu_inspect_line line;

	for (int round = 0; round < ROUNDS; round++) {
		size_t size = file->size;
		u8 *bytes = mutate(&seed, file->bytes, &size);
		struct dpu_program_t *before = dpu_get_program(dpu.dpu), *program;
		dpu_error_t error = dpu_load_from_memory(dpu, bytes, size, &program);

		free(bytes);
		assert_int_not_equal(error, DPU_ERR_SYSTEM);
		assert_ptr_equal(dpu_get_program(dpu.dpu), error ? before : program);
		if (error)
			continue;
		accepted++;
		assert_int_not_equal(dpu_log_read(dpu, sink), DPU_ERR_SYSTEM);
		assert_in_range(strlen(dpu_inspect_function(program, 2, &offset)), 1, size);
		assert_in_range(offset, 0, 2);
		if (dpu_inspect_lines(program, 2, &line, 1))
			assert_in_range(strlen(line.file) + strlen(line.directory), 0, 3 * size);
	}
	fclose(sink);
	assert_both_outcomes(accepted, ROUNDS);
}

TEST(damaged_logs_give_bounded_text)
{
	enum {
		ROUNDS = 20000,
		MAX_CONVERSION = 20000
	};
	static const char log[] =
		"%s%-08.3lx%c%12.4f%s\0text\0\1\2\3\4\5\6\7\10c\0\0\0\0\0\0\xf8\x3f\n\0\0\0"
		"%b%p%lld%9s%g\0aaaabbbbccccccccn*$9\0dddddddd\0";
	u64 seed = test_seed();
	u32 accepted = 0;

	for (int round = 0; round < ROUNDS; round++) {
		size_t size = sizeof(log), length;
		u8 *bytes = mutate(&seed, log, &size);
		char *text;
		FILE *stream = open_memstream(&text, &length);
		dpu_error_t error = dpulog_read_and_display_contents_of(bytes, size,
									dpulog_c_print_fct, stream);

		fclose(stream);
		free(text);
		free(bytes);
		assert_true(!error || error == DPU_ERR_LOG_FORMAT);
		assert_in_range(length, 0, size / 8 * MAX_CONVERSION + size);
		accepted += !error;
	}
	assert_both_outcomes(accepted, ROUNDS);
}

LIBRARY_TEST(damaged_checkpoints_restore_or_are_refused)
{
	enum {
		ROUNDS = 4000,
		RESTORE_EVERY = 40
	};
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	u64 seed = test_seed();
	struct dpu_context_t context;
	u32 original_size, accepted = 0;
	u8 *original = NULL;

	assert_ok(dpu_checkpoint_save(dpu, DPU_CHECKPOINT_INTERNAL, &context));
	assert_ok(dpu_checkpoint_serialize(&context, &original, &original_size));
	dpu_checkpoint_free(&context);

	for (int round = 0; round < ROUNDS; round++) {
		size_t size = original_size;
		u8 *bytes = mutate(&seed, original, &size);
		dpu_error_t error = dpu_checkpoint_deserialize(bytes, size, &context);

		free(bytes);
		if (!error)
			assert_int_equal(dpu_checkpoint_get_serialized_context_size(&context),
					 size);
		if (!error && (++accepted % RESTORE_EVERY == 0 || context.nr_of_running_threads))
			error = dpu_checkpoint_restore(dpu, DPU_CHECKPOINT_INTERNAL, &context);
		assert_true(!error || error == DPU_ERR_INVALID_BUFFER_SIZE);
		dpu_checkpoint_free(&context);
	}
	free(original);
	assert_both_outcomes(accepted, ROUNDS);
}
