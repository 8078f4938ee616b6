"""Streams groups (KIP-1071) answer as Kafka does."""

import pytest

from support.groups import ClassicConsumer, Consumer, await_coordinator, configure_group
from support.streams_groups import (
    DELAYED,
    MISPARTITIONED,
    NO_INTERNAL,
    NO_SOURCE,
    ROLES,
    SHUTDOWN,
    STALE,
    StreamThread,
    counting,
    create_sources,
    description,
    internal,
    subtopology,
    topology,
)
from support.transactions import Transactor, committed_offset
from support.waiting import wait_until

SILENT = dict.fromkeys(ROLES)
NOTHING = {role: [] for role in ROLES}


def look(wire, group):
    wire.ask("StreamsGroupDescribe", groupIds=[group], includeAuthorizedOperations=True)
    for states in ([], ["not_ready"], ["stable", "Empty"]):
        listed = wire.ask("ListGroups", noted=False, statesFilter=states, typesFilter=["streams"])
        wire.note("listed", [each for each in listed["groups"] if each["groupId"] == group])


def look_at_topics(wire, names):
    for name in names:
        (found,) = wire.ask("Metadata", noted=False, topics=[{"name": name}])["topics"]
        resource = {"resourceType": 2, "resourceName": name}
        (described,) = wire.ask("DescribeConfigs", noted=False, resources=[resource])["results"]
        own = {c["name"]: c["value"] for c in described["configs"] if c["configSource"] == 1}
        wire.note(name, [len(found["partitions"]), own])


def stateless(wire, group, topic, names="ab", **fields):
    create_sources(wire, group, **{topic: 4})
    return [StreamThread(wire, group, n, topology(subtopology([topic])), **fields) for n in names]


def test_an_application_from_its_first_heartbeat_to_its_deletion(alike_in_groups, group, topic):
    def scenario(wire):
        create_sources(wire, group, **{topic: 4})
        about = {"rackId": "r", "clientTags": [{"key": "zone", "value": "z"}]}
        a, b = (StreamThread(wire, group, n, counting(group, topic), **about) for n in "ab")
        a.beat()
        assert a.statuses == [NO_INTERNAL]
        look(wire, group)
        a.await_statuses()
        look_at_topics(wire, [f"{group}-words-repartition", f"{group}-counts-changelog"])
        look(wire, group)
        everything = a.tasks
        b.beat()
        a.beat()
        a.beat(**everything)
        a.beat(**SILENT)
        b.beat()
        look(wire, group)
        assert b.active == {}
        for member in (a, b, a, b):
            member.beat()
        assert (a.active, b.active) == ({"0": [0, 1], "1": [0, 1]}, {"0": [2, 3], "1": [2, 3]})
        look(wire, group)
        a.beat(rackId="elsewhere")
        a.beat(memberEpoch=-1)
        look(wire, group)
        b.beat()
        wire.ask("DeleteGroups", groupsNames=[group])
        b.beat(memberEpoch=-1)
        look(wire, group)
        wire.ask("DeleteGroups", groupsNames=[group])
        look(wire, group)

    alike_in_groups(scenario)


def test_standbys_take_over_and_endpoints_follow(alike_in_groups, group, topic):
    def scenario(wire):
        assert configure_group(wire, group, noted=True, streams_num_standby_replicas=3) != 0
        configure_group(wire, group, streams_num_standby_replicas=1)
        create_sources(wire, group, **{topic: 2, f"{group}-changelog": 2})
        stateful = topology(subtopology([topic], stores=[internal(f"{group}-changelog")]))
        a, b = (
            StreamThread(wire, group, n, stateful, userEndpoint={"host": n, "port": 8080})
            for n in "ab"
        )
        for member in (a, a, b, a, b, a, b, a, b, a):
            member.beat()
        assert [each["partitions"] for each in a.tasks["standbyTasks"]] == [[1]]
        look(wire, group)
        a.beat(endpointInformationEpoch=-1)
        b.beat(memberEpoch=-1)
        for _ in range(3):
            a.beat()
        assert (a.active, a.tasks["standbyTasks"]) == ({"0": [0, 1]}, [])

    alike_in_groups(scenario)


