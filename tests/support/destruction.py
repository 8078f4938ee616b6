"""What every command that destroys has in common, for a suite that has a `broker` fixture."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from support.command import BECK
from support.names import unique_name
from support.pipelines import create, values, write
from support.queues import Queue, described
from support.script_names import run_as_script, script_link
from support.terminal import OnTerminal
from support.transactional_produce import described as transaction
from support.transactional_produce import open_transaction
from support.waiting import wait_until

HOUR_MS = 3_600_000


@dataclass
class Case:
    """A command, words that name what it destroys, and whether that is still there."""

    command: list
    words: str
    is_intact: Callable[[], bool]


def cluster_of(broker):
    found = json.loads(broker.beck("cluster", "cluster-id", "--json").stdout)
    return f"cluster {found['cluster_id']} at {broker.address}"


def check_dry_run_refusal_and_consent(broker, case):
    cluster = cluster_of(broker)
    dry = [word for word in case.command if word != "--execute"]
    said = broker.beck(*dry, "--dry-run").stderr
    assert "would " in said
    assert f"{case.words} in {cluster}\n" in said
    assert case.is_intact()
    command = [str(word) for word in (BECK, *case.command, "-b", broker.address)]
    for answer, code in (b"\n", 1), (b"y\n", 0):
        with OnTerminal(command, {}) as tool:
            tool.read_until(f"{cluster}? [y/N] ".encode())
            assert case.words.encode() in tool.seen
            tool.type(answer)
            tool.read_until(b"nothing was changed" if code else f" in {cluster}\r\n".encode())
            assert tool.wait() == code
        if code:
            assert case.is_intact()
    wait_until(lambda: not case.is_intact(), "the change")


def settings(broker, topic):
    return broker.beck("configs", "describe", topic).stdout


def aged_topic(broker, *flags):
    """Three records of two hours ago, and two new ones."""
    topic, now = unique_name(), int(time.time() * 1000)
    create(broker, topic, 1, *flags)
    stamps = [now - 2 * HOUR_MS] * 3 + [now] * 2
    write(broker, topic, [{"key": "k", "value": "v", "timestamp": each} for each in stamps])
    return topic


def read_topic(broker):
    topic, group = aged_topic(broker), unique_name("g")
    broker.beck("consume", topic, "-g", group, "-e")
    return topic, group, lambda: offsets(broker, "consumer-groups", group, "offset") == [5]


def started_queue(broker):
    queue = Queue(broker, ["a", "b", "c"])
    reset = ["reset-offsets", queue.group, "--topic", queue.topic, "--to-latest", "--execute"]
    broker.beck("share-groups", *reset)

    def is_intact():
        return offsets(broker, "share-groups", queue.group, "start_offset") == [3]

    wait_until(is_intact, "the start offset")
    return queue.topic, queue.group, is_intact


def offsets(broker, tool, group, field):
    return [row[field] for row in described(broker, tool, group)]


def topic_deletion(broker):
    topic = aged_topic(broker)
    words = f"topic '{topic}' (1 partition, up to 5 records)"
    return Case(["topics", "delete", topic], words, lambda: topic in broker.beck("topics").lines)


def record_deletion(broker):
    topic = aged_topic(broker)
    command = ["delete-records", topic, "--before-time", "1h"]
    words = f"up to 3 records of {topic}-0 (before offset 3)"
    return Case(command, words, lambda: len(values(broker, topic)) == 5)


def lowered_retention(broker):
    topic = aged_topic(broker)
    command = ["configs", "alter", topic, "--add-config", "retention.ms=1h"]
    words = f"topic '{topic}' (retention.ms from 7d to 1h; this now deletes up to 3 records)"
    return Case(command, words, lambda: "retention.ms=3600000" not in settings(broker, topic))


def removed_retention(broker):
    topic = aged_topic(broker, "--config", "retention.ms=-1")
    command = ["configs", "alter", topic, "--delete-config", "retention.ms"]
    words = "(retention.ms from no limit to 7d; this now deletes 0 records)"
    return Case(command, words, lambda: "retention.ms=-1" in settings(broker, topic))


def new_compaction(broker):
    topic = aged_topic(broker)
    command = ["configs", "alter", topic, "--add-config", "cleanup.policy=compact"]
    words = "(cleanup.policy from delete to compact; this now deletes up to 5 records)"
    return Case(command, words, lambda: "compact" not in settings(broker, topic))


def end_of_compaction(broker):
    topic = aged_topic(broker, "--config", "cleanup.policy=compact", "--config", "retention.ms=1h")
    command = ["configs", "alter", topic, "--delete-config", "cleanup.policy"]
    words = "(cleanup.policy from compact to delete; this now deletes up to 3 records)"
    return Case(command, words, lambda: "compact" in settings(broker, topic))


def group_cases(tool, kind, prepare, old):
    def deletion(broker):
        _, group, is_intact = prepare(broker)
        return Case([tool, "delete", group], f"{kind} group '{group}' (1 offset)", is_intact)

    def offset_deletion(broker):
        topic, group, is_intact = prepare(broker)
        words = f"1 offset of group '{group}' ({topic}-0 at {old})"
        return Case([tool, "delete-offsets", group, "--topic", topic], words, is_intact)

    def reset(broker):
        topic, group, is_intact = prepare(broker)
        command = [tool, "reset-offsets", group, "--topic", topic, "--to-earliest", "--execute"]
        return Case(command, f"from {old} to 0; it rereads up to {old} records)", is_intact)

    return {f"{kind} {each.__name__}": each for each in (deletion, offset_deletion, reset)}


OF_TOPICS = (
    topic_deletion,
    record_deletion,
    lowered_retention,
    removed_retention,
    new_compaction,
    end_of_compaction,
)
CASES = (
    {each.__name__: each for each in OF_TOPICS}
    | group_cases("consumer-groups", "consumer", read_topic, 5)
    | group_cases("share-groups", "share", started_queue, 3)
)


class DestructionTests:
    @pytest.mark.parametrize("name", CASES)
    def test_only_consent_destroys(self, broker, name):
        check_dry_run_refusal_and_consent(broker, CASES[name](broker))

    @pytest.mark.parametrize("name", CASES)
    def test_off_a_terminal_it_says_what_went_and_from_where(self, broker, name):
        case = CASES[name](broker)
        assert broker.beck(*case.command).stderr.endswith(f"{case.words} in {cluster_of(broker)}\n")

    @pytest.mark.parametrize("is_script", [False, True])
    def test_yes_or_a_scripts_name_asks_nothing(self, broker, tmp_path, is_script):
        case = topic_deletion(broker)
        start = [script_link(tmp_path, "topics")] if is_script else [BECK, "topics", "--yes"]
        command = [*start, "--delete", "--topic", case.command[-1], "-b", broker.address]
        with OnTerminal([str(word) for word in command], {}) as tool:
            tool.read_until(b"deleted topic")
            assert tool.wait() == 0

    @pytest.mark.parametrize("action", ["terminate", "abort"])
    def test_only_consent_ends_a_live_transaction(self, broker, topic, action):
        create(broker, topic)

        def is_open():
            asked = ["describe-producers", topic, "-p0", "--json"]
            return '"start_offset":0' in broker.beck("transactions", *asked).stdout

        with open_transaction(broker, topic, topic, ["a"]):
            assert transaction(broker, topic)["state"] == "Ongoing"
            command, words = ["transactions", action, topic], "(its records in 1 partition)"
            if action == "abort":
                command += ["-p0", "--start-offset", 0]
                words = f"(its records in {topic}-0 from offset 0)"
                assert "could still commit" in broker.beck(*command, "--dry-run").stderr
            check_dry_run_refusal_and_consent(broker, Case(command, words, is_open))

    def test_a_dry_run_fails_as_the_real_one_would(self, broker):
        topic = aged_topic(broker)
        for command in (
            ["topics", "delete", topic + "x"],
            ["consumer-groups", "delete", topic],
            ["delete-records", topic, "--before-offset", 6],
            ["delete-records", topic, "-p", 1, "--before-offset", 0],
            ["configs", "alter", topic, "--add-config", "retention.ms=6M"],
        ):
            assert "would delete" not in broker.beck(*command, "--dry-run", code=1).stderr

    def test_a_change_that_keeps_more_is_not_remarked_on(self, broker):
        topic = aged_topic(broker)
        change = ["--add-config", "retention.ms=30d,segment.bytes=1.5MiB,max.message.bytes=2MB"]
        dry = broker.beck("configs", "alter", topic, *change, "--dry-run")
        assert "would remove nothing" in dry.stderr
        assert "retention.ms" not in settings(broker, topic)
        assert broker.beck("configs", "alter", topic, *change).stderr == ""
        for each in "retention.ms=2592000000", "segment.bytes=1572864", "message.bytes=2000000":
            assert each + " " in settings(broker, topic)

    def test_a_limit_on_size_counts_the_records_beyond_it(self, broker, topic):
        create(broker, topic)
        write(broker, topic, [{"value": "x" * 10_000}] * 10)
        change = ["configs", "alter", topic, "--dry-run", "--add-config"]
        assert "up to 6 records" in broker.beck(*change, "retention.bytes=45KB").stderr
        assert "deletes 0 records" in broker.beck(*change, "retention.bytes=1G").stderr

    def test_a_brokers_retention_counts_the_topics_that_inherit_it(self, broker):
        heir, other = aged_topic(broker), aged_topic(broker, "--config", "retention.ms=3d")
        node = json.loads(broker.beck("cluster", "list-endpoints", "--json").lines[0])["id"]
        for whose in ["--broker-defaults"], ["--broker", node]:
            change = ["alter", *whose, "--add-config", "log.retention.ms=1h", "--dry-run"]
            said = broker.beck("configs", *change).stderr
            assert f"'{heir}' (retention.ms from 7d to 1h; this now deletes up to 3" in said
            assert other not in said
            assert "__consumer_offsets" not in said

    @pytest.mark.parametrize("is_script", [False, True])
    def test_a_pattern_that_is_a_name_means_that_topic(self, broker, topic, is_script):
        def topics(*words, **options):
            if is_script:
                return run_as_script(broker, "topics", *words, **options)
            return broker.beck("topics", *words, **options)

        dotted, dashed, other = f"{topic}.orders", f"{topic}-orders", f"{topic}-tmp1"
        topics("--create", dotted, dashed, other, "--partitions", 1)
        assert topics("--list", "--topic", dotted).lines == [dotted]
        topics("--alter", "--topic", dotted, "--partitions", 2)
        assert "PartitionCount: 1" in topics("--describe", dashed).stdout
        assert topics("--delete", "--topic", f"{dotted}, {topic}-tmp[0-9]").stdout == ""
        # A name stays a name once its topic has gone.
        topics("--delete", "--topic", dotted, code=1)
        topics("--delete", "--topic", dotted, "--if-exists")
        assert topics("--list", "--topic", f"{topic}.*").lines == [dashed]
