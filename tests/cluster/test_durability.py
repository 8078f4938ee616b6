"""What the replicas have on disk, keep when they must truncate, and know of who leads."""

import re
import shutil
from pathlib import Path

import pytest

from support.command import BECK, ROOT, run
from support.directories import batches_in, logs_of, verify
from support.faulty_calls import FaultyCalls
from support.raw_producer import RawProducer
from support.replicas import configure, identical_replicas, read, write
from support.routing import error_codes, name_coordinated_by, place_coordinators
from support.transactions import NOT_AVAILABLE, NOT_COORDINATOR, committed_offset
from support.waiting import wait_until

TOPIC = 2


@pytest.mark.parametrize("slow", [1, 3], ids=["leader", "follower"])
def test_acks_all_waits_for_the_sync_of_every_replica_in_sync(cluster, tmp_path, slow):
    disk = FaultyCalls(tmp_path)
    cluster[slow].stop()
    cluster[slow].environment = disk.environment
    cluster.restore()
    topic = cluster.create_topic([[1, 2, 3]])
    with RawProducer(cluster[1], topic) as producer:
        with disk.holding_syncs(f"{topic}-0/"):
            producer.send()
            wait_until(lambda: all(cluster.replica_bytes(topic).values()), "the copies")
            assert (cluster.end_offset(topic), producer.has_answer()) == (0, False)
        assert producer.answer()[1:3] == (0, 0)


def recipe():
    """The commands of `man beck-verify` that produce saved records again, less their first line."""
    page = (ROOT / "man" / "beck-verify.1.in").read_text()
    commands = re.search(r"\.EX\ntopic=.*?\n(.*?)\.EE", page, re.DOTALL)[1]
    return commands.replace("\\-", "-").replace("\\e", "\\")


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_follower_keeps_the_committed_records_that_its_leader_lacks(start_cluster, tmp_path, end):
    cluster = start_cluster()
    settings = {"internal.segment.bytes": 300, "min.insync.replicas": 1}
    topic = cluster.create_topic([[1, 2]], config=settings)
    write(cluster[1], topic, b"0")
    cluster[2].stop()
    cluster.wait_for_isr(topic, [1])
    for number in range(1, 10):
        write(cluster[1], topic, str(number).encode())
    getattr(cluster[1], end)()
    cluster[2].start()
    configure(cluster[2], TOPIC, topic, {"unclean.leader.election.enable": "true"})
    cluster.beck("leader-election", "--election-type=unclean", f"--topic={topic}", "--partition=0")
    cluster.leader(topic)
    cluster.restore()
    assert read(cluster, topic) == ["0"]

    assert re.search(rf"cutting the offsets 1 to \d from \S+{topic}-0", cluster[1].log)
    findings = sorted(verify(cluster[1].data_dir, code=1).findings, key=lambda f: f["first_offset"])
    ranges = [range(each["first_offset"], each["last_offset"] + 1) for each in findings]
    assert [offset for each in ranges for offset in each] == list(range(1, 10))
    env = {"BECK_BOOTSTRAP_SERVER": cluster.address, "PATH": f"{BECK.parent}:/usr/bin:/bin"}
    files = " ".join(finding["file"] for finding in findings)
    run(
        "bash",
        "-c",
        f"topic={topic} partition=0 files=({files})\n{recipe()}",
        env=env,
        cwd=tmp_path,
    )
    assert read(cluster, topic) == [str(number) for number in range(10)]
    for finding in findings:
        Path(finding["file"]).unlink()
    assert verify(cluster[1].data_dir).findings == []


def test_an_old_copy_of_a_disk_costs_no_record(start_cluster, tmp_path):
    cluster = start_cluster()
    topic = cluster.create_topic([[1, 2, 3]])
    write(cluster[1], topic, b"early")
    older = shutil.copytree(cluster[1].data_dir, tmp_path / "older")
    write(cluster[1], topic, b"late")
    for node_id in 2, 3, 1:
        cluster[node_id].kill()
        if cluster.live:
            cluster.wait_for_brokers()
    cluster[1].wipe()
    shutil.copytree(older, cluster[1].data_dir)
    cluster.start(cluster[2], cluster[3])
    cluster.restore()
    kept = [path for n in (2, 3) for path in cluster[n].data_dir.glob("*.beck-saved")]
    files = [*kept, *logs_of(cluster[2].replica_folder(topic))]
    assert any(b"late" in batch.data for path in files for batch in batches_in(path))


@pytest.mark.parametrize("end", ["stop", "kill"])
@pytest.mark.parametrize("missing", [0, 1], ids=["first", "middle"])
def test_a_replica_fetches_a_missing_segment_before_it_leads(cluster, missing, end):
    topic = cluster.create_topic([[1, 2, 3]], config={"internal.segment.bytes": 150})
    values = [str(number) for number in range(6)]
    for value in values:
        write(cluster[1], topic, value.encode())
    checkpoint = cluster[1].data_dir / "recovery-point-offset-checkpoint"
    wait_until(lambda: checkpoint.exists() and topic in checkpoint.read_text(), "a checkpoint")
    getattr(cluster[1], end)()
    logs_of(cluster[1].replica_folder(topic))[missing].unlink()
    cluster.restore()
    cluster.elect_preferred_leaders(topic)
    assert read(cluster, topic) == values
    assert f"{topic}-0 lacks the offsets" in cluster[1].log
    assert identical_replicas(cluster, topic)


def test_segments_that_all_replicas_lack_cost_no_others(start_cluster):
    cluster = start_cluster()
    topic = cluster.create_topic([[1, 2, 3]], config={"internal.segment.bytes": 150})
    for number in range(6):
        write(cluster[1], topic, str(number).encode())
    for broker in cluster.brokers.values():
        broker.stop()
        logs_of(broker.replica_folder(topic))[0].unlink()
    cluster.restore()
    assert read(cluster, topic) == ["2", "3", "4", "5"]


def commit(node, group, topic, offset):
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "committedOffset": offset}]}]
    return error_codes(node.ask("OffsetCommit", 9, groupId=group, topics=topics))


def test_a_coordinator_that_was_replaced_gives_no_old_offset(start_cluster):
    cluster = place_coordinators(start_cluster())
    topic, group = cluster.create_topic(), name_coordinated_by(1)
    assert commit(cluster[1], group, topic, 1) == set()
    asked = {"groups": [{"groupId": group, "topics": [{"name": topic, "partitionIndexes": [0]}]}]}
    with cluster[1].wire() as wire:
        assert committed_offset(wire, group, topic) == (0, 1)
        waiting = [wire.connect() for _ in range(8)]
        for connection in waiting:
            connection.ask("ApiVersions")
        cluster[1].pause()
        wait_until(lambda: any(not commit(node, group, topic, 2) for node in cluster.live))
        for connection in waiting:
            connection.send("OffsetFetch", 9, **asked)
        cluster[1].resume()
        codes = {connection.receive()["groups"][0]["errorCode"] for connection in waiting}
    assert codes <= {NOT_COORDINATOR, NOT_AVAILABLE}
