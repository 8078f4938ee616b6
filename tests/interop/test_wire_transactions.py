"""Transactions answer as Kafka's do, in the older flows and in that of KIP-890."""

import contextlib

import pytest

from support.groups import (
    ACCEPT,
    ClassicConsumer,
    Consumer,
    ShareConsumer,
    await_coordinator,
    configure_group,
)
from support.names import unique_name
from support.transactions import CONCURRENT, FLOWS, Transactor, committed_offset, read
from support.waiting import wait_until
from support.wire import NOW, Wire, all_versions, make_batch

COMMIT, ABORT = True, False
OUT_OF_ORDER, INVALID_EPOCH, INVALID_STATE, UNSTABLE, FENCED = 45, 47, 48, 88, 90

each_flow = pytest.mark.parametrize("flow", FLOWS)


def has_new_producer_id(wire):
    return wire.ask("InitProducerId", noted=False, transactionalId=None)["errorCode"] == 0


@pytest.fixture
def alike(alike_in_groups):
    # Producer id 0 would be compared as a field's default, so no scenario may be the one to get it.
    alike_in_groups(lambda wire: wire.note("id", wait_until(lambda: has_new_producer_id(wire))))
    return alike_in_groups


@pytest.fixture
def name():
    """Serves as the topic, the group and the transactional id."""
    return unique_name()


def begin(wire, name, flow="implicit", **options):
    wire.create_topic(name, 2)
    await_coordinator(wire, name)
    return Transactor(wire, name, flow, **options).start()


def describe_producers(wire, topic, *partitions):
    topics = [{"name": topic, "partitionIndexes": partitions}]
    answer = wire.ask("DescribeProducers", noted=False, topics=topics)
    for partition in answer["topics"][0]["partitions"]:
        for producer in partition["activeProducers"]:
            producer["lastTimestamp"] = producer["lastTimestamp"] > NOW
    wire.note("DescribeProducers", answer)


@each_flow
def test_readers_stop_at_an_open_transaction_and_skip_an_aborted_one(alike, name, flow):
    def scenario(wire):
        one = begin(wire, name, flow)
        other = Transactor(wire, name + "-2", flow).start()
        wire.produce(name, make_batch([b"plain"]))
        one.send(name, b"a", b"b")
        other.send(name, b"c")
        one.send(name, b"elsewhere", partition=1)
        one.describe()
        other.end(ABORT)
        assert read(wire, name) == ([0], 1)
        assert read(wire, name, committed=False) == ([0, 1, 3], 1)
        assert read(wire, name, offset=3) == ([], 1)
        for level in (0, 1):
            for time in (-1, -3, NOW + 1):
                topics = [{"name": name, "partitions": [{"partitionIndex": 0, "timestamp": time}]}]
                answer = wire.ask(
                    "ListOffsets", noted=False, replicaId=-1, isolationLevel=level, topics=topics
                )
                wire.note("offset", answer["topics"][0]["partitions"][0]["offset"])
        one.end(COMMIT)
        other.send(name, b"d")
        other.end(COMMIT)
        assert read(wire, name) == ([0, 1, 6], 8)
        assert read(wire, name, offset=5) == ([6], 8)
        assert read(wire, name, partition=1) == ([0], 2)
        one.describe()
        describe_producers(wire, name, 1, 2)
        describe_producers(wire, "no name", 0)

    alike(scenario)


@pytest.mark.parametrize("flow", ["explicit", "implicit"])
@pytest.mark.parametrize("state", ["empty", "ongoing", "committed", "aborted", "taken over"])
def test_ending_in_each_state_with_each_epoch(alike, name, flow, state):
    def scenario(wire):
        wire.create_topic(name)
        cases = [(step, commits) for step in (-2, -1, 0, 1) for commits in (COMMIT, ABORT)]
        for number, (step, commits) in enumerate(cases):
            producer = Transactor(wire, f"{name}-{number}", flow).start()
            producer.init()
            producer.init()
            if state != "empty":
                producer.send(name, b"a")
            if state in ("committed", "aborted"):
                producer.end(state == "committed")
            if state == "taken over":
                assert Transactor(wire, producer.name).init() == CONCURRENT
                producer.settle()
            producer.end(commits, producerEpoch=producer.identity["producerEpoch"] + step)
            producer.describe()

    alike(scenario)


@each_flow
def test_a_new_producer_fences_the_old_one_at_every_version(alike, name, flow):
    def scenario(wire):
        old = begin(wire, name, flow)
        old.send(name, b"a")
        old.commit_offset(name, name, 5)
        Transactor(wire, name, flow).start().describe()
        assert old.write(name, b"late") == old.write(name, b"late", partition=1) == INVALID_EPOCH
        for version in range(4):
            old.add(name, 0, version=version)
        for version in all_versions("AddOffsetsToTxn"):
            old.ask("AddOffsetsToTxn", version, groupId=name)
        for version in all_versions("TxnOffsetCommit"):
            old.commit_offset(name, name, 6, adds=False, version=version)
        assert [old.end(COMMIT, version) for version in all_versions("EndTxn")][-1] == FENCED
        assert [old.init(version) for version in (3, 4)] == [INVALID_EPOCH, FENCED]
        assert read(wire, name) == ([], 2)
        assert committed_offset(wire, name, name) == (0, -1)

    alike(scenario)


