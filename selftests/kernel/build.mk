# SPDX-License-Identifier: GPL-2.0
# The driver's kselftests: a program for each subject, and a wrapper of ./run for each boot.

KSELFTEST_DIR := $(BUILD)/selftests/kernel
KSELFTEST_SOURCES := $(filter-out %/compat.c,$(wildcard selftests/kernel/*.c))
KSELFTEST_PROGRAMS := $(KSELFTEST_SOURCES:selftests/kernel/%.c=$(KSELFTEST_DIR)/bin/%)
KSELFTEST_LIB := $(call objects,$(wildcard selftests/kernel/lib/*.c)) $(KSELFTEST_DIR)/programs.o
KSELFTEST_HARNESS := $(KSELFTEST_DIR)/include/kselftest_harness.h
# The harness declares none of the functions that it has tests define. After the longjmp() of a
# failed assertion it reads variables that are not volatile, so it must not be optimised.
KSELFTEST_CFLAGS := -isystem $(KSELFTEST_DIR)/include -Wno-missing-prototypes -O0

.PHONY: kselftests
kselftests: $(KSELFTEST_PROGRAMS) $(KSELFTEST_DIR)/bin/compat $(RAW_IOCTL)
lint-builds: kselftests

$(KSELFTEST_HARNESS):
	$(call step,GEN)
	$(Q)tools=$$(scripts/kernel-tools) && cp "$$tools"/kselftest.h "$$tools"/$(@F) $(@D)

$(call objects,$(KSELFTEST_SOURCES)): private OWN_CFLAGS += $(KSELFTEST_CFLAGS)
$(call objects,$(KSELFTEST_SOURCES)): $(KSELFTEST_HARNESS)

$(KSELFTEST_PROGRAMS): $(KSELFTEST_DIR)/bin/%: $(BUILD)/obj/selftests/kernel/%.o $(KSELFTEST_LIB) $(LIBCOMMON)
	$(link)

$(KSELFTEST_DIR)/bin/compat: selftests/kernel/compat.c selftests/kernel/lib/system.c \
		selftests/kernel/lib/system.h $(wildcard uapi/*.h) $(KSELFTEST_HARNESS)
	$(call step,CC)
	$(Q)$(CC) -m32 -static $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(KSELFTEST_CFLAGS) -o $@ $(filter %.c,$^)

# The DPU programs mean the same on both chips, and are linked in as bare instructions.
$(KSELFTEST_DIR)/programs/%.bin: $(KSELFTEST_DIR)/programs/%.v1A.dpu
	$(Q)objcopy -I elf32-little -O binary -j .text $< $@

$(KSELFTEST_DIR)/programs.o: private OWN_CFLAGS += -Wa,-I$(KSELFTEST_DIR)/programs
$(KSELFTEST_DIR)/programs.o: selftests/kernel/lib/programs.S \
		$(patsubst %.s,$(BUILD)/%.bin,$(wildcard selftests/kernel/programs/*.s))
	$(compile)

# KERNEL-DEVICE[-IOMMU]. Each boot takes minutes, so make test has the fewest in which every kernel,
# device and chip occurs. With the others, each kernel meets both devices.
KSELFTEST_BOOTS := $(addprefix $(KSELFTEST_DIR)/,5.10-dimm 6.1-pci 6.12-dimm 6.12-pci-virtio)
OTHER_BOOTS := $(addprefix $(KSELFTEST_DIR)/,5.10-pci-intel 6.1-dimm newest-dimm newest-pci-intel)
DEBUG_BOOTS := $(addprefix $(KSELFTEST_DIR)/,debug-dimm debug-pci-intel)
GUEST_TESTS += $(KSELFTEST_BOOTS) $(wildcard selftests/kernel/*.bats)
GUEST_TESTS_NEEDS += testbed kselftests $(KSELFTEST_BOOTS)

# The cache is filled first, so that it does not count against a test's time limit.
.PHONY: check-kernels
check-kernels: all testbed kselftests $(KSELFTEST_BOOTS) $(OTHER_BOOTS)
	$(Q)qemu-testbed/kernel newest >/dev/null
	$(Q)DPU_QEMU_SUITE=trixie qemu-testbed/qemu-base >/dev/null
	$(run_tests) selftests/testbed/newest.bats $(OTHER_BOOTS) $(KSELFTEST_BOOTS)

.PHONY: check-debug-kernel
check-debug-kernel: export TEST_TIMEOUT ?= 7200
check-debug-kernel: all testbed kselftests $(DEBUG_BOOTS)
	$(run_tests) $(DEBUG_BOOTS)

intel_option := --iommu
virtio_option := --virtio-iommu
boot_options = --kernel $(word 1,$(1)) --device $(word 2,$(1)) $($(word 3,$(1))_option)

$(KSELFTEST_BOOTS) $(OTHER_BOOTS) $(DEBUG_BOOTS):
	$(call step,GEN)
	$(Q)printf '#!/bin/sh\nexec selftests/kernel/run %s\n' '$(call boot_options,$(subst -, ,$(@F)))' >$@
	$(Q)chmod +x $@
