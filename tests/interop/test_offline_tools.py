"""The offline tools on a directory of Kafka's, beside the running Kafka and its scripts."""

import contextlib
import json
import random
import shutil

import pytest

from support import kafka_history
from support.command import run, run_beck
from support.comparing import compare_formatter
from support.directories import (
    batches_in,
    contents_of,
    cut,
    flip,
    logs_of,
    offline,
    offsets_in,
    overwrite,
    repair,
    repaired,
    verify,
)
from support.kafka import KafkaBroker
from support.kafka_history import SETTINGS, TOPICS, join, producer_for, send_batch, write_history
from support.names import unique_name
from support.segments import TRANSACTIONAL
from support.transactional_produce import COMMITTED, UNCOMMITTED, without_duration
from support.waiting import wait_until
from support.wire import NOW, Wire, make_batch


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    kafka = KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", SETTINGS)
    try:
        write_history(kafka)
    finally:
        kafka.close()
    return kafka.data_dir


def leave_hanging(kafka):
    """A transaction of which no coordinator knows, last heard of an hour ago."""
    with contextlib.closing(Wire(kafka)) as wire:
        wire.create_topic("hung")
        an_hour_ago = [NOW - 3_600_000]
        records = make_batch([b"v"], None, an_hour_ago, (777, 0, 0), attributes=TRANSACTIONAL)
        assert wire.produce("hung", records, version=11, transactionalId="gone")["errorCode"] == 0


@pytest.fixture(scope="module")
def running(stopped, tmp_path_factory):
    """With members in groups of both protocols, an open transaction, and settings of all kinds."""
    folder = shutil.copytree(stopped, tmp_path_factory.mktemp("running") / "data")
    unchecked = {"transaction.partition.verification.enable": "false"}
    with KafkaBroker(folder, SETTINGS | unchecked) as kafka:
        leave_hanging(kafka)
        members = [join(kafka, protocol, protocol) for protocol in ("classic", "consumer")]
        producer = producer_for(kafka, transactional_id="open", transaction_timeout_ms=600_000)
        producer.init_transactions(60)
        producer.begin_transaction()
        send_batch(producer, "ledger", random.Random(1))
        for entity, setting in [
            ("--user=alice", "producer_byte_rate=1048576"),
            ("--user=alice", "SCRAM-SHA-256=[password=secret]"),
            ("--client-defaults", "consumer_byte_rate=1e9"),
            ("--group=consumer", "consumer.session.timeout.ms=50000"),
            ("--client-metrics=all", "interval.ms=60000"),
            ("--broker-defaults", "log.retention.ms=864000000"),
            ("--broker=1", "log.cleaner.backoff.ms=60"),
        ]:
            kafka.beck("configs", "alter", entity, "--add-config", setting)
        yield kafka
        for member in members:
            member.close()


def test_a_stopped_directory_is_sound_and_stays_as_it_is(stopped):
    before = contents_of(stopped)
    assert {path.suffix for path in before} >= {".txnindex", ".snapshot", ".checkpoint"}
    assert verify(stopped).findings == []
    assert run_beck("repair", stopped).stdout == "Nothing to repair.\n"
    assert "compacted: the latest record" in run_beck("disk-usage", stopped).stdout
    assert offsets_in(stopped, "plain", "-p", 1)[0] == 11
    assert contents_of(stopped) == before


def test_a_directory_is_sound_while_kafka_writes_and_compacts(running):
    running.beck(
        "topics",
        "create",
        "busy",
        "--config=internal.segment.bytes=2000",
        *[f"--config={setting}" for setting in kafka_history.COMPACT],
    )
    producer = producer_for(running, batch_num_messages=2)

    def write_and_check():
        for number in range(200):
            producer.produce("busy", "value " * 10, f"key-{number % 40}")
        assert verify(running.data_dir).findings == []
        assert offline(running.data_dir, "consume", "busy").stderr == ""
        assert producer.flush(60) == 0
        return kafka_history.has_gaps(running.data_dir / "busy-0")

    wait_until(write_and_check, "compaction")
    for _ in range(10):
        write_and_check()
    assert "is in use" in repair(running.data_dir, code=1).stderr
    running.beck("topics", "delete", "busy")


