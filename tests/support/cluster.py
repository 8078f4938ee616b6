"""A cluster on loopback: controllers and brokers, each Apache Kafka's or beck's."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support.command import run_beck
from support.directories import logs_of
from support.kafka import new_cluster_id
from support.names import reserved_port, unique_name
from support.nodes import SMALL_JVM, ClusterBroker, CombinedNode, Controller
from support.waiting import PATIENCE_SECONDS, wait_until

FIRST_CONTROLLER = 101
COMBINED = ()
SESSION_MS, LAG_MS = 3000, 4000

# Failures are noticed within seconds, and leaders move only when a test moves them.
QUICK_CONTROLLERS = {
    "broker.session.timeout.ms": SESSION_MS,
    # A controller gives itself half of this to answer a heartbeat.
    "broker.heartbeat.interval.ms": 1000,
    "auto.leader.rebalance.enable": "false",
}
QUICK_BROKERS = {
    "broker.heartbeat.interval.ms": 250,
    "replica.lag.time.max.ms": LAG_MS,
    "replica.fetch.backoff.ms": 100,
    "log.cleaner.dedupe.buffer.size": 4 << 20,
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "share.coordinator.state.topic.num.partitions": 3,
}


@dataclass(frozen=True)
class PartitionState:
    leader: int  # -1 for none
    epoch: int
    replicas: list
    isr: set


def replicated_settings(brokers):
    """Replication 3 with two in sync, or as near as so many brokers allow."""
    replicas, in_sync = min(max(brokers, 1), 3), 2 if brokers >= 3 else 1
    return {
        "default.replication.factor": replicas,
        "min.insync.replicas": in_sync,
        "offsets.topic.replication.factor": replicas,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": in_sync,
        "share.coordinator.state.topic.replication.factor": replicas,
        "share.coordinator.state.topic.min.isr": in_sync,
    }


class Cluster(contextlib.ExitStack):
    """`with Cluster(folder, ["beck", "beck", "kafka"]) as cluster:` starts brokers 1, 2 and 3.

    `cluster[2]` is a broker, and `cluster.controllers` has nodes 101 and up. Until the `with`, a
    node's `settings` can be changed and it can be formatted with flags of its own. At the end every
    node is killed, and one that had crashed fails the test.

    `controllers` has the kind of each, or is COMBINED to make the brokers their own controllers.
    `dynamic` makes a quorum that brokers find by controller.quorum.bootstrap.servers. `racks` has a
    name for each broker. `route(node, listener)` gives the port to advertise, that of a proxy.
    """

    def __init__(
        self,
        folder,
        kinds=("beck",) * 3,
        settings=None,
        *,
        controllers=("kafka",),
        controller_settings=None,
        dynamic=False,
        racks=None,
        log_dirs=1,
        route=lambda node, listener: node.ports[listener],
        jvm=SMALL_JVM,
    ):
        super().__init__()
        self.folder = Path(folder)
        self.cluster_id = new_cluster_id()
        self.dynamic, self.route, self.jvm = dynamic, route, jvm
        replicated = replicated_settings(len(kinds))
        self.settings = QUICK_BROKERS | replicated | (settings or {})
        # The controller's own value becomes the whole cluster's.
        in_sync = {"min.insync.replicas": self.settings["min.insync.replicas"]}
        of_controllers = QUICK_CONTROLLERS | replicated | in_sync | (controller_settings or {})
        self.controller_settings = of_controllers
        self.controllers = {
            node_id: Controller(self, node_id, kind, of_controllers)
            for node_id, kind in enumerate(controllers, FIRST_CONTROLLER)
        }
        self.brokers = {}
        for kind, rack in zip(kinds, racks or [None] * len(kinds), strict=True):
            self.add_broker(kind, {"broker.rack": rack}, log_dirs, combined=not controllers)

    def __getitem__(self, node_id):
        return self.brokers[node_id]

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as pool:
                list(pool.map(self._format, self.controllers.values()))
            self.start(*self.controllers.values())
            self.start(*(broker for broker in self.brokers.values() if not broker.process))
            self.wait_for_brokers()
        except BaseException:
            self.close()
            raise
        return self

    @contextlib.contextmanager
    def without_waiting(self):
        """In place of `with cluster:`, for nodes that are formatted and take no plaintext."""
        try:
            for node in self.nodes:
                node.launch()
            yield self
        finally:
            self.__exit__(None, None, None)

    def __exit__(self, *failure):
        for node in self.nodes:
            self.callback(node.kill)
        return super().__exit__(*failure)

    def new_port(self):
        return self.enter_context(reserved_port())

    def quorum_settings(self):
        voters = self.controllers.values()
        if self.dynamic:
            listed = ",".join(c.controller_address for c in voters)
            quorum = {"controller.quorum.bootstrap.servers": listed}
        else:
            listed = ",".join(f"{c.node_id}@{c.controller_address}" for c in voters)
            quorum = {"controller.quorum.voters": listed}
        return quorum | {
            "controller.listener.names": "CONTROLLER",
            "listener.security.protocol.map": "CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,"
            "CONTROLLER:PLAINTEXT",
        }

    def _format(self, controller):
        # Any directory id will do, so long as every controller is told the same ones.
        voters = [f"{n}@{c.controller_address}:{n:B>20}AA" for n, c in self.controllers.items()]
        flags = ["--initial-controllers", ",".join(voters)] if self.dynamic else []
        if not controller.data_dir.exists():
            controller.format(*flags)

    def add_broker(self, kind, settings=None, log_dirs=1, combined=False):
        """One more, with the next id. It is not yet started."""
        node_id = len(self.brokers) + 1
        own = self.settings | (settings or {})
        if combined:
            node = CombinedNode(self, node_id, kind, self.controller_settings | own, log_dirs)
            self.brokers[node_id] = self.controllers[node_id] = node
        else:
            self.brokers[node_id] = ClusterBroker(self, node_id, kind, own, log_dirs)
        return self.brokers[node_id]

    def add_controller(self, kind, settings=None):
        """The same for a controller, which is formatted to join a dynamic quorum."""
        node_id = max(FIRST_CONTROLLER - 1, *self.controllers) + 1
        own = self.controller_settings | (settings or {})
        self.controllers[node_id] = Controller(self, node_id, kind, own)
        self.controllers[node_id].format("--no-initial-controllers")
        return self.controllers[node_id]

    def start(self, *nodes):
        """Starts these side by side."""
        for node in nodes:
            node.launch()
        for node in nodes:
            node.wait_until_ready()

    def restore(self):
        """Resumes or starts every node, and waits until every replica is in sync."""
        for node in self.nodes:
            node.resume()
        self.start(*(node for node in self.nodes if not node.process))
        self.wait_for_brokers()
        self.wait_for_full_isr()

    @property
    def nodes(self):
        return list((self.controllers | self.brokers).values())

    @property
    def live(self):
        """The brokers that are neither down nor paused."""
        return [broker for broker in self.brokers.values() if broker.running and not broker.paused]

    @property
    def address(self):
        """Every broker, as a value for bootstrap.servers."""
        return ",".join(broker.address for broker in self.brokers.values())

    def beck(self, subcommand, *arguments, **options):
        """Runs one of beck's tools against the live brokers."""
        servers = ",".join(broker.address for broker in self.live)
        return run_beck(subcommand, "--bootstrap-server", servers, *arguments, **options)

    def active_controller(self):
        def find():
            awake = (c for c in self.controllers.values() if c.running and not c.paused)
            return next((controller for controller in awake if controller.is_active()), None)

        return wait_until(find, "an active controller")

    def wait_for_brokers(self):
        """Waits until each live broker lists the live ones and no others."""

        def listed_by(broker):
            return {each["nodeId"] for each in broker.ask("Metadata", topics=[])["brokers"]}

        live = {broker.node_id for broker in self.live}
        wait_until(lambda: all(listed_by(b) == live for b in self.live), f"brokers {live} alone")

    def create_topic(self, partitions=1, replicas=-1, config=None, name=None):
        """Returns its name once every live broker knows it and its leaders serve it.

        `partitions` is a count, or the replicas of each, leader first: `[[1, 2, 3], [2, 3, 1]]`.
        """
        name = name or unique_name()
        configs = [{"name": key, "value": str(value)} for key, value in (config or {}).items()]
        topic = {"name": name, "configs": configs, "replicationFactor": replicas}
        if isinstance(partitions, int):
            topic["numPartitions"] = partitions
        else:
            placed = [{"partitionIndex": i, "brokerIds": ids} for i, ids in enumerate(partitions)]
            topic |= {"numPartitions": -1, "assignments": placed}
        (answer,) = self.live[0].ask("CreateTopics", topics=[topic])["topics"]
        assert answer["errorCode"] == 0, answer
        wait_until(lambda: all(self.states(name, b) for b in self.live), f"topic {name}")
        for partition in range(answer["numPartitions"]):
            wait_until(lambda p=partition: self.end_offset(name, p) == 0, f"a leader of {name}")
        return name

    def states(self, topic=None, asking=None):
        """A PartitionState by (topic, partition), of one topic or all, as one broker sees them."""
        topics = [{"name": topic}] if topic else None
        broker = asking or self.live[0]
        answer = broker.ask("Metadata", topics=topics, allowAutoTopicCreation=False)
        return {
            (each["name"], p["partitionIndex"]): PartitionState(
                p["leaderId"], p["leaderEpoch"], p["replicaNodes"], set(p["isrNodes"])
            )
            for each in answer["topics"]
            for p in each["partitions"]
        }

    def state(self, topic, partition=0, asking=None):
        return self.states(topic, asking)[topic, partition]

    def leader(self, topic, partition=0):
        """Waits until the live brokers agree that one of them leads it, and returns that one."""

        def agreed():
            named = {self.state(topic, partition, broker).leader for broker in self.live}
            return next((broker for broker in self.live if named == {broker.node_id}), None)

        return wait_until(agreed, f"a leader of {topic}-{partition}")

    def end_offset(self, topic, partition=0, read_committed=False):
        """The high watermark or the last stable offset, or None if the leader gives an error."""
        topics = [{"name": topic, "partitions": [{"partitionIndex": partition, "timestamp": -1}]}]
        request = {"replicaId": -1, "isolationLevel": int(read_committed), "topics": topics}
        answer = self.leader(topic, partition).ask("ListOffsets", **request)
        (found,) = answer["topics"][0]["partitions"]
        return None if found["errorCode"] else found["offset"]

    def wait_for_isr(self, topic, in_sync, partition=0):
        """Waits until every live broker gives just these ids as in sync."""
        wait_until(
            lambda: all(self.state(topic, partition, b).isr == set(in_sync) for b in self.live),
            f"{topic}-{partition} to have {in_sync} in sync",
        )

    def under_replicated(self, topic=None):
        """The partitions that any live broker sees without a leader or with a replica behind."""
        return {
            key: state
            for broker in self.live
            for key, state in self.states(topic, broker).items()
            if state.leader < 0 or state.isr != set(state.replicas)
        }

    def wait_for_full_isr(self, topic=None, timeout=PATIENCE_SECONDS):
        with contextlib.suppress(TimeoutError):
            return wait_until(lambda: not self.under_replicated(topic), timeout=timeout)
        raise TimeoutError(f"short of replicas after {timeout} s: {self.under_replicated(topic)}")

    def elect_preferred_leaders(self, topic=None):
        def are_preferred():
            states = [pair for b in self.live for pair in self.states(topic, b).items()]
            moved = {}
            for (name, partition), state in states:
                if state.leader != state.replicas[0]:
                    moved.setdefault(name, set()).add(partition)
            if moved:
                wanted = [{"topic": name, "partitions": each} for name, each in moved.items()]
                self.live[0].ask("ElectLeaders", topicPartitions=wanted)
            return not moved

        wait_until(are_preferred, "the preferred leaders")

    def replica_bytes(self, topic, partition=0):
        """By broker id, the segments of each replica end to end, since each rolls by itself."""
        folders = {n: broker.replica_folder(topic, partition) for n, broker in self.brokers.items()}
        return {
            node_id: b"".join(path.read_bytes() for path in logs_of(folder))
            for node_id, folder in folders.items()
            if folder
        }
