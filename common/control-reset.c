// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Bringing a rank up and down. The order of a reset is the one that the vendor's library uses on
 * silicon; what the chips need of it is not published, so no step is left out.
 */
#include "common/dram.h"

#define SLOWEST_DIVIDER 8
#define PROBE_DIVIDER 4
#define HOTTEST_CLASS 7
#define PC_MODE_16_BITS 4
#define NR_WRAM_BANKS 4
/* Silicon scrubs in 0.11 s. A model on a busy host outlasts one brief wait. */
#define MAX_SCRUB_WAITS 16

/* Each thread runs this. Those below 16 release every atomic bit between them. */
static const u64 reset_program[] = {
	0x0073000f0000, /* add r0, id, 240 */
	0x7c0380000002, /* release r0, 0, nz, 2 */
	0x0c03080f0001, /* add r0, r0, -16, pl, 1 */
	0x006300700000, /* add r0, zero, 7: clears both flags */
	0x3c6420800000, /* time_cfg r0: resets and stops the counter */
	DPU_INSN_STOP_AT,
};

/* Zeroes WRAM, whose size is in its first word, and then copies those zeros all over MRAM. */
static const u64 scrub_program[] = {
	0x706344000000, /* lw r0, zero, 0 */
	0x0003ffcfffff, /* add r0, r0, -4 */
	0x7c0344000000, /* sw r0, 0, 0 */
	0x3c0383000001, /* jnz r0, 1 */
	0x60e304000000, /* move r1, DPU_MRAM_SIZE */
	0x0087ff001fff, /* add r1, r1, -2048 */
	0x7000ff020002, /* sdma r0, r1, 255 */
	0x3c0783000005, /* jnz r1, 5 */
	DPU_INSN_STOP_AT,
};

/* add rN, zero, 0 */
#define ZERO_REGISTER(n) (0x006300000000ULL | (u64)(n) << 39)

static const struct dpu_chip *chip_of(const struct dpu_link *link)
{
	return dpu_chip_from_id(link->chip_id);
}

static void queue_soft_reset(struct dpu_link *link, u8 divider)
{
	u8 code = divider == 3 || divider == 4 ? divider : divider == SLOWEST_DIVIDER ? 0 : 8;

	dpu_link_word(link, DPU_CI_SOFT_RESET | code);
	dpu_link_forget(link);
	link->enabled = dpu_link_dpus(link);
}

/* Sends @word, to which every chip must give the same answer. */
static int ask_chips(struct dpu_link *link, u64 word, u32 *answer)
{
	const struct dpu_command *result = dpu_link_word(link, word);
	int err = dpu_link_flush(link);
	unsigned int ci;

	if (err)
		return err;
	if (!link->cis)
		return -EIO;
	*answer = result->words[__ffs64(link->cis)] & U32_MAX;
	dpu_for_each_bit(ci, link->cis)
		if ((result->words[ci] & U32_MAX) != *answer)
			return -EIO;
	return 0;
}

static void queue_wiring(struct dpu_link *link)
{
	dpu_link_word(link, dpu_wiring_command(&link->wiring));
}

static int find_wiring(struct dpu_link *link)
{
	u32 answer;
	int err = ask_chips(link, DPU_CI_BIT_ORDER, &answer);

	if (err)
		return err;
	if (!dpu_wiring_discover(&link->wiring, answer))
		return -EIO;
	queue_wiring(link);
	return 0;
}

static int identify(struct dpu_link *link)
{
	u32 id;
	int err = ask_chips(link, DPU_CI_IDENTITY, &id);

	if (err)
		return err;
	/* The chip does not undo the wiring for this answer. */
	id = dpu_wiring_to_dpu(&link->wiring, id);
	if (!dpu_chip_from_id(id) || (link->chip_id && id != link->chip_id))
		return -EIO;
	link->chip_id = id;
	return 0;
}

/* Bits may be permuted within a byte, so only their number tells the bytes apart. */
static bool has_straight_bytes(u64 answer)
{
	for (unsigned int i = 0; i < sizeof(answer); i++)
		if (hweight8(dpu_ci_byte(answer, i)) !=
		    hweight8(dpu_ci_byte(DPU_CI_BYTE_ORDER_ANSWER, i)))
			return false;
	return true;
}

