// SPDX-License-Identifier: MIT
/* dpu-clang and dpu-upmem-dpurte-clang: the C compiler for DPUs. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dpu-cc/driver/driver.h"
#include "tools/lib/output.h"

static struct input input_at(const struct options *options, unsigned int index)
{
	return g_array_index(options->inputs, struct input, index);
}

static bool is_one_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void refuse_to_overwrite(const struct options *options, const char *path)
{
	struct stat output, input;

	if (stat(path, &output) || !S_ISREG(output.st_mode))
		return;
	for (unsigned int i = 0; i < options->inputs->len; i++)
		if (input_at(options, i).kind != INPUT_LIBRARY &&
		    !stat(input_at(options, i).path, &input) && is_one_file(&input, &output))
			fail("the output '%s' is one of the inputs", path);
}

static void compile_alone(const struct options *options, struct input input)
{
	bool wants_object = options->goal == GOAL_OBJECT;
	const char *path = options->output;
	LLVMModuleRef module;

	if (!path)
		path = with_suffix(input.path, wants_object ? ".o" : ".s", false);
	if (input.kind >= (wants_object ? INPUT_BINARY : INPUT_ASSEMBLY))
		fail("%s: %s takes only sources of C%s", input.path, wants_object ? "-c" : "-S",
		     wants_object ? " and assembly" : "");
	refuse_to_overwrite(options, path);
	module = compile_source(options, input, path);
	if (wants_object)
		write_object(path, module);
	else
		write_assembly(options, module, path);
}

static void compile_each(const struct options *options)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < options->inputs->len; i++)
		count += input_at(options, i).kind != INPUT_LIBRARY;
	if (options->output && count > 1)
		fail("-o names one file, but -c and -S make one for each source");
	for (unsigned int i = 0; i < options->inputs->len; i++)
		if (input_at(options, i).kind != INPUT_LIBRARY)
			compile_alone(options, input_at(options, i));
}

/* Returns NULL for the libraries that the runtime stands for. */
static const char *find_library(const struct options *options, const char *name)
{
	for (unsigned int i = 0; i < options->library_dirs->len; i++) {
		char *path = g_strdup_printf("%s/lib%s.a", (char *)options->library_dirs->pdata[i],
					     name);

		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return path;
	}
	if (!g_strv_contains((const char *const[]){ "c", "m", "rt", NULL }, name))
		fail("cannot find lib%s.a in any directory of -L", name);
	return NULL;
}

static LLVMModuleRef join_inputs(const struct options *options, const char *output)
{
	g_autoptr(GPtrArray) members = g_ptr_array_new();
	LLVMModuleRef module = module_new(output, options->chip);

	for (unsigned int i = 0; i < options->inputs->len; i++) {
		struct input input = input_at(options, i);
		const char *path = input.path;
		GBytes *bytes;

		if (input.kind < INPUT_BINARY) {
			join_modules(module, compile_source(options, input, output), path);
			continue;
		}
		if (input.kind == INPUT_LIBRARY)
			path = find_library(options, path);
		if (!path)
			continue;
		bytes = read_file(path);
		if (is_archive(bytes))
			read_archive(path, bytes, options->chip, members);
		else
			join_modules(module, parse_object(path, bytes, options->chip), path);
	}
	join_needed_members(module, members);
	return module;
}

static void link_all(const struct options *options)
{
	const char *output = options->output ?: "a.out";
	LLVMModuleRef module;

	refuse_to_overwrite(options, output);
	module = join_inputs(options, output);
	if (options->goal == GOAL_EXECUTABLE) {
		write_executable(options, module, output);
		return;
	}
	ir_optimize(module);
	ir_prepare(module);
	write_object(output, module);
}

/* Projects call this command by its name. The variable lets them use another without a change. */
static void defer_to_other_compiler(char **argv)
{
	const char *home = g_getenv("DPU_COMPILER_HOME");
	struct stat own, other;

	if (!home || !*home)
		return;
	argv[0] = g_build_filename(home, "bin", "dpu-upmem-dpurte-clang", NULL);
	if (!stat(argv[0], &other) && !stat("/proc/self/exe", &own) && is_one_file(&own, &other))
		return;
	execv(argv[0], argv);
	fail("cannot run %s, which DPU_COMPILER_HOME asks for: %s", argv[0], g_strerror(errno));
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
	struct options options;

	defer_to_other_compiler(argv);
	output_end_on_closed_pipe();
	parse_options(&options, argv + 1);
	if (options.goal == GOAL_CLANG)
		become_clang(&options);
	if (!options.inputs->len)
		fail("no input files; see --help");
	if (options.goal <= GOAL_OBJECT)
		compile_each(&options);
	else
		link_all(&options);
	return EXIT_SUCCESS;
}
