// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import com.upmem.dpu.Transfer.Place;
import java.io.PrintStream;

/** What allocations, ranks and DPUs do alike. */
public abstract class DpuSetBase implements DpuSet {
    final Allocation allocation;
    /** The bytes of a struct dpu_set_t. */
    final byte[] set;

    DpuSetBase(Allocation allocation, byte[] set) {
        this.allocation = allocation;
        this.set = set;
    }

    /** The part of this set for which a callback of each rank is called. */
    DpuSetBase calledBackWith(int index) {
        return ranks().get(index);
    }

    @Override
    public DpuSetAsync async() {
        return new DpuSetAsync(this);
    }

    @Override
    public void reset() throws DpuException {
        allocation.use(() -> {
            for (int i = 0; i < ranks().size(); i++) {
                Native.check(Native.reset(calledBackWith(i).set));
            }
        });
    }

    @Override
    public DpuProgramInfo load(String dpuExecutable) throws DpuException {
        byte[] path = Native.cString(dpuExecutable, "the executable's path");
        var program = new DpuProgramInfo();
        allocation.use(() -> allocation.check(Native.load(set, path, program)));
        return program;
    }

    @Override
    public void copy(String dstSymbol, byte[] srcBuffer) throws DpuException {
        Transfer.toAll(this, Place.of(dstSymbol), srcBuffer, false);
    }

    @Override
    public void copy(DpuSymbol dstSymbol, byte[] srcBuffer) throws DpuException {
        Transfer.toAll(this, Place.of(dstSymbol), srcBuffer, false);
    }

    @Override
    public void copy(String dstSymbol, byte[][] srcBuffers) throws DpuException {
        Transfer.toEach(this, Place.of(dstSymbol), srcBuffers, false);
    }

    @Override
    public void copy(DpuSymbol dstSymbol, byte[][] srcBuffers) throws DpuException {
        Transfer.toEach(this, Place.of(dstSymbol), srcBuffers, false);
    }

    @Override
    public void copy(byte[][] dstBuffers, String srcSymbol) throws DpuException {
        Transfer.fromEach(this, Place.of(srcSymbol), dstBuffers, false);
    }

    @Override
    public void copy(byte[][] dstBuffers, DpuSymbol srcSymbol) throws DpuException {
        Transfer.fromEach(this, Place.of(srcSymbol), dstBuffers, false);
    }

    @Override
    public void exec() throws DpuException {
        exec(allocation.logStream);
    }

    @Override
    public void exec(PrintStream logStream) throws DpuException {
        allocation.use(() -> allocation.check(Native.launch(set, false)));
        if (logStream != null) {
            printLogs(logStream, false);
        }
    }

    @Override
    public void log() throws DpuException {
        log(allocation.logStream != null ? allocation.logStream : System.out);
    }

    @Override
    public void log(PrintStream logStream) throws DpuException {
        printLogs(Native.notNull(logStream, "the log stream"), true);
    }

    /** Unless a log is required, a program that never prints is no error. */
    void printLogs(PrintStream stream, boolean required) throws DpuException {
        allocation.use(() -> {
            for (Dpu dpu : dpus()) {
                byte[][] text = new byte[1][];
                int error = Native.readLog(dpu.set, text);
                if (required || error != Native.LOG_CONTEXT_MISSING) {
                    Native.check(error);
                    stream.writeBytes(text[0]);
                }
            }
        });
    }
}