int dpu_control_probe(struct dpu_link *link, u64 byte_order[DPU_NR_CIS])
{
	const struct dpu_command *result = dpu_link_word(link, DPU_CI_BYTE_ORDER);
	int err = dpu_link_flush(link);
	unsigned int ci;

	/* The word of a silent chip is still the command. */
	if (err && err != -ETIMEDOUT)
		return err;
	memcpy(byte_order, result->words, sizeof(result->words));
	dpu_for_each_bit(ci, link->cis)
		if (!has_straight_bytes(byte_order[ci]))
			link->cis &= ~BIT(ci);

	queue_soft_reset(link, PROBE_DIVIDER);
	err = find_wiring(link);
	if (err)
		return err;
	queue_soft_reset(link, PROBE_DIVIDER);
	return identify(link);
}

/* The bus between each CI and its DPUs. */
static void queue_bus_timing(struct dpu_link *link)
{
	bool silicon = (link->chip_id & ~DPU_CHIP_ID_V1B) == DPU_CHIP_ID_DIMM;
	u8 duration = silicon ? 6 : 2, sampling = silicon ? 3 : 1;

	dpu_link_select(link, DPU_ALL_DPUS);
	dpu_link_word(link, DPU_CI_NEXT_COMMAND_DURATION | duration);
	dpu_link_set(link, DPU_CI_COMMAND_DURATION, duration);
	dpu_link_set(link, DPU_CI_COMMAND_SAMPLING, sampling);
	dpu_link_order(link, DPU_CI_APPLY_COMMAND_TIMING);
	dpu_link_word(link, DPU_CI_NEXT_RESULT_DURATION | duration);
	dpu_link_word(link, DPU_CI_NEXT_RESULT_SAMPLING | sampling);
	dpu_link_frame(link, DPU_CI_STRUCTURE(0xbf, DPU_CI_END << 8),
		       DPU_CI_FRAME((u64)DPU_CI_RESULT_DURATION << 48 | duration));
	dpu_link_order(link, DPU_CI_APPLY_RESULT_TIMING);
}

/* From any state to one in which the DPUs take commands. */
static int start_chips(struct dpu_link *link, u8 divider)
{
	int err;

	queue_soft_reset(link, SLOWEST_DIVIDER);
	err = find_wiring(link);
	if (err)
		return err;
	queue_soft_reset(link, divider);
	queue_wiring(link);
	err = identify(link);
	if (err)
		return err;
	dpu_link_word(link, DPU_CI_THERMAL | HOTTEST_CLASS);
	queue_bus_timing(link);
	return 0;
}

static void queue_two_settings(struct dpu_link *link, u8 first, u8 first_value, u8 second,
			       u8 second_value)
{
	u64 head = DPU_CI_END << 8 | DPU_CI_NO_RESULT;

	head = head << 16 | second_value << 8 | second;
	head = head << 16 | first_value << 8 | first;
	dpu_link_frame(link, DPU_CI_STRUCTURE(0x0a, 0), DPU_CI_FRAME(head));
}

/* A DPU whose SRAM has a defect is never enabled, so all are told that they have none. */
static void queue_sram_setup(struct dpu_link *link)
{
	static const u8 wram_settings[] = { 0x00, 0xff, 0xff, 0xff, 0xff, 0x02 };
	const u32 timing_tail = DPU_CI_END << 24 | DPU_CI_NO_RESULT << 16 |
				DPU_CI_REGISTER_FILE_TIMING;

	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++) {
		dpu_link_select_line(link, DPU_ALL_DPUS, member);
		queue_two_settings(link, DPU_CI_REPAIR_AB_HIGH, 0xff, DPU_CI_REPAIR_AB_LOW, 0xff);
		queue_two_settings(link, DPU_CI_REPAIR_CD_HIGH, 0xff, DPU_CI_REPAIR_CD_LOW, 0xff);
		queue_two_settings(link, DPU_CI_REPAIR_ODD_COLUMN, 0, DPU_CI_REPAIR_EVEN_COLUMN,
				   0x40);
		dpu_link_frame(link, DPU_CI_STRUCTURE(0x17f, timing_tail), DPU_CI_FRAME(1 << 8));
	}
	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++) {
		dpu_link_select_line(link, DPU_ALL_DPUS, member);
		for (unsigned int bank = 0; bank < NR_WRAM_BANKS; bank++) {
			for (unsigned int i = 0; i < sizeof(wram_settings); i++)
				dpu_link_register(link, DPU_REGS_WRAM_REPAIR, 64 * bank + i,
						  wram_settings[i]);
			dpu_link_apply_registers(link);
		}
	}
}

