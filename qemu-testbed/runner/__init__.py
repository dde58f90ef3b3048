# SPDX-License-Identifier: MIT
"""What qemu-testbed/run is made of."""

from pathlib import Path

TESTBED = Path(__file__).resolve().parent.parent
TOP = TESTBED.parent

GIB = 1 << 30

# As timeout(1) has them.
EXIT_TIMEOUT = 124
EXIT_FAILURE = 125


class Failure(Exception):
    """The run failed, for a reason other than the command's own exit status."""

    def __init__(self, message: str, status: int = EXIT_FAILURE) -> None:
        super().__init__(message)
        self.status = status
