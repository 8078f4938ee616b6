"""The tools for a cluster, on a lone node and on bad input."""

import json

import pytest

from support.command import run_beck
from support.names import unique_name


def objects(outcome):
    return [json.loads(line) for line in outcome.lines]


def levels(node):
    return {row["feature"]: row["level"] for row in objects(node.beck("features", "--json"))}


def test_a_lone_node_describes_itself_and_stays_registered(beck):
    [node] = objects(beck.beck("cluster", "list-endpoints", "--json"))
    assert (node["id"], node["port"], node["fenced"]) == (1, beck.port, False)
    unregister = ("cluster", "unregister", "--id", 1)
    assert "beck: broker 1 " in beck.beck(*unregister, code=1).stderr
    assert "lone node" in beck.beck(*unregister, "--skip-checks", code=1).stderr
    assert "NOT_REGISTERED" in beck.beck("cluster", "unregister", "-i", 7, code=1).stderr
    apis = {row["name"]: row for row in objects(beck.beck("broker-api-versions", "--json"))}
    assert (apis["Fetch"]["min_version"], apis["Fetch"]["max_version"]) == (4, 18)


def test_feature_levels_change_together_and_last(start_beck, tmp_path):
    settings = "process.roles=controller\nnode.id=1\nlisteners=C://:1\ncontroller.listener.names=C"
    (tmp_path / "settings").write_text(f"{settings}\nlog.dirs={tmp_path / 'data'}")
    run_beck("storage", "format", "-c", tmp_path / "settings", "-t", "id", "-s", "-r", "3.3")
    node = start_beck()
    node.beck("produce", "orders", stdin="old\n")
    before = levels(node)
    assert (
        "can be upgraded"
        in node.beck(*"features upgrade --release-version 4.3 --dry-run".split()).stdout
    )
    mixed = ["--feature=group.version=1", "--feature=share.version=9"]
    assert (
        "Could not upgrade group.version" in node.beck("features", "upgrade", *mixed, code=1).stdout
    )
    assert levels(node) == before

    node.beck("features", "upgrade", "--release-version", "4.3")
    node.beck("features", "disable", "--feature", "share.version")
    refused = node.beck("features", "downgrade", "--feature=metadata.version=29", code=1)
    assert "cannot hold all the metadata" in refused.stdout
    node.beck("produce", "later", stdin="new\n")
    node.stop()
    after = levels(node.start())
    assert (after["metadata.version"], after["group.version"], after["share.version"]) == (30, 1, 0)
    assert [node.beck("consume", name, "-e").stdout for name in ("orders", "later")] == [
        "old\n",
        "new\n",
    ]


def test_a_generated_plan_can_be_executed_and_verified(beck, tmp_path):
    topic = unique_name()
    beck.beck("topics", "create", topic, "--partitions=2")
    topics, plan = tmp_path / "topics", tmp_path / "plan"
    topics.write_text(json.dumps({"topics": [{"topic": topic}]}))
    generate = ["generate", "--topics-to-move-json-file", topics, "--json", "--broker-list"]
    assert "only 0 of the listed" in beck.beck("reassign-partitions", *generate, 2, code=1).stderr
    plan.write_text(beck.beck("reassign-partitions", *generate, 1).stdout)

    def run(action):
        flags = ["--reassignment-json-file", plan, "--json"]
        return objects(beck.beck("reassign-partitions", action, *flags))

    rollback, *started = run("execute")
    assert rollback["plan"]["partitions"][1]["log_dirs"] == [str(beck.data_dir)]
    assert started == [{"type": "started", "topic": topic, "partition": i} for i in (0, 1)]
    assert [row.get("state") for row in run("verify")] == ["completed", "completed", None]
    election = ["--election-type=preferred", "--topic", topic, "-p", 1, "--json"]
    [result] = objects(beck.beck("leader-election", *election))
    assert (result["elected"], result["error"]) == (False, None)


ENTRY = {"topic": "t", "partition": 0, "replicas": [1]}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([], "it is not a JSON object"),
        ({"version": 2, "partitions": [ENTRY]}, 'its "version" is not 1'),
        ({"partitions": []}, 'it needs an array of "partitions"'),
        ({"partitions": [ENTRY, ENTRY]}, "entry 2: t-0 is there twice"),
        ({"partitions": [ENTRY | {"partition": "0"}]}, 'entry 1: it needs a "partition"'),
        ({"partitions": [ENTRY | {"replicas": []}]}, 'entry 1: it needs an array of "replicas"'),
        ({"partitions": [ENTRY | {"replicas": [1, 1]}]}, "have broker 1 twice"),
        ({"partitions": [ENTRY | {"log_dirs": ["any", "any"]}]}, "for each replica"),
        ({"partitions": [ENTRY]}, "the partition t-0 does not exist"),
    ],
)
def test_a_bad_plan_is_refused(beck, tmp_path, contents, message):
    (tmp_path / "plan").write_text(json.dumps(contents))
    flags = ["execute", "--reassignment-json-file", tmp_path / "plan"]
    refused = beck.beck("reassign-partitions", *flags, code=1)
    assert (message in refused.stderr, refused.stdout) == (True, ""), refused.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster unregister", "--unregister needs --id"),
        ("features upgrade", "--upgrade needs --release-version or"),
        ("features upgrade --feature group.version", "--feature takes NAME=LEVEL"),
        ("features upgrade --release-version 4.0 --unsafe", "--unsafe needs --downgrade"),
        ("leader-election --all-topic-partitions", "give --election-type"),
        ("leader-election --election-type unclean", "needs --all-topic-partitions or"),
        ("leader-election --election-type unclean --topic t", "--topic needs --partition"),
        ("reassign-partitions list --throttle 1", "--throttle needs --execute"),
        ("reassign-partitions cancel", "--cancel needs --reassignment-json-file"),
    ],
)
def test_wrong_usage(beck, words, message):
    assert message in beck.beck(*words.split(), code=2).stderr