static void queue_clear_faults(struct dpu_link *link)
{
	dpu_link_order(link, DPU_CI_REMOVE_REPLACEMENT);
	dpu_link_order(link, DPU_CI_CLEAR_POISON);
	dpu_link_order(link, DPU_CI_CLEAR_BREAKPOINT);
	dpu_link_query(link, DPU_CI_TAKE_DMA_FAULT);
	dpu_link_query(link, DPU_CI_TAKE_MEMORY_FAULT);
	dpu_link_order(link, DPU_CI_CLEAR_FAULT_STATE);
	dpu_link_query(link, DPU_CI_READ_BREAKPOINT);
}

static void queue_clear_run_bits(struct dpu_link *link)
{
	for (unsigned int bit = 0; bit < chip_of(link)->nr_run_bits; bit++)
		dpu_link_run_bit(link, DPU_INSN_CLEAR_RUN, bit);
}

/* Halts the DPUs first, or their threads could boot each other, or fault, behind our back. */
static void queue_stop(struct dpu_link *link, u64 dpus)
{
	dpu_for_each_selection(link, dpus) {
		dpu_link_order(link, DPU_CI_SET_BREAKPOINT);
		queue_clear_run_bits(link);
		queue_clear_faults(link);
	}
}

/* Sets a 16-bit PC and stacks that grow upward, and checks that @enabled took both. */
static int set_execution_modes(struct dpu_link *link, u64 enabled)
{
	const struct dpu_command *pc_mode[DPU_NR_MEMBERS], *stack_up;
	unsigned int dpu;
	int err;

	dpu_link_frame(link, DPU_CI_STRUCTURE(0xbf, DPU_CI_END << 16 | DPU_CI_NO_RESULT << 8),
		       DPU_CI_FRAME((u64)DPU_CI_WRITE_PC_MODE << 48 | PC_MODE_16_BITS));
	dpu_link_reserve(link, 2 * DPU_NR_MEMBERS + 3);
	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++) {
		dpu_link_select_line(link, DPU_ALL_DPUS, member);
		pc_mode[member] = dpu_link_query(link, DPU_CI_READ_PC_MODE);
	}
	dpu_link_select(link, DPU_ALL_DPUS);
	dpu_link_query(link, DPU_CI_SET_STACK_UP);
	stack_up = dpu_link_query(link, DPU_CI_SET_STACK_UP);
	err = dpu_link_flush(link);
	if (err)
		return err;

	dpu_for_each_bit(dpu, enabled)
		if ((dpu_result_value(pc_mode[dpu_member_of(dpu)], dpu) & 0xff) != PC_MODE_16_BITS)
			return -EIO;
	return enabled & ~dpu_result_dpus(stack_up) ? -EIO : 0;
}

/* Runs @program on every thread of @dpus, and waits for those of @awaited. */
static int run_on_all_threads(struct dpu_link *link, u64 dpus, u64 awaited, const u64 *program,
			      u32 length)
{
	int err = dpu_control_write_iram(link, dpus, 0, program, length);

	if (err)
		return err;
	dpu_for_each_selection(link, dpus)
		for (unsigned int thread = 0; thread < chip_of(link)->nr_threads; thread++)
			dpu_link_run_bit(link, DPU_INSN_BOOT, thread);
	return dpu_control_wait_briefly(link, awaited);
}

static void queue_join_group(struct dpu_link *link, u64 dpus, u8 group)
{
	dpu_for_each_selection(link, dpus)
		dpu_link_set(link, DPU_CI_JOIN_GROUP, group);
}

