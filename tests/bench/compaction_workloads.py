"""Compaction: what it costs, and what it does to the latency of other clients."""

import contextlib
import os
import time

from bench.broker_workloads import note_peaks, percentiles
from bench.contenders import load, loading, temporary_topic
from bench.processes import bytes_read_from_disk, cpu_seconds

# By default the cleaner looks for work every 15 seconds, and beck's waits a check interval after
# the policy has changed. That would be all that is measured.
PROMPT_CLEANER = {"log.cleaner.backoff.ms": 20, "log.retention.check.interval.ms": 20}
RECORDS = 3_000_000
RECORDS_A_KEY = 30
SEGMENT_BYTES = 32 << 20
GLANCE_SECONDS = 0.01
PATIENCE_SECONDS = 300


class DirtyLog:
    """A partition of keyed records, all synced, that is not compacted until it is told to be."""

    def __init__(self, broker, topic, records):
        self.broker, self.topic, self.records = broker, topic, records
        self.keys = max(1, records // RECORDS_A_KEY)
        sizes = {"records": records, "value_bytes": 100, "batch_bytes": 100_000}
        load(broker, "produce", topic, partitions=1, keys=self.keys, **sizes)
        self.folder = broker.data_dir / f"{topic}-0"
        *self.closed, self.active = sorted(self.folder.glob("*.log"))
        for segment in [*self.closed, self.active]:
            with segment.open("rb") as file:
                os.fsync(file.fileno())

    def closed_bytes(self):
        """With those of segments that are about to replace others."""
        while True:
            files = (each for each in self.folder.glob("*.log*") if each.suffix != ".deleted")
            with contextlib.suppress(FileNotFoundError):
                return sum(file.stat().st_size for file in files if file != self.active)

    def compact(self):
        """One record for each key takes less room than any one segment that is still dirty."""
        smallest = min(segment.stat().st_size for segment in self.closed)
        cpu = cpu_seconds(self.broker.process.pid)
        asking = load(self.broker, "configure", self.topic, settings="cleanup.policy=compact")
        start = time.perf_counter() - asking["seconds"]
        while self.closed_bytes() >= smallest:
            assert time.perf_counter() - start < PATIENCE_SECONDS, "the log did not shrink"
            time.sleep(GLANCE_SECONDS)
        seconds = time.perf_counter() - start
        return {"s": seconds, "CPU-s": cpu_seconds(self.broker.process.pid) - cpu}

    def check(self):
        left = load(self.broker, "survivors", self.topic, records=self.records)["records"]
        expected = self.keys + self.records - int(self.active.stem)
        assert left == expected, f"compaction left {left} records, not {expected}"


@contextlib.contextmanager
def dirty_log(bench, broker):
    settings = f"segment.bytes={max(1 << 20, bench.scaled(SEGMENT_BYTES))}"
    with temporary_topic(broker, partitions=1, settings=settings) as topic:
        log = DirtyLog(broker, topic, bench.scaled(RECORDS))
        yield log
        log.check()


def compaction(bench, rows):
    with bench.own_brokers(PROMPT_CLEANER) as brokers:

        def measure(contender):
            with dirty_log(bench, brokers[contender]) as log:
                return log.compact()

        records = bench.scaled(RECORDS)
        title = f"compact {records:,} records of 100 bytes to {records // RECORDS_A_KEY:,} keys"
        bench.alternate(rows, title, measure)
        note_peaks(rows, "with compaction", brokers, "compaction peak")


@contextlib.contextmanager
def reading_cold(broker, records):
    before = bytes_read_from_disk(broker.process.pid)
    folder = broker.data_dir / "cold-0"
    with loading(broker, "read-cold", "cold", records=records, folder=folder) as fetched:
        yield
    from_disk = bytes_read_from_disk(broker.process.pid) - before
    assert from_disk > fetched["records"] * 1000 / 2, "the reads were not cold; is this a tmpfs?"


def busy_latency(bench, rows):
    cold_records = bench.scaled(300_000)
    with bench.own_brokers(PROMPT_CLEANER) as brokers:
        for broker in brokers.values():
            load(broker, "create", "cold", partitions=1)
            load(broker, "produce", "cold", partitions=1, records=cold_records)

        def measure(contender):
            broker = brokers[contender]
            with (
                dirty_log(bench, broker) as log,
                temporary_topic(broker, partitions=1) as topic,
                reading_cold(broker, cold_records),
                loading(broker, "latency", topic, value_bytes=100) as measured,
            ):
                log.compact()
            return percentiles(measured)

        bench.alternate(rows, "send to receipt beside compaction and cold reads", measure)


WORKLOADS = {"compaction": compaction, "busy-latency": busy_latency}