def test_asking_for_an_id_and_asking_again(alike, name):
    def scenario(wire):
        producer = begin(wire, name)
        for version in all_versions("InitProducerId"):
            producer.init(version)
        before = producer.identity
        producer.init()
        assert producer.init(**before) == 0
        producer.init(producerEpoch=0)
        producer.init(producerId=before["producerId"] + 999)
        for timeout in (0, 900_000, 900_001):
            producer.init(transactionTimeoutMs=timeout)
        producer.send(name, b"a")
        assert producer.init() == CONCURRENT
        producer.settle()
        assert producer.init() == 0
        producer.describe()
        for id_ in ("", name + "-unknown"):
            stranger = Transactor(wire, id_, "explicit")
            stranger.identity = {"producerId": 1 << 40, "producerEpoch": 0}
            stranger.add(name, 0)
            stranger.write(name, b"a")
            stranger.end(COMMIT)
            stranger.describe()

    alike(scenario)


@each_flow
def test_a_write_outside_its_transaction_opens_none(alike, name, flow):
    def scenario(wire):
        producer = begin(wire, name, flow)
        producer.write(name, b"not added", sequence=3)
        producer.commit_offset(name, name, 1, adds=False)
        producer.add(name, 0, 7)
        producer.add("__consumer_offsets", 0)
        producer.add(name, 0)
        assert producer.write(name, b"overtakes", sequence=4) == OUT_OF_ORDER
        assert producer.write(name, b"a", sequence=0) == producer.write(name, b"a", sequence=0) == 0
        assert producer.write(name, b"not transactional", attributes=0) == INVALID_STATE
        ended = producer.identity
        producer.end(COMMIT)
        producer.identity = ended
        assert producer.write(name, b"late", sequence=1) != 0
        assert read(wire, name) == ([0], 2)

    alike(scenario)


@each_flow
def test_a_transaction_that_outlasts_its_timeout_is_aborted(alike, name, flow):
    def scenario(wire):
        producer = begin(wire, name, flow, timeout_ms=1)
        producer.add(name, 0)
        wait_until(lambda: producer.describe(noted=False) == "CompleteAbort", "the timeout")
        producer.describe()
        assert read(wire, name) == ([], 1)
        assert producer.write(name, b"late") == INVALID_EPOCH
        assert producer.end(COMMIT) != 0
        assert producer.init() == 0

    alike(scenario)


@each_flow
def test_offsets_count_once_their_transaction_commits(alike, name, flow):
    def scenario(wire):
        one = begin(wire, name, flow)
        other = Transactor(wire, name + "-2", flow).start()
        tool = Consumer(wire, name, "", [])
        for commits, expected in ((ABORT, -1), (COMMIT, 5)):
            assert one.commit_offset(name, name, 5) == 0
            assert committed_offset(wire, name, name) == (UNSTABLE, -1)
            assert committed_offset(wire, name, name, stable=False) == (0, -1)
            one.end(commits)
            assert committed_offset(wire, name, name) == (0, expected)

        one.commit_offset(name, name, 6)
        wire.ask("OffsetFetch", 7, groupId=name, topics=None, requireStable=True)
        tool.commit(name, 0, 7, epoch=-1)
        one.end(COMMIT)
        assert committed_offset(wire, name, name) == (0, 7)

        one.commit_offset(name, name, 8)
        other.commit_offset(name, name, 9)
        other.end(COMMIT)
        one.end(COMMIT)
        assert committed_offset(wire, name, name) == (0, 9)

        one.commit_offset(name, name, 10)
        one.commit_offset(name, name, 10, partition=2)
        one.commit_offset("", name, 10, adds=False)
        wire.ask("DeleteGroups", groupsNames=[name])
        one.end(COMMIT)
        assert committed_offset(wire, name, name) == (0, -1)

    alike(scenario)


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_only_a_current_member_has_its_offsets_committed(alike, name, protocol):
    def scenario(wire):
        wire.create_topic(name, 4)
        await_coordinator(wire, name)
        producer = Transactor(wire, name).start()
        producer.commit_offset(name, name, 1, generationId=3, memberId="nobody")
        if protocol == "classic":
            member = ClassicConsumer(wire, name, name)
            member.rejoin()
            id_, generation = member.fields["memberId"], member.fields["generationId"]
        else:
            member = Consumer(wire, name, "member", [name])
            wait_until(lambda: member.beat(noted=False) == 0 and member.partitions)
            id_, generation = "member", member.epoch
        assert producer.commit_offset(name, name, 2, generationId=generation, memberId=id_) == 0
        for step in (-1, 1):
            assert producer.commit_offset(
                name, name, 3, generationId=generation + step, memberId=id_
            )
        producer.commit_offset(name, name, 3, generationId=generation, memberId="nobody")
        producer.commit_offset(
            name, name, 3, generationId=generation, memberId="x", groupInstanceId="old"
        )
        assert producer.commit_offset(name, name, 4) == 0
        producer.end(COMMIT)
        assert committed_offset(wire, name, name) == (0, 4)

    alike(scenario)


