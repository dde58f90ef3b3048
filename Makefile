# SPDX-License-Identifier: MIT
# Entry points. Each directory's build.mk holds its own rules; docs/contributing.md explains them.

VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
# Slow things that outlive a checkout: QEMU, kernels and their sources.
export DPU_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/dpu-stack

# debian/rules and make -jN bring their own number of jobs.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

.PHONY: all run test test-kernels test-debug-kernel check lint bench clean
all:

include scripts/rules.mk scripts/place.mk
include common/build.mk model/build.mk
include libdpu-shim/build.mk $(wildcard tools/*/build.mk) examples/build.mk
include $(wildcard libdpu-shim/bindings/*/build.mk) driver/build.mk qemu-testbed/build.mk
include selftests/build.mk
include scripts/install.mk

run:
	@scripts/install-packages build compiler
	@$(MAKE) run-example

test:
	@scripts/install-packages build compiler testbed test
	@$(MAKE) check

test-kernels:
	@scripts/install-packages build compiler testbed test
	@$(MAKE) check-kernels

test-debug-kernel: debug-kernel
	@scripts/install-packages compiler test
	@$(MAKE) check-debug-kernel

lint:
	@scripts/install-packages build compiler testbed test lint
	@scripts/lint

# For scripts/lint. A directory adds the headers that it generates to the prerequisites of
# lint-prepare, and what `make` leaves out to those of lint-builds.
.PHONY: lint-prepare lint-builds print-include-flags
lint-builds: all host-tests

print-include-flags:
	@echo -I. $(LIBDPU_CPPFLAGS) $(LINT_INCLUDES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
