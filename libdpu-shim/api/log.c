// SPDX-License-Identifier: MIT
/* Fetching the log of a DPU. */
#include <dpu_log.h>
#include <dpu_log_internals.h>
#include <dpu_management.h>

#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/executable/executable.h"

/* As the runtime keeps it in WRAM. */
struct log_state {
	u32 written;
	u32 wrapped;
};

static dpu_error_t read_state(struct dpu_t *dpu, struct log_state *state)
{
	const struct dpu_program_t *program = dpu->program;
	dpu_error_t error;

	if (!program)
		return dpu_fail(DPU_ERR_LOG_CONTEXT_MISSING,
				DPU_NAME " has no program, and so no log", DPU_NAME_OF(dpu));
	if (program->printf_buffer_address == DPU_NO_ADDRESS ||
	    program->printf_write_pointer_address == DPU_NO_ADDRESS)
		return dpu_fail(DPU_ERR_LOG_CONTEXT_MISSING, "%s never prints, and so has no log",
				dpu_program_name(program));

	error = dpu_read(dpu, dpu_range_at(program->printf_write_pointer_address, sizeof(*state)),
			 state);
	if (error)
		return error;
	if (state->wrapped)
		return dpu_fail(
			DPU_ERR_LOG_BUFFER_TOO_SMALL,
			DPU_NAME
			" printed more than the %u bytes of its log: raise STDOUT_BUFFER_INIT",
			DPU_NAME_OF(dpu), program->printf_buffer_size);
	if (state->written > min_t(u32, program->printf_buffer_size, DPU_MRAM_SIZE))
		return dpu_fail(DPU_ERR_LOG_FORMAT,
				DPU_NAME
				" has overwritten the state of its log: %u bytes used of %u",
				DPU_NAME_OF(dpu), state->written, program->printf_buffer_size);
	return DPU_OK;
}

/* The caller frees @bytes, whatever the result. */
static dpu_error_t fetch(struct dpu_t *dpu, u8 **bytes, u32 *size)
{
	struct log_state state = {};
	dpu_error_t error = read_state(dpu, &state);
	struct dpu_range range;

	if (error || !state.written)
		return error;
	range = dpu_range_at(dpu->program->printf_buffer_address,
			     DIV_ROUND_UP(state.written, DPU_MRAM_ALIGN) * DPU_MRAM_ALIGN);
	*size = state.written;
	*bytes = malloc(range.size);
	return *bytes ? dpu_read(dpu, range, *bytes) : dpu_out_of_memory();
}

dpu_error_t dpulog_read_for_dpu_(struct dpu_t *dpu, dpu_log_print_fct_t print, void *arg)
{
	dpu_error_t error = dpu_check_single(dpu_set_from_dpu(dpu), "reading a log");
	u8 *bytes = NULL;
	u32 size = 0;

	if (error)
		return error;
	dpu_lock_rank(dpu->rank);
	error = fetch(dpu, &bytes, &size);
	dpu_unlock_rank(dpu->rank);

	if (!error)
		error = dpulog_read_and_display_contents_of(bytes, size, print, arg);
	free(bytes);
	return error;
}

dpu_error_t dpulog_read_for_dpu(struct dpu_t *dpu, FILE *stream)
{
	return dpulog_read_for_dpu_(dpu, dpulog_c_print_fct, stream);
}

dpu_error_t dpu_log_read(struct dpu_set_t dpu, FILE *stream)
{
	dpu_error_t error = dpu_check_single(dpu, "reading a log");

	if (!error)
		error = dpulog_c_print_fct(stream, DPU_LOG_FORMAT_HEADER, dpu_get_id(dpu.dpu));
	return error ? error : dpulog_read_for_dpu(dpu.dpu, stream);
}
