// SPDX-License-Identifier: MIT
/* Reads the options that concern the DPU or the linker. The others are for clang to judge. */
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/dpu-cc/driver/driver.h"

static const char version[] = "dpu-clang " DPU_STACK_VERSION
			      ", over clang version " LLVM_VERSION_STRING;

static const char usage[] =
	"Usage: dpu-clang [OPTION]... FILE...\n"
	"Compile C (.c) and assembly (.S, .s), and link them with objects (.o) and archives (.a)\n"
	"into a DPU executable.\n"
	"\n"
	"  -o FILE                    the output (default a.out)\n"
	"  -c, -S, -E                 stop at an object, at assembly, or after the preprocessor\n"
	"  -O0, -O1, -O2, -O3, -Os, -Oz\n"
	"                             how to optimise (default -O0)\n"
	"  -mcpu=v1A|v1B              the chip that is to run the program (default v1A)\n"
	"  -DNR_TASKLETS=N            when linking: the number of tasklets (default 1)\n"
	"  -DSTACK_SIZE_DEFAULT=N     when linking: the bytes of each stack (default 1024)\n"
	"  -DSTACK_SIZE_TASKLET_T=N   when linking: the bytes of the stack of tasklet T\n"
	"  -L DIR, -l NAME            link what is needed of DIR/libNAME.a\n"
	"  -nostartfiles              leave out the start-up code\n"
	"  -v                         show the commands that are run\n"
	"  --help, --version          show this text, or the version\n"
	"\n"
	"Other options, such as -D, -I, -W, -std= and -MD, go to clang. See dpu-clang(1).\n";

#define ANY_OF(text, ...) g_strv_contains((const char *const[]){ __VA_ARGS__, NULL }, text)

char *with_suffix(const char *path, const char *suffix, bool keeps_directory)
{
	const char *name = basename(path), *dot = strrchr(name, '.') ?: strchr(name, '\0');
	const char *start = keeps_directory ? path : name;

	return g_strdup_printf("%.*s%s", (int)(dot - start), start, suffix);
}

static const struct dpu_chip *parse_chip(const char *name)
{
	static const u32 ids[] = { DPU_CHIP_ID_DIMM, DPU_CHIP_ID_DIMM | DPU_CHIP_ID_V1B };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (!g_ascii_strcasecmp(name, dpu_chip_from_id(ids[i])->name))
			return dpu_chip_from_id(ids[i]);
	fail("unknown chip '%s': the choices are -mcpu=v1A and -mcpu=v1B", name);
}

/* @language is that of the last -x, or NULL. */
static enum input_kind kind_of(const char *path, const char *language)
{
	static const struct {
		const char *language, *suffix;
	} kinds[] = {
		[INPUT_C] = { "c", ".c" },
		[INPUT_PREPROCESSED_C] = { "cpp-output", ".i" },
		[INPUT_ASSEMBLY] = { "assembler", ".s" },
		[INPUT_ASSEMBLY_WITH_CPP] = { "assembler-with-cpp", ".S" },
	};
	const char *suffix = strrchr(path, '.') ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (language ? !strcmp(language, kinds[i].language) :
			       !strcmp(suffix, kinds[i].suffix))
			return i;
	if (language || ANY_OF(suffix, ".cc", ".cpp", ".cxx", ".C"))
		fail("%s: only C and assembly can be compiled for a DPU", path);
	return !strcmp(path, "-") || !strcmp(suffix, ".h") ? INPUT_C : INPUT_BINARY;
}

static void add_input(struct options *options, const char *path, enum input_kind kind)
{
	struct input input = { path, kind };

	g_array_append_val(options->inputs, input);
}

/* The value of the option @name, which follows it in the same argument or in the next; or NULL. */
static char *value_of(char ***at, const char *name)
{
	if (!g_str_has_prefix(**at, name))
		return NULL;
	if ((**at)[strlen(name)])
		return **at + strlen(name);
	if (!*++*at)
		fail("%s needs a value", name);
	return **at;
}

static void pass_on(struct options *options, const char *name, const char *value)
{
	g_ptr_array_add(options->clang_arguments, (char *)name);
	if (value)
		g_ptr_array_add(options->clang_arguments, (char *)value);
}

static void note_definition(struct options *options, char *definition)
{
	if (g_regex_match_simple("^(NR_TASKLETS|STACK_SIZE_(DEFAULT|TASKLET_\\d+))(=|$)",
				 definition, 0, 0))
		g_ptr_array_add(options->link_symbols, definition);
}

/* Every program is linked whole and keeps only what it uses, so most of these ask for nothing. */
static void parse_linker_options(struct options *options, const char *list)
{
	for (char **at = g_strsplit(list, ",", 0); *at; at++) {
		char *value = value_of(&at, "--defsym=") ?: value_of(&at, "--defsym");

		if (value)
			g_ptr_array_add(options->link_symbols, value);
		else if (!ANY_OF(*at, "--gc-sections", "-gc-sections", "--start-group",
				 "--end-group", "--no-undefined", "--as-needed", "-O1", "-O2"))
			fail("the linker option '%s' is not supported", *at);
	}
}

static void check_target(const char *target)
{
	if (!g_str_has_prefix(target, "dpu"))
		fail("cannot compile for '%s': the only target is dpu-upmem-dpurte", target);
}

static void stop_at(struct options *options, enum goal goal)
{
	options->goal = MIN(options->goal, goal);
}

