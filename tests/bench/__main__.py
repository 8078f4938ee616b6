"""Measures beck beside Apache Kafka on this machine, and prints Markdown tables.

Each workload's samples replace its earlier ones in bench.json in the build folder, and bench.svg
there is a chart of them all.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from bench import (
    broker_workloads,
    chart,
    cluster_workloads,
    compaction_workloads,
    durable_workloads,
    growth_workloads,
    lifecycle_workloads,
    loading_workloads,
    registry_workloads,
    schema_workloads,
    search_workloads,
    tool_workloads,
    transfer_workloads,
)
from bench.contenders import CONTENDERS, Bench, newest_jdk
from bench.report import Table, amend_conditions, describe_conditions, fill_page
from bench.samples import Archive, Rows
from support.command import ROOT

PAGE = ROOT / "docs" / "performance.md"

TABLES = [
    Table("one node", durable_workloads.WITH_FLOOR, durable_workloads.ONE_NODE),
    Table(
        "broker",
        broker_workloads.WITH_FLOOR,
        broker_workloads.WORKLOADS | compaction_workloads.WORKLOADS | lifecycle_workloads.WORKLOADS,
    ),
    Table(
        "three replicas",
        durable_workloads.WITH_DISK,
        {"replicated": durable_workloads.three_replicas},
    ),
    Table(
        "one node, slow disk", durable_workloads.WITH_DISK, {"slow": durable_workloads.slow_node}
    ),
    Table(
        "three replicas, slow disk",
        durable_workloads.WITH_DISK,
        {"slow-replicated": durable_workloads.slow_replicas},
    ),
    Table("three brokers", CONTENDERS, cluster_workloads.WORKLOADS),
    Table("three nodes", CONTENDERS, cluster_workloads.NODE_WORKLOADS),
    Table("tool", tool_workloads.TOOLS, tool_workloads.WORKLOADS),
    Table("stopped broker", tool_workloads.READERS, tool_workloads.OFFLINE_WORKLOADS),
    Table("search", search_workloads.SEARCHERS, search_workloads.WORKLOADS),
    Table("loading", loading_workloads.CONTENDERS, loading_workloads.WORKLOADS),
    Table("copy", transfer_workloads.COPIERS, transfer_workloads.COPY_WORKLOADS),
    Table("backup", transfer_workloads.SAVERS, transfer_workloads.BACKUP_WORKLOADS),
    Table("schemas", schema_workloads.CODECS, schema_workloads.WORKLOADS),
    Table("registry", registry_workloads.REQUESTS, registry_workloads.LOOKUP_WORKLOADS),
    Table("validation", registry_workloads.TOPICS, registry_workloads.VALIDATION_WORKLOADS),
    Table("growth", list(growth_workloads.FACTORS), growth_workloads.WORKLOADS),
]
WORKLOADS = {name: workload for table in TABLES for name, workload in table.workloads.items()}


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}; by default all")
    add("--scale", type=float, default=1, help="multiplies every count")
    add("--rounds", type=int, default=3, help="rounds whose median is reported")
    add("--warm-up", type=int, default=2, help="unmeasured rounds before them")
    add("--folder", help="where the brokers' data goes; a full run needs 12 GB")
    add("--build", type=Path, default=ROOT / "build", help="the build folder, with bench-floor")
    add(
        "--publish",
        action="store_true",
        help="run only the workloads that are named, if any, and then fill each table of "
        "docs/performance.md whose workloads all have saved samples; with samples of every "
        "workload, also draw docs/performance.svg",
    )
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no workload is called {', '.join(sorted(unknown))}")
    if options.scale <= 0 or options.rounds < 1 or options.warm_up < 0:
        parser.error("--scale and --rounds must be above 0, and --warm-up not below")
    if options.workloads or options.publish:
        options.workloads = [name for name in WORKLOADS if name in options.workloads]
    else:
        options.workloads = list(WORKLOADS)
    options.build = options.build.absolute()
    return options


def describe_run(options):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"shared with the client. Kafka on JDK {newest_jdk().version}. Scale {options.scale:g}; "
        f"medians of {options.rounds} alternating rounds, after up to {options.warm_up} to warm up."
    )


def run_workloads(options, archive):
    """Returns the names of those that failed, whose earlier samples stay."""
    conditions, failed = describe_run(options), []
    with (
        tempfile.TemporaryDirectory(prefix="beck-bench-", dir=options.folder) as folder,
        Bench(Path(folder), options) as bench,
    ):
        for name in options.workloads:
            rows, start = Rows(name), time.perf_counter()
            try:
                WORKLOADS[name](bench, rows)
            except Exception:
                traceback.print_exc()
                failed.append(name)
                bench.forget_dead_brokers()
            else:
                archive.replace(rows, conditions)
            print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return failed


def render(archive, workloads):
    """The conditions and the tables of those workloads, by their names in the page."""
    conditions = archive.conditions(workloads)
    parts = {"conditions": describe_conditions(conditions)} if conditions else {}
    for table in TABLES:
        if rows := archive.rows(name for name in table.workloads if name in workloads):
            parts[table.title] = table.render(rows)
    return parts


def draw(archive):
    return chart.draw({table.title: archive.rows(table.workloads) for table in TABLES})


def publish(archive):
    """Fills the tables that have all their samples. The chart needs those of every table."""
    tables = [table for table in TABLES if all(archive.rows([name]) for name in table.workloads)]
    if not tables:
        sys.exit(f"nothing was published, as {archive.path} has all the samples of no table")
    workloads = [name for table in tables for name in table.workloads]
    parts = render(archive, workloads)
    if tables == TABLES:
        fill_page(PAGE, parts)
        PAGE.with_suffix(".svg").write_text(draw(archive))
    else:
        conditions = amend_conditions(PAGE, archive.conditions(workloads))
        fill_page(PAGE, parts | {"conditions": conditions})
        print(f"published only: {'; '.join(table.title for table in tables)}", file=sys.stderr)


def main():
    options = parse_options()
    archive = Archive(options.build / "bench.json")
    failed = run_workloads(options, archive)
    if measured := [name for name in options.workloads if name not in failed]:
        print("\n".join(render(archive, measured).values()), end="")
        archive.path.with_suffix(".svg").write_text(draw(archive))
    if failed:
        sys.exit(f"these workloads failed: {' '.join(failed)}")
    if options.publish:
        publish(archive)


main()
