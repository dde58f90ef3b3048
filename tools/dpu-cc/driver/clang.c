// SPDX-License-Identifier: MIT
/* Runs clang, whose 32-bit RenderScript target has the DPU's sizes of types. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <gio/gio.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/dpu-cc/driver/driver.h"

#define ADD(command, ...) g_strv_builder_add_many(command, __VA_ARGS__, NULL)
#define COMPLAINT_OF_REGISTER "unknown register name '%?r(1[6-9]|2[0-3])'"

static const char *const languages[] = {
	[INPUT_C] = "c",
	[INPUT_PREPROCESSED_C] = "cpp-output",
	[INPUT_ASSEMBLY] = "assembler",
	[INPUT_ASSEMBLY_WITH_CPP] = "assembler-with-cpp",
};

/* What a run of clang has written. */
struct outcome {
	GBytes *output;
	char *messages;
	bool has_failed;
};

static GStrvBuilder *command_new(const struct options *options)
{
	GStrvBuilder *command = g_strv_builder_new();

	/* Our LLVM reads its output, so the two must be of one version. */
	if (access(CLANG_PATH, X_OK))
		fail("cannot run %s: install the package clang-%d", CLANG_PATH, LLVM_VERSION_MAJOR);
	ADD(command, CLANG_PATH, "--target=renderscript32", "-fsigned-char", "-ffp-contract=off",
	    "-fno-math-errno", "-Qunused-arguments", "-nostdlibinc", "-D__DPU__",
	    g_strdup_printf("-D__dpu_%s__", options->chip->name), "-include",
	    g_build_filename(options->runtime_dir, "prelude.h", NULL));
	/* The vendor's compiler takes these, and newer versions of clang do not. */
	if (LLVM_VERSION_MAJOR >= 15)
		ADD(command, "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
		    "-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types");
	/* A pair is one register here, whatever ARM would make of a 64-bit operand. */
	ADD(command, "-Wno-asm-operand-widths");
	for (unsigned int i = 0; i < options->clang_arguments->len; i++)
		ADD(command, options->clang_arguments->pdata[i]);
	if (!options->omits_headers)
		ADD(command, "-isystem", g_build_filename(options->runtime_dir, "include", NULL));
	return command;
}

static char **finish_command(const struct options *options, GStrvBuilder *command)
{
	char **arguments = g_strv_builder_end(command);

	if (options->is_verbose)
		fprintf(stderr, "%s\n", g_strjoinv(" ", arguments));
	return arguments;
}

void become_clang(const struct options *options)
{
	GStrvBuilder *command = command_new(options);

	if (options->output)
		ADD(command, "-o", options->output);
	for (unsigned int i = 0; i < options->inputs->len; i++) {
		struct input input = g_array_index(options->inputs, struct input, i);

		if (input.kind < INPUT_BINARY)
			ADD(command, "-x", languages[input.kind], input.path);
	}
	execv(CLANG_PATH, finish_command(options, command));
	fail("cannot run %s: %s", CLANG_PATH, g_strerror(errno));
}

/* @text, unless it is NULL, is clang's standard input. */
static struct outcome run_clang(const struct options *options, GStrvBuilder *command,
				const char *text)
{
	g_autoptr(GBytes) input = text ? g_bytes_new(text, strlen(text)) : NULL;
	g_autoptr(GSubprocess) clang = NULL;
	g_autoptr(GError) error = NULL;
	struct outcome outcome;
	GBytes *messages;

	ADD(command, "-o", "-");
	if (isatty(STDERR_FILENO))
		ADD(command, "-fcolor-diagnostics");
	clang = g_subprocess_newv((const char *const *)finish_command(options, command),
				  G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE |
					  (text ? G_SUBPROCESS_FLAGS_STDIN_PIPE :
						  G_SUBPROCESS_FLAGS_STDIN_INHERIT),
				  &error);
	if (!clang ||
	    !g_subprocess_communicate(clang, input, NULL, &outcome.output, &messages, &error))
		fail("cannot run %s: %s", CLANG_PATH, error->message);
	outcome.messages = text_of(messages);
	outcome.has_failed = !g_subprocess_get_successful(clang);
	if (g_subprocess_get_if_signaled(clang))
		fail("%s%s ended with signal %d", outcome.messages, CLANG_PATH,
		     g_subprocess_get_term_sig(clang));
	return outcome;
}

static GBytes *output_of(struct outcome outcome)
{
	fputs(outcome.messages, stderr);
	if (outcome.has_failed)
		exit(EXIT_FAILURE);
	return outcome.output;
}

static GStrvBuilder *command_for(const struct options *options, struct input input,
				 const char *output)
{
	GStrvBuilder *command = command_new(options);

	/* clang would name these after its own output, which is a pipe. */
	if (options->wants_dependencies && !options->has_dependency_file)
		ADD(command, "-MF", with_suffix(output, ".d", true));
	if (options->wants_dependencies && !options->has_dependency_target)
		ADD(command, "-MQ", output);
	ADD(command, "-x", languages[input.kind], input.path);
	return command;
}

static char *preprocess(const struct options *options, struct input input, const char *output)
{
	GStrvBuilder *command = command_for(options, input, output);

	ADD(command, "-E");
	return text_of(output_of(run_clang(options, command, NULL)));
}

/*
 * Lines of source are always kept, for our own errors and for those of a run. The output is text,
 * because to write bitcode clang would parse assembly at file scope as ARM's.
 */
static struct outcome translate(const struct options *options, struct input input,
				const char *output, const char *text)
{
	GStrvBuilder *command = command_for(options, input, output);

	ADD(command, "-S", "-emit-llvm", "-g", "-Xclang", "-disable-llvm-passes");
	return run_clang(options, command, text);
}

static GBytes *compile_c(const struct options *options, struct input input, const char *output)
{
	struct outcome outcome = translate(options, input, output, NULL);

	if (outcome.has_failed &&
	    g_regex_match_simple(COMPLAINT_OF_REGISTER, outcome.messages, G_REGEX_RAW, 0)) {
		char *text = input.kind == INPUT_C ? preprocess(options, input, output) :
						     text_of(read_file(input.path));

		rename_high_registers(text);
		outcome = translate(options, (struct input){ "-", INPUT_PREPROCESSED_C }, output,
				    text);
	}
	return output_of(outcome);
}

static char *read_assembly(const char *path)
{
	g_autoptr(GBytes) bytes = read_file(path);
	char *text = text_of(bytes);

	if (strlen(text) != g_bytes_get_size(bytes))
		fail_at((struct location){ .file = path }, "not a text file: it has a NUL byte");
	return text;
}

LLVMModuleRef compile_source(const struct options *options, struct input input, const char *output)
{
	struct assembly_source source = { .path = input.path };
	LLVMModuleRef module;

	if (input.kind == INPUT_C || input.kind == INPUT_PREPROCESSED_C)
		return parse_clang_output(input.path, compile_c(options, input, output),
					  options->chip);
	source.text = input.kind == INPUT_ASSEMBLY ? read_assembly(input.path) :
						     preprocess(options, input, output);
	module = module_new(input.path, options->chip);
	ir_add_assembly(module, source);
	return module;
}
