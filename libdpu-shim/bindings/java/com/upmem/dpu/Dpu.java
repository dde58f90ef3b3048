// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.util.List;

/** One DPU. */
public final class Dpu extends DpuSetBase implements DpuSet {
    /** Among the DPUs of its allocation. */
    final int position;
    private final DpuRank rank;

    Dpu(DpuRank rank, byte[] set, int position) {
        super(rank.allocation, set);
        this.rank = rank;
        this.position = position;
    }

    @Override
    DpuSetBase calledBackWith(int index) {
        return this;
    }

    @Override
    public List<Dpu> dpus() {
        return List.of(this);
    }

    @Override
    public List<DpuRank> ranks() {
        return List.of(rank);
    }

    /** Fills an array from this DPU. */
    public void copy(byte[] dstBuffer, DpuSymbol srcSymbol) throws DpuException {
        copy(new byte[][] {dstBuffer}, srcSymbol);
    }

    /** Fills an array from this DPU. */
    public void copy(byte[] dstBuffer, String srcSymbol) throws DpuException {
        copy(new byte[][] {dstBuffer}, srcSymbol);
    }

    /** Stops this DPU, and tells its faults and where its threads were. */
    public DpuFaultDump debugInit() throws DpuException {
        int[] context = new int[Native.CONTEXT_LENGTH];
        allocation.use(() -> Native.check(Native.saveContext(set, context)));
        return new DpuFaultDump(context);
    }

    /** The registers, flags and locks at the time of {@link #debugInit()}. */
    public DpuContextDump dump(DpuFaultDump faultDump) throws DpuException {
        return Native.notNull(faultDump, "the fault dump").context;
    }

    /** Stops this DPU, and gives its registers, flags and locks. */
    public DpuContextDump dump() throws DpuException {
        return dump(debugInit());
    }
}
