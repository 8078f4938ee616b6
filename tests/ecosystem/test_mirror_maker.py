"""MirrorMaker 2, exactly once, from Kafka into the broker under test."""

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
)

from ecosystem.software import eventually, jars, start_with_settings
from ecosystem.topics import (
    client_settings,
    commit,
    committed_offsets,
    create_topics,
    offsets_after,
    read,
    write,
)
from support.names import free_ports
from support.waiting import PATIENCE_SECONDS

COPY = "old.orders"


@pytest.fixture
def source(start_kafka, tmp_path):
    return start_kafka(data_dir=tmp_path / "source")


def start_mirror_maker(source, target, folder):
    settings = {
        "clusters": "old,new",
        "old.bootstrap.servers": source.address,
        "new.bootstrap.servers": target.address,
        "old->new.enabled": "true",
        "old.consumer.isolation.level": "read_committed",
        "new.exactly.once.source.support": "enabled",
        "dedicated.mode.enable.internal.rest": "true",
        "listeners": f"http://127.0.0.1:{free_ports(1)[0]}",
        "plugin.discovery": "service_load",
        "scheduled.rebalance.max.delay.ms": 0,
        "sync.group.offsets.enabled": "true",
        "offset.lag.max": 0,
        "replication.factor": 1,
    }
    for topic in "checkpoints", "heartbeats", "offset-syncs":
        settings[f"{topic}.topic.replication.factor"] = 1
    for store in "config", "offset", "status":
        settings[f"{store}.storage.replication.factor"] = 1
    duties = "refresh.topics refresh.groups sync.topic.configs sync.group.offsets emit.checkpoints"
    for duty in duties.split():
        settings[f"{duty}.interval.seconds"] = 2
    return start_with_settings(
        "org.apache.kafka.connect.mirror.MirrorMaker",
        folder / "mirror.properties",
        settings,
        "--clusters",
        "new",
        classpath=f"{jars('mirror')}/*",
    )


def orders(numbers):
    """Every tenth is a tombstone."""
    return [
        {
            "key": f"user-{n % 17}",
            "value": f"order {n}" if n % 10 else None,
            "headers": {"n": f"{n}"},
        }
        for n in numbers
    ]


def write_and_abort(broker):
    producer = Producer(client_settings(broker) | {"transactional.id": "regretted"})
    producer.init_transactions(PATIENCE_SECONDS)
    producer.begin_transaction()
    producer.produce("orders", "aborted", partition=0)
    assert producer.flush(PATIENCE_SECONDS) == 0
    producer.abort_transaction(PATIENCE_SECONDS)


def contents(broker, topic):
    """All but the offsets, which the markers of transactions shift."""
    return [
        (each.partition(), each.key(), each.value(), each.headers(), each.timestamp())
        for each in read(broker, topic)
    ]


def retention_of_the_copy(broker):
    admin = AdminClient(client_settings(broker))
    (settings,) = admin.describe_configs([ConfigResource("topic", COPY)]).values()
    return settings.result()["retention.ms"].value


def grow_and_keep_longer(broker):
    admin = AdminClient(client_settings(broker))
    admin.create_partitions([NewPartitions("orders", 5)])["orders"].result()
    entry = ConfigEntry("retention.ms", "172800000", incremental_operation=AlterConfigOpType.SET)
    topic = ConfigResource("topic", "orders", incremental_configs=[entry])
    admin.incremental_alter_configs([topic])[topic].result()


def test_records_settings_and_offsets_are_mirrored(source, broker, tmp_path):
    create_topics(source, "orders", config={"retention.ms": "86400000"})
    write(source, "orders", orders(range(100)))
    write_and_abort(source)
    write(source, "orders", orders(range(100, 200)))
    commit(source, "billing", "orders", offsets_after(read(source, "orders")))

    def wait_for_the_copy(mirror, count):
        eventually(mirror, lambda: len(read(source, "orders")), count)
        eventually(mirror, lambda: contents(broker, COPY), contents(source, "orders"))

    with start_mirror_maker(source, broker, tmp_path) as mirror:
        wait_for_the_copy(mirror, 200)
        assert retention_of_the_copy(broker) == "86400000"
        translated = offsets_after(read(broker, COPY))
        eventually(mirror, lambda: committed_offsets(broker, "billing", COPY), translated)
        eventually(mirror, lambda: bool(read(broker, "heartbeats")), True)

    # It was killed. The next one must go on from the offsets that it stored in the target.
    grow_and_keep_longer(source)
    write(source, "orders", orders(range(200, 300)))
    with start_mirror_maker(source, broker, tmp_path) as mirror:
        wait_for_the_copy(mirror, 300)
        assert {message.partition() for message in read(broker, COPY)} == set(range(5))
        eventually(mirror, lambda: retention_of_the_copy(broker), "172800000")
