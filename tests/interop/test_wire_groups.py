"""Classic groups and their offsets answer as Kafka does, at every version."""

import struct

import pytest

from support.groups import await_coordinator
from support.names import unique_name
from support.waiting import wait_until
from support.wire import all_versions

NO_SUCH_ID = bytes(range(16))


def subscription(topic):
    return struct.pack(">hih", 0, 1, len(topic)) + topic.encode() + struct.pack(">i", -1)


def await_state(wire, group, state, members):
    def holds():
        (described,) = wire.ask("DescribeGroups", noted=False, groups=[group])["groups"]
        return (described["groupState"], len(described["members"])) == (state, members)

    wait_until(holds, f"{state} with {members} members")
    wire.ask("DescribeGroups", groups=[group], includeAuthorizedOperations=True)


class Member:
    """Has a connection of its own, on which a JoinGroup or SyncGroup can wait."""

    def __init__(self, wire, group, version=9, instance=None, protocols=("range",), **fields):
        self.connection = wire.connect()
        self.version = version
        self.identity = {"groupId": group, "memberId": "", "groupInstanceId": instance}
        self.generation, self.protocol = -1, None
        metadata = fields.pop("metadata", b"m")
        self.join_fields = {
            "sessionTimeoutMs": 60000,
            "rebalanceTimeoutMs": 60000,
            "protocolType": "consumer",
            "protocols": [{"name": name, "metadata": metadata} for name in protocols],
        } | fields

    @property
    def id(self):
        return self.identity["memberId"]

    def start_join(self):
        """Gets an id first, where the version needs one."""
        if self.version >= 4 and not self.id and not self.identity["groupInstanceId"]:
            self.connection.send("JoinGroup", self.version, **self.identity, **self.join_fields)
            assert self.finish_join()["errorCode"] == 79
        self.connection.send("JoinGroup", self.version, **self.identity, **self.join_fields)
        return self

    def finish_join(self):
        answer = self.connection.receive()
        self.identity["memberId"] = answer["memberId"]
        self.generation, self.protocol = answer["generationId"], answer["protocolName"]
        return answer

    def start_sync(self, assignments=None, version=5, **fields):
        given = [{"memberId": m.id, "assignment": each} for m, each in (assignments or {}).items()]
        fields = {"protocolType": "consumer", "protocolName": self.protocol} | fields
        self.send("SyncGroup", version, assignments=given, **fields)
        return self.connection

    def form_group(self):
        self.start_join().finish_join()
        assert self.start_sync({self: b"all"}).receive()["assignment"] == b"all"
        return self

    def send(self, api, version=None, **fields):
        own = {"generationId": self.generation, "generationIdOrMemberEpoch": self.generation}
        self.connection.send(api, version, **(self.identity | own | fields))

    def code(self, api, version=None, **fields):
        self.send(api, version, **fields)
        answer = self.connection.receive()
        return (
            answer["topics"][0]["partitions"][0]["errorCode"]
            if "topics" in answer
            else answer["errorCode"]
        )


def offsets(topic, topic_id=bytes(16), indexes=(0,), offset=5, metadata="note"):
    partitions = [
        {"partitionIndex": i, "committedOffset": offset, "committedLeaderEpoch": 3}
        | {"committedMetadata": metadata}
        for i in indexes
    ]
    return [{"name": topic, "topicId": topic_id, "partitions": partitions}]


def fetch_offsets(wire, group, topics, version=9):
    answer = wire.ask(
        "OffsetFetch",
        version,
        groupId=group,
        topics=topics,
        groups=[{"groupId": group, "topics": topics}],
    )
    found = answer["groups"][0]["topics"] if version >= 8 else answer["topics"]
    return [part["committedOffset"] for topic in found for part in topic["partitions"]]


def test_finding_the_coordinator(alike, group):
    def scenario(wire):
        await_coordinator(wire, group)
        for version in all_versions("FindCoordinator"):
            wire.ask("FindCoordinator", version, key=group, coordinatorKeys=[group, "", "é😀"])

    alike(scenario)


