"""`beck consumer-groups` beside kafka-consumer-groups.sh."""

import contextlib
import time
from datetime import datetime, timedelta, timezone

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from support.command import run_beck
from support.comparing import ToolPair
from support.names import unique_name
from support.waiting import wait_until

START = int(time.time() - 3600)
VIEWS = [[], ["--offsets", "--verbose"], ["--members"], ["--members", "--verbose"]]
VIEWS += [["--state"], ["--state", "--verbose"]]


@pytest.fixture(scope="module")
def groups(tools, private_broker):
    return ToolPair(tools, private_broker, "consumer-groups")


def fill_topic(broker):
    """Three partitions of ten records, a minute apart from START."""
    name = unique_name("a-topic-of-some-length")
    broker.beck("topics", "create", name, "--partitions", 3)
    producer = Producer({"bootstrap.servers": broker.address})
    for i in range(30):
        producer.produce(name, b"v", partition=i % 3, timestamp=(START + i // 3 * 60) * 1000)
    assert producer.flush(60) == 0
    return name


@pytest.fixture(scope="module")
def topic(private_broker):
    return fill_topic(private_broker)


def consumer(broker, group, **settings):
    common = {"bootstrap.servers": broker.address, "group.id": group, "enable.auto.commit": False}
    named = {key.replace("_", "."): value for key, value in settings.items()}
    return contextlib.closing(Consumer(common | named))


def new_group(broker, topic, name=None):
    """One without members, which is at 4 in partition 0 and at 7 in partition 1."""
    name = name or unique_name("g")
    offsets = [TopicPartition(topic, 0, 4, leader_epoch=0), TopicPartition(topic, 1, 7)]
    with consumer(broker, name) as client:
        client.commit(offsets=offsets, asynchronous=False)
    return name


def committed(broker, group, topic):
    with consumer(broker, group) as client:
        found = client.committed([TopicPartition(topic, index) for index in range(3)], 60)
    return [each.offset if each.offset >= 0 else None for each in found]


@contextlib.contextmanager
def members(broker, group, topic, *all_settings):
    """Consumers that join one by one, and have shared the topic evenly when the block begins."""

    def state():
        return broker.beck("consumer-groups", "describe", group, "--state", code=None).stdout

    with contextlib.ExitStack() as stack:
        clients = []

        def has_settled():
            for client in clients:
                client.poll(0.01)
            counts = [len(client.assignment()) for client in clients]
            is_even = sum(counts) == 3 and max(counts) - min(counts) <= 1
            return is_even and state().split()[-2:] == ["Stable", str(len(clients))]

        for settings in all_settings:
            clients.append(stack.enter_context(consumer(broker, group, **settings)))
            clients[-1].subscribe([topic])
            wait_until(has_settled, "the group to settle")
        yield
    # A static member does not leave: its session has to run out.
    wait_until(lambda: "Empty" in state(), "the group to empty")


CLASSIC = {"heartbeat_interval_ms": 100, "session_timeout_ms": 6000}
MODERN = {"group_protocol": "consumer"}


def test_describe_a_group_without_members(groups, topic):
    group = new_group(groups.broker, topic, unique_name("größe 😀 with a long name"))
    for view in VIEWS:
        assert "GROUP" in groups.same("--describe", "--group", group, "--timeout", 30000, *view)


def test_describe_a_classic_group(groups, topic):
    group = new_group(groups.broker, topic)
    static = CLASSIC | {"group_instance_id": "the-static-member-number-1", "client_id": "c" * 20}
    with members(groups.broker, group, topic, CLASSIC, static, CLASSIC, CLASSIC):
        for view in VIEWS:
            assert len(groups.same_rows("--describe", "--group", group, *view)) >= 3
        assert group in "".join(groups.same_rows("--list", "--state", "stable"))


def test_describe_groups_of_the_consumer_protocol(tools, private_kafka):
    groups = ToolPair(tools, private_kafka, "consumer-groups")
    topic = fill_topic(private_kafka)
    for protocols, column in ([MODERN, MODERN], "TARGET-EPOCH"), ([CLASSIC, MODERN], "UPGRADED"):
        group = new_group(private_kafka, topic)
        with members(private_kafka, group, topic, *protocols):
            shown = [groups.same_rows("--describe", "--group", group, *view) for view in VIEWS]
            assert column in shown[3][1]
            assert group in "".join(groups.same_rows("--list", "--type", "consumer"))


@pytest.mark.parametrize(
    "words",
    [
        "--list",
        "--list --state",
        "--list --type",
        "--list --state --type",
        "--list --state=EMPTY,stable --type Classic,consumer",
        "--describe --all-groups",
        "--describe --all-groups --state",
        "--reset-offsets --all-groups --all-topics --to-earliest --dry-run",
        "--reset-offsets --all-groups --all-topics --shift-by 1 --dry-run --export",
    ],
)
def test_all_groups(groups, topic, words):
    names = [new_group(groups.broker, topic) for _ in range(2)]
    printed = "".join(groups.same_rows(*words.split()))
    assert all(name in printed for name in names)


def test_a_list_that_matches_nothing_is_a_header(groups):
    assert groups.same("--list", "--state", "Dead").split() == ["GROUP", "STATE"]


def iso_time(seconds, hours=0):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(hours=hours)))
    return moment.isoformat(timespec="milliseconds")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--topic {topic} --to-earliest", [0, 0, 0]),
        ("--topic {topic}:0,2 --to-latest", [10, 7, 10]),
        ("--topic {topic} --to-current", [4, 7, 10]),
        ("--topic {topic}:0 --topic {topic}:2 --to-offset 6", [6, 7, 6]),
        ("--all-topics --to-offset 99", [10, 10, None]),
        ("--all-topics --shift-by -5", [0, 2, None]),
        ("--all-topics --shift-by 4", [8, 10, None]),
        ("--topic {topic} --to-datetime {utc}", [3, 3, 3]),
        ("--topic {topic} --to-datetime {zoned}", [3, 3, 3]),
        ("--topic {topic} --by-duration P1DT1H", [0, 0, 0]),
    ],
)
def test_reset_offsets(groups, topic, words, expected):
    group = new_group(groups.broker, topic)
    times = {"utc": iso_time(START + 150)[:-6], "zoned": iso_time(START + 180, hours=-5)}
    flags = ["--reset-offsets", "--group", group, *words.format(topic=topic, **times).split()]
    groups.same_rows(*flags, "--export")
    planned = groups.same_rows(*flags, "--dry-run")
    assert committed(groups.broker, group, topic) == [4, 7, None]
    assert groups.ours(*flags, "--execute").lines == planned
    assert committed(groups.broker, group, topic) == expected


