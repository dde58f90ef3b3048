/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The handshake with the control interfaces: commit a command, then read until each CI shows a
 * finished result of the expected colour. A CI's colour alternates with each command, which is
 * how a new result is told from the one before.
 */
#ifndef DPU_COMMON_EXCHANGE_H
#define DPU_COMMON_EXCHANGE_H

#include "common/ci.h"

/* Raw access to the 8 CIs. Embed it; both calls return 0 or a negative errno. */
struct dpu_port {
	int (*commit)(struct dpu_port *port, const u64 words[DPU_NR_CIS]);
	int (*update)(struct dpu_port *port, u64 words[DPU_NR_CIS]);
};

/**
 * struct dpu_command - one word for each CI; laid out as struct dpu_rank_command
 * @words: the command, which the exchange replaces by its result
 * @expect: where not 0, the result is finished only once its low byte has this value
 */
struct dpu_command {
	u64 words[DPU_NR_CIS];
	u8 expect[DPU_NR_CIS];
};

/*
 * Runs one command. @colour has a bit for each CI whose next result will be coloured, and is
 * kept up to date. The number of reads is bounded: a CI that stays silent gives -ETIMEDOUT.
 */
int dpu_exchange(struct dpu_port *port, u8 *colour, struct dpu_command *command);

#endif
