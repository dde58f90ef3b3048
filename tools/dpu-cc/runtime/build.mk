# SPDX-License-Identifier: MIT
# The runtime of DPU C. The compiler finds it in share/dpu-stack/dpu/.
RUNTIME_DIR := $(BUILD)/share/dpu-stack/dpu
RUNTIME_FILES := $(patsubst tools/dpu-cc/runtime/%,$(RUNTIME_DIR)/%, \
	$(wildcard tools/dpu-cc/runtime/include/*.h) tools/dpu-cc/runtime/crt0.s)
RUNTIME_HEADERS := $(filter %.h,$(RUNTIME_FILES)) $(RUNTIME_DIR)/include/built_ins.h
RUNTIME_SOURCES := $(wildcard tools/dpu-cc/runtime/lib/*.c)
DPU_CC_RUNTIME := $(RUNTIME_FILES) $(RUNTIME_HEADERS) $(RUNTIME_DIR)/runtime-v1A.bc \
	$(RUNTIME_DIR)/runtime-v1B.bc

$(RUNTIME_FILES): $(RUNTIME_DIR)/%: tools/dpu-cc/runtime/%
	$(Q)install -D -m 644 $< $@

BUILT_INS := $(BUILD)/tools/dpu-cc/built-ins

$(BUILT_INS): $(call objects,tools/dpu-cc/runtime/built-ins.c) $(LIBDPU_AS)
	$(link)

$(RUNTIME_DIR)/include/built_ins.h: $(BUILT_INS)
	$(call step,GEN)
	$(Q)$< >$@

# IRAM is small, so loops stay rolled.
RUNTIME_CFLAGS := -fdebug-compilation-dir=/dpu-stack '-ffile-prefix-map=$(CURDIR)=/dpu-stack' \
	-O2 -fno-unroll-loops -fno-strict-aliasing $(filter-out -Wmissing-prototypes,$(WARNINGS))
# Otherwise clang turns the loops of these files into calls to the functions that they define.
$(addprefix $(BUILD)/obj/runtime-%/,memory.o string.o): private RUNTIME_CFLAGS += -ffreestanding

define runtime_for
$(BUILD)/obj/runtime-$(1)/%.o: tools/dpu-cc/runtime/lib/%.c $(wildcard tools/dpu-cc/runtime/lib/*.h) \
		$(RUNTIME_HEADERS) $(DPU_CC_PRELUDE) $(DPU_CC)
	$$(call step,DPU-CC)
	$(Q)$(DPU_CC) -mcpu=$(1) $$(RUNTIME_CFLAGS) -c -o $$@ $$<

$(RUNTIME_DIR)/runtime-$(1).bc: $(RUNTIME_SOURCES:tools/dpu-cc/runtime/lib/%.c=$(BUILD)/obj/runtime-$(1)/%.o)
	$$(call step,DPU-LD)
	$(Q)$(DPU_CC) -mcpu=$(1) -r -o $$@ $$^
endef

$(foreach chip,v1A v1B,$(eval $(call runtime_for,$(chip))))

# The build's own files always come from this compiler.
unexport DPU_COMPILER_HOME

INSTALLED += share/dpu-stack/dpu
all: $(DPU_CC_RUNTIME)
