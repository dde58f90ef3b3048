// SPDX-License-Identifier: MIT
package com.upmem.dpu;

import java.util.HashMap;
import java.util.Map;

/** The symbols of a loaded program that the host can see. */
public final class DpuProgramInfo {
    private final Map<String, DpuSymbol> symbols = new HashMap<>();

    DpuProgramInfo() {}

    void add(DpuSymbol symbol) {
        symbols.putIfAbsent(symbol.name, symbol);
    }

    /** The symbol of that name, which must exist. */
    public DpuSymbol get(String symbolName) throws DpuException {
        DpuSymbol symbol = symbols.get(symbolName);
        if (symbol == null) {
            throw new DpuException("undefined symbol: the host can see none named " + symbolName);
        }
        return symbol;
    }
}
