# SPDX-License-Identifier: MIT
"""Makes pytest print TAP."""


def pytest_runtest_logreport(report):
    if report.failed:
        print(f"\nnot ok - {report.nodeid}")
    elif report.skipped:
        print(f"\nok - {report.nodeid} # SKIP {report.longrepr[2]}")
    elif report.when == "call":
        print(f"\nok - {report.nodeid}")
