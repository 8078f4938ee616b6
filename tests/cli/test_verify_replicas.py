"""`beck verify` on the directories of several nodes. The replicas are written by hand."""

import json
import struct

import pytest

from support.command import run_beck
from support.directories import batches_in, flip, logs_of, verify
from support.replicated import set_row
from support.segments import batch, crc32c, write_segment


def records(first, count=1, epoch=0, value=b"v"):
    made = bytearray(batch(first, [(b"k%d" % (first + i), value) for i in range(count)]))
    made[12:16] = struct.pack(">i", epoch)
    return bytes(made)


def thinned(first, count, kept, value=b"v"):
    """What compaction leaves of records(first, count) if it keeps the first `kept`."""
    made = bytearray(records(first, kept, value=value))
    made[23:27] = struct.pack(">i", count - 1)
    made[17:21] = struct.pack(">I", crc32c(made[21:]))
    return bytes(made)


def run_of(first, end, **options):
    return [records(offset, **options) for offset in range(first, end)]


@pytest.fixture
def node(tmp_path):
    """Writes a node's directory with orders-0, from a list of batches for each segment."""

    def write(node_id, *segments, committed, topic_id="JEXY6aqzQY-32P5TStzaFg", cluster="c"):
        home = tmp_path / str(node_id)
        (folder := home / "orders-0").mkdir(parents=True)
        (home / "meta.properties").write_text(f"version=1\ncluster.id={cluster}\nnode.id={node_id}")
        (folder / "partition.metadata").write_text(f"version: 0\ntopic_id: {topic_id}")
        epochs = {}
        for batches in segments:
            base = struct.unpack_from(">q", batches[0])[0]
            log, *indexes = write_segment(folder, b"".join(batches), base_offset=base)
            last = batches_in(log)[-1]
            indexes[1].write_bytes(struct.pack(">qi", last.timestamp, last.last - base))
            for each in batches_in(log):
                epochs.setdefault(each.epoch, each.first)
        rows = [0, len(epochs), *(f"{epoch} {first}" for epoch, first in epochs.items())]
        (folder / "leader-epoch-checkpoint").write_text("".join(f"{row}\n" for row in rows))
        set_row(home / "replication-offset-checkpoint", 0, committed)
        return home

    return write


def alike(*homes):
    """How many pairs of batches were compared, there being no finding."""
    return json.loads(run_beck("verify", *homes, "--json").lines[-1])["compared_batches"]


def test_segments_starts_and_lag_may_differ(node):
    whole = node(1, run_of(0, 10), committed=10)
    trimmed = node(2, run_of(3, 5), run_of(5, 10), committed=10)
    lagging = node(3, run_of(0, 2), run_of(2, 6), committed=4)
    assert alike(whole, trimmed, lagging) == 7 + 6 + 3
    assert (
        "replicas of 1 partition on 3 nodes" in run_beck("verify", whole, trimmed, lagging).stdout
    )


@pytest.mark.parametrize(
    "changed",
    [[records(4, value=b"w"), records(5)], run_of(4, 6, epoch=1), [records(4, count=2)]],
    ids=["value", "epoch", "batching"],
)
def test_the_first_committed_difference_is_found(node, changed):
    ours = node(1, run_of(0, 6), committed=6)
    theirs = node(2, run_of(0, 4), changed, committed=6)
    [finding] = verify(theirs, ours, code=1).findings
    [log] = logs_of(ours / "orders-0")
    assert (finding["file"], finding["position"]) == (str(log), batches_in(log)[4].position)
    assert (finding["topic"], finding["first_offset"], finding["repairable"]) == (
        "orders",
        4,
        False,
    )
    assert str(logs_of(theirs / "orders-0")[1]) in finding["problem"]


def test_an_uncommitted_tail_is_one_from_another_epoch(node):
    leader = node(1, run_of(0, 4) + run_of(4, 8, epoch=1), committed=8)
    deposed = node(2, run_of(0, 6), committed=4)
    assert alike(leader, deposed) == 4
    # One leader never writes an offset twice, committed or not.
    wrong = node(3, run_of(0, 5) + run_of(5, 6, value=b"w"), committed=4)
    assert verify(deposed, wrong, code=1).findings[0]["first_offset"] == 5


def test_deleted_records_are_not_compared(node):
    ours = node(1, run_of(0, 6), committed=6)
    theirs = node(2, run_of(0, 2, value=b"w") + run_of(2, 6), committed=6)
    set_row(theirs / "log-start-offset-checkpoint", 0, 2)
    assert alike(ours, theirs) == 4


def test_what_compaction_has_left_in_both_must_agree(node):
    whole = node(1, [records(0, 3), records(3), records(4, 2), records(6)], committed=7)
    cleaned = node(2, [thinned(0, 3, kept=1), records(4, 2), records(6)], committed=7)
    assert alike(whole, cleaned) == 3
    wrong = node(3, [thinned(0, 3, kept=1, value=b"w"), records(6)], committed=7)
    assert "other contents" in verify(whole, wrong, code=1).findings[0]["problem"]


def test_damage_is_no_divergence(node):
    ours, theirs = (node(each, run_of(0, 6), committed=6) for each in (1, 2))
    [log] = logs_of(theirs / "orders-0")
    flip(log, batches_in(log)[3].end - 1)
    assert verify(ours, theirs, code=1).files == [log]


def test_only_one_topic_of_one_cluster_is_compared(node):
    ours = node(1, run_of(0, 2), committed=2)
    remade = node(2, run_of(0, 2, value=b"w"), committed=2, topic_id="MvDxzVmcRsaTz33bUuRU6A")
    assert alike(ours, remade) == 0
    foreign = node(3, run_of(0, 2), committed=2, cluster="d")
    assert "different clusters" in run_beck("verify", ours, foreign, code=1).stderr
    assert "directories of one broker" in run_beck("repair", ours, remade, code=1).stderr
