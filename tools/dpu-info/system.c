// SPDX-License-Identifier: MIT
/* What --report adds about the machine, for those who cannot log in to it. */
#include <errno.h>
#include <glob.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dpu-info/info.h"

/* From syslog(2). */
#define SYSLOG_ACTION_READ_ALL 3
#define SYSLOG_ACTION_SIZE_BUFFER 10

static const char *const patterns[] = {
	"/etc/os-release",
	"/proc/{version,cmdline,iomem,mtrr}",
	"/sys/class/dmi/id/{sys_vendor,product_name,bios_version,bios_date}",
	"/sys/kernel/mm/transparent_hugepage/enabled",
	"/sys/firmware/acpi/tables/SRAT",
	"/sys/module/dpu/{version,srcversion,parameters/*}",
	"/sys/class/dpu_rank/*/{*,limits/*,counters/*}",
	"/sys/class/dpu_dax/*/{size,numa_node}",
};

/* The first processor's paragraph. */
static json_t *describe_cpu(void)
{
	json_t *all = read_file("/proc/cpuinfo"), *first;
	const char *text = json_string_value(all), *end = strstr(text, "\n\n");

	first = json_stringn(text, end ? (size_t)(end - text) : strlen(text));
	json_decref(all);
	return first;
}

static json_t *read_harmlessly(const char *path)
{
	const char *name = strrchr(path, '/');
	char state[PATH_MAX];

	/* Only our driver has the file `state`, and it keeps a copy of the product data. */
	snprintf(state, sizeof(state), "%.*s/state", (int)(name - path), path);
	if (!strcmp(name, "/dimm_vpd") && access(state, F_OK))
		return json_string("[not read: this driver would disturb whoever uses the rank]");
	return read_file(path);
}

void gather_system(json_t *facts, const struct options *options __attribute__((unused)))
{
	json_t *files = json_object();

	put(files, "/proc/cpuinfo", describe_cpu());
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		struct stat file;
		glob_t found;

		if (glob(patterns[i], GLOB_BRACE, NULL, &found)) {
			put(files, patterns[i], json_string("[absent]"));
			continue;
		}
		for (char **path = found.gl_pathv; *path; path++)
			if (!stat(*path, &file) && S_ISREG(file.st_mode) && (file.st_mode & 0400))
				put(files, *path, read_harmlessly(*path));
		globfree(&found);
	}
	put(facts, "files", files);
}

void print_system(const json_t *facts)
{
	const char *path;
	json_t *contents;

	puts("\nSystem");
	json_object_foreach(json_object_get(facts, "files"), path, contents) {
		const char *text = json_string_value(contents);

		if (strchr(text, '\n')) {
			printf("  %s:\n", path);
			print_lines("    ", text);
		} else {
			printf("  %s: %s\n", path, text);
		}
	}
}

static bool is_of_interest(const char *line)
{
	static const char *const words[] = { "dpu", "SRAT", "BIOS-e820", "mce:", "EDAC", "DMAR" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(line, words[i]))
			return true;
	return false;
}

void gather_kernel_log(json_t *facts, const struct options *options __attribute__((unused)))
{
	int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *log = size < 0 ? NULL : calloc(size + 1, 1), *rest = log;
	json_t *lines = json_array();

	if (!log || klogctl(SYSLOG_ACTION_READ_ALL, log, size) < 0)
		json_array_append_new(lines, new_text("[%s: run this as root]", strerror(errno)));
	while (rest) {
		const char *line = strsep(&rest, "\n");

		if (is_of_interest(line))
			json_array_append_new(lines, new_text("%s", line));
	}
	free(log);
	put(facts, "kernel_log", lines);
}

void print_kernel_log(const json_t *facts)
{
	json_t *line;
	size_t i;

	puts("\nKernel messages");
	json_array_foreach(json_object_get(facts, "kernel_log"), i, line)
		print_lines("  ", json_string_value(line));
}
