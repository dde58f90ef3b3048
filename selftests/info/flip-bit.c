// SPDX-License-Identifier: MIT
/*
 * A bad memory, for LD_PRELOAD. In the second DPU, bit 0 of the byte at $BAD_ADDRESS (as symbols
 * have it) is read wrongly. With "sum", the symbol of that name is.
 */
#include <dlfcn.h>
#include <dpu_shim.h>

dpu_error_t dpu_shim_transfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			      struct dpu_symbol_t symbol, uint32_t offset, size_t length,
			      void *const buffers[], dpu_xfer_flags_t flags)
{
	typeof(dpu_shim_transfer) *real = dlsym(RTLD_NEXT, __func__);
	dpu_error_t error = real(set, direction, name, symbol, offset, length, buffers, flags);
	const char *bad = getenv("BAD_ADDRESS");
	size_t index = name ? 0 : strtoul(bad, NULL, 16) - symbol.address - offset;
	bool hit = name ? !strcmp(name, bad) : !strncmp(bad, "0x", 2) && index < length;

	if (direction == DPU_XFER_FROM_DPU && hit)
		((uint8_t *)buffers[1])[index] ^= 1;
	return error;
}
