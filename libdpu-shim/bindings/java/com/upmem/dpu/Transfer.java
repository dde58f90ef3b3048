// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/**
 * One copy between arrays and DPUs. The garbage collector moves arrays, so their bytes go through
 * native memory: at once when they are sent, and in the order of the queue when they are fetched.
 */
final class Transfer {
    /** The DPU's side: a name, or else an address and a size. */
    record Place(byte[] name, int address, int size) {
        static Place of(String name) throws DpuException {
            return new Place(Native.cString(name, "the symbol's name"), 0, 0);
        }

        static Place of(DpuSymbol symbol) throws DpuException {
            return new Place(null, Native.notNull(symbol, "the symbol").address, symbol.size);
        }
    }

    private final DpuSetBase set;
    private final boolean toDpu;
    private final byte[][] arrays;
    private final int length;
    private final int stride;
    private long memory;

    private Transfer(DpuSetBase set, boolean toDpu, byte[][] arrays, boolean each)
        throws DpuException {
        this.set = set;
        this.toDpu = toDpu;
        this.arrays = Native.notNull(arrays, "the array of arrays").clone();
        if (each && arrays.length != set.dpus().size()) {
            throw new DpuException(arrays.length + " arrays for " + set.dpus().size() + " DPUs");
        }
        length = Native.notNull(this.arrays[0], each ? "array 0" : "the array").length;
        for (int i = 1; i < arrays.length; i++) {
            int other = Native.notNull(this.arrays[i], "array " + i).length;
            if (other != length) {
                throw new DpuException(
                    "array " + i + " has " + other + " bytes, but array 0 has " + length);
            }
        }
        stride = each ? length : 0;
    }

    static void toAll(DpuSetBase set, Place place, byte[] array, boolean queued)
        throws DpuException {
        new Transfer(set, true, new byte[][] {array}, false).run(place, queued);
    }

    static void toEach(DpuSetBase set, Place place, byte[][] arrays, boolean queued)
        throws DpuException {
        new Transfer(set, true, arrays, true).run(place, queued);
    }

    static void fromEach(DpuSetBase set, Place place, byte[][] arrays, boolean queued)
        throws DpuException {
        new Transfer(set, false, arrays, true).run(place, queued);
    }

    private void run(Place place, boolean queued) throws DpuException {
        set.allocation.use(() -> {
            stage();
            if (queued) {
                set.allocation.queue(key -> queue(place, key), this::deliverRank, this::release);
                return;
            }
            try {
                set.allocation.check(start(place, false));
                deliver(0, arrays.length);
            } finally {
                release();
            }
        });
    }

    private int start(Place place, boolean queued) {
        return Native.transfer(set.set, toDpu, place.name(), place.address(), place.size(), memory,
            stride, length, queued);
    }

    private int queue(Place place, long key) {
        int error = start(place, true);
        return error != 0 || toDpu ? error : Native.callback(set.set, key, true, false);
    }

    private long addressOf(int array) {
        return memory + (long) array * length;
    }

    private void stage() throws DpuException {
        long size = (long) arrays.length * length;
        memory = Native.allocateMemory(size);
        if (memory == 0) {
            throw new DpuException("no native memory for a copy of " + size + " bytes");
        }
        for (int i = 0; toDpu && i < arrays.length; i++) {
            Native.put(addressOf(i), arrays[i]);
        }
    }

    private void deliver(int first, int count) {
        for (int i = first; !toDpu && i < first + count; i++) {
            Native.get(addressOf(i), arrays[i]);
        }
    }

    private void deliverRank(int index) {
        DpuSetBase part = set.calledBackWith(index);
        deliver(part.dpus().get(0).position - set.dpus().get(0).position, part.dpus().size());
    }

    private void release() {
        Native.freeMemory(memory);
    }
}
