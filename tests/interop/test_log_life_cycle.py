"""Retention, DeleteRecords and compaction leave the same on beck as on Kafka."""

import contextlib
import random
import re
import shutil

import pytest

from support.broker import BeckBroker
from support.command import run_beck
from support.kafka import KafkaBroker
from support.names import unique_name
from support.waiting import wait_until
from support.wire import NOW, Wire, all_versions, make_batch
from support.witness import Witness

SEED = 9
QUICK = {
    "log.cleaner.backoff.ms": 50,
    "log.initial.task.delay.ms": 100,
    "log.retention.check.interval.ms": 100,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
}
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]


def delete_records(wire, topic, *offsets, version=None, partition=0):
    partitions = [{"partitionIndex": partition, "offset": offset} for offset in offsets]
    return wire.ask("DeleteRecords", version, topics=[{"name": topic, "partitions": partitions}])


def list_offset(wire, topic, timestamp, noted=True):
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "timestamp": timestamp}]}]
    answer = wire.ask("ListOffsets", noted=noted, replicaId=-1, topics=topics)
    return answer["topics"][0]["partitions"][0]["offset"]


def fetch(wire, topic, offset):
    partitions = [{"partition": 0, "fetchOffset": offset, "partitionMaxBytes": 1}]
    wire.ask("Fetch", 12, topics=[{"topic": topic, "partitions": partitions}])


@pytest.mark.parametrize("version", all_versions("DeleteRecords"))
def test_delete_records(alike, version):
    topic = unique_name()

    def scenario(wire):
        wire.create_topic(topic)
        for first in (0, 3, 6):
            times = [NOW + first + i for i in range(3)]
            wire.produce(topic, make_batch([b"a", b"b", b"c"], timestamps=times))
        for offsets in [(0,), (4,), (2,), (10,), (-2,), (8, 5), (-1,), (9,)]:
            delete_records(wire, topic, *offsets, version=version)
            for timestamp in (-2, -1, 0):
                list_offset(wire, topic, timestamp)
            for offset in (3, 4, 9):
                fetch(wire, topic, offset)
        wire.produce(topic, make_batch([b"after"]))

    alike(scenario)


def test_delete_records_refusals(alike):
    topic = unique_name()

    def scenario(wire):
        for number, policy in enumerate(["compact", "compact,delete", ""]):
            wire.create_topic(f"{topic}{number}", cleanup_policy=policy)
            wire.produce(f"{topic}{number}", make_batch([b"a"]))
            delete_records(wire, f"{topic}{number}", 1)
        delete_records(wire, f"{topic}1", 0, partition=1)
        delete_records(wire, topic, 0)
        wire.ask("FindCoordinator", 3, noted=False, key="g")
        wire.await_partitions("__consumer_offsets", 1)
        delete_records(wire, "__consumer_offsets", 0)

    alike(scenario)


def test_deleted_records_stay_deleted_after_a_kill_but_not_in_a_new_topic(start_beck):
    broker = start_beck()
    broker.beck("produce", "t", stdin="a\nb\nc\n")
    with contextlib.closing(Wire(broker)) as wire:
        delete_records(wire, "t", 2)
    broker.kill()
    assert broker.start().beck("consume", "t", "-e").lines == ["c"]
    broker.beck("topics", "delete", "t")
    broker.beck("produce", "t", stdin="x\ny\nz\n")
    broker.kill()
    assert broker.start().beck("consume", "t", "-e").lines == ["x", "y", "z"]


def write_topics(kafka):
    """Topics that are not cleaned yet, with the settings that will clean each."""
    rng, witness = random.Random(SEED), Witness(kafka)
    config = {"internal.segment.bytes": "3000", "retention.ms": "-1"}
    compact = "cleanup.policy=compact,min.cleanable.dirty.ratio=0"

    def records(count, age=0):
        for i in range(count):
            value = None if rng.random() < 0.1 else f"value {i} " * 3
            key, timestamp = f"key {rng.randrange(150)}", NOW - age + i
            yield {"key": key, "value": value, "headers": {"h": str(i)}, "timestamp": timestamp}

    for name in [*CODECS, "transactions", "by-size", "by-time"]:
        witness.create_topic(name=name, config=config)
    for codec in CODECS:
        witness.write(codec, records(1000), compression_type=codec, batch_num_messages=12)
    witness.write("by-size", records(500), batch_num_messages=12)
    witness.write("by-time", [*records(300, 10**7), *records(100)], batch_num_messages=12)
    producer = witness.producer(transactional_id="p")
    producer.init_transactions()
    producer.list_topics("transactions")
    for number in range(15):
        producer.begin_transaction()
        for record in records(15):
            producer.produce("transactions", **record)
        producer.flush()
        (producer.commit_transaction if number % 3 else producer.abort_transaction)()
    limits = {"by-size": "retention.bytes=10000", "by-time": "retention.ms=5000000"}
    return dict.fromkeys([*CODECS, "transactions"], compact) | limits


def clean(broker, plans):
    for topic, settings in plans.items():
        broker.beck("configs", "alter", "--topic", topic, "--add-config", settings)
    checkpoint = broker.data_dir / "cleaner-offset-checkpoint"
    with contextlib.closing(Wire(broker)) as wire:
        for topic in plans:
            if topic.startswith("by-"):
                wait_until(lambda t=topic: list_offset(wire, t, -2, noted=False) > 0, topic)
            else:
                active = max(broker.data_dir.glob(f"{topic}-0/*.log"))
                row = f"{topic} 0 {int(active.stem)}\n"
                wait_until(lambda r=row: checkpoint.exists() and r in checkpoint.read_text(), row)


def contents(broker, topic):
    """Every record, and each batch's header apart from what compressors and clocks decide."""
    folder = broker.data_dir / f"{topic}-0"
    dump = run_beck("dump-log", "--files", ",".join(map(str, sorted(folder.glob("*.log")))))
    headers = [line for line in dump.lines if line.startswith("baseOffset")]
    varying = r"(position|size|crc): \d+|(?<=OptionalLong)\[\d+\]"
    records = broker.beck("consume", topic, "-e", "--json").lines
    return records, [re.sub(varying, "", line) for line in headers]


def test_the_same_directory_is_cleaned_to_the_same_records(tmp_path):
    kafka = KafkaBroker(tmp_path / "kafka", QUICK)
    with kafka:
        plans = write_topics(kafka)
        shutil.copytree(kafka.data_dir, tmp_path / "beck")
        before = {topic: contents(kafka, topic) for topic in plans}
        committed = ["consume", "transactions", "-e", "--json", "--isolation-level=read_committed"]
        clean(kafka, plans)
        expected = {topic: contents(kafka, topic) for topic in plans}
        expected_committed = kafka.beck(*committed).lines

    with BeckBroker(tmp_path / "beck", QUICK) as beck:
        clean(beck, plans)
        for topic in plans:
            assert 0 < len(expected[topic][0]) < len(before[topic][0])
            assert contents(beck, topic) == expected[topic], topic

    with KafkaBroker(tmp_path / "beck", QUICK) as again:
        assert again.beck(*committed).lines == expected_committed
        assert [len(Witness(again).read(codec)) for codec in CODECS] == [
            len(expected[codec][0]) for codec in CODECS
        ]
