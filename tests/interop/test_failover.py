"""produce and consume on three Kafka brokers, while leaders and the coordinator move."""

import itertools
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import BECK
from support.names import unique_name
from support.process import Background
from support.waiting import wait_until
from support.witness import Witness

KEYS = 60


def feed(pipe, stopping):
    """Writes numbered lines at a steady rate until told to stop, and returns their count."""
    count = 0
    with pipe:
        while not stopping.wait(0.02):
            pipe.write("".join(f"{i % KEYS}:{i}\n" for i in range(count, count + 50)).encode())
            pipe.flush()
            count += 50
    return count


def leaders(witness, topic):
    """A broker that has just come back may not know the topic yet."""
    known = wait_until(lambda: witness.partitions(topic), "a broker that knows the topic")
    return {partition.leader for partition in known.values()}


def group_coordinated_by(cluster, topic, node):
    # A witness of its own: librdkafka's admin client hangs once a coordinator that it knows moves.
    witness = Witness(cluster)
    for group in (unique_name("g") for _ in range(200)):
        cluster.beck("consume", topic, "-g", group, "-e")
        if witness.group(group).coordinator.id == node:
            return group
    return None


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_nothing_is_lost_or_doubled_when_a_broker_goes(kafka_cluster, how):
    witness = Witness(kafka_cluster)
    topic = witness.create_topic(6, 3, {"min.insync.replicas": "2"})
    node = 2 if how == signal.SIGTERM else 3
    victim = kafka_cluster.brokers[node]
    assert node in leaders(witness, topic)
    group = group_coordinated_by(kafka_cluster, topic, node)
    assert group

    target = ["-b", victim.address, topic, "-K:"]
    member = ["-g", group, "--from-beginning", "-X", "auto.commit.interval.ms=100"]
    stopping = threading.Event()
    with (
        ThreadPoolExecutor() as pool,
        Background(BECK, "consume", *target, *member) as consumer,
        Background(
            BECK, "produce", *target, "--batch-size", 1000, stdin=subprocess.PIPE
        ) as producer,
    ):
        feeding = pool.submit(feed, producer.process.stdin, stopping)
        try:
            consumer.wait_until(lambda: len(consumer.lines) > 1000)
            victim.process.stop(how)
            wait_until(lambda: not {node, -1} & leaders(witness, topic), "new leaders")
            seen = len(consumer.lines)
            consumer.wait_until(lambda: len(consumer.lines) > seen + 1000)
        finally:
            stopping.set()
            if not victim.process.running:
                victim.start()
        count = feeding.result()
        assert producer.wait() == 0, producer.stderr
        consumer.wait_until(lambda: len(consumer.lines) >= count)
        assert consumer.stop() == 0, consumer.stderr
        pairs = [tuple(map(int, line.split(":"))) for line in consumer.lines]

    for key, records in itertools.groupby(sorted(pairs, key=lambda p: p[0]), lambda p: p[0]):
        assert [number for _, number in records] == list(range(key, count, KEYS))
    assert len(pairs) == len(witness.read(topic)) == count
    assert sum(Witness(kafka_cluster).committed(group).values()) == count
    wait_until(lambda: all(len(p.isrs) == 3 for p in witness.partitions(topic).values()))
