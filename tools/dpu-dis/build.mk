# SPDX-License-Identifier: MIT
$(BUILD)/bin/dpu-dis: private OWN_LIBS += -lelf
$(BUILD)/bin/dpu-dis: $(call objects,$(wildcard tools/dpu-dis/*.c isa/*.c) tools/lib/output.c)
	$(link)

all: $(BUILD)/bin/dpu-dis
