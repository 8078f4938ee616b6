"""The APIs about the cluster, topics and settings answer as Kafka does, at every version."""

import struct

import pytest

from support.names import unique_name
from support.schemas import definitions
from support.waiting import wait_until
from support.wire import Wire, all_versions, make_batch

TOPIC, BROKER = 2, 4
SET, DELETE, APPEND, SUBTRACT = range(4)
NO_SUCH_ID = bytes(range(16))

SERVED = """ApiVersions Metadata DescribeCluster DescribeTopicPartitions Produce Fetch ListOffsets
    OffsetForLeaderEpoch InitProducerId CreateTopics CreatePartitions DeleteTopics DescribeConfigs
    AlterConfigs IncrementalAlterConfigs ListConfigResources DescribeLogDirs
    ListPartitionReassignments FindCoordinator JoinGroup SyncGroup Heartbeat LeaveGroup OffsetCommit
    OffsetFetch OffsetDelete ListGroups DescribeGroups DeleteGroups DeleteRecords
    ConsumerGroupHeartbeat ConsumerGroupDescribe ShareGroupHeartbeat ShareGroupDescribe ShareFetch
    ShareAcknowledge DescribeShareGroupOffsets AlterShareGroupOffsets DeleteShareGroupOffsets
    InitializeShareGroupState ReadShareGroupState WriteShareGroupState DeleteShareGroupState
    ReadShareGroupStateSummary AddPartitionsToTxn AddOffsetsToTxn EndTxn WriteTxnMarkers
    TxnOffsetCommit DescribeProducers DescribeTransactions ListTransactions StreamsGroupHeartbeat
    StreamsGroupDescribe ElectLeaders AlterPartitionReassignments UnregisterBroker UpdateFeatures
    DescribeQuorum"""
SOFTWARE = {"clientSoftwareName": "wire", "clientSoftwareVersion": "1.0"}


@pytest.fixture
def topic():
    return unique_name()


def new_topic(name, partitions=1, replicas=1, on=(), **configs):
    return {
        "name": name,
        "numPartitions": partitions,
        "replicationFactor": replicas,
        "assignments": [{"partitionIndex": index, "brokerIds": ids} for index, ids in on],
        "configs": [{"name": k.replace("_", "."), "value": v} for k, v in configs.items()],
    }


def test_api_versions(alike):
    def scenario(wire):
        keys = {definitions()[api + "Request"]["apiKey"] for api in SERVED.split()}
        for version in all_versions("ApiVersions"):
            answer = wire.ask("ApiVersions", version, noted=False, **SOFTWARE)
            served = sorted(
                tuple(api.values()) for api in answer["apiKeys"] if api["apiKey"] in keys
            )
            assert len(served) == len(keys)
            features = answer.get("supportedFeatures", [])
            implemented = ("metadata", "kraft", "group", "share", "streams", "transaction")
            shared = [each for each in features if each["name"].startswith(implemented)]
            wire.note("served", [served, shared])
        wire.ask("ApiVersions", clientSoftwareName="no spaces", clientSoftwareVersion="1")
        wire.send_frame(struct.pack(">hhih", 18, 99, 7, -1) + b"\0\0\0")
        wire.note("from the future", wire.read_frame())
        assert wire.ask("ApiVersions", 0, noted=False)["errorCode"] == 0

    alike(scenario)


def test_beck_advertises_no_feature_that_it_lacks(beck):
    wire = Wire(beck)
    features = wire.ask("ApiVersions", **SOFTWARE)["finalizedFeatures"]
    wire.close()
    assert {each["name"]: each["maxVersionLevel"] for each in features} == {
        "metadata.version": 30,
        "kraft.version": 1,
        "eligible.leader.replicas.version": 1,
        "group.version": 1,
        "share.version": 1,
        "streams.version": 1,
        "transaction.version": 2,
    }


