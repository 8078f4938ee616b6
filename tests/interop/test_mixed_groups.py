"""Java, librdkafka and beck consumers in one classic group. The first to join leads."""

import contextlib

import pytest

from support.clients import LibrdkafkaMember
from support.command import BECK
from support.java import main_class_of
from support.names import unique_name
from support.process import Background
from support.waiting import wait_until
from support.witness import Witness

PARTITIONS = 6
JAVA_ASSIGNORS = {
    "range": "RangeAssignor",
    "roundrobin": "RoundRobinAssignor",
    "sticky": "StickyAssignor",
    "cooperative-sticky": "CooperativeStickyAssignor",
}


class Group(contextlib.ExitStack):
    """A new group on a new topic. Members are named by their kind, and then anything."""

    def __init__(self, broker, java, assignor):
        super().__init__()
        self.broker, self.java, self.assignor = broker, java, assignor
        self.witness = Witness(broker)
        self.topic = self.witness.create_topic(PARTITIONS)
        self.name = unique_name("g")
        self.members = {}
        self.written = []

    def join(self, name, **more):
        settings = {
            "client.id": name,
            "group.id": self.name,
            "auto.offset.reset": "earliest",
            "heartbeat.interval.ms": 100,
        } | {key.replace("_", "."): value for key, value in more.items()}
        strategy = "partition.assignment.strategy"
        if name.startswith("librdkafka"):
            settings |= self.witness.settings | {strategy: self.assignor}
            member = LibrdkafkaMember(settings, self.topic)
        else:
            settings[strategy] = (
                f"org.apache.kafka.clients.consumer.{JAVA_ASSIGNORS[self.assignor]}"
            )
            arguments = ["--bootstrap-server", self.broker.address, "--topic", self.topic]
            for key, value in settings.items():
                arguments += ["--command-property", f"{key}={value}"]
            if name.startswith("java"):
                member = self.java.start(main_class_of("kafka-console-consumer"), *arguments)
            else:
                member = Background(BECK, "consume", *arguments)
        self.members[name] = self.enter_context(member)
        return member

    def settle(self, members):
        """Waits for an even split, and checks that each member gets its own partitions' records."""

        def even_split():
            shares = self.witness.assignment(self.name)
            sizes = [len(share) for share in shares.values()]
            return sizes == [PARTITIONS // members] * members and shares

        shares = wait_until(even_split, f"a split among {members}")
        assert set().union(*shares.values()) == set(range(PARTITIONS))
        values = [f"record {len(self.written) + i}" for i in range(PARTITIONS)]
        self.written += values
        records = [{"partition": i, "value": value} for i, value in enumerate(values)]
        self.witness.write(self.topic, records)
        for name, share in shares.items():
            due, member = {values[i] for i in share}, self.members[name]
            wait_until(lambda due=due, member=member: due <= set(member.lines), f"{name}'s records")
        return shares

    def all_lines(self):
        return sorted(line for member in self.members.values() for line in member.lines)


ORDERS = [("beck", "java", "librdkafka"), ("java", "librdkafka", "beck")]
ORDERS += [("librdkafka", "beck", "java")]
CASES = [(assignor, order) for assignor in ("range", "cooperative-sticky") for order in ORDERS]
# librdkafka has no eager sticky assignor.
CASES += [("roundrobin", ORDERS[0]), ("sticky", ("beck", "java", "beck-2"))]
CASES += [("sticky", ("java", "beck", "beck-2"))]


@pytest.mark.parametrize(("assignor", "order"), CASES, ids=[f"{a}-{o[0]}" for a, o in CASES])
def test_six_partitions_split_evenly_as_members_join(broker, java, assignor, order):
    with Group(broker, java, assignor) as group:
        before = {}
        for count, name in enumerate(order, 1):
            group.join(name)
            shares = group.settle(count)
            if "sticky" in assignor:
                assert all(shares[member] < before[member] for member in before)
            before = shares
        assert group.witness.group(group.name).partition_assignor == assignor

        # It leaves at once, where its session would last 45 seconds, and commits first.
        assert group.members["beck"].stop() == 0
        assert "beck" not in {
            member.client_id for member in group.witness.group(group.name).members
        }
        group.settle(2)
        assert group.all_lines() == sorted(group.written)


def test_a_static_member_returns_to_its_partitions_and_fences_its_double(broker, java):
    with Group(broker, java, "range") as group:
        first = group.join("beck", group_instance_id="b")
        group.settle(1)
        group.join("librdkafka", group_instance_id="a")
        before = group.settle(2)
        assert before == {"librdkafka": {0, 1, 2}, "beck": {3, 4, 5}}

        assert first.stop() == 0
        assert group.witness.assignment(group.name) == before
        # The coordinator goes on calling it by its first client id.
        group.members["earlier"] = first
        second = group.join("beck", group_instance_id="b")
        assert group.settle(2) == before
        assert group.all_lines() == sorted(group.written)

        group.join("beck", group_instance_id="b")
        assert second.wait() == 1
        assert "FENCED_INSTANCE_ID" in second.stderr


def test_a_member_with_no_assignor_in_common_is_refused(broker, java):
    with Group(broker, java, "roundrobin") as group:
        group.join("librdkafka")
        group.settle(1)
        outcome = broker.beck("consume", group.topic, "-g", group.name, code=1)
        assert "partition.assignment.strategy" in outcome.stderr
