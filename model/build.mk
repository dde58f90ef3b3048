# SPDX-License-Identifier: MIT
LIBMODEL := $(BUILD)/obj/libmodel.a

$(LIBMODEL): $(call objects,$(wildcard model/*.c model/*/*.c isa/*.c))
	$(archive)

include $(wildcard model/*/build.mk)