UNREADABLE = {
    "empty": b"",
    "unknown key": struct.pack(">hhih", 999, 0, 1, -1),
    "future version": struct.pack(">hhih", 3, 99, 1, -1),
    "Produce 2": struct.pack(">hhihhii", 0, 2, 1, -1, 1, 0, 0),
    "cut short": struct.pack(">hhihi", 3, 1, 1, -1, 2) + b"\0\1a",
    "huge count": struct.pack(">hhihi", 3, 1, 1, -1, 2**31 - 1),
    "null name": struct.pack(">hhihih", 3, 1, 1, -1, 1, -1),
}


def test_an_unreadable_request_loses_only_its_connection(alike):
    def scenario(wire):
        for flaw, frame in UNREADABLE.items():
            doomed = wire.connect()
            doomed.send("Metadata", 1, topics=[])
            doomed.send_frame(frame)
            doomed.receive()
            assert doomed.read_frame() is None, flaw
        for length in (-1, 2**31 - 1):
            doomed = wire.connect()
            doomed.socket.sendall(struct.pack(">i", length))
            assert doomed.read_frame() is None
        wire.ask("Metadata", topics=[])

    alike(scenario)


def test_metadata(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic, 2)
        flags = {
            "includeClusterAuthorizedOperations": True,
            "includeTopicAuthorizedOperations": True,
        }
        for version in all_versions("Metadata"):
            names = [topic, topic, "a b", ""] + (["missing"] if version >= 4 else [])
            topics = [{"name": name} for name in names]
            wire.ask("Metadata", version, topics=topics, allowAutoTopicCreation=False, **flags)
            everything = wire.ask("Metadata", version, False, topics=None if version else [])
            assert topic in [each["name"] for each in everything["topics"]]
        for version in (10, 12):
            for each in (topic_id, NO_SUCH_ID):
                wire.ask("Metadata", version, topics=[{"name": "", "topicId": each}])
        assert (
            wire.ask("Metadata", topics=[{"name": topic + "-new"}])["topics"][0]["errorCode"] == 3
        )
        wire.await_partitions(topic + "-new", 1)
        for version in all_versions("DescribeCluster"):
            wire.ask("DescribeCluster", version, **flags)
        for endpoint in (2, 9):
            wire.ask("DescribeCluster", endpointType=endpoint)

    alike(scenario)


def test_pages_of_partitions(alike, topic):
    def scenario(wire):
        names = [f"{topic}-{letter}" for letter in "abcd"]
        for name, count in zip(names, (3, 1, 4), strict=False):
            wire.create_topic(name, count)
        request = {"topics": [{"name": name} for name in [*names, "a b"]]}
        for limit in (0, 2, 4, 100):
            cursor = None
            while cursor := wire.ask(
                "DescribeTopicPartitions", responsePartitionLimit=limit, cursor=cursor, **request
            )["nextCursor"]:
                assert cursor["topicName"] in names
        for name, index in [("elsewhere", 0), (names[0], -1), (names[0], 9)]:
            cursor = {"topicName": name, "partitionIndex": index}
            wire.ask("DescribeTopicPartitions", cursor=cursor, **request)

    alike(scenario)


