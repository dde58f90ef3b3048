// SPDX-License-Identifier: MIT
/*
 * Preloaded into dpu-bench, it gives the library the fault that $SABOTAGE names, in transfers of
 * the MRAM heap:
 *
 *   write, read   one byte of one DPU is flipped on its way in that direction
 *   both          in both directions, so that what is read back is right
 *   once          in the third write only
 *   lazy          writes after the second do nothing
 */
#include <dlfcn.h>
#include <string.h>

#include <dpu.h>

#define VICTIM 5
#define OFFSET 17

static uint8_t *victim;
static unsigned int nr_prepared;

static bool fault_is(const char *name)
{
	return !strcmp(getenv("SABOTAGE"), name);
}

dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer)
{
	typeof(dpu_prepare_xfer) *prepare = dlsym(RTLD_NEXT, __func__);

	if (nr_prepared++ == VICTIM)
		victim = buffer;
	return prepare(set, buffer);
}

dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			  uint32_t offset, size_t length, dpu_xfer_flags_t flags)
{
	typeof(dpu_push_xfer) *push = dlsym(RTLD_NEXT, __func__);
	bool writes = direction == DPU_XFER_TO_DPU;
	static unsigned int nr_writes;
	dpu_error_t error;
	uint8_t flip;

	nr_prepared = 0;
	if (strcmp(name, DPU_MRAM_HEAP_POINTER_NAME))
		return push(set, direction, name, offset, length, flags);
	nr_writes += writes;
	if (writes && fault_is("lazy") && nr_writes > 2)
		length = 0;
	flip = fault_is("both") || fault_is(writes ? "write" : "read") ||
	       (writes && fault_is("once") && nr_writes == 3);

	victim[OFFSET] ^= writes ? flip : 0;
	error = push(set, direction, name, offset, length, flags);
	victim[OFFSET] ^= flip;
	return error;
}
