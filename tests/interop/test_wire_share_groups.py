"""Share groups (KIP-932) answer as Kafka does."""

import base64

import pytest

from support.groups import (
    ACCEPT,
    GAP,
    REJECT,
    RELEASE,
    RENEW,
    Consumer,
    ShareConsumer,
    await_coordinator,
    configure_group,
)
from support.waiting import wait_until
from support.wire import NOW, all_versions, make_batch

BRIEFLY = {"maxWaitMs": 100}
EXACT = {"shareAcquireMode": 1}


def write(wire, topic, batches, size=10, timestamp=NOW):
    for _ in range(batches):
        wire.produce(topic, make_batch([b"v"] * size, timestamps=[timestamp] * size), noted=False)


def prepare(wire, group, topic, batches=3, **settings):
    """Two members of a group that starts at the beginning of batches of ten records."""
    topic_id = wire.create_topic(topic)
    write(wire, topic, batches)
    assert configure_group(wire, group, **{"share_auto_offset_reset": "earliest"} | settings) == 0
    return [ShareConsumer(wire, group, name, topic, topic_id).join() for name in "ab"]


def offsets(wire, group, topics=None):
    wire.ask("DescribeShareGroupOffsets", groups=[{"groupId": group, "topics": topics}])


def lag(wire, group):
    """Kafka's start offset is one acknowledgement behind, and its lag is not."""
    answer = wire.ask(
        "DescribeShareGroupOffsets", noted=False, groups=[{"groupId": group, "topics": None}]
    )
    wire.note("lag", answer["groups"][0]["topics"][0]["partitions"][0] | {"startOffset": None})


