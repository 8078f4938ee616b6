"""What beck must reach, by a row's label and unit."""

from dataclasses import dataclass

from bench.contenders import SYNCED
from bench.samples import readable

NEAR_THE_DISK = 0.8


@dataclass(frozen=True)
class Target:
    """A bound on the ratio to a peer, or without one, on the figure itself.

    It is the least that will do where more is better, and otherwise the most.
    """

    peer: str | None
    bound: float

    def is_at_disk_limit(self, row, contender):
        """Whether a miss is the disk's: a Kafka that does not sync cannot be matched beyond it."""
        return self.peer == "Kafka" and (row.ratio(contender, "disk") or 0) >= NEAR_THE_DISK

    def is_met(self, row, contender):
        """None if that was not measured."""
        reached = row.ratio(contender, self.peer) if self.peer else row.median(contender)
        if reached is None:
            return None
        return reached >= self.bound if row.more_is_better else reached <= self.bound

    def describe(self, row):
        bound = f"{'≥' if row.more_is_better else '≤'} {readable(self.bound)}"
        return f"{bound} of {self.peer}" if self.peer else f"{bound} {row.unit}"


def of(**bounds):
    return [Target(peer, bound) for peer, bound in bounds.items()]


def at_most(figure):
    return [Target(None, figure)]


AHEAD = of(Kafka=1)
QUESTION = {"s": of(Kafka=1 / 100, kcat=1)}
STREAM = {"s": of(kcat=1 / 3), "MB at peak": at_most(64)}
CODEC = {"s": of(Python=0.1, Java=0.5), "MB at peak": at_most(64)}
CODEC_WITHOUT_JAVA = CODEC | {"s": of(Python=0.1)}
PEAK = {"MB": of(Kafka=0.05)}
THROUGHPUT = [Target("Kafka", 1), Target(SYNCED, 2)]
LESS_CPU = [Target(SYNCED, 0.5)]
DURABLE = {
    "bulk": {"records/s": THROUGHPUT, "CPU-s/GB": LESS_CPU},
    "small": {"records/s": THROUGHPUT, "CPU-s/GB": LESS_CPU},
    "requests": {"requests/s": THROUGHPUT, "CPU-µs each": LESS_CPU},
    "window": {"records/s": [Target("disk", 0.7), Target(SYNCED, 2)]},
    "latency": {"p99 ms": [Target("Kafka", 1), Target(SYNCED, 1)]},
}

# Ten times the size costs ten times as much, or the same, with a fifth more for the rounds' spread.
LINEAR = [Target("1x", 12)]
CONSTANT = [Target("1x", 1.2)]
UNDISTURBED = {"CPU-µs a produce": CONSTANT, "CPU-µs a fetch": CONSTANT}

TARGETS = {
    **{
        f"{setup} {label}".strip(): targets
        for setup in ("", "replicated", "slow", "slow replicated")
        for label, targets in DURABLE.items()
    },
    "zstd": {"records/s": of(Kafka=0.97), "CPU-s/GB": of(Kafka=0.75)},
    "fetch": {"records/s": of(Kafka=0.97), "CPU-s/GB": of(Kafka=0.75, floor=1.3)},
    "busy-latency": {"p99 ms": AHEAD},
    "transactions": {"transactions/s": AHEAD, "CPU-µs each": AHEAD},
    "commits": {"commits/s": AHEAD, "CPU-µs each": AHEAD},
    "tls produce": {"records/s": AHEAD, "CPU-s/GB": AHEAD},
    "tls fetch": {"records/s": AHEAD, "CPU-s/GB": AHEAD},
    "compaction": {"s": AHEAD, "CPU-s": AHEAD},
    "peak-memory": PEAK,
    "tls peak": PEAK,
    "compaction peak": PEAK,
    "start": {"ms": of(Kafka=0.01), "MB idle": of(Kafka=0.03)},
    "partitions": {
        "s to create": of(Kafka=0.2),
        "s to restart": of(Kafka=0.2),
        "MB": of(Kafka=0.2),
        "% of a core, idle": at_most(0.1),  # none, as top would show it
    },
    "recovery": {"s": of(Kafka=0.2)},
    "topics --list": QUESTION,
    "topics --describe": QUESTION,
    "get-offsets": QUESTION,
    "consumer-groups --list": QUESTION,
    "produce": STREAM,
    "consume": STREAM,
    "consume --json": {"s": of(kcat=1 / 5)},
    "dump-log --print-data-log": {"s": of(Kafka=1 / 10)},
    "verify": {"s": of(reading=3)},
    "search --where": {"s": of(kcat=1 / 30, silent=1.3)},
    "search --key": {"s": of(kcat=1 / 5, silent=1.3)},
    "search --grep": {"s": of(kcat=1 / 5, silent=1.3)},
    "search at 10x": {"MB at peak": at_most(64)},
    "load": {"s": of(plain=2), "MB at peak": at_most(64)},
    "load ten times": {"MB at peak": at_most(64)},
    "copy": {"s": of(MirrorMaker=1 / 3, kcat=1 / 2), "MB at peak": at_most(64)},
    "backup": {"s": of(fetching=1.5), "MB at peak": at_most(64)},
    "decode Avro": CODEC,
    "decode Protobuf": CODEC,
    "decode JSON Schema": CODEC_WITHOUT_JAVA,
    "encode Avro": CODEC,
    "encode Protobuf": CODEC,
    "encode JSON Schema": CODEC_WITHOUT_JAVA,
    "schema-lookup": {"CPU-µs each": of(Metadata=1)},
    "validation": {"CPU-s, ids alone": of(unvalidated=2)},
    "grow-partitions": {"s to create": LINEAR, "s to restart": LINEAR, "MB": LINEAR},
    "grow-connections": {"s to connect": LINEAR, "MB": LINEAR},
    "grow-groups": {"s to commit": LINEAR, "s to restart": LINEAR, "MB": LINEAR},
    "grow-segments": {"s to restart": LINEAR, "MB": LINEAR, "µs a fetch": CONSTANT},
    "grow-lines": {
        "s to produce": LINEAR,
        "MB to produce": CONSTANT,
        "s to consume": LINEAR,
        "MB to consume": CONSTANT,
    },
    "beside-partitions": UNDISTURBED,
    "beside-fetches": UNDISTURBED,
    "beside-groups": UNDISTURBED,
}


def targets_of(row):
    return TARGETS.get(row.label, {}).get(row.unit, [])
