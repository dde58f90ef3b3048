// SPDX-License-Identifier: MIT
/* The conversions of a log, from records that are spelt out byte by byte. */
#include <dpu_log_internals.h>

#include "selftests/programs/support.h"

#define RECORD(bytes) bytes, sizeof(bytes) - 1
#define MINUS_TWO "\xfe\xff\xff\xff"
#define TEN "\x0a\0\0\0"
#define ONE_AND_A_HALF "\0\0\0\0\0\0\xf8\x3f"

struct example {
	const char *bytes;
	size_t size;
	const char *text;
};

static void assert_formats(const struct example *examples, size_t count, dpu_error_t error)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		/* Of just that size, so that a sanitizer sees a read past it. */
		char *bytes = memcpy(malloc(example->size), example->bytes, example->size);
		char text[1024] = "";
		FILE *stream = fmemopen(text, sizeof(text), "w");

		assert_int_equal(dpulog_read_and_display_contents_of(bytes, example->size,
								     dpulog_c_print_fct, stream),
				 error);
		fclose(stream);
		free(bytes);
		assert_string_equal(text, example->text);
	}
}

TEST(each_conversion_takes_its_own_bytes)
{
	static const struct example examples[] = {
		{ RECORD("%s%02x%s\0n=\0" TEN "\n\0\0\0\0\0\0\0"), "n=0a\n" },
		{ RECORD("%d%i%u\0" MINUS_TWO MINUS_TWO MINUS_TWO), "-2-24294967294" },
		{ RECORD("%x%X%o%#x\0" TEN TEN TEN TEN), "aA120xa" },
		{ RECORD("%ld%lld\0" MINUS_TWO "\xff\xff\xff\xff" MINUS_TWO "\0\0\0\0"),
		  "-24294967294" },
		{ RECORD("%lu%lx\0" TEN "\1\0\0\0" TEN TEN), "4294967306a0000000a" },
		{ RECORD("%+5d%-4d% .3d\0" TEN TEN TEN), "  +1010   010" },
		{ RECORD("%c%3c%.2s%4s\0%btext\0ab\0"), "%  bte  ab" },
		{ RECORD("%f%.1e%.2E\0" ONE_AND_A_HALF ONE_AND_A_HALF ONE_AND_A_HALF),
		  "1.5000001.5e+001.50E+00" },
		{ RECORD("%g%G%.0lf%d\0" ONE_AND_A_HALF ONE_AND_A_HALF ONE_AND_A_HALF TEN),
		  "1.51.5210" },
		{ RECORD("%p%d\0" MINUS_TWO TEN), "0xfffffffe10" },
		{ RECORD("%b\0" TEN), "01010000000000000000000000000000" },
		{ RECORD("%s\0"
			 "100%d\0"
			 "\0\0\0\0%d\0" TEN),
		  "100%d10" },
		{ RECORD("\0\0\0\0"), "" },
	};

	assert_formats(examples, ARRAY_SIZE(examples), DPU_OK);
}

TEST(what_printf_must_not_see_is_printed_as_it_stands)
{
	static const struct example examples[] = {
		{ RECORD("%n%d\0" MINUS_TWO TEN), "%n10" },
		{ RECORD("%ln%d\0" MINUS_TWO MINUS_TWO TEN), "%ln10" },
		{ RECORD("%h%m%S%a\0" TEN TEN TEN TEN), "%h%m%S%a" },
		{ RECORD("%*d%.*s%2$d%d\0" TEN "x\0" TEN TEN), "%*d%.*s%2$d10" },
		{ RECORD("%2147483647d%.99999f\0" TEN ONE_AND_A_HALF), "%2147483647d%.99999f" },
		{ RECORD("%---------d\0" TEN), "%---------d" },
		{ RECORD("%ls%lc\0narrow\0!"), "narrow!" },
	};

	assert_formats(examples, ARRAY_SIZE(examples), DPU_OK);
}

TEST(a_damaged_record_ends_the_text)
{
	static const struct example examples[] = {
		{ RECORD("%d\0" TEN "%d"), "10" }, { RECORD("%d%d\0" TEN "\0\0\0"), "10" },
		{ RECORD("%s\0no end"), "" },	   { RECORD("%c\0"), "" },
		{ RECORD("%f\0" TEN), "" },	   { RECORD("%5\0" TEN), "" },
		{ RECORD("%%d\0" TEN), "" },	   { RECORD("%d and\0" TEN), "10" },
	};

	assert_formats(examples, ARRAY_SIZE(examples), DPU_ERR_LOG_FORMAT);
}

TEST(a_record_may_have_hundreds_of_conversions)
{
	enum {
		COUNT = 500
	};
	char bytes[3 * COUNT + 1], text[COUNT + 1] = {};

	for (int i = 0; i < COUNT; i++) {
		memcpy(&bytes[2 * i], "%c", sizeof("%c"));
		text[i] = 'a' + i % 26;
	}
	memcpy(&bytes[2 * COUNT + 1], text, COUNT);
	assert_formats(&(struct example){ bytes, sizeof(bytes), text }, 1, DPU_OK);
}
