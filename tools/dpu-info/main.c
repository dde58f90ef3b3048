// SPDX-License-Identifier: MIT
#include <getopt.h>
#include <strings.h>

#include "tools/dpu-info/info.h"
#include "tools/lib/number.h"
#include "tools/lib/output.h"

#define EXIT_USAGE 2
#define DEFAULT_MRAM (1 << 20)

static const char usage[] =
	"Usage: dpu-info [OPTION]...\n"
	"Show the ranks of this machine, their limits, and the profile in effect.\n"
	"\n"
	"  -p, --profile KEY=VALUE,...  show what a program with this profile would find\n"
	"      --json            print one JSON object\n"
	"      --check           test the memories and the execution of each free rank\n"
	"      --mram SIZE|all   the MRAM that is tested on each DPU: 64K to 64M (default 1M)\n"
	"      --report          print all that a bug report needs, and test in each mode\n"
	"  -h, --help            show this text\n"
	"      --version         show the version\n"
	"\n"
	"Exit status: 0 success, 1 error or failed test, 2 bad usage.\n";

static u32 parse_mram(const char *text)
{
	char word[5], extra;
	u64 bytes;

	if (sscanf(text, " %4s %c", word, &extra) == 1 && !strcasecmp(word, "all"))
		return DPU_MRAM_SIZE;
	if (!parse_size(text, &bytes) || !bytes || bytes > DPU_MRAM_SIZE ||
	    bytes % (NR_STRIPES * BLOCK_SIZE))
		errx(EXIT_USAGE, "--mram needs all, or a multiple of 64K up to 64M, not '%s'",
		     text);
	return bytes;
}

static void take_option(int option, struct options *options)
{
	switch (option) {
	case 'p':
		if (options->profile)
			errx(EXIT_USAGE, "give --profile once, with commas between its keys");
		options->profile = optarg;
		break;
	case 'J':
		options->json = true;
		break;
	case 'R':
		options->report = true;
		options->check = true;
		break;
	case 'C':
		options->check = true;
		break;
	case 'M':
		options->mram = parse_mram(optarg);
		break;
	case 'h':
	case 'V':
		fputs(option == 'h' ? usage : "dpu-info " DPU_STACK_VERSION "\n", stdout);
		exit(EXIT_SUCCESS);
	default:
		errx(EXIT_USAGE, "see dpu-info --help");
	}
}

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "profile", required_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'J' },
		{ "check", no_argument, NULL, 'C' },
		{ "mram", required_argument, NULL, 'M' },
		{ "report", no_argument, NULL, 'R' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	struct options options = {};
	int option;

	while ((option = getopt_long(argc, argv, "p:h", known, NULL)) != -1)
		take_option(option, &options);
	if (optind != argc)
		errx(EXIT_USAGE, "unexpected argument '%s'; see dpu-info --help", argv[optind]);
	if (options.mram && !options.check)
		errx(EXIT_USAGE, "--mram needs --check or --report");
	options.mram = options.mram ?: DEFAULT_MRAM;
	return options;
}

void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		err(EXIT_FAILURE, NULL);
	return memory;
}

static bool succeeded(const json_t *facts)
{
	const json_t *check = json_object_get(facts, "check");

	return json_array_size(json_object_get(facts, "ranks")) &&
	       (!check || json_is_true(json_object_get(check, "passed")));
}

int main(int argc, char **argv)
{
	const struct options options = parse_options(argc, argv);
	/* The kernel's log comes last, to hold what the test has caused. */
	const struct {
		bool wanted;
		void (*gather)(json_t *facts, const struct options *options);
		void (*print)(const json_t *facts);
	} parts[] = {
		{ true, gather_ranks, print_ranks },
		{ options.report, gather_system, print_system },
		{ options.check, gather_check, print_check },
		{ options.report, gather_kernel_log, print_kernel_log },
	};
	json_t *facts;
	bool success;

	output_end_on_closed_pipe();
	json_set_alloc_funcs(allocate, free);
	facts = json_object();
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parts[i].wanted)
			continue;
		parts[i].gather(facts, &options);
		if (!options.json)
			parts[i].print(facts);
		/* Untried hardware may hang the machine in the next part. */
		fflush(stdout);
	}
	if (options.json) {
		json_dumpf(facts, stdout, JSON_INDENT(2));
		putchar('\n');
	}
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	success = succeeded(facts);
	json_decref(facts);
	return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
