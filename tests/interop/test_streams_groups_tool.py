"""streams-groups beside Kafka's script, on both brokers."""

import contextlib
import json

import pytest

from support.command import BECK
from support.comparing import ToolPair
from support.destruction import Case, check_dry_run_refusal_and_consent
from support.groups import configure_group
from support.names import unique_name
from support.streams_groups import (
    StreamThread,
    counting,
    create_sources,
    internal,
    settle,
    subtopology,
    topology,
)
from support.terminal import shown_on_terminal
from support.waiting import wait_until
from support.wire import Wire, make_batch

VIEWS = [
    [*view, *more] for view in ([], ["--members"], ["--state"]) for more in ([], ["--verbose"])
]


@pytest.fixture
def pair(tools, group_broker):
    return ToolPair(tools, group_broker, "streams-groups")


@pytest.fixture
def wire(group_broker):
    with contextlib.closing(Wire(group_broker)) as connection:
        yield connection


class Application:
    """Two processes that have read 2 of the 5 records in partition 0, and nothing in the other."""

    def __init__(self, wire):
        self.wire, self.group, self.topic = wire, unique_name("app"), unique_name()
        self.internal = {f"{self.group}-words-repartition", f"{self.group}-counts-changelog"}
        self.named = ["--group", self.group]
        configure_group(wire, self.group, streams_num_standby_replicas=1)
        create_sources(wire, self.group, **{self.topic: 2})
        for partition in (0, 1):
            wire.produce(self.topic, make_batch([b"v"] * 5), partition)
        shape = counting(self.group, self.topic)
        self.threads = [StreamThread(wire, self.group, name, shape) for name in "ab"]
        settle(*self.threads)
        for name in self.internal:
            wire.await_partitions(name, 2)
        assert self.threads[0].commit(self.topic, 0, 2) == 0

    def stop(self):
        assert [thread.beat(memberEpoch=-1) for thread in self.threads] == [0, 0]
        return self

    def offsets(self):
        topics = self.wire.ask("OffsetFetch", 7, groupId=self.group, topics=None)["topics"]
        return [each["committedOffset"] for topic in topics for each in topic["partitions"]]

    def await_internal_topics(self, expected):
        def existing():
            topics = self.wire.ask("Metadata", topics=None)["topics"]
            return self.internal & {topic["name"] for topic in topics}

        wait_until(lambda: existing() == expected, "the deletion of topics")

    def anonymous(self, outcome):
        return outcome.stdout.replace(self.group, "GROUP").replace(self.topic, "TOPIC")


def test_describe_and_list(tools, pair, wire):
    app = Application(wire)
    for view in VIEWS:
        settle(*app.threads)  # Or their sessions could end on a slow machine.
        assert len(pair.same_rows("--describe", *app.named, *view)) >= 2
    assert app.group in pair.same_rows("--list")
    pair.same_rows("--list", "--state")
    pair.same_rows("--list", "--state", "stable,Assigning")
    assert len(ToolPair(tools, pair.broker, "groups").same_rows("--list", "--streams")) > 1
    pair.both_refuse("--describe", "--group", "absent")
    settle(*app.threads)
    reset = ["--reset-offsets", *app.named, "--all-input-topics", "--to-latest", "--execute"]
    pair.both_refuse(*reset)
    pair.both_refuse("--delete", *app.named)

    refused = pair.broker.beck("consumer-groups", "describe", app.group, code=1)
    assert "but a streams group; see 'beck streams-groups'" in refused.stderr

    rows = [json.loads(line) for line in pair.ours("describe", app.group, "--json").lines]
    assert [row["lag"] for row in rows if row["topic"] == app.topic] == [3, 5]

    members = [json.loads(x) for x in pair.ours("describe", app.group, "--members", "--json").lines]
    assert [member["process"] for member in members] == ["p-a", "p-b"]
    for member in members:
        assert sorted(task["role"] for task in member["tasks"]) == ["active", "active", "standby"]

    app.stop()
    (row,) = map(json.loads, pair.ours("describe", app.group, "--json").lines)
    assert (row["lag"], row["member"]) == (3, None)
    notice = f"\nError: Streams group '{app.group}' has no active members.\n"
    for view in VIEWS:
        expected = pair.theirs("--describe", *app.named, *view).stdout.replace(notice, "")
        assert pair.ours("--describe", *app.named, *view).stdout == expected


