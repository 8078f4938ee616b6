"""What `beck verify` finds, and what `beck repair` makes of it."""

import os
import shutil
import struct
import subprocess
import sys

import pytest

from support.command import BECK, run, run_beck
from support.directories import (
    batches_in,
    contents_of,
    cut,
    flip,
    logs_of,
    offsets_in,
    overwrite,
    repair,
    repaired,
    verify,
)
from support.pipelines import Screen
from support.replicated import set_row
from support.segments import CONTROL, TRANSACTIONAL, batch, legacy_batch
from support.stopped_broker import COUNT, fill, served


def replace_log(data, contents):
    """Makes these batches all of orders-0, with the files that go with them and no group."""
    for path in [*(data / "orders-0").glob("0*"), *data.glob("__consumer_offsets-*/0*")]:
        path.unlink()
    for path in data.glob("*-offset-checkpoint"):
        path.unlink()
    log = data / "orders-0" / f"{0:020}.log"
    log.write_bytes(contents)
    for epochs in data.glob("__consumer_offsets-*/leader-epoch-checkpoint"):
        epochs.unlink()
    assert repaired(data).lost == []
    return log


def test_a_sound_directory_has_no_findings_stopped_running_or_killed(data, start_beck):
    assert run_beck("verify", data).stdout.startswith("No findings in 5 partitions, ")
    broker = start_beck()
    fill(broker, "orders")
    assert verify(data).findings == []
    assert "is in use" in run_beck("repair", data, "--execute", code=1).stderr
    broker.kill()
    assert verify(data).findings == []


def test_a_finding_has_its_file_byte_offsets_and_remedy_and_a_plan_changes_nothing(data):
    log = logs_of(data / "orders-0")[0]
    damaged = batches_in(log)[3]
    flip(log, damaged.end - 1)
    before = contents_of(data)
    finding = [
        f"{log}, byte {damaged.position}: a batch does not match its CRC",
        "  lost:     offset 3",
        "  repair:   drop the damaged bytes, and keep the batches after them at their offsets",
    ]
    checked, planned = run_beck("verify", data, code=1), run_beck("repair", data)
    assert checked.lines[:3] == planned.lines[:3] == finding
    assert f"'beck repair {data} --execute'" in checked.stderr
    assert "add --execute" in planned.stderr
    assert contents_of(data) == before


def test_batches_beyond_damage_keep_their_offsets_and_the_original_is_saved(data, start_beck):
    log = logs_of(data / "orders-0")[1]
    batches = batches_in(log)
    overwrite(log, batches[2].position + 30, bytes(batches[4].position - batches[2].position))
    original = log.read_bytes()
    report = repaired(data)
    assert report.lost == [(batches[2].first, batches[4].first)]
    assert original in [path.read_bytes() for path in report.saved]
    assert {(path.parent, path.suffix) for path in report.saved} == {(data, ".beck-saved")}
    assert served(start_beck()) == [
        each for each in range(COUNT) if not batches[2].first <= each <= batches[4].first
    ]


@pytest.mark.parametrize("position", range(17), ids=lambda position: f"byte {position}")
@pytest.mark.parametrize("place", [(0, 0), (1, 4), (1, -1), (-1, -1)], ids=str)
def test_a_header_field_outside_the_crc_is_mended(data, place, position):
    log = logs_of(data / "orders-0")[place[0]]
    sound = log.read_bytes()
    flip(log, batches_in(log)[place[1]].position + position, 2)
    report = repaired(data)
    assert (report.files, report.lost) == ([log], [])
    assert log.read_bytes() == sound


def test_a_lost_end_is_known_exactly_and_its_offsets_are_not_used_again(data, start_beck):
    log = logs_of(data / "orders-0")[-1]
    cut(log, batches_in(log)[-2].position)
    assert repaired(data).lost == [(COUNT - 2, COUNT - 1)]
    broker = start_beck()
    broker.beck("produce", "orders", "-p", 0, stdin="new\n")
    assert served(broker) == [*range(COUNT - 2), COUNT]


