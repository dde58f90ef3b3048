// SPDX-License-Identifier: MIT
/* What tasklets know of themselves and of the chip, and the instructions that they can name. */
#include <built_ins.h>
#include <dpu_characteristics.h>
#include <dpuconst.h>
#include <dpufault.h>
#include <dpuruntime.h>
#include <errno.h>
#include <macro_utils.h>
#include <stdlib.h>
#include <string.h>
#include <sysdef.h>

#include "test.h"

#define ONE_MORE(thread) 1 +

#ifdef __dpu_v1B__
static_assert(DPU_NR_THREADS == 16 && DPU_NR_ATOMIC_BITS == 64, "v1B");
#else
static_assert(DPU_NR_THREADS == 24 && DPU_NR_ATOMIC_BITS == 256, "v1A");
#endif
static_assert((__FOR_EACH_THREAD(ONE_MORE) 0) == __DPU_NUMBER_OF_THREADS, "each thread once");
static_assert(1 << __DPU_MRAM_SIZE_LOG2 == 64 << 20, "the size of MRAM");
static_assert(__FAULT_ASSERT_FAILED__ == 3, "the host knows this code");

static uint32_t visits[NR_TASKLETS], baton;

static __noinline int free_words_below_a_buffer(void)
{
	volatile uint32_t buffer[32];
	int words;

	buffer[me()] = 0;
	words = check_stack();
	return words + buffer[me()];
}

static void stacks(void)
{
	thread_stack_t stack = __SP_TABLE__[me()];
	int words = check_stack();

	assert(stack.stack_size == 1024);
	assert((uintptr_t)&words - stack.stack_ptr < stack.stack_size);
	assert(words > 128 && words <= 256);
	assert(words - free_words_below_a_buffer() >= 32);
	assert(me() == 0 || __SP_TABLE__[me() - 1].stack_ptr + 1024 == stack.stack_ptr);
	assert(stack.stack_ptr + stack.stack_size <= __HEAP_POINTER);
}

static void instructions(void)
{
	uint32_t value = 0x11228344 + me(), result;
	uint64_t pair;

	__builtin_mul_ul_ul_rrr(result, value, 3);
	assert(result == 3 * (0x44 + me()));
	__builtin_mul_sh_sl_rrr(result, value, 2);
	assert((int32_t)result == 2 * -0x7d);
	__builtin_lsl_add_rrri(result, 5, me(), "4");
	assert(result == 5 + 16 * me());
	__builtin_lw_erri("!big", result, &value, "0");
	assert(result == (0x44832211 + (me() << 24)));
	__builtin_sub_rrrc(result, me(), 1, "ltu");
	assert(result == (me() == 0));
	__builtin_extsh_s_rr(pair, value);
	assert(pair == 0xffffffffffff8344 + me());
	assert(count_leading_zeros(value) == 3 && count_population(0xf0f0 << me() % 16) == 8);
}

/* Those that the host's C library lacks, or words differently. */
static void texts(void)
{
	char odd[] = "aB-cD", even[] = "ab", empty[] = "";

	assert(!strcmp(strlwr(odd), "ab-cd") && !strcmp(strupr(odd), "AB-CD"));
	assert(!strcmp(strrev(odd), "DC-BA") && !strcmp(strrev(even), "ba") && !*strrev(empty));
	assert(!strcmp(strerror(EINVAL), "Invalid argument"));
	assert(!strcmp(__STR(__CONCAT(DPU_NR_WORK_REGS, 0)), "240"));
	assert(!getenv("PATH"));
}

/* Each wakes the next by hand. */
static void relay(void)
{
	if (me() > 0)
		__stop();
	assert(baton++ == me());
	if (me() < NR_TASKLETS - 1)
		__resume(me(), "1");
}

int main(void)
{
	sysname_t self = me();

	texts();
	visits[self]++;
	meet();
	for (uint32_t other = 0; other < NR_TASKLETS; other++)
		assert(visits[other] == 1);
	stacks();
	instructions();
	meet();
	relay();
	exit(finish());
}
