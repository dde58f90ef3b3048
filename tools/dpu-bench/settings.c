// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/settings.h"

#include <ctype.h>
#include <getopt.h>

#define FLAG_SIZE 32

struct settings settings;

/* @number, @min, @max and @multiple serve the parsers of numbers. An empty text is no value. */
struct setting {
	const char *name;
	const char *fallback;
	const char *help;
	void (*parse)(const struct setting *setting, const char *text);
	long *number;
	long min, max, multiple;
};

static void parse_number(const struct setting *setting, const char *text)
{
	s64 value;

	if (!parse_signed(text, &value) || value < setting->min || value > setting->max)
		errx(EXIT_USAGE, "%s is '%s', but must be a whole number from %ld to %ld",
		     setting->name, text, setting->min, setting->max);
	*setting->number = value;
}

static void parse_iterations(const struct setting *setting, const char *text)
{
	parse_number(setting, text);
	if (!*setting->number)
		errx(EXIT_USAGE,
		     "%s is 0, but must be 1 to %ld iterations, or -1 to %ld for seconds",
		     setting->name, setting->max, setting->min);
}

static void parse_bytes(const struct setting *setting, const char *text)
{
	u64 size;

	if (!parse_size(text, &size) || size < (u64)setting->min || size > (u64)setting->max)
		errx(EXIT_USAGE, "%s is '%s', but must be from %ld to %ld bytes", setting->name,
		     text, setting->min, setting->max);
	if (size % setting->multiple)
		errx(EXIT_USAGE, "%s is '%s', but must be a multiple of %ld from %ld to %ld",
		     setting->name, text, setting->multiple, setting->min, setting->max);
	*setting->number = size;
}

static void parse_switch(const struct setting *setting, const char *text)
{
	static const char *const words[] = { "0", "1", "false", "true", "no", "yes", "off", "on" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*setting->number = i % 2;
			return;
		}
	}
	errx(EXIT_USAGE, "%s is '%s', but must be 0 or 1", setting->name, text);
}

static void parse_pattern(const struct setting *setting, const char *text)
{
	const char *digits = strncasecmp(text, "0x", 2) ? text : text + 2;
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	if (digits[length] || !length || length % 2 || length > 2 * MAX_PATTERN_SIZE)
		errx(EXIT_USAGE, "%s is '%s', but must be an even number of hex digits, 2 to %d",
		     setting->name, text, 2 * MAX_PATTERN_SIZE);
	for (; *digits; digits += 2) {
		const char pair[] = { digits[0], digits[1], '\0' };

		settings.pattern[settings.pattern_size++] = strtoul(pair, NULL, 16);
	}
}

static void parse_percentages(const struct setting *setting, const char *text)
{
	unsigned int count = 0, sum = 0;
	const char *rest = text;

	while (count < NR_LINE_KINDS) {
		u64 percentage;
		const char *end = scan_unsigned(rest, &percentage);

		if (!end || percentage > 100)
			break;
		settings.percentages[count] = percentage;
		sum += settings.percentages[count++];
		rest = end + strspn(end, "%, \t");
	}
	if (*rest || count != NR_LINE_KINDS || sum != 100)
		errx(EXIT_USAGE, "%s is '%s', but must be five percentages that add up to 100",
		     setting->name, text);
	if (settings.pattern_size)
		errx(EXIT_USAGE, "FILL_PATTERN and FILL_COMPRESS cannot both be set");
}

static void parse_path(const struct setting *setting __attribute__((unused)), const char *text)
{
	settings.dump_path = text;
}

#define NUMBER(parser, member, low, high) parser, &settings.member, low, high, 1
#define SWITCH(member) NUMBER(parse_switch, member, 0, 1)
#define TEXT(parser) parser, NULL, 0, 0, 1

