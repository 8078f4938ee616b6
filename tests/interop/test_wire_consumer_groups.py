"""Groups of the consumer protocol (KIP-848) answer as Kafka does."""

from support.groups import (
    GROUP_RESOURCE,
    ClassicConsumer,
    Consumer,
    await_coordinator,
    configure_group,
    topic_list,
)
from support.waiting import wait_until

# Its results follow from the members' ids alone, so they can be compared.
RANGE = {"serverAssignor": "range"}


def prepare(wire, group, topic, partitions=4):
    wire.create_topic(topic, partitions)
    await_coordinator(wire, group)


def look(wire, group):
    wire.ask("ConsumerGroupDescribe", groupIds=[group], includeAuthorizedOperations=True)
    listed = wire.ask("ListGroups", noted=False)["groups"]
    wire.note("listed", [each for each in listed if each["groupId"] == group])


def members_of(wire, group):
    (described,) = wire.ask("ConsumerGroupDescribe", noted=False, groupIds=[group])["groups"]
    return [member["memberId"] for member in described["members"]]


def test_a_partition_moves_only_once_it_is_given_up(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, topic)
        a, b = (Consumer(wire, group, name, [topic], rackId="r", **RANGE) for name in "ab")
        a.beat()
        everything = a.owned
        b.beat()
        a.beat()
        a.beat(topicPartitions=everything)
        a.beat(topicPartitions=None)
        b.beat()
        look(wire, group)
        assert b.partitions == []
        for member in (a, b, a, b):
            member.beat()
        assert (a.partitions, b.partitions) == ([0, 1], [2, 3])
        look(wire, group)
        a.beat(memberEpoch=-1)
        look(wire, group)
        b.beat()
        b.beat(subscribedTopicNames=[])
        b.beat()
        wire.ask("DeleteGroups", groupsNames=[group])
        b.beat(memberEpoch=-1)
        look(wire, group)
        wire.ask("DescribeGroups", groups=[group])
        wire.ask("DeleteGroups", groupsNames=[group])
        look(wire, group)

    alike_in_groups(scenario)


def test_epochs_fence_heartbeats_commits_and_fetches(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, topic)
        a, b = (Consumer(wire, group, name, [topic], **RANGE) for name in "ab")
        a.beat()
        old, everything = a.epoch, a.owned
        for member in (b, a, a, b):
            member.beat()
        a.beat(memberEpoch=old)
        a.beat(memberEpoch=old, topicPartitions=everything)
        a.beat(memberEpoch=old - 1)
        a.beat(memberEpoch=99)
        a.beat(memberId="stranger")
        a.beat(memberEpoch=0, topicPartitions=[], **a.first)
        for member in (a, b):
            for epoch in (member.epoch, old, old - 1, 99, -1):
                member.commit(topic, 0, 5, epoch)
                member.commit(topic, 3, 6, epoch)
        a.commit(topic, 0, 7, version=8)
        for member_id, epoch in [("a", a.epoch), ("a", old), ("x", 1), (None, -1)]:
            asked = {"groupId": group, "memberId": member_id, "memberEpoch": epoch, "topics": None}
            wire.ask("OffsetFetch", 9, groups=[asked])
        partitions = [{"partitionIndex": 0}]
        wire.ask("OffsetDelete", groupId=group, topics=[{"name": topic, "partitions": partitions}])

    alike_in_groups(scenario)


def test_bad_heartbeats(alike_in_groups, group, topic):
    flaws = [
        {"groupId": ""},
        {"memberId": ""},
        {"instanceId": ""},
        {"rackId": ""},
        {"rebalanceTimeoutMs": -1},
        {"topicPartitions": None},
        {"subscribedTopicNames": None},
        {"serverAssignor": "sticky"},
        {"subscribedTopicRegex": "["},
        {"memberEpoch": -3},
        {"memberEpoch": -2},
        {"memberEpoch": -1},
        {"memberEpoch": 1},
    ]

    def scenario(wire):
        prepare(wire, group, topic)
        for flaw in flaws:
            assert Consumer(wire, group, "a", [topic]).beat(**flaw) != 0
        wire.ask("ConsumerGroupDescribe", groupIds=[group, ""])
        Consumer(wire, group, "", [topic]).beat(version=0)

    alike_in_groups(scenario)


