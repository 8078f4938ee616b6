"""Retention and compaction that have become stricter wait for one check interval."""

import time

import pytest

from support.stopped_broker import COUNT, FOR_EVER, SMALL_SEGMENTS, fill, served
from support.waiting import wait_until

INTERVAL = "log.retention.check.interval.ms"
PROMPT_CLEANER = {"log.cleaner.backoff.ms": 10}
# The topic's first settings, and a change that removes records.
CHANGES = {
    "retention.ms": ([FOR_EVER], "retention.ms=1"),
    "retention.bytes": ([FOR_EVER], "retention.bytes=1"),
    "compact": ([FOR_EVER], "cleanup.policy=compact"),
    "delete": (
        ["--config=cleanup.policy=compact", "--config=min.cleanable.dirty.ratio=1"],
        "cleanup.policy=delete",
    ),
}


def filled(node, *flags):
    node.beck("topics", "create", "orders", *SMALL_SEGMENTS, *flags)
    fill(node, "orders")
    return node


def wait_for_the_cleaner(node, name):
    """Until it has compacted a new topic, and so has had its turn at `orders` too."""
    node.beck("topics", "create", name, *SMALL_SEGMENTS, "--config=cleanup.policy=compact")
    fill(node, name)
    wait_until(lambda: len(node.beck("consume", name, "-e").lines) < COUNT, "a compaction")


@pytest.mark.parametrize("kind", CHANGES)
def test_a_mistake_can_be_taken_back_even_after_a_restart(start_beck, kind):
    flags, change = CHANGES[kind]
    node = filled(start_beck(PROMPT_CLEANER), *flags)
    node.beck("configs", "alter", "orders", "--add-config", change)
    # This applies retention too.
    node.beck("delete-records", "orders", "--before-offset", 1, code=int(kind == "compact"))
    wait_for_the_cleaner(node, "first")
    node.stop()
    node.start().beck("delete-records", "orders", "--before-offset", 1, code=None)
    wait_for_the_cleaner(node, "second")
    assert served(node) == list(range(int(kind != "compact"), COUNT))


@pytest.mark.parametrize("kind", CHANGES)
def test_the_change_acts_after_a_whole_interval(start_beck, kind):
    flags, change = CHANGES[kind]
    node = filled(start_beck(PROMPT_CLEANER | {INTERVAL: 1000}), *flags)
    start = time.monotonic()
    node.beck("configs", "alter", "orders", "--add-config", change)
    wait_until(lambda: len(served(node)) < COUNT, "records to go")
    assert time.monotonic() - start >= 1


def test_a_lowered_default_of_the_broker_waits_too(start_beck):
    node = filled(start_beck({"log.retention.ms": -1}))
    node.beck("configs", "alter", "--broker-defaults", "--add-config", "log.retention.ms=1")
    node.beck("delete-records", "orders", "--before-offset", 1)
    assert served(node) == list(range(1, COUNT))
