"""share-groups and groups. tests/interop compares their text with that of Kafka's scripts."""

import json

import pytest

from support.command import run_beck
from support.pipelines import start
from support.queues import Queue, described


def objects(outcome):
    return [json.loads(line) for line in outcome.lines]


def test_a_group_from_its_first_member_to_its_deletion(group_broker):
    queue = Queue(group_broker, "abc")
    group, topic = queue.group, queue.topic
    reset = ["share-groups", "reset-offsets", group, "--all-topics", "--to-earliest", "--execute"]
    with start(group_broker, *queue.command) as consumer:
        consumer.wait_until(lambda: queue.lag() == 0)
        [member] = queue.members()
        assert member["assignment"] == [{"topic": topic, "partition": 0}]
        assert "not empty" in group_broker.beck(*reset, code=1).stderr
        assert "not empty" in group_broker.beck("share-groups", "delete", group, code=1).stderr
        assert consumer.stop() == 0

    listed = {"group": group, "type": "Share", "protocol": "share"}
    assert listed in objects(group_broker.beck("groups", "--share", "--json"))
    assert listed not in objects(group_broker.beck("groups", "--consumer", "--json"))
    assert {"group": group, "state": "Empty"} in objects(
        group_broker.beck("share-groups", "--json")
    )
    assert group not in group_broker.beck("consumer-groups").lines

    moved = {"group": group, "topic": topic, "partition": 0, "offset": 0}
    assert objects(group_broker.beck(*reset, "--json")) == [moved]
    assert queue.consume("-n", 3).lines == ["a", "b", "c"]

    forget = ["share-groups", "delete-offsets", group, "--topic", topic, "--json"]
    assert objects(group_broker.beck(*forget)) == [{"group": group, "topic": topic, "error": None}]
    assert described(group_broker, "share-groups", group) == []
    group_broker.beck("share-groups", "delete", group)
    assert "does not exist" in group_broker.beck("share-groups", "describe", group, code=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        "share-groups describe",
        "share-groups describe g --members --state",
        "share-groups list --state Sleepy",
        "share-groups describe g --dry-run",
        "share-groups delete-offsets g",
        "share-groups reset-offsets g --topic t --to-earliest",
        "share-groups reset-offsets g --topic t --execute",
        "share-groups reset-offsets g h --topic t --to-latest --execute",
        "groups --share --consumer",
        "groups --group-type modern",
    ],
)
def test_wrong_usage(group_broker, line):
    refused = run_beck(*line.split(), "-b", group_broker.address, code=2)
    assert (refused.stdout, refused.stderr.count("\n")) == ("", 1)


def test_a_group_of_the_other_kind_is_named_and_left_alone(group_broker, group):
    queue = Queue(group_broker, ["a"])
    queue.consume("-n", 1)
    for action in "describe", "delete":
        refused = group_broker.beck("consumer-groups", action, queue.group, code=1)
        assert "is not a consumer group but a share group" in refused.stderr
    assert queue.group in group_broker.beck("share-groups").lines
    group_broker.beck("consume", queue.topic, "-g", group, "-e")
    refused = group_broker.beck("share-groups", "delete", group, code=1)
    assert "is not a share group but a consumer group" in refused.stderr
    reset = ["reset-offsets", "none", "--all-topics", "--to-earliest", "--execute"]
    assert "does not exist" in group_broker.beck("share-groups", *reset, code=1).stderr
