# SPDX-License-Identifier: MIT
"""Sets of DPUs."""

from __future__ import annotations

import ctypes
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import _native
from ._allocation import Allocation
from ._buffers import HostBuffers, Pinned
from ._context import DpuContext, checkpoint_flags
from ._native import DpuError, lib
from ._program import DpuProgram, DpuSymbol, DpuVariable

ALLOCATE_ALL = 0xFFFFFFFF


def _refuse_source(c_source: object, asm_source: object) -> None:
    if c_source is not None or asm_source is not None:
        raise DpuError(
            "compiling source on the fly is not supported: build it first, C with the vendor's "
            "compiler or assembly with dpu-as, and pass the executable as binary="
        )


def _write_log(stream: Any, log: bytes) -> None:
    binary = isinstance(stream, (io.RawIOBase, io.BufferedIOBase))
    stream.write(log if binary else log.decode(errors="replace"))


class DpuSet:
    """An allocation of DPUs, one of its ranks, or one of its DPUs.

    Give `nr_dpus` or `nr_ranks`; with neither, or ALLOCATE_ALL, it takes all that are free.
    `binary` is loaded at once. `log` is a stream, or a list of one for each DPU, to which exec()
    then writes the logs. `async_mode` is the default of copy(), exec() and call().

    A symbol of the loaded program is an attribute: assigning a buffer to it copies to the DPUs,
    and reading it gives a DpuVariable.
    """

    _program: DpuProgram | None = None
    _log: Any = None

    def __init__(
        self,
        nr_dpus: int | None = None,
        nr_ranks: int | None = None,
        profile: str = "",
        binary: Any = None,
        c_source: object = None,
        asm_source: object = None,
        log: Any = None,
        async_mode: bool | None = False,
    ) -> None:
        _refuse_source(c_source, asm_source)
        if nr_dpus is not None and nr_ranks is not None:
            raise DpuError("give nr_dpus or nr_ranks, not both")
        allocate = lib.dpu_alloc if nr_ranks is None else lib.dpu_alloc_ranks
        count = next(n for n in (nr_ranks, nr_dpus, ALLOCATE_ALL) if n is not None)
        c_set = _native.Set()
        _native.check(
            allocate(_native.u32(count, "the count"), _native.text(profile, "profile"), c_set)
        )

        self._allocation = Allocation(c_set)
        self._async_mode = bool(async_mode)
        self._is_allocation = True
        self._is_dpu = False
        self.c_set = c_set
        self._ranks = [self._new_rank(rank) for rank in _native.members(c_set, "rank")]
        self._dpus: list[DpuSet] = [dpu for rank in self._ranks for dpu in rank._dpus]
        try:
            for dpu, stream in self._log_streams(log, None).items():
                dpu._log = stream
            if binary is not None:
                self.load(binary)
        except BaseException:
            self.free()
            raise

    def _new_part(self, c_set: _native.Set, is_dpu: bool) -> DpuSet:
        part = object.__new__(DpuSet)
        vars(part).update(vars(self), c_set=c_set, _is_allocation=False, _is_dpu=is_dpu)
        return part

    def _new_rank(self, c_set: _native.Set) -> DpuSet:
        rank = self._new_part(c_set, False)
        rank._ranks = [rank]
        rank._dpus = [rank._new_part(dpu, True) for dpu in _native.members(c_set, "dpu")]
        for dpu in rank._dpus:
            dpu._dpus = [dpu]
        return rank

    def __enter__(self) -> DpuSet:
        return self

    def __exit__(self, exc_type: object, exc_value: object, exc_traceback: object) -> None:
        if self._is_allocation:
            self.free()

    def __iter__(self) -> Iterator[DpuSet]:
        return iter(self._dpus)

    def __len__(self) -> int:
        return len(self._dpus)

    def _symbol(self, name: str) -> DpuSymbol | None:
        # Names with one underscore are ours; the runtime's, such as __stdout_buffer, have two.
        if name.startswith("_") and not name.startswith("__"):
            return None
        dpus = vars(self).get("_dpus")
        program: DpuProgram | None = dpus[0]._program if dpus else None
        return program.get_symbol(name) if program else None

    def __getattr__(self, name: str) -> DpuVariable:
        symbol = self._symbol(name)
        if symbol is None:
            raise AttributeError(f"{name!r} is neither an attribute nor a symbol of the program")
        contents = [memoryview(bytearray(symbol.size())) for _ in self._dpus]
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
        return list(self._dpus)

    def ranks(self) -> list[DpuSet]:
        """A set for each rank. Of a DPU, this is its rank."""
        return list(self._ranks)

    def free(self) -> None:
        """Waits for queued work and frees the DPUs. Doing it again is harmless."""
        if not self._is_allocation:
            raise DpuError("only a whole allocation can be freed, not one of its ranks or DPUs")
        self._allocation.close()

    def load(
        self, binary: Any = None, c_source: object = None, asm_source: object = None
    ) -> DpuProgram:
        """Loads an executable, given as a path or as a buffer of its bytes."""
        _refuse_source(c_source, asm_source)
        loaded = ctypes.POINTER(_native.Program)()
        with self._allocation.use():
            if isinstance(binary, (str, os.PathLike)):
                code = lib.dpu_load(self.c_set, _native.text(binary, "binary"), loaded)
            else:
                image = Pinned(binary, "binary")
                code = lib.dpu_load_from_memory(self.c_set, image.address, image.size, loaded)
            self._allocation.check(code)
            program = DpuProgram(loaded.contents)
        for dpu in self._dpus:
            dpu._program = program
        return program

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
        One buffer is sent to every DPU, and can be filled only from a single DPU. `size` and
        `offset` are in bytes; without `size`, whole buffers move.
        """
        to_dpu = isinstance(dst, (str, DpuSymbol))
        if to_dpu == isinstance(src, (str, DpuSymbol)):
            raise DpuError("exactly one of dst and src must be a symbol or a symbol's name")
        place, host = (dst, src) if to_dpu else (src, dst)
        if host is None:
            raise DpuError("the host's buffer is None")
        each = isinstance(host, (list, tuple))
        buffers = HostBuffers(host if each else [host], size, writable=not to_dpu)
        if (each or not to_dpu) and len(buffers.addresses) != len(self):
            raise DpuError(f"{len(buffers.addresses)} buffers for {len(self)} DPUs")

        queued = self._is_async(async_mode)
        name = _native.text(place, "the symbol's name") if isinstance(place, str) else None
        symbol = place.c_symbol if name is None else _native.Symbol()
        offset = _native.u32(offset, "offset")
        flags = _native.XFER_ASYNC if queued else 0
        with self._allocation.use():
            if each or not to_dpu:
                direction = _native.TO_DPU if to_dpu else _native.FROM_DPU
                arguments = (name, symbol, offset, buffers.length, buffers.addresses, flags)
                code = lib.dpu_shim_transfer(self.c_set, direction, *arguments)
            else:
                broadcast = lib.dpu_broadcast_to_symbol if name is None else lib.dpu_broadcast_to
                target = symbol if name is None else name
                address = buffers.addresses[0]
                code = broadcast(self.c_set, target, offset, address, buffers.length, flags)
            self._allocation.check(code)
            if queued:
                # The callback's reference keeps the buffers until the copy has ended.
                self._allocation.call(
                    self.c_set, lambda _: buffers, len(self._ranks), _native.CALLBACK_ASYNC
                )

    def exec(self, log: Any = None, async_mode: bool | None = None) -> None:
        """Runs the program. A synchronous run then writes the logs that have a stream."""
        streams = self._log_streams(log, None)
        queued = self._is_async(async_mode)
        with self._allocation.use():
            policy = _native.ASYNCHRONOUS if queued else _native.SYNCHRONOUS
            self._allocation.check(lib.dpu_launch(self.c_set, policy))
            for dpu, stream in () if queued else streams.items():
                try:
                    _write_log(stream, _native.read_log(dpu.c_set))
                except DpuError as error:
                    if error.code != _native.ERR_LOG_CONTEXT_MISSING:
                        raise

    def log(self, stream: Any = None) -> None:
        """Writes each DPU's log: to `stream`, else to the allocation's, else to sys.stdout.

        `stream` may also be a list with one for each DPU, or a dictionary by DPU.
        """
        with self._allocation.use():
            for dpu, chosen in self._log_streams(stream, sys.stdout).items():
                _write_log(chosen, _native.read_log(dpu.c_set))

    def _log_streams(self, given: Any, default: Any) -> dict[DpuSet, Any]:
        if isinstance(given, (list, tuple)):
            if len(given) != len(self):
                raise DpuError(f"{len(given)} log streams for {len(self)} DPUs")
            given = dict(zip(self._dpus, given))
        elif not isinstance(given, dict):
            given = dict.fromkeys(self._dpus, given)
        if not given.keys() <= set(self._dpus):
            raise DpuError("a key of the log streams is not a DPU of this set")

        streams = {}
        for dpu in self._dpus:
            stream = next((s for s in (given.get(dpu), dpu._log, default) if s is not None), None)
            if stream is None:
                continue
            if not callable(getattr(stream, "write", None)):
                raise DpuError(f"a log stream needs a write method, which {stream!r} lacks")
            streams[dpu] = stream
        return streams

    def sync(self) -> None:
        """Waits for all that is queued, and raises its first failure."""
        with self._allocation.use():
            self._allocation.check(lib.dpu_sync(self.c_set), waited=True)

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
        whole = single_call or self._is_dpu
        flags = (
            (_native.CALLBACK_ASYNC if self._is_async(async_mode) else 0)
            | (0 if is_blocking else _native.CALLBACK_NONBLOCKING)
            | (_native.CALLBACK_SINGLE_CALL if single_call else 0)
        )
        with self._allocation.use():
            self._allocation.call(
                self.c_set,
                lambda index: fn(self if whole else self._ranks[index], index, arg),
                1 if whole else len(self._ranks),
                flags,
            )

    def _single_dpu(self) -> _native.Set:
        if len(self) != 1:
            raise DpuError(f"a checkpoint is of one DPU, and this set has {len(self)}")
        return self._dpus[0].c_set

    def checkpoint(self, iram: bool = True, mram: bool = True, wram: bool = True) -> DpuContext:
        """Stops a single DPU, and saves its threads and the memories asked for."""
        c_ctx, flags = _native.Context(), checkpoint_flags(iram, mram, wram)
        with self._allocation.use():
            _native.check(lib.dpu_checkpoint_save(self._single_dpu(), flags, c_ctx))
        return DpuContext(c_ctx)

    def restore(
        self, context: DpuContext, iram: bool = True, mram: bool = True, wram: bool = True
    ) -> None:
        """Gives a single DPU the threads, and the memories asked for, of a checkpoint."""
        if not isinstance(context, DpuContext):
            raise DpuError(f"{context!r} is not a DpuContext")
        flags = checkpoint_flags(iram, mram, wram)
        with self._allocation.use():
            _native.check(lib.dpu_checkpoint_restore(self._single_dpu(), flags, context.c_ctx))
