# SPDX-License-Identifier: GPL-2.0 OR MIT
LIBCOMMON := $(BUILD)/obj/libcommon.a

$(LIBCOMMON): $(call objects,$(wildcard common/*.c))
	$(archive)
