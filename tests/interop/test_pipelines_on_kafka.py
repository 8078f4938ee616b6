"""The pipeline tests of tests/cli against Apache Kafka, and those that need what only it does."""

import inspect

import pytest

from cli import (
    test_consume_bounds,
    test_consume_into_produce,
    test_pipelines,
    test_produce_consume,
    test_produce_input,
    test_records_on_a_terminal,
    test_safe_record_defaults,
    test_transactional_produce,
    test_transactions,
    test_unread_records,
    test_worker,
)
from cli.test_consume_bounds import timed
from cli.test_records_on_a_terminal import hostile_topic
from cli.test_worker import gate, worker
from support.kafka import KafkaBroker
from support.names import unique_name
from support.pipelines import BROKER_SETTINGS, create, group, long_topic, topic
from support.transactional_produce import UNCOMMITTED
from support.waiting import wait_until
from support.witness import Witness

__all__ = ["gate", "group", "hostile_topic", "long_topic", "timed", "topic", "worker"]

# pytest collects whatever tests this module holds. Those without `broker` start their own beck.
globals().update(
    (name, test)
    for module in (
        test_consume_bounds,
        test_consume_into_produce,
        test_pipelines,
        test_produce_consume,
        test_produce_input,
        test_records_on_a_terminal,
        test_safe_record_defaults,
        test_transactional_produce,
        test_transactions,
        test_unread_records,
        test_worker,
    )
    for name, test in vars(module).items()
    if name.startswith("test_") and "broker" in inspect.signature(test).parameters
)


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    # Some records have timestamps from 1970, which retention would otherwise delete.
    settings = BROKER_SETTINGS | {"log.cleaner.backoff.ms": 100, "log.retention.ms": -1}
    with KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", settings) as node:
        yield node


def test_the_end_and_the_tail_past_transaction_markers(broker, topic, group):
    create(broker, topic)
    producer = Witness(broker).producer(transactional_id=unique_name())
    producer.init_transactions()
    for value in ("a", "b", "aborted", "c", "aborted"):
        producer.begin_transaction()
        producer.produce(topic, value)
        producer.flush()
        (producer.abort_transaction if value == "aborted" else producer.commit_transaction)()
    wait_until(lambda: broker.beck("get-offsets", topic).lines == [f"{topic}:0:10"])
    committed = ["consume", topic, "-e", "--isolation-level", "read_committed"]
    assert broker.beck(*committed).lines == ["a", "b", "c"]
    assert broker.beck(*committed, "--tail", 2).lines == ["b", "c"]
    assert broker.beck("consume", topic, "-e", UNCOMMITTED, "--tail", 2).lines == ["c", "aborted"]
    assert broker.beck(*committed, "-g", group).lines == ["a", "b", "c"]
    assert Witness(broker).committed(group) == {0: 10}


def test_the_end_and_the_tail_past_compaction_gaps(broker, topic, group):
    eager = ["cleanup.policy=compact", "max.compaction.lag.ms=1"]
    create(broker, topic, 1, *(f"--config={setting}" for setting in eager))
    lines = ["often:0", "first:a", "second:b", *(f"often:{i}" for i in range(1, 100))]
    broker.beck("produce", topic, "-K:", stdin="\n".join(lines))
    # Only a later write closes the segment, so that it can be compacted.
    broker.beck("produce", topic, "-K:", stdin="last:z")
    left = ["a", "b", "99", "z"]
    wait_until(lambda: broker.beck("consume", topic, "-e").lines == left, "compaction")
    assert broker.beck("consume", topic, "-e", "--tail", 3).lines == left[1:]
    assert broker.beck("consume", topic, "-e", "-p", 0, "--offset", 50).lines == left[2:]
    assert broker.beck("consume", topic, "-e", "-g", group).lines == left
    assert Witness(broker).committed(group) == {0: len(lines) + 1}