def test_a_time_after_the_last_record_resets_to_the_end(groups, topic):
    flags = ["--reset-offsets", "--group", unique_name(), "--topic", f"{topic}:1"]
    flags += ["--by-duration", "PT1S"]
    ours = groups.ours(*flags)
    # The script puts its warning before the table, on standard output.
    assert groups.theirs(*flags).stdout.endswith("latest known offset.\n" + ours.stdout)
    assert "no record that late" in ours.stderr


@pytest.mark.parametrize("names", [["one"], ["plain", 'with "quotes", and more', "ü" * 30]])
def test_each_reads_the_file_that_the_other_exports(groups, topic, tmp_path, names):
    names = [new_group(groups.broker, topic, unique_name(name)) for name in names]
    chosen = ["--reset-offsets", *(word for name in names for word in ("--group", name))]
    export = [*chosen, "--all-topics", "--shift-by", 1, "--export"]
    file = tmp_path / "offsets.csv"
    for writer, reader, expected in (
        (groups.ours, groups.theirs, 5),
        (groups.theirs, groups.ours, 6),
    ):
        groups.same_rows(*export)
        file.write_bytes(writer(*export).out)
        groups.same_rows(*chosen, "--from-file", file)
        reader(*chosen, "--from-file", file, "--execute")
        for name in names:
            assert committed(groups.broker, name, topic) == [expected, expected + 3, None]


