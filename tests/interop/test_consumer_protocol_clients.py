"""Java, librdkafka, franz-go and beck in one group of the consumer protocol, on both brokers."""

import contextlib

import pytest

from support.clients import DrivenMember, LibrdkafkaMember
from support.names import unique_name
from support.pipelines import create, start, write
from support.queues import described
from support.waiting import wait_until

CLIENTS = ["java", "librdkafka", "franz", "beck"]
PARTITIONS = 12


class Group:
    """A new group on a new topic, with at most one member from each client at a time."""

    def __init__(self, broker, drivers, cleanup):
        self.broker, self.drivers, self.cleanup = broker, drivers, cleanup
        self.name, self.topic = unique_name("g"), unique_name()
        create(broker, self.topic, PARTITIONS)
        self.members, self.everyone, self.written = {}, [], []

    def join(self, client, protocol="consumer", static=False, pattern=False):
        settings = {
            "bootstrap.servers": self.broker.address,
            "group.id": self.name,
            "client.id": client,
            "group.protocol": protocol,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 100,
        }
        settings |= {"group.instance.id": client} if static else {}
        settings |= {"heartbeat.interval.ms": 200} if protocol == "classic" else {}
        topic = f"^{self.topic}.*" if pattern else self.topic
        if client == "librdkafka":
            member = LibrdkafkaMember(settings | {"log_level": 0}, topic)
            member.start()
        elif client == "beck":
            flags = [f"-X{key}={value}" for key, value in settings.items()]
            flags += ["-Xmetadata.max.age.ms=500", "--include" if pattern else "--topic", topic]
            member = start(self.broker, "consume", *flags)
        else:
            member = DrivenMember(self.drivers[client], settings, topic)
        self.cleanup.callback(member.stop)
        self.members[client] = member
        self.everyone.append(member)

    def leave(self, client):
        self.members.pop(client).stop()

    def shares(self):
        return {
            row["client_id"]: {(each["topic"], each["partition"]) for each in row["assignment"]}
            for row in described(self.broker, "consumer-groups", self.name, "--members")
        }

    def state(self):
        return described(self.broker, "consumer-groups", self.name, "--state")[0]

    def settle(self, partitions=PARTITIONS):
        """Waits for an even split, and checks that each member gets its own partitions' records."""

        def even_split():
            shares = self.shares()
            sizes = {client: len(share) for client, share in shares.items()}
            even = dict.fromkeys(self.members, partitions // len(self.members))
            return sizes == even and self.state()["state"] == "Stable" and shares

        shares = wait_until(even_split, f"a split among {list(self.members)}")
        assert len(set().union(*shares.values())) == partitions
        for client, share in shares.items():
            due = {place: unique_name("v") for place in share}
            for topic in {topic for topic, _ in share}:
                records = [{"partition": p, "value": due[t, p]} for t, p in share if t == topic]
                write(self.broker, topic, records)
            self.written += due.values()
            member = self.members[client]
            wait_until(lambda due=due, member=member: {*due.values()} <= {*member.lines}, client)
        return shares

    def check_each_record_came_once(self):
        lines = [line for member in self.everyone for line in member.lines]
        assert sorted(lines) == sorted(self.written)


@pytest.fixture
def group(group_broker, drivers):
    with contextlib.ExitStack() as cleanup:
        yield Group(group_broker, drivers, cleanup)


def test_joins_added_partitions_and_leaves_move_only_what_they_must(group):
    before = {}
    for client in CLIENTS:
        group.join(client)
        shares = group.settle()
        assert all(shares[member] < before[member] for member in before)
        before = shares
    assert group.state()["assignor"] == "uniform"

    group.broker.beck("topics", "alter", group.topic, "--partitions", 2 * PARTITIONS)
    for leaver in [None, *CLIENTS[:-1]]:
        if leaver:
            group.leave(leaver)
        shares = group.settle(2 * PARTITIONS)
        assert all(shares[member] > before[member] for member in shares)
        before = shares
    group.check_each_record_came_once()


def test_static_members_return_to_their_partitions_without_a_rebalance(group):
    for client in CLIENTS:
        group.join(client, static=True)
    before, epoch = group.settle(), group.state()["epoch"]
    # franz-go leaves without naming its instance id, which both brokers refuse.
    for client in ("java", "librdkafka", "beck"):
        group.leave(client)
        assert group.shares() == before
        group.join(client, static=True)
    assert group.settle() == before
    assert group.state()["epoch"] == epoch
    group.check_each_record_came_once()


def test_patterns_follow_a_new_topic(group):
    for client in CLIENTS:
        group.join(client, pattern=True)
    group.settle()
    create(group.broker, f"other-{group.topic}", 4)
    create(group.broker, f"{group.topic}-new", 4)
    group.settle(PARTITIONS + 4)


def test_a_live_group_migrates_from_the_classic_protocol_and_back(group):
    def kind():
        listed = group.broker.beck("groups").lines
        return next(line.split()[1] for line in listed if line.startswith(group.name))

    for client in CLIENTS:
        group.join(client, "classic")
    group.settle()
    kinds = [kind()]
    for protocol in ("consumer", "classic"):
        for client in CLIENTS:
            group.leave(client)
            group.join(client, protocol)
            group.settle()
            kinds.append(kind())
    assert kinds == ["Classic", *["Consumer"] * 7, "Classic"]
