"""`beck dump-log` prints what kafka-dump-log.sh prints, on the files of both brokers."""

import gzip
import random
import shutil
import struct
import time

import pytest
from confluent_kafka import Producer

from support import segments
from support.command import run_beck
from support.names import unique_name
from support.segments import TIMESTAMP, batch, write_segment

DECODERS = "org.apache.kafka.tools.api"
MODES = [
    [],
    ["--deep-iteration"],
    ["--print-data-log"],
    ["--print-data-log", "--skip-record-metadata"],
    ["--deep-iteration", "--skip-record-metadata"],
    ["--key-decoder-class", "--value-decoder-class", f"{DECODERS}.StringDecoder"],
    ["--max-bytes", "1000"],
    ["--verify-index-only", "--max-message-size", "100000"],
]


def same_dump(tools, files, *flags, code=0):
    arguments = ["--files", ",".join(map(str, files)), *flags]
    ours = run_beck("dump-log", *arguments, code=code)
    assert ours.out == tools.run("kafka-dump-log", *arguments).out
    return ours


def create_rolling_topic(broker, tools):
    """Its segments roll when a record's timestamp is a minute past their first."""
    topic = unique_name()
    settings = ["--config", "segment.ms=60000", "--config", "index.interval.bytes=200"]
    tools.on(broker, "kafka-topics", "--create", "--topic", topic, *settings)
    return topic


def copy_of(broker, name, tmp_path_factory):
    return shutil.copytree(broker.data_dir / name, tmp_path_factory.mktemp("dump") / name)


@pytest.fixture(scope="module")
def partition(broker, tools, tmp_path_factory):
    """A segment for each codec. The last is still open."""
    topic = create_rolling_topic(broker, tools)
    start = int(time.time() - 3600) * 1000
    for number, codec in enumerate(["none", "gzip", "snappy", "lz4", "zstd"]):
        settings = {"bootstrap.servers": broker.address, "enable.idempotence": True}
        producer = Producer(settings | {"compression.type": codec, "linger.ms": 100})
        producer.list_topics(topic)
        for i in range(40):
            producer.produce(
                topic,
                key=None if i % 3 == 0 else f"clé-{i}",
                value=None if i % 7 == 0 else f"value {i} " * i,
                headers=[("a", b"1"), ("é", None)][: i % 3],
                timestamp=start + number * 120_000 + i,
            )
            if i % 8 == 7:
                assert producer.flush(60) == 0
    return copy_of(broker, f"{topic}-0", tmp_path_factory)


@pytest.mark.parametrize("flags", MODES, ids=" ".join)
def test_every_file_of_a_partition(partition, tools, flags):
    assert len(list(partition.glob("*.log"))) == 5
    same_dump(tools, sorted(partition.iterdir()), *flags)


def test_the_partition_has_every_codec_and_kind_of_entry(partition):
    dump = run_beck("dump-log", *sorted(partition.iterdir())).stdout
    for codec in "none", "gzip", "snappy", "lz4", "zstd":
        assert f"compresscodec: {codec}" in dump
    for line_start in "offset: ", "timestamp: ", "producerId: ":
        assert f"\n{line_start}" in dump


def test_sanity_check_of_closed_segments(partition, tools):
    closed = sorted(partition.glob("*index"))[:-2]
    assert same_dump(tools, closed, "--index-sanity-check").stdout.count("passed") == 8


def test_transactions(kafka, tools, tmp_path_factory):
    topic = create_rolling_topic(kafka, tools)
    producer = Producer({"bootstrap.servers": kafka.address, "transactional.id": unique_name()})
    producer.init_transactions(60)
    now = int(time.time() * 1000)
    for end in producer.abort_transaction, producer.commit_transaction, None:
        producer.begin_transaction()
        # The last transaction stays open while its second record rolls the segment.
        for timestamp in now, now + (1 if end else 600_000):
            producer.produce(topic, b"value", timestamp=timestamp)
            assert producer.flush(60) == 0
        if end:
            end(60)
    files = sorted(copy_of(kafka, f"{topic}-0", tmp_path_factory).iterdir())
    producer.abort_transaction(60)
    dump = same_dump(tools, files, "--print-data-log").stdout
    for text in "ABORT", "COMMIT", "lastStableOffset", "currentTxnFirstOffset: OptionalLong[6]":
        assert text in dump
    same_dump(tools, files, "--print-data-log", "--skip-record-metadata")


