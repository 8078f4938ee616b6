"""Members of consumer groups and share groups, in raw requests."""

import struct

from support.waiting import wait_until

QUICK_GROUPS = {
    "offsets.topic.num.partitions": 2,
    "share.coordinator.state.topic.num.partitions": 2,
    "transaction.state.log.num.partitions": 2,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 100,
    "group.consumer.assignment.interval.ms": 0,
    "group.consumer.min.heartbeat.interval.ms": 10,
    "group.consumer.min.session.timeout.ms": 100,
    "group.share.assignment.interval.ms": 0,
    "group.share.min.heartbeat.interval.ms": 10,
    "group.share.min.session.timeout.ms": 100,
    "group.share.min.record.lock.duration.ms": 1000,
    "group.streams.assignment.interval.ms": 0,
    "group.streams.min.heartbeat.interval.ms": 10,
    "group.streams.min.session.timeout.ms": 100,
}
GROUP_RESOURCE = 32
GAP, ACCEPT, RELEASE, REJECT, RENEW = range(5)


def await_coordinator(wire, group):
    def is_loaded():
        wire.ask("FindCoordinator", noted=False, coordinatorKeys=[group])
        answer = wire.ask("OffsetFetch", 7, noted=False, groupId=group, topics=None)
        return answer["errorCode"] == 0

    wait_until(is_loaded, "the coordinator")


def configure_group(wire, group, noted=False, **settings):
    """`_` in a setting's name is a dot. Returns the error code, once a change is in effect."""
    wanted = {name.replace("_", "."): str(value) for name, value in settings.items()}
    resource = {"resourceType": GROUP_RESOURCE, "resourceName": group}
    configs = [{"name": name, "value": value} for name, value in wanted.items()]
    answer = wire.ask(
        "IncrementalAlterConfigs", noted=noted, resources=[resource | {"configs": configs}]
    )

    def is_in_effect():
        (described,) = wire.ask("DescribeConfigs", noted=False, resources=[resource])["results"]
        return wanted.items() <= {c["name"]: c["value"] for c in described["configs"]}.items()

    if (code := answer["responses"][0]["errorCode"]) == 0:
        wait_until(is_in_effect, "the group's settings")
    return code


def topic_list(topic, partitions):
    name = struct.pack(">ih", 1, len(topic)) + topic.encode()
    return name + struct.pack(f">{len(partitions) + 1}i", len(partitions), *partitions)


class ClassicConsumer:
    """An eager static member, whose leader gives itself everything."""

    def __init__(self, wire, group, topic):
        self.wire, self.topic = wire, topic
        self.fields = {"groupId": group, "memberId": "", "groupInstanceId": "old"}

    def rejoin(self):
        metadata = struct.pack(">hih", 0, 1, len(self.topic)) + self.topic.encode() + b"\xff" * 4
        protocols = [{"name": "range", "metadata": metadata}]
        timeouts = {"sessionTimeoutMs": 60000, "rebalanceTimeoutMs": 60000}
        joined = self.wire.ask(
            "JoinGroup", protocolType="consumer", protocols=protocols, **timeouts, **self.fields
        )
        self.fields |= {name: joined[name] for name in ("memberId", "generationId")}
        share = b"\0\0" + topic_list(self.topic, range(4)) + b"\xff" * 4
        shares = [{"memberId": each["memberId"], "assignment": share} for each in joined["members"]]
        chosen = {"protocolType": "consumer", "protocolName": "range"}
        return self.wire.ask("SyncGroup", assignments=shares, **chosen, **self.fields)["assignment"]

    def beat(self):
        return self.wire.ask("Heartbeat", **self.fields)["errorCode"]


