/* SPDX-License-Identifier: MIT */
/* The log, which UPMEM_VERBOSE directs, and the detail of each thread's last error. */
#ifndef DPU_SHIM_REPORT_H
#define DPU_SHIM_REPORT_H

#include <dpu_error.h>

/* A longer message is cut. */
#define DPU_DETAIL_SIZE 4096

#define DPU_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))

/* Messages have no final newline. */
void dpu_warn(const char *format, ...) DPU_PRINTF(1, 2);
void dpu_info(const char *format, ...) DPU_PRINTF(1, 2);

/* Makes the message this thread's detail, logs it as a warning, and returns @error. */
dpu_error_t dpu_fail(dpu_error_t error, const char *format, ...) DPU_PRINTF(2, 3);
/* The same, with nothing logged. */
dpu_error_t dpu_fail_quietly(dpu_error_t error, const char *format, ...) DPU_PRINTF(2, 3);
dpu_error_t dpu_out_of_memory(void);

/* This thread's detail: DPU_DETAIL_SIZE bytes. */
char *dpu_detail(void);

#endif
