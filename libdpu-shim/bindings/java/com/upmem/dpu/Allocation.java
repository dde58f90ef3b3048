// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** What the sets of one allocation share: its end, and its queued callbacks. */
final class Allocation {
    interface Action {
        void run() throws DpuException;
    }

    interface Body {
        void call(int index) throws DpuException;
    }

    /** The cleanup runs after the last call, or at the end of the allocation. */
    private record Pending(Allocation owner, Body body, AtomicInteger callsLeft, Runnable cleanup) {}

    private static final Map<Long, Pending> PENDING = new ConcurrentHashMap<>();
    private static final AtomicLong KEYS = new AtomicLong();
    private static final ThreadLocal<Allocation> CALLED_BACK = new ThreadLocal<>();

    final byte[] set;
    final PrintStream logStream;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private int nrUses;
    private boolean closing;

    Allocation(byte[] set, PrintStream logStream) {
        this.set = set;
        this.logStream = logStream;
    }

    private boolean inCallback() {
        return CALLED_BACK.get() == this;
    }

    /** Keeps the DPUs allocated during one call. */
    void use(Action action) throws DpuException {
        synchronized (this) {
            // Queued callbacks still run while the allocation is being freed.
            if (closing && !inCallback()) {
                throw new DpuException("these DPUs have been freed");
            }
            nrUses++;
        }
        try {
            action.run();
        } finally {
            synchronized (this) {
                nrUses--;
                notifyAll();
            }
        }
    }

    /** Returns false if another call has begun to close. */
    private synchronized boolean shutUsersOut() {
        if (closing) {
            return false;
        }
        closing = true;
        boolean interrupted = false;
        while (nrUses > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    void close() throws DpuException {
        if (inCallback()) {
            throw new DpuException("a callback cannot free its own DPUs");
        }
        if (!shutUsersOut()) {
            return;
        }
        int error = Native.free(set);
        PENDING.forEach((key, pending) -> {
            if (pending.owner() == this) {
                PENDING.remove(key).cleanup().run();
            }
        });
        checkWait(error);
    }

    /** Throws what a callback threw if this call failed, else the call's own error. */
    void check(int error) throws DpuException {
        if (error != 0) {
            checkWait(error);
        }
    }

    /** The same after a wait, which also reports callbacks that the queue did not wait for. */
    void checkWait(int error) throws DpuException {
        Throwable thrown = inCallback() ? null : failure.getAndSet(null);
        if (thrown != null) {
            throw new DpuException("a callback threw " + thrown, thrown);
        }
        Native.check(error);
    }

    void call(DpuSetBase on, Body body, Runnable cleanup, boolean blocking, boolean singleCall)
        throws DpuException {
        long key = KEYS.incrementAndGet();
        var calls = new AtomicInteger(singleCall ? 1 : on.ranks().size());
        PENDING.put(key, new Pending(this, body, calls, cleanup));
        check(Native.callback(on.set, key, blocking, singleCall));
    }

    /** Runs on a thread of the library, where an exception must not escape. */
    static boolean dispatch(long key, int index) {
        Pending pending = PENDING.get(key);
        Allocation outer = CALLED_BACK.get();
        CALLED_BACK.set(pending.owner());
        try {
            pending.body().call(index);
            return true;
        } catch (Throwable thrown) {
            pending.owner().failure.compareAndSet(null, thrown);
            return false;
        } finally {
            CALLED_BACK.set(outer);
            if (pending.callsLeft().decrementAndGet() == 0) {
                PENDING.remove(key).cleanup().run();
            }
        }
    }
}
