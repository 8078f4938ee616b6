"""Java's producers and groups of every kind at work on a cluster, and the verdict on it."""

import contextlib
import subprocess
from collections import Counter

from support import history
from support.command import run_beck
from support.history import Remains, Subscription
from support.queues import configure
from support.waiting import wait_until
from support.witness import Witness

PARTITIONS = 3
TOPICS = ("plain", "transactional")
GROUPS = {
    "classic": Subscription(TOPICS, read_committed=False),
    "consumer": Subscription(TOPICS, read_committed=True),
    "share": Subscription(("plain",), read_committed=False),
}

# For the brokers. A member that has gone, and a record that it held, are freed within seconds.
SETTINGS = {
    "group.consumer.heartbeat.interval.ms": 300,
    "group.consumer.min.heartbeat.interval.ms": 300,
    "group.consumer.session.timeout.ms": 6000,
    "group.consumer.min.session.timeout.ms": 6000,
    "group.consumer.assignment.interval.ms": 0,
    "group.share.heartbeat.interval.ms": 300,
    "group.share.min.heartbeat.interval.ms": 300,
    "group.share.session.timeout.ms": 6000,
    "group.share.min.session.timeout.ms": 6000,
    "group.share.assignment.interval.ms": 0,
    "group.share.record.lock.duration.ms": 3000,
    "group.share.min.record.lock.duration.ms": 3000,
    "group.share.delivery.count.limit": 10,
}

# What Java's client leaves its caller to retry: a commit amid a rebalance, and an acknowledgement
# of records whose leader or session has gone, which are then delivered again. A "LostConnection"
# is one amid an acknowledgement, which Traffic.java tells from a broker's UNKNOWN_SERVER_ERROR.
RETRIES = {
    "classic": {"RebalanceInProgressException"},
    "share": {
        "NotLeaderOrFollowerException",
        "FencedLeaderEpochException",
        "NetworkException",
        "LostConnection",
        "ShareSessionNotFoundException",
        "InvalidShareSessionEpochException",
        "InvalidRecordStateException",
    },
}
# Apache's broker calls a partition unknown once it has ceased to lead it.
APACHE_ERRORS = RETRIES | {
    "share": RETRIES["share"] | {"UnknownTopicOrPartitionException", "UnknownServerException"}
}

# Each is the start of an event. Together they show that every kind of client gets work done.
IDEMPOTENT_WRITERS = {
    ("acknowledged", f"idempotent-{n}", "plain", p) for n in (1, 2) for p in range(PARTITIONS)
}
WRITERS = IDEMPOTENT_WRITERS | {("committed", f"transactional-{n}") for n in (1, 2)}
SIGNS_OF_LIFE = {
    *WRITERS,
    *(("read", group, topic) for group in GROUPS for topic in GROUPS[group].topics),
    ("offset_committed", "classic"),
    ("offset_committed", "consumer"),
    ("accepted", "share"),
}


class Traffic(contextlib.ExitStack):
    """In the cluster's folder, traffic.out is the history and traffic.err the clients' log."""

    def __init__(self, cluster, java):
        super().__init__()
        self.cluster, self.java = cluster, java
        self.replicas = min(len(cluster.brokers), 3)
        self._events, self._partial_line = [], ""

    def __enter__(self):
        for topic in TOPICS:
            # Small segments, so that truncation and catching up cross them.
            small = {"internal.segment.bytes": 20_000}
            self.cluster.create_topic(PARTITIONS, self.replicas, small, topic)
        configure(self.cluster, "share", {"share.auto.offset.reset": "earliest"})
        output = self.cluster.folder / "traffic"
        self.process = self.enter_context(
            self.java.start(
                "Traffic", self.cluster.address, PARTITIONS, stdin=subprocess.PIPE, keep_as=output
            )
        )
        self._output = self.enter_context(open(f"{output}.out"))
        return self

    @property
    def events(self):
        *lines, self._partial_line = (self._partial_line + self._output.read()).split("\n")
        self._events += [history.parse_event(line)[1:] for line in lines]
        return self._events

    def wait_for_progress(self, since=None, signs=SIGNS_OF_LIFE):
        """Waits until every kind of client has got something done after so many events, or now."""
        missing, seen = set(signs), since or len(self.events)

        def none_is_missing():
            nonlocal seen
            for event in self.events[seen:]:
                missing.difference_update((event[:2], event[:3], event[:4]))
                seen += 1
            return not missing

        try:
            self.process.wait_until(none_is_missing)
        except TimeoutError:
            raise TimeoutError(f"stuck without {sorted(missing)}") from None

    def _no_transaction_is_open(self):
        return all(
            self.cluster.end_offset(topic, partition, read_committed=True)
            == self.cluster.end_offset(topic, partition)
            is not None
            for topic in TOPICS
            for partition in range(PARTITIONS)
        )

    def _records(self, isolation):
        witness = Witness(self.cluster)
        witness.settings |= {"isolation.level": isolation}
        messages = [message for topic in TOPICS for message in witness.read(topic)]
        return {(m.topic(), m.partition(), m.offset()): m.value().decode() for m in messages}

    def lost_records(self):
        """Those that have been acknowledged so far and are not there, while the clients go on."""
        events = list(self.events)
        return list(
            history.lost_records(events, Remains(self._records("read_uncommitted"), {}, {}))
        )

    def finish(self, tolerated):
        """On a whole cluster: ends the writing, lets the groups catch up, and returns findings."""
        self.process.process.stdin.close()
        self.process.wait_until(lambda: ("finished", "all") in self.events, "the producers' end")
        self.cluster.wait_for_full_isr()
        # What is still amiss after these waits is for the checker to name.
        with contextlib.suppress(TimeoutError):
            wait_until(self._no_transaction_is_open)
        remains = Remains(self._records("read_uncommitted"), self._records("read_committed"), {})
        with contextlib.suppress(TimeoutError):
            wait_until(lambda: not any(history.skipped_records(self.events, remains, GROUPS)))
        self.process.kill()
        for topic in TOPICS:
            for partition in range(PARTITIONS):
                replicas = self.cluster.replica_bytes(topic, partition)
                assert len(replicas) == self.replicas and all(replicas.values()), (topic, partition)
                remains.replicas[topic, partition] = replicas
        print(dict(Counter(kind for kind, *_ in self.events)))
        print("errors:", dict(Counter(history.of_kind(self.events, "error"))))
        return history.check(self.events, remains, GROUPS, tolerated)


def stop_and_verify(cluster):
    """Every broker shuts down cleanly, and leaves directories in which beck finds no fault."""
    for broker in cluster.brokers.values():
        broker.stop()
    # The history shows whether the records that followers cut after unclean elections, which they
    # cannot judge themselves, had been acknowledged. No other saved records are excused.
    for broker in cluster.brokers.values():
        for path in broker.data_dir.glob("*.unclean*.beck-saved"):
            path.unlink()
    run_beck("verify", *(broker.data_dir for broker in cluster.brokers.values()))
