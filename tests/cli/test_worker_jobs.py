"""consume --exec --jobs: partitions side by side, and the records of each in order."""

import re
import signal
from pathlib import Path

import pytest

from support.names import unique_name
from support.pipelines import create, group_state, start, values, write
from support.queues import described
from support.workers import until_exists

HASTY = ["-X", "session.timeout.ms=1500", "-X", "heartbeat.interval.ms=50"]


@pytest.fixture
def worker(topic, group):
    return ["consume", topic, "-g", group, "--from-beginning", "-X", "fetch.max.wait.ms=20"]


@pytest.fixture
def gate(tmp_path):
    """A command that prints its value, waits for the file at "slow", and fails for "bad"."""
    path = tmp_path / "gate"
    yield path, f'v=$(cat); echo "$v"; [ "$v" != slow ] || {until_exists(path)}; [ "$v" != bad ]'
    path.touch()


def fill(broker, topic, *partitions):
    create(broker, topic, len(partitions))
    given = [{"partition": i, "value": v} for i, each in enumerate(partitions) for v in each]
    write(broker, topic, given)


def lags(broker, group):
    rows = described(broker, "consumer-groups", group)
    return [row["lag"] for row in sorted(rows, key=lambda row: row["partition"])]


def test_each_partition_is_worked_through_in_order(broker, topic, group, worker, tmp_path):
    fill(broker, topic, *[[str(i) for i in range(40)]] * 5)
    command = (
        "mkdir $BECK_PARTITION.busy && echo $(cat) >>$BECK_PARTITION && rmdir $BECK_PARTITION.busy"
    )
    broker.beck(*worker, "-e", "-j", 3, "--exec", command, cwd=tmp_path)
    for partition in range(5):
        assert (tmp_path / str(partition)).read_text().split() == [str(i) for i in range(40)]
    assert lags(broker, group) == [0] * 5


def test_no_more_commands_run_than_jobs_and_a_signal_lets_them_finish(
    broker, topic, group, worker, gate
):
    path, command = gate
    fill(broker, topic, *[["slow", "later"]] * 3)
    with start(broker, *worker, "-j", 2, "--exec", command) as running:
        running.wait_until(lambda: running.lines == ["slow"] * 2 and lags(broker, group) == [2] * 3)
        running.process.send_signal(signal.SIGTERM)
        path.touch()
        assert (running.wait(), running.lines) == (0, ["slow", "slow"])
    assert sorted(lags(broker, group)) == [1, 1, 2]


def test_a_kill_keeps_what_was_not_done_whatever_ended_first(broker, topic, group, worker, gate):
    fill(broker, topic, ["a", "slow", "behind"], ["b", "c", "d"])
    with start(broker, *worker, *HASTY, "-j", 4, "--exec", gate[1]) as running:
        running.wait_until(lambda: "slow" in running.lines and lags(broker, group) == [2, 0])
        assert "behind" not in running.lines
    assert broker.beck(*worker, "-e").lines == ["slow", "behind"]


def test_a_failure_lets_the_other_commands_finish_and_commit(broker, topic, group, worker, gate):
    path, command = gate
    fill(broker, topic, ["slow", "behind"], [])
    with start(broker, *worker, "-j", 2, "--exec", command + " || { echo $$; false; }") as running:
        running.wait_until(lambda: running.lines)
        broker.beck("produce", topic, "-p", 1, stdin="bad")
        running.wait_until(lambda: len(running.lines) == 3)
        running.wait_until(lambda: not Path("/proc", running.lines[2]).exists())
        path.touch()
        assert running.wait() == 1
    assert sorted(broker.beck(*worker, "-e").lines) == ["bad", "behind"]


def test_partitions_take_turns_when_they_outnumber_the_jobs(broker, topic, worker):
    fill(broker, topic, *[["a"] * 50] * 4)
    ran = broker.beck(*worker, "-j", 2, "-n", 50, "--exec", "echo $BECK_PARTITION").lines
    assert set(ran) == set("0123")


def test_a_count_is_exact(broker, topic, group, worker):
    fill(broker, topic, *[["a", "b"]] * 4)
    assert len(broker.beck(*worker, "-j", 4, "-n", 3, "--exec", "echo").lines) == 3
    assert sum(lags(broker, group)) == 5


def test_a_retry_that_waits_holds_up_only_its_own_partition(broker, topic, group, worker, gate):
    fill(broker, topic, ["bad", "behind"], [])
    with start(
        broker, *worker, "--exec", gate[1], "--retries", 1, "--retry-delay", "1h"
    ) as running:
        running.wait_until(lambda: "trying again" in running.stderr)
        broker.beck("produce", topic, "-p", 1, stdin="other")
        running.wait_until(lambda: lags(broker, group) == [2, 0] and "other" in running.lines)
        assert (running.stop(), running.lines) == (0, ["bad", "other"])


def test_many_partitions_retry_and_make_dead_letters_at_once(broker, topic, group, worker):
    retry, dead = unique_name(), unique_name()
    names = [[f"{p}-{i}" for i in range(5)] for p in range(6)]
    fill(broker, topic, *names)
    flags = ["--retries", 1, "--retry-delay", "10ms", "--retry-topic", retry, "--dead-letter", dead]
    broker.beck(*worker, "-e", "-j", 6, "--exec", "false", *flags)
    assert sorted(values(broker, dead)) == [name for each in names for name in each]
    assert broker.beck(*worker, retry, "-e").lines == []


def peak_memory(pid):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def test_a_slow_partition_holds_up_no_other_and_is_not_read_into_memory(
    broker, topic, group, worker, tmp_path
):
    count, size = 400, 500_000
    create(broker, topic, 2)
    broker.beck("produce", topic, "-p", 0, "-z", "zstd", stdin=("x" * size + "\n") * count)
    wait = until_exists(tmp_path / "gate")
    command = f"echo $BECK_PARTITION $BECK_OFFSET; [ $BECK_PARTITION = 1 ] || {wait}"
    with start(broker, *worker, "-j", 2, "--exec", command) as running:
        running.wait_until(lambda: running.lines)
        broker.beck("produce", topic, "-p", 1, stdin="a\nb")
        running.wait_until(lambda: running.lines == ["0 0", "1 0", "1 1"])
        running.wait_until(lambda: lags(broker, group) == [count, 0])
        assert peak_memory(running.pid) < count * size / 2
        (tmp_path / "gate").touch()
        running.wait_until(lambda: lags(broker, group) == [0, 0])
        assert running.stop() == 0
        assert running.lines[3:] == [f"0 {i}" for i in range(1, count)]


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_rebalance_waits_for_running_commands_and_repeats_nothing(
    group_broker, topic, group, worker, gate, protocol
):
    path, command = gate
    names = [[f"{p}-{i}" for i in range(30)] for p in range(4)]
    fill(group_broker, topic, *[["slow", *each] for each in names])
    brisk = "heartbeat.interval.ms=50" if protocol == "classic" else "group.protocol=consumer"
    flags = [*worker, "-X", brisk, "-j", 4, "--exec", command]
    with start(group_broker, *flags) as first:
        first.wait_until(lambda: first.lines == ["slow"] * 4)
        with start(group_broker, *flags) as second:
            second.wait_until(lambda: re.search(r" 2\s*$", group_state(group_broker, group)))
            assert second.lines == []
            path.touch()
            second.wait_until(lambda: lags(group_broker, group) == [0] * 4)
            assert (first.stop(), second.stop()) == (0, 0)
            expected = ["slow"] * 4 + [name for each in names for name in each]
            assert sorted(first.lines + second.lines) == sorted(expected)
