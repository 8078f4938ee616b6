"""consume with group.protocol=consumer. tests/interop runs these again on Kafka."""

import signal

import pytest

from support.pipelines import create, start, write
from support.queues import configure, described
from support.waiting import wait_until

MODERN = ["-X", "group.protocol=consumer"]


def fill(broker, topic, partitions, label="a"):
    values = [f"{label}{i}" for i in range(partitions)]
    write(broker, topic, [{"partition": i, "value": value} for i, value in enumerate(values)])
    return values


def shares(broker, group):
    members = described(broker, "consumer-groups", group, "--members")
    return sorted(len(member["assignment"]) for member in members)


def test_each_run_to_the_end_goes_on_from_the_last(group_broker, topic, group):
    create(group_broker, topic, 3)
    # A run that soon follows another has no partitions until the broker next assigns.
    for label in "abc":
        values = fill(group_broker, topic, 3, label)
        assert (
            sorted(group_broker.beck("consume", topic, "-g", group, "-e", *MODERN).lines) == values
        )
    [state] = described(group_broker, "consumer-groups", group, "--state")
    assert (state["state"], state["assignor"]) == ("Empty", "uniform")


def test_a_run_to_the_end_waits_for_partitions_that_another_member_has(group_broker, topic, group):
    create(group_broker, topic, 2)
    member = ["consume", topic, "-g", group, *MODERN]
    with start(group_broker, *member, "-X", "enable.auto.commit=false") as idle:
        idle.wait_until(lambda: shares(group_broker, group) == [2])
        fill(group_broker, topic, 2)
        assert group_broker.beck(*member, "-e").lines in (["a0"], ["a1"])


def test_members_hand_over_partitions_without_repeating_a_record(group_broker, topic, group):
    create(group_broker, topic, 4)
    member = ["consume", topic, "-g", group, "--from-beginning", *MODERN]
    member += ["-X", "group.remote.assignor=range"]
    values = fill(group_broker, topic, 4)
    with start(group_broker, *member) as first:
        first.wait_until(lambda: len(first.lines) == 4)
        with start(group_broker, *member) as second:
            wait_until(lambda: shares(group_broker, group) == [2, 2])
            [state] = described(group_broker, "consumer-groups", group, "--state")
            assert state["assignor"] == "range"
            values += fill(group_broker, topic, 4, "b")
            wait_until(lambda: (len(first.lines), len(second.lines)) == (6, 2))
            assert first.stop() == 0
            group_broker.beck("topics", "alter", topic, "--partitions", 5)
            wait_until(lambda: shares(group_broker, group) == [5])
            values += fill(group_broker, topic, 5, "c")
            second.wait_until(lambda: len(second.lines) >= 7)
            assert second.stop() == 0
            assert sorted(first.lines + second.lines) == values


def test_a_pattern_follows_new_topics(group_broker, topic, group):
    flags = ["-g", group, "--from-beginning", "-X", "metadata.max.age.ms=100", *MODERN]
    with start(group_broker, "consume", "--include", f"{topic}-.*", *flags) as member:
        member.wait_until(lambda: shares(group_broker, group) == [0])
        for count, name in enumerate("ab", 1):
            group_broker.beck("produce", f"{topic}-{name}", stdin=name)
            member.wait_until(lambda count=count: len(member.lines) == count)
        assert (member.stop(), member.lines) == (0, ["a", "b"])


def test_a_static_member_keeps_its_place_and_its_double_is_refused(group_broker, topic, group):
    create(group_broker, topic, 2)
    member = ["consume", topic, "-g", group, "-X", "group.instance.id=one", *MODERN]
    values = fill(group_broker, topic, 2)
    assert sorted(group_broker.beck(*member, "-e").lines) == values
    assert shares(group_broker, group) == [2]
    with start(group_broker, *member) as returned:
        values = fill(group_broker, topic, 2, "b")
        returned.wait_until(lambda: sorted(returned.lines) == values)
        assert "UNRELEASED_INSTANCE_ID" in group_broker.beck(*member, code=1).stderr
        assert returned.stop() == 0


def test_a_member_that_was_dropped_joins_again(group_broker, topic, group):
    create(group_broker, topic)
    configure(group_broker, group, {"consumer.session.timeout.ms": 2000})
    with start(group_broker, "consume", topic, "-g", group, "--from-beginning", *MODERN) as member:
        member.wait_until(lambda: shares(group_broker, group) == [1])
        member.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: shares(group_broker, group) == [])
        fill(group_broker, topic, 1)
        member.process.send_signal(signal.SIGCONT)
        member.wait_until(lambda: "a0" in member.lines and shares(group_broker, group) == [1])
        assert member.stop() == 0


def test_a_worker_commits_up_to_the_record_that_fails(group_broker, topic, group):
    group_broker.beck("produce", topic, stdin="0\n0\n3\n0\n")
    worker = ["consume", topic, "-g", group, "-e", *MODERN]
    group_broker.beck(*worker, "--exec", 'exit "$(cat)"', code=1)
    assert group_broker.beck(*worker).lines == ["3", "0"]


@pytest.mark.parametrize(
    ("setting", "code", "named"),
    [
        ("group.remote.assignor=fair", 1, "UNSUPPORTED_ASSIGNOR"),
        ("session.timeout.ms=10000", 2, "consumer.session.timeout.ms"),
        ("partition.assignment.strategy=range", 2, "group.remote.assignor"),
    ],
)
def test_a_setting_that_cannot_be_used(group_broker, topic, group, setting, code, named):
    flags = ["-g", group, *MODERN, "-X", setting]
    assert named in group_broker.beck("consume", topic, *flags, code=code).stderr


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_topic_that_is_made_anew_is_read_from_its_start(group_broker, topic, group, protocol):
    create(group_broker, topic)
    group_broker.beck("produce", topic, stdin="old\n")
    flags = ["-g", group, "--from-beginning", "-X", f"group.protocol={protocol}"]
    with start(group_broker, "consume", topic, *flags, "-X", "fetch.max.wait.ms=1") as member:
        member.wait_until(lambda: "old" in member.stdout)
        # It misses the moment at which the topic is gone, and the one at which it is shorter.
        member.process.send_signal(signal.SIGSTOP)
        group_broker.beck("topics", "delete", topic)
        create(group_broker, topic)
        group_broker.beck("produce", topic, stdin="first\nsecond\n")
        member.process.send_signal(signal.SIGCONT)
        member.wait_until(lambda: "second" in member.stdout)
        assert member.stdout.split()[:3] == ["old", "first", "second"]
