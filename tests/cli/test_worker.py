"""consume --exec: an at-least-once worker, with retries and dead letters."""

import json
import os
import re
import signal
import subprocess

import pytest

from support.command import BECK, run, run_beck
from support.names import unique_name
from support.pipelines import create, group_state, piped, records, start, values, write
from support.terminal import OnTerminal
from support.waiting import PATIENCE_SECONDS, wait_until
from support.workers import headers_of, until_exists

# Prints the value and the try, and fails for "bad" always and for "flaky" once.
PICKY = 'v=$(cat); echo "$v $BECK_TRY"; case "$v $BECK_TRY" in bad*|"flaky 1") exit 3;; esac'
HASTY = ["-X", "session.timeout.ms=1500", "-X", "heartbeat.interval.ms=50"]
PROMPT = ["-X", "fetch.max.wait.ms=20"]


@pytest.fixture
def worker(topic, group):
    return ["consume", topic, "-g", group, *PROMPT]


@pytest.fixture
def gate(tmp_path):
    """A command that prints its value, and at "slow" waits for the file to exist."""
    path = tmp_path / "gate"
    yield path, f'v=$(cat); echo "$v"; [ "$v" != slow ] || {until_exists(path)}'
    path.touch()


def lag(broker, group):
    rows = broker.beck("consumer-groups", "describe", group, "--json", code=None).lines
    return [json.loads(row)["lag"] for row in rows]


def test_the_record_reaches_the_command_as_data(broker, topic, worker, tmp_path):
    text = "$(touch made); `touch made` '\"\n"
    headers = [{"key": "h", "value": text}, {"key": "h", "value": {"base64": "/w=="}}]
    given = [
        {"timestamp": 5, "key": text, "value": text, "headers": headers},
        {"timestamp": 6, "key": None, "value": {"base64": "AP8="}},
        {"timestamp": 7, "key": "a\0b", "value": None},
    ]
    write(broker, topic, given)
    command = "cat >$BECK_OFFSET.value; env -0 >$BECK_OFFSET.env"
    outcome = broker.beck(*worker, "-e", "--exec", command, cwd=tmp_path, env={"BECK_KEY": "stale"})
    assert (outcome.out, outcome.err) == (b"", b"")

    def variables(offset):
        entries = (tmp_path / f"{offset}.env").read_text().split("\0")
        found = dict(entry[5:].split("=", 1) for entry in entries if entry.startswith("BECK_"))
        return found | {"HEADERS": json.loads(found["HEADERS"])}

    for i, own in enumerate([{"KEY": text, "HEADERS": headers}, {}, {"KEY_BASE64": "YQBi"}]):
        place = {"TOPIC": topic, "PARTITION": "0", "OFFSET": str(i), "TIMESTAMP": str(5 + i)}
        assert variables(i) == place | {"TRY": "1", "HEADERS": []} | own
    inputs = [(tmp_path / f"{i}.value").read_bytes() for i in range(3)]
    assert inputs == [text.encode(), b"\0\xff", b""]
    assert not (tmp_path / "made").exists()
    assert broker.beck(*worker, "-e").lines == []


def test_a_command_need_not_read_a_large_value(broker, topic, worker):
    broker.beck("produce", topic, stdin="x" * 900_000 + "\nsecond\nthird")
    outcome = broker.beck(*worker, "-e", "-n", 2, "--exec", "yes $BECK_OFFSET | head -1")
    assert (outcome.lines, outcome.stderr) == (["0", "1"], "")
    assert broker.beck(*worker, "-e").lines == ["third"]


def test_retries_in_place_and_then_failure_leaves_the_record(broker, topic, worker):
    broker.beck("produce", topic, stdin="flaky\nbad\nlast")
    flags = ["--exec", PICKY, "--retries", 2, "--retry-delay", "10ms"]
    outcome = broker.beck(*worker, "-e", *flags, code=1)
    assert outcome.lines == ["flaky 1", "flaky 2", "bad 1", "bad 2", "bad 3"]
    assert f"offset 1 of {topic}-0 (exit status 3) on try 3 of 3" in outcome.stderr
    assert broker.beck(*worker, "-e").lines == ["bad", "last"]


