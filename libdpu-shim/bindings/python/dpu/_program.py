# SPDX-License-Identifier: MIT
"""A loaded program's symbols, and their contents."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from . import _native


class DpuSymbol:
    """A named range of DPU memory. `c_symbol` is its address, as executables give it, and size."""

    def __init__(self, name: str, c_symbol: tuple[int, int] | _native.Symbol) -> None:
        self.name = name
        if isinstance(c_symbol, _native.Symbol):
            c_symbol = (c_symbol.address, c_symbol.size)
        self.c_symbol = _native.Symbol(
            _native.u32(c_symbol[0], "address"), _native.u32(c_symbol[1], "size")
        )

    def value(self) -> int:
        """The address."""
        return int(self.c_symbol.address)

    def size(self) -> int:
        """The size in bytes."""
        return int(self.c_symbol.size)


class DpuProgram:
    """`symbols` has those that the host can see. They stay valid when the program is replaced."""

    def __init__(self, c_program: _native.Program) -> None:
        table = c_program.symbols.contents
        self.symbols: dict[str, DpuSymbol] = {}
        for entry in table.map[: table.nr_symbols]:
            name = os.fsdecode(entry.name)
            self.symbols.setdefault(name, DpuSymbol(name, (entry.value, entry.size)))

    def get_symbol(self, symbol: str) -> DpuSymbol | None:
        """The symbol of that name, if there is one."""
        return self.symbols.get(symbol)

    def fetch_all_symbols(self) -> dict[str, DpuSymbol]:
        """Every symbol, by name."""
        return dict(self.symbols)


def _one_or_all(items: Sequence[Any]) -> Any:
    return items[0] if len(items) == 1 else items


class DpuVariable:
    """A symbol's contents on each DPU of a set.

    Each method gives a list by DPU of sequences of elements. Where there is one DPU, or one
    element, it gives that one instead.
    """

    def __init__(self, contents: list[memoryview]) -> None:
        self.contents = contents

    def _cast(self, code: Any) -> Any:
        try:
            return _one_or_all([_one_or_all(view.cast(code)) for view in self.contents])
        except TypeError as error:
            size = len(self.contents[0])
            raise _native.DpuError(f"{size} bytes are no whole number of these") from error

    def data(self) -> Any:
        """The bytes."""
        return _one_or_all(self.contents)

    def int8(self) -> Any:
        return self._cast("b")

    def uint8(self) -> Any:
        return self._cast("B")

    def int16(self) -> Any:
        return self._cast("h")

    def uint16(self) -> Any:
        return self._cast("H")

    def int32(self) -> Any:
        return self._cast("i")

    def uint32(self) -> Any:
        return self._cast("I")

    def int64(self) -> Any:
        return self._cast("q")

    def uint64(self) -> Any:
        return self._cast("Q")

    def float(self) -> Any:
        return self._cast("f")

    def double(self) -> Any:
        return self._cast("d")
