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
#include "tools/lib/output.h"

#define EXIT_USAGE 2
/* From the directory of this program, in the build tree and when installed. */
#define RUNTIME_DIR "../share/dpu-stack/include"

static const char usage[] =
	"Usage: dpu-as [--chip v1A|v1B] [-I DIR]... [-D NAME[=VALUE]]... -o OUTPUT FILE...\n"
	"Assemble each FILE (- for standard input), and link them into a DPU executable.\n"
	"\n"
	"  -o, --output OUTPUT      the executable to write\n"
	"      --chip v1A|v1B       the chip that is to run it (default v1A)\n"
	"  -I, --include DIR        look in DIR for the files of .include and .incbin\n"
	"  -D, --define NAME=VALUE  define a symbol; VALUE is 1 if left out\n"
	"      --gnu                read the source as the vendor's assembler and linker do\n"
	"      --debug-dir DIR      record DIR as the working directory, not its real path\n"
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
				   const char **include_dirs, const char **definitions,
				   struct dpu_as_source *sources)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "chip", required_argument, NULL, 'c' },
		{ "include", required_argument, NULL, 'I' },
		{ "define", required_argument, NULL, 'D' },
		{ "gnu", no_argument, NULL, 'g' },
		{ "debug-dir", required_argument, NULL, 'd' },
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
		case 'g':
			input->gnu = true;
			break;
		case 'd':
			input->debug_dir = optarg;
			break;
		case 'h':
		case 'V':
			fputs(option == 'h' ? usage : "dpu-as " DPU_STACK_VERSION "\n", stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see dpu-as --help");
		}
	}
	if (optind == argc)
		errx(EXIT_USAGE, "give a source file; see dpu-as --help");
	if (!output)
		errx(EXIT_USAGE, "name the executable with -o; see dpu-as --help");
	*include_dirs = runtime_dir();
	for (int i = optind; i < argc; i++)
		sources[i - optind].path = strcmp(argv[i], "-") ? argv[i] : "/dev/stdin";
	input->path = sources[0].path;
	input->others = sources + 1;
	input->nr_others = argc - optind - 1;
	return output;
}

static bool is_source(const struct dpu_assembly *as, const char *path)
{
	struct stat file, source;
	const char *name;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	for (unsigned int i = 0; (name = dpu_assembly_source(as, i)); i++)
		if (!stat(name, &source) && source.st_dev == file.st_dev &&
		    source.st_ino == file.st_ino)
			return true;
	return false;
}

/* Returns false after saying why there is no executable. */
static bool deliver(const struct dpu_assembly *as, const char *path)
{
	struct output output;
	const void *elf;
	size_t size;

	fputs(dpu_assembly_warnings(as), stderr);
	if (dpu_assembly_error(as)) {
		fputs(dpu_assembly_error(as), stderr);
		return false;
	}
	if (is_source(as, path)) {
		warnx("the output '%s' is one of the sources", path);
		return false;
	}
	if (!output_open(&output, path))
		return false;
	elf = dpu_assembly_elf(as, &size);
	fwrite(elf, 1, size, output.stream);
	return output_commit(&output);
}

int main(int argc, char **argv)
{
	const char **include_dirs = calloc(argc + 1, sizeof(*include_dirs));
	const char **definitions = calloc(argc + 1, sizeof(*definitions));
	struct dpu_as_source *sources = calloc(argc + 1, sizeof(*sources));
	struct dpu_as_input input = { .include_dirs = include_dirs, .definitions = definitions };
	struct dpu_assembly *as;
	const char *output;
	bool delivered;

	output_end_on_closed_pipe();
	if (!include_dirs || !definitions || !sources)
		err(EXIT_FAILURE, NULL);
	output = parse_arguments(argc, argv, &input, include_dirs, definitions, sources);

	as = dpu_assemble(&input);
	delivered = deliver(as, output);
	dpu_assembly_free(as);
	free(include_dirs);
	free(definitions);
	free(sources);
	return delivered ? EXIT_SUCCESS : EXIT_FAILURE;
}
