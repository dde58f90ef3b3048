# SPDX-License-Identifier: MIT
# $(BUILD) is laid out like an installation prefix: lib/, include/dpu/, share/pkgconfig/.

SHIM_SONAME := libdpu-shim.so.0
# Each of the vendor's releases has its own soname. The loader knows a file by its inode, so a
# process has one copy of the library, whichever of these links it asks for.
VENDOR_RELEASES := 0.0 2020.3 2021.3 2021.4 2023.1 2023.2 2024.1 2024.2 2025.1
SHIM_ALIASES := libdpu-shim.so libdpu.so $(addprefix libdpu.so.,$(VENDOR_RELEASES))
SHIM_HEADERS := $(wildcard libdpu-shim/include/*)
SHIM_SOURCES := $(filter-out libdpu-shim/bindings/%,$(wildcard libdpu-shim/*/*.c))
SHIM_LIBS := -lelf -ldw

$(BUILD)/obj/libdpu-shim/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(BUILD)/obj/libdpu-shim/%.o: private OWN_CFLAGS += -fno-semantic-interposition

$(BUILD)/lib/$(SHIM_SONAME): private OWN_LIBS += $(SHIM_LIBS)
$(BUILD)/lib/$(SHIM_SONAME): private OWN_LDFLAGS += -shared -Wl,-soname,$(SHIM_SONAME) -Wl,-z,nodelete \
	-Wl,--version-script,libdpu-shim/libdpu-shim.map
$(BUILD)/lib/$(SHIM_SONAME): $(call objects,$(SHIM_SOURCES)) $(LIBMODEL) $(LIBCOMMON) \
		libdpu-shim/libdpu-shim.map
	$(link)

$(addprefix $(BUILD)/lib/,$(SHIM_ALIASES)): $(BUILD)/lib/$(SHIM_SONAME)
	$(Q)ln -sf $(SHIM_SONAME) $@

$(BUILD)/include/dpu/%: libdpu-shim/include/%
	$(Q)install -D -m 644 $< $@

all: $(addprefix $(BUILD)/lib/,$(SHIM_ALIASES))
all: $(SHIM_HEADERS:libdpu-shim/include/%=$(BUILD)/include/dpu/%)

.PHONY: lint-layers
lint-builds: lint-layers
lint-layers: $(call objects,$(SHIM_SOURCES))
	$(Q)libdpu-shim/check-layers $(BUILD)/obj

include libdpu-shim/debug/build.mk
