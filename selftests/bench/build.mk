# SPDX-License-Identifier: MIT
BENCH_SABOTEUR := $(BUILD)/selftests/bench-saboteur.so

$(call objects,selftests/bench/saboteur.c): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(BENCH_SABOTEUR): private OWN_LDFLAGS += -shared
$(BENCH_SABOTEUR): $(call objects,selftests/bench/saboteur.c)
	$(link)

SCRIPT_TESTS += $(addprefix selftests/bench/,results.bats input.bats)
SCRIPT_TESTS_NEEDS += $(BENCH_SABOTEUR)
GUEST_TESTS += selftests/bench/guest.bats
GUEST_TESTS_NEEDS += testbed $(BUILD)/tools/dpu-bench/overhead
lint-builds: $(BENCH_SABOTEUR)
