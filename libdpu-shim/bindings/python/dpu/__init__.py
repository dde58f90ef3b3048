# SPDX-License-Identifier: MIT
"""UPMEM DPUs from Python. Start with DpuSet."""

from ._context import DpuContext, DpuThreadContext
from ._native import DpuError
from ._program import DpuProgram, DpuSymbol, DpuVariable
from .driver import ALLOCATE_ALL, DpuSet

__all__ = [
    "ALLOCATE_ALL",
    "DpuContext",
    "DpuError",
    "DpuProgram",
    "DpuSet",
    "DpuSymbol",
    "DpuThreadContext",
    "DpuVariable",
]