def test_a_torn_tail_is_cut_but_is_no_finding_beside_a_running_broker(data, start_beck):
    broker = start_beck()
    log = logs_of(data / "orders-0")[-1]
    sound, torn = log.read_bytes(), batch(COUNT, [(b"k", b"v")])[:-3]
    log.write_bytes(sound + torn)
    assert verify(data).findings == []
    broker.kill()
    report = repaired(data)
    assert (report.lost, log.read_bytes()) == ([(COUNT, None)], sound)
    assert torn in [path.read_bytes() for path in report.saved]


@pytest.mark.parametrize("number", [0, 2, -1])
def test_a_missing_segment(data, start_beck, number):
    log = logs_of(data / "orders-0")[number]
    gone = [each.first for each in batches_in(log)]
    log.unlink()
    assert repaired(data).lost == [(gone[0], gone[-1])]
    assert served(start_beck()) == [each for each in range(COUNT) if each not in gone]


@pytest.mark.parametrize(
    "pattern", ["*.index", "*.timeindex", "leader-epoch-checkpoint", "partition.metadata"]
)
@pytest.mark.parametrize(
    "damage",
    [os.unlink, lambda path: flip(path, 2), lambda path: cut(path, 5)],
    ids=["missing", "flipped", "cut"],
)
def test_what_can_be_derived_is_rebuilt_as_it_was(data, pattern, damage):
    path = min((data / "orders-0").glob(pattern))
    sound = path.read_bytes()
    damage(path)
    report = repaired(data)
    assert (report.files, report.lost, path.read_bytes()) == ([path], [], sound)


def test_a_damaged_snapshot_is_rebuilt(data):
    path = max((data / "orders-0").glob("*.snapshot"))
    sound = path.read_bytes()
    flip(path, 20)
    assert (repaired(data).files, path.read_bytes()) == ([path], sound)


def test_a_checkpoint_beyond_its_log_is_blamed_and_costs_no_record(data):
    for name in "recovery-point", "log-start":
        path = data / f"{name}-offset-checkpoint"
        set_row(path, 0, 960)
        report = repaired(data)
        assert (report.files, report.lost) == ([path], [])
    assert "reappear" in report.consequences[0]
    assert offsets_in(data, "orders", "-p", 0) == list(range(COUNT))


def test_directories_are_compared_with_the_metadata(data, start_beck):
    (data / "orders-1").rename(data / "unknown-1")
    report = repaired(data)
    assert report.lost == [(0, COUNT - 1)]
    assert {data / "unknown-1", data / "orders-1"} <= set(report.files)
    assert len(logs_of(next(data.glob("unknown-1.*-stray")))) > 1
    assert start_beck().beck("get-offsets", "orders", "-p", 1).stdout == f"orders:1:{COUNT}\n"


def test_a_wrong_node_id_makes_no_strays(data):
    identity = data / "meta.properties"
    identity.write_text(identity.read_text().replace("node.id=1", "node.id=3"))
    report = repair(data, code=1)
    assert (report.files, report.saved) == ([identity], [])
    assert "node.id=1" in report.findings[0]["remedy"]


def marker(offset, kind):
    record = (struct.pack(">hh", 0, kind), struct.pack(">hi", 0, 0))
    return batch(offset, [record], TRANSACTIONAL | CONTROL, base_sequence=0)


def test_what_a_lost_marker_leads_to_is_said(data):
    def record(offset):
        return batch(offset, [(b"k", b"v")], TRANSACTIONAL, base_sequence=offset)

    log = replace_log(
        data, record(0) + marker(1, 0) + record(2) + marker(3, 1) + batch(4, [(b"k", b"v")])
    )
    committed = "--isolation-level=read_committed"
    assert offsets_in(data, "orders", "-p", 0, committed) == [2, 4]
    flip(log, batches_in(log)[3].end - 1)
    assert "producer 7 began at offset 2 is left open" in repaired(data).consequences[0]
    assert offsets_in(data, "orders", "-p", 0, committed) == []


def test_a_loss_in_a_compacted_topic_warns_of_deleted_records(data, start_beck):
    broker = start_beck()
    broker.beck("topics", "create", "latest", "--config=cleanup.policy=compact")
    fill(broker, "latest")
    broker.stop()
    log = logs_of(data / "latest-0")[0]
    flip(log, batches_in(log)[5].end - 1)
    assert "a key that was deleted there reappears" in repaired(data).consequences[0]


