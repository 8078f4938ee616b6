"""The model of a power cut, on a program whose syncs are known."""

import random
import sys

import pytest

from fault.disk import Disk, unsynced_changes
from support.command import run

PRELUDE = """
import ctypes, os, sys
root = sys.argv[1] + "/"
def create(name, data):
    file = os.open(root + name, os.O_RDWR | os.O_CREAT | os.O_TRUNC)
    os.pwrite(file, data, 0)
    return file
def sync(name=""):
    os.fsync(os.open(root + name, os.O_RDONLY))
old = os.open(root + "old", os.O_RDWR)
"""
UNCHANGED = {"old": b"before"}
CASES = {
    "an append": ("os.pwrite(old, b'!', 6)", UNCHANGED),
    "an overwrite and a truncation": ("os.pwrite(old, b'xx', 1); os.ftruncate(old, 2)", UNCHANGED),
    "an emptied file": ("create('old', b'x'); sync()", UNCHANGED),
    "a write after a sync": (
        "os.pwrite(old, b'1', 6); os.fdatasync(old); os.pwrite(old, b'2', 7)",
        {"old": b"before1"},
    ),
    "a synced file in an unsynced directory": ("os.fsync(create('new', b'x'))", UNCHANGED),
    "an unsynced file in a synced directory": (
        "create('new', b'x'); sync()",
        UNCHANGED | {"new": b""},
    ),
    "a synced directory in an unsynced one": (
        "os.mkdir(root + 'd'); os.fsync(create('d/new', b'x')); sync('d')",
        UNCHANGED,
    ),
    "a replacement": (
        "os.fsync(create('new', b'x')); os.rename(root + 'new', root + 'old')",
        UNCHANGED,
    ),
    "a synced replacement": (
        "os.fsync(create('new', b'x')); os.rename(root + 'new', root + 'old'); sync()",
        {"old": b"x"},
    ),
    "a removal": ("ctypes.CDLL(None).remove((root + 'old').encode())", UNCHANGED),
    "a synced removal": ("ctypes.CDLL(None).remove((root + 'old').encode()); sync()", {}),
    "a synced file system": (
        "create('new', b'x'); ctypes.CDLL(None).syncfs(old)",
        UNCHANGED | {"new": b"x"},
    ),
}


def after_power_cut(folder, library, program, rng=None):
    root = folder / "data"
    root.mkdir(parents=True)
    (root / "old").write_bytes(UNCHANGED["old"])
    disk = Disk(library, folder / "journal", [root])
    run(sys.executable, "-BS", "-c", PRELUDE + program, root, env=disk.environment)
    disk.cut_power(rng)
    return {path.name: path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize("case", CASES)
def test_only_what_was_synced_remains(tmp_path, disk_library, case):
    program, expected = CASES[case]
    assert after_power_cut(tmp_path, disk_library, program) == expected


def test_a_seeded_cut_keeps_any_part_of_the_rest(tmp_path, disk_library):
    program = "os.pwrite(old, b'12', 6); os.pwrite(old, b'3', 8)"
    tails = {
        after_power_cut(tmp_path / str(seed), disk_library, program, random.Random(seed))["old"]
        for seed in range(40)
    }
    assert {tail.rstrip(b"\0") for tail in tails} == {b"before123"[:n] for n in (6, 7, 8, 9)}
    assert any(tail.endswith(b"\0") for tail in tails)


def test_a_sync_does_not_cover_a_write_that_came_while_it_ran():
    before = "\ndata 7 0 1 0 x ."
    journal = f"{before}\ndata 7 1 1 1 x .\nsync 7 {len(before)} .\nsync 7 99"
    assert [change.position for change in unsynced_changes(journal)[7]] == [1]
