// SPDX-License-Identifier: MIT
/* The texts are part of the interface: scripts match on them. */
#include <stdio.h>

#include "common/types.h"
#include "libdpu-shim/base/error.h"

#define CODE_MASK ((1U << DPU_ERROR_ASYNC_JOB_TYPE_SHIFT) - 1)
#define ASYNC_TEXT "asynchronous operation error"

static const char *const code_texts[] = {
	[DPU_OK] = "success",
	[DPU_ERR_INTERNAL] = "internal error",
	[DPU_ERR_SYSTEM] = "system error",
	[DPU_ERR_DRIVER] = "driver error",
	[DPU_ERR_ALLOCATION] = "dpu allocation error",
	[DPU_ERR_INVALID_DPU_SET] = "invalid action for this dpu set",
	[DPU_ERR_INVALID_THREAD_ID] = "invalid thread id",
	[DPU_ERR_INVALID_NOTIFY_ID] = "invalid notify id",
	[DPU_ERR_INVALID_WRAM_ACCESS] = "invalid wram access",
	[DPU_ERR_INVALID_IRAM_ACCESS] = "invalid iram access",
	[DPU_ERR_INVALID_MRAM_ACCESS] = "invalid mram access",
	[DPU_ERR_INVALID_SYMBOL_ACCESS] = "invalid memory symbol access",
	[DPU_ERR_MRAM_BUSY] = "mram is busy",
	[DPU_ERR_TRANSFER_ALREADY_SET] = "dpu transfer is already set",
	[DPU_ERR_INVALID_PARALLEL_MEMORY_TRANSFER] =
		"invalid parallel transfer (should be to/from WRAM)",
	[DPU_ERR_WRAM_FIFO_FULL] = "cannot push to WRAM FIFO, FIFO full",
	[DPU_ERR_NO_PROGRAM_LOADED] = "no program has been loaded in the dpu set",
	[DPU_ERR_DIFFERENT_DPU_PROGRAMS] = "cannot access symbol on dpus with different programs",
	[DPU_ERR_CORRUPTED_MEMORY] = "corrupted memory",
	[DPU_ERR_DPU_DISABLED] = "dpu is disabled",
	[DPU_ERR_DPU_ALREADY_RUNNING] = "dpu is already running",
	[DPU_ERR_INVALID_MEMORY_TRANSFER] = "invalid memory transfer",
	[DPU_ERR_INVALID_LAUNCH_POLICY] = "invalid launch policy",
	[DPU_ERR_DPU_FAULT] = "dpu is in fault",
	[DPU_ERR_ELF_INVALID_FILE] = "invalid ELF file",
	[DPU_ERR_ELF_NO_SUCH_FILE] = "no such ELF file",
	[DPU_ERR_ELF_NO_SUCH_SECTION] = "no such ELF section",
	[DPU_ERR_TIMEOUT] = "result timeout",
	[DPU_ERR_INVALID_PROFILE] = "invalid profile",
	[DPU_ERR_UNKNOWN_SYMBOL] = "undefined symbol",
	[DPU_ERR_LOG_FORMAT] = "logging format error",
	[DPU_ERR_LOG_CONTEXT_MISSING] = "logging context missing",
	[DPU_ERR_LOG_BUFFER_TOO_SMALL] = "logging buffer too small",
	[DPU_ERR_VPD_INVALID_FILE] = "invalid VPD file",
	[DPU_ERR_VPD_NO_REPAIR] = "repairs have not been generated",
	[DPU_ERR_NO_THREAD_PER_RANK] = "no thread to perform multiple-rank operation",
	[DPU_ERR_INVALID_BUFFER_SIZE] = "invalid buffer size",
	[DPU_ERR_NONBLOCKING_SYNC_CALLBACK] = "nonblocking and synchronous callback is invalid",
	[DPU_ERR_TOO_MANY_TASKLETS] =
		"dpu program uses more tasklets than the hardware has threads",
	[DPU_ERR_SG_TOO_MANY_BLOCKS] =
		"scatter/gather transfer prepare exceed max number of blocks",
	[DPU_ERR_SG_LENGTH_MISMATCH] =
		"scatter/gather transfer mismatch between nr bytes in blocks and length",
	[DPU_ERR_SG_NOT_ACTIVATED] = "scatter/gather transfer not activated",
	[DPU_ERR_SG_NOT_MRAM_SYMBOL] =
		"scatter/gather transfer unsupported symbol (must be a mram symbol)",
};

static const char *const job_names[] = {
	[DPU_JOB_LAUNCH_RANK] = "launch_rank",
	[DPU_JOB_LAUNCH_DPU] = "launch_dpu",
	[DPU_JOB_SYNC] = "synchronization",
	[DPU_JOB_SYNC_PARALLEL] = "synchronization parallel",
	[DPU_JOB_WRITE_WRAM] = "copy_wram_to_matrix",
	[DPU_JOB_WRITE_WRAM_PARALLEL] = "parallel_copy_wram_to_matrix",
	[DPU_JOB_WRITE_FIFO] = "parallel_copy_wram_to_fifo",
	[DPU_JOB_WRITE_IRAM] = "copy_iram_to_matrix",
	[DPU_JOB_WRITE_MRAM] = "copy_mram_to_matrix",
	[DPU_JOB_READ_WRAM] = "copy_wram_from_matrix",
	[DPU_JOB_READ_WRAM_PARALLEL] = "parallel_copy_wram_from_matrix",
	[DPU_JOB_READ_FIFO] = "parallel_copy_wram_from_fifo",
	[DPU_JOB_READ_IRAM] = "copy_iram_from_matrix",
	[DPU_JOB_READ_MRAM] = "copy_mram_from_matrix",
	[DPU_JOB_BROADCAST_WRAM] = "copy_wram_to_rank",
	[DPU_JOB_BROADCAST_IRAM] = "copy_iram_to_rank",
	[DPU_JOB_BROADCAST_MRAM] = "copy_mram_to_rank",
	[DPU_JOB_CALLBACK] = "callback",
};

static const char *code_text(u32 code)
{
	return code < ARRAY_SIZE(code_texts) ? code_texts[code] : "unknown error";
}

static const char *job_name(u32 kind)
{
	if (kind == DPU_JOB_NONE || kind >= ARRAY_SIZE(job_names))
		return "unknown job type";
	return job_names[kind];
}

dpu_error_t dpu_tag_error(dpu_error_t error, enum dpu_job_kind kind)
{
	return DPU_ERR_ASYNC_JOBS | kind << DPU_ERROR_ASYNC_JOB_TYPE_SHIFT | (error & CODE_MASK);
}

const char *dpu_error_to_string(dpu_error_t error)
{
	u32 value = error & ~DPU_ERR_ASYNC_JOBS;
	char *text;

	if (!(error & DPU_ERR_ASYNC_JOBS))
		return strdup(code_text(value));
	if (!value)
		return strdup(ASYNC_TEXT);
	if (asprintf(&text, ASYNC_TEXT " (%s): %s (%#x)",
		     job_name(value >> DPU_ERROR_ASYNC_JOB_TYPE_SHIFT),
		     code_text(value & CODE_MASK), value) < 0)
		return NULL;
	return text;
}
