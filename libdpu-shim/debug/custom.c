// SPDX-License-Identifier: MIT
/* The calls of dpu_custom.h. */
#include <stdatomic.h>

#include <dpu_custom.h>

#include "libdpu-shim/debug/debug.h"

dpu_error_t dpu_custom_for_rank(struct dpu_rank_t *rank __attribute__((unused)),
				dpu_custom_command_t command,
				dpu_custom_command_args_t args __attribute__((unused)))
{
	static const char *const asks_for_output[DPU_COMMAND_SET_SLICE_INFO + 1] = {
		[DPU_COMMAND_CUSTOM_LABEL] = "DPU_COMMAND_CUSTOM_LABEL",
		[DPU_COMMAND_POSTMORTEM] = "DPU_COMMAND_POSTMORTEM",
		[DPU_COMMAND_SYSTEM_REPORT] = "DPU_COMMAND_SYSTEM_REPORT",
		[DPU_COMMAND_EVENT_START] = "DPU_COMMAND_EVENT_START",
		[DPU_COMMAND_EVENT_END] = "DPU_COMMAND_EVENT_END",
	};
	static atomic_bool mentioned[ARRAY_SIZE(asks_for_output)];

	if ((size_t)command >= ARRAY_SIZE(asks_for_output))
		return dpu_fail(DPU_ERR_INTERNAL, "there is no custom command %d", command);
	if (asks_for_output[command] && !atomic_exchange(&mentioned[command], true))
		dpu_warn("%s has no effect; use dpu-run --stats or --trace, or dpu_inspect.h",
			 asks_for_output[command]);
	return DPU_OK;
}

dpu_error_t dpu_custom_for_dpu(struct dpu_t *dpu, dpu_custom_command_t command,
			       dpu_custom_command_args_t args)
{
	dpu_error_t error = dpu_set_check(dpu_set_from_dpu(dpu));

	if (error)
		return error;
	return dpu_custom_for_rank(dpu->rank, command, args);
}
