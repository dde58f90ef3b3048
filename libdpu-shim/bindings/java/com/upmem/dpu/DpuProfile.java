// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Builds the arguments of an allocation. Each setter returns this object. */
public final class DpuProfile {
    Integer nrDpus;
    Integer nrRanks;
    private final Map<String, String> keys = new LinkedHashMap<>();

    private DpuProfile() {}

    /** A profile with every default. */
    public static DpuProfile empty() {
        return new DpuProfile();
    }

    /** Asks for this many DPUs. */
    public DpuProfile nrDpus(int count) {
        nrDpus = count;
        return this;
    }

    /** Asks for this many ranks. */
    public DpuProfile nrRanks(int count) {
        nrRanks = count;
        return this;
    }

    /** Chooses the backend. */
    public DpuProfile target(DpuTarget target) {
        return custom("backend", String.valueOf(target));
    }

    /** Sets any key of a profile. */
    public DpuProfile custom(String property, String value) {
        keys.put(property, value);
        return this;
    }

    /** The keys, as a profile string. */
    @Override
    public String toString() {
        return keys.entrySet()
            .stream()
            .map(key -> key.getKey() + "=" + key.getValue())
            .collect(Collectors.joining(","));
    }
}
