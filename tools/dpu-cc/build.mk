# SPDX-License-Identifier: MIT
# The C compiler. It needs LLVM 14 to 19 and GLib; without them, all else is still built.
# LLVM_CONFIG=llvm-config-19 chooses a version.
LLVM_VERSIONS := 19 18 17 16 15 14
ifeq ($(origin LLVM_CONFIG),undefined)
LLVM_CONFIG := $(shell for config in llvm-config $(LLVM_VERSIONS:%=llvm-config-%); do \
	$$config --version 2>/dev/null | grep -q '^1[4-9]\.' && \
	test -e "$$($$config --includedir)/llvm-c/Core.h" -a -x "$$($$config --bindir)/clang" && \
	{ echo $$config; break; }; done)
endif
HAS_COMPILER := $(and $(LLVM_CONFIG),$(shell pkg-config --exists gio-2.0 && echo yes))

ifeq ($(HAS_COMPILER),yes)
DPU_CC := $(BUILD)/bin/dpu-upmem-dpurte-clang
DPU_CLANG := $(BUILD)/bin/dpu-clang
DPU_CC_PRELUDE := $(BUILD)/share/dpu-stack/dpu/prelude.h
DPU_CC_OBJECTS := $(call objects,$(filter-out tools/dpu-cc/runtime/%, \
	$(wildcard tools/dpu-cc/*.c tools/dpu-cc/*/*.c)))
DPU_CC_CPPFLAGS := -isystem $(shell $(LLVM_CONFIG) --includedir) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I gio-2.0)) \
	-DCLANG_PATH=\"$(shell $(LLVM_CONFIG) --bindir)/clang\"
LINT_INCLUDES += $(DPU_CC_CPPFLAGS)

# Its name changes with the choice of LLVM, so that another choice builds everything again.
LLVM_STAMP := $(BUILD)/obj/tools/dpu-cc/llvm-$(shell $(LLVM_CONFIG) --version)
$(LLVM_STAMP):
	$(Q)mkdir -p $(@D) && rm -f $(@D)/llvm-* && touch $@

$(DPU_CC_OBJECTS): $(LLVM_STAMP)
$(DPU_CC_OBJECTS): private OWN_CPPFLAGS += $(DPU_CC_CPPFLAGS)

$(DPU_CC): private OWN_LIBS += $(shell $(LLVM_CONFIG) --ldflags --libs) \
	$(shell pkg-config --libs gio-2.0) -lelf
$(DPU_CC): $(DPU_CC_OBJECTS) $(call objects,tools/lib/output.c) $(LIBDPU_AS)
	$(link)

$(DPU_CLANG): | $(DPU_CC)
	$(Q)ln -sf $(notdir $(DPU_CC)) $@

$(DPU_CC_PRELUDE): tools/dpu-cc/prelude.h
	$(Q)install -D -m 644 $< $@

include tools/dpu-cc/runtime/build.mk

$(eval $(call place,tools/dpu-cc/dpu-clang.1,tools/dpu-cc/,share/man/man1/))
DPU_CC_MANUAL := $(BUILD)/share/man/man1/dpu-upmem-dpurte-clang.1
$(DPU_CC_MANUAL): | $(BUILD)/share/man/man1/dpu-clang.1
	$(Q)ln -sf dpu-clang.1 $@

# All that compiling a program needs.
DPU_CC_NEEDS := $(DPU_CC) $(DPU_CLANG) $(DPU_CC_PRELUDE) $(DPU_CC_RUNTIME)
INSTALLED += $(patsubst $(BUILD)/%,%,$(DPU_CC) $(DPU_CLANG) $(DPU_CC_MANUAL))
all: $(DPU_CC_NEEDS) $(DPU_CC_MANUAL)
compiler: $(DPU_CC_NEEDS)
else
all: compiler
compiler:
	@echo 'The C compiler was left out: it needs the packages clang, llvm-dev (14 to 19) and libglib2.0-dev.'
endif

.PHONY: compiler
