"""Joining a quorum of controllers, following it, and leaving it."""

import shutil
import signal

import pytest

from support.cluster import Cluster
from support.command import BECK, run, run_beck
from support.kafka import new_cluster_id
from support.names import unique_name
from support.replicas import BROKER, TOPIC, configure, read, write
from support.waiting import wait_until

INVALID_REQUEST = 42
SOFTWARE = {"clientSoftwareName": "test", "clientSoftwareVersion": "1"}


@pytest.fixture(scope="module")
def shared_cluster(start_shared_cluster):
    settings = {"metadata.log.max.record.bytes.between.snapshots": 3000}
    often = {"metadata.log.max.record.bytes.between.snapshots": 2000}
    return start_shared_cluster(["beck"] * 2, settings, controller_settings=often)


@pytest.fixture
def newcomer(cluster):
    """A third broker, not yet started."""
    broker = cluster.add_broker("beck")
    yield broker
    broker.kill()
    del cluster.brokers[broker.node_id]
    wait_until(
        lambda: (
            cluster[1].ask("UnregisterBroker", brokerId=broker.node_id)["errorCode"]
            != INVALID_REQUEST
        ),
        "its session to end",
    )
    shutil.rmtree(broker.folder)


def metadata_files(node, pattern):
    return sorted((node.data_dir / "__cluster_metadata-0").glob(pattern))


def refusal(broker):
    broker.launch()
    assert broker.reap() == 1
    return broker.log


def test_each_listener_gives_the_addresses_of_its_own_name(cluster):
    for listener, port in cluster[1].ports.items():
        listed = run_beck("broker-api-versions", "--bootstrap-server", f"127.0.0.1:{port}")
        assert f"127.0.0.1:{cluster[2].ports[listener]} (id: 2" in listed.stdout


def test_whoever_is_answered_finds_the_change(cluster):
    for version in range(2, 8):
        name = unique_name()
        topic = {"name": name, "numPartitions": 2, "replicationFactor": 2}
        (created,) = cluster[2].ask("CreateTopics", version, topics=[topic])["topics"]
        assert created["errorCode"] == 0
        assert len(cluster.states(name, cluster[2])) == 2
        doomed = {"topics": [{"name": name}], "topicNames": [name]}
        (deleted,) = cluster[2].ask("DeleteTopics", version - 1, **doomed)["responses"]
        assert deleted["errorCode"] == 0
        assert cluster.states(name, cluster[2]) == {}


def test_a_broker_starts_from_a_snapshot_and_kafka_from_its_copy(cluster, newcomer):
    topics = [cluster.create_topic([[1, 2]] * 10) for _ in range(4)]
    wait_until(lambda: metadata_files(cluster.active_controller(), "*[1-9]*-*.checkpoint"))
    newcomer.start()
    assert metadata_files(newcomer, "*.log")[0].stem != "0" * 20
    fetched = metadata_files(newcomer, "*.checkpoint")
    topics += [cluster.create_topic([[1, 2]] * 10) for _ in range(8)]
    wait_until(lambda: not fetched[0].exists(), "snapshots of its own")
    for kind in ("kafka", "beck"):
        newcomer.become(kind)
        assert all(len(cluster.states(topic, newcomer)) == 10 for topic in topics)


def test_a_damaged_copy_of_the_metadata_is_fetched_again(cluster):
    topic = cluster.create_topic([[2, 1]])
    write(cluster[2], topic, b"kept")
    cluster[2].stop()
    for path in metadata_files(cluster[2], "0*"):
        path.write_bytes(b"\xff" * 100)
    cluster.restore()
    cluster.elect_preferred_leaders(topic)
    assert read(cluster, topic) == ["kept"]


def test_brokers_serve_while_the_controllers_are_away(cluster):
    topic = cluster.create_topic([[1, 2]])
    cluster.active_controller().kill()
    cluster.beck("produce", "--topic", topic, stdin="meanwhile")
    assert read(cluster, topic) == ["meanwhile"]
    wait_until(lambda: "cannot follow the controllers" in cluster[1].log)
    cluster.restore()
    configure(cluster[1], TOPIC, topic, {"retention.ms": 123_456_789})


@pytest.mark.parametrize("dynamic", [False, True], ids=["voters", "bootstrap_servers"])
def test_brokers_follow_a_change_of_controller(start_cluster, controller_kind, dynamic):
    cluster = start_cluster(["beck"] * 2, controllers=[controller_kind] * 3, dynamic=dynamic)
    topic = cluster.create_topic([[1, 2]])
    first = cluster.active_controller()
    first.kill()
    cluster.create_topic()
    first.start()
    cluster.active_controller().pause()
    cluster[1].stop()
    assert cluster.leader(topic).node_id == 2
    levels = {f["name"]: f for f in cluster[2].ask("ApiVersions", **SOFTWARE)["finalizedFeatures"]}
    assert ("kraft.version" in levels) == dynamic


def test_a_brokers_directory_is_not_taken_for_a_lone_nodes(cluster):
    cluster.create_topic([[1, 2]])
    cluster[2].stop()
    before = [path.read_bytes() for path in metadata_files(cluster[2], "*.log")]
    lone = run_beck("serve", "--listen", "127.0.0.1:0", "--data-dir", cluster[2].data_dir, code=1)
    assert "this would be a lone node" in lone.stderr
    assert [path.read_bytes() for path in metadata_files(cluster[2], "*.log")] == before


