"""Leaders and followers. Each test runs on beck's brokers, on Apache's, and on both together."""

import pytest

from support.replicas import (
    BROKER,
    TOPIC,
    configure,
    fetch,
    fill,
    identical_replicas,
    produce,
    read,
    reassign,
    write,
)
from support.waiting import wait_until
from support.wire import make_batch

OFFSET_OUT_OF_RANGE, NOT_LEADER, TIMED_OUT, NOT_ENOUGH_REPLICAS = 1, 6, 7, 19
KINDS = {"beck": ["beck"] * 3, "mixed": ["beck", "kafka", "beck"], "kafka": ["kafka"] * 3}
BY_RACK = "org.apache.kafka.common.replica.RackAwareReplicaSelector"


@pytest.fixture(scope="module", params=KINDS, ids=lambda name: f"on_{name}")
def shared_cluster(request, start_shared_cluster):
    settings = {"replica.selector.class": BY_RACK, "log.retention.check.interval.ms": 500}
    settings |= {"log.initial.task.delay.ms": 0, "log.cleaner.backoff.ms": 200}
    cluster = start_shared_cluster(KINDS[request.param], settings, racks="abc")
    yield cluster
    for node in cluster.nodes:
        node.kill()


def described(broker, topic):
    answer = broker.ask("DescribeTopicPartitions", topics=[{"name": topic}])
    return answer["topics"][0]["partitions"][0]


@pytest.mark.parametrize("replicas", [[1, 2, 3], [2, 3, 1]], ids=["from_1", "from_2"])
def test_followers_keep_batches_byte_for_byte(cluster, replicas):
    topic = cluster.create_topic([replicas])
    for codec in ("none", "gzip", "snappy", "lz4", "zstd"):
        lines = "".join(f"{codec} {i}\n" for i in range(2000))
        cluster.beck("produce", "--topic", topic, "--compression-codec", codec, stdin=lines)
    assert identical_replicas(cluster, topic)
    assert len(read(cluster, topic)) == 10_000


