"""Single faults in a data directory, and which of them Kafka's formats let anyone notice.

The verdicts come from the sound directory and the formats' own rules, and not from beck.
"""

import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from support.directories import StoredBatch, batches_in, logs_of

COMPACTED = ("latest", "balances", "__consumer_offsets", "__transaction_state")
KINDS = ["flip", "flip", "flip", "flip in a header", "cut", "cut between", "zeros", "missing"]


@dataclass
class Fault:
    kind: str
    path: Path  # in the sound directory
    damaged: bytes | None

    @classmethod
    def pick(cls, files, pick):
        """Half are in logs, and the rest are spread over the other kinds of file."""
        by_kind = {}
        for path in files:
            by_kind.setdefault(path.suffix or path.name, []).append(path)
        path = pick.choice(by_kind[".log" if pick.random() < 0.5 else pick.choice(sorted(by_kind))])
        data, kind = bytearray(path.read_bytes()), pick.choice(KINDS)
        at = pick.randrange(len(data))
        if path.suffix == ".log" and kind in ("flip in a header", "cut between"):
            at = pick.choice(batches_in(path)).position + (kind != "cut between") * pick.randrange(
                17
            )
        if kind.startswith("flip"):
            data[at] ^= 1 << pick.randrange(8)
        elif kind.startswith("cut"):
            del data[at:]
        elif kind == "zeros":
            size = pick.choice([512, 4096])
            page = slice(at // size * size, at // size * size + size)
            data[page] = bytes(len(data[page]))
        return cls(kind, path, None if kind == "missing" else bytes(data))

    def __str__(self):
        old, new = self.path.read_bytes(), self.damaged or b""
        at = next(
            (i for i, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1),
            len(new),
        )
        return f"{self.kind} at byte {at} of {self.path.parent.name}/{self.path.name}"

    def spares(self, log, batch):
        return log != self.path or (self.damaged or b"")[batch.position : batch.end] == batch.data

    def could_be_blamed_on(self, log, batch):
        """Whether a flipped bit in this batch's offset would make the same log from a sound one."""
        if log != self.path or not log.parent.name.startswith(COMPACTED) or "flip" not in self.kind:
            return False
        stated = [
            StoredBatch(b.position, self.damaged[b.position : b.end]) for b in batches_in(log)
        ]
        later = [int(each.stem) for each in logs_of(log.parent) if each > log]
        for bit in range(63):
            edges = [int(log.stem)]
            for each in stated:
                first = each.first ^ (1 << bit) if each.position == batch.position else each.first
                edges += [first, first + each.last - each.first + 1]
            edges.append(min(later, default=edges[-1]))
            if edges == sorted(edges):
                return True
        return False

    @property
    def is_detectable(self):
        if self.damaged == self.path.read_bytes():
            return False
        rules = {
            ".log": in_log,
            ".index": in_offset_index,
            ".timeindex": in_time_index,
            ".txnindex": in_transaction_index,
            ".snapshot": in_producer_snapshot,
            ".checkpoint": in_metadata_snapshot,
            ".metadata": lambda *_: True,
            ".properties": in_meta_properties,
            "leader-epoch-checkpoint": in_epochs,
            "quorum-state": in_quorum_state,
            ".kafka_cleanshutdown": in_clean_marker,
        }
        rule = rules.get(self.path.suffix or self.path.name, in_offset_checkpoint)
        return rule(self.path, self.damaged)


def entries(layout, data):
    return list(struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)]))


def rows_in(data, pattern):
    """None if it is no checkpoint."""
    match = re.fullmatch(rb"0\n(\d+)\n((?:%s\n)*)" % pattern, data)
    rows = [row.decode().split() for row in match[2].splitlines()] if match else None
    return rows if match and int(match[1]) == len(rows) else None


def start_of(folder):
    rows = rows_in((folder.parent / "log-start-offset-checkpoint").read_bytes(), rb"\S+ \d+ \d+")
    return next((int(row[2]) for row in rows if f"{row[0]}-{row[1]}" == folder.name), 0)


def all_batches(folder):
    return [batch for log in logs_of(folder) for batch in batches_in(log)]