def test_consumer_groups_waits_for_an_applications_lag(pair, wire):
    app = Application(wire)
    waited = pair.broker.beck("consumer-groups", "wait", app.group, "--max-lag", 8, "--json")
    assert json.loads(waited.stdout) == {"group": app.group, "lag": 8}


def test_reset_and_delete(pair, wire, tmp_path):
    apps = theirs, ours = Application(wire).stop(), Application(wire).stop()
    reset = ["--reset-offsets", *ours.named]
    for target in (
        ["--to-earliest"],
        ["--shift-by", "-1"],
        ["--to-datetime", "2020-01-01T00:00:00.000"],
    ):
        pair.same(*reset, "--all-input-topics", *target, "--dry-run")
    one = ["--input-topic", f"{ours.topic}:0"]
    (plan := tmp_path / "plan.csv").write_text(
        pair.same(*reset, *one, "--to-offset", 4, "--dry-run", "--export").strip()
    )
    pair.same(*reset, "--from-file", plan, "--dry-run")
    pair.both_refuse(*reset, "--input-topic", ours.topic, "--to-latest", "--dry-run")
    assert ours.offsets() == [2]

    def both(arguments):
        """Each tool changes its own application."""
        expected = theirs.anonymous(pair.theirs(*theirs.named, *arguments(theirs)))
        assert ours.anonymous(pair.ours(*ours.named, *arguments(ours))) == expected

    latest = ["--reset-offsets", "--all-input-topics", "--to-latest", "--execute"]
    foreign = [*ours.named, *latest, "--delete-internal-topic", ours.topic]
    assert "not an internal topic" in wire.broker.beck("streams-groups", *foreign, code=1).stderr
    assert ours.offsets() == [2]
    both(lambda app: [*latest, "--delete-internal-topic", min(app.internal)])
    for app in apps:
        assert app.offsets() == [5]
        app.await_internal_topics({max(app.internal)})
        wire.create_topic(min(app.internal), 2)
    both(lambda app: ["--delete-offsets", "--all-input-topics"])
    assert ours.offsets() == []
    both(lambda app: ["--delete-offsets", "--input-topic", app.topic])
    both(lambda app: ["--delete", "--delete-all-internal-topics"])
    for app in apps:
        app.await_internal_topics(set())
    pair.both_refuse("--delete", *ours.named)


@pytest.mark.parametrize(
    "action", ["delete", "reset-offsets --all-input-topics --to-latest --execute"]
)
def test_only_consent_deletes_internal_topics(wire, action):
    app = Application(wire).stop()

    def is_intact():
        return app.offsets() == [2] and app.internal <= set(wire.broker.beck("topics").lines)

    command = ["streams-groups", *action.split(), app.group, "--delete-all-internal-topics"]
    words = f"topic '{max(app.internal)}' (2 partitions, 0 records)"
    check_dry_run_refusal_and_consent(wire.broker, Case(command, words, is_intact))
    app.await_internal_topics(set())


def test_only_topics_named_after_the_application_are_deleted(pair, wire, group, topic):
    own, foreign = f"{group}-a-changelog", f"{topic}-changelog"
    create_sources(wire, group, **{topic: 1})
    stores = [internal(name) for name in (own, foreign, topic)]
    thread = StreamThread(wire, group, "a", topology(subtopology([topic], stores=stores)))
    settle(thread)
    thread.beat(memberEpoch=-1)
    deleted = pair.ours("delete", group, "--delete-all-internal-topics")
    assert f"kept '{foreign}'" in deleted.stderr
    assert {own, foreign, topic} & set(pair.broker.beck("topics").lines) == {foreign, topic}


def test_every_view_fits_a_terminal(group_beck):
    with contextlib.closing(Wire(group_beck)) as wire:
        group = Application(wire).group
        command = [BECK, "streams-groups", "describe", group, "-b", group_beck.address]
        for view in VIEWS:
            for columns in 80, 160:
                shown = shown_on_terminal([*command, *view], columns)
                assert group in shown and max(map(len, shown.splitlines())) <= columns
