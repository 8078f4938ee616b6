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
    flag = "--remote-log-metadata-decoder"
    assert flag in run_beck("dump-log", log, flag, code=1).stderr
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


def test_records_from_before_kafka_0_11_are_shown(tmp_path):
    write_segment(tmp_path, legacy_batch(0, 0, b"oldest") + legacy_batch(1, 1, b"old"))
    dump = run_beck("dump-log", tmp_path, "--print-data-log", "--json")
    objects = [json.loads(line) for line in dump.lines]
    assert [each["value"] for each in objects if each["type"] == "record"] == ["oldest", "old"]


def test_a_range_of_offsets_crosses_segments_and_splits_batches(tmp_path):
    for base in 0, 10, 20, 30:
        log = batch(base, [(b"k", b"v")] * 5) + batch(base + 5, [(b"k", b"v")] * 5)
        write_segment(tmp_path, log, base_offset=base)
    flags = ["--from-offset", 17, "--to-offset", 21, "--deep-iteration", "--json"]
    objects = [json.loads(line) for line in run_beck("dump-log", tmp_path, *flags).lines]
    assert [each["offset"] for each in objects if each["type"] == "record"] == [17, 18, 19, 20, 21]
    assert sum(each["type"] == "batch" for each in objects) == 2
    assert (
        "is after"
        in run_beck("dump-log", tmp_path, "--from-offset=2", "--to-offset=1", code=2).stderr
    )


def test_a_summary_has_totals_codecs_times_and_producers(start_beck):
    broker = start_beck()
    for codec, timestamp in ("none", TIMESTAMP), ("zstd", TIMESTAMP + 90_000):
        lines = (json.dumps({"value": "x" * 100, "timestamp": timestamp}) + "\n") * 50
        broker.beck("produce", "t", "--json", "--allow-expired", "-z", codec, stdin=lines)
    folder = broker.data_dir / "t-0"
    summary = json.loads(run_beck("dump-log", folder, "--summary", "--json").stdout)
    assert (summary["records"], summary["first_offset"], summary["last_offset"]) == (100, 0, 99)
    assert summary["bytes"] == next(folder.glob("*.log")).stat().st_size
    assert (summary["min_timestamp"], summary["max_timestamp"]) == (TIMESTAMP, TIMESTAMP + 90_000)
    assert summary["codecs"]["none"]["ratio"] == 1
    assert summary["codecs"]["zstd"]["ratio"] > 5
    assert [producer["records"] for producer in summary["producers"]] == [50, 50]
    assert (
        "2025-10-09T08:53:20.000Z to 2025-10-09T08:54:50.000Z (1m 30s)"
        in run_beck("dump-log", folder, "--summary").stdout
    )


def test_the_decoders_give_json_and_name_what_they_cannot_read(data):
    def values(folder, decoder, code=0):
        dump = run_beck("dump-log", data / folder, decoder, "--json", code=code)
        objects = [json.loads(line) for line in dump.lines]
        return [each.get("value") for each in objects if each["type"] == "record"], dump.stderr

    records, _ = values("__cluster_metadata-0", "--cluster-metadata-decoder")
    assert {"orders"} <= {each["data"].get("name") for each in records if each and "data" in each}
    commits = [
        value for n in (0, 1) for value in values(f"__consumer_offsets-{n}", "--offsets-decoder")[0]
    ]
    assert [value["data"]["offset"] for value in commits] == [25, 25]
    assert "offset 0: " in values("orders-0", "--cluster-metadata-decoder", code=1)[1]
