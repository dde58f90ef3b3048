# SPDX-License-Identifier: MIT
DPU_PKG_CONFIG := $(BUILD)/bin/dpu-pkg-config $(BUILD)/share/pkgconfig/dpu.pc

$(BUILD)/bin/dpu-pkg-config: tools/dpu-pkg-config/dpu-pkg-config
	$(Q)install -D -m 755 $< $@

$(BUILD)/share/pkgconfig/dpu.pc: tools/dpu-pkg-config/dpu.pc.in Makefile
	$(call step,GEN)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< >$@

all: $(DPU_PKG_CONFIG)
