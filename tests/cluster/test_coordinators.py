"""Transactions and groups whose parts are on different brokers, and that outlive any one of them.

Broker 1 is always beck's. In the mixed cluster broker 2 is Apache's.
"""

import base64
import json
import subprocess

import pytest

from support.cluster import Cluster
from support.command import BECK
from support.groups import Consumer, ShareConsumer
from support.process import Background
from support.queues import BRISK_GROUPS, configure, described
from support.routing import (
    ROTATED,
    Router,
    error_codes,
    name_coordinated_by,
    place_coordinators,
)
from support.streams_groups import StreamThread, counting, settle
from support.transactions import (
    FLOWS,
    NOT_AVAILABLE,
    NOT_COORDINATOR,
    Transactor,
    committed_offset,
    read,
)
from support.waiting import wait_until
from support.wire import make_batch

UNKNOWN_TOPIC, NOT_LEADER, INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE = 3, 6, 47, 48
UNSTABLE_OFFSET, ABORTABLE = 88, 120
ACCEPT, RELEASE = 1, 2
KINDS = {"beck": ["beck"] * 3, "mixed": ["beck", "kafka", "beck"]}
SETTINGS = BRISK_GROUPS | {"offsets.commit.timeout.ms": 1500}


@pytest.fixture(scope="module", params=KINDS)
def shared_cluster(request, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), KINDS[request.param], SETTINGS) as cluster:
        yield place_coordinators(cluster)


@pytest.fixture
def topic(cluster):
    """Also puts every coordinator back where it began."""
    cluster.elect_preferred_leaders()
    return cluster.create_topic(ROTATED)


@pytest.fixture
def router(cluster):
    return Router(cluster)


def write_everywhere(producer, topic, group, offset):
    for partition in range(3):
        producer.send(topic, b"v", partition=partition)
    assert producer.commit_offset(group, topic, offset) == 0


def assert_readable(router, topic, shown, end):
    for partition in range(3):
        wait_until(lambda p=partition: read(router, topic, partition=p)[1] >= end, "the markers")
        assert read(router, topic, partition=partition)[0] == shown


def commit(wire, group, topic, offset):
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "committedOffset": offset}]}]
    return error_codes(wire.ask("OffsetCommit", 9, groupId=group, topics=topics))


@pytest.mark.parametrize(("coordinator", "of_group"), [(1, 2), (2, 1)])
@pytest.mark.parametrize("flow", ["explicit", "implicit"])
def test_a_transaction_spans_brokers(router, topic, flow, coordinator, of_group):
    group = name_coordinated_by(of_group)
    producer = Transactor(router, name_coordinated_by(coordinator), flow).start()
    write_everywhere(producer, topic, group, 5)
    assert committed_offset(router, group, topic)[0] == UNSTABLE_OFFSET
    assert read(router, topic, partition=1) == ([], 0)
    assert producer.end(True) == 0
    write_everywhere(producer, topic, group, 6)
    assert producer.end(False) == 0
    assert_readable(router, topic, [0], 4)
    assert committed_offset(router, group, topic) == (0, 5)


@pytest.mark.parametrize(("coordinator", "leader"), [(1, 2), (2, 1)])
def test_a_leader_refuses_what_another_brokers_coordinator_does(router, topic, coordinator, leader):
    name, partition = name_coordinated_by(coordinator), leader - 1
    refusals = [INVALID_TXN_STATE, ABORTABLE, INVALID_PRODUCER_EPOCH]
    for flow, code in zip(FLOWS, refusals, strict=True):
        producer = Transactor(router, name, flow).start()
        if flow == "implicit":
            Transactor(router, name).start()
        assert producer.write(topic, b"v", partition=partition) == code
    assert router.cluster.end_offset(topic, partition) == 0


@pytest.mark.parametrize("victim", [1, 2])
def test_an_open_transaction_outlives_its_coordinators(cluster, router, topic, victim):
    group = name_coordinated_by(victim)
    producer = Transactor(router, name_coordinated_by(victim)).start()
    write_everywhere(producer, topic, group, 5)
    cluster[victim].kill()
    assert committed_offset(router, group, topic)[0] == UNSTABLE_OFFSET
    assert producer.end(True) == 0
    assert_readable(router, topic, [0], 2)
    assert committed_offset(router, group, topic) == (0, 5)


