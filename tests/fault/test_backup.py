"""Backups of Kafka and of beck under load, which both then serve, and restores into the other.

BECK_FAULT_SEED picks other moments, and BECK_FAULT_COUNT sets how many runs are killed.
"""

import contextlib
import hashlib
import os
import random
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka.admin import NewTopic

from support.broker import BeckBroker
from support.cluster import Cluster
from support.command import BECK, run_beck
from support.kafka import KafkaBroker
from support.names import unique_name
from support.process import Background
from support.transfer_load import COMPACTED, SOURCE_SETTINGS, Load, Observer, Source
from support.waiting import PATIENCE_SECONDS, wait_until
from support.wire import Wire

SEED = int(os.environ.get("BECK_FAULT_SEED", 1))
KILLS = int(os.environ.get("BECK_FAULT_COUNT", 40))
BACKUPS = 40
BROKERS = {"kafka": KafkaBroker, "beck": BeckBroker}
DIRECTIONS = [("kafka", "beck"), ("beck", "kafka")]
LONG_SECONDS = 600


@pytest.fixture
def start(tmp_path):
    """Starts a broker of a kind on a new directory."""
    with contextlib.ExitStack() as stack:

        def start_broker(kind, settings=SOURCE_SETTINGS):
            return stack.enter_context(BROKERS[kind](tmp_path / unique_name(kind), settings))

        yield start_broker


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup"


@contextlib.contextmanager
def serving(kind, backup, settings=None):
    """A broker on a copy of the backup."""
    copy = shutil.copytree(backup, backup.with_name(unique_name("served")))
    with BROKERS[kind](copy, settings) as broker:
        yield broker
    shutil.rmtree(copy)


def digests_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


class Generation:
    """The backup as it is now, kept with hard links. `committed` must be among its transactions."""

    def __init__(self, backup, committed):
        self.path = backup.with_name(unique_name("generation"))
        shutil.copytree(backup, self.path, copy_function=os.link)
        self.digests, self.committed = digests_of(self.path), committed

    def check(self, source, final):
        """Against the source's contents once the load has ended. Returns its transactions."""
        assert digests_of(self.path) == self.digests, "a later run has changed a file"
        run_beck("verify", self.path)
        with serving("beck", self.path) as broker:
            contents = source.contents(broker)
        transactions = contents.transactions()
        assert not self.committed - transactions
        contents.assert_no_group_is_past_its_log()
        for partition, records in contents.records.items():
            held = {record.offset: record for record in records}
            for record in final.records[partition]:
                if record.offset in held:
                    assert held.pop(record.offset) == record
                elif record.offset < contents.ends[partition]:
                    # Only a transaction that was open is left out, and no group is past it.
                    assert record.value and record.value.endswith(b" commit"), (partition, record)
                    for offsets in contents.offsets.values():
                        assert offsets.get(partition, 0) <= record.offset, (partition, record)
            assert not held, f"{partition} has records that the source has not committed"
        return transactions


def assert_both_transaction_flows_ran(load):
    """With transaction.version 2 each transaction has an epoch of its own (KIP-890)."""
    with contextlib.closing(Wire(load.source.broker)) as wire:
        answer = wire.ask("DescribeTransactions", transactionalIds=list(load.writers))
    for state in answer["transactionStates"]:
        name = state["transactionalId"]
        has_epoch_for_each = state["producerEpoch"] >= len(load.writers[name].lines)
        assert has_epoch_for_each == name.startswith("java"), state


def back_up(source, backup):
    """Nothing but an open transaction happens to these sources that a run has to tell of."""
    done = source.broker.beck("backup", backup)
    assert len(done.lines) == 1, done.stdout
    for notice in done.stderr.splitlines():
        assert notice.endswith("where a transaction is open"), done.stderr


def take_backups(load, backup):
    generations = []
    for _ in range(BACKUPS):
        load.await_commits()
        committed = load.committed()
        back_up(load.source, backup)
        generations.append(Generation(backup, committed))
    return generations


