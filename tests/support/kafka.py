"""Apache Kafka, as tests/interop/kafka/install lays it out: single nodes and a cluster."""

import base64
import os
import socket
import struct
from pathlib import Path

from support.broker import Broker
from support.command import run_beck
from support.names import free_ports
from support.process import Background

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
KAFKA_HOME = Path(os.environ.get("BECK_KAFKA_HOME", CACHE / "kafka"))

# A JVM that lives for minutes under a light load starts sooner without the optimising compiler.
LIGHT_JVM = {"KAFKA_HEAP_OPTS": "-Xmx768M", "KAFKA_OPTS": "-XX:TieredStopAtLevel=1"}

STARTUP_SECONDS = 180


def script(name):
    """The path of one of Kafka's scripts: `script("kafka-topics")`."""
    return KAFKA_HOME / "bin" / f"{name}.sh"


def brokers_known_at(port):
    """How many brokers a Metadata request to this loopback port lists; 0 without an answer."""
    request = struct.pack(">hhihi", 3, 1, 0, -1, 0)  # version 1, no client id, no topics
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=5) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            reply = connection.recv(12, socket.MSG_WAITALL)
    except OSError:
        return 0
    return struct.unpack(">iii", reply)[2] if len(reply) == 12 else 0


def new_cluster_id():
    # Zeros in front, since Kafka's tools would take a leading dash for a flag.
    return base64.urlsafe_b64encode(b"\0" + os.urandom(15)).decode().rstrip("=")


class KafkaBroker(Broker):
    """A node that is broker and controller, or with `joining`, a broker in that node's cluster.

    A data directory without meta.properties is formatted at the first start.
    """

    kind = "kafka"

    def __init__(self, data_dir, settings=None, port=None, node_id=1, joining=None, env=None):
        free_port, controller_port = free_ports(2)
        super().__init__(data_dir, settings, port or free_port)
        self.node_id = node_id
        self.controller = joining or self
        self.controller_address = f"127.0.0.1:{controller_port}"
        self.cluster_id = joining.cluster_id if joining else new_cluster_id()
        self.env = LIGHT_JVM if env is None else env
        self.properties = self.data_dir.with_name(self.data_dir.name + ".properties")

    def _all_settings(self):
        roles, listeners = "broker", f"PLAINTEXT://{self.address}"
        if self.controller is self:
            roles += ",controller"
            listeners += f",CONTROLLER://{self.controller_address}"
        voter = f"{self.controller.node_id}@{self.controller.controller_address}"
        return {
            "process.roles": roles,
            "node.id": self.node_id,
            "log.dirs": self.data_dir,
            "listeners": listeners,
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": voter,
            "group.initial.rebalance.delay.ms": 0,
            "group.streams.initial.rebalance.delay.ms": 0,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "share.coordinator.state.topic.replication.factor": 1,
            "share.coordinator.state.topic.min.isr": 1,
        } | self.settings

    def format(self):
        self.data_dir.mkdir(parents=True, exist_ok=True)
        settings = self._all_settings().items()
        self.properties.write_text("".join(f"{key}={value}\n" for key, value in settings))
        if not (self.data_dir / "meta.properties").exists():
            arguments = ["format", "--cluster-id", self.cluster_id, "--config", self.properties]
            with Background(script("kafka-storage"), *arguments, env=self.env) as tool:
                assert tool.wait() == 0, tool.stdout + tool.stderr

    def launch(self):
        """Starts the JVM without waiting for it."""
        self.format()
        self.process = Background(script("kafka-server-start"), self.properties, env=self.env)

    def wait_until_ready(self, brokers=1):
        self.process.wait_until(
            lambda: brokers_known_at(self.port) >= brokers, "Kafka's start", STARTUP_SECONDS
        )

    def start(self):
        self.launch()
        try:
            self.wait_until_ready()
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        self.process.stop()

    def close(self):
        if self.process:
            self.kill()


class KafkaCluster:
    """Brokers 1 to `size`. The first is also the only controller, so tests stop the others."""

    kind = "kafka"

    def __init__(self, folder, settings=None, size=3):
        settings = {"offsets.topic.replication.factor": size} | (settings or {})
        first = KafkaBroker(Path(folder, "1"), settings)
        self.brokers = {1: first} | {
            node: KafkaBroker(Path(folder, str(node)), settings, node_id=node, joining=first)
            for node in range(2, size + 1)
        }

    @property
    def address(self):
        return self.brokers[1].address

    def beck(self, subcommand, *arguments, **options):
        return run_beck(subcommand, "--bootstrap-server", self.address, *arguments, **options)

    def __enter__(self):
        try:
            for broker in self.brokers.values():
                broker.launch()
            for broker in self.brokers.values():
                broker.wait_until_ready(len(self.brokers))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for broker in self.brokers.values():
            broker.close()
