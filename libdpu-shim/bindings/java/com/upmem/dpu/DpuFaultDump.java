// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.nio.IntBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Why a DPU stopped, and where. */
public final class DpuFaultDump {
    final DpuContextDump context;
    private final Integer bkpThread;
    private final Integer dmaThread;
    private final Integer memThread;
    private final int bkpId;

    DpuFaultDump(int[] saved) {
        var values = IntBuffer.wrap(saved);
        bkpThread = threadOrNull(values.get());
        dmaThread = threadOrNull(values.get());
        memThread = threadOrNull(values.get());
        bkpId = values.get();
        context = new DpuContextDump(values);
    }

    private static Integer threadOrNull(int thread) {
        return thread < 0 ? null : thread;
    }

    /** The thread that reached a fault instruction, or null. */
    public Integer getBkpFaultThreadIndex() {
        return bkpThread;
    }

    /** The thread that made a bad DMA, or null. */
    public Integer getDmaFaultThreadIndex() {
        return dmaThread;
    }

    /** The thread that used a bad WRAM address, or null. */
    public Integer getMemFaultThreadIndex() {
        return memThread;
    }

    /** The operand of the fault instruction, or null. */
    public Integer getBkpFaultId() {
        return bkpThread == null ? null : bkpId;
    }

    /** The threads that were running, in the order of their turns. */
    public List<Byte> getRunningThreads() {
        int[] turns = context.turns;
        return IntStream.range(0, turns.length)
            .filter(thread -> turns[thread] < turns.length)
            .mapToObj(thread -> (byte) thread)
            .sorted(Comparator.comparingInt(thread -> turns[thread]))
            .toList();
    }

    /** Each thread's program counter. */
    public short[] getPcs() {
        return context.getPcs();
    }
}
