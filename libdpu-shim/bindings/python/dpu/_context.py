# SPDX-License-Identifier: MIT
"""Checkpoints of one DPU."""

from __future__ import annotations

import ctypes
import weakref
from typing import Any

from . import _native
from ._buffers import Pinned
from ._native import check, lib

_INTERNAL, _IRAM, _MRAM, _WRAM = 1, 2, 8, 16


def checkpoint_flags(iram: bool, mram: bool, wram: bool) -> int:
    return _INTERNAL | (_IRAM if iram else 0) | (_MRAM if mram else 0) | (_WRAM if wram else 0)


def _copy_of(array: Any, length: int) -> list[int] | None:
    return list(array[:length]) if array else None


class DpuThreadContext:
    """One thread of a DpuContext; `idx` is its number."""

    def __init__(self, ctx: DpuContext, idx: int) -> None:
        saved = ctx.c_ctx
        self.idx = idx
        self._regs = saved.registers[idx * saved.nr_registers : (idx + 1) * saved.nr_registers]
        self._pc = int(saved.pcs[idx])
        self._zf = bool(saved.zero_flags[idx])
        self._cf = bool(saved.carry_flags[idx])

    def regs(self) -> list[int]:
        """The work registers, from r0."""
        return list(self._regs)

    def pc(self) -> int:
        """The program counter."""
        return self._pc

    def zf(self) -> bool:
        """The zero flag."""
        return self._zf

    def cf(self) -> bool:
        """The carry flag."""
        return self._cf


class DpuContext:
    """The state of one DPU, from DpuSet.checkpoint(). `threads` lists its threads."""

    def __init__(self, c_ctx: _native.Context) -> None:
        self.c_ctx = c_ctx
        weakref.finalize(self, lib.dpu_checkpoint_free, c_ctx).atexit = False
        nr_threads = c_ctx.nr_threads if c_ctx.registers else 0
        self.threads = [DpuThreadContext(self, idx) for idx in range(nr_threads)]

    @staticmethod
    def from_buffer(buf: Any) -> DpuContext:
        """Reads what serialize() gave."""
        data, c_ctx = Pinned(buf, "the context"), _native.Context()
        check(lib.dpu_checkpoint_deserialize(data.address, _native.u32(data.size, "size"), c_ctx))
        return DpuContext(c_ctx)

    def serialize(self) -> bytearray:
        """The whole context, as bytes."""
        data = bytearray(lib.dpu_checkpoint_get_serialized_context_size(self.c_ctx))
        address = ctypes.c_void_p(Pinned(data, "the context").address)
        check(lib.dpu_checkpoint_serialize(self.c_ctx, address, ctypes.c_uint32(len(data))))
        return data

    def iram(self) -> list[int] | None:
        """The instructions, if they were saved."""
        return _copy_of(self.c_ctx.iram, self.c_ctx.iram_size)

    def mram(self) -> list[int] | None:
        """The bytes of MRAM, if they were saved."""
        return _copy_of(self.c_ctx.mram, self.c_ctx.mram_size)

    def wram(self) -> list[int] | None:
        """The words of WRAM, if they were saved."""
        return _copy_of(self.c_ctx.wram, self.c_ctx.wram_size)

    def atomic_bits(self) -> list[bool]:
        """Which locks are held."""
        bits = _copy_of(self.c_ctx.atomic_register, self.c_ctx.nr_atomic_bits)
        return [bool(bit) for bit in bits or ()]

    def bkp_fault(self) -> tuple[int, int] | None:
        """The thread and the code of a fault instruction, if one was reached."""
        saved = self.c_ctx
        return (saved.bkp_fault_thread_index, saved.bkp_fault_id) if saved.bkp_fault else None

    def dma_fault(self) -> int | None:
        """The thread of a DMA fault, if there was one."""
        return self.c_ctx.dma_fault_thread_index if self.c_ctx.dma_fault else None

    def mem_fault(self) -> int | None:
        """The thread of a memory fault, if there was one."""
        return self.c_ctx.mem_fault_thread_index if self.c_ctx.mem_fault else None