def test_the_metadata_log(broker, tools, tmp_path_factory):
    folder = copy_of(broker, "__cluster_metadata-0", tmp_path_factory)
    files = [*folder.glob("*.log"), *folder.glob("*.checkpoint")]
    files += broker.data_dir.glob("bootstrap.checkpoint")
    # A broker may have been in the middle of an append, so the exit status is left open.
    assert "LeaderChange: {" in same_dump(tools, files, "--print-data-log", code=None).stdout


def test_the_snapshot_of_a_dynamic_quorum(tools, tmp_path):
    settings = tmp_path / "server.properties"
    settings.write_text(
        f"process.roles=controller\nnode.id=1\nlog.dirs={tmp_path}/data\n"
        "listeners=CONTROLLER://127.0.0.1:1\ncontroller.listener.names=CONTROLLER\n"
        "controller.quorum.bootstrap.servers=127.0.0.1:1\n"
    )
    tools.run("kafka-storage", "format", "--standalone", "-t", "A" * 21 + "g", "-c", settings)
    dump = same_dump(tools, sorted(tmp_path.rglob("*.checkpoint")), "--deep-iteration").stdout
    for label in "SnapshotHeader", "KRaftVersion", "KRaftVoters", "SnapshotFooter":
        assert f" {label} {{" in dump


def test_bytes_that_are_not_utf8(tools, tmp_path):
    seed = random.randrange(2**32)
    print(f"seed {seed}")
    pick = random.Random(seed).choices
    edges = b"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff"
    records = [(bytes(pick(edges, k=3)), bytes(pick(edges, k=12))) for _ in range(2000)]
    same_dump(tools, write_segment(tmp_path, batch(0, records)), "--print-data-log")


def test_numeric_decoders(tools, tmp_path):
    files = write_segment(tmp_path, batch(0, [(struct.pack(">i", -5), struct.pack(">q", 2**40))]))
    flags = [f"--key-decoder-class={DECODERS}.IntegerDecoder"]
    flags += ["--value-decoder-class", f"{DECODERS}.LongDecoder"]
    assert f"key: -5 payload: {2**40}" in same_dump(tools, files, *flags).stdout


def test_rare_batches(tools, tmp_path):
    pair = [(b"k", None), (None, b"")]
    log = batch(100, pair, segments.DELETE_HORIZON) + batch(110, pair, segments.LOG_APPEND_TIME)
    log += batch(112, pair, base_sequence=2**31 - 1)
    log += batch(114, [(struct.pack(">hh", 0, 99), b"")], segments.CONTROL)
    files = write_segment(tmp_path, log, base_offset=100)
    same_dump(tools, [f"{path.parent}//{path.name}" for path in files], "--print-data-log")


def test_batches_from_before_kafka_0_11(tools, tmp_path):
    log = segments.legacy_batch(0, 0, b"old") + segments.legacy_batch(1, 1, b"newer")
    assert same_dump(tools, write_segment(tmp_path, log)).stdout.count("isvalid: true") == 2
    inner = b"".join(segments.legacy_batch(offset, 1, b"inner") for offset in range(3))
    log += segments.legacy_batch(4, 1, gzip.compress(inner), codec=1)
    dump = same_dump(tools, write_segment(tmp_path, log), "--print-data-log").stdout
    assert dump.count("payload: inner") == 3


def test_damage_prints_the_same_but_fails(tools, tmp_path):
    good = batch(0, [(b"k", b"value")] * 3)
    log = good + batch(3, [(b"k", b"value")]).replace(b"value", b"VALUE") + good[:-1]
    files = write_segment(tmp_path, log, offsets=[(1, 0)], times=[(TIMESTAMP + 99, 2)])
    for file in files:
        same_dump(tools, [file], "--print-data-log", code=1)
