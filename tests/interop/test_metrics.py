"""The lag of a streams group. tests/cli has the rest of `beck serve --metrics`."""

from support.groups import await_coordinator
from support.metrics import Scrape
from support.queues import BRISK_GROUPS
from support.streams_groups import StreamThread, subtopology, topology
from support.wire import Wire


def test_the_lag_of_a_streams_group(start_beck):
    broker = start_beck(BRISK_GROUPS, arguments=["--metrics", "127.0.0.1:0"])
    broker.beck("produce", "orders", stdin="record\n" * 10)
    wire = Wire(broker)
    await_coordinator(wire, "counter")
    thread = StreamThread(wire, "counter", "one", topology(subtopology(["orders"])))
    thread.beat()
    thread.commit("orders", 0, 4)
    wire.close()
    scrape = Scrape(broker.process.lines[1].split()[-1])
    assert scrape("beck_groups", type="streams") == 1
    assert scrape("beck_group_lag", group="counter") == 6
