"""The tools for a cluster beside Kafka's scripts, and a lone node's answers to their requests."""

import json
import re

import pytest

from support.command import run_beck
from support.comparing import ToolPair
from support.names import unique_name
from support.waiting import wait_until
from support.wire import all_versions


def steady(outcome):
    """A feature's epoch rises by itself."""
    return re.sub(r"Epoch: \d+", "Epoch: N", outcome.stdout)


def same_after_action(tools, action, *flags):
    """For kafka-cluster.sh, whose action comes before the address."""
    expected = tools.run("kafka-cluster", action, *flags).stdout
    ours = run_beck("cluster", action, *flags).stdout
    assert sorted(ours.split("\n")) == sorted(expected.split("\n"))
    return ours


def test_describing_a_node(broker, tools):
    assert "Cluster ID: " in same_after_action(tools, "cluster-id", "-b", broker.address)
    assert "unfenced" in same_after_action(tools, "list-endpoints", "-b", broker.address)
    assert "ElectLeaders(43): 0 to 2" in ToolPair(tools, broker, "broker-api-versions").same()
    features = ToolPair(tools, broker, "features")
    for words in ["describe"], ["describe", "--node-id", 1]:
        assert steady(features.ours(*words)) == steady(features.theirs(*words))


def test_asking_a_controller(kafka, tools):
    at = ["--bootstrap-controller", kafka.controller_address]
    assert "controller" in same_after_action(tools, "list-endpoints", *at)
    for tool, words in ("features", ["describe"]), ("reassign-partitions", ["--list"]):
        assert steady(run_beck(tool, *at, *words)) == steady(
            tools.run(f"kafka-{tool}", *at, *words)
        )


def test_changing_features(broker, tools):
    pair = ToolPair(tools, broker, "features")
    assert "was upgraded to 1" in pair.same("upgrade", "--feature", "group.version=1")
    pair.same("upgrade", "--release-version", "4.3", "--dry-run")
    pair.same("downgrade", "--feature=transaction.version=1", "--dry-run", "--unsafe")
    pair.same("disable", "--feature=share.version", "--feature=group.version", "--dry-run")
    for words in ["upgrade", "--feature=a=1"], ["downgrade", "--release-version=4.0", "--dry-run"]:
        assert pair.ours(*words, code=1).stdout == pair.theirs(*words, code=1).stdout


def test_a_lone_node_on_elections_and_reassignments(alike, topic):
    def scenario(wire):
        wire.create_topic(topic, 2)
        asked = [{"topic": topic, "partitions": [0, 2, -1]}, {"topic": "no", "partitions": [0]}]
        for version in all_versions("ElectLeaders"):
            wire.ask("ElectLeaders", version, topicPartitions=asked)
        for kind in 1, 5:
            wire.ask("ElectLeaders", electionType=kind, topicPartitions=asked)
        everything = wire.ask("ElectLeaders", noted=False, topicPartitions=None)
        wire.note("all", [t for t in everything["replicaElectionResults"] if t["topic"] == topic])
        for version in all_versions("AlterPartitionReassignments"):
            for replicas in [1], None, [], [2], [1, 1], [1, 2]:
                partitions = [{"partitionIndex": i, "replicas": replicas} for i in (0, 2)]
                topics = [{"name": name, "partitions": partitions} for name in (topic, "no")]
                fields = {"topics": topics, "allowReplicationFactorChange": False}
                wire.ask("AlterPartitionReassignments", version, **fields)
        wire.ask("UnregisterBroker", brokerId=9)

    alike(scenario)


def test_a_lone_node_on_features(alike):
    def scenario(wire):
        def update(*changes, version=None, validate=True):
            keys = ("feature", "maxVersionLevel", "upgradeType")
            updates = [dict(zip(keys, change, strict=True)) for change in changes]
            wire.ask("UpdateFeatures", version, featureUpdates=updates, validateOnly=validate)

        for version in all_versions("UpdateFeatures"):
            update(("group.version", 1, 1), version=version, validate=False)
            update(("group.version", 1, 1), ("unknown", 1, 1), version=version, validate=False)
        for kind in range(5):
            for level in -1, 0, 2, 3:
                update(("transaction.version", level, kind))
            for level in 6, 29, 30, 31:
                update(("metadata.version", level, kind))
        update(("unknown", 0, 2))
        update()

    alike(scenario)


