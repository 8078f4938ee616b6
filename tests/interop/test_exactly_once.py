"""Each client's transactions, and a directory with transactions that moves between the brokers."""

import contextlib

import pytest

from support.broker import BeckBroker
from support.copying import LIBRDKAFKA_COPIER, Copying
from support.groups import await_coordinator
from support.kafka import KafkaBroker
from support.names import unique_name
from support.transactions import Transactor, committed_offset, read
from support.waiting import wait_until
from support.wire import Wire

SETTINGS = {
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    # So that Kafka does not wait long for a killed broker's session to end.
    "broker.session.timeout.ms": 2000,
    "broker.heartbeat.interval.ms": 300,
}
UNSTABLE = 88


@pytest.mark.parametrize("client", ["java", "librdkafka", "franz"])
def test_a_copy_has_each_record_once_and_nothing_aborted(group_broker, client, java, franz):
    command = {"java": java.command("Copier"), "librdkafka": LIBRDKAFKA_COPIER, "franz": [franz]}
    copying = Copying(group_broker)
    copying.add(40)
    with copying.start(command[client], unique_name()) as copier:
        copier.wait_until(lambda: copying.committed() == 40, "the copy")
    wait_until(lambda: len(copying.copies()) >= 40, "the last markers")
    assert copying.copies() == copying.expected()
    assert sorted(copying.values("read_committed")) == sorted(copying.expected())
    assert "aborted" in copying.values("read_uncommitted")


class History:
    """In each turn a broker ends what the other left open, and leaves transactions of its own."""

    def __init__(self):
        self.open = []
        self.committed = []
        self.end = 0
        self.offset = -1

    def send(self, producer):
        producer.send("t", b"x" * 300)
        self.end += 1
        return self.end - 1

    def finish(self, producer, offset, commits):
        assert producer.end(commits) == 0
        self.end += 1
        if commits:
            self.committed.append(offset)
            self.offset = max(self.offset, offset)

    def check(self, wire):
        stable = min((offset for _, offset, _ in self.open), default=self.end)
        shown = set()
        # A fetch ends with its segment.
        for start in range(stable + 1):
            offsets, last_stable = read(wire, "t", start)
            assert last_stable == stable
            shown.update(offsets)
        assert shown == {offset for offset in self.committed if offset < stable}
        assert committed_offset(wire, "g", "t", stable=False) == (0, self.offset)
        assert (committed_offset(wire, "g", "t")[0] == UNSTABLE) == bool(self.open)

    def take_over(self, wire):
        self.check(wire)
        for producer, offset, commits in self.open:
            producer.wire = wire
            assert wait_until(lambda p=producer: p.describe(noted=False)) == "Ongoing"
            self.finish(producer, offset, commits)
        self.open = []
        self.check(wire)

    def add(self, wire):
        for stays_open in (False, True):
            for flow in ("explicit", "implicit"):
                for commits in (True, False):
                    producer = Transactor(wire, f"{stays_open}-{flow}-{commits}", flow).start()
                    offset = self.send(producer)
                    assert producer.commit_offset("g", "t", offset) == 0
                    if stays_open:
                        self.open.append((producer, offset, commits))
                    else:
                        self.finish(producer, offset, commits)
        self.check(wire)


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_committed_aborted_and_open_transactions_move_both_ways(tmp_path, ending):
    beck = BeckBroker(tmp_path / "data", SETTINGS)
    history = History()
    for turn, broker in enumerate([beck, KafkaBroker(tmp_path / "data", SETTINGS), beck]):
        with broker, contextlib.closing(Wire(broker)) as wire:
            if turn == 0:
                wire.create_topic("t", internal_segment_bytes=1500)
            wire.await_partitions("t", 1)
            await_coordinator(wire, "g")
            history.take_over(wire)
            history.add(wire)
            getattr(broker, ending)()
            broker.process = None
    assert any((tmp_path / "data/t-0").glob("*.txnindex"))
