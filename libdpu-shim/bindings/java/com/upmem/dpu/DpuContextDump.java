// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.nio.IntBuffer;

/** The registers, flags and locks of a DPU that has stopped. Arrays are by thread. */
public final class DpuContextDump {
    final int[] turns;
    private final boolean[] atomicBits;
    private final int[][] registers;
    private final short[] pcs;
    private final boolean[] zeroFlags;
    private final boolean[] carryFlags;

    DpuContextDump(IntBuffer values) {
        atomicBits = new boolean[values.get()];
        for (int bit = 0; bit < atomicBits.length; bit++) {
            atomicBits[bit] = values.get() != 0;
        }
        int nrThreads = values.get();
        registers = new int[nrThreads][values.get()];
        turns = new int[nrThreads];
        pcs = new short[nrThreads];
        zeroFlags = new boolean[nrThreads];
        carryFlags = new boolean[nrThreads];
        for (int thread = 0; thread < nrThreads; thread++) {
            turns[thread] = values.get();
            pcs[thread] = (short) values.get();
            zeroFlags[thread] = values.get() != 0;
            carryFlags[thread] = values.get() != 0;
            values.get(registers[thread]);
        }
    }

    /** Which locks are held. */
    public boolean[] getAtomicBits() {
        return atomicBits;
    }

    /** By thread, then from r0. */
    public int[][] getWorkRegisters() {
        return registers;
    }

    /** The program counters. */
    public short[] getPcs() {
        return pcs;
    }

    /** The zero flags. */
    public boolean[] getZeroFlags() {
        return zeroFlags;
    }

    /** The carry flags. */
    public boolean[] getCarryFlags() {
        return carryFlags;
    }
}