def test_a_static_member_keeps_its_partitions(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, topic)
        first, second = (Consumer(wire, group, n, [topic], instanceId="pod", **RANGE) for n in "xy")
        other = Consumer(wire, group, "a", [topic], **RANGE)
        for member in (first, other, first, first, other, second):
            member.beat()
        first.beat(memberEpoch=-2)
        other.beat()
        look(wire, group)
        second.beat()
        assert second.partitions == [0, 1]
        first.beat(memberEpoch=3)
        look(wire, group)
        wire.ask("LeaveGroup", groupId=group, members=[{"groupInstanceId": "pod"}])
        second.beat()
        other.beat()

    alike_in_groups(scenario)


def test_a_pattern_follows_topics_and_their_growth(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, f"{topic}-1", 1)
        member = Consumer(wire, group, "a", None, subscribedTopicRegex=f"{topic}-[0-9]")

        def await_partitions(expected):
            wait_until(lambda: member.beat(noted=False) == 0 and member.partitions == expected)
            wire.note("owned", member.owned)

        wire.create_topic(f"{topic}-2", 2)
        wire.create_topic(f"{topic}-22", 2)
        await_partitions([0, 0, 1])
        grown = {"name": f"{topic}-1", "count": 3, "assignments": None}
        wire.ask("CreatePartitions", topics=[grown])
        await_partitions([0, 0, 1, 1, 2])
        wire.ask("DeleteTopics", 5, topicNames=[f"{topic}-2"])
        await_partitions([0, 1, 2])

    alike_in_groups(scenario)


def test_silent_and_slow_members_are_removed(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, topic)
        configure_group(
            wire, group, consumer_session_timeout_ms=1500, consumer_heartbeat_interval_ms=50
        )
        slow = Consumer(wire, group, "a", [topic], rebalanceTimeoutMs=200, **RANGE)
        silent = Consumer(wire, group, "b", [topic], **RANGE)
        slow.beat()
        everything = slow.owned
        silent.beat()

        def is_removed():
            silent.beat(noted=False)
            return slow.beat(noted=False, topicPartitions=everything)

        wire.note("code", wait_until(is_removed))
        silent.beat(noted=False)
        assert silent.partitions == [0, 1, 2, 3]
        wait_until(lambda: members_of(wire, group) == [])
        look(wire, group)

    alike_in_groups(scenario)


def test_group_settings(alike_in_groups, group):
    changes = [
        {"consumer_session_timeout_ms": 50000, "share_auto_offset_reset": "by_duration:PT1H"},
        {"consumer_session_timeout_ms": 60001},
        {"consumer_session_timeout_ms": 5000},
        {"share_delivery_count_limit": 1},
        {"share_record_lock_duration_ms": "long"},
        {"share_auto_offset_reset": "none"},
        {"share_isolation_level": "serializable"},
        {"no_such_setting": 1},
    ]

    def scenario(wire):
        for change in changes:
            configure_group(wire, group, noted=True, **change)
        configure_group(wire, "", noted=True, share_delivery_count_limit=3)
        resources = [{"resourceType": GROUP_RESOURCE, "resourceName": n} for n in (group, "")]
        wire.ask("DescribeConfigs", resources=resources, includeSynonyms=True)
        listed = wire.ask("ListConfigResources", noted=False, resourceTypes=[GROUP_RESOURCE])
        assert group in [each["resourceName"] for each in listed["configResources"]]

    alike_in_groups(scenario)


def test_a_live_group_changes_its_protocol_and_back(alike_in_groups, group, topic):
    def scenario(wire):
        prepare(wire, group, topic)
        old, new = (
            ClassicConsumer(wire, group, topic),
            Consumer(wire, group, "new", [topic], **RANGE),
        )
        old.rejoin()
        new.beat()
        look(wire, group)
        assert old.beat() != 0
        assert topic_list(topic, [0, 1]) in old.rejoin()
        new.beat()
        assert (old.beat(), new.partitions) == (0, [2, 3])
        new.commit(topic, 2, 9)
        look(wire, group)
        new.beat(memberEpoch=-1)
        look(wire, group)
        assert old.beat() != 0
        assert topic_list(topic, range(4)) in old.rejoin()
        wire.ask("DescribeGroups", groups=[group])
        wire.ask("OffsetFetch", 7, groupId=group, topics=None)

        # Once it is empty, either kind may have it.
        wire.ask("LeaveGroup", groupId=group, members=[{"groupInstanceId": "old"}])
        last = Consumer(wire, group, "last", [topic])
        last.beat()
        last.beat(memberEpoch=-1)
        ClassicConsumer(wire, group, topic).rejoin()
        wire.ask("OffsetFetch", 7, groupId=group, topics=None)

    alike_in_groups(scenario)
