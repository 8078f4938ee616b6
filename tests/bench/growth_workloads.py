"""beck alone, at a size and at ten times that size. The two take turns as contenders do."""

import contextlib
import subprocess

from bench.contenders import launch, load, loading, memory_mb, restart, temporary_topic
from bench.lifecycle_workloads import create_and_restart
from bench.processes import time_command
from bench.tool_workloads import KEYED, keyed_lines
from support.command import BECK

FACTORS = {"10x": 10, "1x": 1}


def heap_mb(broker):
    """Without the pages of its code, which are the same at every size and would hide the growth."""
    return memory_mb(broker, "RssAnon")


def compare(bench, rows, title, size, measure, warm_up=0):
    """Calls `measure(count)` in turns. `title` has a place for the two counts."""
    title = title.format(f"{size:,} and {10 * size:,}")
    bench.alternate(rows, title, lambda who: measure(size * FACTORS[who]), list(FACTORS), warm_up)


@contextlib.contextmanager
def started(bench):
    with bench.new_broker("beck") as broker:
        launch(broker)
        yield broker


def partitions(bench, rows):
    def measure(count):
        with bench.new_broker("beck") as broker:
            return create_and_restart(broker, count, heap_mb)

    compare(bench, rows, "{} partitions", bench.scaled(5000), measure)


def connections(bench, rows):
    """A broker takes half as many as `ulimit -Hn`, so that must be at least 20,000."""

    def measure(count):
        with started(bench) as broker:
            load(broker, "create", "asked")
            with loading(broker, "hold-connections", "asked", connections=count) as measured:
                memory = heap_mb(broker)
            return {"s to connect": measured["seconds"], "MB": memory}

    compare(bench, rows, "{} connections", bench.scaled(1000), measure)


def commit_for_groups(broker, count):
    load(broker, "create", "followed")
    return load(broker, "commit", "followed", groups=count, records=count)


def groups(bench, rows):
    def measure(count):
        with started(bench) as broker:
            committing = commit_for_groups(broker, count)["seconds"]
            broker.stop()
            loaded = restart(broker, "await-offsets", "followed", groups=count, records=count)
            return {"s to commit": committing, "s to restart": loaded, "MB": heap_mb(broker)}

    compare(bench, rows, "{} groups", bench.scaled(1000), measure)


def fill_segments(broker, count):
    """Neither a batch nor a segment has room for a second record."""
    load(broker, "create", "long", partitions=1, settings="internal.segment.bytes=4096")
    load(broker, "produce", "long", partitions=1, records=count, value_bytes=3000, batch_bytes=4000)
    assert len(list(broker.data_dir.glob("long-0/*.log"))) == count


def segments(bench, rows):
    size, fetches = bench.scaled(1000), bench.scaled(500)
    with started(bench) as small, started(bench) as large:
        brokers = {size: small, 10 * size: large}
        for count, broker in brokers.items():
            fill_segments(broker, count)
            broker.stop()

        def measure(count):
            broker = brokers[count]
            seconds = restart(broker, "await", "long", partitions=1, records=count)
            figures = {"s to restart": seconds, "MB": heap_mb(broker)}
            fetched = load(broker, "random-fetches", "long", records=count, fetches=fetches)
            broker.stop()
            return figures | {"µs a fetch": fetched["seconds"] / fetches * 1e6}

        compare(bench, rows, "{} segments in a partition", size, measure, warm_up=1)


def lines(bench, rows):
    path, size = keyed_lines(bench)
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL

    def measure(count):
        figures = {}
        with started(bench) as broker:
            load(broker, "create", "lines")
            at = ["--bootstrap-server", broker.address, "--topic", "lines"]
            with subprocess.Popen(["cat", *[path] * (count // size)], stdout=pipe) as source:
                took = time_command([BECK, "produce", *at, *KEYED], source.stdout, nothing)
            figures["s to produce"], figures["MB to produce"] = took
            load(broker, "await", "lines", records=count)
            consume = [BECK, "consume", *at, "--from-beginning", "--max-messages", count]
            with subprocess.Popen(["wc", "-l"], stdin=pipe, stdout=pipe) as counter:
                took = time_command(consume, nothing, counter.stdin)
                assert int(counter.communicate()[0]) == count
            figures["s to consume"], figures["MB to consume"] = took
        return figures

    compare(bench, rows, "{} lines through the tools", size, measure)


def request_costs(broker, records):
    with temporary_topic(broker, partitions=1) as topic:
        produced = load(broker, "requests", topic, partitions=1, records=records, value_bytes=100)
        fetched = load(broker, "random-fetches", topic, records=records, fetches=records)
    return {
        "CPU-µs a produce": produced["cpu_seconds"] / records * 1e6,
        "CPU-µs a fetch": fetched["cpu_seconds"] / records * 1e6,
    }


def beside(title, full_size, populate):
    """`populate(broker, count, stack)` adds what the measured requests have nothing to do with."""

    def workload(bench, rows):
        size, records = bench.scaled(full_size), bench.scaled(20_000)
        with contextlib.ExitStack() as stack:
            brokers = {}
            for count in (size, 10 * size):
                brokers[count] = stack.enter_context(started(bench))
                populate(brokers[count], count, stack)

            def measure(count):
                return request_costs(brokers[count], records)

            compare(bench, rows, f"requests beside {{}} {title}", size, measure, warm_up=1)

    return workload


def other_partitions(broker, count, _):
    load(broker, "create", "wide", partitions=count)


def waiting_fetches(broker, count, stack):
    load(broker, "create", "quiet", partitions=100)
    stack.enter_context(loading(broker, "hold-fetches", "quiet", partitions=100, connections=count))


def other_groups(broker, count, _):
    commit_for_groups(broker, count)


WORKLOADS = {
    "grow-partitions": partitions,
    "grow-connections": connections,
    "grow-groups": groups,
    "grow-segments": segments,
    "grow-lines": lines,
    "beside-partitions": beside("partitions", 5000, other_partitions),
    "beside-fetches": beside("waiting fetches", 500, waiting_fetches),
    "beside-groups": beside("groups", 1000, other_groups),
}
