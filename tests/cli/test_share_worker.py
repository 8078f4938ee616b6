"""share-consume's start, end, retries and dead letters. tests/interop runs these again on Kafka."""

import signal

import pytest

from support.command import BECK, run
from support.names import unique_name
from support.pipelines import create, records, start, values, write
from support.queues import DELIVERY_LIMIT, Queue, configure
from support.transactional_produce import abort, commit, open_transaction
from support.waiting import wait_until
from support.workers import headers_of, until_exists

# Prints the value and the try, and exits with the value.
EXIT_WITH_VALUE = 'v=$(cat); echo "$v $BECK_TRY"; exit $v'


@pytest.fixture
def member(topic, group):
    return ["share-consume", topic, "-g", group]


def test_from_beginning_moves_only_a_group_that_has_not_started(group_broker, topic, group, member):
    group_broker.beck("produce", topic, stdin="a\nb\nc")
    first = group_broker.beck(*member, "--from-beginning", "-n", 2)
    assert (first.lines, first.stderr) == (["a", "b"], "Processed a total of 2 messages\n")
    assert group_broker.beck(*member, "--from-beginning", "-n", 1).lines == ["c"]
    assert "earliest" not in group_broker.beck("configs", "describe", "--group", group).stdout


def test_from_beginning_reads_a_new_topic_in_a_group_with_members(group_broker, topic, group):
    busy = unique_name()
    for name in (topic, busy):
        group_broker.beck("produce", name, stdin="a")
    with start(group_broker, "share-consume", busy, "-g", group, "--from-beginning") as other:
        other.wait_until(lambda: other.lines)
        joining = ["share-consume", topic, "-g", group, "--from-beginning", "-n", 1]
        assert group_broker.beck(*joining).lines == ["a"]


def test_the_end_is_reached_in_every_partition(group_broker, topic, member):
    create(group_broker, topic, 4)
    assert group_broker.beck(*member, "-e").stdout == ""
    write(group_broker, topic, [{"partition": i % 3, "value": str(i)} for i in range(3000)])
    outcome = group_broker.beck(*member, "-e")
    assert (sorted(map(int, outcome.lines)), outcome.stderr) == (list(range(3000)), "")
    assert group_broker.beck(*member, "-e").stdout == ""


def test_the_last_record_of_a_partition_stays_locked_while_others_are_read(
    group_broker, topic, group, member, tmp_path
):
    create(group_broker, topic, 2)
    write(group_broker, topic, [{"partition": min(i, 1), "value": "v"} for i in range(9)])
    configure(group_broker, group, {"share.record.lock.duration.ms": 2000})
    command = f"echo $BECK_TRY; [ $BECK_PARTITION = 1 ] || {until_exists(tmp_path / 'go')}"
    with start(group_broker, *member, "-e", "-j", 2, "--exec", command) as worker:
        worker.wait_until(lambda: len(worker.lines) == 9)
        # The clock: another member waits for longer than a lock lasts.
        assert group_broker.beck(*member, "--timeout-ms", 3000).stdout == ""
        (tmp_path / "go").touch()
        assert (worker.wait(), worker.lines, worker.stderr) == (0, ["1"] * 9, "")


def test_the_end_keeps_to_a_start_that_the_group_was_given(group_broker, topic, group, member):
    group_broker.beck("produce", topic, stdin="old")
    configure(group_broker, group, {"share.auto.offset.reset": "latest"})
    outcome = group_broker.beck(*member, "-e")
    assert (outcome.lines, "skipping 1 earlier record" in outcome.stderr) == ([], True)
    assert group_broker.beck(*member, "-e", "--from-beginning").lines == ["old"]


def test_the_end_of_a_missing_topic_is_an_error(group_broker, member):
    assert "does not exist" in group_broker.beck(*member, "-e", code=1).stderr


def test_records_that_come_after_the_start_are_left(group_broker):
    queue = Queue(group_broker, "abc")
    command = f"cat; echo new | {BECK} produce {queue.topic} -b {group_broker.address}"
    assert sorted(queue.consume("-e", "-j", 2, "--exec", command).stdout) == ["a", "b", "c"]
    assert (
        queue.consume("-e", "--formatter-property", "print.delivery=true").lines
        == ["Delivery:1\tnew"] * 3
    )


def test_the_end_lies_past_markers_and_aborted_records_and_before_an_open_transaction(group_broker):
    queue = Queue(group_broker, [])
    commit(group_broker, queue.topic, queue.topic, ["paid"])
    abort(group_broker, queue.topic, queue.topic, ["aborted"])
    assert queue.consume("-e").lines == ["paid"]
    queue.add(["plain"])
    with open_transaction(group_broker, queue.topic, queue.topic, ["open"]):
        outcome = queue.consume("-e")
    assert outcome.lines == ["plain"]
    assert "where a transaction is open" in outcome.stderr


