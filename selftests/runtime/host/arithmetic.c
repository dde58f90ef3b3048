// SPDX-License-Identifier: MIT
/* Software arithmetic gives the host's results bit for bit, on edge cases and on random values. */
#include <dpu.h>
#include <math.h>

#include "common/types.h"
#include "selftests/harness/test.h"
#include "selftests/runtime/operations.h"

#define NR_RANDOM 12000

enum type {
	TYPE_u32,
	TYPE_s32,
	TYPE_u64,
	TYPE_s64,
	TYPE_f32,
	TYPE_f64,
};

/* An integer is all fraction. */
static const struct format {
	unsigned int width, fraction_bits;
} formats[] = {
	[TYPE_u32] = { 32, 32 }, [TYPE_s32] = { 32, 32 }, [TYPE_u64] = { 64, 64 },
	[TYPE_s64] = { 64, 64 }, [TYPE_f32] = { 32, 23 }, [TYPE_f64] = { 64, 52 },
};

#define AS_ROW(name, from, to, expression) { #name, TYPE_##from, TYPE_##to, #expression },

static const struct description {
	const char *name;
	enum type from, to;
	const char *expression;
} descriptions[] = { OPERATIONS(AS_ROW) };

static struct trial trials[MAX_TRIALS];
static u32 nr_trials;

static u64 ones(unsigned int count)
{
	return count ? UINT64_MAX >> (64 - count) : 0;
}

static bool is_real(enum type type)
{
	return type >= TYPE_f32;
}

static bool is_signed(enum type type)
{
	return type == TYPE_s32 || type == TYPE_s64;
}

static double real_of(enum type type, union value value)
{
	return type == TYPE_f32 ? value.f32 : value.f64;
}

/* Whether C says what the result is. */
static bool is_defined(const struct description *operation, union value a, union value b)
{
	if (is_real(operation->from) && !is_real(operation->to) &&
	    operation->expression[0] == '(') {
		double whole = trunc(real_of(operation->from, a));
		double limit = ldexp(1, formats[operation->to].width - is_signed(operation->to));

		return whole < limit && whole >= (is_signed(operation->to) ? -limit : 0);
	}
	if (!is_real(operation->from) && strpbrk(operation->expression, "/%")) {
		u64 minus_one = ones(formats[operation->from].width);

		return b.u64 && !(is_signed(operation->from) && a.u64 == minus_one / 2 + 1 &&
				  b.u64 == minus_one);
	}
	return true;
}

static void add_trial(const struct description *operation, u64 a, u64 b)
{
	u64 mask = ones(formats[operation->from].width);
	struct trial trial = { { a & mask }, { b & mask }, { UINT64_MAX } };

	assert_true(nr_trials < MAX_TRIALS);
	if (is_defined(operation, trial.a, trial.b))
		trials[nr_trials++] = trial;
}

/* Each side of the powers of two where a method changes its course, or where rounding ties. */
static size_t integer_edges(struct format format, u64 *edges)
{
	static const u8 powers[] = { 0, 1, 8, 16, 24, 25, 31, 32, 48, 53, 54, 63 };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(powers) && powers[i] < format.width; i++) {
		for (int step = -1; step <= 3; step++) {
			edges[count++] = (1ULL << powers[i]) + step;
			edges[count++] = -((1ULL << powers[i]) + step);
		}
	}
	return count;
}

/* Zeros, subnormals, infinities, NaNs, and the limits of the other types. */
static size_t real_edges(struct format format, u64 *edges)
{
	unsigned int bits = format.fraction_bits;
	u64 top = ones(format.width - 1 - bits), bias = top / 2;
	const u64 exponents[] = {
		0,	   1,	      bias - 150, bias - 127, bias - bits - 1, bias - 1, bias,
		bias + 30, bias + 31, bias + 63,  bias + 127, top - 1,	       top,
	};
	const u64 fractions[] = { 0, 1, 1ULL << (bits - 1), ones(bits) };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(exponents); i++)
		for (size_t j = 0; j < ARRAY_SIZE(fractions); j++)
			for (u64 sign = 0; sign < 2; sign++)
				edges[count++] = sign << (format.width - 1) |
						 (exponents[i] & top) << bits | fractions[j];
	return count;
}

/* Even bits seldom tie or carry far, so most values get runs of zeros or of ones. */
static u64 random_bits(u64 *generator, unsigned int count)
{
	u64 bits = random_u64(generator);

	for (u64 runs = random_below(generator, 4); runs; runs--) {
		u64 run = ones(random_below(generator, count + 1)) ^
			  (random_below(generator, 2) ? 0 :
							ones(random_below(generator, count + 1)));

		bits = random_below(generator, 2) ? bits | run : bits & ~run;
	}
	return bits & ones(count);
}

