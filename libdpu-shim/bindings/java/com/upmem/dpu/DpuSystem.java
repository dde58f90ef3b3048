// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** An allocation of DPUs. Close it, best with try-with-resources, to free them. */
public final class DpuSystem extends DpuSetBase implements DpuSet, AutoCloseable {
    /** As a count: all that are free. */
    public static final int ALLOCATE_ALL = -1;

    private final List<DpuRank> ranks;
    private final List<Dpu> dpus;
    private final DpuDescription description;

    private DpuSystem(Allocation allocation) {
        super(allocation, allocation.set);
        var allRanks = new ArrayList<DpuRank>();
        var allDpus = new ArrayList<Dpu>();
        for (byte[] next; (next = Native.rank(set, allRanks.size())) != null;) {
            var rank = new DpuRank(allocation, next, allDpus.size());
            allRanks.add(rank);
            allDpus.addAll(rank.dpus());
        }
        ranks = List.copyOf(allRanks);
        dpus = List.copyOf(allDpus);

        int[] values = new int[Native.DESCRIPTION_LENGTH];
        Native.describeRank(ranks.get(0).set, values);
        description = new DpuDescription(values);
    }

    private static byte[] profileBytes(String profile) throws DpuException {
        return Native.cString(profile == null ? "" : profile, "the profile");
    }

    private static DpuSystem open(boolean ranks, int count, String profile, PrintStream logStream)
        throws DpuException {
        if (count < ALLOCATE_ALL) {
            throw new DpuException("cannot allocate " + count + (ranks ? " ranks" : " DPUs"));
        }
        byte[] set = new byte[Native.SET_SIZE];
        byte[] keys = profileBytes(profile);
        int error = Native.allocate(ranks, count, keys, set);
        if (error == Native.ALLOCATION && Reclaimer.freeDropped()) {
            error = Native.allocate(ranks, count, keys, set);
        }
        Native.check(error);
        return new DpuSystem(new Allocation(set, logStream));
    }

    /** Describes the DPUs that this profile would give, without allocating any. */
    public static DpuDescription description(String profile) throws DpuException {
        int[] values = new int[Native.DESCRIPTION_LENGTH];
        Native.check(Native.describeProfile(profileBytes(profile), values));
        return new DpuDescription(values);
    }

    /** Allocates exactly this many DPUs. A null profile is an empty one. */
    public static DpuSystem allocate(int nrDpus, String profile) throws DpuException {
        return open(false, nrDpus, profile, null);
    }

    /** Allocates DPUs whose logs go to this stream after each run. */
    public static DpuSystem allocate(int nrDpus, String profile, PrintStream logStream)
        throws DpuException {
        return open(false, nrDpus, profile, logStream);
    }

    /** Allocates whole ranks. */
    public static DpuSystem allocateRanks(int nrRanks, String profile) throws DpuException {
        return open(true, nrRanks, profile, null);
    }

    /** Allocates whole ranks whose logs go to this stream after each run. */
    public static DpuSystem allocateRanks(int nrRanks, String profile, PrintStream logStream)
        throws DpuException {
        return open(true, nrRanks, profile, logStream);
    }

    /** Allocates the profile's number of DPUs, else its number of ranks, else all. */
    public static DpuSystem allocate(DpuProfile profile) throws DpuException {
        Native.notNull(profile, "the profile");
        if (profile.nrDpus == null && profile.nrRanks != null) {
            return allocateRanks(profile.nrRanks, profile.toString());
        }
        return allocate(profile.nrDpus == null ? ALLOCATE_ALL : profile.nrDpus, profile.toString());
    }

    /** Allocates all the DPUs that are free. */
    public static DpuSystem allocate() throws DpuException {
        return allocate(ALLOCATE_ALL, "");
    }

    /** Describes these DPUs. */
    public DpuDescription description() {
        return description;
    }

    @Override
    public List<Dpu> dpus() {
        return dpus;
    }

    @Override
    public List<DpuRank> ranks() {
        return ranks;
    }

    /**
     * Waits for queued work, frees the DPUs, and throws a failure that no call has thrown. Doing it
     * again is harmless.
     */
    public void free() throws DpuException {
        allocation.close();
    }

    /** The same as {@link #free()}. */
    @Override
    public void close() throws DpuException {
        free();
    }
}
