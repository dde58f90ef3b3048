# SPDX-License-Identifier: MIT
"""The addresses of Python buffers, so that they move without a copy."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

from ._native import DpuError, u32


class _PyBuffer(ctypes.Structure):
    _fields_ = (("buf", ctypes.c_void_p), ("rest", ctypes.c_void_p * 9))


# ctypes itself only gives the address of a buffer that is writable.
_get_buffer = ctypes.PYFUNCTYPE(
    ctypes.c_int, ctypes.py_object, ctypes.POINTER(_PyBuffer), ctypes.c_int
)(("PyObject_GetBuffer", ctypes.pythonapi))
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.POINTER(_PyBuffer))(
    ("PyBuffer_Release", ctypes.pythonapi)
)


class Pinned:
    """A buffer that can be neither freed nor resized while this object lives."""

    def __init__(self, buffer: Any, what: str, writable: bool = False) -> None:
        try:
            self._view = memoryview(buffer)
        except (TypeError, ValueError) as error:
            raise DpuError(f"{what} is not a usable buffer: {error}") from error
        if not self._view.c_contiguous:
            raise DpuError(f"{what} is not contiguous in C order")
        if writable and self._view.readonly:
            raise DpuError(f"{what} is read-only")
        exported = _PyBuffer()
        _get_buffer(self._view, exported, 0)
        self.address: int | None = exported.buf
        self.size = self._view.nbytes
        _release_buffer(exported)


class HostBuffers:
    """The host's side of a copy. A None stands for a DPU that takes no part."""

    def __init__(self, buffers: Sequence[Any], size: int | None, writable: bool) -> None:
        self._pinned = {
            index: Pinned(buffer, f"buffer {index}", writable)
            for index, buffer in enumerate(buffers)
            if buffer is not None
        }
        sizes = [buffer.size for buffer in self._pinned.values()] or [0]
        if size is None and min(sizes) != max(sizes):
            raise DpuError(f"buffers differ in size, from {min(sizes)} to {max(sizes)} bytes")
        self.length = min(sizes) if size is None else u32(size, "size")
        if self._pinned and self.length > min(sizes):
            raise DpuError(f"a buffer has {min(sizes)} bytes, not {size}")

        self.addresses = (ctypes.c_void_p * len(buffers))()
        for index, buffer in self._pinned.items():
            self.addresses[index] = buffer.address