def test_a_dead_letter_says_where_it_is_from_and_why(broker, topic, group, worker):
    dead = unique_name()
    given = [
        {"timestamp": 9, "key": "k", "value": "bad", "headers": [{"key": "h", "value": None}]},
        {"value": "killed"},
        {"key": "k" * 200_000, "value": "long key"},
        {"value": "last"},
    ]
    write(broker, topic, given)
    command = PICKY + '; [ "$v" != killed ] || kill -9 $$'
    outcome = broker.beck(*worker, "-e", "--exec", command, "--dead-letter", dead)
    assert outcome.lines == ["bad 1", "killed 1", "last 1"]
    bad, killed, long_key = records(broker, dead)
    assert (bad["key"], bad["value"]) == ("k", "bad")
    assert headers_of(bad) == {
        "h": None,
        "beck.origin.topic": topic,
        "beck.origin.partition": "0",
        "beck.origin.offset": "0",
        "beck.origin.timestamp": "9",
        "beck.group": group,
        "beck.tries": "1",
        "beck.failure": "exit status 3",
    }
    assert headers_of(killed)["beck.failure"] == "signal 9"
    assert "too large for the environment" in headers_of(long_key)["beck.failure"]
    assert broker.beck(*worker, "-e").lines == []


def test_a_dead_letter_that_is_refused_is_not_committed(broker, topic, worker):
    dead = unique_name()
    create(broker, dead, 1, "--config", "max.message.bytes=100")
    broker.beck("produce", topic, stdin="good\nbad")
    outcome = broker.beck(*worker, "-e", "--exec", PICKY, "--dead-letter", dead, code=1)
    assert f"cannot send offset 1 of {topic}-0 to '{dead}'" in outcome.stderr
    assert broker.beck(*worker, "-e").lines == ["bad"]


def test_retries_through_a_topic_are_finished_before_the_end(broker, topic, worker):
    retry, dead = unique_name(), unique_name()
    broker.beck("produce", topic, stdin="good\nflaky\nbad\nlast")
    command = 'printf "$BECK_TOPIC $BECK_OFFSET $BECK_HEADERS "; ' + PICKY
    flags = ["-e", "--exec", command, "--retries", 2, "--retry-delay", "100ms"]
    flags += ["--retry-topic", retry, "--dead-letter", dead]
    tries = ["0 [] good 1", "1 [] flaky 1", "2 [] bad 1", "3 [] last 1"]
    tries += ["1 [] flaky 2", "2 [] bad 2", "2 [] bad 3"]
    assert broker.beck(*worker, *flags).lines == [f"{topic} {each}" for each in tries]
    assert values(broker, retry) == ["flaky", "bad", "bad"]
    (letter,) = records(broker, dead)
    history = headers_of(letter)
    assert len(history) == len(letter["headers"])
    assert (history["beck.origin.topic"], history["beck.origin.offset"]) == (topic, "2")
    assert history["beck.tries"] == "3"
    assert letter["timestamp"] >= int(headers_of(records(broker, retry)[-1])["beck.retry.at"])
    assert broker.beck(*worker, *flags).lines == []
    # Another group that shares the retry topic leaves these retries alone.
    other = ["consume", topic, "-g", unique_name("g"), "--tail", 0, *PROMPT]
    assert broker.beck(*other, *flags).lines == []


def test_a_waiting_retry_holds_nothing_up_and_is_kept(broker, topic, group, worker):
    retry = unique_name()
    broker.beck("produce", topic, stdin="bad")
    flags = ["--exec", PICKY, "--retries", 1, "--retry-delay", "1h", "--retry-topic", retry]
    with start(broker, *worker, "--from-beginning", *flags) as running:
        running.wait_until(lambda: broker.beck("consume", retry, "-e", code=None).lines)
        broker.beck("produce", topic, stdin="next")
        running.wait_until(lambda: running.lines == ["bad 1", "next 1"])
        assert running.stop() == 0
    assert broker.beck("consume", topic, retry, "-g", group, "-e").lines == ["bad"]


