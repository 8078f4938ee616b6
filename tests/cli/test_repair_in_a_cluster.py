"""`beck repair` on replicas, on the metadata log, and on several directories."""

import shutil

from support.command import run_beck
from support.directories import (
    batches_in,
    contents_of,
    cut,
    flip,
    logs_of,
    repair,
    repaired,
    verify,
)
from support.replicated import replicate
from support.stopped_broker import COUNT, FOR_EVER, SMALL_SEGMENTS, fill, served

METADATA = "__cluster_metadata-0"


def test_a_replica_that_others_have_is_copied_afresh(data):
    replicate(data, 0)
    repaired(data)
    log = logs_of(data / "orders-0")[0]
    flip(log, batches_in(log)[3].end - 1)
    assert "keep the batches after them" in run_beck("repair", data, "--accept-loss").stdout
    logs = [each.read_bytes() for each in logs_of(data / "orders-0")]
    report = repaired(data)
    assert "fresh copy from the leader" in report.findings[0]["remedy"]
    assert (report.lost, logs_of(data / "orders-0")) == ([], [])
    assert set(logs) <= {path.read_bytes() for path in report.saved}
    assert not (data / ".kafka_cleanshutdown").exists()
    assert "orders 0" not in (data / "recovery-point-offset-checkpoint").read_text()


def test_a_replica_that_crashed_is_only_cut(data):
    replicate(data, 0)
    (data / ".kafka_cleanshutdown").unlink()
    log = logs_of(data / "orders-0")[-1]
    last = batches_in(log)[-1]
    cut(log, last.end - 1)
    assert "fetches the rest from the leader" in repaired(data).findings[0]["remedy"]
    assert log.stat().st_size == last.position
    assert f"orders 0 {last.first}\n" in (data / "replication-offset-checkpoint").read_text()


def test_the_last_replica_in_sync_is_salvaged(data):
    replicate(data, 0, in_sync=[1])
    log = logs_of(data / "orders-0")[0]
    flip(log, batches_in(log)[3].end - 1)
    assert repaired(data).lost == [(3, 3)]


def test_nothing_is_salvaged_across_a_hole_in_the_metadata_log(data, start_beck):
    log = logs_of(data / METADATA)[0]
    batches = batches_in(log)
    hole = next(each for each in batches if b"__consumer_offsets" in each.data)
    flip(log, hole.end - 1)
    before = contents_of(data)
    refused = repair(data, code=1)
    assert "would lose the topics __consumer_offsets" in refused.findings[0]["remedy"]
    assert "every group loses its offsets" in run_beck("repair", data, "--accept-loss").stdout
    assert contents_of(data) == before
    assert repaired(data, "--accept-loss").lost == [(hole.first, batches[-1].last)]
    assert log.stat().st_size == hole.position
    assert served(start_beck()) == list(range(COUNT))


def test_a_hole_that_a_snapshot_covers_costs_nothing(data, start_beck):
    broker = start_beck({"metadata.log.max.record.bytes.between.snapshots": 1})
    broker.beck("topics", "create", "later")
    broker.process.wait_until(lambda: list((data / METADATA).glob("*[1-9]*-*.checkpoint")))
    broker.stop()
    log = logs_of(data / METADATA)[0]
    flip(log, batches_in(log)[0].end - 1)
    assert repaired(data).lost == []
    assert "later" in start_beck().beck("topics").lines


def test_a_broker_that_is_no_controller_fetches_its_metadata_afresh(data):
    identity = data / "meta.properties"
    identity.write_text(identity.read_text().replace("node.id=1", "node.id=2"))
    for folder in [*data.glob("orders-*"), *data.glob("__consumer_offsets-*")]:
        shutil.rmtree(folder)
    log = logs_of(data / METADATA)[0]
    flip(log, batches_in(log)[2].end - 1)
    assert "fresh copy from the controllers" in repaired(data).findings[0]["remedy"]
    assert logs_of(data / METADATA) == []


def test_several_directories_and_a_metadata_log_of_its_own(tmp_path, start_beck):
    one, two, metadata = folders = [tmp_path / name for name in ("one", "two", "metadata")]
    broker = start_beck({"metadata.log.dir": metadata}, f"{one},{two}")
    broker.beck("topics", "create", "orders", "--partitions=2", FOR_EVER, *SMALL_SEGMENTS)
    for partition in 0, 1:
        fill(broker, "orders", partition)
    assert verify(",".join(map(str, folders))).findings == []
    broker.stop()
    assert "more data directories" in verify(one, metadata).stderr
    flags = [f"--data-dir={folder}" for folder in folders]
    assert len(run_beck("consume", "orders", *flags).lines) == 2 * COUNT
    assert run_beck("disk-usage", *folders).stdout.count("for ever") == 2
    log = min(two.glob("orders-*/*.log"))
    flip(log, batches_in(log)[3].end - 1)
    assert "name the metadata log's directory" in repair(two, code=1).findings[0]["remedy"]
    assert repair(*folders).lost == [(3, 3)]
    run_beck("delete-records", "orders", "--before-offset=30", *flags)
    assert verify(*folders).findings == []
    assert len(broker.start().beck("consume", "orders", "-e").lines) == 2 * 30
