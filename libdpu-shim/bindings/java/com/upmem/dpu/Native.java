// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** The C library. An int that a method returns is a dpu_error_t. */
final class Native {
    static final int SET_SIZE = 24;
    static final int DESCRIPTION_LENGTH = 11;
    /** Room for 256 atomic bits and 24 threads of 24 registers. */
    static final int CONTEXT_LENGTH = 1024;
    static final int INTERNAL = 1;
    static final int ALLOCATION = 4;
    /** The rest of an error says which kind of queued job had it. */
    static final int CODE_MASK = 0xffff;
    static final int LOG_CONTEXT_MISSING = 31;

    static {
        System.load(jar().resolveSibling("../../lib/libdpujni.so").normalize().toString());
    }

    private Native() {}

    private static Path jar() {
        try {
            var source = Native.class.getProtectionDomain().getCodeSource();
            return Path.of(source.getLocation().toURI()).toRealPath();
        } catch (URISyntaxException | IOException e) {
            throw new UnsatisfiedLinkError("cannot tell where dpu.jar is: " + e);
        }
    }

    /** Call it on the thread that got the error, which holds its cause. */
    static void check(int error) throws DpuException {
        if (error != 0) {
            String cause = text(lastError());
            throw new DpuException(text(errorText(error)) + (cause.isEmpty() ? "" : ": " + cause));
        }
    }

    static <T> T notNull(T value, String what) throws DpuException {
        if (value == null) {
            throw new DpuException(what + " is null");
        }
        return value;
    }

    static byte[] cString(String value, String what) throws DpuException {
        if (notNull(value, what).indexOf('\0') >= 0) {
            throw new DpuException(what + " contains a NUL character");
        }
        return (value + '\0').getBytes(StandardCharsets.UTF_8);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** Called from C. */
    private static boolean dispatch(long key, int index) {
        return Allocation.dispatch(key, index);
    }

    /** Called from C. */
    private static void release(long key) {
        Allocation.release(key);
    }

    /** Called from C. */
    private static void addSymbol(DpuProgramInfo program, byte[] name, int address, int size) {
        program.add(new DpuSymbol(address, size, text(name)));
    }

    private static native byte[] errorText(int error);

    private static native byte[] lastError();

    static native int allocate(boolean ranks, int count, byte[] profile, byte[] set);

    static native int free(byte[] set);

    /** Null past the last. */
    static native byte[] rank(byte[] set, int index);

    /** Null past the last. */
    static native byte[] dpu(byte[] rank, int index);

    static native void describeRank(byte[] rank, int[] description);

    static native int describeProfile(byte[] profile, int[] description);

    static native int reset(byte[] rankOrDpu);

    static native int load(byte[] set, byte[] path, DpuProgramInfo program);

    static native int launch(byte[] set, boolean queued);

    static native int sync(byte[] set);

    static native long allocateMemory(long size);

    static native void freeMemory(long address);

    static native void put(long address, byte[] array);

    static native void get(long address, byte[] array);

    static native int transfer(byte[] set, boolean toDpu, byte[] name, int address, int size,
        long memory, int stride, int length, boolean queued);

    /** Has the jobs that this thread queues next release this key. A key of 0 ends that. */
    static native int setRelease(long key);

    static native int callback(byte[] set, long key, boolean blocking, boolean singleCall);

    static native int readLog(byte[] dpu, byte[][] text);

    static native int saveContext(byte[] dpu, int[] context);
}
