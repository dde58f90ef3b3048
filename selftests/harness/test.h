/* SPDX-License-Identifier: MIT */
/* Host tests use cmocka. A test program takes one optional argument: a pattern of tests to run. */
#ifndef DPU_SELFTESTS_TEST_H
#define DPU_SELFTESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

void test_register(const struct CMUnitTest *test);

/* Defines a test and adds it to the program. Its body sees the fixture as *state. */
#define TEST_WITH(name, setup, teardown)                                                    \
	static void name(void **state);                                                     \
	__attribute__((constructor)) static void register_##name(void)                      \
	{                                                                                   \
		const struct CMUnitTest test = cmocka_unit_test_setup_teardown(name, setup, \
									       teardown);   \
		test_register(&test);                                                       \
	}                                                                                   \
	static void name(void **state __attribute__((unused)))

#define TEST(name) TEST_WITH(name, NULL, NULL)

#define skip_because(reason)                       \
	do {                                       \
		print_message("# %s\n", (reason)); \
		skip();                            \
	} while (0)

/* Seeded randomness. Each test starts from the same state, which TEST_SEED changes. */
uint64_t test_seed(void);
uint64_t random_u64(uint64_t *generator);
uint64_t random_below(uint64_t *generator, uint64_t limit);
void random_fill(uint64_t *generator, void *buffer, size_t size);

#endif
