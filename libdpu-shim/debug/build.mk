# SPDX-License-Identifier: MIT
# registers.c embeds the helper. Link-time optimisation would do that without the search path.
$(call objects,libdpu-shim/debug/registers.c): $(BUILD)/libdpu-shim/debug/helper.v1A.dpu
$(call objects,libdpu-shim/debug/registers.c): private OWN_CFLAGS += -Wa,-I$(BUILD) -fno-lto