def test_the_life_of_one_member_at_every_version(alike, group):
    def scenario(wire):
        await_coordinator(wire, group)
        for version in all_versions("JoinGroup"):
            member = Member(wire, group, version)
            assert member.start_join().finish_join()["generationId"] == 2 * version + 1
            member.start_sync({member: b"all"}, min(version, 5)).receive()
            assert member.code("Heartbeat", min(version, 4)) == 0
            wire.ask("DescribeGroups", min(version, 6), groups=[group, "missing"])
            listed = wire.ask("ListGroups", min(version, 5), False, statesFilter=[" stable"])
            wire.note("listed", [each for each in listed["groups"] if each["groupId"] == group])
            for _ in range(2):
                member.code("LeaveGroup", min(version, 5), members=[{"memberId": member.id}])
        await_state(wire, group, "Empty", 0)
        for filters in ({"statesFilter": ["Stable"]}, {"typesFilter": ["consumer"]}):
            listed = wire.ask("ListGroups", noted=False, **filters)["groups"]
            assert group not in [each["groupId"] for each in listed]

    alike(scenario)


def test_who_is_turned_away(alike, group):
    def scenario(wire):
        await_coordinator(wire, group)
        await_coordinator(wire, "")
        stranger = Member(wire, group)
        stranger.identity["memberId"] = "nobody"
        calls = [
            ("JoinGroup", stranger.join_fields),
            ("SyncGroup", {"protocolType": "consumer", "protocolName": "range"}),
            ("Heartbeat", {}),
            ("LeaveGroup", {"members": [{"memberId": "nobody"}, {"groupInstanceId": "none"}]}),
        ]
        for api, fields in calls:
            stranger.code(api, **fields)
            assert stranger.code(api, groupId="", **fields) == 24
        member = Member(wire, group).form_group()
        for api, fields in calls:
            stranger.code(api, **fields)
        for wrong in [
            {"sessionTimeoutMs": 5999},
            {"sessionTimeoutMs": 1800001},
            {"protocolType": "connect"},
            {"protocols": []},
            {"protocols": [{"name": "other"}]},
        ]:
            for version in (3, 9):
                fields = stranger.join_fields | wrong
                assert stranger.code("JoinGroup", version, memberId="", **fields) in (23, 26)
        assert member.code("Heartbeat", generationId=7) == 22
        for wrong in ({"generationId": 7}, {"protocolName": "other"}, {"protocolName": None}):
            assert member.start_sync(**wrong).receive()["errorCode"] in (22, 23)
        assert member.code("Heartbeat") == 0

    alike(scenario)


def test_a_rebalance_step_by_step(alike, group):
    topic = unique_name()

    def scenario(wire):
        wire.create_topic(topic)
        await_coordinator(wire, group)
        commit = {"version": 9, "topics": offsets(topic)}
        leader = Member(wire, group, protocols=["range", "sticky", "own"]).form_group()
        others = [Member(wire, group, protocols=["sticky", "range"]) for _ in range(2)]
        for count, member in enumerate(others, 2):
            member.start_join()
            await_state(wire, group, "PreparingRebalance", count)
        assert (leader.code("Heartbeat"), leader.code("OffsetCommit", **commit)) == (27, 0)
        assert leader.start_sync().receive()["errorCode"] == 27

        assert leader.start_join().finish_join()["protocolName"] == "sticky"
        assert [member.finish_join()["members"] for member in others] == [[], []]
        assert (leader.code("Heartbeat"), leader.code("OffsetCommit", **commit)) == (0, 27)
        assert others[0].start_join().finish_join()["generationId"] == 2
        waiting = others[0].start_sync()
        leader.start_sync({leader: b"one", others[0]: b"two"}).receive()
        assert waiting.receive()["assignment"] == b"two"
        assert others[1].start_sync().receive()["assignment"] == b""

        assert others[0].start_join().finish_join()["generationId"] == 2
        await_state(wire, group, "Stable", 3)
        assert leader.code("OffsetCommit", generationIdOrMemberEpoch=1, **commit) == 22
        assert (
            leader.code("OffsetCommit", generationIdOrMemberEpoch=-1, memberId="", **commit) == 25
        )
        assert wire.ask("DeleteGroups", groupsNames=[group])["results"][0]["errorCode"] == 68
        leader.start_join()
        await_state(wire, group, "PreparingRebalance", 3)
        wire.ask("LeaveGroup", groupId=group, members=[{"memberId": m.id} for m in others])
        assert leader.finish_join()["protocolName"] == "range"

    alike(scenario)


