// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongToIntFunction;

/** What the sets of one allocation share: its end, and what its queued jobs need. */
final class Allocation {
    interface Action {
        void run() throws DpuException;
    }

    interface Body {
        void call(int index) throws DpuException;
    }

    /** The cleanup runs when the jobs have ended or been discarded. */
    private record Pending(Allocation owner, Body body, Runnable cleanup) {}

    private static final Map<Long, Pending> PENDING = new ConcurrentHashMap<>();
    private static final AtomicLong KEYS = new AtomicLong();
    private static final ThreadLocal<Allocation> CALLED_BACK = new ThreadLocal<>();

    final byte[] set;
    final PrintStream logStream;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final Reclaimer reclaimer;
    private int nrUses;
    private boolean closing;

    Allocation(byte[] set, PrintStream logStream) {
        this.set = set;
        this.logStream = logStream;
        reclaimer = new Reclaimer(this, closing(set, failure));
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
        reclaimer.freeNow();
    }

    /** Static, so that the action does not keep the allocation reachable. */
    private static Action closing(byte[] set, AtomicReference<Throwable> failure) {
        return () -> check(Native.free(set), true, failure);
    }

    /**
     * Throws the call's error. What a callback threw takes the place of an error that it may have
     * caused, and of success after a wait.
     */
    private static void check(int error, boolean waited, AtomicReference<Throwable> failure)
        throws DpuException {
        boolean caused = (error & Native.CODE_MASK) == Native.INTERNAL;
        Throwable thrown = caused || (waited && error == 0) ? failure.getAndSet(null) : null;
        if (thrown != null) {
            throw new DpuException("a callback threw " + thrown, thrown);
        }
        Native.check(error);
    }

    private void check(int error, boolean waited) throws DpuException {
        if (inCallback()) {
            Native.check(error);
        } else {
            check(error, waited, failure);
        }
    }

    void check(int error) throws DpuException {
        check(error, false);
    }

    void checkWait(int error) throws DpuException {
        check(error, true);
    }

    /**
     * Queues jobs.
     *
     * @param jobs makes the native calls, given the key with which a callback runs {@code body}
     * @param cleanup runs once, as soon as none of those jobs is left
     */
    void queue(LongToIntFunction jobs, Body body, Runnable cleanup) throws DpuException {
        long key = KEYS.incrementAndGet();
        PENDING.put(key, new Pending(this, body, cleanup));
        int error = Native.setRelease(key);
        if (error != 0) {
            release(key);
        }
        try {
            check(error != 0 ? error : jobs.applyAsInt(key));
        } finally {
            Native.setRelease(0);
        }
    }

    static void release(long key) {
        PENDING.remove(key).cleanup().run();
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
        }
    }
}
