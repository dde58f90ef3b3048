// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.io.PrintStream;
import java.util.List;

/**
 * DPUs that are driven together: an allocation, one of its ranks or one of its DPUs. Every call
 * waits for its result. A copy moves whole arrays, from the start of its symbol.
 */
public interface DpuSet {
    /** The DPUs, in the order of the arrays of a copy. */
    List<Dpu> dpus();

    /** The ranks. Of a DPU, this is its rank. */
    List<DpuRank> ranks();

    /** A view of this set whose calls are queued. */
    DpuSetAsync async();

    /** Stops the DPUs and clears their faults. Load the program again afterwards. */
    void reset() throws DpuException;

    /** Loads the executable at this path. */
    DpuProgramInfo load(String dpuExecutable) throws DpuException;

    /** Sends one array to every DPU. */
    void copy(String dstSymbol, byte[] srcBuffer) throws DpuException;

    /** Sends one array to every DPU. */
    void copy(DpuSymbol dstSymbol, byte[] srcBuffer) throws DpuException;

    /** Sends each DPU its own array. All have one length. */
    void copy(String dstSymbol, byte[][] srcBuffers) throws DpuException;

    /** Sends each DPU its own array. All have one length. */
    void copy(DpuSymbol dstSymbol, byte[][] srcBuffers) throws DpuException;

    /** Fills one array from each DPU. All have one length. */
    void copy(byte[][] dstBuffers, String srcSymbol) throws DpuException;

    /** Fills one array from each DPU. All have one length. */
    void copy(byte[][] dstBuffers, DpuSymbol srcSymbol) throws DpuException;

    /** Runs the program, then prints its logs if the allocation was given a stream. */
    void exec() throws DpuException;

    /** Runs the program, then prints its logs, if it has any and the stream is not null. */
    void exec(PrintStream logStream) throws DpuException;

    /** Prints each DPU's log to the allocation's stream, or else to standard output. */
    void log() throws DpuException;

    /** Prints each DPU's log, under a heading. */
    void log(PrintStream logStream) throws DpuException;
}
