// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/** The chip and the shape of a rank. */
public final class DpuDescription {
    private final int[] values;

    DpuDescription(int[] values) {
        this.values = values;
    }

    /** Below 64 for v1A, and above it for v1B. */
    public int getChipId() {
        return values[0];
    }

    /** 0 for the simulator, 3 for hardware. */
    public int getBackendId() {
        return values[1];
    }

    /** The chips of a rank. */
    public int getNrOfControlInterfaces() {
        return values[2];
    }

    /** The DPUs of a chip. */
    public int getNrOfDpusPerControlInterface() {
        return values[3];
    }

    /** Of each DPU. */
    public int getMramSizeInBytes() {
        return values[4];
    }

    /** Of each DPU, in words of 4 bytes. */
    public int getWramSizeInWords() {
        return values[5];
    }

    /** Of each DPU. */
    public int getIramSizeInInstructions() {
        return values[6];
    }

    /** The most tasklets that a program can have. */
    public int getNrOfThreadsPerDpu() {
        return values[7];
    }

    /** The bits that locks are made of. */
    public int getNrOfAtomicBitsPerDpu() {
        return values[8];
    }

    /** The run bits that belong to no thread. */
    public int getNrOfNotifyBitsPerDpu() {
        return values[9];
    }

    /** The registers that a thread can write. */
    public int getNrOfWorkRegistersPerThread() {
        return values[10];
    }
}
