/* SPDX-License-Identifier: MIT */
/*
 * dpu-info gathers its facts in one JSON object, a part at a time. The text is made from that
 * object, so the two forms cannot differ.
 */
#ifndef DPU_INFO_H
#define DPU_INFO_H

#include <dpu_shim.h>
#include <err.h>
#include <jansson.h>

#include "common/geometry.h"

/* The self-test covers the start of each stripe of MRAM, so that a short one reaches every part. */
#define STRIPE_SIZE (1 << 20)
#define NR_STRIPES (DPU_MRAM_SIZE / STRIPE_SIZE)
#define BLOCK_SIZE 1024

/* @mram is how many bytes of each DPU the self-test covers. */
struct options {
	const char *profile;
	bool json;
	bool check;
	bool report;
	u32 mram;
};

/* Exits if there is no memory. The JSON library uses it too, so its calls cannot fail. */
void *allocate(size_t size);

/* Each adds members to @facts. */
void gather_ranks(json_t *facts, const struct options *options);
void gather_check(json_t *facts, const struct options *options);
void gather_system(json_t *facts, const struct options *options);
void gather_kernel_log(json_t *facts, const struct options *options);

void print_ranks(const json_t *facts);
void print_check(const json_t *facts);
void print_system(const json_t *facts);
void print_kernel_log(const json_t *facts);

/* Tests one rank that the caller owns, and adds a sentence to @failures for each thing wrong. */
void self_test(struct dpu_set_t rank, u32 mram, const char *name, json_t *failures);

/* A string of any bytes: what would upset a terminal or a JSON parser becomes '?'. */
__attribute__((format(printf, 1, 2))) json_t *new_text(const char *format, ...);
/* The contents of a file as text, as a hexadecimal dump, or else the reason in brackets. */
json_t *read_file(const char *path);
void print_lines(const char *indent, const char *text);

/*
 * Makes @keys win over every other source of the profile, by adding them to $UPMEM_PROFILE.
 * NULL puts that variable back as it was.
 */
void override_profile(const char *keys);

static inline void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

/* A string is NULL, and a number 0, if the member is absent or null. */
static inline const char *string_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline long long number_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline bool member_is(const json_t *object, const char *key, const char *value)
{
	return !strcmp(string_of(object, key) ?: "", value);
}

#endif
