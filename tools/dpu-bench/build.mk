# SPDX-License-Identifier: MIT
DPU_BENCH := $(BUILD)/bin/dpu-bench
DPU_BENCH_OBJECTS := $(call objects,$(wildcard tools/dpu-bench/*.c))
both_chips = $(foreach chip,v1A v1B,$(1:%=$(BUILD)/%.$(chip).dpu))

$(DPU_BENCH_OBJECTS): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(DPU_BENCH_OBJECTS): private OWN_CFLAGS += -Wa,-I$(BUILD)
$(call objects,tools/dpu-bench/library.c): $(call both_chips,tools/dpu-bench/endpoint)
$(call objects,tools/dpu-bench/examples.c): \
	$(call both_chips,examples/checksum/checksum tools/dpu-bench/add)

# Only the baselines use common/, for the window's layout.
$(DPU_BENCH): private OWN_LIBS += $(LIBDPU_LIBS)
$(DPU_BENCH): $(DPU_BENCH_OBJECTS) $(call objects,tools/lib/number.c tools/lib/output.c) \
		$(LIBCOMMON) $(LIBDPU)
	$(link)

all: $(DPU_BENCH)

BENCH_OVERHEAD := $(BUILD)/tools/dpu-bench/overhead

$(call objects,tools/dpu-bench/figures/overhead.c): private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(BENCH_OVERHEAD): private OWN_LIBS += $(LIBDPU_LIBS)
$(BENCH_OVERHEAD): $(call objects,tools/dpu-bench/figures/overhead.c tools/dpu-bench/util.c) \
		$(LIBDPU)
	$(link)

lint-builds: $(BENCH_OVERHEAD)

# bench-docs also rewrites the figures and the plot of docs/performance.md.
.PHONY: bench-docs
bench bench-docs:
	@scripts/install-packages build testbed
	@$(MAKE) all testbed $(BENCH_OVERHEAD)
	@python3 -B tools/dpu-bench/figures/measure.py $(BUILD) \
		$(if $(filter bench-docs,$@),--update docs/performance.md)
