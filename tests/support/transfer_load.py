"""Sources for copy, backup and restore, and librdkafka's view of what arrived.

A transaction writer takes ADDRESS NAME CODEC LONGEST_PAUSE_MS TOPIC:PARTITION,... With NAME as its
transactional id, it spreads each transaction's 2 to 8 records over those partitions, and aborts
about one transaction in four. Each record has a key of its own, and the value "NAME/NUMBER SIZE
commit" or "NAME/NUMBER SIZE abort". It prints NAME/NUMBER after each commit, outlives the loss of
its broker, and ends between two transactions when its standard input ends.
"""

import bisect
import contextlib
import itertools
import random
import subprocess
import sys
import threading
import time
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from confluent_kafka import (
    OFFSET_BEGINNING,
    TIMESTAMP_NOT_AVAILABLE,
    Consumer,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaException,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, OffsetSpec

from support.command import ROOT
from support.names import unique_name
from support.process import Background
from support.waiting import PATIENCE_SECONDS, wait_until
from support.witness import Witness

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")
LIBRDKAFKA_WRITER = [sys.executable, ROOT / "tests/interop/librdkafka/transaction_writer.py"]
# For a broker that compacts at once, and whose coordinators start quickly.
SOURCE_SETTINGS = {
    "log.cleaner.backoff.ms": 200,
    "log.initial.task.delay.ms": 0,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.num.partitions": 2,
}
COMPACTED = {"cleanup.policy": "compact", "segment.ms": "1000", "min.cleanable.dirty.ratio": "0"}
# A lost broker is tried again soon.
RECONNECTING = {"reconnect.backoff.max.ms": 200, "metadata.recovery.strategy": "none"}

Record = namedtuple("Record", "offset key value headers timestamp")


def once_available(call):
    """The result of `call`, for which a leader or a coordinator may still be on its way."""

    def attempt():
        try:
            return [call()]
        except KafkaException as failure:
            if not any(word in failure.args[0].name() for word in ("COORDINATOR", "LEADER")):
                raise
            return None

    return wait_until(attempt, "a leader or a coordinator")[0]


class Observer(Witness):
    """Partitions are pairs of a topic and a number."""

    def __init__(self, broker):
        self.settings = {"bootstrap.servers": broker.address, "log_level": 0} | RECONNECTING
        self.admin = AdminClient(self.settings)

    def partitions_of(self, topics):
        def listed():
            found = self.admin.list_topics(timeout=PATIENCE_SECONDS).topics
            if not all(topic in found and found[topic].partitions for topic in topics):
                return None
            return [(topic, n) for topic in topics for n in sorted(found[topic].partitions)]

        return wait_until(listed, "the topics")

    def ends(self, partitions, isolation=IsolationLevel.READ_UNCOMMITTED):
        def listed():
            # librdkafka forgets the leaders when a broker restarts, and would not ask for them.
            self.admin.list_topics(timeout=PATIENCE_SECONDS)
            asked = {TopicPartition(*each): OffsetSpec.latest() for each in partitions}
            answers = self.admin.list_offsets(
                asked, isolation_level=isolation, request_timeout=PATIENCE_SECONDS
            )
            return {(p.topic, p.partition): end.result().offset for p, end in answers.items()}

        return once_available(listed)

    def await_markers(self, partitions):
        wait_until(
            lambda: self.ends(partitions, IsolationLevel.READ_COMMITTED) == self.ends(partitions),
            "every transaction to end",
        )

    def consumer(self, group, settings=None):
        own = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return contextlib.closing(Consumer(self.settings | own | (settings or {})))

    def records(self, partitions, isolation="read_committed"):
        settings = {"isolation.level": isolation, "enable.partition.eof": True, "check.crcs": True}
        records = {each: [] for each in partitions}
        unfinished = set(partitions)
        with self.consumer("witness", settings) as consumer:
            consumer.assign([TopicPartition(*each, OFFSET_BEGINNING) for each in partitions])
            while unfinished:
                message = consumer.poll(PATIENCE_SECONDS)
                assert message is not None, f"nothing comes from {sorted(unfinished)[:5]}"
                partition = message.topic(), message.partition()
                if message.error():
                    assert message.error().name() == "_PARTITION_EOF", message.error()
                    unfinished.discard(partition)
                    continue
                kind, timestamp = message.timestamp()
                # For magic 0, which has none, librdkafka gives 0 and the protocol has -1.
                timestamp = -1 if kind == TIMESTAMP_NOT_AVAILABLE else timestamp
                fields = message.key(), message.value(), message.headers(), timestamp
                records[partition].append(Record(message.offset(), *fields))
        return records

    def offsets_of(self, group):
        def listed():
            asked = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
            return asked[group].result().topic_partitions

        return {(p.topic, p.partition): p.offset for p in once_available(listed) if p.offset >= 0}

    def commit(self, group, offsets):
        asked = [TopicPartition(*partition, offset) for partition, offset in offsets.items()]
        with self.consumer(group) as consumer:
            done = once_available(lambda: consumer.commit(offsets=asked, asynchronous=False))
        assert not any(each.error for each in done), done

    def contents(self, topics, groups, prefix=""):
        """Of the topics whose names have `prefix` in front, under the names without it."""
        partitions = self.partitions_of([prefix + topic for topic in topics])
        self.await_markers(partitions)

        def renamed(by_partition):
            kept = (each for each in partitions if each in by_partition)
            return {(t.removeprefix(prefix), n): by_partition[t, n] for t, n in kept}

        offsets = {group: renamed(self.offsets_of(group)) for group in groups}
        return Contents(renamed(self.records(partitions)), renamed(self.ends(partitions)), offsets)


def assert_same(what, found, expected):
    """Names the first difference, since pytest's own report on long lists takes minutes."""
    for index, (one, other) in enumerate(itertools.zip_longest(found, expected)):
        assert one == other, f"{what} has {one} at {index} of {len(found)}, and not {other}"


@dataclass
class Contents:
    """The committed records and the ends by partition, and each group's offsets by partition."""

    records: dict
    ends: dict
    offsets: dict

    @property
    def count(self):
        return sum(map(len, self.records.values()))

    def positions(self):
        """How many records come before each group's next one."""
        return {
            (group, partition): bisect.bisect_left(
                self.records[partition], offset, key=lambda record: record.offset
            )
            for group, offsets in self.offsets.items()
            for partition, offset in offsets.items()
        }

    def transactions(self):
        """The names of the writers' transactions. It fails if one is incomplete or was aborted."""
        values = (record.value for records in self.records.values() for record in records)
        counts = Counter(v for v in values if v and v.endswith((b" commit", b" abort")))
        broken = {v: n for v, n in counts.items() if v.split()[1:] != [b"%d" % n, b"commit"]}
        assert not broken, f"how many records there are of broken transactions: {broken}"
        return {value.split()[0].decode() for value in counts}

    def assert_no_group_is_past_its_log(self):
        for group, offsets in self.offsets.items():
            for partition, offset in offsets.items():
                assert offset <= self.ends[partition], (group, partition)

    def assert_is_copy_of(self, source):
        """The same records in the same order, and the same next record for each group."""
        assert self.records.keys() == source.records.keys()
        for partition, records in source.records.items():
            copied = self.records[partition]
            assert_same(partition, [each[1:] for each in copied], [each[1:] for each in records])
        assert_same("the groups", *(sorted(each.positions().items()) for each in (self, source)))
        self.assert_no_group_is_past_its_log()

    def assert_is_backup_of(self, source):
        """The offsets are the same too."""
        self.assert_is_copy_of(source)
        for partition, records in source.records.items():
            assert_same(partition, self.records[partition], records)
        assert self.offsets == source.offsets, f"{self.offsets} is not {source.offsets}"


class Source:
    """New topics with a history, and groups that stand at all kinds of offsets in them.

    With `compacts`, one topic is compacted, which needs a broker with SOURCE_SETTINGS. Later
    records have keys of their own, so the cleaner goes on to remove only aborted ones.
    """

    def __init__(self, broker, seed=1, compacts=True, rounds=3):
        self.broker, self.observer, self.rng = broker, Observer(broker), random.Random(seed)
        self.name = unique_name()
        self.pattern = f"{self.name}-.*"
        shapes = {"orders": (3, {}), "payments": (2, {})}
        shapes |= {"state": (2, COMPACTED)} if compacts else {}
        self.topics = [
            self.observer.create_topic(count, config=config, name=f"{self.name}-{ending}")
            for ending, (count, config) in shapes.items()
        ]
        self.partitions = self.observer.partitions_of(self.topics)
        self.compacted = [each for each in self.partitions if each[0].endswith("state")]
        self.groups = []
        self._numbers = itertools.count()
        self.write_history(rounds, repeats_keys=True)
        if compacts:
            self._await_compaction()
        self._place_groups()

    def contents(self, broker=None, prefix=""):
        """Of these topics and groups, here or on another broker."""
        observer = Observer(broker) if broker else self.observer
        return observer.contents(self.topics, self.groups, prefix)

    def producer(self, codec, **settings):
        producer = self.observer.producer(compression_type=codec, **settings)
        for topic in self.topics:
            producer.list_topics(topic, PATIENCE_SECONDS)
        return producer

    def send(self, producer, partitions, count, repeats_keys=False):
        for topic, partition in partitions:
            for number in itertools.islice(self._numbers, count):
                is_repeated = repeats_keys and self.rng.random() < 0.5
                key = f"repeated-{self.rng.randrange(20)}" if is_repeated else f"key-{number}"
                value = None if number % 31 == 0 else f"{number} " * self.rng.randrange(20)
                headers = [("n", str(number)), ("n", ""), ("null", None)][: number % 4]
                timestamp = round(time.time() * 1000) - self.rng.randrange(500)
                producer.produce(topic, value, key, partition, timestamp=timestamp, headers=headers)

    def write_history(self, rounds=1, repeats_keys=False):
        """In each round every codec's batches lie amid a committed and an aborted transaction."""
        plain = [self.producer(codec) for codec in CODECS]
        pair = [self.producer(c, transactional_id=f"{self.name}-{c}") for c in ("lz4", "gzip")]
        for producer in pair:
            producer.init_transactions(PATIENCE_SECONDS)
        for _ in range(rounds):
            for producer in pair:
                producer.begin_transaction()
            for producer in pair + plain + pair:
                self.send(producer, self.partitions, self.rng.randint(1, 30), repeats_keys)
                assert producer.flush(PATIENCE_SECONDS) == 0
            self.rng.shuffle(pair)
            pair[0].commit_transaction(PATIENCE_SECONDS)
            pair[1].abort_transaction(PATIENCE_SECONDS)
        self.observer.await_markers(self.partitions)

    def _await_compaction(self):
        producer = self.producer("none")

        def is_compacted():
            # Only a later record ends the active segment.
            self.send(producer, self.compacted, 1)
            assert producer.flush(PATIENCE_SECONDS) == 0
            logs = self.observer.records(self.compacted).values()
            return all(len({record.key for record in log}) == len(log) for log in logs)

        wait_until(is_compacted, "compaction")

    def _place_groups(self):
        ends = self.observer.ends(self.partitions)
        records = self.observer.records(self.partitions)

        def without_a_record(partition):
            present = {record.offset for record in records[partition]}
            return self.rng.choice(sorted(set(range(ends[partition])) - present))

        choices = {
            "at-the-start": lambda partition: 0,
            "at-a-record": lambda partition: self.rng.choice(records[partition]).offset,
            "in-a-gap": without_a_record,
            "after-the-last-record": lambda partition: records[partition][-1].offset + 1,
            "at-the-end": ends.get,
        }
        for name, choose in choices.items():
            self.groups.append(f"{self.name}-{name}")
            self.observer.commit(self.groups[-1], {each: choose(each) for each in self.partitions})


class Load:
    """Within a `with` block, these clients work on a Source: two of Java's transaction writers and
    two of librdkafka's, a plain producer for each codec, and three groups that commit."""

    def __init__(self, source, java, longest_pause_ms):
        self.source, self.pause_ms = source, longest_pause_ms
        self.commands = {"java": java.command("TransactionWriter"), "librdkafka": LIBRDKAFKA_WRITER}
        self.writers = {}
        self._stopping = threading.Event()
        self._running = contextlib.ExitStack()
        self._threads = []

    def committed(self):
        """The transactions whose commits have been acknowledged."""
        return {line for writer in self.writers.values() for line in writer.lines}

    def await_commits(self):
        """Waits for one more from every writer."""
        counts = {writer: len(writer.lines) for writer in self.writers.values()}
        for writer, count in counts.items():
            writer.wait_until(lambda w=writer, c=count: len(w.lines) > c, "a commit")

    def _produce(self):
        producers = [self.source.producer(codec) for codec in CODECS]
        rng = self.source.rng
        while not self._stopping.wait(0.03):
            self.source.send(rng.choice(producers), [rng.choice(self.source.partitions)], 4)
        for producer in producers:
            assert producer.flush(PATIENCE_SECONDS) == 0

    def _consume(self, group, isolation, records_per_commit):
        """It commits only what it has handled, so a group with a small share falls behind."""
        settings = {"isolation.level": isolation, "fetch.wait.max.ms": 100}
        with self.source.observer.consumer(group, settings) as consumer:
            partitions = self.source.partitions
            consumer.assign([TopicPartition(*each, OFFSET_BEGINNING) for each in partitions])
            while not self._stopping.wait(0.05):
                messages = [m for m in consumer.consume(records_per_commit, 0) if not m.error()]
                ends = {(m.topic(), m.partition()): m.offset() + 1 for m in messages}
                offsets = [TopicPartition(*partition, end) for partition, end in ends.items()]
                # The broker may be down.
                with contextlib.suppress(KafkaException):
                    if offsets:
                        consumer.commit(offsets=offsets, asynchronous=False)

    def _start(self):
        source = self.source
        places = ",".join(f"{topic}:{number}" for topic, number in source.partitions)
        for client, codec in zip(2 * list(self.commands), CODECS[1:], strict=True):
            name = f"{client}-{codec}-{source.rng.randrange(10**6)}"
            words = [*self.commands[client], source.broker.address, name, codec, self.pause_ms]
            writer = Background(*words, places, stdin=subprocess.PIPE)
            self.writers[name] = self._running.enter_context(writer)
        pool = self._running.enter_context(ThreadPoolExecutor(4))
        self._running.callback(self._stopping.set)
        self._threads.append(pool.submit(self._produce))
        # The last one gets ahead of the transactions that are open.
        for ending, isolation, share in (
            ("slow", "read_committed", 5),
            ("quick", "read_committed", 5000),
            ("uncommitted", "read_uncommitted", 5000),
        ):
            group = f"{source.name}-{ending}"
            source.groups.append(group)
            self._threads.append(pool.submit(self._consume, group, isolation, share))
            wait_until(lambda g=group: source.observer.offsets_of(g), "a group's first commit")
        self.await_commits()

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self._running.close()
            raise
        return self

    def __exit__(self, failure, *_):
        with self._running:
            if failure:
                return
            self._stopping.set()
            for writer in self.writers.values():
                writer.process.stdin.close()
            for writer in self.writers.values():
                assert writer.wait() == 0, writer.stderr[-4000:]
            for thread in self._threads:
                thread.result()
        self.source.observer.await_markers(self.source.partitions)
