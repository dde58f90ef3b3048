# SPDX-License-Identifier: MIT
"""The steps of a run, and how it ends."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from . import EXIT_FAILURE, Failure, build, guest, image, options


def run() -> int:
    chosen = options.parse()
    # Every user of the guest must be able to reach its files.
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="qemu-testbed-") as scratch:
        with build.built(chosen) as built:
            archive = image.create(chosen, built, Path(scratch).resolve())
        return guest.run(chosen, built, archive)


def main() -> int:
    # Leave by an exception, which stops QEMU and removes the scratch directory.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        return run()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        print(f"qemu-testbed/run: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else EXIT_FAILURE
