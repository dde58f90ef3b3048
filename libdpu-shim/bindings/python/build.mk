# SPDX-License-Identifier: MIT
# The package is only copied, so this needs no Python.
PYTHON_PATH := $(BUILD)/lib/python3/dist-packages
PYTHON_FILES := $(patsubst libdpu-shim/bindings/python/%,$(PYTHON_PATH)/%, \
	$(wildcard libdpu-shim/bindings/python/dpu/*.py) libdpu-shim/bindings/python/dpu/py.typed)

$(PYTHON_FILES): $(PYTHON_PATH)/%: libdpu-shim/bindings/python/%
	$(Q)install -D -m 644 $< $@

all: $(PYTHON_FILES)
