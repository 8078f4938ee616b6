"""Kafka Streams with exactly_once_v2, while the application and the broker are killed."""

import subprocess
import time

import pytest

from ecosystem.software import compiled, eventually
from ecosystem.topics import create_topics, read, running_counts, values_by_key, write

MINUTE = 60_000
REGIONS = {f"customer-{n}": f"region-{n % 4}" for n in range(20)}
# The application stops in the middle of a transaction at an order from one of these.
STOPS = {"first-stop": "first-stop", "second-stop": "second-stop"}

# So that the killed application's tasks move on after 15 s instead of 45.
SHORT_SESSIONS = {
    "group.streams.min.session.timeout.ms": 15000,
    "group.streams.session.timeout.ms": 15000,
    "group.streams.min.heartbeat.interval.ms": 1000,
    "group.streams.heartbeat.interval.ms": 1000,
}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return compiled("streams", tmp_path_factory)


class Shop:
    """Writes the input, and knows the counts that must come of it."""

    def __init__(self, broker):
        self.broker = broker
        self.opened = (int(time.time() * 1000) // MINUTE - 60) * MINUTE
        self.regions = REGIONS | STOPS
        self.windows = []
        create_topics(broker, "customers", "orders", "counts")
        rows = self.regions.items()
        customers = [{"key": key, "value": row, "timestamp": self.opened - 1} for key, row in rows]
        write(broker, "customers", customers)

    def order(self, *extra):
        """Every call adds to the same five windows, so a count needs the state before it."""
        customers = [*REGIONS, "stranger"] * 5
        customers += [*extra, *customers]
        orders = []
        for n, customer in enumerate(customers):
            at = self.opened + n * 7001 % (5 * MINUTE)
            orders.append({"key": f"order-{n}", "value": customer, "timestamp": at})
            if customer in self.regions:
                self.windows.append(f"{self.regions[customer]}@{at - at % MINUTE}")
        write(self.broker, "orders", orders)

    def wait_for_counts(self, application):
        expected = running_counts(self.windows)
        eventually(application, lambda: values_by_key(self.broker, "counts"), expected)

    def order_and_stop(self, application, stop):
        """Returns once the count of the stop's region is in an open transaction."""

        def has_count(isolation):
            return any(stop in key for key in values_by_key(self.broker, "counts", isolation))

        self.order(stop)
        eventually(application, lambda: has_count("read_uncommitted"), True)
        assert not has_count("read_committed")


@pytest.mark.parametrize("protocol", ["classic", "streams"])
def test_each_order_is_counted_once(start_broker, programs, protocol, tmp_path):
    broker = start_broker(SHORT_SESSIONS if protocol == "streams" else {})
    shop = Shop(broker)

    def start(stop):
        arguments = [broker.address, protocol, tmp_path / f"state-until-{stop}", stop]
        return programs.start("OrdersByRegion", *arguments, stdin=subprocess.PIPE)

    with start("first-stop") as first:
        shop.order()
        shop.wait_for_counts(first)
        counted_at_first = len(shop.windows)
        shop.order_and_stop(first, "first-stop")

    # With an empty state directory it has a new transactional id too, so nothing fences the
    # killed one: the broker must abort that transaction when its time is up.
    with start("second-stop") as second:
        shop.wait_for_counts(second)
        restored = {"regions": 0, "counts": 0}
        for _, store, records in map(str.split, second.lines):
            restored[store] += int(records)
        assert restored["regions"] >= len(shop.regions)
        assert restored["counts"] >= counted_at_first

        shop.order_and_stop(second, "second-stop")
        broker.kill()
        broker.start()
        second.process.stdin.close()
        shop.order()
        shop.wait_for_counts(second)

        groups = [line.split()[:2] for line in broker.beck("groups", "--list").lines]
        assert ["shop", protocol.capitalize()] in groups
        # Streams deletes what it has read of a repartition topic.
        repartitioned = "shop-by-region-repartition"
        eventually(second, lambda: len(read(broker, repartitioned)) < counted_at_first, True)

    assert values_by_key(broker, "counts") == running_counts(shop.windows)
    assert len(read(broker, "counts", "read_uncommitted")) > len(shop.windows)
