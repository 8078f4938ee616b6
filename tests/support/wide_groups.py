"""Groups with more offsets than one batch holds. For a suite that has a `broker` fixture."""

import pytest

from support.names import unique_name
from support.pipelines import create
from support.queues import described

# Each offset's record holds the group's name, so a long one makes a group wide with few logs.
PARTITIONS = 100


class WideGroupTests:
    @pytest.fixture(autouse=True)
    def a_wide_topic(self, broker):
        self.topic, self.group = unique_name("t" * 200), unique_name("g" * 20_000)
        create(broker, self.topic, PARTITIONS)
        self.reset = [
            "reset-offsets",
            self.group,
            "--topic",
            self.topic,
            "--to-latest",
            "--execute",
        ]
        yield
        broker.beck("topics", "delete", self.topic)

    def test_offsets_are_reset_and_deleted(self, broker):
        broker.beck("consumer-groups", *self.reset)
        assert len(described(broker, "consumer-groups", self.group)) == PARTITIONS
        broker.beck("consumer-groups", "delete-offsets", self.group, "--topic", self.topic)
        assert described(broker, "consumer-groups", self.group) == []

    def test_the_group_is_deleted(self, broker):
        broker.beck("consumer-groups", *self.reset)
        broker.beck("consumer-groups", "delete", self.group)
        assert self.group not in broker.beck("consumer-groups").lines

    def test_a_share_group_is_reset_and_deleted(self, broker):
        broker.beck("share-groups", *self.reset)
        assert len(described(broker, "share-groups", self.group)) == PARTITIONS
        broker.beck("share-groups", "delete-offsets", self.group, "--topic", self.topic)
        broker.beck("share-groups", *self.reset)
        broker.beck("share-groups", "delete", self.group)
