// SPDX-License-Identifier: MIT
/* --set and --get. */
#include <inttypes.h>
#include <math.h>

#include "tools/dpu-run/run.h"
#include "tools/lib/number.h"
#include "tools/lib/output.h"

#define TRANSFER_ALIGN 8
#define BYTES_PER_LINE 32

/* Transfers are aligned and symbols need not be, so they move within this larger range. */
static struct dpu_symbol_t enclosing(u32 address, u32 size)
{
	u32 before = address % TRANSFER_ALIGN;

	return (struct dpu_symbol_t){
		address - before, DIV_ROUND_UP(before + size, TRANSFER_ALIGN) * TRANSFER_ALIGN
	};
}

static void store(struct dpu_set_t set, u32 address, const u8 *bytes, u32 size)
{
	struct dpu_symbol_t range = enclosing(address, size);
	struct dpu_set_t dpu;
	u8 *whole;

	if (range.size == size) {
		check(dpu_copy_to_symbol(set, range, 0, bytes, size));
		return;
	}
	whole = allocate(range.size, 1);
	DPU_FOREACH(set, dpu) {
		check(dpu_copy_from_symbol(dpu, range, 0, whole, range.size));
		memcpy(whole + (address - range.address), bytes, size);
		check(dpu_copy_to_symbol(dpu, range, 0, whole, range.size));
	}
	free(whole);
}

static bool parse_integer(const char *text, u32 size, u8 *bytes)
{
	u64 largest = U64_MAX >> 8 * (sizeof(u64) - size), value;
	bool negative = *text == '-';

	if (!parse_unsigned(text + (negative || *text == '+'), &value) ||
	    value > (negative ? largest / 2 + 1 : largest))
		return false;
	value = negative ? -value : value;
	memcpy(bytes, &value, size);
	return true;
}

static bool parse_real(const char *text, u32 size, u8 *bytes)
{
	char *end;
	double wide = strtod(text, &end);
	float narrow = wide;

	if (*end || !strchr(text, '.'))
		return false;
	if (size == sizeof(wide) && isfinite(wide))
		return memcpy(bytes, &wide, size);
	return size == sizeof(narrow) && isfinite(narrow) && memcpy(bytes, &narrow, size);
}

/* Returns how many bytes the numbers take. */
static u32 parse_values(const struct move *move, u8 *bytes)
{
	bool whole = move->symbol.size <= sizeof(u64) && !strchr(move->value, ',');
	u32 size = whole ? move->symbol.size : sizeof(u32), used = 0;

	for (char *rest = move->value; rest && *rest; used += size) {
		const char *text = trim(strsep(&rest, ","));

		if (used + size > move->symbol.size)
			errx(EXIT_USAGE, "too many values for the %u bytes of %s",
			     move->symbol.size, move->name);
		if (!parse_integer(text, size, bytes + used) &&
		    !parse_real(text, size, bytes + used))
			errx(EXIT_USAGE, "%s needs a number that fits in %u bits, not '%s'",
			     move->name, 8 * size, text);
	}
	return used;
}

/* @bytes has room for one more than the symbol. */
static u32 read_values(const struct move *move, u8 *bytes)
{
	const char *path = move->value + 1;
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(bytes, 1, move->symbol.size + 1, file) : 0;

	if (!file || ferror(file))
		err(EXIT_FAILURE, "cannot read '%s'", path);
	fclose(file);
	if (size > move->symbol.size)
		errx(EXIT_FAILURE, "'%s' is larger than the %u bytes of %s", path,
		     move->symbol.size, move->name);
	return size;
}

static void set(const struct run *run, const struct move *move)
{
	u8 *bytes = allocate(move->symbol.size + 1, 1);
	u32 size = *move->value == '@' ? read_values(move, bytes) : parse_values(move, bytes);

	store(run->set, move->symbol.address, bytes, size);
	free(bytes);
}

void prepare_move(const struct run *run, struct move *move)
{
	u32 largest = dpu_get_description(run->set.list.ranks[0])->hw.memories.mram_size;

	move->symbol = find_variable(run->program, move->name);
	if (!move->symbol.size || move->symbol.size > largest)
		errx(EXIT_FAILURE, "%s is not a variable: its size is %u", move->name,
		     move->symbol.size);
	if (move->limit > move->symbol.size)
		errx(EXIT_FAILURE, "%s has only %u bytes", move->name, move->symbol.size);
	if (move->limit)
		move->symbol.size = move->limit;

	if (!move->get)
		set(run, move);
	/* Better to learn of a bad path before a long run than after it. */
	else if (move->value && !output_can_write(move->value))
		exit(EXIT_FAILURE);
}

static void print_number(const char *label, const u8 *bytes, u32 size)
{
	unsigned int unused_bits = 8 * (sizeof(u64) - size);
	u64 value = 0;

	memcpy(&value, bytes, size);
	printf("%s = %" PRIu64 " (0x%" PRIx64, label, value, value);
	if (value >> (8 * size - 1))
		printf(", %" PRId64, (s64)(value << unused_bits) >> unused_bits);
	puts(")");
}

static void print_words(const char *label, const u8 *bytes, u32 size)
{
	printf("%s =", label);
	for (u32 offset = 0; offset < size; offset += sizeof(u32)) {
		u32 length = min_t(u32, sizeof(u32), size - offset), word = 0;

		memcpy(&word, bytes + offset, length);
		if (offset % BYTES_PER_LINE == 0)
			printf("\n%8u:", offset);
		printf(" %0*x", 2 * length, word);
	}
	putchar('\n');
}

static void print(const struct run *run, struct dpu_t *dpu, const struct move *move,
		  const u8 *bytes)
{
	char name[DPU_NAME_SIZE];

	if (run->nr_dpus > 1)
		printf("%s: ", dpu_name(dpu, name));
	if (move->symbol.size <= sizeof(u64))
		print_number(move->name, bytes, move->symbol.size);
	else
		print_words(move->name, bytes, move->symbol.size);
}

bool finish_move(const struct run *run, const struct move *move, bool failed)
{
	struct dpu_symbol_t range = enclosing(move->symbol.address, move->symbol.size);
	struct dpu_set_t set = run->set, dpu;
	dpu_error_t error = DPU_OK;
	struct output output;
	u8 *whole, *bytes;

	if (!move->get || (move->value && failed))
		return true;
	if (move->value && !output_open(&output, move->value))
		return false;

	whole = allocate(range.size, 1);
	bytes = whole + (move->symbol.address - range.address);
	DPU_FOREACH(set, dpu) {
		error = dpu_copy_from_symbol(dpu, range, 0, whole, range.size);
		if (error)
			break;
		if (move->value)
			fwrite(bytes, 1, move->symbol.size, output.stream);
		else
			print(run, dpu.dpu, move, bytes);
	}
	free(whole);

	if (error && move->value)
		output_discard(&output);
	check(error);
	return !move->value || output_commit(&output);
}