@pytest.mark.parametrize(
    "command",
    [
        "topics --list",
        "topics --describe --topic plain",
        "topics --describe --topic latest|ledger --topics-with-overrides",
        *[f"get-offsets --topic {'|'.join(TOPICS)} --time {time}" for time in (-1, -2, -3, 1)],
        "consumer-groups --list --state --type",
        "consumer-groups --describe --all-groups",
        "consumer-groups --describe --all-groups --members --verbose",
        "consumer-groups --describe --all-groups --state --verbose",
        "consumer-groups --reset-offsets --group old-classic --topic plain --to-earliest --dry-run",
        "configs --describe --topic plain",
        "configs --describe --entity-type users",
        "configs --describe --client-defaults",
        "configs --describe --group consumer",
        "configs --describe --entity-type client-metrics",
        "configs --describe --broker-defaults",
        "transactions list",
        "transactions describe-producers --topic ledger --partition 0",
    ],
)
def test_the_files_give_what_the_script_gets_from_kafka(running, tools, command):
    tool, *flags = command.split()
    expected = tools.on(running, f"kafka-{tool}", *flags).stdout
    # What Kafka is started with is in no data directory.
    assert "STATIC_BROKER_CONFIG" not in expected
    ours = offline(running.data_dir, tool, *flags).stdout
    assert expected.strip()
    assert sorted(ours.split("\n")) == sorted(expected.split("\n"))


@pytest.mark.parametrize("name", ["open", "left"])
def test_the_files_describe_a_transaction_as_kafka_does(running, tools, name):
    flags = ["describe", "--transactional-id", name]
    expected = without_duration(tools.on(running, "kafka-transactions", *flags))
    assert without_duration(offline(running.data_dir, "transactions", *flags)) == expected


def test_a_hanging_transaction_is_found_as_the_script_finds_it(running, tools):
    flags = ["find-hanging", "--broker-id", 1, "--max-transaction-timeout", 0]

    def agree():
        expected = tools.on(running, "kafka-transactions", *flags).lines
        assert [line.split()[:3] for line in expected[1:]] == [["hung", "0", "777"]]
        stored = offline(running.data_dir, "transactions", *flags)
        return running.beck("transactions", *flags).lines == stored.lines == expected

    # The duration may reach the next minute between two of them.
    wait_until(agree, "the same table", timeout=20)


@pytest.mark.parametrize("topic", ["ledger", "balances"])
def test_read_committed_needs_only_kafkas_segments(stopped, tmp_path, topic):
    bare = shutil.ignore_patterns("*.txnindex", "*.snapshot")
    folder = shutil.copytree(stopped, tmp_path / "data", ignore=bare)
    expected = offsets_in(stopped, topic, COMMITTED)
    assert offsets_in(folder, topic, COMMITTED, "-Xmax.partition.fetch.bytes=500") == expected
    assert topic == "balances" or len(expected) < len(offsets_in(stopped, topic, UNCOMMITTED))


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize(
    "flags", [[UNCOMMITTED], [COMMITTED], ["--tail=7", COMMITTED], ["--since=1h"]], ids=str
)
def test_the_files_have_the_records_that_kafka_serves(running, topic, flags):
    def agree():
        served = running.beck("consume", topic, "-e", "--json", *flags).lines
        assert served
        return sorted(
            offline(running.data_dir, "consume", topic, "--json", *flags).lines
        ) == sorted(served)

    # The cleaner may still be at work after the start.
    wait_until(agree, "the same records", timeout=10)


@pytest.mark.parametrize("flags", [[], ["--skip-record-metadata"]], ids=str)
def test_the_decoders_print_what_the_script_prints(running, tools, tmp_path, flags):
    for decoder, pattern, sign in [
        ("--offsets-decoder", "__consumer_offsets-*/*.log", '"assignedPartitions"'),
        ("--transaction-log-decoder", "__transaction_state-*/*.log", '"partitionIds"'),
        ("--cluster-metadata-decoder", "__cluster_metadata-0/*.log", "USER_SCRAM_CREDENTIAL"),
        ("--cluster-metadata-decoder", "__cluster_metadata-0/*.checkpoint", "TOPIC_RECORD"),
    ]:
        files = []
        for number, path in enumerate(sorted(running.data_dir.glob(pattern))):
            (tmp_path / str(number)).mkdir(exist_ok=True)
            files.append(str(shutil.copy(path, tmp_path / str(number))))
        arguments = ["--files", ",".join(files), decoder, *flags]
        ours = run_beck("dump-log", *arguments)
        assert ours.lines == tools.run("kafka-dump-log", *arguments).lines
        assert sign in ours.stdout


@pytest.mark.parametrize(
    ("name", "topic", "sign"),
    [
        ("Offsets", "__consumer_offsets", '"commitTimestamp"'),
        ("GroupMetadata", "__consumer_offsets", '"subscription"'),
        ("TransactionLog", "__transaction_state", '"partitionIds"'),
    ],
)
def test_the_formatters_of_internal_topics_print_what_kafkas_do(running, tools, name, topic, sign):
    assert sign in compare_formatter(tools, running, f"{name}MessageFormatter", topic)


