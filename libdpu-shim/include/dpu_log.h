/* SPDX-License-Identifier: MIT */
/* What a DPU program has printed. */
#ifndef DPU_LOG_H
#define DPU_LOG_H

#include <stdio.h>

#include <dpu_error.h>
#include <dpu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* dpu_log_read() of dpu.h, without the heading. */
dpu_error_t dpulog_read_for_dpu(struct dpu_t *dpu, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