def check_backups(source, generations):
    """Returns the source's contents."""
    final = source.contents()
    counts = [len(generation.check(source, final)) for generation in generations]
    assert counts == sorted(set(counts))
    print(f"seed {SEED}: {final.count} records; {counts[0]} to {counts[-1]} transactions")
    return final


@pytest.mark.parametrize(("origin", "target"), DIRECTIONS)
def test_backups_under_load(start, java, backup, origin, target):
    source = Source(start(origin), SEED)
    with Load(source, java, longest_pause_ms=5) as load:
        generations = take_backups(load, backup)
    assert_both_transaction_flows_ran(load)
    final = check_backups(source, generations)

    # The last one that was taken under load.
    with serving("beck", backup) as broker:
        under_load = source.contents(broker)
    with serving("kafka", backup) as broker:
        source.contents(broker).assert_is_backup_of(under_load)
    destination = start(target)
    destination.beck("restore", backup, "--prefix", "early.")
    source.contents(destination, "early.").assert_is_copy_of(under_load)

    back_up(source, backup)
    run_beck("verify", backup)
    for kind in BROKERS:
        with serving(kind, backup) as broker:
            source.contents(broker).assert_is_backup_of(final)
    destination.beck("restore", backup)
    source.contents(destination).assert_is_copy_of(final)


@pytest.mark.parametrize("origin", BROKERS)
def test_transactions_that_stay_open_across_runs(start, backup, origin):
    """Between two runs, four producers take a few seeded steps: a record, a commit or an abort."""
    rng = random.Random(SEED)
    source = Source(start(origin), SEED, compacts=False, rounds=1)
    producers = [source.producer("none", transactional_id=f"slow-{n}") for n in range(4)]
    plain, unsent, generations, committed = source.producer("none"), {}, [], set()
    for producer in producers:
        producer.init_transactions(PATIENCE_SECONDS)

    def step(producer, name):
        if producer not in unsent:
            producer.begin_transaction()
            size, verdict = rng.randint(1, 3), rng.choice(["commit", "commit", "abort"])
            unsent[producer] = [f"{name} {size} {verdict}"] * (size + 1)
        value = unsent[producer].pop()
        if unsent[producer]:
            topic, partition = rng.choice(source.partitions[2:4])
            producer.produce(topic, value, partition=partition)
            assert producer.flush(PATIENCE_SECONDS) == 0
            return
        del unsent[producer]
        if value.endswith("commit"):
            producer.commit_transaction(PATIENCE_SECONDS)
            committed.add(value.split()[0])
        else:
            producer.abort_transaction(PATIENCE_SECONDS)

    for run in range(BACKUPS):
        for number in range(rng.randint(1, 5)):
            step(rng.choice(producers), f"slow/{run}/{number}")
        source.send(plain, [rng.choice(source.partitions)], 1)
        assert plain.flush(PATIENCE_SECONDS) == 0
        source.observer.commit(source.groups[0], source.observer.ends(source.partitions))
        back_up(source, backup)
        generations.append(Generation(backup, set(committed)))
    while unsent:
        step(next(iter(unsent)), None)
    final = source.contents()
    for generation in generations:
        generation.check(source, final)
    back_up(source, backup)
    with serving(origin, backup) as broker:
        source.contents(broker).assert_is_backup_of(final)


@contextlib.contextmanager
def pausing(brokers):
    """Pauses one broker after another for a moment, so that markers and answers come unevenly."""
    rng, stopping = random.Random(SEED), threading.Event()

    def pause_each():
        while not stopping.wait(rng.uniform(0, 0.05)):
            broker = rng.choice(brokers)
            broker.pause()
            time.sleep(rng.uniform(0, 0.1))
            broker.resume()

    with ThreadPoolExecutor(1) as pool:
        paused = pool.submit(pause_each)
        try:
            yield
        finally:
            stopping.set()
        paused.result()


