// SPDX-License-Identifier: MIT
/* The one parser of the tools' sizes and integers. */
/* checkpatch-ignore: FUNCTION_ARGUMENTS, as it takes parse_signed for a type. */
#include "selftests/harness/test.h"
#include "tools/lib/number.h"

TEST(sizes_are_read_as_people_write_them)
{
	static const struct {
		const char *text;
		u64 size;
	} good[] = {
		{ "0", 0 },	      { "010", 10 }, { " 4k\r\n", 4096 }, { "64 MiB", 64 << 20 },
		{ "2KB", 2048 },      { "8 b", 8 },  { "0X1b", 27 },	  { "0x10K", 16384 },
		{ "5G", 5ULL << 30 },
	};
	static const char *const bad[] = { "",	   "K",	  "-1",		  "+1",
					   "1.5K", "1KK", "1 2",	  "1iB",
					   "0x",   "1T",  "17179869184G", "18446744073709551616" };
	u64 size;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(parse_size(good[i].text, &size));
		assert_int_equal(size, good[i].size);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		if (parse_size(bad[i], &size))
			fail_msg("'%s' is taken for a size", bad[i]);
}

TEST(integers_keep_to_their_range)
{
	u64 number;
	s64 value;

	assert_true(parse_unsigned("18446744073709551615 ", &number) && number == U64_MAX);
	assert_false(parse_unsigned("4K", &number) || parse_unsigned("-0", &number));
	assert_true(parse_signed("-0x8000000000000000", &value) && value == INT64_MIN);
	assert_true(parse_signed(" +7", &value) && value == 7);
	assert_false(parse_signed("0x8000000000000000", &value) || parse_signed("--1", &value));
	assert_string_equal(scan_unsigned(" 12->", &number), "->");
	assert_int_equal(number, 12);
}

TEST(a_printed_size_reads_back)
{
	u64 seed = test_seed();

	for (int round = 0; round < 1000; round++) {
		u64 size = random_below(&seed, 5000) << random_below(&seed, 50), again;
		char text[32];
		FILE *stream = fmemopen(text, sizeof(text), "w");

		print_size(stream, size);
		fclose(stream);
		assert_true(parse_size(text, &again));
		assert_int_equal(again, size);
	}
}
