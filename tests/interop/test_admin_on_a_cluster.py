"""The admin tools against three Kafka brokers, one of which goes away."""

import json

import pytest
from confluent_kafka import Producer

from support.comparing import ToolPair
from support.names import unique_name
from support.pipelines import start
from support.queues import configure, described
from support.waiting import wait_until

FILTERS = ["--under-replicated-partitions", "--unavailable-partitions"]
FILTERS += ["--under-min-isr-partitions", "--at-min-isr-partitions"]


@pytest.fixture
def pair(tools, kafka_cluster):
    return lambda subcommand: ToolPair(tools, kafka_cluster, subcommand)


def objects(outcome):
    return [json.loads(line) for line in outcome.lines]


def create_filled(cluster, assignment, *flags):
    """Partition P has P + 1 records."""
    topic = unique_name()
    cluster.beck("topics", "create", topic, "--replica-assignment", assignment, *flags)
    producer = Producer({"bootstrap.servers": cluster.address})
    for partition in range(assignment.count(",") + 1):
        for _ in range(partition + 1):
            producer.produce(topic, b"value", partition=partition)
    assert producer.flush(60) == 0
    return topic


def groups_by_coordinator(cluster, topic):
    """A group at the start of the topic for each broker that is a coordinator."""
    found = {}

    def add_group():
        group = unique_name("g")
        reset = ["reset-offsets", group, "--topic", topic, "--to-earliest", "--execute"]
        cluster.beck("consumer-groups", *reset)
        [state] = objects(cluster.beck("consumer-groups", "describe", group, "--state", "--json"))
        found[state["coordinator"]] = group
        return len(found) > 1 and max(found)

    return found, wait_until(add_group, "groups on two brokers")


def test_a_change_is_visible_on_every_broker_when_the_command_ends(kafka_cluster):
    topic = unique_name()
    for change, query, expected in (
        (["topics", "create", topic], ["topics", "list", topic], topic),
        (["topics", "alter", topic, "--partitions=2"], ["topics", "describe", topic], "Count: 2"),
        (["configs", "alter", topic, "--add-config=retention.ms=5"], ["topics", "describe"], "=5"),
    ):
        kafka_cluster.beck(*change)
        for broker in kafka_cluster.brokers.values():
            assert expected in broker.beck(*query).stdout
    kafka_cluster.beck("topics", "delete", topic)
    for broker in kafka_cluster.brokers.values():
        assert topic not in broker.beck("topics").lines


def test_each_broker_is_asked_for_its_own_settings(pair):
    assert "  node.id=3 " in pair("configs").same("--describe", "--broker", 3, "--all")
    pair("configs").same_rows("--describe", "--entity-type", "brokers")


def test_a_share_group_is_served_by_every_leader(kafka_cluster):
    topic, group = create_filled(kafka_cluster, "1,2,3"), unique_name("s")
    configure(kafka_cluster, group, {"share.auto.offset.reset": "earliest"})
    script = 'echo "$BECK_PARTITION:$BECK_OFFSET"'
    with start(kafka_cluster, "share-consume", topic, "-g", group, "--exec", script) as worker:
        worker.wait_until(lambda: len(worker.lines) == 6)
        assert worker.stop() == 0
    assert sorted(worker.lines) == ["0:0", "1:0", "1:1", "2:0", "2:1", "2:2"]
    wait_until(
        lambda: [row["lag"] for row in described(kafka_cluster, "share-groups", group)] == [0] * 3
    )


def test_while_a_broker_is_down(kafka_cluster, tools, pair):
    groups, gone = groups_by_coordinator(kafka_cluster, create_filled(kafka_cluster, "1"))
    other = 5 - gone
    copied = create_filled(kafka_cluster, f"{gone}:1,1:{other}", "--config=min.insync.replicas=2")
    lone = create_filled(kafka_cluster, f"{other},{gone}")
    group = groups[gone]
    scope = ["--topic", copied, "--topic", lone]
    kafka_cluster.beck(
        "consumer-groups", "reset-offsets", group, *scope, "--to-offset=1", "--execute"
    )
    assert set(groups.values()) <= set(pair("consumer-groups").ours("--list").lines)

    kafka_cluster.brokers[gone].stop()
    try:
        # The leader and the coordinator have both moved.
        assert pair("get-offsets").same("--topic", copied) == f"{copied}:0:1\n{copied}:1:2\n"
        # A new coordinator shows the last commits only once it sees its high watermark move.
        again = ["reset-offsets", group, "--topic", copied, "--to-offset=1", "--execute"]
        kafka_cluster.beck("consumer-groups", *again)
        wait_until(lambda: lone in kafka_cluster.beck("consumer-groups", "describe", group).stdout)
        rows = pair("consumer-groups").same_rows("--describe", "--group", group)
        assert [lone, "1", "1", "-", "-"] in [row.split()[1:6] for row in rows]

        hurried = ["-X", "default.api.timeout.ms=500"]
        partly = kafka_cluster.beck("get-offsets", lone, *hurried, code=1)
        assert partly.lines == [f"{lone}:0:1"]
        assert f"{lone}-1 has no leader" in partly.stderr
        reset = ["--reset-offsets", "--group", group, "--all-topics", "--to-latest"]
        assert "has no leader" in pair("consumer-groups").both_refuse(*reset)

        for kind in "preferred", "unclean":
            election = ["--election-type", kind, "--topic", lone, "--partition", 1]
            refused = pair("leader-election").ours(*election, code=1).stdout
            assert refused == pair("leader-election").theirs(*election, code=1).stdout
        endpoints = ["list-endpoints", "--include-fenced-brokers", "--json"]
        nodes = objects(kafka_cluster.beck("cluster", *endpoints))
        assert [node["id"] for node in nodes if node["fenced"]] == [gone]

        # A move to the absent broker cannot finish, so it stays to be seen.
        tools.run("MovePartition", kafka_cluster.address, lone, gone)
        for broker in kafka_cluster.brokers[1], kafka_cluster.brokers[other]:
            wait_until(
                lambda b=broker: f"{gone},{other}" in b.beck("topics", "describe", lone).stdout
            )
        described = pair("topics").same("--describe", "--topic", lone)
        assert f"Adding Replicas: {gone}" in described and "Leader: none" in described
        for flag in FILTERS:
            assert pair("topics").same_rows("--describe", "--topic", f"{copied},{lone}", flag)
    finally:
        kafka_cluster.brokers[gone].start()
