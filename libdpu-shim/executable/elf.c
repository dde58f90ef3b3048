// SPDX-License-Identifier: MIT
/* Opening an executable and telling its chip. Nothing in the file is trusted. */
#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libdpu-shim/executable/executable.h"

/* Room for a full MRAM, and three times as much of symbols and debugging information. */
#define MAX_FILE_SIZE (4 * DPU_MRAM_SIZE)

const char *dpu_program_name(const struct dpu_program_t *program)
{
	return program->program_path ? program->program_path : "the executable in memory";
}

dpu_error_t dpu_invalid_executable(const struct dpu_program_t *program, const char *cause)
{
	return dpu_fail(DPU_ERR_ELF_INVALID_FILE, "%s is not a valid DPU executable: %s",
			dpu_program_name(program), cause);
}

const char *dpu_section_name(Elf *elf, size_t index)
{
	const char *name = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf_getshdrstrndx(elf, &names) && gelf_getshdr(elf_getscn(elf, index), &header))
		name = elf_strptr(elf, names, header.sh_name);
	return name ? name : "";
}

Elf_Scn *dpu_find_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (!strcmp(dpu_section_name(elf, elf_ndxscn(section)), name))
			break;
	return section;
}

static dpu_error_t check_header(Elf *elf, size_t size, const struct dpu_program_t *program)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return dpu_invalid_executable(program, "it has no ELF header");
	if (header.e_machine != EM_DPU || header.e_ident[EI_CLASS] != ELFCLASS32 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return dpu_invalid_executable(program, "it was built for another processor");
	if (header.e_type != ET_EXEC && header.e_type != ET_CORE)
		return dpu_invalid_executable(program, "it has not been linked");
	/* libelf would take such a file for one with fewer sections or segments. */
	if (header.e_shoff + header.e_shnum * sizeof(Elf32_Shdr) > size ||
	    header.e_phoff + header.e_phnum * sizeof(Elf32_Phdr) > size)
		return dpu_invalid_executable(program, "it is cut short");
	return DPU_OK;
}

static dpu_error_t read_chip(Elf *elf, const struct dpu_program_t *program)
{
	const size_t name_offset = sizeof(DPU_ATTRIBUTES_HEAD) - 1;
	Elf_Scn *section = dpu_find_section(elf, DPU_ATTRIBUTES_SECTION);
	struct dpu_program_details *details = dpu_program_details(program);
	Elf_Data *data;

	/* Compilers older than v1B did not write the section. */
	details->chip = dpu_chip_from_id(DPU_CHIP_ID_SIMULATOR);
	if (!section)
		return DPU_OK;

	data = elf_rawdata(section, NULL);
	if (data && data->d_buf && data->d_size >= name_offset + sizeof("v1A")) {
		const char *name = (const char *)data->d_buf + name_offset;

		if (!memcmp(name, "v1B", sizeof("v1B")))
			details->chip = dpu_chip_from_id(DPU_CHIP_ID_SIMULATOR | DPU_CHIP_ID_V1B);
		if (!memcmp(name, details->chip->name, sizeof("v1A")))
			return DPU_OK;
	}
	return dpu_invalid_executable(program, ".dpu.attributes names neither v1A nor v1B");
}

static dpu_error_t parse(u8 *bytes, size_t size, u32 mram_size, struct dpu_program_t *program,
			 struct dpu_image *image)
{
	Elf *elf = elf_memory((char *)bytes, size);
	dpu_error_t error = check_header(elf, size, program);

	if (!error)
		error = dpu_read_symbols(elf, mram_size, program);
	if (!error)
		error = read_chip(elf, program);
	if (!error)
		error = dpu_read_segments(elf, program, image);
	if (!error)
		error = dpu_lines_keep(elf, dpu_program_details(program));
	elf_end(elf);
	return error;
}

static dpu_error_t check_size(u64 size, const struct dpu_program_t *program)
{
	if (size <= MAX_FILE_SIZE)
		return DPU_OK;
	return dpu_fail(DPU_ERR_ELF_INVALID_FILE, "%s has %llu bytes, and the limit is %u",
			dpu_program_name(program), (unsigned long long)size, MAX_FILE_SIZE);
}

/* Into memory of our own, where a build that rewrites the file cannot change it. */
static dpu_error_t read_file(int fd, const struct dpu_program_t *program, struct dpu_source *copy)
{
	struct stat status;
	dpu_error_t error;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return dpu_invalid_executable(program, "it is not a regular file");
	error = check_size(status.st_size, program);
	if (error)
		return error;

	copy->size = status.st_size;
	copy->bytes = malloc(copy->size + 1);
	if (!copy->bytes)
		return dpu_out_of_memory();
	if (read(fd, copy->bytes, copy->size) != status.st_size)
		return dpu_invalid_executable(program, "it cannot be read to its end");
	return DPU_OK;
}

static dpu_error_t parse_file(const char *path, u32 mram_size, struct dpu_program_t *program,
			      struct dpu_image *image)
{
	struct dpu_source copy = {};
	dpu_error_t error;
	int fd;

	if (!path)
		return dpu_fail(DPU_ERR_SYSTEM, "no executable was given: its address is NULL");
	program->program_path = realpath(path, NULL);
	if (!program->program_path)
		return dpu_fail(DPU_ERR_SYSTEM, "cannot find the executable %s: %m", path);
	/* Opening a named pipe must not wait for a writer. */
	fd = open(program->program_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return dpu_fail(DPU_ERR_ELF_NO_SUCH_FILE, "cannot open the executable %s: %m",
				path);

	error = read_file(fd, program, &copy);
	close(fd);
	if (!error)
		error = parse(copy.bytes, copy.size, mram_size, program, image);
	free(copy.bytes);
	return error;
}

static dpu_error_t parse_memory(const struct dpu_source *source, u32 mram_size,
				struct dpu_program_t *program, struct dpu_image *image)
{
	dpu_error_t error;

	if (source->path) {
		program->program_path = strdup(source->path);
		if (!program->program_path)
			return dpu_out_of_memory();
	}
	error = check_size(source->size, program);
	return error ? error : parse(source->bytes, source->size, mram_size, program, image);
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

dpu_error_t dpu_executable_read(const struct dpu_source *source, u32 mram_size,
				struct dpu_program_t *program, struct dpu_image *image)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	dpu_error_t error;

	pthread_once(&once, start_libelf);
	*program = (struct dpu_program_t){ .reference_count = program->reference_count };
	*image = (struct dpu_image){};

	if (source->bytes)
		error = parse_memory(source, mram_size, program, image);
	else
		error = parse_file(source->path, mram_size, program, image);
	if (error) {
		dpu_image_clear(image);
		dpu_program_clear(program);
	}
	return error;
}