@pytest.mark.parametrize(("after", "is_certain"), [(6, True), (12, False)])
def test_an_offset_that_is_too_high_costs_no_neighbour_among_gaps(data, after, is_certain):
    """Offset 2 becomes 3. With room before the fifth batch, the true 3 could be a damaged 7."""
    sound = b"".join(batch(offset, [(b"k", b"v")]) for offset in (0, 1, 2, 3, after))
    log = replace_log(data, b"")
    set_row(data / "cleaner-offset-checkpoint", 0, 1)
    log.write_bytes(sound)
    flip(log, batches_in(log)[2].position + 7)
    report = repaired(data)
    assert (report.lost, log.read_bytes()) == ([], sound)
    assert ("other repairs" not in report.findings[0]["problem"]) == is_certain


def test_batches_from_before_kafka_0_11_are_no_damage(data):
    log = replace_log(data, b"".join(legacy_batch(n, n // 3, b"old value") for n in range(6)))
    sound = log.read_bytes()
    flip(log, len(legacy_batch(0, 0, b"old value")) + 8)
    assert repaired(data).lost == [(1, 1)]
    assert log.read_bytes().endswith(sound[2 * len(legacy_batch(0, 0, b"old value")) :])


def test_a_batch_inside_a_damaged_record_is_not_taken_for_one_of_the_log(data):
    outer = batch(0, [(b"k", batch(0, [(b"k", b"inner")]) + b"padding")])
    log = replace_log(data, outer + batch(1, [(b"k", b"next")]))
    flip(log, len(outer) - 2)
    assert repaired(data).lost == [(0, 0)]


def test_a_compaction_that_was_cut_short_is_no_fault(data):
    first, second, *_ = logs_of(data / "orders-0")
    first.with_suffix(".log.swap").write_bytes(first.read_bytes() + second.read_bytes())
    first.with_suffix(".index.swap").touch()
    last = batches_in(second)[-1]
    first.with_suffix(".timeindex.swap").write_bytes(struct.pack(">qi", last.timestamp, last.last))
    first.unlink()
    assert verify(data).findings == []
    assert offsets_in(data, "orders", "-p", 0) == list(range(COUNT))


def test_a_terminal_gets_a_progress_bar(data):
    slow = min((data / "orders-0").glob("*.index"))
    slow.unlink()
    os.mkfifo(slow)
    with Screen() as screen:
        command = [BECK, "verify", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=screen.device) as process:
            try:
                screen.read_until(b"checking [#")
            finally:
                slow.write_bytes(b"")
            assert process.communicate()[0].startswith(b"No findings")


@pytest.mark.footprint
def test_a_damaged_length_does_not_size_a_buffer(data):
    log = logs_of(data / "orders-0")[-1]
    overwrite(log, batches_in(log)[-1].position + 8, struct.pack(">i", 200 << 20))
    cut(log, 201 << 20)
    # A process of its own, whose only child is the one that is measured.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    checked = run(sys.executable, "-c", measure, BECK, "verify", data)
    assert "hold no intact batch" in checked.stdout
    assert int(checked.lines[-1]) < 100 << 10


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_its_files_to_the_directorys_owner(data):
    try:
        for path in [data, *data.rglob("*")]:
            shutil.chown(path, 12345, 12345)
    except OSError:
        pytest.skip("this user namespace has no other user")
    flip(logs_of(data / "orders-0")[0], 70)
    repaired(data)
    assert {path.stat().st_uid for path in data.rglob("*")} == {12345}


def test_the_broker_says_what_has_vanished_until_it_is_repaired(data, start_beck):
    second, third = logs_of(data / "orders-0")[1:3]
    second.unlink()
    shutil.rmtree(data / "orders-1")
    broker = start_beck()
    broker.stop()
    said = broker.process.stderr
    assert f"orders-0 lacks the offsets {int(second.stem)} to {int(third.stem) - 1}," in said
    assert f"orders-1 had records up to offset {COUNT}, and is missing" in said
    repaired(data)
    broker.start()
    assert "orders-" not in broker.process.stderr
