"""What beck must reach, by a row's label and unit."""

from dataclasses import dataclass

from bench.samples import readable


@dataclass(frozen=True)
class Target:
    """A bound on the ratio to a peer, or without one, on the figure itself.

    It is the least that will do where more is better, and otherwise the most.
    """

    peer: str | None
    bound: float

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
PEAK = {"MB": of(Kafka=0.05)}
LATENCY = {"p50 ms": of(Kafka=0.6), "p99 ms": of(Kafka=0.6)}

# Ten times the size costs ten times as much, or the same, with a fifth more for the rounds' spread.
LINEAR = [Target("1x", 12)]
CONSTANT = [Target("1x", 1.2)]
UNDISTURBED = {"CPU-µs a produce": CONSTANT, "CPU-µs a fetch": CONSTANT}

TARGETS = {
    "bulk": {"records/s": of(Kafka=1.1), "CPU-s/GB": of(Kafka=0.5, floor=1.5)},
    "small": {"records/s": of(Kafka=1.1), "CPU-s/GB": of(Kafka=0.4)},
    "zstd": {"records/s": of(Kafka=0.97), "CPU-s/GB": of(Kafka=0.75)},
    "requests": {"requests/s": of(Kafka=1.5), "CPU-µs each": of(Kafka=0.33)},
    "fetch": {"records/s": of(Kafka=0.97), "CPU-s/GB": of(Kafka=0.75, floor=1.3)},
    "latency": LATENCY,
    "busy-latency": LATENCY,
    "flush": {"requests/s": AHEAD, "CPU-µs each": AHEAD},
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
    "cluster bulk": {"records/s": AHEAD, "CPU-s/GB": AHEAD},
    "cluster small": {"records/s": AHEAD, "CPU-s/GB": AHEAD},
    "cluster requests": {"requests/s": AHEAD, "CPU-µs each": AHEAD},
    "topics --list": QUESTION,
    "topics --describe": QUESTION,
    "get-offsets": QUESTION,
    "consumer-groups --list": QUESTION,
    "produce": STREAM,
    "consume": STREAM,
    "consume --json": {"s": of(kcat=1 / 5)},
    "dump-log --print-data-log": {"s": of(Kafka=1 / 10)},
    "verify": {"s": of(reading=3)},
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
