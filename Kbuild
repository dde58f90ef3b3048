# SPDX-License-Identifier: GPL-2.0
# The module is this file with common/, driver/ and uapi/.
obj-m := dpu.o

dpu-sources := $(wildcard $(addprefix $(src)/,common/*.c driver/*.c driver/*/*.c))
dpu-y := $(patsubst $(src)/%.c,%.o,$(sort $(dpu-sources)))

ccflags-y := -I$(src)