def test_epochs_fence_heartbeats_commits_and_fetches(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = stateless(wire, group, topic)
        wire.create_topic(other := f"{topic}-other")
        a.beat()
        old, everything = a.epoch, a.tasks
        for member in (b, a):
            member.beat()
        a.commit(topic, 3, 1)
        for member in (a, b):
            member.beat()
        a.beat(memberEpoch=old)
        for tasks in (everything, SILENT):
            a.beat(memberEpoch=old, **tasks)
        a.beat(memberEpoch=old - 1)
        a.beat(memberEpoch=99)
        a.beat(memberId="stranger")
        a.beat(memberId="stranger", memberEpoch=-1)
        for claimed in ({"subtopologyId": "9"}, {"subtopologyId": "0", "partitions": [4]}):
            a.beat(activeTasks=[{"partitions": [0]} | claimed])
        a.beat(memberEpoch=0, **NOTHING, **a.first)
        for member in (a, b):
            for epoch in (member.epoch, old, old - 1, 99, -1):
                for name, partition in ((topic, 0), (topic, 3), (other, 0)):
                    member.commit(name, partition, 5, epoch)
        a.commit(topic, 0, 7, version=8)
        for member_id, epoch in [("a", a.epoch), ("a", old), ("x", 1), (None, -1)]:
            asked = {"groupId": group, "memberId": member_id, "memberEpoch": epoch, "topics": None}
            wire.ask("OffsetFetch", 9, groups=[asked])
        both = [{"name": name, "partitions": [{"partitionIndex": 0}]} for name in (topic, other)]
        wire.ask("OffsetDelete", groupId=group, topics=both)
        for member in (a, b):
            member.beat(memberEpoch=-1)
        assert a.commit(topic, 1, 8, epoch=-1) == 0
        wire.ask("OffsetDelete", groupId=group, topics=both)
        wire.ask("OffsetFetch", 7, groupId=group, topics=None)

    alike_in_groups(scenario)


def test_epochs_fence_commits_in_transactions(alike, group, topic):
    def scenario(wire):
        configure_group(wire, group, streams_assignment_interval_ms=0)
        a, b = stateless(wire, group, topic)
        a.beat()
        old = a.epoch
        for member in (b, a, a, b):
            member.beat()
        producer = Transactor(wire, group)
        producer.start()
        for member, epoch in [("a", a.epoch), ("a", old), ("a", 99), ("x", old), ("", -1)]:
            for partition in (0, 3):
                sender = {"memberId": member, "generationId": epoch}
                producer.commit_offset(group, topic, 5, partition=partition, **sender)
        producer.end(True)
        assert committed_offset(wire, group, topic) == (0, 5)

    alike(scenario)


def test_bad_heartbeats_leave_no_group(alike_in_groups, group, topic):
    loop = internal(f"{group}-loop")
    topologies = [
        None,
        topology(subtopology(["__consumer_offsets"])),
        topology(subtopology([topic], writes=["no spaces"])),
        topology(subtopology([topic], stores=[internal("sized", 2)])),
        topology(subtopology([topic]) | {"sourceTopicRegex": ["t.*"]}),
        topology(subtopology()),
        topology(subtopology([topic], reads=[loop])),
        topology(subtopology(reads=[loop], writes=[loop["name"]])),
    ]
    some = [{"subtopologyId": "0", "partitions": [0]}]
    flaws = [
        {"groupId": ""},
        {"memberId": ""},
        {"instanceId": "static"},
        {"rackId": ""},
        {"rebalanceTimeoutMs": -1},
        {"taskOffsets": []},
        {"taskEndOffsets": []},
        SILENT,
        *({role: tasks} for role in ROLES for tasks in (None, some)),
        *({"topology": each} for each in topologies),
        *({"memberEpoch": e} | t for e in (-3, -2, -1, 1) for t in ({}, {"topology": None})),
    ]

    def scenario(wire):
        (member,) = stateless(wire, group, topic, "a")
        for flaw in flaws:
            assert member.beat(**flaw) != 0
        look(wire, group)
        wire.ask("StreamsGroupDescribe", groupIds=[""])

    alike_in_groups(scenario)


def shapes(prefix):
    """Topologies over sources of 2 and 3 partitions, and the status that each ends in."""
    two, three, x, y, log = (f"{prefix}-{name}" for name in ("two", "three", "x", "y", "log"))
    stores = [internal(log, factor=1)]
    feeds = [subtopology([two], writes=[x]), subtopology([three], writes=[y])]
    return {
        "the widest input": ([subtopology([two, three], stores=stores)], []),
        "a chain, listed backwards": (
            [
                subtopology(reads=[internal(y)], stores=stores),
                subtopology(reads=[internal(x)], writes=[y]),
                subtopology([three], writes=[x]),
            ],
            [],
        ),
        "a size that depends on the order of twelve subtopologies": (
            [
                subtopology(reads=[internal(y)], stores=stores),
                *[subtopology([two])] * 9,
                subtopology([three], writes=[x]),
                subtopology([two], [internal(x)], writes=[y]),
            ],
            [],
        ),
        "a join with a source": (
            [feeds[1], subtopology([two], [internal(y)], stores=stores, joins=True)],
            [],
        ),
        "a join of repartitions": (
            [*feeds, subtopology(reads=[internal(x), internal(y)], joins=True)],
            [],
        ),
        "a join with a fixed size": (
            [*feeds, subtopology(reads=[internal(x, 5), internal(y)], stores=stores, joins=True)],
            [],
        ),
        "a source as its own changelog": ([subtopology([two], stores=[internal(two)])], []),
        "sources that differ": ([subtopology([two, three], joins=True)], [MISPARTITIONED]),
        "fixed sizes that differ": (
            [*feeds, subtopology(reads=[internal(x, 5), internal(y, 4)], joins=True)],
            [MISPARTITIONED],
        ),
        "a fixed size outside the join": (
            [
                *feeds,
                subtopology(reads=[internal(x, 5)], joins=True),
                subtopology(reads=[internal(y, 4)]),
            ],
            [MISPARTITIONED],
        ),
        "a fixed size and a source": (
            [feeds[1], subtopology([two], [internal(y, 4)], joins=True)],
            [MISPARTITIONED],
        ),
        "a changelog of the wrong size": (
            [subtopology([two], stores=[internal(three)])],
            [MISPARTITIONED],
        ),
        "a missing source": ([subtopology([two, x], stores=stores)], [NO_SOURCE]),
        "too many replicas": ([subtopology([two], stores=[internal(log, 0, 3)])], [NO_INTERNAL]),
    }


def gives_reason(member):
    member.beat(noted=False)
    return "replica" in member.answer["status"][0]["statusDetail"].partition(";")[2].lower()


@pytest.mark.parametrize("shape", shapes(""))
def test_internal_topics_get_kafkas_sizes(alike_in_groups, group, shape):
    subtopologies, statuses = shapes(group)[shape]

    def scenario(wire):
        create_sources(wire, group, **{f"{group}-two": 2, f"{group}-three": 3})
        member = StreamThread(wire, group, "a", topology(*subtopologies))
        member.beat()
        member.await_statuses(*statuses)
        member.beat(rackId="r")  # Kafka describes the sizes only once it has written again.
        look(wire, group)
        if shape == "too many replicas":
            wait_until(lambda: gives_reason(member), "the reason")

    alike_in_groups(scenario)


def test_tasks_follow_their_topics(alike_in_groups, group, topic):
    def scenario(wire):
        create_sources(wire, group, **{f"{topic}-other": 1})
        member = StreamThread(wire, group, "a", topology(subtopology([topic])))
        member.beat()
        wire.create_topic(topic, 2)
        member.await_statuses()
        look(wire, group)
        grown = {"name": topic, "count": 3, "assignments": None}
        wire.ask("CreatePartitions", topics=[grown], timeoutMs=30000)
        wait_until(lambda: member.beat(noted=False) == 0 and member.active == {"0": [0, 1, 2]})
        look(wire, group)
        wire.ask("DeleteTopics", 5, topicNames=[topic], timeoutMs=30000)
        member.await_statuses(NO_SOURCE)
        member.beat()
        assert member.active == {}
        look(wire, group)

    alike_in_groups(scenario)


def test_a_topology_cannot_change_and_a_shutdown_reaches_everyone(alike_in_groups, group, topic):
    def scenario(wire):
        create_sources(wire, group, **{topic: 1})
        plain, other = subtopology([topic]), subtopology([topic, "other"])
        a = StreamThread(wire, group, "a", topology(plain, epoch=2))
        a.beat()
        for changed in (topology(other, epoch=2), topology(plain, epoch=3)):
            assert StreamThread(wire, group, "b", changed).beat() != 0
        b = StreamThread(wire, group, "b", topology(other, epoch=1))
        b.beat()
        assert b.statuses == [STALE]
        look(wire, group)
        b.beat(memberEpoch=-1, shutdownApplication=True)
        a.beat()
        assert a.statuses == [SHUTDOWN]
        a.beat(memberEpoch=-1)
        again = StreamThread(wire, group, "c", topology(plain, epoch=2))
        again.beat()
        assert again.statuses == []
        again.beat(shutdownApplication=True)

    alike_in_groups(scenario)


def test_assignments_wait_for_the_delay_and_the_interval(alike_in_groups, group, topic):
    def scenario(wire):
        configure_group(wire, group, streams_assignment_interval_ms=15000)
        configure_group(wire, f"{group}-slow", streams_initial_rebalance_delay_ms=600000)
        configure_group(wire, f"{group}-brief", streams_initial_rebalance_delay_ms=100)
        a, b = stateless(wire, group, topic)
        for member in (a, b, a):
            member.beat()
        assert a.statuses == [DELAYED]
        look(wire, group)
        slow, brief = (
            StreamThread(wire, f"{group}-{name}", "a", a.first["topology"])
            for name in ("slow", "brief")
        )
        for member in (slow, slow, brief):
            await_coordinator(wire, member.identity["groupId"])
            member.beat()
        assert slow.statuses == [DELAYED]
        look(wire, f"{group}-slow")
        brief.await_statuses()
        look(wire, f"{group}-brief")

    alike_in_groups(scenario)


def test_members_that_are_silent_or_keep_their_tasks_are_removed(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = stateless(wire, group, topic, rebalanceTimeoutMs=100)
        for member in (a, b, a):
            member.beat()
        wait_until(lambda: a.beat(noted=False, **SILENT) != 0, "the rebalance timeout")
        a.beat()
        b.beat()
        assert b.active == {"0": [0, 1, 2, 3]}
        configure_group(
            wire, group, streams_session_timeout_ms=100, streams_heartbeat_interval_ms=10
        )
        wait_until(lambda: b.beat(noted=False) != 0 or b.answer["heartbeatIntervalMs"] == 10)
        wait_until(lambda: not description(wire, group)["members"], "the session timeout")
        look(wire, group)

    alike_in_groups(scenario)


def test_only_an_empty_classic_group_becomes_one_and_back(alike_in_groups, group, topic):
    def scenario(wire):
        a, b = stateless(wire, group, topic)
        classic = ClassicConsumer(wire, group, topic)
        classic.rejoin()
        assert a.beat() != 0
        look(wire, group)
        wire.ask("LeaveGroup", groupId=group, members=[{"groupInstanceId": "old"}])
        a.commit(topic, 0, 3, epoch=-1)
        assert a.beat() == 0
        protocols = [{"name": "range", "metadata": b""}]
        joining = {"protocolType": "consumer", "protocols": protocols, "sessionTimeoutMs": 60000}
        wire.ask("JoinGroup", groupId=group, **joining)
        for api in ("Heartbeat", "SyncGroup"):
            wire.ask(api, groupId=group, memberId="a", generationId=a.epoch)
        wire.ask("DescribeGroups", groups=[group])
        wire.ask("ConsumerGroupDescribe", groupIds=[group])
        a.beat(memberEpoch=-1)
        Consumer(wire, group, "c", [topic]).beat()
        ClassicConsumer(wire, group, topic).rejoin()
        look(wire, group)
        wire.ask("OffsetFetch", 7, groupId=group, topics=None)

        wire.ask("LeaveGroup", groupId=group, members=[{"groupInstanceId": "old"}])
        consumer = Consumer(wire, group, "c", [topic])
        assert (consumer.beat(), consumer.beat(memberEpoch=-1)) == (0, 0)
        b.beat()

    alike_in_groups(scenario)
