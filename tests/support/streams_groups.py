"""Members of streams groups, in raw requests."""

from support.groups import await_coordinator
from support.names import unique_name
from support.waiting import wait_until

ROLES = ("activeTasks", "standbyTasks", "warmupTasks")
STALE, NO_SOURCE, MISPARTITIONED, NO_INTERNAL, SHUTDOWN, DELAYED = range(6)


def internal(name, partitions=0, factor=0, **configs):
    """`_` in a setting's name is a dot."""
    settings = [{"key": key.replace("_", "."), "value": value} for key, value in configs.items()]
    fields = {"partitions": partitions, "replicationFactor": factor, "topicConfigs": settings}
    return {"name": name} | fields


def subtopology(sources=(), reads=(), writes=(), stores=(), joins=False):
    """`reads` and `stores` are made by `internal`. With `joins` all inputs are copartitioned."""
    inputs = {"sourceTopics": list(sources), "repartitionSourceTopics": list(reads)}
    together = {name: list(range(len(topics))) for name, topics in inputs.items()}
    return inputs | {
        "repartitionSinkTopics": list(writes),
        "stateChangelogTopics": list(stores),
        "copartitionGroups": [together] if joins else [],
    }


def topology(*subtopologies, epoch=0):
    numbered = [{"subtopologyId": str(i)} | each for i, each in enumerate(subtopologies)]
    return {"epoch": epoch, "subtopologies": numbered}


def counting(application, source):
    """What groupBy().count() comes to."""
    words = f"{application}-words-repartition"
    counts = internal(f"{application}-counts-changelog", cleanup_policy="compact")
    return topology(
        subtopology([source], writes=[words]),
        subtopology(reads=[internal(words, retention_ms="-1")], stores=[counts]),
    )


class StreamThread:
    """Says what it has in each heartbeat, which is whatever it was last given."""

    def __init__(self, wire, group, name, topology, **fields):
        self.wire = wire
        self.identity = {"groupId": group, "memberId": name}
        self.first = {"rebalanceTimeoutMs": 60000, "topology": topology, "processId": f"p-{name}"}
        self.first |= fields
        self.epoch = self.endpoints_epoch = 0
        self.tasks = {role: [] for role in ROLES}
        self.answer = None

    def beat(self, noted=True, **fields):
        usual = {"memberEpoch": self.epoch, "endpointInformationEpoch": self.endpoints_epoch}
        first = self.first if self.epoch == 0 else {}
        fields = self.identity | first | usual | self.tasks | fields
        self.answer = answer = self.wire.ask("StreamsGroupHeartbeat", noted=noted, **fields)
        if answer["errorCode"] == 0:
            self.epoch = answer["memberEpoch"]
            self.endpoints_epoch = answer["endpointInformationEpoch"]
            if answer["activeTasks"] is not None:
                self.tasks = {
                    role: sorted(answer[role], key=lambda each: each["subtopologyId"])
                    for role in ROLES
                }
        return answer["errorCode"]

    @property
    def statuses(self):
        return [each["statusCode"] for each in self.answer["status"]]

    @property
    def active(self):
        return {each["subtopologyId"]: each["partitions"] for each in self.tasks["activeTasks"]}

    def await_statuses(self, *codes):
        def has_them():
            assert self.beat(noted=False) == 0, self.answer
            return self.statuses == list(codes)

        wait_until(has_them, f"the statuses {codes}")

    def commit(self, topic, partition, offset, epoch=None, version=9):
        fields = {"generationIdOrMemberEpoch": self.epoch if epoch is None else epoch}
        partitions = [{"partitionIndex": partition, "committedOffset": offset}]
        fields |= self.identity | {"topics": [{"name": topic, "partitions": partitions}]}
        answer = self.wire.ask("OffsetCommit", version, **fields)
        return answer["topics"][0]["partitions"][0]["errorCode"]


def description(wire, group):
    return wire.ask("StreamsGroupDescribe", noted=False, groupIds=[group])["groups"][0]


def settle(*threads):
    """Has them join and send heartbeats, off the record, until their group is stable."""
    wire, group = threads[0].wire, threads[0].identity["groupId"]
    await_coordinator(wire, group)

    def is_stable():
        assert [thread.beat(noted=False) for thread in threads] == [0] * len(threads)
        return description(wire, group)["groupState"] == "Stable"

    wait_until(is_stable, "a stable group")


def create_sources(wire, group, **sizes):
    """Returns once the coordinators know the topics, which Kafka's learn after its partitions."""
    for name, size in sizes.items():
        wire.create_topic(name, size)
    probe = StreamThread(wire, unique_name("probe"), "probe", topology(subtopology(sizes)))
    settle(probe)
    probe.beat(noted=False, memberEpoch=-1)
    wire.ask("DeleteGroups", noted=False, groupsNames=[probe.identity["groupId"]])
    await_coordinator(wire, group)
