"""What is asked of each warm broker. The client is franz-go: idempotent, acks=all, 6 partitions."""

import contextlib

from bench import floor
from bench.contenders import CONTENDERS, launch, load, memory_mb, temporary_topic, topic_for
from support.certificates import Authority, key_store
from support.names import free_ports

WITH_FLOOR = [*CONTENDERS, "floor"]


def cpu_per_gb(measured, records, value_bytes):
    return {"CPU-s/GB": measured["cpu_seconds"] / (records * value_bytes / 1e9)}


def throughput(measured, records, value_bytes):
    return {"records/s": records / measured["seconds"]} | cpu_per_gb(measured, records, value_bytes)


def rate(measured, count, noun):
    return {
        f"{noun}/s": count / measured["seconds"],
        "CPU-µs each": measured["cpu_seconds"] / count * 1e6,
    }


def percentiles(measured):
    return {f"{percentile} ms": seconds * 1e3 for percentile, seconds in measured.items()}


def describe(name, records, value_bytes):
    return f"{name}: {records:,} records of {value_bytes:,} bytes"


def zstd(bench, rows):
    sizes = {"records": bench.scaled(400_000), "value_bytes": 1000}

    def measure(contender):
        with topic_for(contender, bench.broker) as (broker, topic):
            return throughput(load(broker, "produce", topic, **sizes, zstd="true"), **sizes)

    bench.alternate(rows, describe("zstd", **sizes), measure)


def requesting(title, full_count, mode, noun):
    """Each of 16 clients waits for one reply before it asks again."""

    def workload(bench, rows):
        count = bench.scaled(full_count)

        def measure(contender):
            with topic_for(contender, bench.broker) as (broker, topic):
                return rate(load(broker, mode, topic, records=count, value_bytes=100), count, noun)

        bench.alternate(rows, f"{count:,} {title}", measure)

    return workload


def fetch(bench, rows):
    sizes = {"records": bench.scaled(1_000_000), "value_bytes": 1000}
    with (
        temporary_topic(bench.broker("beck")) as ours,
        temporary_topic(bench.broker("Kafka")) as theirs,
        floor.sending(bench, **sizes) as fetch_from_floor,
    ):
        topics = {"beck": ours, "Kafka": theirs}
        for contender, topic in topics.items():
            load(bench.broker(contender), "produce", topic, **sizes)

        def measure(contender):
            if contender == "floor":
                return cpu_per_gb(fetch_from_floor(), **sizes)
            broker, topic = bench.broker(contender), topics[contender]
            return throughput(load(broker, "fetch", topic, **sizes), **sizes)

        bench.alternate(rows, describe("fetch", **sizes), measure, WITH_FLOOR)


def share(bench, rows):
    sizes = {"records": bench.scaled(1_000_000), "value_bytes": 100}

    def measure(contender):
        broker = bench.broker(contender)
        with temporary_topic(broker) as topic:
            load(broker, "produce", topic, **sizes, batch_bytes=16384)
            return throughput(load(broker, "share", topic, **sizes), **sizes)

    bench.alternate(rows, describe("share group of 4", **sizes), measure)


def note_peaks(rows, title, brokers, label):
    for contender, broker in brokers.items():
        figures = {"MB": memory_mb(broker, "VmHWM")}
        rows.add(f"memory at its peak {title}", contender, figures, label)


def peak_memory(bench, rows):
    names = list(WORKLOADS)
    lacking = [
        name for name in names[: names.index("peak-memory")] if name not in bench.options.workloads
    ]
    assert not lacking, f"peak-memory needs these in the same run: {' '.join(lacking)}"
    note_peaks(rows, "in all of the above", bench.running, "peak-memory")


@contextlib.contextmanager
def broker_with_tls(bench, contender, authority):
    """Gives the broker, and the load generator's flags for its second listener, which has TLS."""
    ports = free_ports(3)
    plain, secure, controller = (f"127.0.0.1:{port}" for port in ports)
    settings = key_store(authority.issue("/CN=broker")) | {
        "listeners": f"PLAINTEXT://{plain},SSL://{secure},CONTROLLER://{controller}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
    }
    with bench.new_broker(contender, settings, ports[0]) as broker:
        launch(broker)
        yield broker, {"broker": secure, "authority": authority.certificate}


def tls(bench, rows):
    sizes = {"records": bench.scaled(500_000), "value_bytes": 1000}
    authority = Authority(bench.folder)
    with (
        broker_with_tls(bench, "beck", authority) as ours,
        broker_with_tls(bench, "Kafka", authority) as theirs,
    ):
        brokers = {"beck": ours, "Kafka": theirs}

        def measure_produce(contender):
            broker, flags = brokers[contender]
            with temporary_topic(broker) as topic:
                return throughput(load(broker, "produce", topic, **sizes, **flags), **sizes)

        def measure_fetch(contender):
            broker, flags = brokers[contender]
            return throughput(load(broker, "fetch", "filled", **sizes, **flags), **sizes)

        bench.alternate(rows, describe("TLS, bulk", **sizes), measure_produce, label="tls produce")
        for broker, _ in brokers.values():
            load(broker, "create", "filled")
            load(broker, "produce", "filled", **sizes)
        bench.alternate(rows, describe("TLS, fetch", **sizes), measure_fetch, label="tls fetch")
        note_peaks(rows, "with TLS", {who: each[0] for who, each in brokers.items()}, "tls peak")


WORKLOADS = {
    "zstd": zstd,
    "fetch": fetch,
    "transactions": requesting(
        "transactions on 6 partitions by 16 producers", 2000, "transactions", "transactions"
    ),
    "commits": requesting("commits of 6 offsets by 16 groups", 30_000, "commit", "commits"),
    "share": share,
    "peak-memory": peak_memory,
    "tls": tls,
}