@pytest.mark.parametrize("kind", BROKERS)
def test_transactions_across_three_brokers_are_whole(tmp_path, java, backup, kind):
    with Cluster(tmp_path / "cluster", [kind] * 3, SOURCE_SETTINGS, controllers=[kind]) as cluster:
        source = Source(cluster, SEED)
        brokers = list(cluster.brokers.values())
        with Load(source, java, longest_pause_ms=5) as load, pausing(brokers):
            generations = take_backups(load, backup)
        check_backups(source, generations)


@pytest.mark.parametrize("origin", BROKERS)
def test_a_killed_run_leaves_the_last_backup_whole(start, java, backup, origin):
    rng = random.Random(SEED)
    source = Source(start(origin), SEED)
    unfinished = backup.with_name(f".{backup.name}.beck-next")
    command = [BECK, "backup", backup, "-b", source.broker.address]
    generations, kills, amid_writing = [], 0, 0
    with Load(source, java, longest_pause_ms=30) as load:
        while kills < KILLS:
            committed, began = load.committed(), time.monotonic()
            back_up(source, backup)
            seconds = time.monotonic() - began
            assert not unfinished.exists()
            generations.append(Generation(backup, committed))
            # Each of these runs starts on what the one before has left.
            for _ in range(min(4, KILLS - kills)):
                committed = load.committed()
                with Background(*command) as run:
                    if rng.random() < 0.5:
                        time.sleep(rng.uniform(0, seconds))
                    else:
                        await_new_logs(run, unfinished)
                        time.sleep(rng.uniform(0, 0.03))
                    code = run.stop(signal.SIGKILL)
                    assert code in (0, -signal.SIGKILL), run.stderr
                kills += code != 0
                if digests_of(backup) != generations[-1].digests:
                    generations.append(Generation(backup, committed))
                else:
                    assert code != 0
                    amid_writing += any(unfinished.glob("*/*.log"))
    final = source.contents()
    for generation in generations:
        generation.check(source, final)
    back_up(source, backup)
    with serving("beck", backup) as broker:
        source.contents(broker).assert_is_backup_of(final)
    print(f"seed {SEED}: {kills} kills, {amid_writing} amid writing; {len(generations)} backups")
    assert amid_writing >= KILLS // 10


def await_new_logs(run, folder):
    """Waits until a run that has just begun has made a partition's directory, or has ended."""
    began_ns = time.time_ns()

    def has_begun_writing():
        with contextlib.suppress(FileNotFoundError):
            return any(path.stat().st_mtime_ns > began_ns for path in folder.glob("*/"))

    # Without wait_until's growing pauses, which are longer than the writing.
    while run.running and not has_begun_writing():
        assert time.time_ns() - began_ns < PATIENCE_SECONDS * 10**9
        time.sleep(0.002)


PERISHABLE = {
    "by-time": {"retention.ms": "1000"},
    "by-size": {"retention.bytes": "1", "retention.ms": "-1", "segment.ms": "1000"},
    "by-the-brokers-default": {},
    "compacted": COMPACTED | {"delete.retention.ms": "0", "max.compaction.lag.ms": "1000"},
    "both": COMPACTED | {"cleanup.policy": "compact,delete", "retention.ms": "1000"},
}
NEVER_CLEANING = {
    "log.initial.task.delay.ms": 10**9,
    "log.retention.check.interval.ms": 10**9,
    "log.cleaner.backoff.ms": 10**9,
}
ALWAYS_CLEANING = {
    "log.initial.task.delay.ms": 0,
    "log.retention.check.interval.ms": 100,
    "log.retention.ms": 1000,
    "log.cleaner.backoff.ms": 100,
    "offsets.retention.minutes": 1,
    "offsets.retention.check.interval.ms": 100,
}


def write_old_records(observer, topics, days_ago):
    """Enough for a segment of a backup, with ten keys and some tombstones."""
    timestamp = round((time.time() - days_ago * 86_400) * 1000)
    records = [
        {"key": str(n % 10), "value": os.urandom(4000) if n % 7 else None, "timestamp": timestamp}
        for n in range(100)
    ]
    for topic in topics:
        observer.write(topic, records)


