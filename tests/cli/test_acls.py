"""`beck acls`. tests/interop/test_acls_tool.py compares its text with the script's."""

import json

import pytest

from support.broker import BeckBroker
from support.command import run_beck
from support.local_nodes import LocalNodes
from support.names import refusing_address
from support.script_names import script_link
from support.secured import AUTHORIZER
from support.terminal import OnTerminal

SETTINGS = AUTHORIZER | {"super.users": "User:ANONYMOUS"}
ALICE = ("--allow-principal", "User:alice")


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("acls") / "data", SETTINGS) as broker:
        yield broker


def rows(outcome, *fields):
    return [" ".join(json.loads(line)[field] for field in fields) for line in outcome.lines]


def listed(node, *flags):
    return rows(node.beck("acls", "list", *flags, "--json"), "principal", "operation")


def test_what_is_added_is_listed_until_it_is_removed(node, topic):
    resource = f"ResourcePattern(resourceType=TOPIC, name={topic}, patternType=LITERAL)"
    entry = "(principal=User:alice, host=*, operation=READ, permissionType=ALLOW)"
    rule = [topic, *ALICE, "--operation", "read"]
    added = node.beck("acls", "add", *rule)
    assert added.stdout == f"Adding ACLs for resource `{resource}`: \n \t{entry}\n\n"
    again = node.beck("acls", "add", *rule)
    assert again.lines == [f"Acl (pattern={resource}, entry={entry}) already exists."]
    assert f"Current ACLs for resource `{resource}`:\n\t{entry}\n\n" in node.beck("acls").stdout
    removed = node.beck("acls", "remove", *rule, "--force")
    assert (removed.stdout, listed(node, topic)) == ("", [])
    assert removed.stderr.startswith(f"beck: removed the ACL {entry} of {resource} in cluster ")
    assert "no ACL matched" in node.beck("acls", "remove", *rule, "--force").stderr


@pytest.mark.parametrize("host", ["localhost", "127.0.0.0/8", "::1", "127.0.0.1"])
def test_a_host_that_no_client_has_earns_a_notice(node, topic, host):
    added = node.beck("acls", "add", topic, "--deny-principal", "User:q", "--deny-host", host)
    assert ("matches no client" in added.stderr) == (host != "127.0.0.1")


def test_json_says_what_changed(node, topic):
    rule = [topic, "--deny-principal", "User:b", "--deny-host", "::1", "--json"]
    assert json.loads(node.beck("acls", "add", *rule, "--operation", "ALTER_CONFIGS").stdout) == {
        "resource_type": "TOPIC",
        "resource_name": topic,
        "pattern_type": "LITERAL",
        "principal": "User:b",
        "host": "::1",
        "operation": "ALTER_CONFIGS",
        "permission": "DENY",
        "change": "added",
    }
    both = node.beck("acls", "add", *rule, "--operation", "AlterConfigs", "--operation", "Delete")
    assert rows(both, "operation", "change") == ["ALTER_CONFIGS none", "DELETE added"]
    removed = node.beck("acls", "remove", topic, "--force", "--json")
    assert rows(removed, "operation", "change") == ["DELETE removed", "ALTER_CONFIGS removed"]


def test_the_roles_give_what_their_clients_need(node, topic):
    roles = ["--producer", "--consumer", "--idempotent", "-g", topic, "--transactional-id", topic]
    added = node.beck("acls", "add", topic, *ALICE, *roles, "--json")
    assert rows(added, "resource_type", "operation") == [
        *("TOPIC READ", "TOPIC WRITE", "TOPIC CREATE", "TOPIC DESCRIBE", "GROUP READ"),
        *("CLUSTER IDEMPOTENT_WRITE", "TRANSACTIONAL_ID WRITE", "TRANSACTIONAL_ID DESCRIBE"),
    ]


def test_a_name_finds_a_prefix_only_by_matching(node, topic):
    kind = "--resource-pattern-type"
    node.beck("acls", "add", topic, *ALICE)
    node.beck("acls", "add", topic, kind, "prefixed", "--allow-principal", "User:bob")
    assert listed(node, topic) == ["User:alice ALL"]
    assert listed(node, topic, kind, "ANY") == ["User:alice ALL", "User:bob ALL"]
    assert listed(node, topic, kind, "any", "--principal", "User:bob") == ["User:bob ALL"]
    assert listed(node, topic + "x", kind, "any") == []
    node.beck("acls", "remove", topic + "x", kind, "match", "--force")
    assert listed(node, topic, kind, "any") == ["User:alice ALL"]


