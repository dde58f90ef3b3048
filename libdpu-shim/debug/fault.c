// SPDX-License-Identifier: MIT
/*
 * Saying why a DPU is in fault. The chip tells the kind and the thread; the rest is worked out
 * from the instruction and the thread's registers, in the same way on every backend.
 */
#include "isa/access.h"
#include "libdpu-shim/debug/snapshot.h"
#include "libdpu-shim/executable/executable.h"

#define explain(state, ...) \
	dpu_append((state)->explanation, sizeof((state)->explanation), __VA_ARGS__)

struct culprit {
	struct dpu_t *dpu;
	u32 registers[DPU_REG_IMMEDIATE + 1];
	u16 pc;
	struct dpu_instruction instruction;
};

/* The codes with which the runtime of the DPU compiler gives up. */
static const char *const runtime_faults[] = {
	"breakpoint",
	"heap exhausted",
	"division by zero",
	"failed assertion",
	"halt() or abort()",
	"a printf() larger than the log",
	"profiling started twice",
	"profiling stopped before it started",
	"mram_write_unaligned() with addresses that differ modulo 8",
	"a counter mode that only v1B has",
};

static void identify(struct culprit *culprit, const struct dpu_thread_state *thread, u8 id)
{
	const u32 constants[] = { 0, 1, U32_MAX, 1U << 31, id, 2 * id, 4 * id, 8 * id };

	memcpy(culprit->registers, thread->registers, sizeof(thread->registers));
	memcpy(&culprit->registers[DPU_REG_ZERO], constants, sizeof(constants));
	culprit->pc = thread->pc;
}

/* A chip may complete a load that faults, and so overwrite the register that held its address. */
static bool address_is_lost(const struct culprit *culprit)
{
	const struct dpu_instruction *load = &culprit->instruction;

	if (culprit->dpu->rank->transport->backend->precise_faults || !is_load(load->opcode))
		return false;
	return load->ra == load->rc ||
	       (load->destination != DPU_DEST_REGISTER && load->ra == load->rc + 1);
}

static void explain_access(const struct culprit *culprit, struct dpu_inspect_state *state)
{
	const struct dpu_instruction *access = &culprit->instruction;
	u32 address = dpu_access_address(culprit->registers, access);
	u32 size = access_size(access->opcode);
	const char *verb = is_store(access->opcode) ? "store" : "load";

	explain(state, "bad address (");
	if (access->bounded)
		explain(state, "through a bounded pointer)");
	else if (address_is_lost(culprit))
		explain(state, "%u-byte load that is misaligned or outside WRAM)", size);
	else if (address % size)
		explain(state, "%u-byte %s at %#x is misaligned)", size, verb, address);
	else
		explain(state, "%u-byte %s at %#x is outside the %u bytes of WRAM)", size, verb,
			address, culprit->dpu->rank->chip->wram_size);
}

static void explain_dma(const struct culprit *culprit, struct dpu_inspect_state *state)
{
	struct dpu_dma dma = dpu_dma_request(culprit->registers, &culprit->instruction);
	const struct dpu_chip *chip = culprit->dpu->rank->chip;
	bool code = culprit->instruction.opcode == DPU_OP_LDMAI;
	const struct {
		const char *memory;
		u32 address;
		u32 limit;
	} ends[] = {
		{ "MRAM", dma_round(dma.mram), DPU_MRAM_SIZE },
		{ code ? "IRAM" : "WRAM", dma_round(dma.local),
		  code ? chip->iram_size * DPU_INSTRUCTION_SIZE : chip->wram_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if ((u64)ends[i].address + dma.size > ends[i].limit) {
			explain(state,
				"bad DMA (%u bytes at %#x pass the end of the %u bytes of %s)",
				dma.size, ends[i].address, ends[i].limit, ends[i].memory);
			return;
		}
	}
	explain(state, "bad DMA (MRAM is out of reach)");
}

static void explain_code(u32 code, struct dpu_inspect_state *state)
{
	state->fault_code = code;
	if (code < ARRAY_SIZE(runtime_faults))
		explain(state, "%s (fault %u)", runtime_faults[code], code);
	else
		explain(state, "fault %d", (s32)code);
}

static enum dpu_inspect_fault explain_cause(struct culprit *culprit, enum dpu_fault_kind kind,
					    u64 word, struct dpu_inspect_state *state)
{
	enum dpu_opcode opcode;

	if (!dpu_decode(word, &culprit->instruction)) {
		explain(state, "undefined instruction %#llx", (unsigned long long)word);
		return DPU_INSPECT_UNDEFINED_INSTRUCTION;
	}
	opcode = culprit->instruction.opcode;
	if (kind == DPU_FAULT_MEMORY) {
		explain_access(culprit, state);
		return DPU_INSPECT_BAD_ADDRESS;
	}
	if (kind == DPU_FAULT_DMA && is_dma(opcode)) {
		explain_dma(culprit, state);
		return DPU_INSPECT_BAD_DMA;
	}
	if (opcode == DPU_OP_FAULT) {
		explain_code(culprit->instruction.immediate, state);
		return DPU_INSPECT_FAULT_INSTRUCTION;
	}
	explain(state, culprit->dpu->rank->profile.sim_check ? "halted in a deadlock" : "halted");
	return DPU_INSPECT_HALTED;
}

/* A division or an allocation faults inside the runtime; the call is what its author can fix. */
static dpu_error_t explain_caller(const struct culprit *culprit, struct dpu_inspect_state *state)
{
	const struct dpu_program_t *program = culprit->dpu->program;
	u32 pc = culprit->registers[DPU_RETURN_ADDRESS_REGISTER] - 1, offset;
	struct dpu_instruction call;
	dpu_error_t error;
	u64 word;

	if (dpu_inspect_function(program, pc, &offset) ==
	    dpu_inspect_function(program, culprit->pc, &offset))
		return DPU_OK;
	error = dpu_fetch(culprit->dpu, pc, &word);
	if (!error && dpu_decode_call(word, &call)) {
		state->fault_caller = pc;
		explain(state, ", called from ");
		dpu_append_place(state->explanation, sizeof(state->explanation), program, pc);
	}
	return error;
}

dpu_error_t dpu_diagnose(struct dpu_t *dpu, const struct dpu_snapshot *snapshot,
			 struct dpu_inspect_state *state)
{
	const struct dpu_faults *faults = &snapshot->faults;
	enum dpu_fault_kind kind = DPU_FAULT_BREAKPOINT;
	struct culprit culprit = { .dpu = dpu };
	dpu_error_t error;
	u64 word;

	state->fault_caller = -1;
	if (!faults->halted)
		return DPU_OK;
	while (kind < DPU_NR_FAULT_KINDS && !faults->raised[kind])
		kind++;
	if (kind == DPU_NR_FAULT_KINDS) {
		state->fault = DPU_INSPECT_HALTED;
		explain(state, DPU_NAME " was halted by a debugger", DPU_NAME_OF(dpu));
		return DPU_OK;
	}

	state->fault_tasklet = faults->thread[kind];
	identify(&culprit, &snapshot->threads[state->fault_tasklet], state->fault_tasklet);
	error = dpu_fetch(dpu, culprit.pc, &word);
	if (error)
		return error;

	explain(state, DPU_NAME ", tasklet %u: ", DPU_NAME_OF(dpu), state->fault_tasklet);
	state->fault = explain_cause(&culprit, kind, word, state);
	explain(state, " at ");
	dpu_append_place(state->explanation, sizeof(state->explanation), dpu->program, culprit.pc);
	return explain_caller(&culprit, state);
}
