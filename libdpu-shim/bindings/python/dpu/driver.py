# SPDX-License-Identifier: MIT
"""Sets of DPUs."""

from __future__ import annotations

import ctypes
import io
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import _native, _source
from ._allocation import Allocation
from ._buffers import HostBuffers, Pinned
from ._context import DpuContext, checkpoint_flags
from ._native import DpuError, lib
from ._program import DpuProgram, DpuSymbol, DpuVariable

ALLOCATE_ALL = 0xFFFFFFFF


@dataclass
class _Dpu:
    """What the sets that have one DPU know of it."""

    c_set: _native.Set
    program: DpuProgram | None = None
    log: Any = None


@dataclass
class _Rank:
    c_set: _native.Set
    dpus: list[_Dpu]


class DpuSet:
    """An allocation of DPUs, one of its ranks, or one of its DPUs.

    Give `nr_dpus` or `nr_ranks`; with neither, or ALLOCATE_ALL, it takes all that are free.
    `binary`, `c_source` and `asm_source` are given to load(). `log` is a stream, or a list of one
    for each DPU, to which exec() then writes the logs. `async_mode` is the default of copy(),
    exec() and call().

    A symbol of the loaded program is an attribute: assigning a buffer to it copies to the DPUs,
    and reading it gives a DpuVariable.
    """

    # A set refers to its parts, but only weakly to its rank and never to itself. With no cycle,
    # the DPUs are freed as soon as the last of their sets is dropped.
    c_set: _native.Set
    _allocation: Allocation
    _async_mode: bool
    _members: list[_Dpu]
    # The ranks of an allocation, or the DPUs of a rank.
    _parts: list[DpuSet]
    # None in an allocation.
    _rank: _Rank | None
    _rank_set: weakref.ref[DpuSet]

    def __init__(
        self,
        nr_dpus: int | None = None,
        nr_ranks: int | None = None,
        profile: str | None = "",
        binary: Any = None,
        c_source: Any = None,
        asm_source: Any = None,
        log: Any = None,
        async_mode: bool | None = False,
    ) -> None:
        if nr_dpus is not None and nr_ranks is not None:
            raise DpuError("give nr_dpus or nr_ranks, not both")
        allocate = lib.dpu_alloc if nr_ranks is None else lib.dpu_alloc_ranks
        given = next(n for n in (nr_ranks, nr_dpus, ALLOCATE_ALL) if n is not None)
        count = ALLOCATE_ALL if given == -1 else _native.u32(given, "the count")
        keys = _native.text("" if profile is None else profile, "profile")

        self._allocation = Allocation()
        self.c_set = self._allocation.open(lambda c_set: allocate(count, keys, c_set))
        try:
            ranks = [
                _Rank(rank, [_Dpu(dpu) for dpu in _native.members(rank, "dpu")])
                for rank in _native.members(self.c_set, "rank")
            ]
            self._async_mode = bool(async_mode)
            self._rank = None
            self._parts = [self._new_rank(rank) for rank in ranks]
            self._members = [dpu for rank in ranks for dpu in rank.dpus]
            for dpu, stream in self._log_streams(log, None).items():
                dpu._members[0].log = stream
            if any(program is not None for program in (binary, c_source, asm_source)):
                self.load(binary, c_source, asm_source)
        except BaseException:
            self._allocation.close(cancel=True)
            raise

    def _new_part(self, c_set: _native.Set, rank: _Rank, members: list[_Dpu]) -> DpuSet:
        part = object.__new__(DpuSet)
        shared = {"_allocation": self._allocation, "_async_mode": self._async_mode}
        vars(part).update(shared, c_set=c_set, _rank=rank, _members=members, _parts=[])
        return part

    def _new_rank(self, rank: _Rank) -> DpuSet:
        part = self._new_part(rank.c_set, rank, rank.dpus)
        part._parts.extend(self._new_part(dpu.c_set, rank, [dpu]) for dpu in rank.dpus)
        for each in (part, *part._parts):
            vars(each)["_rank_set"] = weakref.ref(part)
        return part

    def __enter__(self) -> DpuSet:
        return self

    def __exit__(self, exc_type: object, exc_value: object, exc_traceback: object) -> None:
        if self._rank is None:
            self._allocation.leave(exc_value)

    def __iter__(self) -> Iterator[DpuSet]:
        return iter(self.dpus())

    def __len__(self) -> int:
        return len(self._members)

    def _symbol(self, name: str) -> DpuSymbol | None:
        members = vars(self).get("_members")
        program: DpuProgram | None = members[0].program if members else None
        return program.get_symbol(name) if program else None

    def __getattr__(self, name: str) -> DpuVariable:
        symbol = self._symbol(name)
        if symbol is None:
            raise AttributeError(f"{name!r} is neither an attribute nor a symbol of the program")
        contents = [memoryview(bytearray(symbol.size())) for _ in self._members]
        self.copy(contents, name, async_mode=False)
        return DpuVariable(contents)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._symbol(name) is None:
            super().__setattr__(name, value)
        else:
            self.copy(name, value)

    def _is_async(self, async_mode: bool | None) -> bool:
        return self._async_mode if async_mode is None else bool(async_mode)

    def dpus(self) -> list[DpuSet]:
        """A set for each DPU."""
        if self._rank is None:
            return [dpu for rank in self._parts for dpu in rank._parts]
        return list(self._parts) or [self]

    def ranks(self) -> list[DpuSet]:
        """A set for each rank. Of a DPU, this is its rank."""
        if self._rank is None:
            return list(self._parts)
        return [self._rank_set() or self._new_rank(self._rank)]

    def free(self) -> None:
        """Waits for queued work, frees the DPUs, and raises a failure that no call has raised.

        Doing it again is harmless.
        """
        if self._rank is not None:
            raise DpuError("only a whole allocation can be freed, not one of its ranks or DPUs")
        self._allocation.close()

    def load(self, binary: Any = None, c_source: Any = None, asm_source: Any = None) -> DpuProgram:
        """Loads an executable, given as a path or as a buffer of its bytes, or else builds one.

        A source is a path or an open file, or a list of them.
        """
        if (binary is None) == (c_source is None and asm_source is None):
            raise DpuError("give either binary, or sources in c_source and asm_source")
        if binary is None:
            chip = self._allocation.run(lambda: _native.chip_of(self.ranks()[0].c_set), brief=True)
            binary = _source.build(c_source, asm_source, chip)
        is_path = isinstance(binary, (str, os.PathLike))
        image = _native.text(binary, "binary") if is_path else Pinned(binary, "binary")

        def work() -> DpuProgram:
            loaded = ctypes.POINTER(_native.Program)()
            if isinstance(image, Pinned):
                code = lib.dpu_load_from_memory(self.c_set, image.address, image.size, loaded)
            else:
                code = lib.dpu_load(self.c_set, image, loaded)
            self._allocation.check(code)
            program = DpuProgram(loaded.contents)
            for dpu in self._members:
                dpu.program = program
            return program

        return self._allocation.run(work, brief=True)

    def copy(
        self,
        dst: Any,
        src: Any,
        size: int | None = None,
        offset: int = 0,
        async_mode: bool | None = None,
    ) -> None:
        """Copies between a symbol, or its name, and the host.

        The host's side is one buffer, or a list with one for each DPU in which None skips a DPU.
        One buffer is sent to every DPU, or filled from the last. `size` and `offset` are in
        bytes; without `size`, whole buffers move.
        """
        to_dpu = isinstance(dst, (str, DpuSymbol))
        if to_dpu == isinstance(src, (str, DpuSymbol)):
            raise DpuError("exactly one of dst and src must be a symbol or a symbol's name")
        place, host = (dst, src) if to_dpu else (src, dst)
        if host is None:
            raise DpuError("the host's buffer is None")
        each = isinstance(host, (list, tuple))
        if not each and not to_dpu:
            each, host = True, [None] * (len(self) - 1) + [host]
        buffers = HostBuffers(host if each else [host], size, writable=not to_dpu)
        if each and len(buffers.addresses) != len(self):
            raise DpuError(f"{len(buffers.addresses)} buffers for {len(self)} DPUs")

        queued = self._is_async(async_mode)
        name = _native.text(place, "the symbol's name") if isinstance(place, str) else None
        symbol = place.c_symbol if name is None else _native.Symbol()
        extent = (_native.u32(offset, "offset"), buffers.length)
        flags = _native.XFER_ASYNC if queued else 0

        def transfer(_key: int) -> Any:
            if each:
                direction = _native.TO_DPU if to_dpu else _native.FROM_DPU
                arguments = (direction, name, symbol, *extent, buffers.addresses, flags)
                return lib.dpu_shim_transfer(self.c_set, *arguments)
            broadcast = lib.dpu_broadcast_to_symbol if name is None else lib.dpu_broadcast_to
            target = symbol if name is None else name
            return broadcast(self.c_set, target, extent[0], buffers.addresses[0], extent[1], flags)

        self._allocation.submit(transfer, buffers, queued, brief=True)

    def exec(self, log: Any = None, async_mode: bool | None = None) -> None:
        """Runs the program. A synchronous run then writes the logs that have a stream."""
        streams = self._log_streams(log, None)
        queued = self._is_async(async_mode)
        policy = _native.ASYNCHRONOUS if queued else _native.SYNCHRONOUS
        self._allocation.submit(lambda _: lib.dpu_launch(self.c_set, policy), None, queued)
        for dpu, stream in () if queued else streams.items():
            try:
                dpu._write_log(stream)
            except DpuError as error:
                if error.code != _native.ERR_LOG_CONTEXT_MISSING:
                    raise

    def _write_log(self, stream: Any) -> None:
        log = self._allocation.run(lambda: _native.read_log(self.c_set), brief=True)
        binary = isinstance(stream, (io.RawIOBase, io.BufferedIOBase))
        stream.write(log if binary else log.decode(errors="replace"))

    def log(self, stream: Any = None) -> None:
        """Writes each DPU's log: to `stream`, else to the allocation's, else to sys.stdout.

        `stream` may also be a list with one for each DPU, or a dictionary by DPU.
        """
        for dpu, chosen in self._log_streams(stream, sys.stdout).items():
            dpu._write_log(chosen)

    def _log_streams(self, given: Any, default: Any) -> dict[DpuSet, Any]:
        dpus = self.dpus()
        streams = {d: default if d._members[0].log is None else d._members[0].log for d in dpus}
        if isinstance(given, (list, tuple)):
            if len(given) != len(self):
                raise DpuError(f"{len(given)} log streams for {len(self)} DPUs")
            streams.update((dpu, s) for dpu, s in zip(dpus, given) if s is not None)
        elif isinstance(given, dict):
            if not all(isinstance(dpu, DpuSet) and dpu.dpus() == [dpu] for dpu in given):
                raise DpuError("a key of the log streams is not a DPU")
            streams.update(given)
        elif given is not None:
            streams = dict.fromkeys(dpus, given)

        streams = {dpu: stream for dpu, stream in streams.items() if stream is not None}
        for stream in streams.values():
            if not callable(getattr(stream, "write", None)):
                raise DpuError(f"a log stream needs a write method, which {stream!r} lacks")
        return streams

    def sync(self) -> None:
        """Waits for all that is queued, and raises its first failure."""
        self._allocation.sync(self.c_set)

    def call(
        self,
        fn: Callable[[DpuSet, int, Any], object],
        arg: Any = None,
        async_mode: bool | None = None,
        is_blocking: bool = True,
        single_call: bool = False,
    ) -> None:
        """Calls fn(set, index, arg) on a thread of the library, in the order of the queue.

        It is called for each rank, or with `single_call` once for the whole set. The queue waits
        for it if `is_blocking`.
        """
        if not callable(fn):
            raise DpuError(f"the callback {fn!r} is not callable")
        whole = single_call or not self._parts
        flags = (
            (_native.CALLBACK_ASYNC if self._is_async(async_mode) else 0)
            | (0 if is_blocking else _native.CALLBACK_NONBLOCKING)
            | (_native.CALLBACK_SINGLE_CALL if single_call else 0)
        )
        self._allocation.call_back(
            self.c_set, lambda index: fn(self if whole else self.ranks()[index], index, arg), flags
        )

    def _single_dpu(self) -> _native.Set:
        if len(self) != 1:
            raise DpuError(f"a checkpoint is of one DPU, and this set has {len(self)}")
        return self._members[0].c_set

    def checkpoint(self, iram: bool = True, mram: bool = True, wram: bool = True) -> DpuContext:
        """Stops a single DPU, and saves its threads and the memories asked for."""
        dpu, flags = self._single_dpu(), checkpoint_flags(iram, mram, wram)

        def save() -> DpuContext:
            c_ctx = _native.Context()
            _native.check(lib.dpu_checkpoint_save(dpu, flags, c_ctx))
            return DpuContext(c_ctx)

        return self._allocation.run(save)

    def restore(
        self, context: DpuContext, iram: bool = True, mram: bool = True, wram: bool = True
    ) -> None:
        """Gives a single DPU the threads, and the memories asked for, of a checkpoint."""
        if not isinstance(context, DpuContext):
            raise DpuError(f"{context!r} is not a DpuContext")
        dpu, flags = self._single_dpu(), checkpoint_flags(iram, mram, wram)
        self._allocation.run(
            lambda: _native.check(lib.dpu_checkpoint_restore(dpu, flags, context.c_ctx))
        )
