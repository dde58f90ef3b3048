// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include <dpu_types.h>

#include "isa/executable.h"
#include "libdpu-shim/base/range.h"
#include "libdpu-shim/base/report.h"

static const struct {
	const char *name;
	unsigned int alignment;
	dpu_error_t error;
} memories[] = {
	[DPU_MEMORY_WRAM] = { "WRAM", sizeof(dpuword_t), DPU_ERR_INVALID_WRAM_ACCESS },
	[DPU_MEMORY_IRAM] = { "IRAM", sizeof(dpuinstruction_t), DPU_ERR_INVALID_IRAM_ACCESS },
	[DPU_MEMORY_MRAM] = { "MRAM", DPU_MRAM_ALIGN, DPU_ERR_INVALID_MRAM_ACCESS },
};

struct dpu_range dpu_range_at(u32 address, u64 size)
{
	if (address & DPU_IRAM_BASE)
		return (struct dpu_range){ DPU_MEMORY_IRAM, address & ~DPU_IRAM_BASE, size };
	if (address & DPU_MRAM_BASE)
		return (struct dpu_range){ DPU_MEMORY_MRAM, address & ~DPU_MRAM_BASE, size };
	return (struct dpu_range){ DPU_MEMORY_WRAM, address, size };
}

dpu_error_t dpu_range_check_alignment(struct dpu_range range)
{
	unsigned int alignment = memories[range.memory].alignment;

	if (!((range.offset | range.size) & (alignment - 1)))
		return DPU_OK;
	return dpu_fail(memories[range.memory].error,
			"%" PRIu64 " bytes at %s address 0x%" PRIx64
			": both must be multiples of %u",
			range.size, memories[range.memory].name, range.offset, alignment);
}

static u32 size_of(const struct dpu_chip *chip, enum dpu_memory memory)
{
	if (memory == DPU_MEMORY_IRAM)
		return chip->iram_size * sizeof(dpuinstruction_t);
	return memory == DPU_MEMORY_WRAM ? chip->wram_size : DPU_MRAM_SIZE;
}

dpu_error_t dpu_range_check(const struct dpu_chip *chip, struct dpu_range range)
{
	u32 limit = size_of(chip, range.memory);
	/* As with the vendor, even an empty range must start inside MRAM. */
	u32 last_start = range.memory == DPU_MEMORY_MRAM ? limit - 1 : limit;

	if (range.offset <= last_start && range.size <= limit - range.offset)
		return dpu_range_check_alignment(range);
	return dpu_fail(memories[range.memory].error,
			"%" PRIu64 " bytes at %s address 0x%" PRIx64
			" pass its end: a %s DPU has %u",
			range.size, memories[range.memory].name, range.offset, chip->name, limit);
}

dpu_error_t dpu_buffer_check(const void *data, u64 size)
{
	if (!data && size)
		return dpu_fail(DPU_ERR_INVALID_MEMORY_TRANSFER, "the host's buffer is NULL");
	return DPU_OK;
}
