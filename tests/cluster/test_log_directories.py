"""Brokers with several data directories: moving replicas between them, and losing one."""

import pytest

from support.command import BECK
from support.process import Background
from support.replicas import BROKER, configure, fill, identical_replicas, produce, read, write
from support.waiting import wait_until

REPLICA_NOT_AVAILABLE, STORAGE_ERROR, LOG_DIR_NOT_FOUND = 9, 56, 57
RATE = "replica.alter.log.dirs.io.max.bytes.per.second"


@pytest.fixture(scope="module")
def shared_cluster(start_shared_cluster):
    settings = {"replica.high.watermark.checkpoint.interval.ms": 200}
    return start_shared_cluster(["beck", "kafka", "beck"], settings, log_dirs=2)


@pytest.fixture(params=[1, 2], ids=["on_beck", "on_kafka"])
def broker(request, cluster):
    return cluster[request.param]


def led_by(broker):
    return broker.cluster.create_topic([[broker.node_id, 3 - broker.node_id, 3]])


def move(broker, topic, folder):
    dirs = [{"path": str(folder), "topics": [{"name": topic, "partitions": [0]}]}]
    return broker.ask("AlterReplicaLogDirs", dirs=dirs)["results"][0]["partitions"][0]["errorCode"]


def other_folder(broker, topic):
    return next(path for path in broker.log_dirs if path != broker.replica_folder(topic).parent)


def whereabouts(broker, topic):
    """By directory, whether the replica there is a future one."""
    results = broker.ask("DescribeLogDirs", topics=[{"topic": topic, "partitions": [0]}])["results"]
    return {
        each["logDir"]: partition["isFutureKey"]
        for each in results
        for found in each["topics"]
        for partition in found["partitions"]
    }


def wait_for_move(broker, topic, folder):
    wait_until(lambda: whereabouts(broker, topic) == {str(folder): False}, "the move")


def test_a_leader_moves_while_it_is_written_to(cluster, broker):
    topic = led_by(broker)
    script = f'seq 100000 | "$0" produce --bootstrap-server {cluster.address} --topic {topic}'
    with Background("sh", "-c", script + " --batch-size 500", BECK) as producer:
        wait_until(lambda: cluster.end_offset(topic))
        for _ in range(3):
            target = other_folder(broker, topic)
            assert move(broker, topic, target) == 0
            wait_for_move(broker, topic, target)
        assert producer.wait() == 0, producer.stderr
    assert identical_replicas(cluster, topic)
    broker.kill()
    cluster.restore()
    cluster.elect_preferred_leaders(topic)
    assert whereabouts(broker, topic) == {str(target): False}
    assert read(cluster, topic) == [str(i + 1) for i in range(100_000)]


def test_a_move_that_cannot_begin_says_why(cluster, broker):
    topic = cluster.create_topic([[3]])
    assert move(broker, topic, broker.folder) == LOG_DIR_NOT_FOUND
    assert move(broker, topic, broker.log_dirs[1]) == REPLICA_NOT_AVAILABLE


@pytest.mark.parametrize("successor", ["beck", "kafka"])
def test_a_throttled_move_can_be_cancelled_and_outlasts_a_restart(cluster, successor):
    broker = cluster[1]
    topic = led_by(broker)
    fill(cluster, topic, 20)
    origin, target = broker.replica_folder(topic).parent, other_folder(broker, topic)
    configure(broker, BROKER, 1, {RATE: 100_000})
    move(broker, topic, target)
    assert whereabouts(broker, topic) == {str(origin): False, str(target): True}
    move(broker, topic, origin)
    assert whereabouts(broker, topic) == {str(origin): False}
    wait_until(lambda: not list(target.glob("*-future")))

    move(broker, topic, target)
    wait_until(lambda: any(path.stat().st_size for path in target.glob("*-future/*.log")))
    broker.become(successor)
    configure(broker, BROKER, 1, {RATE: None})
    wait_for_move(broker, topic, target)
    assert identical_replicas(cluster, topic)
    broker.become("beck")


def test_a_failed_directory_takes_only_its_own_replicas_offline(cluster, broker):
    sound, doomed = led_by(broker), led_by(broker)
    for topic, folder in zip((sound, doomed), broker.log_dirs, strict=True):
        move(broker, topic, folder)
        wait_for_move(broker, topic, folder)
    lost = broker.log_dirs[1]
    hidden = lost.rename(lost.with_name("unplugged"))
    lost.touch()
    try:
        produce(broker, doomed, b"noticed", acks=1)
        wait_until(lambda: cluster.state(doomed).leader not in (-1, broker.node_id))
        cluster.beck("produce", "--topic", doomed, stdin="elsewhere")
        assert write(broker, sound, b"still here") == 0
        (described,) = cluster[3].ask("Metadata", topics=[{"name": doomed}])["topics"]
        assert described["partitions"][0]["offlineReplicas"] == [broker.node_id]
        results = broker.ask("DescribeLogDirs", topics=None)["results"]
        assert {each["logDir"] for each in results if each["errorCode"] == STORAGE_ERROR} == {
            str(lost)
        }
        broker.stop()
    finally:
        lost.unlink()
        hidden.rename(lost)
    cluster.restore()
    assert identical_replicas(cluster, doomed)