int dpu_control_set_enabled(struct dpu_link *link, u64 enabled)
{
	/* Nothing may be selected by group while the groups change. */
	link->enabled = 0;
	queue_join_group(link, DPU_ALL_DPUS, 0);
	queue_join_group(link, ~enabled, 1);
	link->enabled = enabled & dpu_link_dpus(link);
	return dpu_link_flush(link);
}

int dpu_control_reset(struct dpu_link *link, const struct dpu_clock *clock, u64 enabled)
{
	int err = start_chips(link, clock->divider);

	if (err)
		return err;
	enabled &= dpu_link_dpus(link);
	queue_sram_setup(link);
	dpu_dram_configure(link, clock);

	dpu_link_select(link, DPU_ALL_DPUS);
	queue_clear_faults(link);
	queue_clear_run_bits(link);
	err = set_execution_modes(link, enabled);
	if (err)
		return err;
	err = run_on_all_threads(link, DPU_ALL_DPUS, enabled, reset_program,
				 ARRAY_SIZE(reset_program));
	if (err)
		return err;
	err = dpu_control_set_mux(link, DPU_ALL_DPUS, 0);
	if (err)
		return err;
	return dpu_control_set_enabled(link, enabled);
}

int dpu_control_reset_dpus(struct dpu_link *link, u64 dpus)
{
	queue_stop(link, dpus);
	return run_on_all_threads(link, dpus, dpus, reset_program, ARRAY_SIZE(reset_program));
}

/* Where our colour is wrong, the first command is committed twice, which leaves it right. */
static int rejoin(struct dpu_link *link, u64 enabled)
{
	dpu_link_forget(link);
	return identify(link) ?: dpu_control_set_enabled(link, enabled);
}

int dpu_control_attach(struct dpu_link *link, u64 enabled)
{
	int err = find_wiring(link);

	return err ?: rejoin(link, enabled);
}

int dpu_control_slow_down(struct dpu_link *link)
{
	queue_soft_reset(link, SLOWEST_DIVIDER);
	return dpu_link_flush(link);
}

int dpu_control_shutdown(struct dpu_link *link, const struct dpu_clock *clock, u64 enabled,
			 bool *kept)
{
	u64 running = 0, faulted = 0;

	/* Chips that have been left unable to answer get the one sequence that needs no state. */
	if (rejoin(link, enabled) || dpu_control_poll(link, &running, &faulted))
		return dpu_control_reset(link, clock, enabled) ?: dpu_control_slow_down(link);

	if (kept && faulted) {
		dpu_for_each_selection(link, running)
			dpu_link_order(link, DPU_CI_SET_BREAKPOINT);
		*kept = true;
		return dpu_link_flush(link);
	}
	/* Nobody has said that a SOFT_RESET stops the threads. */
	queue_stop(link, running | faulted);
	return dpu_control_slow_down(link);
}

static int scrub_wram_and_mram(struct dpu_link *link)
{
	u64 dpus = link->enabled;
	int err = dpu_control_broadcast_wram(link, dpus, 0, &chip_of(link)->wram_size, 1);

	if (!err)
		err = dpu_control_write_iram(link, dpus, 0, scrub_program,
					     ARRAY_SIZE(scrub_program));
	err = err ?: dpu_control_launch(link, dpus, 0, false);
	if (err)
		return err;
	for (int waits = 0; waits < MAX_SCRUB_WAITS; waits++) {
		err = dpu_control_wait_briefly(link, dpus);
		if (err != -ETIMEDOUT)
			break;
	}
	return err ?: dpu_control_set_mux(link, DPU_ALL_DPUS, 0);
}

int dpu_control_scrub(struct dpu_link *link)
{
	u64 program[DPU_NR_REGISTERS + 1], dpus = link->enabled;
	int err = scrub_wram_and_mram(link);

	for (unsigned int i = 0; i < DPU_NR_REGISTERS; i++)
		program[i] = ZERO_REGISTER(i);
	program[DPU_NR_REGISTERS] = DPU_INSN_STOP_AT;

	err = err ?: run_on_all_threads(link, dpus, dpus, program, ARRAY_SIZE(program));
	return err ?: dpu_control_write_iram(link, dpus, 0, NULL, chip_of(link)->iram_size);
}
