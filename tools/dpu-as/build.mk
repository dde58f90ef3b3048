# SPDX-License-Identifier: MIT
# The assembler proper, with all that it needs but -lelf. Tests link it too.
LIBDPU_AS := $(BUILD)/obj/libdpu-as.a

$(LIBDPU_AS): $(call objects,$(filter-out %/main.c,$(wildcard tools/dpu-as/*.c)) \
		$(wildcard isa/*.c) common/geometry.c)
	$(archive)

$(DPU_AS): private OWN_LIBS += -lelf
$(DPU_AS): $(call objects,tools/dpu-as/main.c tools/lib/output.c) $(LIBDPU_AS)
	$(link)

# dpu-as finds the runtime here with no -I.
DPU_RUNTIME := $(DPU_INCLUDES:examples/%=$(BUILD)/share/dpu-stack/%)

$(BUILD)/share/dpu-stack/include/%.inc: examples/include/%.inc
	$(Q)install -D -m 644 $< $@

all: $(DPU_AS) $(DPU_RUNTIME)
