// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/window.h"

#include "common/cache.h"
#include "common/copy-engine.h"

/* A DIMM's result is trusted only on the third read that reaches it. */
#define RESULT_READS 3

void dpu_transpose_line(void *to, const void *from)
{
	u64 words[DPU_NR_CIS];

	memcpy(words, from, sizeof(words));
	dpu_transpose_words(words);
	memcpy(to, words, sizeof(words));
}

void dpu_window_commit(const struct dpu_window *window, const u64 words[DPU_NR_CIS])
{
	u8 *command = window->base + DPU_WINDOW_COMMAND;
	u64 line[DPU_NR_CIS];

	dpu_transpose_line(line, words);
	if (window->split_commands) {
		for (unsigned int i = 0; i < DPU_NR_CIS; i++)
			dpu_stream_word(command + i * sizeof(*line), line[i]);
	} else {
		dpu_stream_line_avx512(command, line);
	}
	dpu_fence();
}

void dpu_window_update(const struct dpu_window *window, u64 words[DPU_NR_CIS])
{
	const u8 *result = window->base + DPU_WINDOW_RESULT;
	unsigned int reads = window->coherent ? 1 : RESULT_READS;

	while (reads--) {
		if (!window->coherent) {
			dpu_flush(result);
			dpu_fence();
		}
		for (unsigned int i = 0; i < DPU_NR_CIS; i++)
			words[i] = dpu_load_word(result + i * sizeof(*words));
	}
	dpu_transpose_words(words);
}
