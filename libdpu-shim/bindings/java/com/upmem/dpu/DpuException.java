// SPDX-License-Identifier: MIT
package com.upmem.dpu;

/** A failure or a misuse. Its message names the cause, and explains a DPU's fault. */
public class DpuException extends Exception {
    private static final long serialVersionUID = 1;

    /** For a callback to throw. */
    public DpuException(String message) {
        super(message);
    }

    DpuException(String message, Throwable cause) {
        super(message, cause);
    }
}
