# SPDX-License-Identifier: GPL-2.0 OR MIT
LIBCOMMON := $(BUILD)/obj/libcommon.a

$(LIBCOMMON): $(call objects,$(wildcard common/*.c))
	$(archive)

# Otherwise a change elsewhere moves the copy loops within their cache lines, and their speed by 5%.
$(call objects,$(wildcard common/copy*.c)): private OWN_CFLAGS += -falign-functions=64
