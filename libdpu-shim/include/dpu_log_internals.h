/* SPDX-License-Identifier: MIT */
/* The log of a DPU, sent somewhere other than a stream. */
#ifndef DPU_LOG_INTERNALS_H
#define DPU_LOG_INTERNALS_H

#include <stddef.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The heading that dpu_log_read() writes, as a format for the id of the DPU. */
#define DPU_LOG_FORMAT_HEADER "=== DPU#0x%x ===\n"

/* Gets the text piece by piece, as printf() would. An error ends the read and is its result. */
typedef dpu_error_t (*dpu_log_print_fct_t)(void *arg, const char *format, ...);

/* The one for which @stream is a FILE pointer. */
dpu_error_t dpulog_c_print_fct(void *stream, const char *format, ...);

dpu_error_t dpulog_read_for_dpu_(struct dpu_t *dpu, dpu_log_print_fct_t print, void *arg);

/* Formats a copy of a log buffer. A damaged record ends the text with DPU_ERR_LOG_FORMAT. */
dpu_error_t dpulog_read_and_display_contents_of(void *bytes, size_t size, dpu_log_print_fct_t print,
						void *arg);

#ifdef __cplusplus
}
#endif

#endif
