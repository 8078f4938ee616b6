"""share-consume as a printer and as a work queue. tests/interop runs these again on Kafka."""

import json
import re
import signal

import pytest

from support.command import BECK, run
from support.pipelines import piped, start
from support.queues import DELIVERY_LIMIT, Queue
from support.transactional_produce import abort, commit
from support.waiting import wait_until

WITH_COUNT = ["--formatter-property", "print.delivery=true"]
LOCK_MS = 2000


def test_each_record_is_accepted_once_and_no_more_are_taken_than_asked_for(group_broker):
    queue = Queue(group_broker, range(10))
    first = queue.consume("-n", 4, *WITH_COUNT)
    assert first.lines == [f"Delivery:1\t{i}" for i in range(4)]
    assert first.stderr == "Processed a total of 4 messages\n"
    assert queue.consume("-n", 6, *WITH_COUNT).lines == [f"Delivery:1\t{i}" for i in range(4, 10)]
    wait_until(lambda: queue.lag() == 0)
    assert queue.members() == []
    assert queue.consume("--timeout-ms", 500).stdout == ""


def test_a_released_record_comes_again_and_a_rejected_one_does_not(group_broker):
    queue = Queue(group_broker, "ab")
    assert queue.consume("-n", 1, "--release", *WITH_COUNT).lines == ["Delivery:1\ta"]
    assert queue.consume("-n", 1, "--reject", *WITH_COUNT).lines == ["Delivery:2\ta"]
    record = json.loads(queue.consume("-n", 1, "--json").stdout)
    assert (record["topic"], record["offset"], record["value"]) == (queue.topic, 1, "b")


def test_many_compressed_records_come_once_each(group_broker):
    queue = Queue(group_broker, [])
    values = [f"record {i}" for i in range(20_000)]
    group_broker.beck("produce", queue.topic, "-z", "zstd", stdin="\n".join(values))
    with start(group_broker, *queue.command, "-f", "%s\\n") as consumer:
        consumer.wait_until(lambda: queue.lag() == 0)
        assert consumer.stop() == 0
        assert consumer.lines == values


def test_a_record_that_cannot_be_printed_is_kept_or_rejected(group_broker):
    queue = Queue(group_broker, ["abcd", "too long", "efgh"])
    numbers = ["--value-deserializer", "org.apache.kafka.common.serialization.IntegerDeserializer"]
    failed = queue.consume("-n", 3, *numbers, code=1)
    assert failed.lines == [str(0x61626364)]
    assert "cannot print offset 1" in failed.stderr
    skipping = queue.consume("-n", 2, *numbers, "--reject-message-on-error")
    assert skipping.lines == [str(0x65666768)]
    wait_until(lambda: queue.lag() == 0)


def test_records_that_are_left_in_a_pipe_are_not_accepted(group_broker):
    queue = Queue(group_broker, ["one", "two", "three"])
    with piped(group_broker, *queue.command) as consumer:
        assert consumer.stdout.buffer.raw.read(4) == b"one\n"
        assert consumer.stdout.buffer.raw.read(2) == b"tw"
        consumer.stdout.close()
        assert consumer.wait() == 0
    assert queue.consume("-n", 2).lines == ["two", "three"]


@pytest.mark.parametrize("count", [1, 3, 700])
def test_a_reader_that_leaves_early_costs_no_record_that_it_did_not_show(group_broker, count):
    values = [str(i) for i in range(5000)]
    queue = Queue(group_broker, values)
    command = ["sh", "-c", f'"$@" | head -{count}', "sh", BECK, *queue.command]
    shown = set()
    for _ in range(DELIVERY_LIMIT + 1):
        shown.update(run(*command, "-b", group_broker.address).lines)
    assert shown | set(queue.consume("--timeout-ms", 1500).lines) == set(values)


def test_only_what_produce_has_written_is_accepted(group_broker, topic):
    queue = Queue(group_broker, ["a:1", "b:2", "no key", "c:3"])
    into_produce(queue, "--timeout-ms 1500", f"{topic} -K:", 1)
    assert group_broker.beck("consume", topic, "-e").lines == ["1", "2"]
    assert queue.consume("-n", 2).lines == ["no key", "c:3"]


