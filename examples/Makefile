# SPDX-License-Identifier: MIT
# Builds the examples in build/, with the dpu-stack tools that are on your PATH:
#
#   cp -r PREFIX/share/doc/dpu-stack/examples .
#   make -C examples run

CFLAGS ?= -O2 -g -Wall
CXXFLAGS ?= $(CFLAGS)
DPU_CFLAGS ?= -O2 -g -Wall
DPU_CC ?= dpu-upmem-dpurte-clang
HOST_FLAGS = $(shell dpu-pkg-config --cflags --libs dpu)

PROGRAMS := build/hello build/checksum build/vector-add

.PHONY: all run clean
.SECONDARY:
all: $(PROGRAMS) build/vector-add-cpp build/raw-ioctl

# raw-ioctl is left out, because it needs the driver.
run: all
	build/hello
	build/checksum
	build/vector-add
	build/vector-add-cpp build/vector-add.v1A.dpu

clean:
	rm -rf build

build:
	mkdir $@

# Each DPU program is built for both chips. The number of tasklets is set when it is linked.
TASKLETS = 1
build/vector-add.%.dpu: TASKLETS = 16

build/%.v1A.dpu: %/kernel.c | build
	$(DPU_CC) -mcpu=v1A $(DPU_CFLAGS) -DNR_TASKLETS=$(TASKLETS) -o $@ $<

build/%.v1B.dpu: %/kernel.c | build
	$(DPU_CC) -mcpu=v1B $(DPU_CFLAGS) -DNR_TASKLETS=$(TASKLETS) -o $@ $<

build/checksum.v1A.dpu build/checksum.v1B.dpu: build/checksum.%.dpu: checksum/checksum.s | build
	dpu-as --chip $* -o $@ $<

$(PROGRAMS): build/%: %/host.c example.h build/%.v1A.dpu build/%.v1B.dpu
	$(CC) $(CFLAGS) -DDPU_BINARY='"$@"' -o $@ $< $(HOST_FLAGS)

build/vector-add-cpp: cpp/vector-add.cpp | build
	$(CXX) $(CXXFLAGS) -o $@ $< $(HOST_FLAGS)

build/raw-ioctl: raw-ioctl/raw-ioctl.c | build
	$(CC) $(CFLAGS) -o $@ $< $(shell dpu-pkg-config --cflags dpu)
