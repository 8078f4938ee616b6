"""KafkaShareConsumer and franz-go in share groups, with the same results on both brokers."""

import contextlib
import time

import pytest

from support.clients import DrivenSharer
from support.queues import DELIVERY_LIMIT, Queue
from support.waiting import wait_until

LOCK_SECONDS = 2


@pytest.fixture(params=["java", "franz"])
def join(request, drivers):
    with contextlib.ExitStack() as cleanup:

        def join(queue, most=1, mode="record_limit"):
            settings = {
                "bootstrap.servers": queue.broker.address,
                "group.id": queue.group,
                "client.id": request.param,
                "max.poll.records": most,
                "share.acquire.mode": mode,
                "fetch.max.wait.ms": 200,
            }
            member = DrivenSharer(drivers[request.param], settings, queue.topic)
            return cleanup.enter_context(contextlib.closing(member))

        yield join


def test_only_a_released_record_comes_again_and_only_up_to_the_limit(group_broker, join):
    queue = Queue(group_broker, "abc")
    member = join(queue, 3)
    assert member.poll() == {0: 1, 1: 1, 2: 1}
    assert member.acknowledge({0: "accept", 1: "release", 2: "reject"}) == []
    wait_until(lambda: queue.lag() == 1)
    for count in range(2, DELIVERY_LIMIT + 1):
        assert member.poll() == {1: count}
        assert member.acknowledge({1: "release"}) == []
    wait_until(lambda: queue.lag() == 0)
    queue.add("d")
    assert member.poll() == {3: 1}


@pytest.mark.parametrize(("mode", "taken"), [("record_limit", 4), ("batch_optimized", 10)])
def test_the_acquire_mode_decides_whether_a_batch_is_split(group_broker, join, mode, taken):
    queue = Queue(group_broker, range(10))
    assert join(queue, 4, mode).poll() == dict.fromkeys(range(taken), 1)


def test_two_members_hold_different_records_of_one_partition(group_broker, join):
    queue = Queue(group_broker, range(100))
    assert join(queue).poll() == {0: 1}
    # Which one comes next depends on whether the first member's client has fetched ahead.
    ((offset, deliveries),) = join(queue).poll().items()
    assert offset > 0 and deliveries == 1


def test_a_lock_lasts_while_it_is_renewed_and_then_passes_to_another(group_broker, join):
    queue = Queue(group_broker, "a", LOCK_SECONDS * 1000)
    holder = join(queue)
    assert holder.poll() == {0: 1}
    other = join(queue)
    until = time.monotonic() + 1.5 * LOCK_SECONDS
    while time.monotonic() < until:
        assert holder.acknowledge({0: "renew"}) == []
        assert other.poll(0.3) == {}
    assert other.poll() == {0: 2}
    assert holder.acknowledge({0: "accept"}) == ["INVALID_RECORD_STATE"]
    assert other.acknowledge({0: "accept"}) == []
    wait_until(lambda: queue.lag() == 0)