def test_what_brokers_and_operators_send(alike, name):
    def scenario(wire):
        producer = begin(wire, name)
        producer.send(name, b"a")
        for version, verifies in ((4, True), (5, True), (5, False), (5, True)):
            asked = producer.identity | {"transactionalId": name, "verifyOnly": verifies}
            asked["topics"] = [{"name": name, "partitions": [0, 1]}]
            wire.ask("AddPartitionsToTxn", version, transactions=[asked])

        def mark(version, **fields):
            topics = [{"name": name, "partitionIndexes": [0, 9]}]
            marker = producer.identity | {"transactionResult": ABORT, "topics": topics} | fields
            wire.ask("WriteTxnMarkers", version, markers=[marker])
            describe_producers(wire, name, 0)

        mark(2, transactionVersion=2)
        assert read(wire, name) == ([], 0)
        mark(1, coordinatorEpoch=0)
        assert read(wire, name) == ([], 2)
        mark(1, coordinatorEpoch=-1)
        producer.end(ABORT)

    alike(scenario)


def test_listing_by_state_producer_age_and_pattern(alike, name):
    def scenario(wire):
        ongoing = begin(wire, name)
        ongoing.send(name, b"a")
        idle = Transactor(wire, name + "-idle").start()
        ids = [each.identity["producerId"] for each in (ongoing, idle)]
        for version in all_versions("ListTransactions"):
            wire.ask("ListTransactions", version, producerIdFilters=ids)
        for fields in (
            {"stateFilters": ["Ongoing", "Dead", "ongoing"]},
            {"stateFilters": ["Nonsense"]},
            {"durationFilter": 3_600_000},
            {"transactionalIdPattern": ".*-idle"},
            {"transactionalIdPattern": "idle"},
            {"transactionalIdPattern": ""},
            {"transactionalIdPattern": "("},
        ):
            wire.ask("ListTransactions", producerIdFilters=ids, **fields)
        ongoing.end(COMMIT)

    alike(scenario)


def test_a_deleted_topic_does_not_hold_a_transaction_up(alike, name):
    def scenario(wire):
        producer = begin(wire, name)
        producer.send(name, b"a")
        wire.ask("DeleteTopics", 5, topicNames=[name])
        wire.await_partitions(name, 0)
        assert producer.end(COMMIT) == 0
        assert producer.describe() == "CompleteCommit"

    alike(scenario)


def test_the_stable_offset_follows_deleted_records(alike, name):
    def scenario(wire):
        producer = begin(wire, name)
        for value in (b"a", b"b", b"c"):
            producer.send(name, value)
        cut = [{"name": name, "partitions": [{"partitionIndex": 0, "offset": 2}]}]
        wire.ask("DeleteRecords", topics=cut)
        assert read(wire, name, offset=2) == ([], 2)
        producer.end(ABORT)
        assert read(wire, name, offset=2) == ([], 4)

    alike(scenario)


@pytest.mark.parametrize(
    ("level", "expected"), [("read_committed", [2, 3]), ("read_uncommitted", [0, 1, 2, 3])]
)
def test_a_share_group_gets_aborted_records_only_if_it_reads_uncommitted(
    alike, name, level, expected
):
    def scenario(wire):
        topic_id = wire.create_topic(name)
        producer = Transactor(wire, name).start()
        configure_group(wire, name, share_auto_offset_reset="earliest", share_isolation_level=level)
        producer.send(name, b"aborted", b"too")
        producer.end(ABORT)
        producer.send(name, b"open")
        member = ShareConsumer(wire, name, "member", name, topic_id).join()
        got = []

        def take(until):
            for first, last, _ in member.fetch(noted=False, maxWaitMs=100):
                got.extend(range(first, last + 1))
                member.acknowledge((first, last, ACCEPT), noted=False)
            return until in got

        wait_until(lambda: take(2), "the marker")
        assert take(3) == (level == "read_uncommitted")
        producer.end(COMMIT)
        wait_until(lambda: take(4), "the second marker")
        assert got == [*expected, 4]

    alike(scenario)


def test_a_share_fetch_passes_a_long_aborted_transaction_without_waiting(beck, name):
    with contextlib.closing(Wire(beck)) as wire:
        topic_id = wire.create_topic(name)
        producer = Transactor(wire, name).start()
        settings = {
            "share_auto_offset_reset": "earliest",
            "share_isolation_level": "read_committed",
        }
        configure_group(wire, name, **settings)
        for _ in range(50):
            producer.send(name, b"aborted")
        producer.end(ABORT)
        member = ShareConsumer(wire, name, "member", name, topic_id).join()
        assert member.fetch(maxRecords=2, maxWaitMs=600_000) == [(50, 50, 1)]