static const struct setting table[] = {
	{ "NUM_ITERATIONS", "10", "timed iterations, or seconds if negative",
	  NUMBER(parse_iterations, iterations, -3600, 100000) },
	{ "NUM_SUBITERATIONS", "1", "repeats in an iteration; 0 is until Ctrl-C",
	  NUMBER(parse_number, subiterations, 0, 1000000000) },
	{ "NUM_WARMUPS", "3", "untimed iterations", NUMBER(parse_number, warmups, 0, 100000) },
	{ "SHOW_ITERATIONS", "0", "a row for each iteration", SWITCH(show_iterations) },
	{ "SHOW_BORDERS", "1", "borders in tables", SWITCH(show_borders) },
	{ "HIDE_ENV", "0", "leave out this list", SWITCH(hide_env) },
	{ "OUTPUT_TO_CSV", "0", "only CSV on standard output", SWITCH(csv) },
	{ "SAMPLING_FACTOR", "1", "sizes for each doubling in a sweep",
	  NUMBER(parse_number, sampling_factor, 1, 64) },
	{ "USE_INTERACTIVE", "0", "wait for Enter around the timed loop", SWITCH(interactive) },
	{ "ALWAYS_VALIDATE", "0", "check after every iteration", SWITCH(always_validate) },
	{ "VALIDATE_SOURCE", "0", "check the source once it is filled", SWITCH(validate_source) },
	{ "VALIDATE_DIRECT", "0", "check MRAM by a checksum on the DPUs", SWITCH(validate_direct) },
	{ "FILL_PATTERN", "", "source bytes, in hex", TEXT(parse_pattern) },
	{ "FILL_COMPRESS", "", "five percentages: kinds of 64-byte line", TEXT(parse_percentages) },
	{ "BYTE_OFFSET", "0", "offset of host buffers, a multiple of 4", parse_bytes,
	  &settings.byte_offset, 0, 1 << 20, 4 },
	{ "BLOCK_BYTES", "256", "size of a scatter-gather block",
	  NUMBER(parse_bytes, block_bytes, 1, 64 << 20) },
	{ "TB_VERBOSE", "0", "more detail, on standard error", SWITCH(verbose) },
	{ "TB_PAUSE", "0", "wait for a debugger", SWITCH(pause) },
	{ "TB_DUMP_CFG_FILE", "", "write the tests that ran to this file", TEXT(parse_path) },
};

#define NR_SETTINGS ARRAY_SIZE(table)

static const char *values[NR_SETTINGS];

static const char *flag_of(size_t index)
{
	static char flags[NR_SETTINGS][FLAG_SIZE];
	char *flag = flags[index];

	for (const char *name = table[index].name; *name; name++)
		*flag++ = *name == '_' ? '-' : tolower((u8)*name);
	return flags[index];
}

static void set_value(size_t index, const char *text)
{
	char *copy;

	if (!text)
		return;
	while (isspace((u8)*text))
		text++;
	copy = memcpy(allocate(strlen(text) + 1, 1), text, strlen(text));
	for (size_t end = strlen(copy); end && isspace((u8)copy[end - 1]); end--)
		copy[end - 1] = '\0';
	free((void *)values[index]);
	values[index] = copy;
}

static const char *value_of(size_t index)
{
	return values[index] && *values[index] ? values[index] : table[index].fallback;
}

int read_settings(int argc, char **argv)
{
	struct option options[NR_SETTINGS + 3] = {
		[NR_SETTINGS] = { "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
	};
	int option;

	for (size_t i = 0; i < NR_SETTINGS; i++) {
		options[i].name = flag_of(i);
		options[i].has_arg = table[i].parse == parse_switch ? optional_argument :
								      required_argument;
		options[i].val = i;
		set_value(i, getenv(table[i].name));
	}
	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == '?')
			errx(EXIT_USAGE, "--help lists the flags");
		if (option == 'h')
			settings.help = true;
		else if (option == 'V')
			settings.version = true;
		else
			set_value(option, optarg ?: "1");
	}
	for (size_t i = 0; i < NR_SETTINGS; i++)
		if (*value_of(i))
			table[i].parse(&table[i], value_of(i));
	return optind;
}

void print_settings(void)
{
	for (size_t i = 0; i < NR_SETTINGS; i++)
		printf("%-17s = %-8s %s\n", table[i].name, value_of(i), table[i].help);
}

void print_settings_help(void)
{
	for (size_t i = 0; i < NR_SETTINGS; i++)
		printf("  --%-18s %-4s %s\n", flag_of(i), table[i].fallback, table[i].help);
}
