// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frees the DPUs of one allocation once: when it is closed, or else when it is unreachable. */
final class Reclaimer {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final Set<Reclaimer> UNFREED = ConcurrentHashMap.newKeySet();

    private final WeakReference<Allocation> owner;
    private final Allocation.Action free;

    /** The action must not refer to the owner. */
    Reclaimer(Allocation owner, Allocation.Action free) {
        this.owner = new WeakReference<>(owner);
        this.free = free;
        UNFREED.add(this);
        CLEANER.register(owner, this::freeInBackground);
    }

    /**
     * The collector does not know that ranks are scarce, so a failed allocation calls this. Returns
     * whether the program had dropped any set, which is now free.
     */
    static boolean freeDropped() {
        var suspects = Set.copyOf(UNFREED);
        if (!suspects.isEmpty()) {
            System.gc();
        }
        var dropped = suspects.stream().filter(each -> each.owner.refersTo(null)).toList();
        dropped.forEach(Reclaimer::freeUnattended);
        return !dropped.isEmpty();
    }

    synchronized void freeNow() throws DpuException {
        try {
            if (UNFREED.contains(this)) {
                free.run();
            }
        } finally {
            UNFREED.remove(this);
        }
    }

    /** No caller is left to catch a failure, so it is reported as any uncaught exception is. */
    private void freeUnattended() {
        try {
            freeNow();
        } catch (DpuException failure) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        }
    }

    /** Freeing waits for queued work, which must not hold up the cleaner. */
    private void freeInBackground() {
        if (UNFREED.contains(this)) {
            var thread = new Thread(this::freeUnattended, "dpu-free");
            thread.setDaemon(true);
            thread.start();
        }
    }
}
