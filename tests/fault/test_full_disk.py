"""A broker on a small file system that fills up."""

import contextlib
import errno

import pytest

from support.broker import BeckBroker
from support.command import run
from support.ledger import Ledger
from support.waiting import wait_until

SEGMENTS = {"internal.segment.bytes": "300000"}


@pytest.fixture
def disk(tmp_path):
    run("mount", "-t", "tmpfs", "-o", "size=12m", "small", tmp_path)
    yield tmp_path
    run("umount", "--lazy", tmp_path)


@pytest.fixture
def broker(disk):
    with BeckBroker(disk / "data", {"log.retention.check.interval.ms": 50}) as node:
        yield node


def fill(path):
    with open(path, "ab", buffering=0) as file, pytest.raises(OSError) as raised:
        while True:
            file.write(bytes(4096))
    assert raised.value.errno == errno.ENOSPC


def send_until_full(ledger, count):
    ledger.send(count)
    process = ledger.broker.process
    process.wait_until(lambda: ledger.poll() and "no space left" in process.stderr, "a full disk")


def test_writes_wait_reads_go_on_and_restarts_succeed(disk, broker):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(7 << 20))
    ledger = Ledger(broker, 2, SEGMENTS, value_bytes=1000, batch_num_messages=20)
    send_until_full(ledger, 8000)
    fill(ballast)

    for end in (broker.kill, broker.stop):
        end()
        fill(ballast)
        broker.start()
        assert ledger.poll() > 0
        acknowledged = ledger.acknowledged
        assert len(ledger.stored()) >= acknowledged > 2000

    ballast.unlink()
    ledger.settle()
    assert ledger.stored() == list(range(8000))


def test_retention_can_be_lowered_and_frees_the_disk(disk, broker):
    ledger = Ledger(broker, 1, SEGMENTS, value_bytes=1000, batch_num_messages=20)
    send_until_full(ledger, 20_000)
    fill(disk / "ballast")
    limit = "retention.bytes=2000000"
    broker.beck("configs", "alter", "--topic", ledger.topic, "--add-config", limit)
    ledger.settle()
    wait_until(lambda: len(list(broker.data_dir.glob(f"{ledger.topic}-0/*.log"))) < 10)
    numbers = ledger.stored()
    assert numbers == list(range(numbers[0], 20_000))


def test_deleting_records_succeeds_though_it_frees_nothing(disk, broker):
    broker.beck("produce", "small", stdin="a\nb\n")
    fill(disk / "ballast")
    broker.beck("delete-records", "small", "--before-offset", 1)
    (disk / "ballast").unlink()
    starts = broker.data_dir / "log-start-offset-checkpoint"
    wait_until(lambda: starts.exists() and "small 0 1" in starts.read_text())


def test_a_topic_can_be_deleted_and_one_made_meanwhile_then_works(disk, broker):
    broker.beck("produce", "big", stdin=("x" * 1000 + "\n") * 3000)
    fill(disk / "ballast")
    broker.beck("topics", "create", "late")
    assert "late-0 is offline" in broker.process.stderr
    broker.beck("topics", "delete", "big")
    broker.beck("produce", "late", stdin="works\n")
    assert broker.beck("consume", "late", "-e").lines == ["works"]


def test_it_starts_even_when_the_metadata_log_has_no_room(disk, broker):
    broker.beck("topics", "create", "t", "--partitions", 300)
    broker.beck("produce", "t", "-p", 0, stdin="kept\n")
    broker.stop()
    # As Kafka leaves it: with no space set aside.
    (log,) = broker.data_dir.glob("__cluster_metadata-0/*.log")
    log.write_bytes(log.read_bytes())
    fill(disk / "ballast")

    for end in (broker.stop, broker.kill, contextlib.nullcontext):
        broker.start()
        assert broker.beck("consume", "t", "-e").lines == ["kept"]
        end()
    brief = ["-X", "default.api.timeout.ms=1000"]
    assert "no space left" in broker.beck("topics", "create", "u", *brief, code=1).stderr
    (disk / "ballast").unlink()
    broker.beck("produce", "t", "-p", 0, stdin="later\n")
    broker.kill()
    broker.start()
    assert broker.beck("consume", "t", "-e").lines == ["kept", "later"]


def test_a_topic_that_is_made_again_is_not_said_to_have_lost_records(disk, broker):
    broker.beck("produce", "t", stdin="record\n")
    broker.stop()
    broker.start()
    # These hold the room that the deletion would free.
    for number, path in enumerate((broker.data_dir / "t-0").iterdir()):
        (disk / f"link-{number}").hardlink_to(path)
    fill(disk / "ballast")
    broker.beck("topics", "delete", "t")
    broker.beck("topics", "create", "t")
    broker.process.wait_until(lambda: "t-0 is offline" in broker.process.stderr, "a full disk")
    (disk / "ballast").unlink()
    broker.beck("produce", "t", stdin="new\n")
    assert broker.beck("consume", "t", "-e", "-f", r"%o %s\n").lines == ["0 new"]
    assert "missing" not in broker.process.stderr
