"""Looking into a data directory without beck, and running verify and repair on one."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path

from support.command import run_beck


@dataclass(frozen=True)
class StoredBatch:
    position: int
    data: bytes

    def _field(self, layout, at):
        return struct.unpack_from(layout, self.data, at)[0]

    @property
    def end(self):
        return self.position + len(self.data)

    @property
    def first(self):
        return self._field(">q", 0)

    @property
    def last(self):
        return self.first + self._field(">i", 23)

    @property
    def epoch(self):
        return self._field(">i", 12)

    @property
    def timestamp(self):
        return self._field(">q", 35)

    @property
    def count(self):
        return self._field(">i", 57)


def batches_in(path, position=0):
    """Those of a sound segment, by their lengths."""
    data, found = Path(path).read_bytes(), []
    while position + 61 <= len(data):
        size = 12 + max(struct.unpack_from(">i", data, position + 8)[0], 49)
        found.append(StoredBatch(position, data[position : position + size]))
        position += size
    return found


def logs_of(folder):
    return sorted(Path(folder).glob("*.log"))


def contents_of(folder):
    """Every file and its bytes, to show that nothing was written."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def overwrite(path, position, data):
    with open(path, "r+b") as file:
        file.seek(position)
        file.write(data)


def flip(path, position, mask=1):
    overwrite(path, position, bytes([Path(path).read_bytes()[position] ^ mask]))


def cut(path, size):
    with open(path, "r+b") as file:
        file.truncate(size)


class Report:
    """What verify or repair printed with --json."""

    def __init__(self, outcome):
        lines = [json.loads(line) for line in outcome.lines]
        self.code, self.stderr = outcome.code, outcome.stderr
        self.findings = [line for line in lines if line["type"] == "finding"]
        self.consequences = [line["text"] for line in lines if line["type"] == "consequence"]
        self.saved = [Path(line["file"]) for line in lines if line["type"] == "saved"]

    @property
    def files(self):
        return [Path(finding["file"]) for finding in self.findings]

    @property
    def lost(self):
        """The first and last offset of each loss."""
        losses = [finding for finding in self.findings if finding["lost"]]
        return [(loss["first_offset"], loss["last_offset"]) for loss in losses]


def verify(*folders, code=0):
    return Report(run_beck("verify", *folders, "--json", code=code))


def repair(*arguments, code=0):
    return Report(run_beck("repair", *arguments, "--execute", "--json", code=code))


def repaired(folder, *flags):
    """As `repair`, and nothing is left to find."""
    report = repair(folder, *flags)
    assert verify(folder).findings == []
    return report


def offline(folder, *arguments, **options):
    return run_beck(*arguments, "--data-dir", folder, **options)


def offsets_in(folder, topic, *flags, **options):
    """Of the records that consume reads from the files."""
    lines = offline(folder, "consume", topic, "-f", r"%o\n", *flags, **options).lines
    return [int(line) for line in lines]
