"""A broker with several log.dirs."""

import shutil

import pytest

from support.command import run_beck


@pytest.fixture
def folders(tmp_path):
    return tmp_path / "a", tmp_path / "b"


@pytest.fixture
def spread(start_beck, folders):
    """A stopped broker whose topic has one record in each of four partitions."""
    broker = start_beck(data_dir=",".join(map(str, folders)), arguments=["--topic", "t:4"])
    for partition in range(4):
        broker.beck("produce", "t", "-p", partition, stdin=f"{partition}\n")
    broker.stop()
    return broker


def partitions_in(folder):
    return sorted(path.name for path in folder.glob("t-?"))


def refusal(*folders):
    paths = ",".join(map(str, folders))
    return run_beck("serve", "--listen", "127.0.0.1:0", "--data-dir", paths, code=1).stderr


def test_partitions_are_spread_and_may_be_moved_by_hand(spread, folders):
    a, b = folders
    assert (partitions_in(a), partitions_in(b)) == (["t-0", "t-2"], ["t-1", "t-3"])
    assert all((folder / ".kafka_cleanshutdown").exists() for folder in folders)
    for name in partitions_in(b):
        shutil.move(b / name, a)
    spread.start()
    assert sorted(spread.beck("consume", "t", "-e").lines) == ["0", "1", "2", "3"]
    spread.beck("topics", "create", "new", "--partitions", 4)
    assert len(list(b.glob("new-?"))) == 4


def test_a_moved_partition_keeps_its_start_and_its_epochs(spread, folders):
    a, b = folders
    spread.start()
    spread.beck("produce", "t", "-p", 1, stdin="later\n")
    spread.beck("delete-records", "t", "-p", 1, "--before-offset", 1)
    spread.stop()
    shutil.move(b / "t-1", a)
    spread.start()
    assert spread.beck("consume", "t", "-p", 1, "-e").lines == ["later"]
    spread.stop()
    run_beck("verify", a, b)


def test_a_missing_disk_does_not_become_empty_partitions(spread, folders):
    a, b = folders
    away = b.rename(b.with_name("away"))
    spread.start()
    assert "t-1 is offline: its data directory" in spread.process.stderr
    assert spread.beck("consume", "t", "-p", 0, "-e").lines == ["0"]
    assert f"{b} is empty, and becomes a new data directory" in spread.process.stderr
    spread.beck("topics", "create", "new", "--partitions", 2)
    spread.stop()
    assert list(b.glob("*-?")) == []
    plan = run_beck("repair", a, b, "--execute", code=1).stdout
    assert "mount that disk" in plan and partitions_in(a) + partitions_in(b) == ["t-0", "t-2"]
    shutil.rmtree(b)
    away.rename(b)
    spread.start()
    assert sorted(spread.beck("consume", "t", "-e").lines) == ["0", "1", "2", "3"]


def test_a_lost_partition_begins_again_once_its_folder_is_made(spread, folders):
    a, b = folders
    shutil.rmtree(b)
    (a / "t-1").mkdir()
    spread.start()
    spread.beck("produce", "t", "-p", 1, stdin="again\n")
    assert spread.beck("consume", "t", "-p", 1, "-e").lines == ["again"]


def test_directories_that_do_not_belong_together_are_refused(spread, folders, start_beck, tmp_path):
    a, b = folders
    assert f"the metadata log is in {a}" in refusal(b, a)
    assert "which should hold its metadata log" in refusal(tmp_path / "new", b)
    start_beck(data_dir=tmp_path / "other").stop()
    assert "different clusters" in refusal(a, tmp_path / "other")
    assert "name the one above it" in refusal(a / "t-0")
    assert not (a / "t-0/meta.properties").exists()
    shutil.copytree(b / "t-1", a / "t-1")
    assert f"t-1 is in both {a} and {b}" in refusal(a, b)


def test_the_metadata_log_may_have_a_directory_of_its_own(start_beck, tmp_path):
    broker = start_beck({"metadata.log.dir": tmp_path / "meta"})
    broker.beck("produce", "t", stdin="kept\n")
    broker.stop()
    broker.start()
    assert broker.beck("consume", "t", "-e").lines == ["kept"]
    assert [path.name for path in (tmp_path / "meta").glob("*-0")] == ["__cluster_metadata-0"]
    assert [path.name for path in broker.data_dir.glob("*-0")] == ["t-0"]
