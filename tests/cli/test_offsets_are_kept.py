"""No offset is given out twice, and deleted records stay deleted, whatever becomes of the files."""

import shutil

import pytest

from support.directories import batches_in, cut, logs_of, offsets_in, repaired, verify
from support.stopped_broker import FOR_EVER, served
from support.waiting import wait_until

CHECKPOINTS = ["recovery-point-offset-checkpoint", "replication-offset-checkpoint"]
STARTS = "log-start-offset-checkpoint"


def lines(first, count):
    return "".join(f"{number}\n" for number in range(first, first + count))


def read_by_group(node):
    return node.beck("consume", "orders", "-g", "billing", "--from-beginning", "-e").stdout


@pytest.fixture
def node(start_beck):
    """The group `billing` has read all 1,000 records of `orders`, in batches of 100."""
    settings = {
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "replica.high.watermark.checkpoint.interval.ms": 50,
    }
    broker = start_beck(settings)
    broker.beck("topics", "create", "orders", FOR_EVER)
    for first in range(0, 1000, 100):
        broker.beck("produce", "orders", stdin=lines(first, 100))
    assert read_by_group(broker) == lines(0, 1000)
    return broker


def cut_to_700(node):
    (log,) = logs_of(node.data_dir / "orders-0")
    cut(log, next(batch.position for batch in batches_in(log) if batch.first == 700))


def lose_folder(node):
    shutil.rmtree(node.data_dir / "orders-0")


def forget_checkpoints(node):
    for name in CHECKPOINTS:
        (node.data_dir / name).unlink()


def kill_once_checkpointed(node):
    path = node.data_dir / CHECKPOINTS[1]
    wait_until(lambda: path.exists() and "orders 0 1000\n" in path.read_text(), timeout=10)
    node.kill()


@pytest.mark.parametrize(("lose", "left"), [(cut_to_700, 700), (lose_folder, 0)])
@pytest.mark.parametrize("end", [lambda node: node.stop(), kill_once_checkpointed])
def test_a_group_misses_no_new_record_after_old_ones_are_lost(node, end, lose, left):
    end(node)
    lose(node)
    node.start()
    assert f"has lost the offsets {left} to 999" in node.process.stderr
    assert served(node) == list(range(left))
    node.beck("produce", "orders", stdin=lines(1000, 400))
    assert read_by_group(node) == lines(1000, 400)
    assert served(node) == [*range(left), *range(1000, 1400)]
    node.stop()
    assert verify(node.data_dir).findings == []
    assert "lost" not in node.start().process.stderr


def test_a_producer_snapshot_shows_the_end_when_no_checkpoint_does(node):
    node.stop()
    cut_to_700(node)
    forget_checkpoints(node)
    assert node.start().beck("get-offsets", "orders").lines == ["orders:0:1000"]


def test_verify_names_a_group_that_is_beyond_the_end(node):
    node.stop()
    cut_to_700(node)
    problem = "group 'billing' is at offset 1000, and the log ends at 700"
    assert problem in [finding["problem"] for finding in verify(node.data_dir, code=1).findings]
    repaired(node.data_dir)


def test_verify_says_what_to_do_when_only_a_group_knows_of_later_offsets(node):
    node.stop()
    for name in [*CHECKPOINTS, ".kafka_cleanshutdown"]:
        (node.data_dir / name).unlink()
    cut_to_700(node)
    for path in (node.data_dir / "orders-0").iterdir():
        if path.suffix in (".snapshot", ".index", ".timeindex"):
            path.unlink()
    node.start()
    (finding,) = verify(node.data_dir, code=1).findings
    assert "group 'billing' is at offset 1000" in finding["problem"]
    command = finding["remedy"].split("'")[1].replace("GROUP", "billing").split()
    node.beck(*command[1:])
    assert verify(node.data_dir).findings == []


def test_a_topic_that_is_made_again_begins_at_0(node):
    node.beck("topics", "delete", "orders")
    node.beck("topics", "create", "orders")
    node.kill()
    shutil.rmtree(node.data_dir / "orders-0")
    assert node.start().beck("get-offsets", "orders").lines == ["orders:0:0"]


def lose_starts(one, _):
    (one / STARTS).unlink()


def empty_starts(one, _):
    (one / STARTS).write_text("")


def damage_starts(one, _):
    (one / STARTS).write_text("0\n1\norders 0 x\n")


def lose_all_checkpoints(one, _):
    for path in one.glob("*-checkpoint"):
        path.unlink()


def move_folder(one, two):
    (one / "orders-0").rename(two / "orders-0")


# 100 is where the second run's leader epoch begins, and the others are inside a batch.
@pytest.mark.parametrize("start", [50, 100, 150])
@pytest.mark.parametrize(
    "mishap", [lose_starts, empty_starts, damage_starts, lose_all_checkpoints, move_folder]
)
def test_deleted_records_do_not_come_back(start_beck, tmp_path, mishap, start):
    folders = [tmp_path / "one", tmp_path / "two"]
    node = start_beck(data_dir=",".join(map(str, folders)))
    node.beck("topics", "create", "orders", FOR_EVER)
    node.beck("produce", "orders", stdin=lines(0, 100))
    node.stop()
    node.start().beck("produce", "orders", stdin=lines(100, 100))
    node.beck("delete-records", "orders", "--before-offset", start)
    node.kill() if start == 50 else node.stop()
    mishap(*sorted(folders, key=lambda folder: not (folder / "orders-0").exists()))
    assert offsets_in(node.data_dir, "orders") == list(range(start, 200))
    assert served(node.start()) == list(range(start, 200))


def test_epochs_that_kafka_began_anew_hide_no_record(node):
    node.stop()
    node.start().beck("produce", "orders", stdin=lines(1000, 1))
    node.stop()
    epochs = node.data_dir / "orders-0" / "leader-epoch-checkpoint"
    epochs.write_text(f"0\n1\n{epochs.read_text().splitlines()[-1]}\n")
    lose_all_checkpoints(node.data_dir, None)
    assert served(node.start()) == list(range(1001))


@pytest.mark.parametrize("more", [0, 10], ids=["between batches", "in a batch"])
def test_a_metadata_log_that_has_lost_its_end_stops_the_start(node, more):
    node.beck("configs", "alter", "orders", "--add-config", "retention.bytes=12345678")
    node.stop()
    log = logs_of(node.data_dir / "__cluster_metadata-0")[-1]
    cut(log, more + next(each.position for each in batches_in(log) if b"12345678" in each.data))
    for _ in range(2):
        with pytest.raises(AssertionError, match=r"now ends at \d+; run 'beck repair"):
            node.start()
    repaired(node.data_dir, "--accept-loss")
    assert served(node.start()) == list(range(1000))


@pytest.mark.parametrize("topic", ["orders", "unused"])
def test_epochs_that_a_power_cut_has_torn_are_rebuilt(node, topic):
    node.beck("topics", "create", "unused")
    node.stop()
    node.start().beck("produce", "orders", stdin=lines(1000, 1))
    node.kill()
    epochs = node.data_dir / f"{topic}-0" / "leader-epoch-checkpoint"
    epochs.write_bytes(epochs.read_bytes()[:-2])
    node.start().stop()
    assert verify(node.data_dir).findings == []
