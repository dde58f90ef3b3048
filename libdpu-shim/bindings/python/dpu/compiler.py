# SPDX-License-Identifier: MIT
"""Runs the DPU's C compiler."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

O0, O1, O2, O3, Os, Oz = "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"

_COMMAND = "dpu-upmem-dpurte-clang"


class Compiler:
    """The command `path`, with its `--target`. If `verbose`, it is shown with its output."""

    def __init__(self, path: Any, target: str | None = None, verbose: bool = False) -> None:
        self.path = path
        self.target = target
        self.verbose = verbose

    def compile(
        self,
        sources: Any,
        output: Any = None,
        includes: Iterable[Any] = (),
        defines: Mapping[str, object] | None = None,
        options: Iterable[str] = (),
        target: str | None = None,
        opt_lvl: str | None = None,
        debug: bool = True,
        verbose: bool = False,
    ) -> subprocess.CompletedProcess[str]:
        """Compiles one path, or several. A failure raises subprocess.CalledProcessError."""
        target, verbose = target or self.target, verbose or self.verbose
        paths = [sources] if isinstance(sources, (str, os.PathLike)) else sources
        arguments = [
            self.path,
            target and f"--target={target}",
            opt_lvl,
            debug and "-g",
            *(f"-I{os.fspath(directory)}" for directory in includes),
            *(f"-D{k}" if v is None else f"-D{k}={v}" for k, v in (defines or {}).items()),
            # So that no file's name is taken for an option.
            *(os.path.join(os.curdir, p) if os.fspath(p).startswith("-") else p for p in paths),
            *options,
            *(() if output is None else ("-o", output)),
        ]
        command = [os.fspath(argument) for argument in arguments if argument]
        if verbose:
            print(shlex.join(command), flush=True)
        return subprocess.run(
            command, check=True, capture_output=not verbose, text=True, errors="replace"
        )


def _find_command() -> str:
    """Looks in PATH, and then in the prefix that has this package in lib/python3/*/."""
    prefix = Path(__file__).resolve().parent.joinpath("../../../..").resolve()
    return shutil.which(_COMMAND) or shutil.which(_COMMAND, path=prefix / "bin") or _COMMAND


DEFAULT_DPU_COMPILER = Compiler(_find_command())