def test_a_retry_that_waits_in_place_yields_to_a_rebalance(broker, topic, group, worker):
    broker.beck("produce", topic, stdin="bad")
    flags = [*worker, *HASTY, "--from-beginning", "--exec", PICKY, "--retries", 1]
    with start(broker, *flags, "--retry-delay", "1h") as first:
        first.wait_until(lambda: "trying again" in first.stderr)
        with start(broker, *flags, "--retry-delay", "1h") as second:
            first.wait_until(lambda: first.lines + second.lines == ["bad 1", "bad 1"])
            assert second.stop() == 0
        assert first.stop() == 0
    assert broker.beck(*worker, "-e").lines == ["bad"]


def test_it_stays_in_the_group_while_the_command_runs(broker, topic, group, worker, gate):
    path, command = gate
    broker.beck("produce", topic, stdin="slow\nlast")
    with start(broker, *worker, *HASTY, "-e", "--exec", command) as running:
        running.wait_until(lambda: running.lines)
        # The clock: a killed member of another group is dropped only when its session is over.
        clock = unique_name("g")
        with start(broker, "consume", topic, "-g", clock, "--from-beginning", *HASTY) as killed:
            killed.wait_until(lambda: killed.lines)
        wait_until(lambda: "Empty" in group_state(broker, clock))
        assert re.search(r"Stable +1", group_state(broker, group))
        path.touch()
        assert (running.wait(), running.lines, running.stderr) == (0, ["slow", "last"], "")


def test_each_success_is_committed_before_a_crash(broker, topic, group, worker, gate):
    broker.beck("produce", topic, stdin="done\nslow\nlast")
    never = ["-X", "auto.commit.interval.ms=3600000"]
    with start(broker, *worker, *HASTY, *never, "-e", "--exec", gate[1]) as running:
        running.wait_until(lambda: "slow" in running.lines and lag(broker, group) == [2])
    assert broker.beck(*worker, "-e").lines == ["slow", "last"]


def test_a_crash_during_a_new_groups_first_record_skips_nothing(broker, topic, group, worker, gate):
    broker.beck("produce", topic, stdin="before the start")
    never = ["-X", "auto.commit.interval.ms=3600000"]
    with start(broker, *worker, *HASTY, *never, "--exec", gate[1]) as running:
        running.wait_until(lambda: lag(broker, group) == [0])
        broker.beck("produce", topic, stdin="slow")
        running.wait_until(lambda: running.lines)
    assert broker.beck(*worker, "-e").lines == ["slow"]


def test_a_worker_commits_where_automatic_commits_are_off(broker, topic, worker):
    broker.beck("produce", topic, stdin="once")
    flags = [*worker, "-e", "--exec", "cat", "-X", "enable.auto.commit=false"]
    assert [broker.beck(*flags).stdout for _ in range(2)] == ["once", ""]


@pytest.mark.parametrize("how", ["kill $PPID", "kill -HUP $PPID; kill -HUP $PPID"])
def test_a_signal_lets_the_command_finish(broker, topic, worker, how):
    broker.beck("produce", topic, stdin="first\nsecond")
    assert broker.beck(*worker, "--from-beginning", "--exec", f"{how}; cat").stdout == "first"
    assert broker.beck(*worker, "-e").lines == ["second"]


def test_under_nohup_a_hang_up_stays_ignored(broker, topic, worker):
    broker.beck("produce", topic, stdin="a\nb")
    flags = ["-e", "--exec", "kill -HUP $PPID; cat", "-b", broker.address]
    assert run("nohup", BECK, *worker, *flags).stdout == "ab"


def test_ctrl_c_lets_a_command_that_uses_the_terminal_finish(broker, topic, worker, gate):
    path, command = gate
    broker.beck("produce", topic, stdin="slow\nlast")
    command = f"stty tostop </dev/tty; read -r _ </dev/tty; {command}; echo finished >/dev/tty"
    with OnTerminal([BECK, *worker, "-e", "--exec", command, "-b", broker.address], {}) as running:
        running.read_until(b"slow")
        running.press_ctrl_c()
        running.read_until(b"Ctrl-C again")
        path.touch()
        running.read_until(b"finished")
        assert running.wait() == 128 + signal.SIGINT
    assert broker.beck(*worker, "-e").lines == ["last"]