def test_creating_topics(alike, topic):
    def scenario(wire):
        wire.create_topic(topic + ".x")
        for version in all_versions("CreateTopics"):
            created = new_topic(
                f"{topic}-{version}", -1, -1, retention_ms=" +05", preallocate="TRUE"
            )
            wire.ask("CreateTopics", version, topics=[created])
        refused = [
            *(new_topic(name) for name in ("", "..", "a/b", "é", "x" * 250, "__cluster_metadata")),
            new_topic(topic + ".x"),
            new_topic(topic + "_x"),
            *(new_topic(topic, *shape) for shape in [(0, 1), (-2, 1), (1, 0), (1, 2), (10001, 1)]),
            new_topic(topic, 1, -1, on=[(0, [1])]),
            *(
                new_topic(topic, -1, -1, on=placement)
                for placement in ([(1, [1])], [(0, [2])], [(0, [1, 1])], [(0, [])])
            ),
            new_topic(topic, no_such="1"),
            new_topic(topic, retention_ms=None),
            new_topic(topic, retention_ms="soon"),
            new_topic(topic, segment_bytes="1000"),
            new_topic(topic, cleanup_policy="compact,keep"),
            new_topic(topic, compression_gzip_level="0"),
            new_topic(topic, min_cleanable_dirty_ratio="1.5"),
            new_topic(topic, min_compaction_lag_ms="9", max_compaction_lag_ms="8"),
            new_topic(topic, leader_replication_throttled_replicas="x"),
            new_topic(topic, remote_storage_enable="true"),
        ]
        for each in refused:
            assert wire.ask("CreateTopics", topics=[each])["topics"][0]["errorCode"] != 0, each
        wire.ask("CreateTopics", topics=[new_topic(topic), new_topic(topic)])
        valid = new_topic(topic, -1, -1, on=[(1, [1]), (0, [1])], min_cleanable_dirty_ratio="1e-4")
        for validate_only in (True, False):
            answer = wire.ask("CreateTopics", topics=[valid], validateOnly=validate_only)
            assert answer["topics"][0]["numPartitions"] == 2

    alike(scenario)


def test_partitions_grow_and_never_shrink(alike, topic):
    def scenario(wire):
        wire.create_topic(topic, 2)

        def grow(count, on=None, name=topic, version=3, **fields):
            assignments = on and [{"brokerIds": ids} for ids in on]
            topics = [{"name": name, "count": count, "assignments": assignments}]
            answer = wire.ask("CreatePartitions", version, topics=topics, **fields)
            return answer["results"][0]["errorCode"]

        assert [grow(1), grow(2), grow(3, name="missing")] == [37, 37, 3]
        assert [grow(4, [[1]]), grow(3, [[2]]), grow(3, validateOnly=True)] == [39, 39, 0]
        assert [grow(3 + version, version=version) for version in range(4)] == [0] * 4
        assert grow(7, [[1]]) == 0
        wire.await_partitions(topic, 7)
        wire.ask("Metadata", topics=[{"name": topic}])
        wire.ask("ListPartitionReassignments", topics=None)
        wire.ask("ListPartitionReassignments", topics=[{"name": topic, "partitionIndexes": [0, 9]}])

    alike(scenario)


def test_a_deleted_topic_leaves_nothing_to_its_namesake(alike, topic):
    def scenario(wire):
        for version in all_versions("DeleteTopics"):
            wire.create_topic(topic)
            assert wire.produce(topic, make_batch([b"a"]))["baseOffset"] == 0
            names = [topic, "missing", "twice", "twice"]
            wire.ask("DeleteTopics", version, topicNames=names, topics=[{"name": n} for n in names])
            wire.await_partitions(topic, 0)
        topic_id = wire.create_topic(topic)
        for each in [{}, {"name": topic, "topicId": topic_id}, {"topicId": NO_SUCH_ID}]:
            assert wire.ask("DeleteTopics", topics=[each])["responses"][0]["errorCode"] != 0
        assert (
            wire.ask("DeleteTopics", topics=[{"topicId": topic_id}])["responses"][0]["name"]
            == topic
        )

    alike(scenario)


def describe(wire, kind, name, keys=None, version=4, noted=True):
    resources = [{"resourceType": kind, "resourceName": name, "configurationKeys": keys}]
    answer = wire.ask("DescribeConfigs", version, noted, resources=resources, includeSynonyms=True)
    return {each["name"]: each["value"] for each in answer["results"][0]["configs"]}


def alter(wire, kind, name, *changes, api="IncrementalAlterConfigs", version=1, **fields):
    configs = [{"configOperation": how, "name": key, "value": value} for how, key, value in changes]
    resources = [{"resourceType": kind, "resourceName": name, "configs": configs}]
    return wire.ask(api, version, resources=resources, **fields)["responses"][0]["errorCode"]


def await_value(wire, kind, name, key, value):
    wait_until(lambda: describe(wire, kind, name, noted=False).get(key) == value, f"{key}={value}")
    describe(wire, kind, name, [key])


