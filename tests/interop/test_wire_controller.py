"""beck's controller beside Apache Kafka's: the same requests from brokers and from tools get the
same answers, and leave each partition in the same state."""

import contextlib
import os
import random
import socket
import struct

import pytest

from support.cluster import Cluster
from support.fake_brokers import FakeBrokers, directory_of
from support.front import read_frame
from support.names import unique_name
from support.quorum import quorum_of
from support.waiting import wait_until
from support.wire import all_versions, differences

BROKERS = (1, 2, 3, 4)
SEEDS = range(int(os.environ.get("BECK_CONTROLLER_SEEDS", 4)))
DUPLICATE_BROKER_REGISTRATION = 101


class Pair:
    """Does each thing to Kafka's controller and to beck's, and compares at once."""

    def __init__(self, theirs, ours):
        self.sides = (theirs, ours)
        self.done = []
        self.given_up = set()

    def __call__(self, method, *arguments, **fields):
        self.done.append(f"{method} {arguments} {fields}")
        before = {key: dict(state) for key, state in self.sides[0].partitions.items()}
        outcomes = []
        for side in self.sides:
            side.wire.transcript.clear()
            result = getattr(side, method)(*arguments, **fields)
            answers = [answer for _, answer in side.wire.transcript] or result
            outcomes.append({"answers": answers, "brokers": side.brokers} | side.partitions)
        # When a move ends, Kafka can leave replicas eligible that the partition no longer has.
        for key, state in self.sides[0].partitions.items():
            if set(state["eligibleLeaderReplicas"]) - set(state["replicas"]):
                self.given_up.add(key)
        for outcome in outcomes:
            outcome |= dict.fromkeys(self.given_up)
        found = list(differences(*outcomes))
        earlier = [f"before: {key} {s}" for key, s in before.items() if str(key) in str(found)]
        assert not found, "\n".join([*found, self.done[-1], *earlier])
        return result

    @property
    def partitions(self):
        return {key: s for key, s in self.sides[0].partitions.items() if key not in self.given_up}

    @property
    def brokers(self):
        return self.sides[0].brokers

    def create(self, assignments, **configs):
        name = unique_name()
        placed = [{"partitionIndex": i, "brokerIds": ids} for i, ids in enumerate(assignments)]
        settings = [{"name": k.replace("_", "."), "value": str(v)} for k, v in configs.items()]
        topic = {"name": name, "numPartitions": -1, "replicationFactor": -1}
        self(
            "ask", "CreateTopics", 4, topics=[topic | {"assignments": placed, "configs": settings}]
        )
        return name

    def reset(self):
        """Every broker is new and unfenced, and there is no topic."""
        self.given_up = set(self.sides[0].partitions)
        for name in list(self.sides[0].topic_ids):
            self("ask", "DeleteTopics", 5, topicNames=[name])
        for broker in BROKERS:
            self.replace(broker)
            self("heartbeat", broker)

    def heirs_of(self, broker):
        return [
            each
            for each, flags in self.brokers.items()
            if each != broker and not any(flags.values())
        ]

    def stop(self, broker):
        while True:
            for heir in self.heirs_of(broker):
                self("heartbeat", heir)
            if self("heartbeat", broker, wantFence=True, wantShutDown=True)["shouldShutDown"]:
                return

    def replace(self, broker):
        """beck refuses to unregister a broker that runs or holds a partition's only replica."""
        for (topic, index), state in list(self.sides[0].partitions.items()):
            holders = set(state["replicas"]) - (set(state["addingReplicas"]) - set(state["isr"]))
            is_doubtful = (topic, index) in self.given_up
            if (holders == {broker} or is_doubtful) and topic in self.sides[0].topic_ids:
                self("ask", "DeleteTopics", 5, topicNames=[topic])
        if broker in self.brokers:
            self.stop(broker)
        self("ask", "UnregisterBroker", brokerId=broker)
        assert self("register", broker) == 0


@contextlib.contextmanager
def controllers(folders, session_ms):
    settings = {"broker.session.timeout.ms": session_ms}
    with contextlib.ExitStack() as stack:
        sides = []
        for kind in ("kafka", "beck"):
            options = {"controllers": [kind], "controller_settings": settings, "dynamic": True}
            cluster = stack.enter_context(Cluster(folders.mktemp(kind), [], **options))
            controller = cluster.active_controller()
            wait_until(lambda c=controller: c.ask("DescribeCluster", endpointType=2)["brokers"])
            sides.append(stack.enter_context(contextlib.closing(FakeBrokers(controller))))
        yield Pair(*sides)


