# SPDX-License-Identifier: MIT
DPU_RUN := $(BUILD)/bin/dpu-run

$(BUILD)/obj/tools/dpu-run/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(DPU_RUN): private OWN_LIBS += $(LIBDPU_LIBS) -lelf
$(DPU_RUN): $(call objects,$(wildcard tools/dpu-run/*.c isa/*.c tools/lib/*.c)) $(LIBDPU)
	$(link)

all: $(DPU_RUN)
