"""Brokers of both kinds, and Kafka's tools. `tests/interop/run` installs what they need."""

import contextlib

import pytest

from support.broker import BeckBroker
from support.clients import Driver
from support.command import ROOT, run
from support.fixtures import beck, start_beck
from support.groups import QUICK_GROUPS
from support.java import JavaPrograms, KafkaTools
from support.kafka import KafkaBroker, KafkaCluster
from support.names import unique_name
from support.queues import BRISK_GROUPS
from support.secured import Listeners
from support.waiting import wait_until
from support.wire import Wire, compare

__all__ = ["beck", "start_beck"]

BROKER_FIXTURES = ("broker", "private_broker", "group_broker", "secured")


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One Kafka node, shared by all tests: use unique names on it."""
    with KafkaBroker(tmp_path_factory.mktemp("kafka") / "data") as node:
        yield node


@pytest.fixture(scope="session", params=["kafka", "beck"])
def broker(request):
    """Runs a test on each shared broker. `-k 'on_kafka'` or `-k 'on_beck'` picks one."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def group():
    return unique_name("g")


@pytest.fixture
def topic():
    return unique_name()


@pytest.fixture
def alike(kafka, beck):
    """Runs `scenario(wire)` on Kafka and then on beck, and fails unless their answers agree."""

    return lambda scenario: compare(kafka, beck, scenario)


@pytest.fixture(scope="session")
def alike_in_groups(tmp_path_factory):
    """The same on two brokers whose groups assign at once, and may have short timeouts."""
    with (
        KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", QUICK_GROUPS) as theirs,
        BeckBroker(tmp_path_factory.mktemp("beck") / "data", QUICK_GROUPS) as ours,
    ):
        yield lambda scenario: compare(theirs, ours, scenario)


def pytest_make_parametrize_id(val, argname):
    return f"on_{val}" if argname in BROKER_FIXTURES else None


@pytest.fixture(scope="module")
def private_kafka(tmp_path_factory):
    """A node for one file of tests, which may change its settings or act on all its groups."""
    settings = {
        "offsets.topic.num.partitions": 3,
        "group.consumer.heartbeat.interval.ms": 200,
        "group.consumer.min.heartbeat.interval.ms": 200,
    }
    with KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", settings) as node:
        yield node


@pytest.fixture(scope="module")
def private_beck(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("beck") / "data") as node:
        yield node


@pytest.fixture(scope="module", params=["kafka", "beck"])
def private_broker(request):
    return request.getfixturevalue(f"private_{request.param}")


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory):
    settings = {"offsets.topic.num.partitions": 6}
    with KafkaCluster(tmp_path_factory.mktemp("cluster"), settings) as cluster:
        yield cluster


@pytest.fixture
def kafka_cluster(shared_cluster):
    """Three Kafka brokers, shared by all tests. A test that stops one starts it again.

    A broker that has been away coordinates nothing, so each is first given its groups back.
    """
    name = "__consumer_offsets"

    def leads_as_preferred(wire):
        asked = wire.ask("Metadata", 9, topics=[{"name": name}], allowAutoTopicCreation=False)
        partitions = asked["topics"][0]["partitions"]
        moved = [p["partitionIndex"] for p in partitions if p["leaderId"] != p["replicaNodes"][0]]
        if moved:
            wire.ask("ElectLeaders", topicPartitions=[{"topic": name, "partitions": moved}])
        return not moved

    for node in shared_cluster.brokers.values():
        with contextlib.closing(Wire(node)) as wire:
            wait_until(lambda w=wire: leads_as_preferred(w), "the preferred leaders")
    return shared_cluster


@pytest.fixture
def start_kafka(tmp_path):
    """Starts Kafka nodes for this test alone. Each takes several seconds."""
    with contextlib.ExitStack() as stack:

        def start(settings=None, data_dir=tmp_path / "kafka", **options):
            return stack.enter_context(KafkaBroker(data_dir, settings, **options))

        yield start


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    return JavaPrograms(tmp_path_factory.mktemp("classes"))


@pytest.fixture(scope="session")
def tools(java):
    with contextlib.closing(KafkaTools(java)) as jvm:
        yield jvm


@pytest.fixture(scope="session")
def group_kafka(tmp_path_factory):
    """For the consumer protocol and share groups, with short heartbeats and locks."""
    with KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", BRISK_GROUPS) as node:
        yield node


@pytest.fixture(scope="session")
def group_beck(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("beck") / "data", BRISK_GROUPS) as node:
        yield node


@pytest.fixture(scope="session", params=["kafka", "beck"])
def group_broker(request):
    return request.getfixturevalue(f"group_{request.param}")


@pytest.fixture(scope="session")
def franz(tmp_path_factory):
    """The path of the program in tests/interop/franz."""
    program = tmp_path_factory.mktemp("franz") / "franz"
    run("go", "build", "-o", program, ".", cwd=ROOT / "tests/interop/franz", timeout=600)
    return program


@pytest.fixture(scope="session")
def drivers(java, franz):
    """The processes in which Java's and franz-go's consumers run."""
    with (
        contextlib.closing(Driver(java.command("Members"))) as jvm,
        contextlib.closing(Driver([franz])) as go,
    ):
        yield {"java": jvm, "franz": go}


@contextlib.contextmanager
def secured_node(tmp_path_factory, kind):
    folder = tmp_path_factory.mktemp("secured")
    listeners = Listeners(folder, [f"u{number}" for number in range(400)])
    settings = listeners.settings | {"listener.name.both.connections.max.reauth.ms": 4000}
    with kind(folder / "data", settings, listeners.ports["PLAINTEXT"]) as node:
        node.listeners = listeners
        listeners.add_scram_user(node)
        yield node


@pytest.fixture(scope="session")
def secured_kafka(tmp_path_factory):
    """It has `listeners`, which support/secured.py describes, and the users u0 to u399."""
    with secured_node(tmp_path_factory, KafkaBroker) as node:
        yield node


@pytest.fixture(scope="session")
def secured_beck(tmp_path_factory):
    with secured_node(tmp_path_factory, BeckBroker) as node:
        yield node


@pytest.fixture(scope="session", params=["kafka", "beck"])
def secured(request):
    return request.getfixturevalue(f"secured_{request.param}")
