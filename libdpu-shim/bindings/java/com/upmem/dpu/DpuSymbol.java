// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/** A range of DPU memory, with its address as executables give it. */
public final class DpuSymbol {
    final int address;
    final int size;
    final String name;

    /** A range with a name, which is only for show. */
    public DpuSymbol(int address, int size, String name) {
        this.address = address;
        this.size = size;
        this.name = name;
    }

    /** A range with no name. */
    public DpuSymbol(int address, int size) {
        this(address, size, null);
    }

    @Override
    public String toString() {
        return String.format("%s%d bytes at 0x%x", name == null ? "" : name + ": ", size, address);
    }
}
