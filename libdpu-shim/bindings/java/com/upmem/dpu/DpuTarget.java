// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/** Where DPUs come from. As a string, each is its value of the profile key {@code backend}. */
public enum DpuTarget {
    /** The simulator in this process. */
    Simulator("simulator"),
    /** The ranks of the driver. */
    Hardware("hw");

    private final String backend;

    DpuTarget(String backend) {
        this.backend = backend;
    }

    @Override
    public String toString() {
        return backend;
    }
}
