# SPDX-License-Identifier: MIT
# The files that projects expect of an SDK, beyond the library, its headers and the tools.

$(eval $(call place,scripts/prefix/dpu.cmake,scripts/prefix/,share/upmem/cmake/))

# The vendor splits its library in four. Each name leads to ours, for linking and for loading.
OTHER_LIBRARIES := $(foreach name,dpuverbose dpuhw dpu-ufi, \
	lib/lib$(name).so $(addprefix lib/lib$(name).so.,$(VENDOR_RELEASES)))
INSTALLED += $(OTHER_LIBRARIES)

$(addprefix $(BUILD)/,$(OTHER_LIBRARIES)): | $(BUILD)/lib/$(SHIM_SONAME)
	$(Q)ln -sf $(SHIM_SONAME) $@

# scripts/install-files makes these two itself, since they have no place in a system's prefix.
$(BUILD)/lib64: | $(BUILD)/lib/$(SHIM_SONAME)
	$(Q)ln -sfT lib $@

$(BUILD)/upmem_env.sh: | $(BUILD)/share/upmem/upmem_env.sh
	$(Q)ln -sfT share/upmem/upmem_env.sh $@

SDK_FILES := $(addprefix $(BUILD)/,$(OTHER_LIBRARIES) lib64 upmem_env.sh)
all: $(SDK_FILES)
