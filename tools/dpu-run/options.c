// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <strings.h>

#include "tools/dpu-run/run.h"
#include "tools/lib/number.h"

static const char usage[] =
	"Usage: dpu-run [OPTION]... PROGRAM\n"
	"Run a DPU executable with no host program. Print each DPU's log, and what main returned.\n"
	"\n"
	"  -n, --dpus N|all           run on this many DPUs (default 1)\n"
	"  -p, --profile KEY=VALUE,...\n"
	"                             allocate the DPUs with this profile\n"
	"  -s, --set VARIABLE=VALUE   store a number, or a comma-separated list of 32-bit numbers\n"
	"  -s, --set VARIABLE=@FILE   store the bytes of FILE\n"
	"  -g, --get VARIABLE[:BYTES][=FILE]\n"
	"                             after the run, print a global variable or save it in FILE\n"
	"  -t, --timeout SECONDS      stop a run that takes longer, and show where its tasklets are\n"
	"  -q, --quiet                do not print what main returned\n"
	"  -h, --help                 show this text\n"
	"      --version              show the version\n"
	"On the simulator only:\n"
	"  -b, --break FUNCTION|FILE:LINE\n"
	"                             show a tasklet's registers each time that it gets there\n"
	"      --check                look for silent bugs, as simCheck=true does\n"
	"      --stats                count instructions, cycles and DMA, and list the hot functions\n"
	"      --trace                print each instruction as it runs\n"
	"\n"
	"Exit status: 0 success, 1 error, 2 bad usage, 3 fault, 4 silent bug, 124 timeout.\n";

char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = 0;
	while (isspace((u8)*text))
		text++;
	return text;
}

static u32 parse_count(const char *text)
{
	u64 count;

	if (!parse_unsigned(text, &count) || !count || count > INT32_MAX)
		errx(EXIT_USAGE, "--dpus needs a whole number above 0, not '%s'", text);
	return count;
}

static u32 parse_limit(const char *text)
{
	u64 size;

	if (!parse_size(text, &size) || !size || size > INT32_MAX)
		errx(EXIT_USAGE, "the size in --get needs a whole number above 0, not '%s'", text);
	return size;
}

static double parse_seconds(char *text)
{
	char *end;
	double seconds = strtod(trim(text), &end);

	if ((*end && strcasecmp(end, "s")) || !isfinite(seconds) || seconds <= 0)
		errx(EXIT_USAGE, "--timeout needs a number of seconds above 0, not '%s'", text);
	return seconds;
}

static struct move parse_move(char *text, bool get)
{
	char *name = strsep(&text, "=");
	char *limit = get ? strchr(name, ':') : NULL;
	struct move move = { .value = text ? trim(text) : NULL, .get = get };

	if (limit) {
		*limit = 0;
		move.limit = parse_limit(limit + 1);
	}
	move.name = trim(name);
	if (!*move.name || (move.value ? !*move.value : !get))
		errx(EXIT_USAGE, get ? "--get needs VARIABLE or VARIABLE=FILE" :
				       "--set needs VARIABLE=VALUE or VARIABLE=@FILE");
	if (!strcmp(move.name, "DPU_MRAM_HEAP_POINTER_NAME"))
		move.name = DPU_MRAM_HEAP_POINTER_NAME;
	return move;
}

static void take_option(int option, struct options *options)
{
	switch (option) {
	case 'n':
		options->nr_dpus = strcasecmp(trim(optarg), "all") ? parse_count(optarg) :
								     DPU_ALLOCATE_ALL;
		break;
	case 'p':
		if (*options->profile)
			errx(EXIT_USAGE, "give --profile once, with commas between its keys");
		options->profile = optarg;
		break;
	case 's':
	case 'g':
		options->moves[options->nr_moves++] = parse_move(optarg, option == 'g');
		break;
	case 't':
		options->timeout = parse_seconds(optarg);
		break;
	case 'q':
		options->quiet = true;
		break;
	case 'b':
		options->breaks[options->nr_breaks++] = optarg;
		break;
	case 'C':
		options->check = true;
		break;
	case 'S':
		options->stats = true;
		break;
	case 'T':
		options->trace = true;
		break;
	case 'h':
	case 'V':
		fputs(option == 'h' ? usage : "dpu-run " DPU_STACK_VERSION "\n", stdout);
		exit(EXIT_SUCCESS);
	default:
		errx(EXIT_USAGE, "see dpu-run --help");
	}
}

void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "dpus", required_argument, NULL, 'n' },
		{ "profile", required_argument, NULL, 'p' },
		{ "set", required_argument, NULL, 's' },
		{ "get", required_argument, NULL, 'g' },
		{ "timeout", required_argument, NULL, 't' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "break", required_argument, NULL, 'b' },
		{ "check", no_argument, NULL, 'C' },
		{ "stats", no_argument, NULL, 'S' },
		{ "trace", no_argument, NULL, 'T' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	int option;

	*options = (struct options){
		.profile = "",
		.nr_dpus = 1,
		.timeout = INFINITY,
		.moves = allocate(argc, sizeof(*options->moves)),
		.breaks = allocate(argc, sizeof(*options->breaks)),
	};
	while ((option = getopt_long(argc, argv, "n:p:s:g:t:qb:h", known, NULL)) != -1)
		take_option(option, options);
	if (optind + 1 != argc)
		errx(EXIT_USAGE, "give exactly one DPU executable; see dpu-run --help");
	options->path = argv[optind];
}
