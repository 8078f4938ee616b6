"""Retention, compaction and metadata snapshots in a running broker."""

import json
import resource
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.waiting import wait_until

QUICK = {"log.retention.check.interval.ms": 20, "log.cleaner.backoff.ms": 20}
ONE_A_BATCH = ["-X", "batch.size=1"]


def create(broker, topic, *settings):
    flags = [f"--config={setting}" for setting in ("internal.segment.bytes=1000", *settings)]
    broker.beck("topics", "create", topic, *flags)


def write(broker, topic, records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    broker.beck("produce", topic, "--json", "--allow-expired", *ONE_A_BATCH, stdin=lines)


def read(broker, topic):
    records = map(json.loads, broker.beck("consume", topic, "-e", "--json").lines)
    return [(record["offset"], record["key"], record["value"]) for record in records]


def start_of(broker, topic):
    return int(broker.beck("get-offsets", topic, "--time", "earliest").stdout.split(":")[-1])


def segments(broker, partition):
    return sorted((broker.data_dir / partition).glob("*.log"))


def test_old_segments_go_and_offsets_go_on_from_the_end(start_beck):
    broker = start_beck(QUICK)
    create(broker, "t", "retention.ms=3600000")
    write(broker, "t", [{"value": "old", "timestamp": 1000}] * 50)
    wait_until(lambda: [path.name for path in segments(broker, "t-0")] == [f"{50:020}.log"])
    broker.kill()
    broker.start()
    write(broker, "t", [{"value": "new"}])
    assert read(broker, "t") == [(50, None, "new")]


def test_a_lowered_limit_keeps_as_many_bytes(start_beck):
    broker = start_beck(QUICK)
    create(broker, "t")
    write(broker, "t", [{"value": f"{i:032}"} for i in range(100)])  # 100 bytes a batch
    broker.beck("configs", "alter", "--topic", "t", "--add-config", "retention.bytes=2500")
    wait_until(lambda: len(segments(broker, "t-0")) == 3)
    assert read(broker, "t") == [(i, None, f"{i:032}") for i in range(70, 100)]


def test_a_segment_rolls_by_the_age_of_its_records(start_beck):
    broker = start_beck()
    create(broker, "t", "segment.ms=60000")
    now = int(time.time() * 1000)
    write(broker, "t", [{"value": "v", "timestamp": now + ms} for ms in (0, 60_000, 60_001)])
    assert [int(path.stem) for path in segments(broker, "t-0")] == [0, 2]


@pytest.mark.parametrize("policy", ["compact", "compact,delete"])
def test_a_changed_policy_compacts_and_that_is_remembered(start_beck, policy):
    broker = start_beck(QUICK)
    create(broker, "t", "min.cleanable.dirty.ratio=0")
    write(broker, "t", [{"key": f"k{i % 3}", "value": f"{i:030}"} for i in range(101)])
    broker.beck("configs", "alter", "--topic", "t", "--add-config", f"cleanup.policy=[{policy}]")
    checkpoint = broker.data_dir / "cleaner-offset-checkpoint"
    wait_until(lambda: checkpoint.exists() and "t 0 100" in checkpoint.read_text())
    broker.kill()
    broker.start()
    assert read(broker, "t") == [(i, f"k{i % 3}", f"{i:030}") for i in range(97, 101)]
    assert start_of(broker, "t") == 0


def test_committed_offsets_are_compacted(start_beck):
    broker = start_beck(QUICK | {"offsets.topic.num.partitions": 1})
    create(broker, "t")
    write(broker, "t", [{"value": "v"}] * 30)
    broker.beck("consume", "t", "-g", "g", "--from-beginning", "-n", 1)
    small = "internal.segment.bytes=1000,min.cleanable.dirty.ratio=0"
    broker.beck("configs", "alter", "--topic", "__consumer_offsets", "--add-config", small)
    for offset in range(30):
        reset = ["--reset-offsets", "--topic", "t", "--to-offset", offset, "--execute"]
        broker.beck("consumer-groups", "--group", "g", *reset)
    wait_until(lambda: len(read(broker, "__consumer_offsets")) < 15)
    broker.kill()
    broker.start()
    assert broker.beck("consume", "t", "-g", "g", "-e", "-f", "%o\n").lines == ["29"]


def test_the_metadata_log_does_not_grow_with_history(start_beck):
    broker = start_beck({"metadata.log.max.record.bytes.between.snapshots": 1000})
    create(broker, "kept", "retention.bytes=12345")
    broker.beck("configs", "alter", "--broker-defaults", "--add-config", "log.roll.ms=77777")
    for _ in range(30):
        broker.beck("topics", "create", "brief", "--partitions", 5)
        broker.beck("topics", "delete", "brief")

    def described():
        settings = broker.beck("configs", "describe", "--broker-defaults").stdout
        return broker.beck("topics", "describe").stdout + settings

    before = described()
    broker.stop()
    logs = segments(broker, "__cluster_metadata-0")
    assert sum(path.stat().st_size for path in logs) < 5000
    assert int(logs[0].stem) > 150
    broker.start()
    assert described() == before


def test_damaged_checkpoints_are_rebuilt(start_beck):
    broker = start_beck(QUICK)
    create(broker, "t")
    write(broker, "t", [{"value": "v"}] * 30)
    broker.stop()
    paths = [
        broker.data_dir / f"{name}-offset-checkpoint" for name in ("cleaner", "recovery-point")
    ]
    for path in paths:
        path.write_text("damage")
    broker.start()
    assert [path.read_text() for path in paths] == ["0\n0\n", "0\n1\nt 0 30\n"]
    assert len(read(broker, "t")) == 30


def test_a_start_offset_that_no_clean_stop_can_have_written_deletes_nothing(start_beck):
    broker = start_beck(QUICK)
    create(broker, "t")
    write(broker, "t", [{"value": "v"}] * 30)
    broker.stop()
    path = broker.data_dir / "log-start-offset-checkpoint"
    path.write_text("0\n1\nt 0 90\n")
    broker.start()
    assert "is wrong to start it at 90" in broker.process.stderr
    assert len(read(broker, "t")) == 30
    assert path.read_text() == "0\n0\n"


def test_a_log_whose_deleted_records_were_never_synced_goes_on_after_them(start_beck):
    broker = start_beck()
    broker.beck("produce", "t", stdin="a\nb\nc\n")
    broker.beck("delete-records", "t", "--before-offset", 2)
    broker.kill()
    segments(broker, "t-0")[0].write_bytes(b"")
    broker.start()
    assert "all before 2 is deleted" in broker.process.stderr
    write(broker, "t", [{"value": "new"}])
    assert read(broker, "t") == [(3, None, "new")]


def test_synced_records_that_are_missing_from_the_end_are_announced(start_beck):
    broker = start_beck()
    create(broker, "t")
    write(broker, "t", [{"value": f"{i:032}"} for i in range(30)])
    broker.stop()
    segments(broker, "t-0")[-1].unlink()
    broker.start()
    assert "t-0 has lost the offsets 20 to 29" in broker.process.stderr


@pytest.mark.footprint
def test_running_out_of_file_descriptors_is_survived(start_beck):
    broker = start_beck(QUICK)
    create(broker, "t")
    write(broker, "t", [{"value": "before"}])
    pid = broker.process.pid
    limit = len(list(Path(f"/proc/{pid}/fd").iterdir())) + 10
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
    with ExitStack() as connections:
        for _ in range(40):
            connections.enter_context(socket.create_connection(("127.0.0.1", broker.port)))
        broker.process.wait_until(lambda: "too many open files" in broker.process.stderr)
    # Far more files than it may have open.
    broker.beck("topics", "create", "wide", "--partitions", 40)
    broker.beck("produce", "wide", "-K:", stdin="".join(f"{i}:v\n" for i in range(400)))
    write(broker, "t", [{"value": f"{i:032}"} for i in range(200)])
    assert len(read(broker, "wide")) == 400
    assert [offset for offset, _, _ in read(broker, "t")] == list(range(201))
