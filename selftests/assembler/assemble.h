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

static inline void assert_same_images(struct dpu_assembly *as, const char *text, const char *plain)
{
	struct dpu_assembly *expected = assemble_text(plain);

	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++) {
		size_t size, expected_size;
		const void *image = dpu_assembly_image(as, memory, &size);
		const void *expected_image = dpu_assembly_image(expected, memory, &expected_size);

		if (size != expected_size || memcmp(image, expected_image, size))
			fail_msg("'%s' is not '%s'", text, plain);
	}
	dpu_assembly_free(as);
	dpu_assembly_free(expected);
}

/* @text means @plain with and without --gnu, and gets no warning. */
static inline void assert_same_program(const char *text, const char *plain)
{
	for (int gnu = 0; gnu <= 1; gnu++) {
		struct dpu_assembly *as = must_assemble(
			&(struct dpu_as_input){ .path = "test.s", .text = text, .gnu = gnu });

		assert_string_equal(dpu_assembly_warnings(as), "");
		assert_same_images(as, text, plain);
	}
}

static inline void assert_input_refused(const struct dpu_as_input *input, const char *message)
{
	struct dpu_assembly *as = dpu_assemble(input);
	const char *error = dpu_assembly_error(as) ?: "no error";

	if (!strstr(error, message))
		fail_msg("'%.200s' gave '%s', not '%s'", input->text, error, message);
	dpu_assembly_free(as);
}

static inline void assert_refused(const char *text, const char *message)
{
	assert_input_refused(&(struct dpu_as_input){ .path = "t.s", .text = text }, message);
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