def test_a_killed_directory_is_sound(running, tmp_path):
    """A copy of a quiet broker's files is what a kill would leave, preallocated indexes and all."""
    run("cp", "-a", "--sparse=always", running.data_dir, tmp_path / "data")
    assert verify(tmp_path / "data").findings == []


def test_kafka_starts_on_a_repaired_directory(stopped, start_kafka, tools, tmp_path):
    folder = shutil.copytree(stopped, tmp_path / "kafka")
    plain, ledger = logs_of(folder / "plain-0"), logs_of(folder / "ledger-0")
    flip(plain[0], batches_in(plain[0])[3].end - 1)
    overwrite(plain[1], 1024, bytes(512))
    cut(plain[-1], batches_in(plain[-1])[-1].end - 5)
    flip(ledger[1], batches_in(ledger[1])[2].position + 5)
    ledger[1].with_suffix(".txnindex").unlink(missing_ok=True)
    logs_of(folder / "latest-0")[0].unlink()
    flip(max((folder / "balances-0").glob("*.snapshot")), 9)
    flip(folder / "recovery-point-offset-checkpoint", 0)
    (folder / "plain-1" / "leader-epoch-checkpoint").write_text("junk")
    metadata = logs_of(folder / "__cluster_metadata-0")[0]
    flip(metadata, batches_in(metadata)[2].end - 1)
    cut(metadata, batches_in(metadata)[-1].end - 5)
    freed = offline(folder, "delete-records", "plain", "-p", 1, "--before-offset", -1, "--json")
    report = repaired(folder)

    def lost(topic):
        losses = [each for each in report.findings if each["lost"] and each["topic"] == topic]
        return {
            offset
            for each in losses
            for offset in range(each["first_offset"], each["last_offset"] + 1)
        }

    kafka = start_kafka(SETTINGS | {"log.cleaner.enable": "false"}, folder)
    for topic in TOPICS:
        expected = [
            each
            for each in offsets_in(stopped, topic, "-p", 0, COMMITTED)
            if each not in lost(topic)
        ]
        flags = ["--topic", topic, "--partition", 0, "--offset", "earliest", COMMITTED]
        flags += ["--max-messages", len(expected), "--formatter-property", "print.offset=true"]
        read = tools.on(kafka, "kafka-console-consumer", *flags).lines
        assert [int(line.split("\t")[0].removeprefix("Offset:")) for line in read] == expected
    assert len(lost("plain")) >= 3
    assert lost("ledger") == set()
    ends = offline(stopped, "get-offsets", "plain").stdout
    assert kafka.beck("get-offsets", "plain").stdout == ends
    start = json.loads(freed.stdout)["low_watermark"]
    assert kafka.beck("get-offsets", "plain", "-p", 1, "--time", -2).stdout == f"plain:1:{start}\n"
    kafka.beck("produce", "plain", "-p", 0, stdin="after\n")
    assert kafka.beck("consume", "plain", "-p", 0, "--tail", 1, "-e").stdout == "after\n"
    kafka.stop()
    assert "ERROR" not in kafka.process.stderr
    assert verify(folder).findings == []


def test_a_damaged_replica_is_fetched_again_from_its_leader(kafka_cluster):
    topic, follower = unique_name(), kafka_cluster.brokers[3]
    kafka_cluster.beck("topics", "create", topic, "--replica-assignment", "1:3,1:2")
    kafka_cluster.beck("produce", topic, "-p", 0, "-X", "batch.size=1", stdin="record\n" * 20)
    kafka_cluster.beck("produce", topic, "-p", 1, stdin="elsewhere\n")
    folders = [f"--data-dir={kafka_cluster.brokers[node].data_dir}" for node in (3, 2)]
    assert len(run_beck("consume", topic, *folders).lines) == 21
    assert f"{topic}-1 is in none" in run_beck("consume", topic, folders[0], code=1).stderr

    log = follower.data_dir / f"{topic}-0" / f"{0:020}.log"
    follower.stop()
    try:
        assert verify(follower.data_dir).findings == []
        sound = log.read_bytes()
        flip(log, batches_in(log)[3].end - 1)
        metadata = logs_of(follower.data_dir / "__cluster_metadata-0")[0]
        assert "fresh copy from the leader" in repaired(follower.data_dir).findings[0]["remedy"]
        flip(metadata, batches_in(metadata)[-2].end - 1)
        assert (
            "fresh copy from the controllers" in repaired(follower.data_dir).findings[0]["remedy"]
        )
    finally:
        follower.start()
        follower.wait_until_ready(3)
    wait_until(lambda: log.exists() and log.read_bytes() == sound, "the fresh copy")
    described = ["topics", "describe", "--under-replicated-partitions"]
    wait_until(lambda: not kafka_cluster.beck(*described).stdout, "all replicas in sync")
    kafka_cluster.beck("topics", "delete", topic)
