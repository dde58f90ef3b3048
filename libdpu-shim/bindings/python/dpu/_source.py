# SPDX-License-Identifier: MIT
"""Builds the program of c_source= and asm_source=."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import _native, compiler
from ._native import DpuError


def _paths(given: Any, what: str, suffix: str, directory: Path) -> list[str]:
    """The compiler reads files, so the text of a stream goes into one in `directory`."""
    if given is None:
        return []
    paths = []
    for index, source in enumerate(given if isinstance(given, (list, tuple)) else [given]):
        if hasattr(source, "read"):
            text, source = source.read(), directory / f"{what}{index}{suffix}"
            source.write_bytes(text.encode() if isinstance(text, str) else text)
        path = os.fsdecode(_native.text(source, what))
        if not os.path.isfile(path):
            raise DpuError(
                f"{what} names no file: {path[:200]!r} (pass source text in an io.StringIO)"
            )
        paths.append(path)
    return paths


def build(c_source: Any, asm_source: Any, chip: str) -> bytes:
    """The executable. With no C, the assembly is a whole program, with its own start."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        c_paths = _paths(c_source, "c_source", ".c", directory)
        paths = c_paths + _paths(asm_source, "asm_source", ".S", directory)
        options = [f"-mcpu={chip}", *(() if c_paths else ("-nostartfiles",))]
        output, command = directory / "main.dpu", compiler.DEFAULT_DPU_COMPILER
        try:
            result = command.compile(paths, output, options=options, opt_lvl=compiler.O2)
        except subprocess.CalledProcessError as error:
            raise DpuError(f"the program does not compile:\n{error.stderr or ''}") from error
        except OSError as error:
            raise DpuError(f"cannot run the compiler {command.path}: {error.strerror}") from error
        sys.stderr.write(result.stderr or "")
        return output.read_bytes()
