"""What acks=all costs: beck with its defaults, beside a Kafka that syncs and one that does not.

The same four workloads run on one node and on three replicas, on this disk and on a slower one.
"""

import contextlib
from dataclasses import dataclass

from bench import disk, floor
from bench.broker_workloads import cpu_per_gb, describe, percentiles, rate, throughput
from bench.cluster_workloads import new_cluster
from bench.contenders import CONTENDERS, WITH_SYNCED, Bench, load, topic_for, touch_free_memory
from bench.samples import Rows
from support.faulty_calls import slow_disk

WITH_DISK = [*WITH_SYNCED, "disk"]
WITH_FLOOR = [*WITH_DISK, "floor"]
SLOW_SYNC_MS = 5
PARTITIONS, CONNECTIONS = 6, 16
# The batches that an idempotent producer may have in flight to a partition.
WINDOW = 5
# About what a record, and a batch of one, take besides the value.
RECORD_OVERHEAD, BATCH_OVERHEAD = 10, 70


@dataclass
class Setup:
    """`targets(kind)` gives a broker or a cluster. `name` goes before each row's label."""

    bench: Bench
    rows: Rows
    name: str
    targets: object
    replicas: int = 1
    delay_ms: int = 0

    def alternate(self, label, title, measure, contenders):
        label, warm_up = f"{self.name} {label}".strip(), 1 if self.delay_ms else None
        self.bench.alternate(self.rows, title, measure, contenders, warm_up, label)

    def load(self, contender, workload, partitions=PARTITIONS, **flags):
        with topic_for(contender, self.targets, partitions) as (target, topic):
            return load(target, workload, topic, partitions=partitions, **flags)

    def disk_limit(self, partitions, records_in_flight, record_bytes):
        """Records a second, if each round of syncs took all that the clients can have in flight."""
        touch_free_memory()
        files, each = partitions * self.replicas, records_in_flight * record_bytes // partitions
        return records_in_flight * disk.rounds_a_second(
            self.bench.folder, files, each, self.delay_ms
        )

    def produce(self, label, name, count, value_bytes, batch_bytes, partitions, contenders):
        sizes = {"records": self.bench.scaled(count), "value_bytes": value_bytes}
        record_bytes = value_bytes + RECORD_OVERHEAD
        in_flight = partitions * WINDOW * ((batch_bytes - BATCH_OVERHEAD) // record_bytes)

        def measure(contender):
            if contender == "disk":
                return {"records/s": self.disk_limit(partitions, in_flight, record_bytes)}
            if contender == "floor":
                with floor.appended(self.bench, **sizes) as (_, measured):
                    return cpu_per_gb(measured, **sizes)
            measured = self.load(contender, "produce", partitions, **sizes, batch_bytes=batch_bytes)
            return throughput(measured, **sizes)

        self.alternate(label, describe(name, **sizes), measure, contenders)

    def bulk(self, count, contenders=WITH_DISK):
        self.produce("bulk", "bulk, 1 MB batches", count, 1000, 1_000_000, PARTITIONS, contenders)

    def small(self, count):
        self.produce("small", "small, 16 KB batches", count, 100, 16384, PARTITIONS, WITH_DISK)

    def window(self, count):
        name = "one producer, one partition, a request for each record"
        self.produce("window", name, count, 1000, 1200, 1, WITH_DISK)

    def requests(self, count):
        count, value_bytes = self.bench.scaled(count), 100

        def measure(contender):
            if contender == "disk":
                batch_bytes = value_bytes + BATCH_OVERHEAD
                return {"requests/s": self.disk_limit(PARTITIONS, CONNECTIONS, batch_bytes)}
            sizes = {"records": count, "value_bytes": value_bytes, "connections": CONNECTIONS}
            return rate(self.load(contender, "requests", **sizes), count, "requests")

        title = f"{count:,} one-record requests on {CONNECTIONS} connections"
        self.alternate("requests", title, measure, WITH_DISK)

    def latency(self, count):
        sizes = {"records": self.bench.scaled(count), "value_bytes": 100}

        def measure(contender):
            return percentiles(self.load(contender, "latency", partitions=1, **sizes))

        self.alternate("latency", "send to receipt at 2,000 records/s", measure, WITH_SYNCED)

    def on_a_slow_disk(self):
        self.bulk(100_000)
        self.small(200_000)
        self.requests(2000)
        self.window(500)
        self.latency(3000)


def on_one_node(workload, *arguments):
    return lambda bench, rows: workload(Setup(bench, rows, "", bench.broker), *arguments)


@contextlib.contextmanager
def clusters(bench, env=None):
    with contextlib.ExitStack() as stack:
        yield {each: stack.enter_context(new_cluster(bench, each, env)) for each in CONTENDERS}.get


def three_replicas(bench, rows):
    with clusters(bench) as targets:
        setup = Setup(bench, rows, "replicated", targets, replicas=3)
        setup.bulk(500_000)
        setup.small(1_000_000)
        setup.requests(20_000)
        setup.latency(6000)


def slow_node(bench, rows):
    with bench.own_brokers(env=slow_disk(SLOW_SYNC_MS)) as brokers:
        Setup(bench, rows, "slow", brokers.get, delay_ms=SLOW_SYNC_MS).on_a_slow_disk()


def slow_replicas(bench, rows):
    with clusters(bench, slow_disk(SLOW_SYNC_MS)) as targets:
        Setup(bench, rows, "slow replicated", targets, 3, SLOW_SYNC_MS).on_a_slow_disk()


ONE_NODE = {
    "bulk": on_one_node(Setup.bulk, 1_000_000, WITH_FLOOR),
    "small": on_one_node(Setup.small, 3_000_000),
    "requests": on_one_node(Setup.requests, 60_000),
    "latency": on_one_node(Setup.latency, 10_000),
}
