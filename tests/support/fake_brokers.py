"""Brokers that exist only as requests to a controller, and what its metadata log says of them."""

import io
from functools import cache
from types import SimpleNamespace

from support.directories import batches_in, logs_of
from support.schemas import Schema, definitions, read_unsigned_varint
from support.segments import CONTROL
from support.wire import Wire

LISTS = ("replicas", "isr", "addingReplicas", "removingReplicas", "directories")
SETS = ("eligibleLeaderReplicas", "lastKnownElr")
SOFTWARE = {"clientSoftwareName": "test", "clientSoftwareVersion": "1"}


def read_varint(stream):
    number = read_unsigned_varint(stream)
    return (number >> 1) ^ -(number & 1)


@cache
def record_names():
    return {d["apiKey"]: name for name, d in definitions().items() if d["type"] == "metadata"}


def records_in(batch):
    stream = io.BytesIO(batch.data[61:])
    for _ in range(0 if batch.data[22] & CONTROL else batch.count):
        record = io.BytesIO(stream.read(read_varint(stream)))
        # The attributes, two deltas, a null key, and the value's length.
        for _ in range(5):
            read_varint(record)
        _, key, version = (read_unsigned_varint(record) for _ in range(3))
        name = record_names()[key]
        yield name, Schema(name, version).decode(record)


def directory_of(broker, number=0):
    return bytes([1, broker, number]).ljust(16, b"d")


class FakeBrokers:
    """`partitions` has each one's state by (topic, index), and `brokers` each one's flags."""

    def __init__(self, controller):
        self.controller = controller
        self.wire = Wire(SimpleNamespace(port=controller.port))
        self.features = [
            {"name": f["name"], "minSupportedVersion": f["minVersion"]}
            | {"maxSupportedVersion": f["maxVersion"]}
            for f in self.wire.ask("ApiVersions", noted=False, **SOFTWARE)["supportedFeatures"]
        ]
        self.epochs, self.topic_ids, self.partitions, self.brokers = {}, {}, {}, {}
        self._incarnations = 0
        self._positions = {}

    def close(self):
        self.wire.close()

    def ask(self, api, version=None, **fields):
        answer = self.wire.ask(api, version, **fields)
        self.follow_log()
        return answer

    def register(self, broker, clean=False, **fields):
        self._incarnations += 1
        request = {
            "brokerId": broker,
            "clusterId": self.controller.cluster.cluster_id,
            "incarnationId": self._incarnations.to_bytes(16, "little"),
            "listeners": [{"name": "CLIENT", "host": "127.0.0.1", "port": 1}],
            "features": self.features,
            "rack": None,
            "logDirs": [directory_of(broker)],
            "previousBrokerEpoch": self.epochs[broker] if clean else -1,
        }
        answer = self.ask("BrokerRegistration", noted=False, **request | fields)
        if answer["errorCode"] == 0:
            self.epochs[broker] = answer["brokerEpoch"]
        return answer["errorCode"]

    def heartbeat(self, broker, **fields):
        own = {"brokerId": broker, "brokerEpoch": self.epochs.get(broker, 1 << 40)}
        return self.ask("BrokerHeartbeat", **own | {"currentMetadataOffset": 1 << 40} | fields)

    def propose(self, topic, index, in_sync, **fields):
        """AlterPartition, from the leader and with the right epochs unless `fields` has others."""
        state = self.partitions[topic, index]
        sender = state["leader"] if state["leader"] >= 0 else state["replicas"][0]
        members = [{"brokerId": each, "brokerEpoch": self.epochs.get(each, -1)} for each in in_sync]
        proposal = {key: state[key] for key in ("leaderEpoch", "partitionEpoch")}
        proposal |= {"partitionIndex": index, "newIsrWithEpochs": members} | fields
        topics = [{"topicId": self.topic_ids[topic], "partitions": [proposal]}]
        return self.ask(
            "AlterPartition", brokerId=sender, brokerEpoch=self.epochs[sender], topics=topics
        )

    def follow_log(self):
        for path in logs_of(self.controller.data_dir / "__cluster_metadata-0"):
            for batch in batches_in(path, self._positions.get(path, 0)):
                for name, record in records_in(batch):
                    self._apply(name, record)
                self._positions[path] = batch.end

    def _apply(self, name, record):
        topic = next((t for t, i in self.topic_ids.items() if i == record.get("topicId")), None)
        if name == "TopicRecord":
            self.topic_ids[record["name"]] = record["topicId"]
        elif name == "RemoveTopicRecord":
            self.partitions = {key: s for key, s in self.partitions.items() if key[0] != topic}
            del self.topic_ids[topic]
        elif name in ("PartitionRecord", "PartitionChangeRecord"):
            self._change_partition((topic, record["partitionId"]), record)
        elif name == "RegisterBrokerRecord":
            flags = {key: record[key] for key in ("fenced", "inControlledShutdown")}
            self.brokers[record["brokerId"]] = flags
        elif name == "UnregisterBrokerRecord":
            del self.brokers[record["brokerId"]]
        elif name == "BrokerRegistrationChangeRecord":
            flags = self.brokers[record["brokerId"]]
            flags |= {key: record[key] > 0 for key in flags if record.get(key)}

    def _change_partition(self, key, record):
        empty = {"leaderEpoch": -1, "partitionEpoch": -1, "leaderRecoveryState": 0}
        state = self.partitions.setdefault(key, empty | {field: [] for field in SETS})
        state["partitionEpoch"] += 1
        if record.get("leader", -2) != -2:
            state |= {"leader": record["leader"], "leaderEpoch": state["leaderEpoch"] + 1}
        if record.get("leaderRecoveryState", -1) != -1:
            state["leaderRecoveryState"] = record["leaderRecoveryState"]
        state |= {field: record[field] for field in LISTS if record.get(field) is not None}
        state |= {field: sorted(record[field]) for field in SETS if record.get(field) is not None}
