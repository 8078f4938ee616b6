"""streams-groups. tests/interop has the members that make such a group, and Kafka's script."""

import pytest

from support.command import run_beck
from support.queues import Queue


@pytest.mark.parametrize(
    "line",
    [
        "describe",
        "describe g --members --state",
        "list --state Sleepy",
        "list --group g",
        "describe g --dry-run",
        "delete g --input-topic t",
        "delete g --delete-internal-topic t",
        "describe g --delete-all-internal-topics",
        "delete-offsets g",
        "delete-offsets g h --all-input-topics",
        "delete-offsets g --input-topic t:x",
        "reset-offsets g --input-topic t --to-earliest",
        "reset-offsets g --input-topic t --execute",
        "reset-offsets g --to-latest --execute",
        "reset-offsets g --all-input-topics --to-latest --delete-all-internal-topics",
    ],
)
def test_wrong_usage(group_broker, line):
    refused = run_beck("streams-groups", *line.split(), "-b", group_broker.address, code=2)
    assert (refused.stdout, refused.stderr.count("\n")) == ("", 1)


def test_a_group_of_another_kind_is_named_and_left_alone(group_broker, group):
    queue = Queue(group_broker, ["a"])
    queue.consume("-n", 1)
    group_broker.beck("consume", queue.topic, "-g", group, "-e")
    for action in "describe", "delete":
        for name, kind in (group, "consumer"), (queue.group, "share"):
            refused = group_broker.beck("streams-groups", action, name, code=1)
            assert f"is not a streams group but a {kind} group" in refused.stderr
            assert name in group_broker.beck(f"{kind}-groups").lines
        refused = group_broker.beck("streams-groups", action, "absent", code=1)
        assert "streams group 'absent' does not exist" in refused.stderr
    assert group_broker.beck("streams-groups").lines == []
