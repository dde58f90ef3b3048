// SPDX-License-Identifier: MIT
/* Random programs of every form, on which threaded code and the executor must agree. */
#include "model/core/state.h"
#include "isa/form.h"
#include "selftests/core/rig.h"

#define NR_FORMS 973
#define PROGRAM_SIZE 96
/* The bytes of WRAM and MRAM that start with something in them. */
#define DATA_SIZE 256

struct generator {
	u64 random;
	struct dpu_form forms[NR_FORMS];
	unsigned int nr_forms;
};

static bool collect_form(const struct dpu_form *form, void *context)
{
	struct generator *generator = context;

	assert_in_range(generator->nr_forms, 0, NR_FORMS - 1);
	generator->forms[generator->nr_forms++] = *form;
	return false;
}

static void generator_init(struct generator *generator)
{
	generator->random = test_seed();
	generator->nr_forms = 0;
	for (unsigned int opcode = 0; opcode < DPU_NR_OPCODES; opcode++)
		dpu_visit_forms(opcode, collect_form, generator);
	assert_int_equal(generator->nr_forms, NR_FORMS);
}

static bool one_in(u64 *random, u64 n)
{
	return !random_below(random, n);
}

/* Flags and conditions turn on values near 0 and near a power of two. */
static u32 random_value(u64 *random)
{
	u32 near = random_below(random, 3) - 1;

	if (one_in(random, 4))
		return random_u64(random);
	return one_in(random, 2) ? near : near + (1U << random_below(random, 32));
}

/* Most jumps go a little way forward, and most addresses are good. */
static s64 random_operand(u64 *random, const struct dpu_field *field, u32 pc, bool is_access)
{
	s64 value = 0;

	if (field->role == ROLE_TARGET && !one_in(random, 200))
		return one_in(random, 30) ? random_below(random, pc + 1) :
					    pc + 1 + random_below(random, 3);
	if (field->role == ROLE_OFFSET && !one_in(random, 8))
		return 8 * random_below(random, DATA_SIZE / 8);
	if (field->role == ROLE_RA && is_access && !one_in(random, 4))
		return DPU_REG_ZERO + random_below(random, 8);
	if (field->role == ROLE_IMMEDIATE && one_in(random, 2))
		return (s64)random_below(random, 5) - 1;
	while (!dpu_field_read(field, random_u64(random), &value))
		;
	return value;
}

static u64 random_instruction(struct generator *generator, u32 pc)
{
	/* Few forms move data, so choose the opcode evenly as often as the form. */
	unsigned int opcode = random_below(&generator->random, 2 * DPU_NR_OPCODES);
	const struct dpu_form *form;
	u64 word;

	do {
		form = &generator->forms[random_below(&generator->random, NR_FORMS)];
	} while (opcode < DPU_NR_OPCODES && form->opcode != opcode);

	word = form->value;
	for (unsigned int i = 0; i < form->nr_fields; i++) {
		const struct dpu_field *field = &dpu_fields[form->fields[i]];
		bool is_access = form->opcode >= DPU_OP_LBU && form->opcode <= DPU_OP_CALL;

		while (!dpu_field_write(
			field, random_operand(&generator->random, field, pc, is_access), &word))
			;
	}
	return word;
}

static void load_random_program(struct generator *generator, struct rig *rigs[2])
{
	u32 data[DATA_SIZE / sizeof(u32)];
	u64 program[PROGRAM_SIZE];

	for (u32 pc = 0; pc < PROGRAM_SIZE; pc++)
		program[pc] = random_instruction(generator, pc);
	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		data[i] = random_value(&generator->random);

	for (int side = 0; side < 2; side++) {
		struct dpu_core *core = rigs[side]->core;

		dpu_core_clear(core);
		for (u32 pc = 0; pc < PROGRAM_SIZE; pc++)
			dpu_core_write_iram(core, pc, program[pc]);
		memcpy(core->machine.wram, data, sizeof(data));
		memcpy(rigs[side]->config.mram, data, sizeof(data));
	}
}

/* Puts new life into a program, however it has ended: two threads start somewhere, anew. */
static void stir(u64 random, struct dpu_core *core)
{
	for (u8 bit = 0; bit < core->chip.nr_threads; bit++)
		dpu_core_clear_run(core, bit);
	for (int i = 0; i < 2; i++) {
		struct dpu_thread *thread =
			&core->machine.threads[random_below(&random, core->chip.nr_threads)];

		for (int number = 0; number < DPU_NR_REGISTERS; number++)
			thread->r[number] = random_value(&random);
		thread->pc = random_below(&random, PROGRAM_SIZE);
		dpu_core_resume(core, thread->id);
	}
}

static void compare(struct generator *generator, unsigned int chip, unsigned int programs)
{
	struct rig *rigs[] = { rig_create(chip), rig_create(chip | RIG_EXACT) };
	u64 enough = 250ULL * programs, instructions = 0;

	while (programs--) {
		load_random_program(generator, rigs);
		for (int run = 0; run < 32; run++) {
			u64 seed = random_u64(&generator->random);

			/* Faults are frequent, so go on past a few. */
			for (int side = 0; side < 2; side++) {
				dpu_core_faults(rigs[side]->core)->halted = false;
				if (run % 4 == 0)
					stir(seed, rigs[side]->core);
			}
			dpu_core_run(rigs[0]->core, 1 + random_below(&generator->random, 1000));
			rig_catch_up(rigs[1], rigs[0]);
		}
		instructions += rig_counts(rigs[0]).instructions;
	}
	/* Programs that all faulted at once would agree too. */
	assert_in_range(instructions, enough, U64_MAX);
	rig_destroy(rigs[0]);
	rig_destroy(rigs[1]);
}

TEST(threaded_code_agrees_with_the_executor)
{
	static struct generator generator;

	generator_init(&generator);
	compare(&generator, 0, 500);
	compare(&generator, RIG_V1B, 500);
}

/* The threads race on a word, so the result shows any change in their order. */
CORE_TEST(a_race_ends_alike_however_it_is_sliced)
{
	static const u32 budgets[] = { U32_MAX, 1, 7, 1000, 5000 };
	u64 first[2] = {};

	for (size_t i = 0; i < ARRAY_SIZE(budgets); i++) {
		rig_load(rig, "jeq id, 7, . + 2; boot id, 1; move r1, 1000; move r3, 64; "
			      "again: lw r0, zero, 0; lsl_add r0, r0, r0, 5; "
			      "add r0, id, r0, true, . + 1; sw zero, 0, r0; ldma r3, r3, 3; "
			      "add r1, r1, -1, nz, again");
		dpu_core_boot(rig->core, 0);
		while (rig_active(rig))
			dpu_core_run(rig->core, budgets[i]);
		if (!i) {
			first[0] = dpu_core_read_wram(rig->core, 0);
			first[1] = rig_counts(rig).cycles;
		}
		assert_int_equal(dpu_core_read_wram(rig->core, 0), first[0]);
		assert_int_equal(rig_counts(rig).cycles, first[1]);
	}
}
