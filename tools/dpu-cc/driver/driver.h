/* SPDX-License-Identifier: MIT */
/* The command: from its options and files, through clang and LLVM, to an executable. */
#ifndef DPU_CC_DRIVER_H
#define DPU_CC_DRIVER_H

#include "common/geometry.h"
#include "tools/dpu-cc/ir/ir.h"

/* How far to go, with the earliest stop first. */
enum goal {
	/* -E and its kin, and questions: clang does it all. */
	GOAL_CLANG,
	GOAL_ASSEMBLY,
	GOAL_OBJECT,
	GOAL_JOINED_OBJECT,
	GOAL_EXECUTABLE,
};

enum input_kind {
	INPUT_C,
	INPUT_PREPROCESSED_C,
	INPUT_ASSEMBLY,
	INPUT_ASSEMBLY_WITH_CPP,
	/* An object or an archive. */
	INPUT_BINARY,
	/* The NAME of -lNAME. */
	INPUT_LIBRARY,
};

struct input {
	const char *path;
	enum input_kind kind;
};

/**
 * struct options - the command line
 * @inputs: struct input
 * @clang_arguments: the options that are clang's to read
 * @link_symbols: "NAME=VALUE" for each number that the start-up code is to see
 * @runtime_dir: where the headers, the library and the start-up code are
 * @debug_dir: what the table of lines calls the working directory, or NULL for its path
 * @wants_dependencies: -MD or -MMD; the next two say whether -MF, and -MT or -MQ, came with it
 */
struct options {
	enum goal goal;
	const char *output, *runtime_dir, *debug_dir;
	const struct dpu_chip *chip;
	GArray *inputs;
	GPtrArray *clang_arguments, *include_dirs, *library_dirs, *link_symbols;
	bool wants_dependencies, has_dependency_file, has_dependency_target;
	bool omits_startup, omits_headers, is_verbose, is_quiet;
};

/* options.c */
void parse_options(struct options *options, char **arguments);
/* The file name of @path, or all of it, with another ending. */
char *with_suffix(const char *path, const char *suffix, bool keeps_directory);

/* clang.c */
G_NORETURN void become_clang(const struct options *options);
/* A source of C or assembly. @output is the file that a list of dependencies is to name. */
LLVMModuleRef compile_source(const struct options *options, struct input input, const char *output);

/* clobbers.c: changes preprocessed C in place, so that clang takes r16 to r23 as register names */
void rename_high_registers(char *source);

/* object.c */
GBytes *read_file(const char *path);
char *text_of(GBytes *bytes);
void write_file(const char *path, const void *data, size_t size);
LLVMModuleRef module_new(const char *name, const struct dpu_chip *chip);
LLVMModuleRef parse_clang_output(const char *path, GBytes *text, const struct dpu_chip *chip);
LLVMModuleRef parse_object(const char *path, GBytes *bytes, const struct dpu_chip *chip);
GBytes *object_of(LLVMModuleRef module);
void write_object(const char *path, LLVMModuleRef module);
/* Uses up @other. */
void join_modules(LLVMModuleRef module, LLVMModuleRef other, const char *path);

/* archive.c */
bool is_archive(GBytes *bytes);
/* Appends a module for each member. */
void read_archive(const char *path, GBytes *bytes, const struct dpu_chip *chip, GPtrArray *members);
/* Joins to @module those of @members that it needs, directly or through others. */
void join_needed_members(LLVMModuleRef module, GPtrArray *members);

/* link.c */
void write_assembly(const struct options *options, LLVMModuleRef module, const char *path);
void write_executable(const struct options *options, LLVMModuleRef module, const char *path);

#endif
