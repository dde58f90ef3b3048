// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.util.ArrayList;
import java.util.List;

/** The DPUs of an allocation that are on one rank, and so share a queue. */
public final class DpuRank extends DpuSetBase implements DpuSet {
    private final List<Dpu> dpus;

    DpuRank(Allocation allocation, byte[] set, int firstPosition) {
        super(allocation, set);
        var found = new ArrayList<Dpu>();
        for (byte[] next; (next = Native.dpu(set, found.size())) != null;) {
            found.add(new Dpu(this, next, firstPosition + found.size()));
        }
        dpus = List.copyOf(found);
    }

    @Override
    public List<Dpu> dpus() {
        return dpus;
    }

    @Override
    public List<DpuRank> ranks() {
        return List.of(this);
    }
}