def in_log(path, damaged):
    """Compaction leaves gaps, into which a batch can move and in which a segment can end."""
    if damaged is None or not path.parent.name.startswith(COMPACTED):
        return True
    batches, logs = batches_in(path), logs_of(path.parent)
    if len(damaged) in [batch.position for batch in batches] and path != logs[-1]:
        kept = max((batch.last for batch in batches if batch.end <= len(damaged)), default=-1)
        indexed = [entry[0] for entry in entries(">ii", path.with_suffix(".index").read_bytes())]
        indexed += [
            entry[1] for entry in entries(">qi", path.with_suffix(".timeindex").read_bytes())
        ]
        return int(path.stem) + max(indexed) > kept
    changed = [batch for batch in batches if damaged[batch.position : batch.end] != batch.data]
    batch = changed[0]
    if len(changed) > 1 or damaged[batch.position + 8 : batch.end] != batch.data[8:]:
        return True
    first = struct.unpack_from(">q", damaged, batch.position)[0]
    floor = max([int(path.stem)] + [each.last + 1 for each in batches if each.last < batch.first])
    later = [each.first for each in batches if each.first > batch.first]
    later += [int(log.stem) for log in logs if log > path] + [all_batches(path.parent)[-1].last + 1]
    return first < floor or first + batch.last - batch.first >= min(later)


def in_offset_index(path, damaged):
    """It may be as sparse as it likes, and Kafka 3 gave an entry the offset of a later batch."""
    if damaged is None or len(damaged) % 8:
        return True
    batches, reached = batches_in(path.with_suffix(".log")), 0
    for offset, position in entries(">ii", damaged):
        ends = [batch.end for batch in batches if batch.last == int(path.stem) + offset]
        starts = [batch.position for batch in batches if batch.position >= max(reached, 1)]
        if position not in starts or not ends or ends[0] <= position:
            return True
        reached = ends[0]
    return False


def in_time_index(path, damaged):
    """An entry may name any offset in the batch that has its timestamp."""
    sound = entries(">qi", path.read_bytes())
    if damaged is None or len(damaged) != 12 * len(sound):
        return True
    by_last = {batch.last: batch for batch in batches_in(path.with_suffix(".log"))}
    for (timestamp, offset), (new_timestamp, new_offset) in zip(
        sound, entries(">qi", damaged), strict=True
    ):
        batch = by_last[int(path.stem) + offset]
        if (
            new_timestamp != timestamp
            or not batch.first <= int(path.stem) + new_offset <= batch.last
        ):
            return True
    return False


def in_transaction_index(path, damaged):
    """After compaction the log does not show where a transaction began, or that it had records."""
    if not path.parent.name.startswith(COMPACTED):
        return True
    layout, damaged = ">hqqqq", damaged or b""
    pairs = zip(entries(layout, path.read_bytes()), entries(layout, damaged), strict=False)
    return bool(len(damaged) % 34) or any(
        (old[0], old[1], old[3]) != (new[0], new[1], new[3]) or not 0 <= new[2] <= new[3]
        for old, new in pairs
    )


def in_producer_snapshot(_, damaged):
    return damaged is not None


def in_metadata_snapshot(path, damaged):
    """Nothing depends on the epochs of its batches, and the log can stand in for all of it."""

    def without_epochs(data):
        batches = batches_in(path)
        return [data[b.position : b.position + 12] + data[b.position + 16 : b.end] for b in batches]

    return damaged is not None and without_epochs(damaged) != without_epochs(path.read_bytes())


def in_epochs(path, damaged):
    rows = rows_in(damaged, rb"\d+ \d+") if damaged else []
    if rows is None:
        return True

    def epoch_at(offset):
        return max((int(epoch) for epoch, start in rows if int(start) <= offset), default=None)

    start = start_of(path.parent)
    live = [batch for batch in all_batches(path.parent) if batch.last >= start]
    return any(epoch_at(batch.last) != batch.epoch for batch in live)


def in_offset_checkpoint(path, damaged):
    """A row may be missing, be for a deleted partition, or be anywhere in its log."""
    rows = rows_in(damaged, rb"[A-Za-z0-9._-]+ -?\d+ -?\d+") if damaged else []
    if rows is None:
        return True
    latest = {f"{topic}-{partition}": int(offset) for topic, partition, offset in rows}
    ends = {name: all_batches(path.parent / name) for name in latest}
    return any(batches and latest[name] > batches[-1].last + 1 for name, batches in ends.items())


def in_meta_properties(path, damaged):
    """The cluster's id is written nowhere else, and the last bits of an id's text are unused."""

    def checked(data):
        pairs = re.findall(
            rb"(?m)^(cluster\.id(?==.)|version=1|node\.id=\d+|directory\.id=.{21})", data
        )
        return sorted(pairs)

    return damaged is None or checked(damaged) != checked(path.read_bytes())


def in_quorum_state(path, damaged):
    try:
        return (
            damaged is not None
            and json.loads(damaged).keys() != json.loads(path.read_bytes()).keys()
        )
    except ValueError:
        return True


def in_clean_marker(_, damaged):
    return bool(damaged) and not re.fullmatch(rb'\{"version":0,"brokerEpoch":-?\d+\}', damaged)
