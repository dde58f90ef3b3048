# SPDX-License-Identifier: MIT
DPU_INFO := $(BUILD)/bin/dpu-info
SELF_TEST := $(BUILD)/tools/dpu-info/self-test

$(BUILD)/obj/tools/dpu-info/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(call objects,tools/dpu-info/self-test.c): private OWN_CFLAGS += -Wa,-I$(BUILD)
$(call objects,tools/dpu-info/self-test.c): $(SELF_TEST).v1A.dpu $(SELF_TEST).v1B.dpu

$(DPU_INFO): private OWN_LIBS += $(LIBDPU_LIBS) -ljansson
$(DPU_INFO): $(call objects,$(wildcard tools/dpu-info/*.c)) $(LIBDPU)
	$(link)

all: $(DPU_INFO)
