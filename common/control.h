/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Whole command sequences. Each runs to its end, flushing the link, and returns 0 or a negative
 * errno: -ETIMEDOUT when a chip does not answer or a state is not reached, -EIO for a wrong
 * answer, or what &dpu_link.run gave. The caller checks addresses against the chip's sizes.
 */
#ifndef DPU_COMMON_CONTROL_H
#define DPU_COMMON_CONTROL_H

#include "common/link.h"

/* The chips' clock is @fck_mhz, and the DPUs run at that divided by 2, 3, 4 or 8. */
struct dpu_clock {
	u16 fck_mhz;
	u8 divider;
};

/*
 * First contact: checks the byte lanes, finds the wiring and the chip id, and leaves the DPUs
 * untouched. @byte_order receives each CI's answer to BYTE_ORDER. A chip that gives none, or a
 * wrong one, is taken out of &dpu_link.cis.
 */
int dpu_control_probe(struct dpu_link *link, u64 byte_order[DPU_NR_CIS]);

/*
 * Takes a rank from any state to ready: clock, bus and DRAM timing set, faults cleared, threads
 * stopped, atomic bits released, every MRAM with the host, and @enabled in group 0. Overwrites
 * the first instructions of IRAM, and no other memory.
 */
int dpu_control_reset(struct dpu_link *link, const struct dpu_clock *clock, u64 enabled);

/* Clears the faults, threads and atomic bits of @dpus alone. Overwrites IRAM as a reset does. */
int dpu_control_reset_dpus(struct dpu_link *link, u64 dpus);

/* Takes over a rank with no reset: learns the colour, and puts @enabled in group 0. */
int dpu_control_attach(struct dpu_link *link, u64 enabled);

/* Sends a SOFT_RESET that selects the slowest clock, and nothing else. */
int dpu_control_slow_down(struct dpu_link *link);

/*
 * From any state after a probe: stops the threads of @enabled, and slows the clock. The muxes stay
 * where they are. If @kept is not NULL and a DPU is in fault, the rank is kept as it is for a
 * debugger instead, with its other DPUs halted, and *@kept is set.
 */
int dpu_control_shutdown(struct dpu_link *link, const struct dpu_clock *clock, u64 enabled,
			 bool *kept);

/*
 * Has the enabled DPUs of a rank that was just reset zero their own MRAM, WRAM and registers, and
 * zeroes their IRAM. Every MRAM is with the host afterwards.
 */
int dpu_control_scrub(struct dpu_link *link);

int dpu_control_set_enabled(struct dpu_link *link, u64 enabled);

/*
 * Gives the MRAM of @to_host to the host and that of @to_dpu to its DPU. A DPU's pair goes with
 * it, so the two sets must not share a pair. Sends nothing for a mux that is already there.
 */
int dpu_control_set_mux(struct dpu_link *link, u64 to_host, u64 to_dpu);

/*
 * IRAM counts instructions of 8 bytes, WRAM words of 4. Host buffers need no alignment. To write
 * zeros, pass NULL as @code or @data.
 */
int dpu_control_write_iram(struct dpu_link *link, u64 dpus, u32 index, const void *code, u32 count);
int dpu_control_read_iram(struct dpu_link *link, unsigned int dpu, u32 index, void *code,
			  u32 count);
/* Writes the same words to each of @dpus. */
int dpu_control_broadcast_wram(struct dpu_link *link, u64 dpus, u32 index, const void *data,
			       u32 count);
/* @buffers is indexed by DPU number, and only read for @dpus. */
int dpu_control_write_wram(struct dpu_link *link, u64 dpus, u32 index,
			   void *const buffers[DPU_NR_DPUS], u32 count);
int dpu_control_read_wram(struct dpu_link *link, u64 dpus, u32 index,
			  void *const buffers[DPU_NR_DPUS], u32 count);

/* Gives @dpus their MRAM, then boots or resumes @thread on them. */
int dpu_control_launch(struct dpu_link *link, u64 dpus, u8 thread, bool resume);

/* Of the enabled DPUs. One that is in fault does not count as running. */
int dpu_control_poll(struct dpu_link *link, u64 *running, u64 *faulted);

/* Waits for a helper program of a few thousand instructions to end. A fault is -EIO. */
int dpu_control_wait_briefly(struct dpu_link *link, u64 dpus);

#endif
