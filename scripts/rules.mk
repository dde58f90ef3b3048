# SPDX-License-Identifier: MIT
# How C and DPU assembly are built. V=1 shows the commands.

CFLAGS ?= -O2 -g
# `make lint` adds -Werror, so that a newer compiler's warnings do not stop a user's build.
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla $(WERROR)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

ALL_CPPFLAGS = -I. -D_GNU_SOURCE -DDPU_STACK_VERSION='"$(VERSION)"' $(OWN_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fPIC -pthread $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS) $(OWN_CFLAGS)

Q := $(if $(V),,@)
# $(call step,NAME) announces the target and makes its directory.
step = @mkdir -p $(@D); $(if $(V),,printf '  %-7s %s\n' $(1) $@)
# $(call objects,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Recipes. A target adds flags with: TARGET: private OWN_CFLAGS += ...
define compile
$(call step,CC)
$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
endef

define link
$(call step,LD)
$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(OWN_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(OWN_LIBS)
endef

define archive
$(call step,AR)
$(Q)rm -f $@ && $(AR) rcs $@ $^
endef

$(BUILD)/obj/%.o: %.c
	$(compile)

# A program that uses the library as its users do: depend on $(LIBDPU), compile with
# $(LIBDPU_CPPFLAGS) and link with $(LIBDPU_LIBS).
LIBDPU := $(BUILD)/lib/libdpu.so
LIBDPU_CPPFLAGS := -Ilibdpu-shim/include
LIBDPU_LIBS := -L$(BUILD)/lib -ldpu -Wl,-rpath,$(abspath $(BUILD)/lib)

DPU_AS := $(BUILD)/bin/dpu-as
DPU_INCLUDES := $(wildcard examples/include/*.inc)

# DIR/NAME.s gives $(BUILD)/DIR/NAME.v1A.dpu and $(BUILD)/DIR/NAME.v1B.dpu.
$(BUILD)/%.v1A.dpu: %.s $(DPU_AS) $(DPU_INCLUDES)
	$(call step,DPU-AS)
	$(Q)$(DPU_AS) --chip v1A -I examples/include -o $@ $<

$(BUILD)/%.v1B.dpu: %.s $(DPU_AS) $(DPU_INCLUDES)
	$(call step,DPU-AS)
	$(Q)$(DPU_AS) --chip v1B -I examples/include -o $@ $<
