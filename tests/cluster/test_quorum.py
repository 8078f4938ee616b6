"""beck's controllers among themselves, beside Apache Kafka's, and over Apache Kafka's brokers."""

import pytest

from support.cluster import COMBINED, Cluster
from support.command import run_beck
from support.quorum import (
    add_voter,
    id_bytes,
    make_active,
    metadata_batches,
    quorum_of,
    remove_voter,
    voters_of,
    wait_for_voters,
)
from support.replicas import TOPIC, configure, read, reassign, write
from support.waiting import wait_until

OFTEN = {"metadata.log.max.record.bytes.between.snapshots": 2000}


def administer(cluster):
    """Has the active controller create, configure, elect, move and delete."""
    topic = cluster.create_topic([[1, 2], [2, 1]])
    write(cluster[1], topic, b"first")
    configure(cluster[2], TOPIC, topic, {"retention.ms": 987_654_321})
    cluster[1].stop()
    write(cluster.leader(topic), topic, b"second")
    cluster.restore()
    cluster.elect_preferred_leaders(topic)
    assert "retention.ms=987654321" in cluster.beck("configs", "describe", topic).stdout
    reassign(cluster[1], topic, [2])
    wait_until(lambda: cluster.state(topic).replicas == [2], "the move")
    assert read(cluster, topic) == ["first", "second"]
    cluster.beck("topics", "delete", topic)
    wait_until(lambda: not cluster.states(topic), "the deletion")


def assert_logs_are_identical(cluster, *others):
    end = wait_for_voters(cluster)
    nodes = [*cluster.controllers.values(), *others]
    logs = [metadata_batches(node, end) for node in nodes]
    wait_until(lambda: all(max(metadata_batches(node, end)) == max(logs[0]) for node in others))
    first, *rest = (metadata_batches(node, end) for node in nodes)
    assert min(first) == 0
    assert all(log == first for log in rest)


@pytest.mark.parametrize("dynamic", [False, True], ids=["static", "dynamic"])
def test_apache_and_beck_lead_one_quorum_in_turn(tmp_path, dynamic):
    voters = ["beck", "kafka", "beck"]
    with Cluster(tmp_path, ["beck", "kafka"], controllers=voters, dynamic=dynamic) as cluster:
        for kind in ("beck", "kafka", "beck"):
            leader = make_active(cluster, lambda node, kind=kind: node.kind == kind)
            administer(cluster)
            assert cluster.active_controller() is leader
        assert_logs_are_identical(cluster, cluster[1], cluster[2])


def test_a_quorum_moves_from_apache_to_beck_and_back_on_the_same_directories(tmp_path):
    options = {"controllers": ["kafka"] * 3, "dynamic": True, "controller_settings": OFTEN}
    with Cluster(tmp_path, ["beck"] * 2, **options) as cluster:
        kept = cluster.create_topic([[1, 2]] * 20)
        write(cluster[1], kept, b"kept")
        for kind in ("beck", "kafka"):
            for controller in cluster.controllers.values():
                controller.become(kind)
                wait_for_voters(cluster)
                cluster.create_topic([[1, 2]] * 20)
            administer(cluster)
        assert read(cluster, kept) == ["kept"]


@pytest.mark.parametrize("first, second", [("beck", "kafka"), ("kafka", "beck")])
def test_a_voter_of_the_other_kind_joins_from_a_snapshot_and_takes_over(tmp_path, first, second):
    options = {"controllers": [first], "dynamic": True, "controller_settings": OFTEN}
    with Cluster(tmp_path, ["beck"] * 2, **options) as cluster:
        founder = cluster.active_controller()
        topics = [cluster.create_topic([[1, 2]] * 20) for _ in range(4)]
        wait_until(lambda: any(founder.data_dir.glob("__cluster*/*[1-9]*-*.checkpoint")))
        newcomer = cluster.add_controller(second).start()
        add_voter(cluster, newcomer)
        assert min(metadata_batches(newcomer, wait_for_voters(cluster))) > 0
        remove_voter(cluster, founder.node_id)
        assert cluster.active_controller() is newcomer
        founder.stop()
        del cluster.controllers[founder.node_id]
        administer(cluster)
        assert all(len(cluster.states(topic)) == 20 for topic in topics)


@pytest.mark.parametrize("leader", ["beck", "kafka"])
def test_a_static_quorum_becomes_dynamic(tmp_path, leader):
    with Cluster(tmp_path, ["beck"] * 2, controllers=["beck", "kafka", "beck"]) as cluster:
        make_active(cluster, lambda node: node.kind == leader)
        upgrade = ("features", "upgrade", "--feature", "kraft.version=1")
        wait_until(lambda: cluster.beck(*upgrade, code=None).code == 0, "the upgrade")
        expected = {n: id_bytes(node.directory_id) for n, node in cluster.controllers.items()}
        assert voters_of(cluster) == expected
        cluster.active_controller().kill()
        cluster.create_topic()


def test_apache_brokers_run_on_beck_controllers(tmp_path, tools):
    with Cluster(tmp_path, ["kafka"] * 3, controllers=["beck"] * 3, racks="abc") as cluster:
        topic = cluster.create_topic(6)
        assert sorted(state.leader for state in cluster.states(topic).values()) == [
            1,
            1,
            2,
            2,
            3,
            3,
        ]
        lines = "".join(f"{number}\n" for number in range(100))
        cluster.beck("produce", topic, "--transactional-id", "t", stdin=lines)
        assert (
            len(cluster.beck("consume", topic, "--group", "g", "--from-beginning", "-e").lines)
            == 100
        )

        cluster.active_controller().kill()
        cluster[3].kill()
        cluster.wait_for_isr(topic, {1, 2})
        cluster.beck("produce", topic, stdin=lines)
        cluster.restore()
        assert len(read(cluster, topic)) == 200

        controller = ("--bootstrap-controller", cluster.controllers[101].address)
        status = tools.run("kafka-metadata-quorum", *controller, "describe", "--status").stdout
        assert f"LeaderId:               {quorum_of(cluster)['leaderId']}\n" in status
        for broker in cluster.brokers.values():
            assert " ERROR " not in broker.log + broker.process.stdout
            broker.stop()


def test_a_wiped_voter_replaces_itself_if_it_may(tmp_path):
    joining = {"controller.quorum.auto.join.enable": "true"}
    options = {"controllers": COMBINED, "dynamic": True, "controller_settings": joining}
    with Cluster(tmp_path, **options) as cluster:
        topic = cluster.create_topic([[3, 1, 2]])
        write(cluster[3], topic, b"kept")
        cluster[3].kill()
        cluster[3].wipe()
        cluster[3].format("--no-initial-controllers")
        cluster.restore()
        wait_until(lambda: voters_of(cluster).get(3) == id_bytes(cluster[3].directory_id))
        wait_for_voters(cluster)
        cluster[1].kill()
        cluster.create_topic([[2, 3]])
        assert read(cluster, topic) == ["kept"]
        run_beck(
            "cluster", "list-endpoints", "--bootstrap-controller", cluster[3].controller_address
        )