def test_the_end_closes_a_pipe_to_a_transaction(group_broker, topic):
    queue = Queue(group_broker, [])
    commit(group_broker, queue.topic, queue.topic, ["a", "b"])
    script = f'"$@" -e | "$1" produce {topic} --transactional-id {topic} -b "$0"'
    address = group_broker.address
    run("sh", "-c", script, address, BECK, *queue.command, "-b", address)
    assert values(group_broker, topic) == ["a", "b"]
    wait_until(lambda: queue.lag() == 0)


def test_the_end_waits_for_a_record_that_another_member_holds(group_broker, tmp_path):
    queue = Queue(group_broker, "ab")
    slow = f"echo begun; {until_exists(tmp_path / 'go')}; false"
    with start(group_broker, *queue.command, "-n", 1, "--exec", slow) as other:
        other.wait_until(lambda: other.lines)
        impatient = queue.consume("-e", "--timeout-ms", 1000, code=1)
        assert impatient.lines == ["b"]
        assert "before the end was reached" in impatient.stderr
        with start(group_broker, *queue.command, "-e") as patient:
            patient.wait_until(lambda: len(queue.members()) == 2)
            (tmp_path / "go").touch()
            assert (patient.wait(), patient.lines) == (0, ["a"])


def test_workers_that_start_together_share_the_records_and_all_end(group_broker, topic, member):
    group_broker.beck("produce", topic, stdin="\n".join(map(str, range(200))))
    flags = [*member, "-e", "-j", 2, "--exec", "echo $(cat)"]
    with start(group_broker, *flags) as first, start(group_broker, *flags) as second:
        assert (first.wait(), second.wait()) == (0, 0)
        assert sorted(map(int, first.lines + second.lines)) == list(range(200))


def test_the_end_comes_after_the_brokers_redeliveries(group_broker):
    worker = Queue(group_broker, [1]).consume("-e", "--exec", EXIT_WITH_VALUE)
    assert worker.lines == [f"1 {n}" for n in range(1, DELIVERY_LIMIT + 1)]


def test_retries_may_outnumber_the_deliveries_and_then_the_record_is_rejected(group_broker):
    queue = Queue(group_broker, [1])
    worker = queue.consume("-e", "--exec", EXIT_WITH_VALUE, "--retries", 6, "--retry-delay", 1)
    assert worker.lines == [f"1 {n}" for n in range(1, 8)]
    assert "on try 7 of 7; rejecting it" in worker.stderr
    wait_until(lambda: queue.lag() == 0)


def test_a_dead_letter_follows_the_groups_number_of_tries_or_bad_data(group_broker):
    queue, dead = Queue(group_broker, [0, 65, 1]), unique_name()
    command = f'echo "why $BECK_TRY" >&2; {EXIT_WITH_VALUE}'
    queue.consume("-e", "--exec", command, "--retry-delay", 1, "--dead-letter", dead)
    histories = [headers_of(letter) for letter in records(group_broker, dead)]
    assert [(h["beck.origin.offset"], h["beck.tries"], h["beck.stderr"]) for h in histories] == [
        ("1", "1", "why 1\n"),
        ("2", str(DELIVERY_LIMIT), f"why {DELIVERY_LIMIT}\n"),
    ]
    wait_until(lambda: queue.lag() == 0)


def test_a_record_whose_dead_letter_is_refused_stays_in_the_queue(group_broker):
    queue, dead = Queue(group_broker, [65]), unique_name()
    create(group_broker, dead, 1, "--config", "max.message.bytes=100")
    for _ in range(DELIVERY_LIMIT):
        failed = queue.consume("-e", "--exec", EXIT_WITH_VALUE, "--dead-letter", dead, code=1)
        assert f"cannot send offset 0 of {queue.topic}-0 to '{dead}'" in failed.stderr
    assert queue.consume("-e").lines == ["65"]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_waiting_retry_holds_nothing_up_and_outlives_the_worker(group_broker, how, status):
    queue, dead = Queue(group_broker, [1, 0], lock_ms=2000), unique_name()
    flags = ["-e", "--exec", EXIT_WITH_VALUE, "--retry-delay", "1h", "--dead-letter", dead]
    with start(group_broker, *queue.command, *flags) as worker:
        worker.wait_until(lambda: worker.lines == ["1 1", "0 1"] and queue.lag() == 1)
        assert worker.stop(how) == status
    assert queue.consume("-e", "--exec", "echo $(cat) $BECK_TRY").lines == ["1 2"]
    assert values(group_broker, dead) == []