def test_the_settings_of_a_topic(alike, topic):
    def scenario(wire):
        wire.create_topic(topic, retention_ms=5000, segment_ms=600000)
        for version in all_versions("DescribeConfigs"):
            assert len(describe(wire, TOPIC, topic, version=version)) == 33
        assert len(describe(wire, TOPIC, topic, [])) == 33
        for kind, name in [(TOPIC, "missing"), (TOPIC, "a b"), (BROKER, "7"), (99, "x")]:
            assert not describe(wire, kind, name)

        for change in [
            (SET, "no.such", "1"),
            (SET, "retention.ms", "x"),
            (SET, "retention.ms", None),
            (APPEND, "retention.ms", "1"),
            (APPEND, "cleanup.policy", "keep"),
        ]:
            assert alter(wire, TOPIC, topic, change) != 0
        assert alter(wire, TOPIC, topic, (SET, "flush.ms", "1"), (SET, "flush.ms", "2")) != 0
        assert alter(wire, TOPIC, "missing", (SET, "flush.ms", "1")) == 3
        assert alter(wire, TOPIC, topic, (SET, "flush.ms", "1"), validateOnly=True) == 0
        for version, how, item, value in [
            (0, APPEND, "compact", "delete,compact"),
            (1, SUBTRACT, "delete", "compact"),
            (1, DELETE, None, "delete"),
        ]:
            assert alter(wire, TOPIC, topic, (how, "cleanup.policy", item), version=version) == 0
            await_value(wire, TOPIC, topic, "cleanup.policy", value)
        for version in all_versions("AlterConfigs"):
            change = (SET, "max.message.bytes", str(100 + version))
            assert alter(wire, TOPIC, topic, change, api="AlterConfigs", version=version) == 0
        await_value(wire, TOPIC, topic, "max.message.bytes", "102")
        assert describe(wire, TOPIC, topic)["retention.ms"] == "604800000"
        large = make_batch([bytes(100)])
        wait_until(lambda: wire.produce(topic, large, noted=False)["errorCode"] == 10)

    alike(scenario)


def test_the_settings_of_brokers(alike, topic):
    def scenario(wire):
        wire.create_topic(topic)
        key, inheritor = "log.roll.jitter.ms", "segment.jitter.ms"
        for name, change in [
            ("1", (SET, "node.id", "2")),
            ("1", (SET, key, "x")),
            ("7", (SET, key, "1")),
            ("1", (SET, "min.insync.replicas", "1")),
            ("", (DELETE, "min.insync.replicas", None)),
        ]:
            assert alter(wire, BROKER, name, change) != 0
        for name, how, value, outcome in [
            ("", SET, "5", "5"),
            ("1", SET, "6", "6"),
            ("1", DELETE, None, "5"),
            ("", DELETE, None, "0"),
        ]:
            assert alter(wire, BROKER, name, (how, key, value)) == 0
            await_value(wire, TOPIC, topic, inheritor, outcome)
            describe(wire, BROKER, "", [key])
            describe(wire, BROKER, "1", [key, "log.roll.jitter.hours", "num.partitions"])

    alike(scenario)


def test_resources_and_directories(alike, topic):
    def scenario(wire):
        wire.create_topic(topic, 2)
        wire.produce(topic, make_batch([b"a"]), 1)
        wire.ask("ListConfigResources", resourceTypes=[BROKER])
        wire.ask("ListConfigResources", resourceTypes=[99])
        listed = wire.ask("ListConfigResources", noted=False)["configResources"]
        assert {"resourceName": topic, "resourceType": TOPIC} in listed
        for version in all_versions("DescribeLogDirs"):
            topics = [{"topic": topic, "partitions": [0, 1, 5]}]
            (result,) = wire.ask("DescribeLogDirs", version, False, topics=topics)["results"]
            assert result.pop("logDir") == str(wire.broker.data_dir)
            assert result.pop("totalBytes", 2) > result.pop("usableBytes", 1) > 0
            wire.note("directory", result)

    alike(scenario)