def test_markers_follow_a_leader_that_has_fallen_silent(cluster, router, topic):
    group = name_coordinated_by(3)
    producer = Transactor(router, name_coordinated_by(1)).start()
    write_everywhere(producer, topic, group, 5)
    cluster[3].pause()
    assert producer.end(True) == 0
    assert_readable(router, topic, [0], 2)
    assert committed_offset(router, group, topic) == (0, 5)


def test_many_transactions_end_at_once(router, topic):
    producers = [Transactor(router, name_coordinated_by(1)).start() for _ in range(20)]
    for producer in producers:
        producer.send(topic, b"v", partition=1)
    # On connections that are open already, so that they arrive together and share requests.
    with router.cluster[1].wire() as wire:
        connections = [wire.connect() for _ in producers]
        for index, (connection, producer) in enumerate(zip(connections, producers, strict=True)):
            named = {"transactionalId": producer.name} | producer.identity
            connection.send("EndTxn", committed=index % 2 == 0, **named)
        assert [connection.receive()["errorCode"] for connection in connections] == [0] * 20
    committed = list(range(0, 20, 2))
    wait_until(lambda: read(router, topic, partition=1) == (committed, 40), "one marker each")


def test_the_next_coordinator_completes_a_decided_transaction(cluster, router):
    """Both are beck's, since Apache's takes a partition without a leader for a deleted one."""
    cluster.elect_preferred_leaders()
    lonely = cluster.create_topic([[2]])
    producer = Transactor(router, name_coordinated_by(3)).start()
    producer.send(lonely, b"v")
    cluster[2].stop()
    assert producer.ask("EndTxn", committed=True)["errorCode"] == 0
    assert producer.describe() == "PrepareCommit"
    cluster[3].stop()
    cluster[2].start()
    producer.settle()
    assert producer.describe() == "CompleteCommit"
    assert read(router, lonely)[0] == [0]


def test_the_next_coordinator_aborts_a_transaction_that_has_timed_out(cluster, router, topic):
    producer = Transactor(router, name_coordinated_by(3), timeout_ms=4000).start()
    producer.send(topic, b"v", partition=1)
    cluster[3].kill()
    wait_until(lambda: read(router, topic, partition=1) == ([], 2), "the abort")
    assert producer.write(topic, b"late", partition=1) == INVALID_PRODUCER_EPOCH


@pytest.mark.parametrize("victim", [1, 2])
def test_a_group_keeps_its_members_and_offsets_when_it_moves(cluster, router, topic, victim):
    group = name_coordinated_by(victim)
    member = Consumer(router, group, "m", [topic])
    wait_until(lambda: member.beat() == 0 and member.partitions == [0, 1, 2], "the partitions")
    member.commit(topic, 0, 7)
    cluster[victim].pause()
    assert committed_offset(router, group, topic) == (0, 7)
    assert (member.beat(), member.partitions) == (0, [0, 1, 2])
    member.commit(topic, 0, 8)

    cluster[victim].resume()
    with cluster[victim].wire() as wire:
        wait_until(lambda: commit(wire, group, topic, 1) == {NOT_COORDINATOR}, "its resignation")
    cluster.restore()
    cluster.elect_preferred_leaders()
    assert committed_offset(router, group, topic) == (0, 8)


def test_a_commit_needs_two_replicas(cluster, router, topic):
    group = name_coordinated_by(1)
    assert commit(router, group, topic, 1) == set()
    cluster[2].stop()
    cluster[3].stop()
    cluster.wait_for_isr("__consumer_offsets", [1])
    with cluster[1].wire() as wire:
        for _ in range(20):
            assert commit(wire, group, topic, 2) == {NOT_AVAILABLE}
        assert committed_offset(wire, group, topic) == (0, 1)
    cluster[3].start()
    assert commit(router, group, topic, 3) == set()
    assert committed_offset(router, group, topic) == (0, 3)
    assert "reloading" not in cluster[1].log


