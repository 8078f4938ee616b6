"""`beck get-offsets` beside kafka-get-offsets.sh."""

import time

import pytest
from confluent_kafka import Producer

from support.comparing import ToolPair
from support.names import unique_name

START = int(time.time() - 3600) * 1000


@pytest.fixture(scope="module")
def offsets(tools, broker):
    return ToolPair(tools, broker, "get-offsets")


@pytest.fixture(scope="module")
def topic(broker):
    """Partition P of 12 has P records, a second apart. A second topic has the suffix -2."""
    name = unique_name()
    broker.beck("topics", "create", name, f"{name}-2", "--partitions", 12)
    producer = Producer({"bootstrap.servers": broker.address})
    for partition in range(12):
        for i in range(partition):
            producer.produce(name, b"value", partition=partition, timestamp=START + 1000 * i)
    assert producer.flush(60) == 0
    return name


@pytest.mark.parametrize(
    "when",
    [
        *["latest", "earliest", "max-timestamp", "earliest-local", "latest-tiered"],
        *["earliest-pending-upload", "-1", "-2", "-3", "-4", "-5", "-6", "0"],
        pytest.param(START + 4500, id="between"),
        pytest.param(START + 99000, id="after"),
    ],
)
def test_times(offsets, topic, when):
    offsets.same("--topic", topic, "--time", when)


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("--topic {0}.*", 24),
        ("--topic {0} --partitions 11,0,2,40", 3),
        ("--topic {0}|__.* --exclude-internal-topics", 12),
        ("--topic-partitions {0}:1,{0}-2:3-5,", 3),
        ("--topic-partitions {0}:10-,{0}.*:-2", 6),
        ("--topic-partitions {0}:,{0}-2:-", 24),
    ],
)
def test_filters(offsets, topic, words, count):
    assert offsets.same(*words.format(topic).split()).count("\n") == count


def test_a_range_without_a_topic_takes_every_topic(offsets, topic):
    assert f"{topic}:11:0\n" in offsets.same("--topic-partitions", ":11", "--time", "earliest")


def test_failures(offsets, topic):
    offsets.both_refuse("--topic", unique_name())
    offsets.both_refuse("--topic", topic, "--partitions", 12)
    offsets.both_refuse("--topic", topic, "--partitions", "one", code=2)
    offsets.both_refuse("--topic", topic, "--time", "yesterday", code=2)
    offsets.both_refuse("--topic", topic, "--topic-partitions", topic, code=2)
    offsets.both_refuse("--topic-partitions", f"{topic}:1:2", code=2)
