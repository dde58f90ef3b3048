/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A link is the host's end of a rank's control interfaces: a queue of commands, and a record of
 * what the chips already hold, so that nothing is sent twice.
 *
 * Commands are queued, and run when the queue fills or is flushed; that is what makes a whole
 * sequence one system call. The first failure drops what follows it and is returned by the next
 * flush, so a sequence checks once, at its end. The caller serialises all use of a link.
 */
#ifndef DPU_COMMON_LINK_H
#define DPU_COMMON_LINK_H

#include "common/exchange.h"
#include "common/wiring.h"

#define DPU_LINK_MIN_CAPACITY 64

/**
 * struct dpu_link - embed it, zeroed, and set the first six members
 * @run: runs @count commands in order, as dpu_exchange() does, with &dpu_link.colour
 * @relax: optional; called between polls of running DPUs, to sleep for about 100 us. A negative
 *         errno ends the wait.
 * @queue: room for @capacity commands
 * @capacity: at least DPU_LINK_MIN_CAPACITY
 * @chip_id: the id that the chips must report; 0 lets dpu_control_probe() find it
 * @cis: the CIs that work. The others are sent nothing: leave out a chip whose DPUs are all dead.
 * @colour: see dpu_exchange()
 * @wiring: found by a probe or a reset
 * @enabled: the DPUs in group 0; the others are in group 1
 * @mux_known: the DPUs for which @mux_dpu is right
 * @mux_dpu: the DPUs that hold their MRAM
 * @structure: each CI's latest structure word, or 0
 * @selection: each CI's latest selection frame, or 0
 * @selected: the DPUs that the next operation is for
 * @queued: commands waiting in @queue
 * @error: the first failure since the last flush
 */
struct dpu_link {
	int (*run)(struct dpu_link *link, struct dpu_command *commands, unsigned int count);
	int (*relax)(struct dpu_link *link);
	struct dpu_command *queue;
	unsigned int capacity;
	u8 chip_id;
	u8 cis;

	u8 colour;
	struct dpu_wiring wiring;
	u64 enabled;
	u64 mux_known;
	u64 mux_dpu;
	u64 structure[DPU_NR_CIS];
	u64 selection[DPU_NR_CIS];
	u64 selected;
	unsigned int queued;
	int error;
};

/* A &dpu_link.run for a link that has a port. */
int dpu_link_run_on(struct dpu_link *link, struct dpu_port *port, struct dpu_command *commands,
		    unsigned int count);

/* Runs what is queued. Returns, and clears, the first failure since the last flush. */
int dpu_link_flush(struct dpu_link *link);

/* Drops the record of structures, selections and muxes: someone else may have changed them. */
void dpu_link_forget(struct dpu_link *link);

/* The DPUs of the CIs that work. */
u64 dpu_link_dpus(const struct dpu_link *link);

/*
 * Each call that queues a command returns its slot. After the next flush, the slot holds the
 * result until something else is queued. A full queue runs by itself and is reused, so a caller
 * that wants the results of several operations reserves room for them first. A
 * selection counts as an operation, and DPU_LINK_MIN_CAPACITY / 2 of them always fit.
 */
void dpu_link_reserve(struct dpu_link *link, unsigned int operations);

/* Queues @word, which is neither a structure nor a frame, for all the CIs that work. */
struct dpu_command *dpu_link_word(struct dpu_link *link, u64 word);

/*
 * Selects as many of @dpus as one selection can, at least one on each chip concerned, and
 * returns them. dpu_link_select_line() selects the lanes of @dpus in one line.
 */
u64 dpu_link_select(struct dpu_link *link, u64 dpus);
u64 dpu_link_select_line(struct dpu_link *link, u64 dpus, unsigned int member);

/* Selects the lanes of @dpus in one line, and reads what DPU_DMA_READ_SELECT has chosen. */
struct dpu_command *dpu_link_read_register(struct dpu_link *link, u64 dpus, unsigned int member);

/* Runs its body once for each selection that it takes to reach all of @dpus. */
#define dpu_for_each_selection(link, dpus) \
	for (u64 unselected = (dpus); dpu_link_select_next(link, &unselected);)
bool dpu_link_select_next(struct dpu_link *link, u64 *unselected);

/* The rest queue an operation for the selected DPUs. */
struct dpu_command *dpu_link_frame(struct dpu_link *link, u64 structure, u64 frame);
/* An opcode that has no operand and no result. */
void dpu_link_order(struct dpu_link *link, enum dpu_ci_opcode opcode);
/* An opcode that has no operand, and gives a mask or a value. */
struct dpu_command *dpu_link_query(struct dpu_link *link, enum dpu_ci_opcode opcode);
/* An opcode that is followed by one byte. */
void dpu_link_set(struct dpu_link *link, enum dpu_ci_opcode opcode, u8 value);
/* DPU_INSN_BOOT, _RESUME, _CLEAR_RUN or _READ_RUN. Gives a mask of the bit's old value. */
struct dpu_command *dpu_link_run_bit(struct dpu_link *link, u64 instruction, u8 bit);
/* Until DPU_CI_REMOVE_REPLACEMENT, threads execute @instruction in place of their own. */
void dpu_link_replace(struct dpu_link *link, u64 instruction);
/* A run of register writes takes effect at dpu_link_apply_registers(). */
void dpu_link_register(struct dpu_link *link, enum dpu_register_file file, u8 address, u8 value);
/* Writes 1 to a DMA-control register on the chips in @cis, and 0 on the others. */
void dpu_link_register_flag(struct dpu_link *link, u8 address, u8 cis);
void dpu_link_apply_registers(struct dpu_link *link);

/* The DPUs set in a mask result. */
u64 dpu_result_dpus(const struct dpu_command *result);

/* The payload from the chip of @dpu. */
static inline u32 dpu_result_value(const struct dpu_command *result, unsigned int dpu)
{
	return result->words[dpu_ci_of(dpu)] & U32_MAX;
}

#endif