def test_a_deleted_topic_takes_its_offsets_from_a_coordinator_without_it(cluster, router):
    cluster.elect_preferred_leaders()
    topic, group = cluster.create_topic([[2, 3]]), name_coordinated_by(1)
    assert commit(router, group, topic, 1) == set()
    cluster[3].beck("topics", "--delete", "--topic", topic)
    everything = {"groups": [{"groupId": group, "topics": None}]}
    wait_until(lambda: not router.ask("OffsetFetch", 9, **everything)["groups"][0]["topics"])


def partitions_by_subtopology(thread):
    return {
        each["subtopologyId"]: sorted(each["partitions"]) for each in thread.tasks["activeTasks"]
    }


def test_a_streams_group_gets_its_topics_and_outlives_its_coordinator(cluster, router, topic):
    group = name_coordinated_by(1)
    thread = StreamThread(router, group, "m", counting(group, topic))
    settle(thread)
    assert sorted(cluster.state(f"{group}-counts-changelog", 2).replicas) == [1, 2, 3]
    tasks = {"0": [0, 1, 2], "1": [0, 1, 2]}
    assert partitions_by_subtopology(thread) == tasks
    cluster[1].kill()
    settle(thread)
    assert partitions_by_subtopology(thread) == tasks


def test_transactions_go_on_while_the_controller_is_away(cluster, router, topic):
    group, name = name_coordinated_by(2), name_coordinated_by(1)
    Transactor(router, name).start()
    cluster.active_controller().pause()
    missing = {"topics": [{"name": f"{topic}-new"}], "allowAutoTopicCreation": True}
    assert error_codes(cluster[1].ask("Metadata", **missing)) == {UNKNOWN_TOPIC}
    producer = Transactor(router, name)
    assert producer.init() == 0
    write_everywhere(producer, topic, group, 5)
    assert producer.end(True) == 0
    assert_readable(router, topic, [0], 2)
    assert committed_offset(router, group, topic) == (0, 5)


class Jobs:
    """Ten records in partition 0 of a topic of its own, for a share group that starts at them."""

    def __init__(self, cluster, leader, of_group, of_state):
        cluster.elect_preferred_leaders()
        self.cluster, self.router = cluster, Router(cluster)
        self.topic = cluster.create_topic([ROTATED[leader - 1]])
        (known,) = cluster[1].ask("Metadata", topics=[{"name": self.topic}])["topics"]
        self.topic_id = known["topicId"]
        printed = base64.urlsafe_b64encode(self.topic_id).decode().rstrip("=")
        self.group = name_coordinated_by(of_group, {f":{printed}:0": of_state})
        configure(cluster[leader], self.group, {"share.auto.offset.reset": "earliest"})
        for _ in range(10):
            assert self.router.produce(self.topic, make_batch([b"job"]))["errorCode"] == 0

    def worker(self, wire):
        """A member that fetches from the broker of this wire."""
        worker = ShareConsumer(wire, self.group, "m", self.topic, self.topic_id)
        worker.wire = self.router
        return worker.join()

    def lag(self):
        rows = described(self.cluster, "share-groups", self.group)
        return rows[0]["lag"] if rows else None


def take(worker):
    return wait_until(lambda: worker.fetch(maxWaitMs=500), "records")


def judge(worker, *verdicts):
    assert error_codes(worker._ask("ShareAcknowledge", verdicts, {})) == set()


@pytest.mark.parametrize("places", [(1, 2, 3), (3, 1, 2), (2, 3, 1)], ids=str)
def test_a_share_group_spans_three_brokers(cluster, places):
    jobs = Jobs(cluster, *places)
    with cluster[places[0]].wire() as wire:
        worker = jobs.worker(wire)
        assert take(worker) == [(0, 9, 1)]
        judge(worker, (0, 5, ACCEPT), (6, 9, RELEASE))
        wait_until(lambda: jobs.lag() == 4, "the lag")
        worker.acknowledge(shareSessionEpoch=-1)
        worker.beat(memberEpoch=-1)

    rewind = ["reset-offsets", jobs.group, "--topic", jobs.topic, "--to-earliest", "--execute"]
    cluster.beck("share-groups", *rewind)
    assert jobs.lag() == 10
    cluster.beck("share-groups", "delete", jobs.group)
    topics = [{"topicId": jobs.topic_id, "partitions": [{"partition": 0}]}]
    left = cluster[places[2]].ask("ReadShareGroupStateSummary", groupId=jobs.group, topics=topics)
    assert left["results"][0]["partitions"][0]["startOffset"] == -1