def test_a_lone_node_on_its_quorum(alike):
    def scenario(wire):
        def ask(name, index, version=None, noted=True):
            topics = [{"topicName": name, "partitions": [{"partitionIndex": index}]}]
            return wire.ask("DescribeQuorum", version, noted, topics=topics)

        ask("__cluster_metadata", 1)
        ask("other", 0)
        for version in all_versions("DescribeQuorum"):
            answer = ask("__cluster_metadata", 0, version, noted=False)
            [quorum] = answer["topics"][0]["partitions"]
            [voter] = quorum["currentVoters"]
            assert 0 < quorum["highWatermark"] <= voter["logEndOffset"]
            assert quorum["leaderEpoch"] > 0 and voter.get("lastFetchTimestamp", 1) > 0
            nodes = [(n["nodeId"], n["listeners"][0]["name"]) for n in answer.get("nodes", [])]
            facts = [quorum[key] for key in ("errorCode", "leaderId", "observers")]
            wire.note("quorum", [answer["errorCode"], facts, voter["replicaId"], nodes])

    alike(scenario)


class Moves:
    """One tool's work on a topic of its own, and what that printed."""

    def __init__(self, cluster, run, folder):
        self.cluster, self.run, self.topic = cluster, run, unique_name()
        self.file = folder / self.topic
        self.printed = []
        cluster.beck("topics", "create", self.topic, "--replica-assignment", "1:2")
        described = ["log-dirs", "describe", self.topic]
        wait_until(lambda: cluster.beck(*described).stdout.count(self.topic) == 2, "both logs")

    def note(self, text):
        self.printed.append(text.replace(self.topic, "t"))
        return self.printed[-1]

    def plan(self, replicas, **more):
        entry = {"topic": self.topic, "partition": 0, "replicas": replicas} | more
        self.file.write_text(json.dumps({"version": 1, "partitions": [entry]}))

    def reassign(self, action, *flags):
        words = [action, "--reassignment-json-file", self.file, *flags]
        return self.note(self.run("reassign-partitions", *words).stdout)

    def elect(self, *flags, **options):
        words = ["--election-type", "preferred", *flags]
        return self.note(self.run("leader-election", *words, **options).stdout)

    def shown_everywhere(self, expected, *words):
        """Kafka's scripts do not wait for the brokers to learn of a change."""
        for node in self.cluster.brokers.values():
            wait_until(lambda n=node: re.search(expected, n.beck(*words).stdout), expected)

    def throttles(self, expected):
        self.shown_everywhere(expected, "configs", "describe", self.topic)
        self.note(self.cluster.beck("configs", "describe", self.topic).stdout)


@pytest.fixture
def both_tools(kafka_cluster, tools, tmp_path):
    """Runs `scenario(moves)` with Kafka's scripts and with beck, which must print the same."""

    def theirs(tool, *words, **options):
        return tools.on(kafka_cluster, f"kafka-{tool}", *words, **options)

    def compare(scenario):
        listing = ["reassign-partitions", "list", "--json"]
        wait_until(lambda: not kafka_cluster.beck(*listing).lines, "earlier tests' moves to end")
        runs = [Moves(kafka_cluster, run, tmp_path) for run in (theirs, kafka_cluster.beck)]
        for moves in runs:
            scenario(moves)
        assert runs[1].printed == runs[0].printed

    return compare


