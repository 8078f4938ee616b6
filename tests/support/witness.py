"""librdkafka as an independent witness of what is on a broker."""

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from support.names import unique_name
from support.waiting import PATIENCE_SECONDS, wait_until


class Witness:
    def __init__(self, broker):
        self.settings = {"bootstrap.servers": broker.address, "log_level": 0}
        self.admin = AdminClient(self.settings)

    def create_topic(self, partitions=1, replicas=1, config=None, name=None):
        name = name or unique_name()
        topic = NewTopic(name, partitions, replicas, config=config or {})
        self.admin.create_topics([topic])[name].result()
        wait_until(lambda: len(self.partitions(name)) == partitions, "the topic")
        return name

    def grow_topic(self, topic, partitions):
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        wait_until(lambda: len(self.partitions(topic)) == partitions, "the new partitions")

    def partitions(self, topic):
        found = self.admin.list_topics(timeout=PATIENCE_SECONDS).topics.get(topic)
        return found.partitions if found else {}

    def producer(self, **settings):
        """Settings are given with underscores for dots."""
        dotted = {name.replace("_", "."): value for name, value in settings.items()}
        return Producer(self.settings | {"enable.idempotence": True} | dotted)

    def write(self, topic, records, **settings):
        """Each record is a dictionary of arguments for Producer.produce."""
        producer = self.producer(**settings)
        producer.list_topics(topic, timeout=PATIENCE_SECONDS)
        errors = []
        for record in records:
            producer.produce(topic, on_delivery=lambda error, _: errors.append(error), **record)
        assert producer.flush(PATIENCE_SECONDS) == 0
        assert not any(errors), errors

    def read(self, topic):
        """Every message, by partition and then offset."""
        settings = {"group.id": "witness", "enable.auto.commit": False, "fetch.wait.max.ms": 5}
        consumer = Consumer(self.settings | settings | {"enable.partition.eof": True})
        unfinished = set(self.partitions(topic))
        consumer.assign([TopicPartition(topic, each, OFFSET_BEGINNING) for each in unfinished])
        messages = []
        while unfinished:
            message = consumer.poll(PATIENCE_SECONDS)
            if message.error():
                assert message.error().name() == "_PARTITION_EOF", message.error()
                unfinished.discard(message.partition())
            else:
                messages.append(message)
        consumer.close()
        return sorted(messages, key=lambda message: (message.partition(), message.offset()))

    def group(self, group):
        def described():
            try:
                return self.admin.describe_consumer_groups([group])[group].result()
            except KafkaException as failure:
                # The first group of a new broker has to wait for its offsets topic.
                if "COORDINATOR" not in failure.args[0].name():
                    raise
                return None

        return wait_until(described, "the group's coordinator")

    def assignment(self, group):
        """The partition numbers of each member by its client id, or nothing in a rebalance."""
        described = self.group(group)
        if described.state.name != "STABLE":
            return {}
        return {
            member.client_id: {each.partition for each in member.assignment.topic_partitions}
            for member in described.members
        }

    def committed(self, group):
        """Offsets by partition number."""
        asked = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
        return {each.partition: each.offset for each in asked[group].result().topic_partitions}
