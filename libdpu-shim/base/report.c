// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdarg.h>
#include <unistd.h>

#include <dpu_shim.h>

#include "libdpu-shim/base/report.h"
#include "libdpu-shim/base/text.h"

#define SYSTEM_LOG_DIRECTORY "/var/log/dpu"

enum level {
	LEVEL_SILENT,
	LEVEL_WARNING,
	LEVEL_INFO,
};

/* With no @directory and no @to_stdout, the log is standard error. */
struct log_settings {
	enum level level;
	bool to_stdout;
	struct dpu_text directory;
	struct dpu_text name;
};

static _Thread_local char detail[DPU_DETAIL_SIZE];

/* The vendor has levels above "info", and one for each of its modules; here they are all one. */
static void read_item(struct log_settings *settings, struct dpu_text item)
{
	struct dpu_text prefix = dpu_text_split(&item, ":");
	struct dpu_text value = item.start ? dpu_text_trim(item) : prefix;
	int letter = value.length ? tolower((unsigned char)value.start[0]) : ' ';

	if (dpu_text_is(prefix, "-"))
		settings->to_stdout = true;
	else if (item.start && dpu_text_is(prefix, "dir"))
		settings->directory = value;
	else if (item.start && dpu_text_is(prefix, "logname"))
		settings->name = value;
	else if (strchr("s0", letter))
		settings->level = LEVEL_SILENT;
	else if (strchr("w1", letter))
		settings->level = LEVEL_WARNING;
	else if (strchr("idv234", letter))
		settings->level = LEVEL_INFO;
}

static struct log_settings read_settings(void)
{
	struct log_settings settings = { .level = LEVEL_WARNING, .name = dpu_text_of("libdpu") };
	struct dpu_text rest = dpu_text_of(secure_getenv("UPMEM_VERBOSE"));

	if (rest.length)
		settings.directory = dpu_text_of(".");
	if (!access(SYSTEM_LOG_DIRECTORY, W_OK))
		settings.directory = dpu_text_of(SYSTEM_LOG_DIRECTORY);
	while (rest.start)
		read_item(&settings, dpu_text_split(&rest, ","));
	return settings;
}

static FILE *open_log_file(const struct log_settings *settings)
{
	char path[PATH_MAX];

	if (settings->to_stdout || !settings->directory.length)
		return NULL;
	snprintf(path, sizeof(path), "%.*s/%.*s-%d.log", DPU_TEXT(settings->directory),
		 DPU_TEXT(settings->name), getpid());
	return fopen(path, "ae");
}

/* Messages are rare, so nothing is kept between them. */
static void log_message(enum level level, const char *message)
{
	struct log_settings settings = read_settings();
	FILE *standard = settings.to_stdout ? stdout : stderr;
	FILE *file;

	if (level > settings.level)
		return;
	file = open_log_file(&settings);
	fprintf(file ?: standard, "libdpu: %s\n", message);
	if (file)
		fclose(file);
}

/* The arguments may point into the detail, so the message is made apart from it. */
static DPU_PRINTF(3, 0) void report(enum level level, bool is_detail, const char *format,
				    va_list arguments)
{
	char message[DPU_DETAIL_SIZE];

	vsnprintf(message, sizeof(message), format, arguments);
	if (is_detail)
		snprintf(detail, sizeof(detail), "%s", message);
	if (level != LEVEL_SILENT)
		log_message(level, message);
}

void dpu_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(LEVEL_WARNING, false, format, arguments);
	va_end(arguments);
}

void dpu_info(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(LEVEL_INFO, false, format, arguments);
	va_end(arguments);
}

dpu_error_t dpu_fail(dpu_error_t error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(LEVEL_WARNING, true, format, arguments);
	va_end(arguments);
	return error;
}

dpu_error_t dpu_fail_quietly(dpu_error_t error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(LEVEL_SILENT, true, format, arguments);
	va_end(arguments);
	return error;
}

dpu_error_t dpu_out_of_memory(void)
{
	return dpu_fail(DPU_ERR_SYSTEM, "out of memory");
}

char *dpu_detail(void)
{
	return detail;
}

const char *dpu_shim_last_error(void)
{
	return detail;
}