def test_members_join_and_leave(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = prepare(wire, group, topic)
        for member in (a, b):
            member.beat()
        wire.ask(
            "ShareGroupDescribe", groupIds=[group, "absent", ""], includeAuthorizedOperations=True
        )
        for flaw in [
            {"memberEpoch": 99},
            {"memberEpoch": 1},
            {"memberEpoch": -2},
            {"memberEpoch": 0},
        ]:
            a.beat(**flaw)
        for flaw in [{"memberId": "x"}, {"memberId": ""}, {"groupId": "absent"}, {"rackId": ""}]:
            a.beat(**flaw)
        a.beat(memberEpoch=a.epoch - 1, subscribedTopicNames=[topic])

        other = Consumer(wire, group, "c", [topic])
        other.beat()
        other.commit(topic, 0, 1, epoch=-1)
        wire.ask("ConsumerGroupDescribe", groupIds=[group])
        wire.ask("OffsetFetch", 7, groupId=group, topics=None)
        protocols = [{"name": "range", "metadata": b""}]
        wire.ask(
            "JoinGroup",
            groupId=group,
            sessionTimeoutMs=9000,
            protocolType="consumer",
            protocols=protocols,
        )
        wire.ask("DeleteGroups", groupsNames=[group])
        for member in (a, b):
            member.beat(memberEpoch=-1)
        listed = wire.ask("ListGroups", noted=False, typesFilter=["share"])["groups"]
        wire.note("listed", [each for each in listed if each["groupId"] == group])
        wire.ask("DeleteGroups", groupsNames=[group])
        wire.ask("ShareGroupDescribe", groupIds=[group])
        offsets(wire, group, [{"topicName": topic, "partitions": [0]}])

    alike_in_groups(scenario)


@pytest.mark.parametrize("version", all_versions("ShareFetch"))
def test_records_are_accepted_released_and_rejected(alike_in_groups, group, topic, version):
    def scenario(wire):
        a, b = prepare(wire, group, topic, 4)
        assert a.fetch(maxRecords=15, version=version) == [(0, 19, 1)]
        assert b.fetch(maxRecords=5, version=version) == [(20, 29, 1)]
        b.acknowledge((0, 0, ACCEPT), version=version)
        b.acknowledge((20, 29, ACCEPT), version=version)
        a.acknowledge((0, 4, ACCEPT), (5, 9, RELEASE, RELEASE, REJECT, GAP, RELEASE))
        lag(wire, group)
        a.acknowledge((10, 12, ACCEPT), (20, 20, ACCEPT))
        a.acknowledge((0, 4, REJECT))
        assert b.fetch() == [(5, 6, 2), (9, 9, 2), (30, 39, 1)]
        a.fetch((10, 19, ACCEPT), **BRIEFLY)
        b.fetch((5, 6, ACCEPT), (9, 9, ACCEPT), (30, 39, ACCEPT), **BRIEFLY)
        lag(wire, group)
        write(wire, topic, 1)
        assert a.fetch() == [(40, 49, 1)]

    alike_in_groups(scenario)


def test_both_modes_and_the_limit_on_records_in_flight(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = prepare(wire, group, topic, 15, share_partition_max_record_locks=100)
        assert a.fetch(maxRecords=3, **EXACT) == [(0, 2, 1)]
        assert b.fetch(maxRecords=12, **EXACT) == [(3, 14, 1)]
        a.fetch(maxRecords=25, batchSize=10)
        a.fetch(maxBytes=1)
        b.fetch()
        assert a.fetch(**BRIEFLY) == []
        b.acknowledge((3, 14, RELEASE))
        assert a.fetch(maxRecords=4, **EXACT) == [(3, 6, 2)]
        a.acknowledge((0, 6, ACCEPT))
        b.fetch(maxRecords=5, **EXACT)
        b.fetch()

    alike_in_groups(scenario)


def test_a_failing_record_is_singled_out_and_then_archived(alike_in_groups, group, topic):
    def scenario(wire):
        a, _ = prepare(wire, group, topic, 1)
        deliveries = 0
        while runs := a.fetch(noted=False, maxWaitMs=500):
            deliveries += sum(last - first + 1 for first, last, _ in runs)
            assert all(count < 5 or runs == [(first, first, 5)] for first, _, count in runs)
            if deliveries <= 35:
                wire.note("runs", runs)
            a.acknowledge(*((first, last, RELEASE) for first, last, _ in runs), noted=False)
        assert deliveries == 50
        lag(wire, group)

    alike_in_groups(scenario)


def test_a_lock_expires_unless_it_is_renewed(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = prepare(wire, group, topic, 1, share_record_lock_duration_ms=2000)
        a.fetch()
        assert b.fetch(maxWaitMs=1000) == []
        a.acknowledge((0, 4, RENEW))
        a.acknowledge((0, 4, RENEW), isRenewAck=True)
        a.fetch((0, 4, RENEW), isRenewAck=True)
        a.fetch((0, 4, RENEW), isRenewAck=True, maxWaitMs=0, minBytes=0, maxBytes=0, maxRecords=0)
        expired = []
        while len(expired) < 5:
            for first, last, count in b.fetch(noted=False):
                expired += [(offset, count) for offset in range(first, last + 1)]
        assert sorted(expired) == [(offset, 2) for offset in range(5, 10)]
        a.acknowledge((5, 9, ACCEPT))
        a.acknowledge((0, 4, ACCEPT))
        configure_group(wire, group, share_renew_acknowledge_enable="false")
        b.acknowledge((5, 9, RENEW), isRenewAck=True)

    alike_in_groups(scenario)


def test_the_end_of_a_session_or_connection_returns_its_records(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = prepare(wire, group, topic, 1)
        a.fetch()
        b.fetch(**BRIEFLY)
        a.acknowledge((0, 1, ACCEPT), shareSessionEpoch=-1)
        a.fetch()
        assert [run[:2] for run in b.fetch()] == [(2, 9)]
        a.session_epoch = 0
        a.fetch(**BRIEFLY)
        b.disconnect()
        assert a.fetch()

    alike_in_groups(scenario)


def test_bad_fetches_and_acknowledgements(alike_in_groups, group, topic):
    def scenario(wire):
        a, _ = prepare(wire, group, topic, 1)
        a.fetch((0, 0, ACCEPT))
        a.acknowledge((0, 0, ACCEPT))
        for flaw in [{"groupId": None}, {"memberId": ""}, {"memberId": "m" * 37}]:
            a.fetch(**flaw)
        for epoch in (5, -1):
            a.fetch(shareSessionEpoch=epoch)
        a.fetch()
        a.fetch(shareSessionEpoch=5)
        for flawed in [(3, 2, ACCEPT), (0, 2), (0, 2, ACCEPT, ACCEPT), (0, 0, 9), (5, 10, ACCEPT)]:
            a.acknowledge(flawed)
        a.acknowledge((4, 5, ACCEPT), (0, 1, ACCEPT))
        a.acknowledge((0, 1, ACCEPT), (1, 2, ACCEPT))
        a.session_epoch = 0
        a.fetch(topics=[{"topicId": a.topic_id, "partitions": [{"partitionIndex": 7}]}])

    alike_in_groups(scenario)


@pytest.mark.parametrize(("reset", "first"), [("latest", 20), ("by_duration:PT1H", 10)])
def test_where_a_group_starts(alike_in_groups, group, topic, reset, first):
    def scenario(wire):
        a, _ = prepare(wire, group, topic, 0, share_auto_offset_reset=reset)
        write(wire, topic, 1, timestamp=NOW - 7_200_000)
        write(wire, topic, 1)
        runs = a.fetch(maxWaitMs=1000)
        write(wire, topic, 1)
        assert (runs or a.fetch())[0][0] == first

    alike_in_groups(scenario)


def test_records_that_were_deleted_meanwhile_are_passed_over(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = prepare(wire, group, topic)
        a.fetch(maxRecords=10)
        b.fetch(maxRecords=10)
        a.acknowledge((0, 9, RELEASE))
        partitions = [{"partitionIndex": 0, "offset": 20}]
        wire.ask("DeleteRecords", topics=[{"name": topic, "partitions": partitions}])
        assert wait_until(lambda: a.fetch(noted=False, **BRIEFLY)) == [(20, 29, 1)]
        b.acknowledge((10, 19, ACCEPT))
        a.acknowledge((20, 29, ACCEPT))
        lag(wire, group)

    alike_in_groups(scenario)


def test_offsets_are_altered_and_deleted_in_an_empty_group(alike_in_groups, group, topic):
    starts = [{"partitionIndex": 0, "startOffset": 13}, {"partitionIndex": 4, "startOffset": 0}]

    def change(wire, api, name):
        topics = [{"topicName": each, "partitions": starts} for each in (topic, "absent")]
        wire.ask(f"{api}ShareGroupOffsets", groupId=name, topics=topics)

    def scenario(wire):
        a, b = prepare(wire, group, topic)
        offsets(wire, group)
        change(wire, "Alter", group)
        change(wire, "Delete", group)
        for member in (a, b):
            member.beat(noted=False, memberEpoch=-1)
        change(wire, "Alter", group)
        offsets(wire, group, [{"topicName": n, "partitions": [0]} for n in (topic, "absent")])
        a.epoch = 0
        assert a.join().fetch() == [(13, 29, 1)]
        a.acknowledge(shareSessionEpoch=-1, topics=[])
        a.beat(noted=False, memberEpoch=-1)
        for _ in range(2):
            change(wire, "Delete", group)
            offsets(wire, group)
        for api in ("Delete", "Alter"):
            await_coordinator(wire, group + "-new")
            change(wire, api, group + "-new")
            change(wire, api, "")
        offsets(wire, group + "-new")

    alike_in_groups(scenario)


def test_the_state_apis(alike_in_groups, group, topic):
    def batches(*rows):
        names = ("firstOffset", "lastOffset", "deliveryState", "deliveryCount")
        return [dict(zip(names, row, strict=True)) for row in rows]

    def scenario(wire):
        topic_id = wire.create_topic(topic)

        def ask(api, noted=True, **fields):
            topics = [{"topicId": topic_id, "partitions": [fields]}]
            answer = wire.ask(
                api.format("ShareGroupState"), noted=noted, groupId=group, topics=topics
            )
            return answer["results"][0]["partitions"][0]["errorCode"]

        def is_loaded():
            key = f"{group}:{base64.urlsafe_b64encode(topic_id).decode().rstrip('=')}:0"
            wire.ask("FindCoordinator", noted=False, keyType=2, coordinatorKeys=[key])
            return ask("Read{}Summary", noted=False) == 0

        wait_until(is_loaded, "the share coordinator")
        wire.ask("FindCoordinator", keyType=2, coordinatorKeys=["no key"])
        for api in ("Read{}Summary", "Read{}", "Write{}", "Delete{}"):
            ask(api)
        ask("Initialize{}", stateEpoch=4, startOffset=10)
        ask("Initialize{}", stateEpoch=3)
        ask("Initialize{}", partition=1, stateEpoch=4)
        ask("Read{}", leaderEpoch=2)
        ask("Read{}", leaderEpoch=1)
        current = {"stateEpoch": 4, "leaderEpoch": 2, "deliveryCompleteCount": 3}
        ask("Write{}", **current | {"stateEpoch": 3})
        ask("Write{}", **current | {"leaderEpoch": 1})
        ask(
            "Write{}",
            startOffset=10,
            stateBatches=batches((5, 30, 0, 2), (40, 41, 2, 1)),
            **current,
        )
        ask(
            "Write{}",
            startOffset=12,
            stateBatches=batches((20, 22, 2, 2), (28, 39, 0, 1)),
            **current,
        )
        ask("Write{}", startOffset=-1, stateBatches=batches((42, 45, 2, 1)), **current)
        for api in ("Read{}", "Read{}Summary", "Delete{}", "Read{}Summary"):
            ask(api, leaderEpoch=2)
        wire.ask("ReadShareGroupState", groupId="", topics=[])

    alike_in_groups(scenario)