def test_a_brokers_settings_are_checked_before_the_controller_gets_them(cluster):
    def resource(resource_type, name, setting, value):
        configs = [{"name": setting, "configOperation": 0, "value": value}]
        return {"resourceType": resource_type, "resourceName": name, "configs": configs}

    topic = cluster.create_topic([[1]])
    resources = [
        resource(BROKER, "1", "log.retention.ms", "soon"),
        resource(TOPIC, topic, "retention.ms", "5000"),
    ]
    answers = cluster[1].ask("IncrementalAlterConfigs", resources=resources)["responses"]
    codes = {each["resourceName"]: each["errorCode"] for each in answers}
    assert codes == {"1": INVALID_REQUEST, topic: 0}


def test_a_topic_that_is_created_unasked_gets_the_brokers_own_defaults(newcomer):
    newcomer.settings |= {"num.partitions": 4, "default.replication.factor": 1}
    newcomer.start()
    name = unique_name()
    newcomer.ask("Metadata", topics=[{"name": name}], allowAutoTopicCreation=True)
    states = wait_until(lambda: newcomer.cluster.states(name, newcomer))
    assert [len(state.replicas) for state in states.values()] == [1] * 4
    newcomer.ask("DeleteTopics", topics=[{"name": name}])


def test_an_unformatted_directory_is_refused(newcomer):
    newcomer.data_dir.mkdir()
    assert "is not formatted; if it is new, run 'beck storage format" in refusal(newcomer)
    assert not (newcomer.data_dir / "meta.properties").exists()


def test_a_directory_of_another_cluster_is_refused(newcomer):
    newcomer.format(tool="beck")
    identity = newcomer.data_dir / "meta.properties"
    other = new_cluster_id()
    identity.write_text(identity.read_text().replace(newcomer.cluster.cluster_id, other))
    assert f"is not of the cluster {other}" in refusal(newcomer)


def test_a_second_broker_with_the_same_id_is_kept_out(cluster, newcomer):
    newcomer.settings |= {"node.id": 1, "initial.broker.registration.timeout.ms": 1000}
    newcomer.format(tool="beck")
    assert "another with the same node.id" in refusal(newcomer)
    cluster.wait_for_brokers()


def test_a_broker_that_has_been_replaced_meanwhile_stops(cluster, newcomer):
    cluster[2].pause()
    newcomer.settings["node.id"] = 2
    newcomer.format(tool="beck")
    newcomer.start()
    cluster[2].resume()
    assert cluster[2].reap() == 1
    assert "another broker has registered with the node.id 2" in cluster[2].log


def test_a_broker_that_finds_no_controller_gives_up_or_can_be_stopped(cluster, newcomer):
    newcomer.settings["controller.quorum.voters"] = f"101@127.0.0.1:{cluster.new_port()}"
    newcomer.launch()
    wait_until(lambda: "connection refused" in newcomer.log)
    with pytest.raises(ConnectionRefusedError):
        newcomer.ask("ApiVersions")
    newcomer.process.process.terminate()
    assert newcomer.reap() == 128 + signal.SIGTERM
    newcomer.settings["initial.broker.registration.timeout.ms"] = 300
    assert "cannot join the cluster within 300 ms" in refusal(newcomer)


def test_an_old_cluster_is_joined_and_upgraded(tmp_path, controller_kind):
    cluster = Cluster(tmp_path, ["beck"] * 2, controllers=[controller_kind])
    cluster.controllers[101].format("--release-version", "3.3-IV3")
    with cluster:
        topic = cluster.create_topic([[1, 2]])
        cluster[2].stop()
        write(cluster[1], topic, b"old")
        cluster.restore()
        cluster.beck("features", "upgrade", "--release-version", "4.3")
        cluster[1].stop()
        cluster.restore()
        cluster.create_topic([[1, 2]])
        assert read(cluster, topic) == ["old"]


def test_a_broker_is_unregistered_only_once_it_is_stopped_and_holds_no_only_replica(
    cluster, newcomer, controller_kind, tmp_path
):
    def refusals():
        """The tool's own, and under the script's name that of beck's controller."""
        words = ("unregister", "--id", newcomer.node_id, "--bootstrap-server", cluster[1].address)
        yield run_beck("cluster", *words, code=1).stderr
        if controller_kind == "beck":
            yield run(script, *words, code=1).stderr

    script = tmp_path / "kafka-cluster.sh"
    script.symlink_to(BECK)
    newcomer.start()
    cluster.wait_for_brokers()
    assert all("is live; stop it first" in each for each in refusals())
    topic = cluster.create_topic([[newcomer.node_id]])
    newcomer.stop()
    cluster.wait_for_brokers()
    assert all(f"holds the only replica of {topic}-0" in each for each in refusals())
    if controller_kind == "kafka":
        run(script, "unregister", "--id", newcomer.node_id, "-b", cluster[1].address)
    cluster.beck("topics", "delete", topic)
    if controller_kind == "beck":
        cluster.beck("cluster", "unregister", "--id", newcomer.node_id)
