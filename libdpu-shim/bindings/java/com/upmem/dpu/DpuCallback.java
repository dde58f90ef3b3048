// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/** Code that runs in the order of a queue. See {@link DpuSetAsync#call(DpuCallback)}. */
@FunctionalInterface
public interface DpuCallback {
    /**
     * Whatever this throws is the cause of the exception of a later call.
     *
     * @param set one rank, or the whole set for a single call
     * @param idx that rank's position in the set, else -1 (0 for a single call on one rank)
     */
    void call(DpuSet set, int idx) throws DpuException;
}
