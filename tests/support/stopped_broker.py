"""A data directory that beck has written, for the tests of the offline tools."""

import json
import shutil

import pytest

from support.broker import BeckBroker
from support.segments import TIMESTAMP

SMALL_SEGMENTS = ["--config=internal.segment.bytes=1000", "--config=index.interval.bytes=100"]
FOR_EVER = "--config=retention.ms=-1"
COUNT = 60


def fill(broker, topic, partition=0, timestamps=range(TIMESTAMP, TIMESTAMP + COUNT)):
    """A batch for each record."""
    lines = "".join(
        json.dumps({"key": f"k{i % 7}", "value": f"value {i}", "timestamp": timestamp}) + "\n"
        for i, timestamp in enumerate(timestamps)
    )
    broker.beck(
        "produce",
        topic,
        "-p",
        partition,
        "--json",
        "--allow-expired",
        "-X",
        "batch.size=1",
        stdin=lines,
    )


def served(broker):
    """The offsets that it has records at in orders-0."""
    lines = broker.beck("consume", "orders", "-p", 0, "-e", "-f", r"%o\n").lines
    return [int(line) for line in lines]


@pytest.fixture(scope="session")
def sound_directory(tmp_path_factory):
    """`orders` has two partitions of several segments, and `billing` has read 25 records."""
    folder = tmp_path_factory.mktemp("sound") / "data"
    with BeckBroker(folder, {"offsets.topic.num.partitions": 2}) as broker:
        broker.beck("topics", "create", "orders", "--partitions=2", FOR_EVER, *SMALL_SEGMENTS)
        for partition in 0, 1:
            fill(broker, "orders", partition)
        reset = ["reset-offsets", "billing", "--topic=orders", "--to-offset=25", "--execute"]
        broker.beck("consumer-groups", *reset)
    return folder


@pytest.fixture
def data(sound_directory, tmp_path):
    """A copy of it, where `start_beck` looks."""
    return shutil.copytree(sound_directory, tmp_path / "data")
