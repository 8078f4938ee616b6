"""copy, backup and restore between Kafka and beck. tests/fault has the long runs."""

import json

from support.command import run_beck
from support.transfer_load import Source


def copy(source, destination):
    flags = ["--include", source.pattern, "--to", destination.address, "--groups", "--json"]
    return json.loads(source.broker.beck("copy", *flags).lines[-1])


def test_a_copy_from_kafka(kafka, beck):
    source = Source(kafka, compacts=False)
    expected = source.contents()
    status = copy(source, beck)
    assert status["exactly_once"]
    assert (status["written"], status["groups"]) == (expected.count, len(source.groups))
    source.contents(beck).assert_is_copy_of(expected)


def test_a_copy_into_kafka_goes_on_where_it_stopped(kafka, beck):
    source = Source(beck, compacts=False)
    first = copy(source, kafka)
    source.write_history()
    second = copy(source, kafka)
    expected = source.contents()
    assert second["exactly_once"] and second["resumed"]
    assert first["written"] + second["written"] == expected.count
    source.contents(kafka).assert_is_copy_of(expected)


def test_a_copy_into_kafka_without_a_transaction_coordinator(start_kafka, beck):
    # Kafka's default, with which one broker can never create __transaction_state.
    lone = start_kafka(
        {"transaction.state.log.replication.factor": 3, "offsets.topic.num.partitions": 1}
    )
    source = Source(beck, compacts=False)
    flags = ["--include", source.pattern, "--to", lone.address, "--groups"]
    assert "at least once" in beck.beck("copy", *flags).stderr
    source.write_history()
    status = copy(source, lone)
    assert status["resumed"] and not status["exactly_once"]
    source.contents(lone).assert_is_copy_of(source.contents())


def test_kafka_starts_on_a_backup(kafka, start_kafka, start_beck, tmp_path):
    source, backup = Source(kafka, compacts=False), tmp_path / "backup"
    expected = source.contents()
    kafka.beck("backup", backup, *source.topics)
    run_beck("verify", backup)
    restored = start_beck()
    restored.beck("restore", backup)
    source.contents(restored).assert_is_copy_of(expected)
    source.contents(start_kafka(data_dir=backup)).assert_is_backup_of(expected)
