"""`beck copy` between Kafka and beck, while it and both brokers are killed and paused.

BECK_FAULT_SEED picks other faults, and BECK_FAULT_COUNT sets how many there are in each direction.
"""

import json
import os
import random
import signal
import time
from collections import Counter

import pytest

from support.command import BECK, run
from support.process import Background
from support.transfer_load import SOURCE_SETTINGS, Load, Observer, Source
from support.waiting import PATIENCE_SECONDS

SEED = int(os.environ.get("BECK_FAULT_SEED", 1))
FAULTS = int(os.environ.get("BECK_FAULT_COUNT", 100))
# Kafka takes many seconds to start, so it is killed less often.
DECK = Counter(
    {
        ("kill", "copy"): 8,
        ("pause", "copy"): 3,
        ("kill", "beck"): 3,
        ("pause", "beck"): 2,
        ("kill", "kafka"): 2,
        ("pause", "kafka"): 2,
    }
)
PAUSES_SECONDS = (0.1, 0.3, 1, 3)
# From the first new records to the fault. The longest reaches past a commit and a look at groups.
DELAYS_SECONDS = (0, 0.05, 0.3, 1.5)
# Or a killed Kafka would wait 9 seconds for its own last session to end.
SHORT_SESSIONS = {"broker.session.timeout.ms": 2000, "broker.heartbeat.interval.ms": 400}


class Copy:
    """A copy of all the source's topics under a prefix."""

    def __init__(self, source, destination, prefix):
        self.prefix, self.destination, self.observer = prefix, destination, Observer(destination)
        self.partitions = [(prefix + topic, number) for topic, number in source.partitions]
        self.command = [BECK, "copy", "--include", source.pattern, "--prefix", prefix, "--groups"]
        self.command += ["-b", source.broker.address, "--to", destination.address, "--json"]
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.process = Background(*self.command, "--follow")

    def kill(self):
        assert self.process.running, self.process.stderr[-4000:]
        self.process.kill()

    def await_new_records(self):
        def has_topics():
            topics = self.observer.admin.list_topics(timeout=PATIENCE_SECONDS).topics
            return all(topic in topics for topic, _ in self.partitions)

        def size():
            return sum(self.observer.ends(self.partitions).values())

        self.process.wait_until(has_topics, "its topics")
        # The end of the last transaction adds up to two markers to each partition.
        enough = size() + 2 * len(self.partitions)
        self.process.wait_until(lambda: size() > enough, "new records", 120)

    def await_transaction_steps(self, count):
        """Returns right after the destination's coordinator has written so many more times. A
        commit takes only milliseconds, so a fault at a random time would seldom meet one."""
        logs = list(self.destination.data_dir.glob("__transaction_state-*/*.log"))
        sizes, deadline = set(), time.monotonic() + PATIENCE_SECONDS
        while len(sizes) <= count:
            assert time.monotonic() < deadline, self.process.stderr[-4000:]
            sizes.add(sum(log.stat().st_size for log in logs))
            time.sleep(0.0001)

    def finish(self):
        status = json.loads(run(*self.command, timeout=300).lines[-1])
        assert status["exactly_once"] and (status["lag"], status["groups_left"]) == (0, 0)

    def aborted_records(self):
        both = (self.observer.records(self.partitions, f"read_{x}committed") for x in ("un", ""))
        everything, committed = (sum(map(len, records.values())) for records in both)
        return everything - committed


def strike(rng, how, victim):
    if how == "pause":
        victim.process.process.send_signal(signal.SIGSTOP)
        time.sleep(rng.choice(PAUSES_SECONDS))
        victim.process.process.send_signal(signal.SIGCONT)
    else:
        assert victim.process.running, victim.process.stderr[-4000:]
        victim.kill()
        victim.start()


@pytest.mark.parametrize(("origin", "target"), [("kafka", "beck"), ("beck", "kafka")])
def test_the_destination_equals_the_source(start_kafka, start_beck, java, origin, target):
    rng = random.Random(f"{SEED} {origin}")
    brokers = {
        "kafka": start_kafka(SOURCE_SETTINGS | SHORT_SESSIONS),
        "beck": start_beck(SOURCE_SETTINGS),
    }
    source = Source(brokers[origin], SEED, rounds=20)
    copies, faults = [], Counter()
    with Load(source, java, longest_pause_ms=200) as load:
        # Each deck has a new copy, so that faults meet a backlog with gaps as well as new records.
        while (left := FAULTS - faults.total()) > 0:
            copies.append(Copy(source, brokers[target], f"copy{len(copies)}."))
            with copies[-1] as copy:
                for how, victim in rng.sample(list(DECK.elements()), min(left, DECK.total())):
                    copy.await_new_records()
                    time.sleep(rng.uniform(0, rng.choice(DELAYS_SECONDS)))
                    copy.await_transaction_steps(rng.choice([0, rng.randint(1, 6)]))
                    strike(rng, how, brokers.get(victim, copy))
                    faults[how, victim] += 1
                copy.await_new_records()
                load.await_commits()

    expected = source.contents()
    assert load.committed() <= expected.transactions()
    aborted = []
    for copy in copies:
        copy.finish()
        source.contents(brokers[target], copy.prefix).assert_is_copy_of(expected)
        aborted.append(copy.aborted_records())
    print(f"seed {SEED}: {dict(faults)}; {expected.count} records; aborted by kills: {aborted}")
    print(f"{len(load.committed())} transactions, {len(expected.positions())} group positions")
    # A copy leaves the source's aborted records out, so these are of its own killed runs.
    assert all(aborted[: FAULTS // DECK.total()])
