"""`beck topics` beside kafka-topics.sh."""

import re

import pytest

from support.comparing import ToolPair
from support.names import unique_name
from support.waiting import wait_until

OVERRIDES = [
    "cleanup.policy=compact,delete",
    "retention.ms = 86400000",
    "segment.bytes=1048576",
    "max.message.bytes=2000",
    "compression.type=lz4",
    "message.timestamp.type=LogAppendTime",
    "flush.messages=10",
]


@pytest.fixture(scope="module")
def topics(tools, broker):
    return ToolPair(tools, broker, "topics")


@pytest.fixture(scope="module")
def prefix(topics):
    """Of three topics: -a with overrides, -b with 12 partitions, and -c."""
    name = unique_name()
    configs = [word for setting in OVERRIDES for word in ("--config", setting)]
    topics.ours("--create", "--topic", f"{name}-a", *configs)
    topics.ours("--create", "--topic", f"{name}-b", "--partitions", 12)
    topics.ours("--create", "--topic", f"{name}-c", "--replica-assignment", "1, 1")
    # Looking for a group's coordinator makes the internal topic.
    topics.broker.beck("consumer-groups", "describe", unique_name(), code=1)
    return name


def shape_of(topics, name):
    """A topic's description without its name and id."""
    text = wait_until(lambda: topics.theirs("--describe", "--topic", name, "--if-exists").stdout)
    return re.sub(r"TopicId: \S+", "", text.replace(name, "NAME"))


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--partitions", "3", "--replication-factor", "1", "--if-not-exists"],
        ["--replica-assignment", "1,1,1", "--config", "retention.ms=-1", "--delete-config", "x"],
    ],
    ids=" ".join,
)
def test_create_makes_the_same_topic(topics, flags):
    mine, reference = unique_name(), unique_name()
    printed = topics.theirs("--create", "--topic", reference, *flags).stdout
    assert topics.ours("--create", "--topic", mine, *flags).stdout == printed.replace(
        reference, mine
    )
    assert shape_of(topics, mine) == shape_of(topics, reference)


def test_list(topics, prefix):
    assert "__consumer_offsets\n" in topics.same("--list")
    assert "__consumer_offsets" not in topics.same("--list", "--exclude-internal")
    assert topics.same("--list", "--topic", f"'{prefix}-a, {prefix}-[c]'").count(prefix) == 2
    assert topics.same("--list", "--topic", prefix) == "\n"


def test_describe_one(topics, prefix):
    assert topics.same("--describe", "--topic", f"{prefix}-a").count("=") >= len(OVERRIDES)
    by_name = topics.same("--describe", "--topic", f"{prefix}-b")
    topic_id = re.search(r"TopicId: (\S+)", by_name)[1]
    assert "Elr: N/A" in topics.same("--describe", f"--topic-id={topic_id}", "--topic", "other")
    assert topics.same("--describe", "--topic-id", "A" * 22, "--topic", f"{prefix}-b") == by_name


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--partition-size-limit-per-response", "5"],
        ["--partition-size-limit-per-response", "1", "--exclude-internal"],
        ["--topics-with-overrides"],
        ["--at-min-isr-partitions"],
        ["--under-replicated-partitions", "--under-min-isr-partitions", "--unavailable-partitions"],
    ],
    ids=" ".join,
)
def test_describe_several(topics, prefix, flags):
    topics.same_rows("--describe", "--topic", f"{prefix}.*|__consumer_offsets", *flags)


def test_alter_and_delete_by_pattern(topics):
    name = unique_name()
    topics.ours("create", f"{name}-1", f"{name}-2", f"{name}x")
    assert topics.ours("--alter", "--topic", f"{name}-.", "--partitions", 2).stdout == ""
    grow = ["--partitions", 3, "--replica-assignment", "1,1,1"]
    topics.ours("--alter", "--topic", f"{name}-2", *grow)
    described = topics.theirs("--describe", "--topic", f"{name}.*").stdout
    assert sorted(re.findall(r"PartitionCount: (\d+)", described)) == ["1", "2", "3"]
    assert topics.ours("--delete", "--topic", f"{name}-.").stdout == ""
    assert topics.same("--list", "--topic", f"{name}.*") == f"{name}x\n"


def test_if_exists_and_if_not_exists(topics, prefix):
    assert topics.same("--create", "--topic", f"{prefix}-a", "--if-not-exists") == ""
    for action in ["--delete"], ["--describe"], ["--alter", "--partitions", 2]:
        assert topics.same(*action, "--topic", unique_name(), "--if-exists") == ""
    assert topics.same("--describe", "--topic-id", "B" * 21 + "A", "--if-exists") == ""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--create --topic {}-a", "TOPIC_ALREADY_EXISTS"),
        ("--create --topic {}/x", "INVALID_TOPIC"),
        ("--create --topic {}-x --replication-factor 2", "INVALID_REPLICATION_FACTOR"),
        ("--create --topic {}-x --replica-assignment 7", "INVALID_REPLICA_ASSIGNMENT"),
        ("--create --topic {}-x --config no.such=1", "no.such"),
        ("--create --topic {}-x --config retention.ms=soon", "retention.ms"),
        ("--alter --topic {}-b --partitions 2", "INVALID_PARTITIONS"),
        ("--alter --topic {}-x --partitions 2", "does not exist"),
        ("--describe --topic {}-x", "does not exist"),
        ("--describe --topic-id BBBBBBBBBBBBBBBBBBBBBA", "no topic has the id"),
        ("--delete --topic {}-x", "does not exist"),
    ],
)
def test_failures(topics, prefix, words, cause):
    assert cause in topics.both_refuse(*words.format(prefix).split())


@pytest.mark.parametrize(
    "words",
    [
        "--list --describe",
        "--create",
        "--create --topic t --partitions 0",
        "--create --topic t --replica-assignment 1:1",
        "--create --topic t --replica-assignment 1:2,3",
        "--create --topic t --replica-assignment 1 --partitions 1",
        "--create --topic t --config novalue",
        "--create --topic t --if-exists",
        "--alter --topic t",
        "--alter --topic t --partitions 2 --config a=b",
        "--delete --topic t --exclude-internal",
        "--describe --if-exists",
        "--describe --topics-with-overrides --unavailable-partitions",
        "--list --topic (",
    ],
)
def test_wrong_usage(tools, kafka, words):
    ToolPair(tools, kafka, "topics").both_refuse(*words.split(), code=2)