static u64 random_integer(u64 *generator, struct format format)
{
	u64 size = random_bits(generator, 1 + random_below(generator, format.width));

	return random_below(generator, 4) ? size : -size;
}

/* Its exponent is anything, or is close enough to @near for both significands to matter. */
static u64 random_real(u64 *generator, struct format format, u64 near)
{
	unsigned int bits = format.fraction_bits;
	u64 top = ones(format.width - 1 - bits), bias = top / 2;
	const u64 centres[] = { random_u64(generator), near,	    bias + 32, 0,
				bias - near,	       bias + near, bias - 127 };
	u64 spread = random_below(generator, 2) ? 2 : bits + 4;
	u64 exponent = centres[random_below(generator, ARRAY_SIZE(centres))] - spread +
		       random_below(generator, 2 * spread + 1);

	return random_below(generator, 2) << (format.width - 1) | (exponent & top) << bits |
	       random_bits(generator, bits);
}

static void make_trials(const struct description *operation, u64 *generator)
{
	struct format format = formats[operation->from];
	bool binary = operation->expression[0] != '(' || strchr(operation->expression, '*');
	bool real = is_real(operation->from);
	u64 edges[128];
	size_t nr_edges = real ? real_edges(format, edges) : integer_edges(format, edges);

	nr_trials = 0;

	for (size_t i = 0; i < nr_edges; i++)
		for (size_t j = 0; j < (binary ? nr_edges : 1); j++)
			add_trial(operation, edges[i], edges[j]);
	for (int i = 0; i < NR_RANDOM; i++) {
		u64 a = real ? random_real(generator, format, 0) :
			       random_integer(generator, format);
		u64 b = real ? random_real(generator, format, a >> format.fraction_bits) :
			       random_integer(generator, format);

		add_trial(operation, a, b);
	}
	assert_true(nr_trials > NR_RANDOM / 10);
}

static void run_trials(struct dpu_set_t dpu, u32 operation)
{
	DPU_ASSERT(dpu_copy_to(dpu, "operation", 0, &operation, sizeof(operation)));
	DPU_ASSERT(dpu_copy_to(dpu, "nr_trials", 0, &nr_trials, sizeof(nr_trials)));
	DPU_ASSERT(dpu_copy_to(dpu, "trials", 0, trials, nr_trials * sizeof(*trials)));
	DPU_ASSERT(dpu_launch(dpu, DPU_SYNCHRONOUS));
	DPU_ASSERT(dpu_copy_from(dpu, "trials", 0, trials, nr_trials * sizeof(*trials)));
}

/* Processors differ in the sign and the payload that they give a NaN, but it is always quiet. */
static bool agree(enum type type, union value found, union value expected)
{
	if (is_real(type) && isnan(real_of(type, expected)))
		return isnan(real_of(type, found)) &&
		       found.u64 >> (formats[type].fraction_bits - 1) & 1;
	return found.u64 == expected.u64;
}

static void try_operations_on(enum type type)
{
	u64 generator = test_seed();
	struct dpu_set_t set, dpu;

	DPU_ASSERT(dpu_alloc(1, "backend=simulator", &set));
	DPU_FOREACH(set, dpu)
		break;
	DPU_ASSERT(dpu_load(dpu, BUILD_DIR "/selftests/runtime/calculator.dpu", NULL));
	for (u32 i = 0; i < NR_OPERATIONS; i++) {
		if (descriptions[i].from != type)
			continue;
		make_trials(&descriptions[i], &generator);
		run_trials(dpu, i);
		for (const struct trial *trial = trials; trial < trials + nr_trials; trial++) {
			union value expected = apply(i, trial->a, trial->b);

			if (!agree(descriptions[i].to, trial->result, expected))
				fail_msg("%s of %#lx and %#lx is %#lx, not %#lx",
					 descriptions[i].name, trial->a.u64, trial->b.u64,
					 trial->result.u64, expected.u64);
		}
	}
	DPU_ASSERT(dpu_free(set));
}

TEST(integers_of_32_bits_give_the_hosts_results)
{
	try_operations_on(TYPE_u32);
	try_operations_on(TYPE_s32);
}

TEST(integers_of_64_bits_give_the_hosts_results)
{
	try_operations_on(TYPE_u64);
	try_operations_on(TYPE_s64);
}

TEST(floats_give_the_hosts_results)
{
	try_operations_on(TYPE_f32);
}

TEST(doubles_give_the_hosts_results)
{
	try_operations_on(TYPE_f64);
}