def test_the_loss_of_any_one_broker_loses_nothing(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    written = []
    for lost in cluster.brokers.values():
        written += [f"before {lost.node_id}", f"without {lost.node_id}"]
        cluster.beck("produce", "--topic", topic, stdin=written[-2])
        lost.kill()
        cluster.beck("produce", "--topic", topic, stdin=written[-1])
        assert read(cluster, topic) == written
        cluster.restore()
    assert identical_replicas(cluster, topic)


def test_with_two_lost_writes_are_refused_and_nothing_more_is_committed(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    write(cluster[1], topic, b"safe")
    cluster[3].stop()
    cluster[2].stop()
    cluster.wait_for_isr(topic, {1})
    assert produce(cluster[1], topic, b"refused")["errorCode"] == NOT_ENOUGH_REPLICAS
    assert write(cluster[1], topic, b"unsure", acks=1) == 1
    assert cluster.end_offset(topic) == 1
    state = described(cluster[1], topic)
    assert (state["eligibleLeaderReplicas"], set(state["offlineReplicas"])) == ([2], {2, 3})

    # The eligible replica has all that was committed, so it leads without the last one in sync.
    cluster[1].kill()
    cluster[2].start()
    cluster[3].start()
    assert cluster.leader(topic).node_id == 2
    cluster.wait_for_isr(topic, {2, 3})
    write(cluster[2], topic, b"after")
    cluster.restore()
    assert b"unsure" not in identical_replicas(cluster, topic)
    assert read(cluster, topic) == ["safe", "after"]


def test_a_write_waits_for_every_replica_in_sync(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    write(cluster[1], topic, b"first")
    cluster[3].pause()
    assert produce(cluster[1], topic, b"late", timeoutMs=200)["errorCode"] == TIMED_OUT
    assert fetch(cluster[1], topic, 1)["records"] == b""
    assert write(cluster[1], topic, b"once it is dropped") == 2
    cluster.wait_for_isr(topic, {1, 2})


def test_a_stale_replica_leads_only_if_that_is_asked_for(cluster):
    topic = cluster.create_topic([[1, 2]], config={"min.insync.replicas": 1})
    write(cluster[1], topic, b"kept")
    cluster[2].stop()
    write(cluster[1], topic, b"lost", b"lost too")
    cluster[1].stop()
    cluster[2].start()
    assert cluster.state(topic).leader == -1
    wanted = [{"topic": topic, "partitions": [0]}]
    cluster[3].ask("ElectLeaders", electionType=1, topicPartitions=wanted)
    wait_until(lambda: cluster.end_offset(topic) == 1)
    write(cluster[2], topic, b"new")
    cluster.restore()
    assert b"lost" not in identical_replicas(cluster, topic, 2)
    assert read(cluster, topic) == ["kept", "new"]


def test_a_broker_that_stops_hands_over_first(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    cluster[1].stop()
    state = cluster.state(topic, asking=cluster[2])
    assert (state.leader, state.isr) == (2, {2, 3})
    assert write(cluster[2], topic, b"at once") == 0


def test_a_follower_names_the_leader(cluster):
    topic = cluster.create_topic([[2, 1]])
    data = [{"name": topic, "partitionData": [{"index": 0, "records": make_batch([b"v"])}]}]
    for asked in (1, 3):
        answer = cluster[asked].ask("Produce", 12, acks=-1, topicData=data)
        (outcome,) = answer["responses"][0]["partitionResponses"]
        assert outcome["errorCode"] == NOT_LEADER
        assert outcome["currentLeader"] == {"leaderId": 2, "leaderEpoch": 0}
        (node,) = answer["nodeEndpoints"]
        assert (node["nodeId"], node["port"], node["rack"]) == (2, cluster[2].port, "b")


def test_a_consumer_is_sent_to_the_replica_in_its_rack(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    write(cluster[1], topic, b"near")
    led = fetch(cluster[1], topic, rackId="a")
    assert (led["preferredReadReplica"], b"near" in led["records"]) == (-1, True)
    assert fetch(cluster[1], topic, rackId="elsewhere")["preferredReadReplica"] == -1
    for rack, node_id in (("b", 2), ("c", 3)):
        sent_on = fetch(cluster[1], topic, rackId=rack)
        assert (sent_on["preferredReadReplica"], sent_on["records"]) == (node_id, b"")
        near = fetch(cluster[node_id], topic, rackId=rack, minBytes=1, maxWaitMs=30_000)
        assert near["records"] == led["records"]
        assert fetch(cluster[node_id], topic, version=10)["errorCode"] == NOT_LEADER
        assert fetch(cluster[node_id], topic, 5)["errorCode"] == OFFSET_OUT_OF_RANGE


@pytest.mark.parametrize("leader", [1, 2])
def test_a_follower_that_has_missed_a_deletion_starts_again_from_the_leader(cluster, leader):
    topic = cluster.create_topic([[leader, 3 - leader, 3]])
    write(cluster[leader], topic, b"old")
    cluster[3].stop()
    write(cluster[leader], topic, b"gone")
    write(cluster[leader], topic, b"half gone", b"half kept")
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "offset": 3}]}]
    (deleted,) = cluster[leader].ask("DeleteRecords", topics=topics)["topics"][0]["partitions"]
    assert (deleted["errorCode"], deleted["lowWatermark"]) == (0, 3)
    assert fetch(cluster[3 - leader], topic, 3)["logStartOffset"] == 3
    cluster.restore()
    reassign(cluster[3], topic, [3, 1, 2])
    cluster.elect_preferred_leaders(topic)
    write(cluster[3], topic, b"new")
    assert read(cluster, topic) == ["half kept", "new"]


def test_a_new_replica_copies_a_compacted_log(cluster):
    config = {"cleanup.policy": "compact", "segment.ms": 1, "min.cleanable.dirty.ratio": 0.01}
    topic = cluster.create_topic([[1]], config=config)
    for i in range(10):
        with cluster[1].wire() as wire:
            wire.produce(topic, make_batch([b"%d" % i], timestamps=[10_000 * (i + 1)]))
    wait_until(lambda: read(cluster, topic) == ["8", "9"], "compaction")
    reassign(cluster[1], topic, [3, 2])
    wait_until(lambda: cluster.state(topic).replicas == [3, 2], "the reassignment")
    assert cluster.leader(topic).node_id == 3
    assert read(cluster, topic) == ["8", "9"]
    wait_until(lambda: not cluster[1].replica_folder(topic), "the old replica to go")


@pytest.mark.parametrize("side, limited, replica", [("leader", 1, "0:1"), ("follower", 3, "0:3")])
def test_a_throttle_holds_a_reassignment_back_until_it_is_lifted(cluster, side, limited, replica):
    topic = cluster.create_topic([[1]], config={f"{side}.replication.throttled.replicas": replica})
    fill(cluster, topic, 30)
    rate = f"{side}.replication.throttled.rate"
    configure(cluster[limited], BROKER, limited, {rate: 500_000})
    try:
        reassign(cluster[1], topic, [1, 3])
        wait_until(lambda: len(cluster.replica_bytes(topic).get(3, b"")) > 2_000_000)
        # Unthrottled it would be done by now.
        write(cluster[2], cluster.create_topic([[2, 1, 3]]), b"others go on")
        assert len(cluster.replica_bytes(topic)[3]) < 20_000_000
        assert cluster.state(topic).isr == {1}
    finally:
        configure(cluster[limited], BROKER, limited, {rate: None})
    cluster.wait_for_isr(topic, {1, 3})
    assert identical_replicas(cluster, topic, 2)


def test_followers_sync_before_they_acknowledge_if_flush_messages_says_so(cluster):
    topic = cluster.create_topic([[1, 2, 3]])
    configure(cluster[1], TOPIC, topic, {"flush.messages": 1})
    assert [write(cluster[1], topic, b"v") for _ in range(20)] == list(range(20))
    assert identical_replicas(cluster, topic)


def test_a_wiped_broker_fetches_everything_again(cluster):
    topic = cluster.create_topic([[3, 2, 1]])
    write(cluster[3], topic, b"one", b"two")
    cluster[3].kill()
    cluster[3].wipe()
    cluster.restore()
    cluster.elect_preferred_leaders(topic)
    assert read(cluster, topic) == ["one", "two"]
    assert described(cluster[1], topic)["offlineReplicas"] == []
