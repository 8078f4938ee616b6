"""What `beck dump-log` adds to Kafka's script: verdicts, directories and JSON."""

import json
import random

import pytest

from support.command import run_beck
from support.segments import TIMESTAMP, batch, legacy_batch, write_segment

FIRST = batch(0, [(b"a", b"one"), (None, b"\xff")])
SECOND = batch(2, [(b"b", None)])
OFFSETS = [(2, len(FIRST))]
TIMES = [(TIMESTAMP + 1, 1), (TIMESTAMP + 2, 2)]


def test_a_directory_stands_for_its_logs_or_its_indexes(tmp_path):
    log, index, time_index = write_segment(tmp_path, FIRST + SECOND, OFFSETS, TIMES)
    assert run_beck("dump-log", f"{tmp_path}/").out == run_beck("dump-log", "--files", log).out
    checked = run_beck("dump-log", tmp_path, "--verify-index-only")
    assert checked.lines == [f"Dumping {index}", f"Dumping {time_index}"]


def test_json_keeps_null_and_binary_contents(tmp_path):
    files = write_segment(tmp_path, FIRST + SECOND, OFFSETS, TIMES)
    dump = run_beck("dump-log", *files, "--print-data-log", "--json")
    objects = [json.loads(line) for line in dump.lines]
    assert [each["type"] for each in objects] == [
        *["batch", "record", "record", "batch", "record"],
        *["offset_entry", "time_entry", "time_entry"],
    ]
    records = [(each["key"], each["value"]) for each in objects if each["type"] == "record"]
    assert records == [("a", "one"), (None, {"base64": "/w=="}), ("b", None)]


@pytest.mark.parametrize(
    ("segment", "fault"),
    [
        ((FIRST + SECOND[:-1],), f"bytes from {len(FIRST)} on are no whole batch"),
        ((FIRST + bytes(100),), f"the 100 bytes from {len(FIRST)} on"),
        ((FIRST.replace(b"one", b"One"),), "the batch at 0 does not match its CRC"),
        ((FIRST + SECOND, [(2, 0)]), "where a batch ends with offset 1"),
        ((FIRST + SECOND, [(2, 9999)]), "where no batch starts"),
        ((FIRST + SECOND, [(2, -4)]), "where no batch starts"),
        ((FIRST + SECOND, [], [(TIMESTAMP, 7)]), "no batch ends with it"),
        ((FIRST + SECOND, [], [(TIMESTAMP, 2)]), f"but its batch has {TIMESTAMP + 2}"),
        ((FIRST + SECOND, [], TIMES[::-1]), f"comes after timestamp {TIMESTAMP + 2}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_and_fails(tmp_path, segment, fault):
    assert fault in run_beck("dump-log", *write_segment(tmp_path, *segment), code=1).stderr


def test_the_zeros_of_an_open_index_are_no_fault(tmp_path):
    unused = [(0, 0)] * 10
    write_segment(tmp_path, FIRST + SECOND, unused, TIMES + unused)
    assert run_beck("dump-log", tmp_path, "--verify-index-only").stderr == ""
    assert run_beck("dump-log", tmp_path, "--index-sanity-check").stdout.count("passed") == 2


def test_a_gap_in_offsets_is_mentioned_but_no_fault(tmp_path):
    write_segment(tmp_path, FIRST + batch(9, [(b"k", b"v")]))
    assert "1 is followed by 9" in run_beck("dump-log", tmp_path, "--deep-iteration").stderr


def test_a_missing_file_does_not_stop_the_others(tmp_path):
    log, *_ = write_segment(tmp_path, FIRST)
    dump = run_beck("dump-log", tmp_path / "5.log", log, code=1)
    assert "5.log" in dump.stderr
    assert "baseOffset: 0 lastOffset: 1" in dump.stdout
    assert not (tmp_path / "5.log").exists()


def test_what_cannot_be_decoded_is_refused_by_name(tmp_path):
    log, *_ = write_segment(tmp_path, legacy_batch(0, 1, b"old"))
    assert "message format 1" in run_beck("dump-log", log, "--deep-iteration", code=1).stderr
    assert "--offsets-decoder" in run_beck("dump-log", log, "--offsets-decoder", code=1).stderr
    assert "my.Own" in run_beck("dump-log", log, "--key-decoder-class=my.Own", code=2).stderr


def test_random_damage_to_a_checksummed_byte_is_always_found(tmp_path):
    seed = random.randrange(2**32)
    print(f"seed {seed}")
    choose = random.Random(seed).randrange
    for number in range(200):
        damaged = bytearray(FIRST)
        damaged[choose(17, len(damaged))] ^= choose(1, 256)
        write_segment(tmp_path, damaged, base_offset=number)
    dump = run_beck("dump-log", tmp_path, "--print-data-log", code=1)
    assert dump.stderr.count("does not match its CRC") == 200