class Consumer:
    """Says what it owns in each heartbeat, which is whatever it was last given."""

    def __init__(self, wire, group, name, topics, **fields):
        self.wire = wire
        self.identity = {"groupId": group, "memberId": name}
        self.identity["instanceId"] = fields.pop("instanceId", None)
        self.first = {"rebalanceTimeoutMs": 60000, "subscribedTopicNames": topics} | fields
        self.epoch, self.owned = 0, []

    def beat(self, noted=True, **fields):
        usual = {"memberEpoch": self.epoch, "topicPartitions": self.owned}
        fields = self.identity | (self.first if self.epoch == 0 else {}) | usual | fields
        answer = self.wire.ask("ConsumerGroupHeartbeat", noted=noted, **fields)
        if answer["errorCode"] == 0:
            self.epoch = answer["memberEpoch"]
            if answer["assignment"] is not None:
                self.owned = answer["assignment"]["topicPartitions"]
        return answer["errorCode"]

    @property
    def partitions(self):
        return sorted(index for topic in self.owned for index in topic["partitions"])

    def commit(self, topic, partition, offset, epoch=None, version=9):
        partitions = [{"partitionIndex": partition, "committedOffset": offset}]
        self.wire.ask(
            "OffsetCommit",
            version,
            generationIdOrMemberEpoch=self.epoch if epoch is None else epoch,
            topics=[{"name": topic, "partitions": partitions}],
            **self.identity,
        )


class ShareConsumer:
    """Reads one partition on its own connection. An acknowledgement is (first, last, *types)."""

    def __init__(self, wire, group, name, topic, topic_id):
        self.wire = wire
        self.connection = wire.connect()
        self.identity = {"groupId": group, "memberId": name}
        self.topic, self.topic_id = topic, topic_id
        self.epoch = self.session_epoch = 0
        self.assigned = []

    def beat(self, noted=True, **fields):
        first = {"subscribedTopicNames": [self.topic]} if self.epoch == 0 else {}
        fields = self.identity | first | {"memberEpoch": self.epoch} | fields
        answer = self.wire.ask("ShareGroupHeartbeat", noted=noted, **fields)
        if answer["errorCode"] == 0:
            self.epoch = answer["memberEpoch"]
            if answer["assignment"] is not None:
                self.assigned = answer["assignment"]["topicPartitions"]
        return self.assigned

    def join(self):
        await_coordinator(self.wire, self.identity["groupId"])
        wait_until(lambda: self.beat(noted=False), "an assignment")
        return self

    def _ask(self, api, acknowledgements, fields):
        batches = [
            {"firstOffset": first, "lastOffset": last, "acknowledgeTypes": types}
            for first, last, *types in acknowledgements
        ]
        partitions = [{"partitionIndex": 0, "acknowledgementBatches": batches}]
        usual = {"topics": [{"topicId": self.topic_id, "partitions": partitions}]}
        usual |= self.identity | {"shareSessionEpoch": self.session_epoch}
        answer = self.connection.ask(api, noted=False, **usual | fields)
        self.session_epoch += answer["errorCode"] == 0
        # Whether a partition with no news is listed, and its leader, differ with timing in Kafka.
        news = [
            {name: value for name, value in each.items() if value and name != "currentLeader"}
            for topic in answer["responses"]
            for each in topic["partitions"]
        ]
        return answer | {"responses": [each for each in news if each]}

    def fetch(self, *acknowledgements, noted=True, **fields):
        """Returns (first, last, delivery count) for each run of records that it got."""
        usual = {"maxWaitMs": 5000, "minBytes": 1, "maxRecords": 500, "batchSize": 500}
        answer = self._ask("ShareFetch", acknowledgements, usual | fields)
        runs = []
        for partition in answer["responses"]:
            # Kafka may list neighbouring runs apart.
            for first, last, count in map(dict.values, partition.pop("acquiredRecords", [])):
                is_joined = runs and runs[-1][1:] == (first - 1, count)
                runs.append((runs.pop()[0] if is_joined else first, last, count))
        if noted:
            self.wire.note("ShareFetch", answer | {"runs": runs})
        return runs

    def acknowledge(self, *acknowledgements, noted=True, **fields):
        answer = self._ask("ShareAcknowledge", acknowledgements, fields)
        if noted:
            self.wire.note("ShareAcknowledge", answer)

    def disconnect(self):
        self.connection.stream.close()
        self.connection.socket.close()