def test_nothing_expires_from_a_served_backup(start, backup):
    source = start("beck", NEVER_CLEANING)
    observer = Observer(source)
    for name, config in PERISHABLE.items():
        observer.create_topic(config=config, name=name)
    for days_ago in (400, 300, 200):
        write_old_records(observer, PERISHABLE, days_ago)
        observer.commit("idle", {(topic, 0): 50 for topic in PERISHABLE})
        source.beck("backup", backup)
    expected = observer.contents(PERISHABLE, ["idle"])
    assert expected.count == 300 * len(PERISHABLE)
    # No broker compacts the active segment.
    assert len(list(backup.glob("compacted-0/*.log"))) > 1

    with contextlib.ExitStack() as stack:
        served = [stack.enter_context(serving(kind, backup, ALWAYS_CLEANING)) for kind in BROKERS]
        observers = [Observer(broker) for broker in served]
        # The same topics and a younger group, which are not of the backup, show when each kind of
        # cleaning has had its turn.
        controls = [(f"control-{name}", 0) for name in PERISHABLE]
        for each in observers:
            for name, config in PERISHABLE.items():
                each.create_topic(config=config, name=f"control-{name}")
            for days_ago in (400, 300, 200):
                write_old_records(each, [topic for topic, _ in controls], days_ago)
            each.commit("control", {controls[0]: 50})
        for each in observers:
            wait_until(lambda o=each: not o.offsets_of("control"), "the offsets to expire", 180)
            wait_until(lambda o=each: max(map(len, o.records(controls).values())) < 300, "cleaning")
            each.contents(PERISHABLE, ["idle"]).assert_is_backup_of(expected)


@pytest.mark.parametrize("kind", BROKERS)
def test_a_backup_is_brought_up_to_date_after_it_was_served(start, backup, kind):
    source = Source(start("beck"), SEED, rounds=20)
    back_up(source, backup)
    for ending in ("stop", "kill"):
        with BROKERS[kind](backup, ALWAYS_CLEANING) as broker:
            source.contents(broker).assert_is_backup_of(source.contents())
            Observer(broker).commit(source.groups[0], {source.partitions[0]: 3})
            assert "in use" in source.broker.beck("backup", backup, code=1).stderr
            getattr(broker, ending)()
        source.write_history()
        source.observer.commit(source.groups[1], source.observer.ends(source.partitions))
        back_up(source, backup)
        run_beck("verify", backup)
    for other in BROKERS:
        with serving(other, backup) as broker:
            source.contents(broker).assert_is_backup_of(source.contents())


def fill_many_topics(broker, count):
    """Each gets 20 records, and a group's offset. Returns their names."""
    observer, topics = Observer(broker), [f"topic-{number}" for number in range(count)]
    for first in range(0, count, 250):
        asked = [NewTopic(topic, 1, 1) for topic in topics[first : first + 250]]
        for created in observer.admin.create_topics(asked, request_timeout=LONG_SECONDS).values():
            created.result()
        observer.ends(observer.partitions_of(topics[first : first + 250]))
    producer = observer.producer(compression_type="lz4")
    for topic in topics:
        for number in range(20):
            producer.produce(topic, f"{topic} {number} " * 8, str(number), 0)
    assert producer.flush(LONG_SECONDS) == 0
    observer.commit("reader", {(topic, 0): number % 21 for number, topic in enumerate(topics)})
    return topics


@pytest.mark.parametrize(("origin", "target"), DIRECTIONS)
def test_two_thousand_topics(start, backup, origin, target):
    source = start(origin)
    topics = fill_many_topics(source, 2000)
    expected = Observer(source).contents(topics, ["reader"])
    assert (expected.count, len(expected.positions())) == (40_000, 2000)
    source.beck("backup", backup, timeout=LONG_SECONDS)
    source.kill()
    run_beck("verify", backup, timeout=LONG_SECONDS)
    for kind in BROKERS:
        with serving(kind, backup) as broker:
            Observer(broker).contents(topics, ["reader"]).assert_is_backup_of(expected)
    destination = start(target)
    destination.beck("restore", backup, timeout=LONG_SECONDS)
    Observer(destination).contents(topics, ["reader"]).assert_is_copy_of(expected)