def test_a_removal_without_a_terminal_needs_force(node, topic):
    node.beck("acls", "add", topic, *ALICE)
    assert "add --force" in node.beck("acls", "remove", topic, stdin="y\n", code=2).stderr
    assert listed(node, topic) == ["User:alice ALL"]


@pytest.mark.parametrize("refusal", [b"n\n", b"\n", b"yes please\n", b"\x04"])
def test_the_script_asks_about_each_resource(node, topic, refusal, tmp_path):
    resources = ["--topic", topic, "--group", topic]
    node.beck("acls", "add", *resources, *ALICE)
    script = str(script_link(tmp_path, "acls"))
    with OnTerminal([script, "--remove", "-b", node.address, *resources], {}) as tool:
        tool.read_until(b"delete all ACLs for resource filter `ResourcePattern(resourceType=TOPIC")
        tool.type(b"Y\n")
        tool.read_until(f"GROUP, name={topic}, patternType=LITERAL)`? (y/n)".encode())
        tool.type(refusal)
        assert tool.wait() == 0
    assert (listed(node, topic), listed(node, "-g", topic)) == ([], ["User:alice ALL"])


def test_the_acl_that_closes_the_cluster_does_not_cut_its_command_short(start_beck):
    node = start_beck(AUTHORIZER | {"allow.everyone.if.no.acl.found": "true"})
    node.beck("acls", "add", "--cluster", "--transactional-id", "t", *ALICE, "--operation=Describe")
    assert "CLUSTER_AUTHORIZATION_FAILED" in node.beck("acls", code=1).stderr
    node.kill()
    stored = run_beck("acls", "--data-dir", node.data_dir, "--json")
    assert rows(stored, "resource_type") == ["CLUSTER", "TRANSACTIONAL_ID"]


def test_a_stopped_node_lists_what_it_did_when_running(start_beck):
    node = start_beck(SETTINGS)
    node.beck("acls", "add", "orders", *ALICE, "--consumer", "-g", "billing")
    questions = [[], ["-g", "billing"], ["--principal", "User:alice"]]
    answers = [node.beck("acls", *flags).stdout for flags in questions]
    node.stop()
    offline = ["acls", "--data-dir", node.data_dir]
    assert [run_beck(*offline, *flags).stdout for flags in questions] == answers
    assert "only reads" in run_beck(*offline, "remove", "orders", "--force", code=2).stderr


def test_a_cluster_is_changed_through_a_broker_or_a_controller(tmp_path):
    settings = [f"--set={name}={value}" for name, value in SETTINGS.items()]
    with LocalNodes("--data-dir", tmp_path, *settings) as cluster:
        cluster.beck("acls", "add", "orders", *ALICE)
        for address in cluster.address.split(","):
            assert "User:alice" in run_beck("acls", "-b", address).stdout
        direct = ["acls", "--bootstrap-controller", cluster.controllers, "--json"]
        run_beck(*direct, "add", "payments", *ALICE)
        run_beck(*direct, "remove", "orders", "--force")
        assert rows(run_beck(*direct), "resource_name") == ["payments"]


def test_a_broker_without_an_authorizer_says_so(beck):
    assert "SECURITY_DISABLED" in beck.beck("acls", code=1).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("add t", "--add needs --allow-principal or --deny-principal"),
        ("add --allow-principal U:a", "name a resource"),
        ("remove --force", "name a resource"),
        ("add t --allow-principal alice", "such as User:alice"),
        ("list --principal alice", "such as User:alice"),
        ("add t --allow-principal U:a --operation Any", "--operation takes one of All, Read"),
        ("add -g g --allow-principal U:a --operation Write", "GROUP has no operation Write"),
        ("add t --allow-principal U:a --resource-pattern-type match", "literal or prefixed"),
        ("list --resource-pattern-type unknown", "takes literal, prefixed, any or match"),
        ("list --allow-principal U:a", "needs --add or --remove"),
        ("remove t --principal U:a --force", "--principal cannot be used with --remove"),
        ("remove t --topic u --force", "unexpected argument 't'"),
        ("add -g g --allow-principal U:a --producer", "--producer needs --topic"),
        ("add t --allow-principal U:a --consumer", "--consumer needs --group"),
        ("add t --allow-principal U:a --consumer -g g --cluster", "cannot be used with --cluster"),
        ("add t --deny-principal U:a --producer", "cannot be used with --deny-principal"),
        ("add t --allow-principal U:a --idempotent", "--idempotent needs --producer"),
        ("list -C localhost:1", "cannot be used with --bootstrap-controller"),
    ],
)
def test_wrong_usage_asks_no_broker(line, message):
    with refusing_address() as address:
        assert message in run_beck("acls", "-b", address, *line.split(), code=2).stderr
