// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/dpu-dis/program.h"
#include "tools/lib/output.h"

#define EXIT_USAGE 2

static const char usage[] = "Usage: dpu-dis PROGRAM\n"
			    "Print a DPU executable as source for dpu-as.\n"
			    "\n"
			    "  -h, --help     show this text\n"
			    "      --version  show the version\n";

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	int option = getopt_long(argc, argv, "h", options, NULL);
	struct program program;

	output_end_on_closed_pipe();
	if (option == 'h' || option == 'V') {
		fputs(option == 'h' ? usage : "dpu-dis " DPU_STACK_VERSION "\n", stdout);
		return EXIT_SUCCESS;
	}
	if (option != -1 || optind + 1 != argc)
		errx(EXIT_USAGE, "give exactly one executable; see dpu-dis --help");

	read_program(argv[optind], &program);
	print_program(&program);
	free_program(&program);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}