def into_produce(queue, consuming, producing, code):
    script = f'"$@" {consuming} | "$1" produce {producing} -b "$0"'
    address = queue.broker.address
    return run("sh", "-c", script, address, BECK, *queue.command, "-b", address, code=code)


def test_records_that_produce_keeps_refusing_are_not_archived(group_broker, topic):
    values = [f"no key {i}" for i in range(20)]
    queue = Queue(group_broker, values)
    runs = [into_produce(queue, "-n 20", f"{topic} -K:", 1) for _ in range(DELIVERY_LIMIT + 1)]
    assert "is moved back to them" in runs[DELIVERY_LIMIT - 1].stderr
    assert queue.consume("-n", 20).lines == values


def test_a_transaction_ends_at_the_groups_limit_on_records_in_flight(group_broker, topic):
    queue = Queue(group_broker, range(2500))
    producing = f"{topic} --transactional-id {topic}"
    assert "run it again" in into_produce(queue, "-n 2500", producing, 0).stderr
    into_produce(queue, "--timeout-ms 1000", producing, 0)
    assert group_broker.beck("consume", topic, "-e").lines == [str(i) for i in range(2500)]


def test_a_mistyped_topic_leaves_the_groups_start_as_it_was(group_broker, topic, group):
    group_broker.beck("share-consume", topic, "-g", group, "--timeout-ms", 500, code=1)
    assert "earliest" not in group_broker.beck("configs", "describe", "--group", group).stdout


def test_a_new_group_gets_no_aborted_record(group_broker):
    queue = Queue(group_broker, [])
    abort(group_broker, queue.topic, queue.topic, ["aborted"])
    commit(group_broker, queue.topic, queue.topic, ["paid"])
    assert queue.consume("-n", 1, "--exec", "cat").stdout == "paid"


def test_an_older_group_that_may_get_aborted_records_stops_at_a_transaction(group_broker):
    queue = Queue(group_broker, ["plain"])
    assert queue.consume("-n", 1, "--allow-aborted").lines == ["plain"]
    abort(group_broker, queue.topic, queue.topic, ["aborted"])
    refused = queue.consume("-n", 1, code=1)
    assert refused.stdout == ""
    assert "share.isolation.level=read_committed" in refused.stderr
    assert queue.consume("-n", 1, "--allow-aborted").lines == ["aborted"]


def test_a_new_group_says_what_it_skips_and_how_to_get_it(group_broker, topic, group):
    group_broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["share-consume", topic, "-g", group]
    notice = group_broker.beck(*member, "--timeout-ms", 500).stderr
    assert "skipping 3 earlier records" in notice
    group_broker.beck(*re.search("'beck (.*)'", notice)[1].split())
    again = group_broker.beck(*member, "-n", 3)
    assert (again.lines, again.stderr) == (["a", "b", "c"], "Processed a total of 3 messages\n")


def test_a_missing_topic_is_not_created_and_later_read_from_its_start(group_broker, topic, group):
    with start(group_broker, "share-consume", topic, "-g", group, "-n", 2) as consumer:
        consumer.wait_until(lambda: "does not exist" in consumer.stderr)
        assert topic not in group_broker.beck("topics").lines
        group_broker.beck("produce", topic, stdin="a\nb")
        assert (consumer.wait(), consumer.lines) == (0, ["a", "b"])


def test_records_that_a_full_disk_refuses_are_not_accepted(group_broker):
    queue = Queue(group_broker, ["one"])
    with open("/dev/full", "w") as full, piped(group_broker, *queue.command, stdout=full) as writer:
        assert writer.wait() == 1
    assert queue.consume("-n", 1).lines == ["one"]


def test_the_exit_status_accepts_rejects_or_releases(group_broker):
    queue = Queue(group_broker, [0, 65, 1])
    script = 'read -r status; echo "$BECK_OFFSET $BECK_TRY"; exit "$status"'
    worker = queue.consume("--exec", script, "-n", 2 + DELIVERY_LIMIT)
    assert worker.lines == ["0 1", "1 1"] + [f"2 {n}" for n in range(1, DELIVERY_LIMIT + 1)]
    assert "(exit status 65) on delivery 1; rejecting it" in worker.stderr
    wait_until(lambda: queue.lag() == 0)