@pytest.fixture(scope="module")
def patient_pair(tmp_path_factory):
    with controllers(tmp_path_factory, 3_600_000) as pair:
        yield pair


@pytest.fixture
def both(patient_pair):
    patient_pair.reset()
    return patient_pair


def take_a_step(both, rng):
    if len(both.partitions) < 3:
        both.create([rng.sample(BROKERS, 3)], min_insync_replicas=2)
        both.replace(broker := rng.choice(BROKERS))
        both("heartbeat", broker)
        return
    broker = rng.choice(BROKERS)
    (topic, index), state = rng.choice(list(both.partitions.items()))
    some = rng.sample(state["replicas"], rng.randint(1, len(state["replicas"])))
    step = rng.choices(
        ["serve", "fence", "stop", "replace", "propose", "misreport", "elect", "move", "create"],
        [8, 3, 1, 1, 10, 1, 3, 3, 0.3],
    )[0]
    flags = both.brokers[broker]
    if step == "replace" or (step == "serve" and flags["inControlledShutdown"] and flags["fenced"]):
        both.replace(broker)
    elif step in ("serve", "fence", "stop"):
        stops = step == "stop" or flags["inControlledShutdown"]
        heirs = both.heirs_of(broker)
        if stops and not heirs:
            return  # beck lets the last broker go in one step, and Kafka in two.
        for heir in heirs if stops else ():
            both("heartbeat", heir)  # Kafka forgets how far a broker has read as it unfences that.
        both("heartbeat", broker, wantFence=step == "fence" and not stops, wantShutDown=stops)
    elif step == "propose":
        leader = [state["leader"]] if state["leader"] >= 0 else []
        both("propose", topic, index, list(dict.fromkeys(leader + some)))
    elif step == "misreport":
        field = rng.choice(["leaderEpoch", "partitionEpoch", "leaderRecoveryState"])
        shift = rng.choice([-1, 1])
        wrong = 1 - state[field] if field == "leaderRecoveryState" else max(0, state[field] + shift)
        both("propose", topic, index, some, **{field: wrong})
    elif step == "elect":
        wanted = [{"topic": topic, "partitions": [index]}]
        both("ask", "ElectLeaders", electionType=rng.randrange(2), topicPartitions=wanted)
    elif step == "move":
        # Kafka keeps parts of a move that another replaces.
        cancels = state["addingReplicas"] or state["removingReplicas"] or rng.random() < 0.1
        target = None if cancels else rng.sample(BROKERS, rng.randint(1, 3))
        topics = [{"name": topic, "partitions": [{"partitionIndex": index, "replicas": target}]}]
        both("ask", "AlterPartitionReassignments", topics=topics)
        if (topic, index) in both.partitions:
            asked = [{"name": topic, "partitionIndexes": [index]}]
            both("ask", "ListPartitionReassignments", topics=asked)
    else:
        both.create([rng.sample(BROKERS, 3)])


@pytest.mark.parametrize("seed", SEEDS)
def test_brokers_that_come_and_go_leave_the_same_partitions(both, seed):
    rng = random.Random(seed)
    both.create([rng.sample(BROKERS, 3) for _ in range(2)], min_insync_replicas=2)
    both.create([rng.sample(BROKERS, 2)], unclean_leader_election_enable="true")
    both.create([rng.sample(BROKERS, rng.randint(1, 4))], min_insync_replicas=rng.randint(1, 3))
    for _ in range(150):
        take_a_step(both, rng)


def test_a_broker_that_restarts_is_eligible_only_after_a_clean_stop(tmp_path_factory):
    def restart(side, broker, clean):
        wait_until(lambda: side.register(broker, clean) != DUPLICATE_BROKER_REGISTRATION)

    with controllers(tmp_path_factory, 2500) as both:
        both.reset()
        topic = both.create([[1, 2, 3], [3, 2, 1]], min_insync_replicas=3)
        for broker in (4, 3, 2, 1):
            both("heartbeat", broker, wantFence=True)
        for broker, clean in ((3, False), (2, True), (1, False)):
            for side in both.sides:
                restart(side, broker, clean)
            both("heartbeat", broker)
        assert both.partitions[topic, 0]["leader"] == 2


def test_registrations_are_refused_alike(both):
    features = both.sides[0].features
    old = [f | {"maxSupportedVersion": f["minSupportedVersion"]} for f in features]
    codes = [
        both("register", 1),
        both("register", 9, clusterId="another"),
        both("register", 9, logDirs=[]),
        both("register", 9, logDirs=[directory_of(1)]),
        both("register", 9, logDirs=[directory_of(9)] * 2),
        both("register", 9, features=old),
        both("register", 9, features=[]),
        both("register", 9, isMigratingZkBroker=True),
    ]
    assert 0 not in codes
    both("heartbeat", 1, brokerEpoch=1)
    both("heartbeat", 9)
    both("ask", "AllocateProducerIds", brokerId=1, brokerEpoch=1)


