"""What the tests of the consumer protocol and of share groups have in common."""

import json

from support.names import unique_name
from support.pipelines import create

# Groups that settle in a moment, and locks that a test can outwait.
BRISK_GROUPS = {
    "offsets.topic.num.partitions": 3,
    "share.coordinator.state.topic.num.partitions": 3,
    "group.consumer.heartbeat.interval.ms": 200,
    "group.consumer.min.heartbeat.interval.ms": 200,
    "group.consumer.min.session.timeout.ms": 1000,
    "group.share.heartbeat.interval.ms": 200,
    "group.share.min.heartbeat.interval.ms": 200,
    "group.share.min.record.lock.duration.ms": 1000,
    "group.share.assignment.interval.ms": 0,
    "group.streams.assignment.interval.ms": 0,
}
DELIVERY_LIMIT = 5


def configure(broker, group, settings):
    pairs = ",".join(f"{key}={value}" for key, value in settings.items())
    broker.beck("configs", "--alter", "--group", group, "--add-config", pairs)


def described(broker, tool, group, *view):
    """The rows of `describe --json`, or none while there is no such group."""
    lines = broker.beck(tool, "describe", group, *view, "--json", code=None).lines
    return [json.loads(line) for line in lines]


class Queue:
    """A new topic of one partition with these values, and a new share group at its start."""

    def __init__(self, broker, values, lock_ms=None):
        self.broker, self.topic, self.group = broker, unique_name(), unique_name("s")
        create(broker, self.topic)
        self.add(values)
        lock = {"share.record.lock.duration.ms": lock_ms} if lock_ms else {}
        configure(broker, self.group, {"share.auto.offset.reset": "earliest"} | lock)
        self.command = ["share-consume", self.topic, "-g", self.group]

    def add(self, values):
        self.broker.beck("produce", self.topic, stdin="".join(f"{value}\n" for value in values))

    def consume(self, *flags, **options):
        return self.broker.beck(*self.command, *flags, **options)

    def progress(self):
        """The group's start offset and its lag, or None."""
        rows = described(self.broker, "share-groups", self.group)
        return (rows[0]["start_offset"], rows[0]["lag"]) if rows else None

    def lag(self):
        """Unlike the start offset, which Kafka stores late, this is the same on both brokers."""
        return (self.progress() or (None, None))[1]

    def members(self):
        return described(self.broker, "share-groups", self.group, "--members")
