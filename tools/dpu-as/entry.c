// SPDX-License-Identifier: MIT
/* A DPU starts at instruction 0, with no caller. This checks that the program expects as much. */
#include "isa/isa.h"
#include "tools/dpu-as/state.h"

#define LINK_REGISTER 23
#define ADD_STARTUP "add .include \"runtime.inc\" before all code, or build with dpu-clang"

/* What is known of the value that the link register had at the start. */
enum link {
	LINK_HELD,
	LINK_COPIED,
	LINK_LOST,
	NR_LINK_STATES,
};

/* Every path from one instruction on, as far as the targets are constant. */
struct walk {
	bool seen[DPU_MAX_IRAM_SIZE][NR_LINK_STATES];
	struct step {
		u16 pc;
		u8 link;
	} pending[DPU_MAX_IRAM_SIZE * NR_LINK_STATES];
	unsigned int nr_pending;
	bool can_stop;
	/* A jump to the first value of the link register, or -1. */
	int return_pc;
};

static bool runs_on(const struct dpu_instruction *instruction)
{
	if (instruction->opcode == DPU_OP_CALL)
		return instruction->destination != DPU_DEST_NONE;
	return instruction->opcode != DPU_OP_FAULT && instruction->opcode != DPU_OP_STOP &&
	       (instruction->action != DPU_ACTION_JUMP || instruction->condition != DPU_CC_TRUE);
}

bool as_runs_on(u64 word)
{
	struct dpu_instruction instruction;

	return dpu_decode(word, &instruction) && runs_on(&instruction);
}

static void visit(struct walk *walk, u32 pc, enum link link)
{
	pc %= DPU_MAX_IRAM_SIZE;
	if (!walk->seen[pc][link])
		walk->pending[walk->nr_pending++] = (struct step){ pc, link };
	walk->seen[pc][link] = true;
}

/* A function that calls others copies the link register first, and puts it back to return. */
static enum link link_after(const struct dpu_instruction *instruction, enum link link)
{
	bool writes_pair = instruction->destination > DPU_DEST_REGISTER;

	if (link != LINK_HELD)
		return link;
	if (instruction->ra == LINK_REGISTER || instruction->rb == LINK_REGISTER ||
	    (instruction->opcode == DPU_OP_SD && instruction->rb == LINK_REGISTER - 1))
		return LINK_COPIED;
	return instruction->destination != DPU_DEST_NONE &&
			       instruction->rc + writes_pair == LINK_REGISTER ?
		       LINK_LOST :
		       LINK_HELD;
}

static void follow(struct walk *walk, struct step step, const struct dpu_instruction *instruction)
{
	enum link link = link_after(instruction, step.link);

	walk->can_stop |= instruction->opcode == DPU_OP_STOP;
	if (runs_on(instruction))
		visit(walk, step.pc + 1, link);
	if (instruction->action == DPU_ACTION_JUMP && instruction->condition != DPU_CC_FALSE)
		visit(walk, instruction->target, link);
	if (instruction->opcode != DPU_OP_CALL || instruction->rb != DPU_REG_IMMEDIATE)
		return;
	if (instruction->ra == DPU_REG_ZERO)
		visit(walk, instruction->immediate, runs_on(instruction) ? LINK_LOST : link);
	else if (instruction->ra == LINK_REGISTER && step.link != LINK_LOST)
		walk->return_pc = step.pc;
}

static void walk_from(const struct dpu_assembly *as, u32 pc, struct walk *walk)
{
	const struct image *iram = &as->images[DPU_AS_IRAM];

	*walk = (struct walk){ .return_pc = -1 };
	visit(walk, pc, LINK_HELD);
	while (walk->nr_pending) {
		struct step step = walk->pending[--walk->nr_pending];
		struct dpu_instruction instruction;

		if (step.pc < iram->size / DPU_INSTRUCTION_SIZE &&
		    dpu_decode(((const u64 *)iram->bytes)[step.pc], &instruction))
			follow(walk, step, &instruction);
	}
}

bool as_reaches(const struct dpu_assembly *as, u32 pc)
{
	struct walk walk;

	walk_from(as, 0, &walk);
	return pc < DPU_MAX_IRAM_SIZE && memchr(walk.seen[pc], true, NR_LINK_STATES);
}

static const struct symbol *find_code(const struct dpu_assembly *as, const char *name)
{
	const struct symbol *symbol = as_find_anywhere(as, name);

	return symbol && symbol->value.piece && is_code(symbol->value.piece->section) ? symbol :
											NULL;
}

void as_check_entry(struct dpu_assembly *as)
{
	const struct symbol *startup = find_code(as, STARTUP_SYMBOL);
	const struct symbol *function = find_code(as, "main");
	struct walk walk;

	if (startup && startup->value.number && !startup->is_used &&
	    !as_reaches(as, startup->value.number))
		as_fail_at(as, startup->place, "a DPU starts at the first instruction, %s",
			   "but other code comes before " STARTUP_SYMBOL
			   ": put it first, or in .section " STARTUP_SECTION);
	if (startup)
		return;

	if (function && !function->is_used && !as_reaches(as, function->value.number)) {
		walk_from(as, function->value.number, &walk);
		if (walk.return_pc >= 0)
			as_fail_at(as, function->place,
				   "there is no start-up code to call main: " ADD_STARTUP);
		as_warn_at(as, function->place,
			   "nothing calls main, and a DPU starts at the first instruction");
	}
	walk_from(as, 0, &walk);
	if (walk.return_pc < 0)
		return;
	/* Without main this may be code for ldmai to load; with a stop, a path never taken. */
	if (function && !walk.can_stop)
		as_fail_at(
			as, as->lines[walk.return_pc],
			"this returns, but there is no start-up code to return to: " ADD_STARTUP);
	as_warn_at(as, as->lines[walk.return_pc],
		   "if this is reached, there is no start-up code to return to");
}