def test_a_throttled_move_and_an_election(both_tools, kafka_cluster):
    def scenario(moves):
        moves.plan([3, 1])
        assert "rather than 3,1" in moves.reassign("--verify", "--preserve-throttles")
        moves.reassign("--execute", "--throttle", 10**9, "--disallow-replication-factor-change")
        moves.throttles("follower.replication.throttled.replicas=0:3")
        moves.shown_everywhere(r"Replicas: 3,1\tIsr: (1,3|3,1)", "topics", "describe", moves.topic)
        assert "is completed" in moves.reassign("--verify")
        moves.throttles(r"are:\n$")
        assert "Successfully" in moves.elect("--topic", moves.topic, "--partition", 0)
        assert "already elected" in moves.elect("--path-to-json-file", moves.file)
        assert "No such partition" in moves.elect("--topic", moves.topic, "--partition", 1, code=1)
        moves.plan([3, 1], log_dirs=[str(kafka_cluster.brokers[3].data_dir), "any"])
        moves.reassign("--execute", "--replica-alter-log-dirs-throttle", 10**9)
        assert "completed successfully" in moves.reassign("--verify")
        moves.plan([3, 1], log_dirs=["any", "/elsewhere"])
        assert "is not being moved" in moves.reassign("--verify", "--preserve-throttles")
        moves.reassign("--cancel")

    both_tools(scenario)


def test_a_move_under_way_is_listed_and_cancelled(both_tools, kafka_cluster):
    def scenario(moves):
        # The throttle lets one fetch of a megabyte through every 11 seconds.
        kafka_cluster.beck("produce", moves.topic, stdin=("x" * 100_000 + "\n") * 80)
        moves.plan([1, 3])
        for node in 1, 3:
            rates = "leader.replication.throttled.rate=1,follower.replication.throttled.rate=1"
            kafka_cluster.beck("configs", "alter", "--broker", node, "--add-config", rates)
        lists = "leader.replication.throttled.replicas=*,follower.replication.throttled.replicas=*"
        kafka_cluster.beck("configs", "alter", moves.topic, "--add-config", lists)
        try:
            moves.reassign("--execute")
            listed = moves.note(moves.run("reassign-partitions", "--list").stdout)
            assert "t-0: replicas: 1,3,2. adding: 3. removing: 2." in listed
            assert "still in progress" in moves.reassign("--verify")
            again = ["--execute", "--reassignment-json-file", moves.file]
            refused = moves.run("reassign-partitions", *again, code=1)
            assert "--additional" in refused.stdout + refused.stderr
        finally:
            cancelled = moves.reassign("--cancel")
        assert "Successfully cancelled" in cancelled
        moves.note(moves.run("reassign-partitions", "--list").stdout)

    both_tools(scenario)


def test_generating_a_plan(kafka_cluster, tools, tmp_path, topic):
    kafka_cluster.beck("topics", "create", topic, "--replica-assignment", "1,1,1,1")
    kafka_cluster.beck("get-offsets", topic)
    (tmp_path / "topics").write_text(json.dumps({"topics": [{"topic": topic}]}))
    pair = ToolPair(tools, kafka_cluster, "reassign-partitions")
    words = ["--generate", "--topics-to-move-json-file", tmp_path / "topics", "--broker-list=2,3"]
    *theirs, _ = pair.theirs(*words).lines
    *ours, proposal = pair.ours(*words).lines
    assert ours == theirs
    assert [p["replicas"] for p in json.loads(proposal)["partitions"]] == [[2], [3], [2], [3]]


def test_the_replicas_of_running_brokers_agree(kafka_cluster, topic):
    kafka_cluster.beck("topics", "create", topic, "--replica-assignment", "1:2:3")
    kafka_cluster.beck("produce", topic, stdin="record\n" * 100)
    folders = [node.data_dir for node in kafka_cluster.brokers.values()]

    def clean_summary():
        outcome = run_beck("verify", *folders, "--json", code=None)
        return outcome.code == 0 and json.loads(outcome.lines[-1])

    summary = wait_until(clean_summary, "the brokers to finish what earlier tests began")
    assert summary["nodes"] == 3 and summary["compared_partitions"] >= 2
