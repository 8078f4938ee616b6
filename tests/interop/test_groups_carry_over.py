"""Groups of every kind go on when their directory moves between Kafka and beck."""

import contextlib
import itertools
import re

from support.broker import BeckBroker
from support.command import run_beck
from support.groups import (
    ACCEPT,
    QUICK_GROUPS,
    RELEASE,
    ClassicConsumer,
    Consumer,
    ShareConsumer,
    await_coordinator,
    configure_group,
)
from support.kafka import KafkaBroker
from support.streams_groups import StreamThread, counting, settle
from support.waiting import wait_until
from support.wire import Wire, make_batch

SETTINGS = QUICK_GROUPS | {
    "offsets.topic.num.partitions": 1,
    "share.coordinator.state.topic.prune.interval.ms": 100,
    "broker.session.timeout.ms": 2000,
    "broker.heartbeat.interval.ms": 300,
}


def leave_history(wire, turn, topic_id):
    """Groups that change their kind, and groups that are deleted, for the next broker to replay."""
    moved, gone, shared = (f"{name}-{turn}" for name in ("moved", "gone", "shared"))
    ClassicConsumer(wire, moved, "t").rejoin()
    for group in (moved, gone):
        member = Consumer(wire, group, "m", None, subscribedTopicRegex="t.*")
        assert (member.beat(), member.beat(memberEpoch=-1)) == (0, 0)
    ShareConsumer(wire, shared, "m", "t", topic_id).join().beat(memberEpoch=-1)
    # These two go from offsets alone to a streams group, and one of them on to a classic group.
    streamed = f"streamed-{turn}"
    for group in (f"back-{turn}", streamed):
        Consumer(wire, group, "", None).commit("t", 0, 1, epoch=-1)
        thread = StreamThread(wire, group, "m", counting("app", "t"))
        assert (thread.beat(), thread.beat(memberEpoch=-1)) == (0, 0)
    ClassicConsumer(wire, f"back-{turn}", "t").rejoin()
    deleted = wire.ask("DeleteGroups", groupsNames=[gone, shared, streamed])["results"]
    assert [each["errorCode"] for each in deleted] == [0, 0, 0]


def test_members_offsets_and_deliveries_carry_over(tmp_path, tools):
    data = tmp_path / "data"
    kafka, beck = KafkaBroker(data, SETTINGS), BeckBroker(data, SETTINGS)
    for turn, broker in enumerate([kafka, beck, kafka, beck]):
        with broker, contextlib.closing(Wire(broker)) as wire:
            await_coordinator(wire, "any")
            if turn == 0:
                topic_id = wire.create_topic("t", 4)
                wire.produce("t", make_batch([b"v"] * 100))
                configure_group(
                    wire, "share", share_auto_offset_reset="earliest", share_delivery_count_limit=10
                )
                classic = ClassicConsumer(wire, "classic", "t")
                classic.rejoin()
                consumers = [Consumer(wire, "consumer", name, ["t"]) for name in "ab"]
                sharer = ShareConsumer(wire, "share", "a", "t", topic_id).join()
                configure_group(wire, "streams", streams_num_standby_replicas=1)
                threads = [StreamThread(wire, "streams", n, counting("app", "t")) for n in "ab"]
                settle(*threads)
            wire.await_partitions("t", 4)
            for member in (classic, *consumers, sharer, *threads):
                member.wire = wire

            # Nobody has to join again, and nothing moves.
            assert classic.beat() == 0
            before = [member.partitions for member in consumers]
            for member in consumers * 3:
                assert member.beat() == 0
            after = [member.partitions for member in consumers]
            assert (turn == 0 or after == before) and sorted(itertools.chain(*after)) == [
                0,
                1,
                2,
                3,
            ]
            fetched = wire.ask("OffsetFetch", 7, groupId="consumer", topics=None)["topics"]
            offsets = [each["committedOffset"] for topic in fetched for each in topic["partitions"]]
            assert offsets == ([turn - 1] if turn else [])
            consumers[0].commit("t", 0, turn)

            tasks, epoch = [thread.tasks for thread in threads], threads[0].epoch
            assert [thread.beat() for thread in threads * 2] == [0] * 4
            assert [thread.tasks for thread in threads] == tasks
            assert [len(each["standbyTasks"]) for each in tasks] == [1, 1]
            # The epoch in which it got the task has carried over too.
            assert threads[0].commit("t", threads[0].active["0"][0], turn, epoch) == 0

            # The first record is released at every turn, and nine more are accepted.
            assert sharer.beat()
            reader = ShareConsumer(wire, "share", "a", "t", topic_id)
            exactly = {"shareAcquireMode": 1, "maxWaitMs": 200}
            runs = wait_until(lambda r=reader, e=exactly: r.fetch(maxRecords=1, **e))
            assert runs == [(0, 0, turn + 1)]
            first = 1 + 9 * turn
            assert reader.fetch(maxRecords=9, **exactly) == [(first, first + 8, 1)]
            reader.acknowledge((0, 0, RELEASE), (first, first + 8, ACCEPT))

            leave_history(wire, turn, topic_id)
            kinds = {
                each["groupId"]: each["groupType"] for each in wire.ask("ListGroups")["groups"]
            }
            moved = {
                f"{n}-{each}": "classic" for n in ("moved", "back") for each in range(turn + 1)
            }
            assert kinds == moved | {k: k for k in ("classic", "consumer", "share", "streams")}
            # After a kill Kafka logs errors of its own, about who leads.
            assert not re.search("IllegalState|[Rr]eplay|beck: error", broker.process.stderr)
            members = broker.beck("streams-groups", "describe", "streams", "--members").stdout
            broker.kill()
        read = run_beck("streams-groups", "describe", "streams", "--members", "--data-dir", data)
        assert read.stdout == members and "STANDBY" in members

    dump = ["--offsets-decoder", "--files", data / "__consumer_offsets-0" / f"{0:020}.log"]
    expected = tools.run("kafka-dump-log", *dump).stdout
    assert run_beck("dump-log", *dump).stdout == expected and "subtopologies" in expected


def test_the_state_topic_is_pruned_and_loses_nothing(start_beck):
    broker = start_beck(SETTINGS | {"share.coordinator.state.topic.num.partitions": 1})
    with contextlib.closing(Wire(broker)) as wire:
        topic_id = wire.create_topic("t")
        wire.produce("t", make_batch([b"v"] * 100))
        configure_group(wire, "g", share_auto_offset_reset="earliest")
        member = ShareConsumer(wire, "g", "a", "t", topic_id).join()
        member.fetch()
        for offset in range(1, 99):
            member.acknowledge((offset, offset, ACCEPT))
        wait_until(
            lambda: len(broker.beck("consume", "__share_group_state", "-e", "--json").lines) < 5
        )
        broker.stop()
    with contextlib.closing(Wire(broker.start())) as wire:
        runs = ShareConsumer(wire, "g", "a", "t", topic_id).join().fetch()
        assert [run[:2] for run in runs] == [(0, 0), (99, 99)]
