# SPDX-License-Identifier: MIT
"""The C library's types and functions, and its errors as exceptions."""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint8, c_uint16, c_uint32, c_void_p
from typing import Any

FIRST_V1B_CHIP_ID = 0x40
ERR_INTERNAL = 1
ERR_LOG_CONTEXT_MISSING = 31
ASYNCHRONOUS, SYNCHRONOUS = 0, 1
TO_DPU, FROM_DPU = 0, 1
XFER_ASYNC = 2
CALLBACK_ASYNC, CALLBACK_NONBLOCKING, CALLBACK_SINGLE_CALL = 1, 2, 4


class DpuError(Exception):
    """A failure or a misuse. `code` is the dpu_error_t, if the C library gave one."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Set(ctypes.Structure):
    # A single DPU's pointer takes the place of nr_ranks.
    _fields_ = (("kind", c_int), ("first", c_void_p), ("second", c_void_p))


class RankIterator(ctypes.Structure):
    _fields_ = (
        ("set", c_void_p),
        ("count", c_uint32),
        ("next_idx", c_uint32),
        ("has_next", c_bool),
        ("next", Set),
    )


class DpuIterator(ctypes.Structure):
    _fields_ = (
        ("rank_iterator", RankIterator),
        ("count", c_uint32),
        ("next_idx", c_uint32),
        ("has_next", c_bool),
        ("next", Set),
    )


class Symbol(ctypes.Structure):
    _fields_ = (("address", c_uint32), ("size", c_uint32))


class NamedSymbol(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("value", c_uint32), ("size", c_uint32))


class SymbolTable(ctypes.Structure):
    _fields_ = (("nr_symbols", c_uint32), ("map", POINTER(NamedSymbol)))


class Program(ctypes.Structure):
    """The start of struct dpu_program_t."""

    _fields_ = (
        ("nr_threads_enabled", c_uint8),
        ("log_addresses", c_uint32 * 4),
        ("symbols", POINTER(SymbolTable)),
    )


class Context(ctypes.Structure):
    _fields_ = (
        ("nr_threads", c_uint32),
        ("nr_registers", c_uint32),
        ("nr_atomic_bits", c_uint32),
        ("iram_size", c_uint16),
        ("mram_size", c_uint32),
        ("wram_size", c_uint32),
        ("iram", POINTER(ctypes.c_uint64)),
        ("mram", POINTER(c_uint8)),
        ("wram", POINTER(c_uint32)),
        ("registers", POINTER(c_uint32)),
        ("pcs", POINTER(c_uint16)),
        ("atomic_register", POINTER(c_bool)),
        ("zero_flags", POINTER(c_bool)),
        ("carry_flags", POINTER(c_bool)),
        ("nr_of_running_threads", c_uint8),
        ("scheduling", POINTER(c_uint8)),
        ("bkp_fault", c_bool),
        ("dma_fault", c_bool),
        ("mem_fault", c_bool),
        ("bkp_fault_thread_index", c_uint8),
        ("dma_fault_thread_index", c_uint8),
        ("mem_fault_thread_index", c_uint8),
        ("bkp_fault_id", c_uint32),
    )


Callback = ctypes.CFUNCTYPE(c_int, Set, c_uint32, c_void_p)
Done = ctypes.CFUNCTYPE(None, c_void_p)

try:
    lib = ctypes.CDLL("libdpu-shim.so.0")
except OSError as error:
    raise ImportError(f"{error}: install libdpu-shim, or add it to LD_LIBRARY_PATH") from error
libc = ctypes.CDLL(None)


def _declare(function: Any, *parameters: Any, result: Any = c_int) -> None:
    function.argtypes = parameters
    function.restype = result


_declare(lib.dpu_alloc, c_uint32, c_char_p, POINTER(Set))
_declare(lib.dpu_alloc_ranks, c_uint32, c_char_p, POINTER(Set))
_declare(lib.dpu_free, Set)
_declare(lib.dpu_set_rank_iterator_from, POINTER(Set), result=RankIterator)
_declare(lib.dpu_set_rank_iterator_next, POINTER(RankIterator), result=None)
_declare(lib.dpu_set_dpu_iterator_from, POINTER(Set), result=DpuIterator)
_declare(lib.dpu_set_dpu_iterator_next, POINTER(DpuIterator), result=None)
_declare(lib.dpu_load, Set, c_char_p, POINTER(POINTER(Program)))
_declare(lib.dpu_load_from_memory, Set, c_void_p, c_size_t, POINTER(POINTER(Program)))
_declare(lib.dpu_launch, Set, c_int)
_declare(lib.dpu_sync, Set)
_declare(lib.dpu_callback, Set, Callback, c_void_p, c_int)
_declare(lib.dpu_broadcast_to, Set, c_char_p, c_uint32, c_void_p, c_size_t, c_int)
_declare(lib.dpu_broadcast_to_symbol, Set, Symbol, c_uint32, c_void_p, c_size_t, c_int)
_declare(lib.dpu_shim_transfer, Set, c_int, c_char_p, Symbol, c_uint32, c_size_t, c_void_p, c_int)
_declare(lib.dpu_shim_set_release, Done, c_void_p)
_declare(lib.dpu_shim_cancel, Set)
_declare(lib.dpu_rank_from_set, Set, result=c_void_p)
# A description starts with the chip's id.
_declare(lib.dpu_get_description, c_void_p, result=POINTER(c_uint32))
_declare(lib.dpu_log_read, Set, c_void_p)
_declare(lib.dpu_checkpoint_save, Set, c_int, POINTER(Context))
_declare(lib.dpu_checkpoint_restore, Set, c_int, POINTER(Context))
_declare(lib.dpu_checkpoint_free, POINTER(Context))
_declare(lib.dpu_checkpoint_get_serialized_context_size, POINTER(Context), result=c_uint32)
_declare(lib.dpu_checkpoint_serialize, POINTER(Context), POINTER(c_void_p), POINTER(c_uint32))
_declare(lib.dpu_checkpoint_deserialize, c_void_p, c_uint32, POINTER(Context))
_declare(lib.dpu_error_to_string, c_int, result=c_void_p)
_declare(lib.dpu_shim_last_error, result=c_char_p)
_declare(libc.free, c_void_p, result=None)
_declare(libc.fclose, c_void_p)
_declare(libc.open_memstream, POINTER(c_void_p), POINTER(c_size_t), result=c_void_p)


def error_for(code: int) -> DpuError:
    """The exception for a code that this thread has just been given."""
    cause = lib.dpu_shim_last_error()
    text = lib.dpu_error_to_string(code)
    if not text:
        raise MemoryError
    message = ctypes.string_at(text) + (b": " + cause if cause else b"")
    libc.free(text)
    return DpuError(message.decode(errors="replace"), code)


def check(code: int) -> None:
    if code:
        raise error_for(code)


def text(value: Any, what: str) -> bytes:
    """A C string, which would silently end at a NUL."""
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise DpuError(f"{what} must be a string, not {type(value).__name__}")
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise DpuError(f"{what} contains a NUL character")
    return encoded


def u32(value: Any, what: str) -> int:
    """An integer that ctypes would silently wrap if it did not fit."""
    if not hasattr(value, "__index__") or not 0 <= value < 2**32:
        raise DpuError(f"{what} must be an integer from 0 to {2**32 - 1}, not {value!r}")
    return operator.index(value)


def members(whole: Set, kind: str) -> Iterator[Set]:
    """Yields each "rank" or "dpu" of a set."""
    iterator = getattr(lib, f"dpu_set_{kind}_iterator_from")(whole)
    while iterator.has_next:
        yield Set.from_buffer_copy(iterator.next)
        getattr(lib, f"dpu_set_{kind}_iterator_next")(iterator)


def chip_of(rank: Set) -> str:
    chip_id = lib.dpu_get_description(lib.dpu_rank_from_set(rank))[0]
    return "v1B" if chip_id >= FIRST_V1B_CHIP_ID else "v1A"


def read_log(dpu: Set) -> bytes:
    """A DPU's log, under its heading."""
    data, size = c_void_p(), c_size_t()
    stream = libc.open_memstream(data, size)
    if not stream:
        raise MemoryError
    code = lib.dpu_log_read(dpu, stream)
    libc.fclose(stream)
    log = ctypes.string_at(data, size.value)
    libc.free(data)
    check(code)
    return log
