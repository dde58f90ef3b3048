# SPDX-License-Identifier: MIT
# examples/NAME holds host.c, and kernel.c or NAME.s. They become $(BUILD)/examples/NAME/NAME.
# examples/Makefile does the same for the installed copy.
C_EXAMPLE_NAMES := $(if $(DPU_CC),$(patsubst examples/%/kernel.c,%,$(wildcard examples/*/kernel.c)))
EXAMPLE_NAMES := checksum $(C_EXAMPLE_NAMES)
EXAMPLES := $(foreach name,$(EXAMPLE_NAMES),$(BUILD)/examples/$(name)/$(name))

# $(call example,HOST PROGRAM,ITS OBJECT)
define example
$(2): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS) -DDPU_BINARY='"$(1)"'
$(2): $(1).v1A.dpu $(1).v1B.dpu
$(1): private OWN_LIBS += $(LIBDPU_LIBS)
$(1): $(2) $(LIBDPU)
	$$(link)
endef

$(foreach name,$(EXAMPLE_NAMES),$(eval $(call example,$(BUILD)/examples/$(name)/$(name), \
	$(call objects,examples/$(name)/host.c))))

EXAMPLE_TASKLETS = 1
$(BUILD)/examples/vector-add/%.dpu: private EXAMPLE_TASKLETS = 16

# $(call example_kernel,NAME)
define example_kernel
$(BUILD)/examples/$(1)/$(1).%.dpu: examples/$(1)/kernel.c $(DPU_CC_NEEDS)
	$$(call step,DPU-CC)
	$(Q)$(DPU_CC) -mcpu=$$* -O2 -g '-ffile-prefix-map=$(CURDIR)=.' $(WARNINGS) \
		-DNR_TASKLETS=$$(EXAMPLE_TASKLETS) -o $$@ $$<
endef

$(foreach name,$(C_EXAMPLE_NAMES),$(eval $(call example_kernel,$(name))))

LINT_INCLUDES += -DDPU_BINARY='""'

all: $(EXAMPLES)

.PHONY: run-example
run-example: $(BUILD)/examples/vector-add/vector-add
	UPMEM_PROFILE=backend=simulator $<
