"""What is asked of each broker. The client is franz-go: idempotent, acks=all, 6 partitions."""

import time

from bench.contenders import CONTENDERS, launch, load, memory_mb, temporary_topic

SETTLING_SECONDS = 2


def throughput(measured, records, value_bytes):
    return {
        "records/s": records / measured["seconds"],
        "CPU-s/GB": measured["cpu_seconds"] / (records * value_bytes / 1e9),
    }


def producing(name, full_count, value_bytes, **flags):
    def workload(bench, table):
        records = bench.scaled(full_count)

        def measure(contender):
            broker = bench.broker(contender)
            with temporary_topic(broker) as topic:
                sizes = {"records": records, "value_bytes": value_bytes}
                return throughput(load(broker, "produce", topic, **sizes, **flags), **sizes)

        bench.alternate(table, f"{name}: {records:,} records of {value_bytes:,} bytes", measure)

    return workload


def one_record_requests(bench, table):
    records = bench.scaled(100_000)

    def measure(contender):
        broker = bench.broker(contender)
        with temporary_topic(broker) as topic:
            measured = load(broker, "requests", topic, records=records, value_bytes=100)
        return {
            "requests/s": records / measured["seconds"],
            "CPU-µs each": measured["cpu_seconds"] / records * 1e6,
        }

    bench.alternate(table, f"{records:,} one-record requests on 16 connections", measure)


def fetch(bench, table):
    records = bench.scaled(1_000_000)
    with (
        temporary_topic(bench.broker("beck")) as ours,
        temporary_topic(bench.broker("Kafka")) as theirs,
    ):
        topics = {"beck": ours, "Kafka": theirs}
        for contender, topic in topics.items():
            load(bench.broker(contender), "produce", topic, records=records)

        def measure(contender):
            broker, topic = bench.broker(contender), topics[contender]
            return throughput(load(broker, "fetch", topic, records=records), records, 1000)

        bench.alternate(table, f"fetch: {records:,} records of 1,000 bytes", measure)


def latency(bench, table):
    def measure(contender):
        broker = bench.broker(contender)
        with temporary_topic(broker, partitions=1) as topic:
            measured = load(broker, "latency", topic, records=bench.scaled(10_000), value_bytes=100)
        return {f"{percentile} ms": seconds * 1e3 for percentile, seconds in measured.items()}

    bench.alternate(table, "send to receipt at 2,000 records/s", measure)


def share(bench, table):
    records = bench.scaled(1_000_000)

    def measure(contender):
        broker = bench.broker(contender)
        with temporary_topic(broker) as topic:
            sizes = {"records": records, "value_bytes": 100}
            load(broker, "produce", topic, **sizes, batch_bytes=16384)
            return throughput(load(broker, "share", topic, records=records), **sizes)

    bench.alternate(table, f"share group of 4: {records:,} records of 100 bytes", measure)


def settle(bench, table):
    members, partitions = bench.scaled(500), bench.scaled(5000)
    with bench.new_broker("beck") as ours, bench.new_broker("Kafka") as theirs:
        brokers = {"beck": ours, "Kafka": theirs}
        for broker in brokers.values():
            launch(broker)
            load(broker, "create", "wide", partitions=partitions)

        def measure(contender):
            sizes = {"members": members, "partitions": partitions}
            measured = load(brokers[contender], "settle", "wide", **sizes)
            return {"s": measured["seconds"], "CPU-s": measured["cpu_seconds"]}

        bench.alternate(table, f"{members:,} members settle on {partitions:,} partitions", measure)


def peak_memory(bench, table):
    """Of the workloads that ran before it."""
    for contender, broker in bench.running.items():
        table.add("memory at its peak", contender, {"MB": memory_mb(broker, "VmHWM")})


def start(bench, table):
    def measure(contender):
        with bench.new_broker(contender) as broker:
            seconds = launch(broker)
            time.sleep(SETTLING_SECONDS)
            return {"ms": seconds * 1e3, "MB idle": memory_mb(broker)}

    bench.alternate(table, "start to first Metadata answer", measure, warm_up=1)


def restart(broker, topic, **expected):
    """The seconds until every partition of the topic serves its records again."""
    return launch(broker) + load(broker, "await", topic, **expected)["seconds"]


def many_partitions(bench, table):
    partitions = bench.scaled(5000)
    for contender in CONTENDERS:
        with bench.new_broker(contender) as broker:
            launch(broker)
            figures = {
                "s to create": load(broker, "create", "wide", partitions=partitions)["seconds"]
            }
            broker.stop()
            figures["s to restart"] = restart(broker, "wide", partitions=partitions)
            time.sleep(SETTLING_SECONDS)
            figures["MB"] = memory_mb(broker)
        table.add(f"{partitions:,} partitions (one run)", contender, figures)


def recovery(bench, table):
    records = bench.scaled(3_300_000)
    for contender in CONTENDERS:
        with bench.new_broker(contender) as broker:
            launch(broker)
            load(broker, "create", "killed")
            load(broker, "produce", "killed", records=records)
            broker.kill()
            figures = {"s": restart(broker, "killed", records=records)}
        table.add(f"restart after a kill with {records / 1e6:g} GB (one run)", contender, figures)


WORKLOADS = {
    "bulk": producing("bulk, 1 MB batches", 1_000_000, 1000),
    "small": producing("small, 16 KB batches", 3_000_000, 100, batch_bytes=16384),
    "zstd": producing("zstd", 400_000, 1000, zstd="true"),
    "requests": one_record_requests,
    "fetch": fetch,
    "latency": latency,
    "share": share,
    "peak-memory": peak_memory,
    "start": start,
    "partitions": many_partitions,
    "settle": settle,
    "recovery": recovery,
}