def test_members_that_miss_a_rebalance_are_dropped(alike, group):
    def scenario(wire):
        await_coordinator(wire, group)
        slow = Member(wire, group, rebalanceTimeoutMs=100).form_group()
        newcomer = Member(wire, group, rebalanceTimeoutMs=1000)
        assert len(newcomer.start_join().finish_join()["members"]) == 1
        assert slow.code("Heartbeat") == 25
        await_state(wire, group, "Empty", 0)  # It never sent SyncGroup.

    alike(scenario)


@pytest.mark.parametrize("version", [5, 9])
def test_a_static_member_replaces_itself_without_a_rebalance(alike, group, version):
    def scenario(wire):
        await_coordinator(wire, group)
        first = Member(wire, group, version, "pod").form_group()
        second = Member(wire, group, version, "pod")
        answer = second.start_join().finish_join()
        assert (answer["generationId"], answer["leader"] == second.id) == (1, version == 9)
        assert second.start_sync().receive()["assignment"] == b"all"
        assert first.code("Heartbeat") == first.code("JoinGroup", **first.join_fields) == 82
        await_state(wire, group, "Stable", 1)
        wire.ask("LeaveGroup", groupId=group, members=[{"groupInstanceId": "pod"}])
        await_state(wire, group, "Empty", 0)

    alike(scenario)


def test_offsets_at_every_version(alike, group):
    topic = unique_name()

    def scenario(wire):
        topic_id = wire.create_topic(topic, 2)
        await_coordinator(wire, group)
        wanted = [
            {"name": topic, "topicId": topic_id, "partitionIndexes": [0, 1, 9]},
            {"name": "missing", "topicId": NO_SUCH_ID, "partitionIndexes": [0]},
        ]
        fetch_offsets(wire, group, wanted)
        for version in (8, 9):
            member = {"generationIdOrMemberEpoch": 1, "memberId": "nobody"}
            wire.ask("OffsetCommit", version, groupId=group, topics=offsets(topic), **member)
        for version in all_versions("OffsetCommit"):
            topics = offsets(topic, topic_id, (0, 9), version) + offsets("missing", NO_SUCH_ID)
            wire.ask("OffsetCommit", version, groupId=group, topics=topics)
            assert version in fetch_offsets(wire, group, wanted, version)
            assert fetch_offsets(wire, group, None, version) == [version]
        for metadata in ("x" * 4097, None):
            wire.ask("OffsetCommit", 9, groupId=group, topics=offsets(topic, metadata=metadata))
        assert 5 in fetch_offsets(wire, group, wanted, 1)
        await_state(wire, group, "Empty", 0)
        for version in all_versions("DeleteGroups"):
            wire.ask("DeleteGroups", version, groupsNames=[group, "missing"])
        assert fetch_offsets(wire, group, None) == []

    alike(scenario)


def test_offsets_can_be_deleted_unless_they_are_in_use(alike, group):
    read, unread, doomed = names = [unique_name() for _ in range(3)]

    def scenario(wire):
        await_coordinator(wire, group)
        topics = [
            {"name": name, "partitions": [{"partitionIndex": 0}]} for name in (read, unread, "x")
        ]
        assert wire.ask("OffsetDelete", groupId=group, topics=topics)["errorCode"] == 69
        member = Member(wire, group, metadata=subscription(read)).form_group()
        for name in names:
            wire.create_topic(name)
            assert member.code("OffsetCommit", 9, topics=offsets(name)) == 0
        wire.ask("OffsetDelete", groupId=group, topics=topics)
        wire.ask("DeleteTopics", topics=[{"name": doomed}])

        def remaining():
            answer = wire.ask("OffsetFetch", 7, noted=False, groupId=group, topics=None)
            return [topic["name"] for topic in answer["topics"]]

        wait_until(lambda: remaining() == [read], "the deleted topic's offset to go")

    alike(scenario)
