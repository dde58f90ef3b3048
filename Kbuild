# SPDX-License-Identifier: GPL-2.0
# The module is this file with Kconfig, common/, driver/ and uapi/.
dpu-sources := $(wildcard $(addprefix $(src)/,common/*.c driver/*.c driver/*/*.c))
dpu-y := $(patsubst $(src)/%.c,%.o,$(sort $(dpu-sources)))
ifneq ($(CONFIG_DPU_TEST),y)
dpu-y := $(filter-out driver/debug.o,$(dpu-y))
endif

ccflags-y := -I$(src) -D'pr_fmt(format)=KBUILD_MODNAME ": " format'

ifdef KBUILD_EXTMOD
include $(src)/driver/compat.mk
endif

obj-$(CONFIG_DPU) := dpu.o
