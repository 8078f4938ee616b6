"""What is on disk when a write is answered, and what a failing disk does to that."""

import shutil
import signal
import subprocess

import pytest

from support.command import BECK, run_beck
from support.directories import batches_in, logs_of
from support.faulty_calls import FaultyCalls
from support.process import Background
from support.raw_producer import LEADER, NONE, RawProducer
from support.waiting import wait_until

STORAGE_ERROR = 56
FEW_SHARDS = {"offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1}


@pytest.fixture
def disk(tmp_path):
    return FaultyCalls(tmp_path)


@pytest.fixture
def node(start_beck, disk):
    broker = start_beck(FEW_SHARDS, env=disk.environment)
    broker.beck("topics", "create", "orders")
    return broker


@pytest.fixture
def producer(node):
    with RawProducer(node, "orders") as client:
        yield client


def batch_count(node, partition="orders-0"):
    return sum(len(batches_in(log)) for log in logs_of(node.data_dir / partition))


def end_offset(node):
    return int(node.beck("get-offsets", "orders").stdout.rpartition(":")[2])


def test_acks_all_is_neither_answered_nor_read_before_it_is_synced(node, disk, producer):
    with disk.holding_syncs("orders-0/"):
        producer.send()
        wait_until(lambda: batch_count(node) == 1)
        assert (end_offset(node), producer.has_answer()) == (0, False)
    assert producer.answer()[1:3] == (0, 0)
    assert end_offset(node) == 1
    synced = {line.split()[1] for line in disk.syncs()}
    folder = node.data_dir / "orders-0"
    assert {str(path) for path in (logs_of(folder)[0], folder, node.data_dir)} <= synced


def test_without_acks_all_fsync_nothing_waits_for_the_disk(start_beck, disk):
    node = start_beck({"acks.all.fsync": "false"}, env=disk.environment)
    node.beck("topics", "create", "orders")
    with disk.holding_syncs("orders-0/"), RawProducer(node, "orders") as producer:
        assert (producer.produce(), end_offset(node)) == ((0, 0), 1)


def test_an_ephemeral_broker_never_syncs(disk):
    script = f"seq 100 | {BECK} produce t && {BECK} consume t -g g -e --from-beginning"
    done = run_beck("serve", "--ephemeral", "--", "sh", "-c", script, env=disk.environment)
    assert (len(done.lines), disk.syncs()) == (100, [])


@pytest.mark.parametrize("acks", [LEADER, NONE])
def test_other_writes_are_read_at_once_and_synced_soon(node, disk, producer, acks):
    with disk.holding_syncs("orders-0/"):
        producer.send(acks)
        wait_until(lambda: end_offset(node) == 1)
    wait_until(lambda: disk.syncs("orders-0/00000000000000000000.log"), "a sync", timeout=10)


def test_acks_1_does_not_wait_for_the_sync_of_another_write(node, disk, producer):
    with disk.holding_syncs("orders-0/"), RawProducer(node, "orders") as other:
        producer.send()
        wait_until(lambda: batch_count(node) == 1)
        assert other.produce(LEADER) == (0, 1)
        assert end_offset(node) == 0


def test_a_sync_that_hangs_holds_up_no_other_partition(node, disk, producer):
    node.beck("topics", "create", "other")
    with disk.holding_syncs("no path"), RawProducer(node, "other") as other:
        for offset in range(20):
            assert producer.produce() == other.produce() == (0, offset)
        disk.switch_on("hold", "orders-0/")
        producer.send()
        wait_until(lambda: batch_count(node) == 21)
        assert other.produce() == (0, 20)


def test_requests_overlap_share_a_sync_and_are_answered_in_order(node, disk, producer):
    assert producer.produce() == (0, 0)
    with disk.holding_syncs("orders-0/"):
        for acks in [-1, LEADER, NONE, *[-1] * 17]:
            producer.send(acks)
        producer.ask_for_the_end()
        producer.send()
        wait_until(lambda: batch_count(node) == 21, "the requests before the question", timeout=10)
        assert (end_offset(node), batch_count(node), producer.has_answer()) == (1, 21, False)
    answers = [producer.answer() for _ in range(21)]
    assert [each[:3] for each in answers[:19]] == [(n, 0, n - 1) for n in range(2, 22) if n != 4]
    assert (answers[19][0], answers[19][3], answers[20][:3]) == (22, 21, (23, 0, 21))
    assert len(disk.syncs("orders-0/00000000000000000000.log")) <= 4


def test_a_connection_holds_only_so_many_requests(node, disk, producer):
    count = 1500
    with disk.holding_syncs("orders-0/"):
        for _ in range(count):
            producer.send(value=b"")
        wait_until(lambda: batch_count(node) > 100, timeout=10)
        assert end_offset(node) == 0 and batch_count(node) < count
    assert [producer.answer()[1:3] for _ in range(count)] == [(0, n) for n in range(count)]


def test_many_partitions_share_a_sync(start_beck, tmp_path):
    disk = FaultyCalls(tmp_path, sync_milliseconds=20)
    node = start_beck(env=disk.environment)
    node.beck("topics", "create", "wide", "--partitions", 500)
    with RawProducer(node, "wide") as producer:
        assert producer.produce(partitions=range(500)) == (0, 0)
    assert disk.syncs("syncfs") and len(disk.syncs(".log")) < 250


def test_where_the_whole_disk_cannot_be_synced_each_log_is(node, disk):
    node.beck("topics", "create", "wide", "--partitions", 200)
    disk.switch_on("no-syncfs")
    with RawProducer(node, "wide") as producer:
        assert producer.produce(partitions=range(200)) == (0, 0)
    assert len([line for line in disk.syncs("/wide-") if line.endswith(".log")]) == 200


def test_an_offset_commit_waits_for_its_sync(node, disk, producer):
    node.beck("consumer-groups", "reset-offsets", "g", "--topic=orders", "--to-latest", "--execute")
    before = batch_count(node, "__consumer_offsets-0")
    with disk.holding_syncs("__consumer_offsets-0/"):
        producer.commit("g", 0)
        wait_until(lambda: batch_count(node, "__consumer_offsets-0") > before)
        assert (end_offset(node), producer.has_answer()) == (0, False)
    assert producer.answer()[1] == 0


def test_an_offset_is_not_committed_before_the_records_that_it_passes(node, disk, producer):
    node.beck("consumer-groups", "reset-offsets", "g", "--topic=orders", "--to-latest", "--execute")
    before = batch_count(node, "__consumer_offsets-0")
    with disk.holding_syncs("orders-0/"):
        assert producer.produce(LEADER) == (0, 0)
        producer.commit("g", 1)
        assert (end_offset(node), batch_count(node, "__consumer_offsets-0")) == (1, before)
    assert producer.answer()[1] == 0


def test_nor_is_a_record_accepted_in_a_share_group(node, disk, producer):
    node.beck("configs", "alter", "--group=q", "--add-config=share.auto.offset.reset=earliest")
    command = [BECK, "share-consume", "orders", "-g", "q", "-n", 1, "-b", node.address]
    with Background(*command) as worker:
        with disk.holding_syncs("orders-0/"):
            assert producer.produce(LEADER) == (0, 0)
            worker.wait_until(lambda: worker.lines)
            with pytest.raises(subprocess.TimeoutExpired):
                worker.process.wait(timeout=1)
        assert worker.wait() == 0


@pytest.mark.parametrize("partition", ["__transaction_state-0", "orders-0"])
def test_a_transaction_waits_for_the_sync_of_each_step(node, disk, partition):
    node.beck("produce", "orders", "--transactional-id", "t", stdin="first\n")
    wait_until(lambda: end_offset(node) == 2)
    command = [BECK, "produce", "orders", "--transactional-id", "t", "-b", node.address]
    with Background(*command, stdin=subprocess.PIPE) as writer:
        before = batch_count(node, partition)
        with disk.holding_syncs(partition + "/"):
            writer.process.stdin.write(b"second\n")
            writer.process.stdin.close()
            wait_until(lambda: batch_count(node, partition) > before)
            assert (end_offset(node), writer.running) == (2, True)
        assert writer.wait() == 0


def test_what_a_kill_left_unsynced_is_synced_before_it_is_served(node, disk, producer):
    with disk.holding_syncs("orders-0/"):
        producer.send()
        wait_until(lambda: batch_count(node) == 1)
        node.kill()
    node.start()
    assert disk.syncs("orders-0/00000000000000000000.log")
    assert end_offset(node) == 1


def test_a_write_whose_sync_fails_is_not_acknowledged(node, disk, producer):
    disk.switch_on("fail", "orders-0/")
    assert producer.produce()[0] == STORAGE_ERROR
    assert "orders-0 is offline: cannot sync" in node.process.stderr


def test_a_failed_sync_at_shutdown_skips_no_other_log(start_beck, disk):
    node = start_beck({"acks.all.fsync": "false"}, env=disk.environment)
    node.beck("topics", "create", "orders", "--partitions", 3)
    with RawProducer(node, "orders") as producer:
        producer.produce(partitions=range(3))
    disk.switch_on("fail", "orders-0/")
    process, node.process = node.process, None
    assert process.stop(signal.SIGTERM) == 1
    assert "cannot close orders-0" in process.stderr
    assert all(disk.syncs(f"orders-{n}/00000000000000000000.log") for n in (1, 2))
    assert not (node.data_dir / ".kafka_cleanshutdown").exists()


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize("what", ["segment", "folder"])
def test_no_write_is_acknowledged_into_a_deleted_segment(node, is_open, what):
    node.beck("produce", "orders", stdin="a\nb\n")
    if not is_open:
        node.stop()
        node.start()
    (log,) = logs_of(node.data_dir / "orders-0")
    log.unlink() if what == "segment" else shutil.rmtree(log.parent)
    with RawProducer(node, "orders") as producer:
        assert producer.produce()[0] == STORAGE_ERROR
    assert not log.exists() and log.name in node.process.stderr
    node.process.stop()
    node.start()
    with RawProducer(node, "orders") as producer:
        assert producer.produce() == (0, 2)


def test_nor_into_one_that_is_finished_before_its_sync(node, disk):
    node.beck("topics", "create", "small", "--config=internal.segment.bytes=200")
    with RawProducer(node, "small") as producer:
        with disk.holding_syncs("small-0/"):
            for _ in range(5):
                producer.send()
            wait_until(lambda: batch_count(node, "small-0") == 5)
            logs_of(node.data_dir / "small-0")[1].unlink()
        assert [producer.answer()[1] for _ in range(5)][2:] == [STORAGE_ERROR] * 3


@pytest.mark.parametrize("fault", ["short-nowait", "no-sendfile"])
def test_records_are_read_whatever_the_kernel_lacks(node, disk, fault):
    lines = [f"{number:0100}" for number in range(20_000)]
    node.beck("produce", "orders", "-X", "batch.size=5000", stdin="\n".join(lines))
    disk.switch_on(fault)
    for start in 0, 19_999:
        read = node.beck("consume", "orders", "-p", 0, "--offset", start, "-e", timeout=20)
        assert read.lines == lines[start:]
    assert "damaged" not in node.process.stderr
