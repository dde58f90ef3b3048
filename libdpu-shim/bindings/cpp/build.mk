# SPDX-License-Identifier: MIT
CPP_HEADERS := $(patsubst libdpu-shim/bindings/cpp/%,$(BUILD)/include/dpu/%, \
	libdpu-shim/bindings/cpp/dpu $(wildcard libdpu-shim/bindings/cpp/*.hpp))

$(CPP_HEADERS): $(BUILD)/include/dpu/%: libdpu-shim/bindings/cpp/%
	$(Q)install -D -m 644 $< $@

all: $(CPP_HEADERS)
