"""The tools for the newer groups beside Kafka's scripts, on both brokers."""

import pytest

from support.command import run_beck
from support.comparing import ToolPair, compare_formatter
from support.names import unique_name
from support.pipelines import create, start
from support.queues import Queue, described
from support.waiting import wait_until

VIEWS = [[], ["--members"], ["--state"]]


@pytest.fixture
def pair(tools, group_broker):
    return ToolPair(tools, group_broker, "share-groups")


def test_share_consume_prints_what_the_script_prints(tools, group_broker):
    flags = ["--max-messages", 2, "--timeout-ms", 30_000]
    for name in ("partition", "offset", "delivery", "epoch", "headers", "key"):
        flags += ["--formatter-property", f"print.{name}=true"]
    ours, theirs = Queue(group_broker, "ab"), Queue(group_broker, "ab")
    for verdict, count in ((["--release"], 1), ([], 2)):
        names = ["--topic", theirs.topic, "--group", theirs.group]
        expected = tools.on(group_broker, "kafka-console-share-consumer", *names, *flags, *verdict)
        assert f"Offset:1\tDelivery:{count}\t" in expected.stdout
        assert ours.consume(*flags, *verdict).stdout == expected.stdout


def test_describe_and_list(tools, pair, group_broker):
    queue = Queue(group_broker, "abc")
    untouched = unique_name("a-topic-with-a-long-name")
    create(group_broker, untouched, 2)

    def is_at_rest():
        lags = [row["lag"] for row in described(group_broker, "share-groups", queue.group)]
        # Kafka shows no lag in a partition until a record of it has been acknowledged.
        empty = [None, None] if group_broker.kind == "kafka" else [0, 0]
        return lags == [*empty, 0] and len(queue.members()[0]["assignment"]) == 3

    def compare():
        for view in VIEWS:
            for verbose in ([], ["--verbose"]):
                pair.same("--describe", "--group", queue.group, *view, *verbose)

    with start(group_broker, *queue.command, untouched) as member:
        member.wait_until(is_at_rest)
        compare()
        assert member.stop() == 0
    queue.add("de")
    compare()
    assert queue.group in pair.same_rows("--list")
    pair.same_rows("--list", "--state")
    pair.same_rows("--list", "--state", "empty,dead")
    pair.both_refuse("--describe", "--group", "absent")

    for protocol in ("classic", "consumer"):
        flags = ["-g", unique_name(protocol), "-X", f"group.protocol={protocol}"]
        group_broker.beck("consume", queue.topic, "-e", *flags)
    groups = ToolPair(tools, group_broker, "groups")
    for choice in ([], ["--share"], ["--consumer"], ["--group-type", "classic"]):
        assert len(groups.same_rows("--list", *choice)) > 1
    groups.same_rows("--list", "--streams")
    groups.same_rows("--list", "--group-type", "consumer", "--protocol", "consumer")


def test_reset_and_delete(pair, group_broker):
    queue = Queue(group_broker, "abc")
    named = ["--group", queue.group]
    reset = ["--reset-offsets", *named, "--topic", queue.topic]
    for target in (["--to-latest"], ["--to-datetime", "2020-01-01T00:00:00.000"]):
        pair.same(*reset, *target, "--dry-run")
    pair.same(*reset, "--to-latest", "--execute")
    assert queue.progress() == (3, 0)
    pair.same("--reset-offsets", *named, "--all-topics", "--to-earliest", "--execute")
    assert queue.progress() == (0, 3)

    def outputs(*arguments):
        for side in (pair.theirs, pair.ours):
            pair.ours(*reset, "--to-earliest", "--execute")
            yield side(*arguments, code=None).stdout

    theirs, ours = outputs("--delete-offsets", *named, "--topic", queue.topic, "--topic", "absent")
    assert ours == theirs
    assert "no offset information" in pair.same("--describe", *named)
    theirs, ours = outputs("--delete", *named)
    assert ours == theirs
    pair.both_refuse("--delete", *named)


def test_a_group_of_the_consumer_protocol_and_its_settings(tools, group_broker):
    queue = Queue(group_broker, "abc")
    configs = ToolPair(tools, group_broker, "configs")
    change = ["--add-config", "consumer.session.timeout.ms=50000"]
    configs.same("--alter", "--group", queue.group, *change)
    assert "consumer.session.timeout.ms=50000" in configs.same("--describe", "--group", queue.group)
    configs.same_rows("--describe", "--group", queue.group, "--all")

    groups = ToolPair(tools, group_broker, "consumer-groups")
    flags = ["-g", queue.group, "--from-beginning", "-X", "group.protocol=consumer"]
    with start(group_broker, "consume", queue.topic, *flags, "-X", "auto.commit.interval.ms=10"):
        wait_until(
            lambda: (
                [row["lag"] for row in described(group_broker, "consumer-groups", queue.group)]
                == [0]
            )
        )
        for view in VIEWS:
            assert queue.group in groups.same(
                "--describe", "--group", queue.group, *view, "--verbose"
            )


def test_dump_log_and_the_formatters_decode_the_state_of_share_groups(
    tools, group_broker, tmp_path
):
    queue = Queue(group_broker, "abc")
    queue.consume("-n", 2, "--release")
    queue.consume("-n", 1)
    group_broker.beck("share-groups", "delete", queue.group)
    text = ""
    for log in group_broker.data_dir.glob("__share_group_state-*/*.log"):
        copy = tmp_path / log.name
        copy.write_bytes(log.read_bytes())
        flags = ["--files", copy, "--share-group-state-decoder"]
        expected = tools.run("kafka-dump-log", *flags).stdout
        assert run_beck("dump-log", *flags).stdout == expected
        text += "".join(line for line in expected.splitlines() if queue.group in line)
    assert all(part in text for part in ('"stateEpoch"', '"deliveryCount":1', "<DELETE>"))
    for name, topic in [
        ("ShareGroupMessageFormatter", "__consumer_offsets"),
        ("group.share.ShareGroupStateMessageFormatter", "__share_group_state"),
    ]:
        assert queue.group in compare_formatter(tools, group_broker, name, topic)