static bool parse_flag(struct options *options, const char *flag)
{
	if (ANY_OF(flag, "--help", "-h")) {
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	} else if (!strcmp(flag, "--version")) {
		puts(version);
		exit(EXIT_SUCCESS);
	} else if (ANY_OF(flag, "-c", "-S", "-r")) {
		stop_at(options, flag[1] == 'c' ? GOAL_OBJECT :
				 flag[1] == 'S' ? GOAL_ASSEMBLY :
						  GOAL_JOINED_OBJECT);
	} else if (ANY_OF(flag, "-nostartfiles", "-nostdlib")) {
		options->omits_startup = true;
	} else if (!strcmp(flag, "-v")) {
		options->is_verbose = true;
	} else if (g_str_has_prefix(flag, "-mcpu=")) {
		options->chip = parse_chip(strchr(flag, '=') + 1);
	} else if (g_str_has_prefix(flag, "--target=")) {
		check_target(strchr(flag, '=') + 1);
	} else if (g_str_has_prefix(flag, "-Wl,")) {
		parse_linker_options(options, strchr(flag, ',') + 1);
	} else if (ANY_OF(flag, "-shared", "-pg", "-emit-llvm", "-save-temps")) {
		fail("%s is not supported for a DPU", flag);
	} else {
		/* These ask for what is done anyway. */
		return g_regex_match_simple(
			"^(-flto(=.*)?|-g(\\d|gdb\\d?|dwarf.*|line-tables-only)?|"
			"-static|-rdynamic|-fstack-size-section|-f(PIC|pic|PIE|pie))$",
			flag, 0, 0);
	}
	return true;
}

static void parse_clang_option(struct options *options, char ***at)
{
	const char *option = **at;

	if (ANY_OF(option, "-E", "-M", "-MM", "-fsyntax-only", "-dumpversion") ||
	    g_str_has_prefix(option, "-print-"))
		stop_at(options, GOAL_CLANG);
	options->wants_dependencies |= ANY_OF(option, "-MD", "-MMD");
	options->has_dependency_file |= g_str_has_prefix(option, "-MF");
	options->has_dependency_target |= g_str_has_prefix(option, "-MT") ||
					  g_str_has_prefix(option, "-MQ");
	options->omits_headers |= ANY_OF(option, "-nostdinc", "-nostdlibinc");
	if (g_str_has_prefix(option, "-fdebug-compilation-dir="))
		options->debug_dir = strchr(option, '=') + 1;
	options->is_quiet |= !strcmp(option, "-w");
	if (ANY_OF(option, "-U", "-MF", "-MT", "-MQ", "-include", "-imacros", "-isystem", "-iquote",
		   "-idirafter", "-Xclang", "-Xpreprocessor", "-mllvm", "--param"))
		pass_on(options, option, value_of(at, option));
	else
		pass_on(options, option, NULL);
}

static void parse_option(struct options *options, char ***at, const char **language)
{
	const char *option = **at;
	char name[] = { '-', option[1], '\0' }, *value;

	if (parse_flag(options, option))
		return;
	if (!strcmp(option, "-target")) {
		check_target(value_of(at, option));
		return;
	}
	if (!strcmp(option, "-Xlinker")) {
		parse_linker_options(options, value_of(at, option));
		return;
	}
	if (!strchr("oxlLDI", option[1])) {
		parse_clang_option(options, at);
		return;
	}
	value = value_of(at, name);
	switch (option[1]) {
	case 'o':
		options->output = value;
		break;
	case 'x':
		*language = strcmp(value, "none") ? value : NULL;
		break;
	case 'l':
		add_input(options, value, INPUT_LIBRARY);
		break;
	case 'L':
		g_ptr_array_add(options->library_dirs, value);
		break;
	case 'D':
		note_definition(options, value);
		pass_on(options, "-D", value);
		break;
	case 'I':
		g_ptr_array_add(options->include_dirs, value);
		pass_on(options, "-I", value);
		break;
	}
}

static char **read_arguments(const char *path)
{
	g_autoptr(GError) error = NULL;
	char *text, **arguments;

	if (!g_file_get_contents(path, &text, NULL, &error))
		fail("%s", error->message);
	if (!*g_strstrip(text))
		return g_new0(char *, 1);
	if (!g_shell_parse_argv(text, NULL, &arguments, &error))
		fail("%s: %s", path, error->message);
	return arguments;
}

/* Puts the arguments in FILE in the place of @FILE, as build systems expect. */
static char **expand_files(char **arguments)
{
	GStrvBuilder *all = g_strv_builder_new();

	for (; *arguments; arguments++) {
		if (**arguments == '@')
			g_strv_builder_addv(all, (const char **)read_arguments(*arguments + 1));
		else
			g_strv_builder_add(all, *arguments);
	}
	return g_strv_builder_end(all);
}

/* The build tree is laid out like an installation. */
static char *find_runtime(void)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);

	if (!program)
		fail("cannot find the runtime: /proc is not mounted");
	return g_canonicalize_filename("../../share/dpu-stack/dpu", program);
}

void parse_options(struct options *options, char **arguments)
{
	const char *language = NULL;

	*options = (struct options){
		.goal = GOAL_EXECUTABLE,
		.runtime_dir = find_runtime(),
		.chip = dpu_chip_from_id(DPU_CHIP_ID_DIMM),
		.inputs = g_array_new(false, false, sizeof(struct input)),
		.clang_arguments = g_ptr_array_new(),
		.include_dirs = g_ptr_array_new(),
		.library_dirs = g_ptr_array_new(),
		.link_symbols = g_ptr_array_new(),
	};
	for (char **at = expand_files(arguments); *at; at++) {
		if (**at == '-' && (*at)[1])
			parse_option(options, &at, &language);
		else
			add_input(options, *at, kind_of(*at, language));
	}
	if (options->is_verbose && !options->inputs->len)
		parse_flag(options, "--version");
}
