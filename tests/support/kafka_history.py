"""A small data directory in which Kafka has written every kind of file."""

import random

from confluent_kafka import Consumer, Producer, TopicPartition

from support.directories import batches_in, logs_of
from support.waiting import wait_until

SETTINGS = {
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.num.partitions": 1,
    "log.cleaner.backoff.ms": 50,
    "log.cleaner.dedupe.buffer.size": 2 << 20,
    "metadata.log.max.record.bytes.between.snapshots": 1024,
    "group.consumer.heartbeat.interval.ms": 200,
    "group.consumer.min.heartbeat.interval.ms": 200,
}
COMPACT = ["cleanup.policy=compact", "min.cleanable.dirty.ratio=0"]
TOPICS = {"plain": [], "latest": COMPACT, "ledger": [], "balances": COMPACT}
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]


def create_topics(kafka):
    for topic, settings in TOPICS.items():
        small = [
            "internal.segment.bytes=6000",
            "index.interval.bytes=400",
            "file.delete.delay.ms=0",
        ]
        flags = [f"--config={setting}" for setting in small + settings]
        kafka.beck("topics", "create", topic, "--partitions", 1 + (topic == "plain"), *flags)


def producer_for(kafka, **settings):
    settings = {key.replace("_", "."): value for key, value in settings.items()}
    producer = Producer({"bootstrap.servers": kafka.address, "retry.backoff.ms": 10} | settings)
    for topic in TOPICS:
        producer.list_topics(topic, timeout=60)
    return producer


def send_batch(producer, topic, pick):
    partition = pick.randrange(2) if topic == "plain" else 0
    for _ in range(pick.randint(1, 4)):
        value = None if pick.random() < 0.1 else pick.randbytes(pick.randint(5, 40)).hex()
        producer.produce(topic, value, f"key-{pick.randrange(150)}", partition=partition)
    assert producer.flush(60) == 0


def write_transactions(kafka, pick):
    """Two producers overlap, and each aborts some."""
    producers = [producer_for(kafka, transactional_id=name) for name in ("left", "right")]
    for producer in producers:
        producer.init_transactions(60)
    for _ in range(10):
        for producer in producers:
            producer.begin_transaction()
        for producer in producers * 2:
            for topic in "ledger", "balances":
                send_batch(producer, topic, pick)
        for producer in producers:
            (producer.abort_transaction if pick.random() < 0.4 else producer.commit_transaction)(60)


def join(kafka, group, protocol):
    """A member that has committed a few records of `plain`."""
    settings = {"bootstrap.servers": kafka.address, "group.id": group, "group.protocol": protocol}
    consumer = Consumer(settings | {"auto.offset.reset": "earliest", "enable.auto.commit": False})
    consumer.subscribe(["plain"])
    wait_until(lambda: consumer.poll(0.05) is not None and len(consumer.assignment()) == 2)
    offsets = [TopicPartition("plain", partition, 20 + partition) for partition in (0, 1)]
    consumer.commit(offsets=offsets, asynchronous=False)
    return consumer


def has_gaps(folder):
    try:
        batches = [batch for log in logs_of(folder) for batch in batches_in(log)]
    except FileNotFoundError:
        return False
    return sum(batch.count for batch in batches) < batches[-1].last


def write_round(kafka, seed):
    pick = random.Random(seed)
    for codec in CODECS:
        producer = producer_for(kafka, compression_type=codec, enable_idempotence=codec != "none")
        for topic in ["plain", "plain", "latest"] * 12:
            send_batch(producer, topic, pick)
    write_transactions(kafka, pick)
    for topic in "latest", "balances":
        wait_until(lambda name=topic: has_gaps(kafka.data_dir / f"{name}-0"), "compaction")


def write_history(kafka):
    """Starts the broker and leaves it stopped. Every log then has two leader epochs."""
    kafka.start()
    create_topics(kafka)
    write_round(kafka, 1)
    kafka.stop()
    kafka.start()
    write_round(kafka, 2)
    for protocol in "classic", "consumer":
        join(kafka, f"old-{protocol}", protocol).close()
    kafka.beck("delete-records", "plain", "-p", 1, "--before-offset", 11)
    wait_until(lambda: list(kafka.data_dir.glob("*/*.checkpoint")), "a snapshot of the metadata")
    kafka.stop()