def test_jobs_run_side_by_side_and_a_signal_lets_them_finish(group_broker, tmp_path):
    queue = Queue(group_broker, range(5))
    script = f"echo $BECK_OFFSET; until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    with start(group_broker, *queue.command, "--exec", script, "--jobs", 3) as worker:
        worker.wait_until(lambda: len(worker.lines) == 3)
        assert queue.consume("-n", 2, *WITH_COUNT).lines == ["Delivery:1\t3", "Delivery:1\t4"]
        worker.process.send_signal(signal.SIGTERM)
        (tmp_path / "go").touch()
        assert worker.wait() == 0
        assert sorted(worker.lines) == ["0", "1", "2"]
    wait_until(lambda: queue.lag() == 0)


def test_a_lock_is_renewed_while_the_command_runs(group_broker, tmp_path):
    queue = Queue(group_broker, ["slow"], LOCK_MS)
    script = f"echo $BECK_TRY; until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    with start(group_broker, *queue.command, "--exec", script, "-n", 1) as worker:
        worker.wait_until(lambda: worker.lines)
        assert queue.consume("--timeout-ms", 2 * LOCK_MS).stdout == ""
        (tmp_path / "go").touch()
        assert (worker.wait(), worker.lines, worker.stderr) == (0, ["1"], "")
    wait_until(lambda: queue.lag() == 0)


def test_a_frozen_worker_loses_its_record_and_says_so(group_broker, tmp_path):
    queue = Queue(group_broker, ["slow"], LOCK_MS)
    script = f"echo $BECK_TRY; until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    with start(group_broker, *queue.command, "--exec", script.replace("/go", "/late")) as frozen:
        frozen.wait_until(lambda: frozen.lines == ["1"])
        frozen.process.send_signal(signal.SIGSTOP)
        with start(group_broker, *queue.command, "--exec", script, "-n", 1) as other:
            other.wait_until(lambda: other.lines == ["2"])
            (tmp_path / "late").touch()
            frozen.process.send_signal(signal.SIGCONT)
            frozen.wait_until(lambda: "cannot acknowledge 1 record" in frozen.stderr)
            (tmp_path / "go").touch()
            assert other.wait() == 0
        queue.add(["next"])
        frozen.wait_until(lambda: frozen.lines == ["1", "1"] and queue.lag() == 0)
        assert frozen.stop() == 0


def test_a_command_that_is_not_found_stops_the_worker(group_broker):
    queue = Queue(group_broker, "ab")
    assert "check --exec" in queue.consume("--exec", "./no-such-command", code=1).stderr
    assert queue.consume("-n", 1, *WITH_COUNT).lines == ["Delivery:2\ta"]
    assert queue.consume("-n", 1, *WITH_COUNT).lines == ["Delivery:1\tb"]


def test_the_name_of_a_consumer_group_is_refused(group_broker):
    queue = Queue(group_broker, "a")
    group_broker.beck("consume", queue.topic, "-g", queue.group, "-e")
    assert f"cannot join share group '{queue.group}'" in queue.consume(code=1).stderr
    group_broker.beck("share-groups", "delete", queue.group, code=1)
    assert queue.group in group_broker.beck("consumer-groups").lines


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--release", "--reject"], "--release"),
        (["--release", "-e"], "until it is archived"),
        (["--exec", "true", "--reject"], "--exec"),
        (["--exec", "true", "--json"], "--json"),
        (["--exec", " "], "empty command"),
        (["--jobs", "2"], "--exec"),
        (["--exec", "true", "--jobs", "0"], "--jobs"),
        (["-X", "auto.offset.reset=earliest"], "share.auto.offset.reset"),
        (["-X", "share.acquire.mode=all"], "record_limit"),
        (["-g", "a", "-X", "group.id=b"], "disagree"),
    ],
)
def test_wrong_usage(group_broker, flags, named):
    assert named in group_broker.beck("share-consume", "t", *flags, code=2).stderr


def test_a_short_timeout_still_waits_for_the_first_fetch(group_broker):
    assert Queue(group_broker, ["a", "b"]).consume("--timeout-ms", 1).lines == ["a", "b"]
