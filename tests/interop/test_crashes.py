"""Killing a consumer or the broker loses nothing that was committed or acknowledged."""

import json
import random

import pytest

from support.names import unique_name
from support.waiting import PATIENCE_SECONDS
from support.witness import Witness

SEED = 4


def test_a_java_consumer_killed_mid_batch_resumes_from_its_last_commit(broker, java):
    witness, group = Witness(broker), unique_name("g")
    topic = witness.create_topic()
    witness.write(topic, [{"value": str(i)} for i in range(500)])
    for first, last in [(0, 249), (200, 499)]:
        with java.start("BatchConsumer", broker.address, topic, group, last) as consumer:
            consumer.wait_until(lambda c=consumer, end=str(last): end in c.lines, "its last record")
            assert consumer.lines == [str(i) for i in range(first, last + 1)]
    assert witness.committed(group) == {0: 400}


@pytest.mark.parametrize("codec", ["none", "zstd"])
def test_librdkafka_loses_and_doubles_nothing_when_beck_is_killed(start_beck, codec):
    rng = random.Random(SEED)
    broker = start_beck()
    witness = Witness(broker)
    topic = witness.create_topic(3, config={"internal.segment.bytes": "50000"})
    quick = {"reconnect_backoff_ms": 5, "reconnect_backoff_max_ms": 20, "retry_backoff_max_ms": 100}
    producer = witness.producer(compression_type=codec, batch_num_messages=20, linger_ms=0, **quick)
    acknowledged, sent = [], 0

    def note(error, message):
        acknowledged.append(error or (message.partition(), message.offset(), message.value()))

    for _ in range(12):
        for _ in range(5000):
            producer.produce(topic, str(sent), partition=sent % 3, on_delivery=note)
            sent += 1
        # Somewhere in the midst of these, with batches in flight.
        target = sent - rng.randrange(2000, 5000)
        while len(acknowledged) < target:
            producer.poll(0.001)
        broker.kill()
        broker.start()
    assert producer.flush(PATIENCE_SECONDS) == 0

    stored = [
        (each.partition(), each.offset(), each.value()) for each in Witness(broker).read(topic)
    ]
    expected = sorted((i % 3, i // 3, str(i).encode()) for i in range(sent))
    assert stored == expected
    assert sorted(acknowledged) == expected


def test_java_loses_and_doubles_nothing_when_beck_is_killed(start_beck, java, tmp_path):
    broker = start_beck(arguments=["--topic", "t"])
    count = 60_000
    (tmp_path / "settings").write_text("enable.idempotence=true\nretries=2147483647\n")
    arguments = ["--bootstrap-server", broker.address, "--topic", "t", "--max-messages", count]
    arguments += ["--command-config", tmp_path / "settings"]
    tool = "org.apache.kafka.tools.VerifiableProducer"
    with java.start(tool, *arguments, "--throughput", 20_000) as producer:
        for progress in (2_000, 15_000, 30_000):
            producer.wait_until(lambda p=progress: producer.stdout.count("\n") > p, "records")
            broker.kill()
            broker.start()
        assert producer.wait() == 0
        events = [json.loads(line) for line in producer.lines]
    acknowledged = [
        (e["offset"], e["value"]) for e in events if e["name"] == "producer_send_success"
    ]
    assert acknowledged == [(i, str(i)) for i in range(count)]
    assert broker.beck("consume", "t", "--from-beginning", "-e").lines == [
        str(i) for i in range(count)
    ]
