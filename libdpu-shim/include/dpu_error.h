/* SPDX-License-Identifier: MIT */
/* What the functions of the library return. The numbers are those of SDK 2024.2. */
#ifndef DPU_ERROR_H
#define DPU_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The code gives the kind of failure. Its cause (which symbol, which limit, which tasklet) goes to
 * the log of the library, which is standard error unless UPMEM_VERBOSE says otherwise or
 * /var/log/dpu is writable.
 */
typedef enum dpu_error_t {
	DPU_OK = 0,

	/* The library, the system and the rank */
	DPU_ERR_INTERNAL = 1,
	DPU_ERR_SYSTEM = 2,
	DPU_ERR_DRIVER = 3,
	DPU_ERR_TIMEOUT = 27,
	DPU_ERR_CORRUPTED_MEMORY = 18,
	DPU_ERR_VPD_INVALID_FILE = 33,
	DPU_ERR_VPD_NO_REPAIR = 34,

	/* Allocation and sets */
	DPU_ERR_ALLOCATION = 4,
	DPU_ERR_INVALID_DPU_SET = 5,
	DPU_ERR_DPU_DISABLED = 19,
	DPU_ERR_INVALID_PROFILE = 28,
	DPU_ERR_NO_THREAD_PER_RANK = 35,

	/* Executables and their symbols */
	DPU_ERR_NO_PROGRAM_LOADED = 16,
	DPU_ERR_DIFFERENT_DPU_PROGRAMS = 17,
	DPU_ERR_ELF_INVALID_FILE = 24,
	DPU_ERR_ELF_NO_SUCH_FILE = 25,
	DPU_ERR_ELF_NO_SUCH_SECTION = 26,
	DPU_ERR_UNKNOWN_SYMBOL = 29,
	DPU_ERR_TOO_MANY_TASKLETS = 38,

	/* Launches and callbacks */
	DPU_ERR_INVALID_THREAD_ID = 6,
	DPU_ERR_INVALID_NOTIFY_ID = 7,
	DPU_ERR_DPU_ALREADY_RUNNING = 20,
	DPU_ERR_INVALID_LAUNCH_POLICY = 22,
	DPU_ERR_DPU_FAULT = 23,
	DPU_ERR_NONBLOCKING_SYNC_CALLBACK = 37,

	/* Transfers */
	DPU_ERR_INVALID_WRAM_ACCESS = 8,
	DPU_ERR_INVALID_IRAM_ACCESS = 9,
	DPU_ERR_INVALID_MRAM_ACCESS = 10,
	DPU_ERR_INVALID_SYMBOL_ACCESS = 11,
	DPU_ERR_MRAM_BUSY = 12,
	DPU_ERR_TRANSFER_ALREADY_SET = 13,
	DPU_ERR_INVALID_PARALLEL_MEMORY_TRANSFER = 14,
	DPU_ERR_WRAM_FIFO_FULL = 15,
	DPU_ERR_INVALID_MEMORY_TRANSFER = 21,
	DPU_ERR_INVALID_BUFFER_SIZE = 36,
	DPU_ERR_SG_TOO_MANY_BLOCKS = 39,
	DPU_ERR_SG_LENGTH_MISMATCH = 40,
	DPU_ERR_SG_NOT_ACTIVATED = 41,
	DPU_ERR_SG_NOT_MRAM_SYMBOL = 42,

	/* Logs of DPU programs */
	DPU_ERR_LOG_FORMAT = 30,
	DPU_ERR_LOG_CONTEXT_MISSING = 31,
	DPU_ERR_LOG_BUFFER_TOO_SMALL = 32,

	/*
	 * Bit 31 marks the failure of a job that nobody was waiting for. The low 16 bits then hold
	 * one of the codes above, and the bits between them the kind of job.
	 */
	DPU_ERR_ASYNC_JOBS = -0x7fffffff - 1
} dpu_error_t;

#define DPU_ERROR_ASYNC_JOB_TYPE_SHIFT 16

/* A few words for @error, in a new string that the caller may pass to free(). */
const char *dpu_error_to_string(dpu_error_t error);

#ifdef __cplusplus
}
#endif

#endif