def test_a_broker_serves_only_once_it_has_caught_up(both):
    both.replace(1)
    assert both("heartbeat", 1, currentMetadataOffset=0)["isFenced"]
    assert not both("heartbeat", 1)["isFenced"]


def test_a_heartbeat_with_log_ends_is_answered_as_one_without(both):
    both.replace(1)
    answers = []
    for side in both.sides:
        # Version 0, whose one tagged field is LogEnds with one partition of zeros.
        fields = struct.pack(">iqq??", 1, side.epochs[1], 1 << 40, False, False)
        tagged = bytes([1, 0x90, 0x4E, 42, 2]) + bytes(41)
        request = struct.pack(">hhih", 63, 0, 1, -1) + b"\0" + fields + tagged
        with socket.create_connection(("127.0.0.1", side.controller.port)) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            answers.append(read_frame(connection))
    assert answers[0] == answers[1]
    assert not both("heartbeat", 1)["isFenced"]


def test_a_broker_is_let_go_only_once_the_others_know_who_leads(both):
    both.create([[1, 2, 3]])
    for broker in BROKERS:
        both("heartbeat", broker, currentMetadataOffset=0)
    for _ in range(2):
        assert not both("heartbeat", 1, wantShutDown=True)["shouldShutDown"]
    for broker in (2, 3, 4):
        both("heartbeat", broker)
    assert both("heartbeat", 1, wantShutDown=True)["shouldShutDown"]


def test_the_quorums_requests_get_the_same_errors(patient_pair):
    def answers(side):
        cluster, epoch = side.controller.cluster, quorum_of(side.controller.cluster)["leaderEpoch"]
        directory = directory_of(7)
        listeners = [{"name": "CONTROLLER", "host": "127.0.0.1", "port": cluster.new_port()}]
        voter = {"voterId": 7, "voterDirectoryId": directory, "listeners": listeners}

        def about(**partition):
            ids = {"topicName": "__cluster_metadata", "name": "__cluster_metadata"}
            ids |= {"topic": "__cluster_metadata", "topicId": bytes(15) + b"\1"}
            return {"topics": [ids | {"partitions": [partition]}]}

        bid = {"replicaId": 7, "replicaDirectoryId": directory, "lastOffset": 1 << 30}
        # That is for no client to send.
        heartbeat = b"\0\x3f\0\0\0\0\0\0\xff\xff\0" + bytes(23)
        host = {"clientHostAddress": bytes([127, 0, 0, 1])}
        asked = [
            ("Vote", about(replicaEpoch=epoch - 1, lastOffsetEpoch=0, **bid)),
            ("Vote", about(replicaEpoch=epoch, lastOffsetEpoch=epoch, **bid)),
            ("Vote", about(replicaEpoch=epoch, lastOffsetEpoch=0, **bid)),
            ("Vote", about(replicaEpoch=epoch, lastOffsetEpoch=0, **bid) | {"voterId": 8}),
            ("BeginQuorumEpoch", about(leaderId=7, leaderEpoch=epoch - 1)),
            ("EndQuorumEpoch", about(leaderId=7, leaderEpoch=epoch - 1)),
            ("AddRaftVoter", voter | {"voterId": 101}),
            ("AddRaftVoter", voter | {"listeners": []}),
            ("RemoveRaftVoter", voter),
            (
                "UpdateRaftVoter",
                voter | {"currentLeaderEpoch": epoch - 1, "kRaftVersionFeature": {}},
            ),
            ("DescribeQuorum", about(partitionIndex=1)),
            ("DescribeCluster", {"endpointType": 1}),
            ("DescribeCluster", {"endpointType": 2, "includeClusterAuthorizedOperations": True}),
            (
                "Envelope",
                {"requestData": heartbeat, "requestPrincipal": b"\0\0\5User\2a\0\0"} | host,
            ),
        ]
        side.wire.transcript.clear()
        for api, fields in asked:
            for version in all_versions(api):
                for cluster_id in (cluster.cluster_id, "another"):
                    side.wire.ask(api, version, **{"clusterId": cluster_id} | fields)
        return {f"{n} {label}": answer for n, (label, answer) in enumerate(side.wire.transcript)}

    found = list(differences(*map(answers, patient_pair.sides)))
    assert not found, "\n".join(found)
