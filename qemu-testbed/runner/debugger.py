# SPDX-License-Identifier: MIT
"""--gdb: hands the stopped guest to a debugger."""

import shlex
import sys
from pathlib import Path

from .build import Built
from .monitor import Monitor

SOCKET = "gdb.socket"


def invite(built: Built, scratch: Path, monitor: Monitor, sections: list[str]) -> None:
    """Each of `sections` is NAME=ADDRESS, for a section of the loaded module."""
    commands = ["set architecture i386:x86-64"]
    # Only the debug kernel comes with its symbols.
    if (built.kernel / "build/vmlinux").exists():
        commands.append(f'symbol-file "{built.kernel}/build/vmlinux"')
    if built.module and sections:
        commands.append(f'add-symbol-file "{built.module.absolute()}" '
                        + " ".join(f"-s {section.replace('=', ' ')}" for section in sections))
    commands.append(f"target remote {scratch / SOCKET}")
    script = scratch / "gdbinit"
    script.write_text("\n".join(commands) + "\n")
    monitor.execute("stop")
    print(f"The guest waits for a debugger. In another terminal, run:\n"
          f"    gdb -x {shlex.quote(str(script))}", file=sys.stderr, flush=True)
