"""Commands that destroy have --dry-run, ask on a terminal, and say what went."""

import signal

import pytest

from support.command import BECK, run_beck
from support.destruction import (
    Case,
    DestructionTests,
    aged_topic,
    check_dry_run_refusal_and_consent,
    read_topic,
)
from support.local_nodes import LocalNodes
from support.pipelines import values
from support.script_names import run_as_script
from support.secured import AUTHORIZER
from support.terminal import OnTerminal
from support.waiting import wait_until


@pytest.fixture
def broker(group_broker):
    return group_broker


@pytest.fixture
def guarded(start_beck):
    """With three ACLs on the topic t."""
    node = start_beck(AUTHORIZER | {"super.users": "User:ANONYMOUS"})
    add = ["acls", "add", "t", "--operation"]
    node.beck(*add, "Read", "--allow-principal", "User:a", "--allow-host", "127.0.0.2")
    node.beck(*add, "Write", "--allow-principal", "User:b")
    node.beck(*add, "Write", "--deny-principal", "User:c")
    return node


def principals(node):
    return "".join(name for name in "abc" if f"User:{name}" in node.beck("acls").stdout)


class TestDestruction(DestructionTests):
    pass


def test_no_pattern_changes_an_internal_topic(start_beck):
    node = start_beck({"offsets.topic.num.partitions": 1})
    _, _, has_offsets = read_topic(node)
    node.beck("topics", "alter", "--topic", ".*", "--partitions", 2)
    assert has_offsets()
    assert "PartitionCount: 1" in node.beck("topics", "describe", "__consumer_offsets").stdout
    spared = run_as_script(node, "topics", "--delete", "--topic", ".*").stderr
    assert "never deletes an internal topic" in spared
    for pattern in ".*", "__consumer_offsets":
        node.beck("topics", "delete", "--topic", pattern, code=1)
    assert node.beck("topics").lines == ["__consumer_offsets"]
    node.beck("topics", "delete", "__consumer_offsets")


def test_removing_a_brokers_setting_brings_back_the_lower_one_of_its_file(start_beck):
    node = start_beck({"log.retention.minutes": 60})
    defaults = ["configs", "alter", "--broker-defaults"]
    assert node.beck(*defaults, "--add-config", "log.retention.ms=1d").stderr == ""
    topic = aged_topic(node)
    case = Case(
        [*defaults, "--delete-config", "log.retention.ms"],
        f"'{topic}' (retention.ms from 1d to 1h; this now deletes up to 3 records)",
        lambda: "retention" in node.beck("configs", "describe", "--broker-defaults").stdout,
    )
    check_dry_run_refusal_and_consent(node, case)


def test_a_dry_run_leaves_a_data_directory_alone(start_beck):
    node = start_beck()
    topic = aged_topic(node)
    node.stop()
    offline = ["delete-records", topic, "--before-offset", -1, "--data-dir", node.data_dir]
    said = run_beck(*offline, "--dry-run").stderr
    assert f"up to 5 records of {topic}-0 (all that it has) in the data directory" in said
    assert len(values(node.start(), topic)) == 5


def test_records_that_arrive_during_the_question_are_kept(broker):
    topic = aged_topic(broker)
    command = [str(BECK), "delete-records", topic, "--before-offset=-1", "-b", broker.address]
    with OnTerminal(command, {}) as tool:
        tool.read_until(b"[y/N]")
        broker.beck("produce", topic, stdin="late\n")
        tool.type(b"y\n")
        assert tool.wait() == 0
    assert values(broker, topic) == ["late"]


def test_only_consent_removes_acls(guarded):
    command = ["acls", "remove", "t", "--allow-principal", "User:b", "--operation", "Write"]
    words = "WRITE, permissionType=ALLOW) of ResourcePattern(resourceType=TOPIC, name=t, "
    case = Case(command, words + "patternType=LITERAL)", lambda: principals(guarded) == "abc")
    check_dry_run_refusal_and_consent(guarded, case)


@pytest.mark.parametrize(
    ("flags", "left"),
    [
        ("--operation Read", "bc"),
        ("--operation Write", "a"),
        ("--operation All", "abc"),
        ("--producer", "ac"),
        ("--allow-host 127.0.0.2", "bc"),
        ("--deny-host *", "ab"),
        ("", ""),
    ],
)
def test_a_removal_without_a_principal_takes_only_what_is_named(guarded, flags, left):
    guarded.beck("acls", "remove", "t", *flags.split(), "--force")
    assert principals(guarded) == left


def test_the_script_of_acls_keeps_its_ways(guarded):
    removal = ["acls", "--remove", "--topic", "t", "--operation", "Read"]
    run_as_script(guarded, *removal, code=2)
    assert run_as_script(guarded, *removal, "--force").stderr.count("removed the ACL") == 3


def test_only_consent_deletes_a_credential(broker, group):
    user = ["--user", group]
    broker.beck("configs", "alter", *user, "--add-config", "SCRAM-SHA-256=[password=secret]")
    case = Case(
        ["configs", "alter", *user, "--delete-config", "SCRAM-SHA-256"],
        f"the SCRAM-SHA-256 credential of user '{group}'",
        lambda: "SCRAM" in broker.beck("configs", "describe", *user, code=None).stdout,
    )
    check_dry_run_refusal_and_consent(broker, case)


def test_a_dry_run_names_the_partitions_of_an_unclean_election(tmp_path):
    with LocalNodes("--data-dir", tmp_path) as cluster:
        cluster.beck("topics", "create", "t", "--replica-assignment", "1,3")
        cluster.signal_node(3, signal.SIGTERM)
        election = ["--election-type", "unclean", "--all-topic-partitions", "--dry-run"]

        def said():
            return cluster.beck("leader-election", *election, code=None).stderr

        wait_until(lambda: "would give up any records of t-1 " in said(), "t-1 to lose its leader")
        assert "t-0" not in said()
