/* SPDX-License-Identifier: MIT */
#ifndef DPU_SELFTESTS_ASSEMBLE_H
#define DPU_SELFTESTS_ASSEMBLE_H

#include "selftests/harness/test.h"
#include "tools/dpu-as/assembler.h"

static inline struct dpu_assembly *must_assemble(const struct dpu_as_input *input)
{
	struct dpu_assembly *as = dpu_assemble(input);

	if (dpu_assembly_error(as))
		fail_msg("%s\n%s", input->text ?: "", dpu_assembly_error(as));
	return as;
}

static inline struct dpu_assembly *assemble_text(const char *text)
{
	return must_assemble(&(struct dpu_as_input){ .path = "test.s", .text = text });
}

/* The word of a program of one instruction. */
static inline u64 assemble_word(const char *text)
{
	struct dpu_assembly *as = assemble_text(text);
	size_t size;
	u64 word = *(const u64 *)dpu_assembly_image(as, DPU_AS_IRAM, &size);

	assert_int_equal(size, sizeof(word));
	dpu_assembly_free(as);
	return word;
}

#endif