def test_a_second_ctrl_c_ends_all_of_the_command(broker, topic, worker, tmp_path):
    broker.beck("produce", topic, stdin="only")
    ended = tmp_path / "ended"
    loop = "for _ in $(seq 600); do sleep 0.1; done"
    command = f"(trap 'touch {ended}; exit' TERM; trap '' HUP; echo begun; {loop}) 2>&-; true"
    with OnTerminal([BECK, *worker, "-e", "--exec", command, "-b", broker.address], {}) as running:
        running.read_until(b"begun")
        running.press_ctrl_c()
        running.read_until(b"Ctrl-C again")
        running.press_ctrl_c()
        assert running.wait() == 1
        wait_until(ended.exists)
    assert broker.beck(*worker, "-e").lines == ["only"]


@pytest.mark.parametrize(("command", "status"), [("./no-such-command", 127), ("/dev/null", 126)])
def test_a_command_that_cannot_run_stops_the_worker(broker, topic, worker, command, status):
    dead = unique_name()
    broker.beck("produce", topic, stdin="a\nb")
    flags = ["-e", "--exec", command, "--retries", 1, "--dead-letter", dead]
    assert f"(exit status {status}); check --exec" in broker.beck(*worker, *flags, code=1).stderr
    assert values(broker, dead) == []
    assert broker.beck(*worker, "-e").lines == ["a", "b"]


def test_a_second_signal_does_not_wait_for_the_command(broker, topic, worker, gate):
    broker.beck("produce", topic, stdin="slow")
    with start(broker, *worker, "-e", "--exec", gate[1]) as running:
        running.wait_until(lambda: running.lines)
        os.kill(running.pid, signal.SIGINT)
        assert running.stop() == 1
    assert broker.beck(*worker, "-e").lines == ["slow"]


@pytest.mark.parametrize("how", ["interrupt", "closed pipe"])
def test_a_command_that_is_ended_with_beck_makes_no_dead_letter(broker, topic, worker, how):
    dead = unique_name()
    broker.beck("produce", topic, stdin="only")
    flags = ["-e", "--exec", "echo $$; yes", "--dead-letter", dead]
    with piped(broker, *worker, *flags, start_new_session=True) as running:
        shell = int(running.stdout.readline())
        assert running.stdout.readline() == "y\n"
        if how == "interrupt":
            os.killpg(running.pid, signal.SIGINT)
            os.killpg(shell, signal.SIGINT)
        else:
            running.stdout.close()
        assert running.wait(PATIENCE_SECONDS) == (128 + signal.SIGINT if how == "interrupt" else 0)
    assert values(broker, dead) == []
    assert broker.beck(*worker, "-e").lines == ["only"]


def test_a_closed_pipe_ends_a_worker_that_has_nothing_to_do(broker, topic, worker):
    broker.beck("produce", topic, stdin="only")
    with piped(broker, *worker, "--from-beginning", "--exec", "echo done") as running:
        assert running.stdout.readline() == "done\n"
        running.stdout.close()
        assert (running.wait(PATIENCE_SECONDS), running.stderr.read()) == (0, "")
    assert broker.beck(*worker, "-e").lines == []


def test_the_command_does_not_get_becks_own_input(broker, topic, worker):
    broker.beck("produce", topic, stdin="value")
    with start(broker, *worker, "-e", "--exec", "cat", stdin=subprocess.PIPE) as running:
        assert (running.wait(), running.stdout) == (0, "value")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("t --exec cat", "needs --group"),
        ("t -g g --exec=", "empty command"),
        ("t -g g --exec cat --json", "cannot be used with"),
        ("t -g g --retries 1", "needs --exec"),
        ("t -g g --exec cat --retry-topic r", "needs --retries"),
        ("t -g g --exec cat --retry-delay soon", "takes a time such as 500ms"),
        ("t -g g --exec cat --retry-delay 9000h", "a year at most"),
        ("t -g g --exec cat --dead-letter t", "for ever"),
        ("--include t.* -g g --exec cat --dead-letter t-dead", "for ever"),
        ("t -g g --exec cat --retries 1 --retry-topic r --dead-letter r", "for ever"),
    ],
)
def test_wrong_worker_flags(beck, words, cause):
    assert cause in run_beck("consume", *words.split(), "-b", beck.address, code=2).stderr