@pytest.mark.parametrize("of_state", [2, 3])
def test_a_verdict_waits_for_the_next_share_coordinator(cluster, of_state):
    jobs = Jobs(cluster, 1, 1, of_state)
    with cluster[1].wire() as wire:
        worker = jobs.worker(wire)
        assert take(worker) == [(0, 9, 1)]
        cluster[of_state].kill()
        judge(worker, (0, 5, ACCEPT))
        assert jobs.lag() == 4


def test_a_share_partition_goes_on_from_each_leaders_verdicts(cluster):
    jobs = Jobs(cluster, 1, 3, 3)
    with cluster[1].wire() as first, cluster[2].wire() as second:
        worker = jobs.worker(first)
        assert take(worker) == [(0, 9, 1)]
        judge(worker, (0, 2, ACCEPT))
        cluster[1].pause()
        assert cluster.leader(jobs.topic) is cluster[2]
        other = jobs.worker(second)
        assert [run[:2] for run in take(other)] == [(3, 9)]
        judge(other, (3, 6, ACCEPT))

        cluster.restore()
        asked = {"topics": [{"topicId": jobs.topic_id, "partitions": [{"partitionIndex": 0}]}]}
        answer = first.ask("ShareFetch", groupId=jobs.group, memberId="lost", **asked)
        (refused,) = answer["responses"][0]["partitions"]
        assert (refused["errorCode"], refused["currentLeader"]["leaderId"]) == (NOT_LEADER, 2)
        assert [each["port"] for each in answer["nodeEndpoints"]] == [cluster[2].port]
        cluster.elect_preferred_leaders()
        assert [run[:2] for run in take(worker)] == [(7, 9)]


@pytest.mark.parametrize(
    "command",
    [
        ["consume", "--from-beginning"],
        ["consume", "--from-beginning", "-X", "group.protocol=consumer"],
        ["share-consume"],
    ],
    ids=["classic", "consumer", "share"],
)
def test_the_consuming_tools_follow_their_coordinator(cluster, topic, command):
    group = name_coordinated_by(3)
    tool = "share-groups" if command[0] == "share-consume" else "consumer-groups"
    for broker in cluster.live:
        configure(broker, group, {"share.auto.offset.reset": "earliest"})
    lines = [f"{number}:" for number in range(60)]

    def feed(some):
        cluster.beck("produce", topic, "-K:", stdin="".join(f"{line}{line}\n" for line in some))

    with Background(BECK, *command, "-b", cluster.address, topic, "-g", group) as consumer:
        feed(lines[:30])
        consumer.wait_until(lambda: len(consumer.lines) >= 30)
        cluster[3].kill()
        feed(lines[30:])
        consumer.wait_until(lambda: set(consumer.lines) == set(lines))
        wait_until(lambda: [r["lag"] for r in described(cluster, tool, group)] == [0] * 3, "no lag")
        assert consumer.stop() == 0, consumer.stderr


def test_a_transactional_produce_follows_its_coordinator(cluster, topic):
    name = name_coordinated_by(3)
    command = ["produce", "-b", cluster.address, topic, "-K:", "--transactional-id", name]
    with Background(BECK, *command, stdin=subprocess.PIPE) as producer:
        with producer.process.stdin as pipe:
            pipe.write(b"0:0\n")
            pipe.flush()
            producer.wait_until(lambda: any(cluster.end_offset(topic, p) for p in range(3)))
            cluster[3].kill()
            pipe.write("".join(f"{n}:{n}\n" for n in range(1, 60)).encode())
        assert producer.wait() == 0, producer.stderr
    Transactor(Router(cluster), name).settle()
    shown = cluster.beck("consume", topic, "-e", "--isolation-level", "read_committed", "--json")
    assert sorted(int(json.loads(line)["value"]) for line in shown.lines) == list(range(60))
