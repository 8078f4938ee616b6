"""The checker and the schedule of the cluster's histories, on made-up ones."""

from collections import Counter

import pytest

from fault.schedule import LOSSY, UNCLEAN, WEIGHTS, draw_outages, draw_rounds
from support.history import Remains, Subscription, check, parse_event

GROUPS = {
    "all": Subscription(["t"], read_committed=False),
    "strict": Subscription(["t"], read_committed=True),
}
# Writer x commits transaction 1, aborts 2, and hears no answer to its commit of 3.
VALUES = ["w:1:0", "w:2:0", "x:1:1", "x:2:1", "x:3:2", "x:4:3", "x:5:3"]
ABORTED = 4
STORY = """
    committing x 1
    committed x 1
    offset_committed x t 0 1
    committing x 3
    offsets_asked x 1
    offset_fetched x t 0 1 1
    offset_committed all t 0 2
    offsets_asked all 2
    offset_committed all t 0 5
    offset_fetched all t 0 2 2
    accepted all t 0 0
    error all-1 Retriable
"""


class Case:
    """A sound history, for a test to spoil."""

    def __init__(self):
        stored = {("t", 0, offset): value for offset, value in enumerate(VALUES)}
        visible = {place: value for place, value in stored.items() if place[2] != ABORTED}
        self.remains = Remains(stored, visible, {("t", 0): {1: b"abc", 2: b"abc", 3: b"abc"}})
        self.events = [("acknowledged", v[0], *place, v) for place, v in stored.items()]
        self.events += [("read", "all", *place, value) for place, value in stored.items()]
        self.events += [("read", "strict", *place, value) for place, value in visible.items()]
        self.add(*STORY.strip().splitlines())

    def add(self, *lines):
        self.events += map(parse_event, lines)

    def forget(self, *beginning):
        self.events = [event for event in self.events if event[: len(beginning)] != beginning]

    def store(self, offset, value):
        """As a record that both groups have read."""
        self.remains.stored["t", 0, offset] = self.remains.visible["t", 0, offset] = value
        self.add(*(f"read {group} t 0 {offset} {value}" for group in GROUPS))

    def hide(self, *offsets):
        for offset in offsets:
            del self.remains.visible["t", 0, offset]
            self.forget("read", "strict", "t", 0, offset)

    def remove(self, offset):
        self.hide(offset)
        del self.remains.stored["t", 0, offset]

    def found(self):
        findings = check(self.events, self.remains, GROUPS, {"all": {"Retriable"}})
        return {finding.kind for finding in findings}


@pytest.fixture
def case():
    return Case()


def test_a_sound_history_has_no_findings(case):
    assert case.found() == set()


def test_a_record_without_an_answer_may_be_stored(case):
    case.store(7, "w:3:0")
    assert case.found() == set()


def test_an_acknowledged_record_is_gone(case):
    case.remove(1)
    case.forget("read", "all", "t", 0, 1)
    assert case.found() == {"lost"}


def test_a_record_that_was_only_read_is_gone(case):
    case.remove(1)
    case.forget("acknowledged", "w", "t", 0, 1)
    assert case.found() == {"read undone"}


@pytest.mark.parametrize(
    "lines, kind",
    [
        (["acknowledged w t 0 1 w:3:0"], "lost"),
        (["read all t 0 1 w:3:0"], "read undone"),
        (["read strict t 0 4 x:3:2"], "read undone"),
        (["offsets_asked all 3", "offset_fetched all t 0 2 3"], "offset lost"),
        (["offsets_asked all 3", "offset_fetched all t 0 -1 3"], "offset lost"),
        (["offsets_asked x 3", "offset_fetched x t 0 2 3"], "aborted offset"),
        (["accepted all t 0 0"], "acceptance lost"),
        (["error all-1 Fatal"], "client error"),
        (["error strict Retriable"], "client error"),
    ],
)
def test_an_event_that_cannot_be(case, lines, kind):
    case.add(*lines)
    assert case.found() == {kind}


def test_a_record_is_stored_twice(case):
    case.store(7, "w:2:0")
    assert case.found() == {"doubled"}


def test_a_record_overtakes_an_earlier_one(case):
    case.store(7, "w:4:0")
    case.store(8, "w:3:0")
    assert case.found() == {"reordered"}


def test_an_aborted_record_shows(case):
    case.store(ABORTED, VALUES[ABORTED])
    assert case.found() == {"aborted but visible"}


@pytest.mark.parametrize("offsets", [[0], [2], [6]], ids=["plain", "committed", "unanswered"])
def test_a_record_is_hidden_without_its_transaction(case, offsets):
    case.hide(*offsets)
    assert case.found() == {"committed but hidden"}


def test_a_whole_transaction_may_be_hidden_only_if_its_commit_got_no_answer(case):
    case.hide(5, 6)
    assert case.found() == set()
    case.add("committed x 3")
    assert case.found() == {"committed but hidden"}


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_skips_a_record(case, group):
    case.forget("read", group, "t", 0, 3)
    assert case.found() == {"skipped"}


@pytest.mark.parametrize("data", [b"abd", b"ab", b"abcd", b""])
def test_a_replica_differs(case, data):
    case.remains.replicas["t", 0][3] = data
    assert case.found() == {"replicas differ"}


@pytest.mark.parametrize("seed", range(20))
def test_a_schedule_has_every_fault_and_stays_within_kafkas_promise(seed):
    rounds = draw_rounds(seed, 60)
    assert rounds == draw_rounds(seed, 60) != draw_rounds(seed + 1, 60)
    kinds = Counter(fault.kind for faults in rounds for fault in faults)
    assert kinds.total() == 60 and set(kinds) == set(WEIGHTS)
    for faults in rounds:
        assert len({fault.broker for fault in faults}) == len(faults)
        if any(fault.kind in LOSSY for fault in faults):
            assert sum(fault.kind in UNCLEAN for fault in faults) == 1


def test_a_deck_of_outages_has_each_damage_to_each_disk_in_each_order_of_return():
    first, *deck = draw_outages(1, 55)
    assert first.damage is None
    assert (
        len({(each.damage, each.victim, each.order) for each in deck if each.damage}) == 2 * 3 * 6
    )
