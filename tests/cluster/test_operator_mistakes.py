"""An operator's mistakes, and what `ping` says of them, with beck's nodes and Apache Kafka's."""

import pytest

from support.cluster import Cluster
from support.command import run_beck
from support.quorum import id_bytes, voters_of, wait_for_voters
from support.waiting import wait_until

INVALID_REQUEST = 42


def test_the_tool_does_not_remove_a_live_voter_while_another_is_dead(
    start_cluster, controller_kind
):
    cluster = start_cluster(["beck"], controllers=[controller_kind] * 3, dynamic=True)
    wait_for_voters(cluster)
    leader = cluster.active_controller()
    live, dead = (node for node in cluster.controllers.values() if node is not leader)

    def remove(node, code):
        flags = ["remove-controller", "-i", node.node_id, "-d", node.directory_id]
        return cluster.beck("metadata-quorum", *flags, code=code)

    dead.kill()
    assert "no live majority" in remove(live, code=1).stderr
    cluster.create_topic()
    remove(dead, code=0)
    assert set(voters_of(cluster)) == {leader.node_id, live.node_id}


def test_becks_quorum_refuses_that_whoever_asks(tmp_path):
    with Cluster(tmp_path, [], controllers=["beck"] * 3, dynamic=True) as cluster:
        wait_for_voters(cluster)
        leader = cluster.active_controller()
        live, dead = (node for node in cluster.controllers.values() if node is not leader)
        dead.kill()
        key = {"voterId": live.node_id, "voterDirectoryId": id_bytes(live.directory_id)}
        answer = leader.ask_controller("RemoveRaftVoter", clusterId=cluster.cluster_id, **key)
        assert answer["errorCode"] == INVALID_REQUEST
        assert "no live majority" in answer["errorMessage"]
        assert len(voters_of(cluster)) == 3


def test_becks_quorum_adds_no_dead_voter_that_it_would_need(tmp_path):
    with Cluster(tmp_path, [], controllers=["beck"], dynamic=True) as cluster:
        leader = cluster.active_controller()
        dead = cluster.add_controller("beck").start()
        wait_until(
            lambda: any(o["lastCaughtUpTimestamp"] > 0 for o in leader.quorum()["observers"])
        )
        dead.kill()
        # Its address is given wrongly, as that of a controller that answers.
        listeners = [{"name": "CONTROLLER", "host": "127.0.0.1", "port": leader.port}]
        key = {"voterId": dead.node_id, "voterDirectoryId": id_bytes(dead.directory_id)}
        request = {
            "clusterId": cluster.cluster_id,
            "listeners": listeners,
            "ackWhenCommitted": True,
        }
        answer = leader.ask_controller("AddRaftVoter", **request, **key)
        assert answer["errorCode"] == INVALID_REQUEST
        assert "no live majority" in answer["errorMessage"]
        assert set(voters_of(cluster)) == {leader.node_id}


def test_a_standalone_node_stops_beside_a_quorum_of_either_kind(start_cluster):
    cluster = start_cluster([], dynamic=True)
    stray = cluster.add_controller("beck")
    stray.wipe()
    stray.format("--standalone")
    stray.launch()
    assert stray.reap() == 1 and "founded a quorum beside that of node 101" in stray.log
    assert set(voters_of(cluster)) == {101}


@pytest.mark.parametrize("kind", ["beck", "kafka"])
def test_ping_tells_of_an_unregistered_broker_and_of_a_lost_quorum(tmp_path, kind):
    with Cluster(tmp_path, [kind] * 2, controllers=[kind]) as cluster:

        def ping(broker, code):
            return run_beck("ping", "-b", f"localhost:{broker.port}", code=code)

        assert "with 2 brokers" in ping(cluster[2], 0).stdout
        cluster[2].pause()
        cluster.wait_for_brokers()
        cluster.beck("cluster", "unregister", "--id", 2)
        cluster[2].resume()
        wait_until(lambda: "is fenced or unregistered" in ping(cluster[2], None).stderr)
        assert "with 1 broker" in ping(cluster[1], 0).stdout
        cluster.active_controller().kill()
        assert "has no quorum of controllers" in ping(cluster[1], 1).stderr


def test_a_setting_for_no_listener_is_refused(start_cluster):
    cluster = start_cluster(["beck"])
    change = ("--broker", 1, "--add-config", "listener.name.clients.max.connections=5")
    assert "is for no listener" in cluster.beck("configs", "alter", *change, code=1).stderr


def test_auto_created_topics_count_against_the_mutation_rate(start_cluster):
    cluster = start_cluster(["beck"])
    # By the id of the client alone, since the broker is ANONYMOUS too.
    quota = ("--client", "wire", "--add-config", "controller_mutation_rate=0.001")
    cluster.beck("configs", "alter", *quota)
    for name in "ab":
        cluster[1].ask("Metadata", topics=[{"name": name}], allowAutoTopicCreation=True)
    assert cluster.beck("topics", "list").lines == ["a"]
    assert "cannot create b" in cluster[1].log


def test_becks_controller_refuses_a_setting_for_no_listener_itself(tmp_path):
    with Cluster(tmp_path, ["beck"], controllers=["beck"]) as cluster:
        alter = ["configs", "alter", "--bootstrap-controller", cluster.active_controller().address]
        alter += ["--broker-defaults", "--add-config"]
        refused = run_beck(*alter, "listener.name.clients.max.connections=5", code=1)
        assert "is for no listener" in refused.stderr
        run_beck(*alter, "listener.name.client.max.connections=5")
