# SPDX-License-Identifier: MIT
SHIM_HELPER := $(BUILD)/libdpu-shim/debug/helper.v1A.dpu

$(call objects,libdpu-shim/debug/registers.c): $(SHIM_HELPER)
$(call objects,libdpu-shim/debug/registers.c): private OWN_CPPFLAGS += -DHELPER_PATH='"$(SHIM_HELPER)"'
