"""Starts and restarts, and other work for which each round or workload has brokers of its own."""

import time

from bench.contenders import launch, load, memory_mb, restart, temporary_topic
from bench.processes import cpu_seconds

SETTLING_SECONDS = 2
IDLE_SECONDS = 3
WARM_UP_PARTITIONS = 500


def start(bench, rows):
    def measure(contender):
        with bench.new_broker(contender) as broker:
            seconds = launch(broker)
            time.sleep(SETTLING_SECONDS)
            return {"ms": seconds * 1e3, "MB idle": memory_mb(broker)}

    bench.alternate(rows, "start to first Metadata answer", measure, warm_up=1)


def create_and_restart(broker, partitions, memory=memory_mb):
    launch(broker)
    with temporary_topic(broker, partitions=WARM_UP_PARTITIONS):
        pass
    figures = {"s to create": load(broker, "create", "wide", partitions=partitions)["seconds"]}
    broker.stop()
    figures["s to restart"] = restart(broker, "await", "wide", partitions=partitions)
    time.sleep(SETTLING_SECONDS)
    return figures | {"MB": memory(broker)}


def many_partitions(bench, rows):
    partitions = bench.scaled(5000)

    def measure(contender):
        with bench.new_broker(contender) as broker:
            figures = create_and_restart(broker, partitions)
            before = cpu_seconds(broker.process.pid)
            time.sleep(IDLE_SECONDS)
            used = cpu_seconds(broker.process.pid) - before
            return figures | {"% of a core, idle": used / IDLE_SECONDS * 100}

    bench.alternate(rows, f"{partitions:,} partitions", measure, warm_up=0)


def settle(bench, rows):
    members, partitions = bench.scaled(500), bench.scaled(5000)
    with bench.own_brokers() as brokers:
        for broker in brokers.values():
            load(broker, "create", "wide", partitions=partitions)

        def measure(contender):
            sizes = {"members": members, "partitions": partitions}
            measured = load(brokers[contender], "settle", "wide", **sizes)
            return {"s": measured["seconds"], "CPU-s": measured["cpu_seconds"]}

        bench.alternate(rows, f"{members:,} members settle on {partitions:,} partitions", measure)


def recovery(bench, rows):
    records = bench.scaled(3_300_000)

    def measure(contender):
        with bench.new_broker(contender) as broker:
            launch(broker)
            load(broker, "create", "killed")
            load(broker, "produce", "killed", records=records)
            broker.kill()
            return {"s": restart(broker, "await", "killed", records=records)}

    bench.alternate(rows, f"restart after a kill with {records / 1e6:g} GB", measure, warm_up=0)


WORKLOADS = {"start": start, "partitions": many_partitions, "settle": settle, "recovery": recovery}
