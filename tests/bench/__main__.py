"""Measures beck beside Apache Kafka on this machine, and prints Markdown tables."""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from bench import broker_workloads, cluster_workloads, tool_workloads
from bench.contenders import Bench, newest_jdk
from bench.report import Table

BROKER_WORKLOADS = broker_workloads.WORKLOADS
CLUSTER_WORKLOADS = cluster_workloads.WORKLOADS
NODE_WORKLOADS = cluster_workloads.NODE_WORKLOADS
TOOL_WORKLOADS = tool_workloads.WORKLOADS


def parse_options():
    names = [*BROKER_WORKLOADS, *CLUSTER_WORKLOADS, *NODE_WORKLOADS, *TOOL_WORKLOADS]
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count")
    parser.add_argument("--rounds", type=int, default=3, help="rounds whose median is reported")
    parser.add_argument("--warm-up", type=int, default=2, help="unmeasured rounds before them")
    parser.add_argument("--folder", help="where the brokers' data goes; a full run needs 12 GB")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(names):
        parser.error(f"no workload is called {', '.join(sorted(unknown))}")
    if options.scale <= 0 or options.rounds < 1 or options.warm_up < 0:
        parser.error("--scale and --rounds must be above 0, and --warm-up not below")
    options.workloads = options.workloads or names
    return options


def describe_run(options):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"shared with the client. Kafka on JDK {newest_jdk().version}. Scale {options.scale:g}; "
        f"medians of {options.rounds} alternating rounds after {options.warm_up} to warm up."
    )


def main():
    options = parse_options()
    print(describe_run(options), flush=True)
    tables = [
        (BROKER_WORKLOADS, Table("broker", ["beck", "Kafka"])),
        (CLUSTER_WORKLOADS, Table("three brokers", ["beck", "Kafka"])),
        (NODE_WORKLOADS, Table("three nodes", ["beck", "Kafka"])),
        (TOOL_WORKLOADS, Table("tool", ["beck", "Kafka", "kcat"])),
    ]
    with (
        tempfile.TemporaryDirectory(prefix="beck-bench-", dir=options.folder) as folder,
        Bench(Path(folder), options) as bench,
    ):
        for workloads, table in tables:
            try:
                for name, workload in workloads.items():
                    if name in options.workloads:
                        workload(bench, table)
            finally:
                print(table.render(), end="", flush=True)


main()
