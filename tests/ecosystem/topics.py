"""Input and results go through librdkafka, so that no verdict rests on beck's own client."""

import contextlib

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewTopic

from support.waiting import PATIENCE_SECONDS, wait_until


def client_settings(broker):
    return {"bootstrap.servers": broker.address, "log_level": 2}


def create_topics(broker, *names, partitions=3, config=None):
    admin = AdminClient(client_settings(broker))
    topics = [NewTopic(name, partitions, config=config or {}) for name in names]
    for creation in admin.create_topics(topics).values():
        creation.result()


def write(broker, topic, records):
    """Each record is a dict of Producer.produce's arguments. Keys go where Java's would."""
    settings = {"enable.idempotence": True, "partitioner": "murmur2_random"}
    producer = Producer(client_settings(broker) | settings)
    errors = []
    for record in records:
        producer.produce(topic, **record, on_delivery=lambda error, _: errors.append(error))
    assert producer.flush(PATIENCE_SECONDS) == 0
    assert not any(errors)


def consumer_of(broker, group="reader", settings=None):
    quiet = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 50}
    return contextlib.closing(Consumer(client_settings(broker) | quiet | (settings or {})))


def partitions_of(consumer, topic):
    """Empty while the topic does not exist."""
    known = consumer.list_topics(timeout=PATIENCE_SECONDS).topics
    numbers = sorted(known[topic].partitions) if topic in known else []
    return [TopicPartition(topic, number, OFFSET_BEGINNING) for number in numbers]


def read(broker, topic, isolation="read_committed"):
    """The messages that the topic has now, by partition and offset."""
    settings = {"isolation.level": isolation, "enable.partition.eof": True}
    with consumer_of(broker, settings=settings) as consumer:
        partitions = partitions_of(consumer, topic)
        consumer.assign(partitions)
        messages, unfinished = [], {each.partition for each in partitions}
        while unfinished:
            message = wait_until(lambda: consumer.consume(1, 0.2), f"the end of {topic}")[0]
            if not message.error():
                messages.append(message)
            else:
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unfinished.discard(message.partition())
    return sorted(messages, key=lambda message: (message.partition(), message.offset()))


def values_by_key(broker, topic, isolation="read_committed"):
    """Each key's values in order, as text."""
    values = {}
    for message in read(broker, topic, isolation):
        values.setdefault(message.key().decode(), []).append(message.value().decode())
    return values


def commit(broker, group, topic, offsets):
    """Waits out the time in which a new Kafka node loads its coordinator."""
    partitions = [TopicPartition(topic, *each) for each in offsets.items()]
    loading = KafkaError.NOT_COORDINATOR, KafkaError.COORDINATOR_LOAD_IN_PROGRESS

    def attempt():
        try:
            return consumer.commit(offsets=partitions, asynchronous=False)
        except KafkaException as failure:
            if failure.args[0].code() not in loading:
                raise
            return None

    with consumer_of(broker, group) as consumer:
        wait_until(attempt, "the group's coordinator")


def committed_offsets(broker, group, topic):
    """By partition, without those in which the group has none."""
    with consumer_of(broker, group) as consumer:
        partitions = partitions_of(consumer, topic)
        offsets = consumer.committed(partitions, PATIENCE_SECONDS) if partitions else []
    return {each.partition: each.offset for each in offsets if each.offset >= 0}


def offsets_after(messages):
    """What a group commits once it has read these."""
    return {message.partition(): message.offset() + 1 for message in messages}


def running_counts(keys):
    """What `values_by_key` gives for a count that saw each of these keys exactly once."""
    counts = {}
    for key in keys:
        counts.setdefault(key, []).append(str(len(counts[key]) + 1))
    return counts
