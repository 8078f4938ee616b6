"""beck takes the compressed streams that Kafka takes, and stores what other clients can read."""

import contextlib

from support.command import run
from support.framings import (
    DAMAGED,
    HEADER_BYTES,
    IRREGULAR,
    STANDARD,
    UNREADABLE_IN_JAVA,
    VALUES,
    ZSTD,
    batch_with,
    zstd,
)
from support.wire import Wire, make_batch


def taken_by(broker, topic):
    cases = STANDARD | IRREGULAR | UNREADABLE_IN_JAVA | DAMAGED
    with contextlib.closing(Wire(broker)) as wire:
        wire.create_topic(topic)
        answers = {name: wire.produce(topic, batch_with(*case)) for name, case in cases.items()}
    return {name for name, answer in answers.items() if answer["errorCode"] == 0}


def test_java_reads_all_that_is_taken(broker, topic, tools):
    taken = taken_by(broker, topic)
    assert taken == set(STANDARD | IRREGULAR)
    flags = ["--topic", topic, "--partition", 0, "--offset", 0]
    read = tools.on(broker, "kafka-console-consumer", *flags, "--max-messages", 3 * len(taken))
    assert read.out.splitlines() == VALUES * len(taken)


def test_librdkafka_reads_all_that_beck_takes(beck, topic):
    taken = taken_by(beck, topic)
    assert taken >= set(IRREGULAR)
    read = run("kcat", "-C", "-b", beck.address, "-t", topic, "-e", "-q")
    assert read.out.splitlines() == VALUES * len(taken)


def test_a_small_zstd_frame_that_states_its_size_needs_no_window(broker, topic):
    records = make_batch([b"small"])[HEADER_BYTES:]
    frame = zstd(records, window_log=30, size=len(records))
    with contextlib.closing(Wire(broker)) as wire:
        wire.create_topic(topic)
        assert wire.produce(topic, batch_with(ZSTD, frame, [b"small"]))["errorCode"] == 0
    assert broker.beck("consume", topic, "-e").lines == ["small"]
