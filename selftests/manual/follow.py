# SPDX-License-Identifier: MIT
"""Usage: follow.py PAGE

Does what a reader of the page does, in one shell, and fails if the output is not what it shows.
"""

import doctest
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"(?:as `(?P<name>\S+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```$",
                   re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
# selftests/install runs the first in a fresh clone, and this is part of the second.
RUN_ELSEWHERE = {("make", "run"), ("make", "test")}


def steps(page: str) -> Iterator[tuple[str, str]]:
    """Gives each command, with the output that it should have."""
    for block in BLOCK.finditer(page):
        text = block["text"]
        if block["name"]:
            yield f"printf %s {shlex.quote(text)} >{shlex.quote(block['name'])}", ""
        elif block["kind"] == "console" and text.startswith("$ "):
            yield from COMMAND.findall(text)
        elif text.startswith("qemu-testbed/run "):
            continue  # guest.bats runs it.
        elif any(tuple(shlex.split(line, comments=True)) not in RUN_ELSEWHERE
                 for line in text.splitlines()):
            sys.exit(f"no test covers this block:\n{text}")


def main() -> None:
    expected = list(steps(Path(sys.argv[1]).read_text(encoding="utf-8")))
    script = "".join(f"{command}\nprintf '\\0'\n" for command, _ in expected)
    shell = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE,
                           stderr=subprocess.STDOUT, text=True, check=True)
    for (command, shown), output in zip(expected, shell.stdout.split("\0")[:-1], strict=True):
        if not doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS):
            sys.exit(f"$ {command}\nThe page shows:\n{shown}It printed:\n{output}")
    print(f"{len(expected)} steps agree")


if __name__ == "__main__":
    main()
