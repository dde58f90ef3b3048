# SPDX-License-Identifier: MIT
"""Measures the figures of docs/performance.md, and prints them as its table."""

import argparse
import csv
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import plot

WRITE, READ = "H0->perf->M0", "M0->perf->H0"
SERVER_DPUS = 2560
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)

# The whole of it: settings left in the user's own would change what is measured.
HOST_ENVIRONMENT = {"UPMEM_PROFILE": "backend=simulator"}

Row = dict[str, str]
# What is measured, and its values.
Figure = tuple[str, str]


def cpu_info(key: str) -> str:
    match = re.search(rf"^{key}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else ""


def bench(build: Path, *arguments: str, tests: str = "") -> list[Row]:
    command = [str(build / "bin/dpu-bench"), "--output-to-csv", *arguments]
    output = subprocess.check_output(command, input=tests, text=True, env=HOST_ENVIRONMENT)
    return list(csv.DictReader(output.splitlines()))


def in_turns(build: Path, size: str, *routes: str, options: tuple[str, ...] = ()) -> list[Row]:
    """The total of each route, from the seconds in which they alternate."""
    test = " vs ".join(f"({route})" for route in routes)
    rows = bench(build, "--num-iterations=-2", *options, "-", size, tests=test)
    return [row for row in rows if row["transfer"] == "total"]


def ratio(rows: list[Row]) -> float:
    return float(rows[0]["gb_per_s"]) / float(rows[1]["gb_per_s"])


def spelled(size: str) -> str:
    return f"{size[:-1]} {size[-1]}iB" if size[-1] in "KM" else f"{size} bytes"


def transfer_figures(build: Path) -> Iterator[Figure]:
    def compare(sizes: str, ours: str, other: str) -> str:
        return ", ".join(
            f"{ratio(in_turns(build, size, ours, other)):.2f} at {spelled(size)}"
            for size in sizes.split()
        )

    def both_ways(sizes: str, option: str, other_option: str = "") -> str:
        # Two ranks, since a rank's settings are those of its allocation.
        return "; ".join(
            name + " " + compare(sizes, f"{route} {option}", f"{other} {other_option}")
            for name, route in (("write", WRITE), ("read", READ))
            for other in [route.replace("M0", "M1")]
        )

    yield "Write, as a share of a streaming copy", compare("4K 64K 2M", WRITE, "H0->stream->M0")
    yield "Read, as a share of its floor", compare("4K 64K 2M", READ, "M0->floor->H0")

    small = in_turns(build, "8", WRITE, READ, "M0->floor->H0", options=("--num-subiterations=100",))
    write, read, floor = (int(row["median_host_cycles"]) for row in small)
    yield (
        "Host cycles to move 8 bytes for each DPU",
        f"write {write:,}; read {read - floor:,} beyond its floor of {floor:,}",
    )

    writes = compare("64 64K", WRITE, "H0->linewise->M0")
    reads = compare("64 64K", READ, "M0->linewise->H0")
    yield "Speed relative to a line at a time", f"write {writes}; read {reads}"
    yield "Scatter-gather, relative to a plain transfer", both_ways("64K", "sg")
    yield "Two threads, relative to one", both_ways("2M", "threads=2")
    wide = "not timed: this CPU lacks AVX-512"
    if "avx512bw" in cpu_info("flags"):
        wide = both_ways("4K 64K 2M", "simd=avx512", "simd=avx2")
    yield "AVX-512, relative to AVX2", wide


def peak_mib(*command: str) -> int:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=HOST_ENVIRONMENT) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return int(usage.ru_maxrss) >> 10


def simulator_figures(build: Path) -> Iterator[Figure]:
    def cycles(route: str) -> str:
        return f"{float(in_turns(build, '256K', route)[0]['cycles_per_instruction']):.1f}"

    yield (
        "Host cycles for each simulated instruction",
        f"checksum {cycles('M0->checksum->W0')}; vector addition {cycles('M0->add->M0')}",
    )
    peak = peak_mib(str(build / "examples/checksum/checksum"), str(SERVER_DPUS))
    yield "Memory of 2,560 simulated DPUs that hold 160 MiB of data", f"{peak} MiB"


def in_guest(*command: str, copied: tuple[str, ...] = ()) -> str:
    run = ["qemu-testbed/run", "--ranks", "2", "--device", "dimm", "--timeout", "300"]
    run += [word for file in copied for word in ("--copy", file)]
    return subprocess.check_output([*run, "--", *command], text=True)


def driver_figures(build: Path) -> Iterator[Figure]:
    files = f"{build}/tools/dpu-bench/overhead", f"{build}/examples/checksum/checksum.v1A.dpu"
    script = 'for mode in perf hybrid safe; do "$0" $mode "$1" || exit; done'
    counts: dict[str, dict[str, float]] = {}
    for line in in_guest("sh", "-c", script, *files, copied=files).splitlines():
        mode, name, value = line.split()
        counts.setdefault(name, {})[mode] = float(value)

    steps = {"allocation": "an allocation", "wram": "64 bytes to or from WRAM", "round": "a round"}
    commands = (f"{counts[name]['perf']:g} for {what}" for name, what in steps.items())
    yield "Commands sent to a rank", "; ".join(commands)
    for what, name in (
        ("System calls in a repeated transfer", "system_calls"),
        ("Percent of a core used while DPUs run", "waiting_percent"),
    ):
        yield what, "; ".join(f"`{mode}` {value:.2g}" for mode, value in counts[name].items())

    test = "(H0->safe->M0 threads=2) vs (H0->safe->M1)"
    script = f"echo '{test}' | dpu-bench --output-to-csv --num-iterations=9 - 1M"
    rows = csv.DictReader(in_guest("sh", "-c", script).splitlines())
    totals = [row for row in rows if row["transfer"] == "total"]
    yield "Two threads, relative to one, in `safe` mode", f"write {ratio(totals):.2f} at 1 MiB"


SECTIONS = {"transfers": transfer_figures, "simulator": simulator_figures, "driver": driver_figures}


def report(build: Path, sections: list[str]) -> Iterator[str]:
    cpus, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    yield f"Measured on {cpus} CPUs ({cpu_info('model name')}), at a load average of {load:.1f}."
    yield from ("", "| Figure | Value |", "|---|---|")
    for name in sections:
        yield from (f"| {what} | {values} |" for what, values in SECTIONS[name](build))


def update_page(build: Path, page: Path, lines: list[str]) -> None:
    curves: dict[str, list[tuple[int, float]]] = {}
    for row in bench(build, "--num-iterations=15", "baselines"):
        if row["route"]:
            point = int(row["bytes_per_dpu"]), float(row["gb_per_s"])
            curves.setdefault(row["route"], []).append(point)
    text = FIGURES.sub(lambda _: "\n".join(lines) + "\n\n", page.read_text())
    page.with_name("bandwidth.svg").write_text(plot.draw(curves))
    page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--only", action="append", choices=SECTIONS, help="one group of figures")
    scope.add_argument("--update", type=Path, metavar="PAGE", help="rewrite its figures and plot")
    arguments = parser.parse_args()
    lines = []
    try:
        for line in report(arguments.build, arguments.only or list(SECTIONS)):
            print(line, flush=True)
            lines.append(line)
        if arguments.update:
            update_page(arguments.build, arguments.update, lines)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
