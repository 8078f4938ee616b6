"""What acks=all costs: beck with its defaults, beside a Kafka that syncs and one that does not.

The same four workloads run on one node and on three replicas, on this disk and on a slower one.
"""

import contextlib
from dataclasses import dataclass

from bench import floor
from bench.broker_workloads import cpu_per_gb, describe, percentiles, rate, throughput
from bench.cluster_workloads import new_cluster
from bench.contenders import CONTENDERS, WITH_SYNCED, Bench, load, topic_for
from bench.samples import Rows
from support.faulty_calls import slow_disk

COLUMNS = [*WITH_SYNCED, "floor"]
SLOW_SYNC_MS = 5


@dataclass
class Setup:
    """`targets(kind)` gives a broker or a cluster. `name` goes before each row's label."""

    bench: Bench
    rows: Rows
    name: str
    targets: object
    warm_up: int | None = None

    def alternate(self, label, title, measure, contenders=WITH_SYNCED):
        label = f"{self.name} {label}".strip()
        self.bench.alternate(self.rows, title, measure, contenders, self.warm_up, label)

    def load(self, contender, workload, partitions=6, **flags):
        with topic_for(contender, self.targets, partitions) as (target, topic):
            return load(target, workload, topic, partitions=partitions, **flags)

    def produce(self, label, name, count, value_bytes, contenders=WITH_SYNCED, **flags):
        sizes = {"records": self.bench.scaled(count), "value_bytes": value_bytes}

        def measure(contender):
            if contender == "floor":
                with floor.appended(self.bench, **sizes) as (_, measured):
                    return cpu_per_gb(measured, **sizes)
            return throughput(self.load(contender, "produce", **sizes, **flags), **sizes)

        self.alternate(label, describe(name, **sizes), measure, contenders)

    def bulk(self, count, contenders=WITH_SYNCED):
        self.produce("bulk", "bulk, 1 MB batches", count, 1000, contenders)

    def small(self, count):
        self.produce("small", "small, 16 KB batches", count, 100, batch_bytes=16384)

    def window(self, count):
        name = "one producer, one partition, a request for each record"
        self.produce("window", name, count, 1000, batch_bytes=1200, partitions=1)

    def requests(self, count):
        count = self.bench.scaled(count)

        def measure(contender):
            measured = self.load(contender, "requests", records=count, value_bytes=100)
            return rate(measured, count, "requests")

        self.alternate("requests", f"{count:,} one-record requests on 16 connections", measure)

    def latency(self, count):
        sizes = {"records": self.bench.scaled(count), "value_bytes": 100}

        def measure(contender):
            return percentiles(self.load(contender, "latency", partitions=1, **sizes))

        self.alternate("latency", "send to receipt at 2,000 records/s", measure)

    def on_a_slow_disk(self):
        self.bulk(100_000)
        self.small(200_000)
        self.requests(2000)
        self.window(1000)
        self.latency(4000)


def on_one_node(workload, *arguments):
    return lambda bench, rows: workload(Setup(bench, rows, "", bench.broker), *arguments)


@contextlib.contextmanager
def clusters(bench, env=None):
    with contextlib.ExitStack() as stack:
        yield {each: stack.enter_context(new_cluster(bench, each, env)) for each in CONTENDERS}.get


def three_replicas(bench, rows):
    with clusters(bench) as targets:
        setup = Setup(bench, rows, "replicated", targets)
        setup.bulk(500_000)
        setup.small(1_000_000)
        setup.requests(20_000)
        setup.latency(6000)


def slow_node(bench, rows):
    with bench.own_brokers(env=slow_disk(SLOW_SYNC_MS)) as brokers:
        Setup(bench, rows, "slow", brokers.get, warm_up=1).on_a_slow_disk()


def slow_replicas(bench, rows):
    with clusters(bench, slow_disk(SLOW_SYNC_MS)) as targets:
        Setup(bench, rows, "slow replicated", targets, warm_up=1).on_a_slow_disk()


ONE_NODE = {
    "bulk": on_one_node(Setup.bulk, 1_000_000, COLUMNS),
    "small": on_one_node(Setup.small, 3_000_000),
    "requests": on_one_node(Setup.requests, 60_000),
    "latency": on_one_node(Setup.latency, 10_000),
}
