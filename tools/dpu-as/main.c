// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dpu-as/assembler.h"

#define EXIT_USAGE 2
/* From the directory of this program, in the build tree and when installed. */
#define RUNTIME_DIR "../share/dpu-stack/include"

static const char usage[] =
	"Usage: dpu-as [--chip v1A|v1B] [-I DIR]... [-D NAME[=VALUE]]... -o OUTPUT FILE\n"
	"Assemble FILE (- for standard input) into a DPU executable.\n"
	"\n"
	"  -o, --output OUTPUT      the executable to write\n"
	"      --chip v1A|v1B       the chip that is to run it (default v1A)\n"
	"  -I, --include DIR        look in DIR for the files of .include and .incbin\n"
	"  -D, --define NAME=VALUE  define a symbol; VALUE is 1 if left out\n"
	"  -h, --help               show this text\n"
	"      --version            show the version\n";

static const struct dpu_chip *parse_chip(const char *name)
{
	static const u32 ids[] = { DPU_CHIP_ID_DIMM, DPU_CHIP_ID_DIMM | DPU_CHIP_ID_V1B };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (!strcasecmp(name, dpu_chip_from_id(ids[i])->name))
			return dpu_chip_from_id(ids[i]);
	errx(EXIT_USAGE, "unknown chip '%s': the choices are v1A and v1B", name);
}

static const char *runtime_dir(void)
{
	static char directory[PATH_MAX + sizeof(RUNTIME_DIR)];
	char program[PATH_MAX] = "";

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return NULL;
	sprintf(directory, "%s/%s", dirname(program), RUNTIME_DIR);
	return directory;
}

/* Returns the output's path. Each list has room for all arguments. */
static const char *parse_arguments(int argc, char **argv, struct dpu_as_input *input,
				   const char **include_dirs, const char **definitions)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "chip", required_argument, NULL, 'c' },
		{ "include", required_argument, NULL, 'I' },
		{ "define", required_argument, NULL, 'D' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	const char *output = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "o:I:D:h", options, NULL)) != -1) {
		switch (option) {
		case 'o':
			output = optarg;
			break;
		case 'c':
			input->chip = parse_chip(optarg);
			break;
		case 'I':
			*include_dirs++ = optarg;
			break;
		case 'D':
			*definitions++ = optarg;
			break;
		case 'h':
		case 'V':
			fputs(option == 'h' ? usage : "dpu-as " DPU_STACK_VERSION "\n", stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see dpu-as --help");
		}
	}
	if (optind + 1 != argc)
		errx(EXIT_USAGE, "give exactly one source file; see dpu-as --help");
	if (!output)
		errx(EXIT_USAGE, "name the executable with -o; see dpu-as --help");
	*include_dirs = runtime_dir();
	input->path = strcmp(argv[optind], "-") ? argv[optind] : "/dev/stdin";
	return output;
}

static bool write_and_close(FILE *stream, const void *bytes, size_t size)
{
	bool written = stream && fwrite(bytes, 1, size, stream) == size;

	return stream && !fclose(stream) && written;
}

/* The old file stays until the new one is whole. */
static void replace_file(const char *path, const void *bytes, size_t size)
{
	char target[PATH_MAX], temporary[PATH_MAX + 16];

	/* Write through a symbolic link, not over it. */
	if (!realpath(path, target))
		snprintf(target, sizeof(target), "%s", path);
	sprintf(temporary, "%s.%d", target, getpid());
	if (!write_and_close(fopen(temporary, "wx"), bytes, size) || rename(temporary, target)) {
		warn("cannot write '%s'", path);
		if (errno != EEXIST)
			unlink(temporary);
		exit(EXIT_FAILURE);
	}
}

static void write_output(const char *path, const char *source_path, const void *bytes, size_t size)
{
	struct stat output, source;
	bool exists = !stat(path, &output);

	if (exists && !S_ISREG(output.st_mode)) {
		if (!write_and_close(fopen(path, "w"), bytes, size))
			err(EXIT_FAILURE, "cannot write '%s'", path);
		return;
	}
	if (exists && !stat(source_path, &source) && source.st_dev == output.st_dev &&
	    source.st_ino == output.st_ino)
		errx(EXIT_FAILURE, "the output '%s' is the source file", path);
	replace_file(path, bytes, size);
}

int main(int argc, char **argv)
{
	const char **include_dirs = calloc(argc + 1, sizeof(*include_dirs));
	const char **definitions = calloc(argc + 1, sizeof(*definitions));
	struct dpu_as_input input = { .include_dirs = include_dirs, .definitions = definitions };
	const char *output, *error;
	struct dpu_assembly *as;

	if (!include_dirs || !definitions)
		err(EXIT_FAILURE, NULL);
	output = parse_arguments(argc, argv, &input, include_dirs, definitions);

	as = dpu_assemble(&input);
	error = dpu_assembly_error(as);
	if (error) {
		fputs(error, stderr);
	} else {
		size_t size;
		const void *elf = dpu_assembly_elf(as, &size);

		write_output(output, input.path, elf, size);
	}
	dpu_assembly_free(as);
	free(include_dirs);
	free(definitions);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