def test_delete_offsets(groups, topic):
    mine, reference = (new_group(groups.broker, topic) for _ in range(2))
    for scope, left in (f"{topic}:1", [4, None, None]), (topic, [None] * 3):
        printed = groups.theirs("--delete-offsets", "--group", reference, "--topic", scope).stdout
        ours = groups.ours("--delete-offsets", "--group", mine, "--topic", scope)
        assert ours.stdout == printed.replace(reference, mine)
        assert committed(groups.broker, mine, topic) == left


def test_delete(groups, topic):
    group = new_group(groups.broker, topic)
    printed = groups.theirs("--delete", "--group", group).stdout
    new_group(groups.broker, topic, group)
    assert groups.ours("--delete", "--group", group).stdout == printed
    assert committed(groups.broker, group, topic) == [None] * 3

    partly = ["--delete", "--group", new_group(groups.broker, topic, group), "--group", "missing"]
    printed = groups.theirs(*partly).stdout
    new_group(groups.broker, topic, group)
    ours = groups.ours(*partly, code=1)
    assert group in ours.stdout and printed.endswith(ours.stdout)


def test_a_group_with_members_is_left_alone(groups, topic):
    group = new_group(groups.broker, topic)
    with members(groups.broker, group, topic, CLASSIC):
        assert "NON_EMPTY_GROUP" in groups.both_refuse("--delete", "--group", group)
        reset = ["--reset-offsets", "--group", group, "--all-topics", "--to-earliest", "--execute"]
        assert "Stable" in groups.both_refuse(*reset)
        refused = groups.ours("--delete-offsets", "--group", group, "--topic", topic, code=1)
        assert refused.stdout.count("Error: GROUP_SUBSCRIBED_TO_TOPIC") == 3
    assert committed(groups.broker, group, topic) == [4, 7, None]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--describe --group missing", "'missing' does not exist"),
        ("--delete --group missing", "'missing' does not exist"),
        ("--delete-offsets --group missing --topic {}", "GROUP_ID_NOT_FOUND"),
        ("--reset-offsets --group missing --topic missing --to-latest", "does not exist"),
        ("--reset-offsets --group missing --topic {}:3 --to-latest", "has no partition 3"),
        ("--reset-offsets --group missing --topic {} --shift-by 1", "has committed none"),
    ],
)
def test_failures(groups, topic, words, cause):
    assert cause in groups.both_refuse(*words.format(topic).split())


def test_delete_all_groups(groups, topic):
    names = [new_group(groups.broker, topic) for _ in range(2)]
    deleted = groups.ours("--delete", "--all-groups").stdout
    assert all(f"'{name}'" in deleted for name in names)
    assert groups.same("--list") == ""


@pytest.mark.parametrize(
    "regex",
    ["orders.*", "[a", "(a", "*a", "a**", "a\\", "\\q", "[z-a]", "a{2,1}", "(?!a)b"],
)
def test_validate_regex(tools, regex):
    printed = tools.run("kafka-consumer-groups", "--validate-regex", regex).stdout
    code = 0 if printed.endswith("is valid.\n") else 1
    assert run_beck("consumer-groups", "--validate-regex", regex, code=code).stdout == printed


@pytest.mark.parametrize(
    "words",
    [
        "--describe",
        "--describe --group g --all-groups",
        "--describe --group g --members --state",
        "--describe --group g --state stable",
        "--describe --group g --type",
        "--list --group g",
        "--list --members",
        "--list --state sleepy",
        "--list --type share",
        "--delete --group g --topic t",
        "--delete-offsets --group g",
        "--reset-offsets --group g --to-latest",
        "--reset-offsets --group g --all-topics",
        "--reset-offsets --group g --all-topics --to-latest --to-earliest",
        "--reset-offsets --group g --all-topics --to-latest --dry-run --execute",
        "--reset-offsets --group g --topic t:x --to-latest",
        "--reset-offsets --group g --all-topics --to-datetime 2025-13-01T00:00:00.000",
        "--reset-offsets --group g --all-topics --by-duration P1M",
    ],
)
def test_wrong_usage(tools, kafka, words):
    ToolPair(tools, kafka, "consumer-groups").both_refuse(*words.split(), code=2)
