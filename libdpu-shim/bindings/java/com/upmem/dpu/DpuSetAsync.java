// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import com.upmem.dpu.Transfer.Place;
import java.io.PrintStream;

/**
 * A view of a set whose calls are queued, for each rank in order, and return at once. Arrays that
 * are sent are read during the call. Arrays that are fetched are filled before whatever is queued
 * next on their rank. A failure discards the rest of its rank's queue, and a later call throws it.
 */
public final class DpuSetAsync {
    private final DpuSetBase set;
    private final Allocation allocation;

    DpuSetAsync(DpuSetBase set) {
        this.set = set;
        allocation = set.allocation;
    }

    /** Queues {@link DpuSet#copy(String, byte[])}. */
    public void copy(String dstSymbol, byte[] srcBuffer) throws DpuException {
        Transfer.toAll(set, Place.of(dstSymbol), srcBuffer, true);
    }

    /** Queues {@link DpuSet#copy(DpuSymbol, byte[])}. */
    public void copy(DpuSymbol dstSymbol, byte[] srcBuffer) throws DpuException {
        Transfer.toAll(set, Place.of(dstSymbol), srcBuffer, true);
    }

    /** Queues {@link DpuSet#copy(String, byte[][])}. */
    public void copy(String dstSymbol, byte[][] srcBuffers) throws DpuException {
        Transfer.toEach(set, Place.of(dstSymbol), srcBuffers, true);
    }

    /** Queues {@link DpuSet#copy(DpuSymbol, byte[][])}. */
    public void copy(DpuSymbol dstSymbol, byte[][] srcBuffers) throws DpuException {
        Transfer.toEach(set, Place.of(dstSymbol), srcBuffers, true);
    }

    /** Queues {@link DpuSet#copy(byte[][], String)}. */
    public void copy(byte[][] dstBuffers, String srcSymbol) throws DpuException {
        Transfer.fromEach(set, Place.of(srcSymbol), dstBuffers, true);
    }

    /** Queues {@link DpuSet#copy(byte[][], DpuSymbol)}. */
    public void copy(byte[][] dstBuffers, DpuSymbol srcSymbol) throws DpuException {
        Transfer.fromEach(set, Place.of(srcSymbol), dstBuffers, true);
    }

    /** Queues {@link DpuSet#exec()}. */
    public void exec() throws DpuException {
        exec(allocation.logStream);
    }

    /** Queues {@link DpuSet#exec(PrintStream)}. Each rank prints its logs when it has ended. */
    public void exec(PrintStream logStream) throws DpuException {
        allocation.use(() -> allocation.check(Native.launch(set.set, true)));
        if (logStream != null) {
            call((part, index) -> ((DpuSetBase) part).printLogs(logStream, false));
        }
    }

    /**
     * Queues a callback, which runs on a thread of the library.
     *
     * @param blocking whether the queue waits for it
     * @param singleCall whether it is called once for the whole set, instead of for each rank
     */
    public void call(DpuCallback callback, boolean blocking, boolean singleCall)
        throws DpuException {
        Native.notNull(callback, "the callback");
        Allocation.Body body =
            index -> callback.call(singleCall ? set : set.calledBackWith(index), index);
        allocation.use(() -> allocation.queue(
            key -> Native.callback(set.set, key, blocking, singleCall), body, () -> {}));
    }

    /** Queues a blocking callback for each rank. */
    public void call(DpuCallback callback) throws DpuException {
        call(callback, true, false);
    }

    /** Waits for all that is queued, and throws its first failure. */
    public void sync() throws DpuException {
        allocation.use(() -> allocation.checkWait(Native.sync(set.set)));
    }
}
