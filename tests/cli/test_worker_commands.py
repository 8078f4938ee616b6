"""The time limit and the standard error of a command, under both kinds of worker."""

import subprocess

import pytest

from support.command import run_beck
from support.names import unique_name
from support.pipelines import piped, records, start, values
from support.waiting import PATIENCE_SECONDS, wait_until
from support.workers import headers_of, is_running


@pytest.fixture(params=["consume", "share-consume"])
def tool(request):
    return request.param


@pytest.fixture
def dead():
    return unique_name()


@pytest.fixture
def worker(tool, topic, group, dead):
    return [tool, topic, "-g", group, "-e", "--dead-letter", dead]


def test_a_dead_letter_has_its_history_and_the_last_tries_standard_error(
    group_broker, topic, group, dead, worker
):
    group_broker.beck("produce", topic, "-K:", "-H", "h=1", stdin="k:good\nk:bad")
    command = 'v=$(cat); echo "$v on try $BECK_TRY" >&2; [ $v = good ] || exit 3'
    outcome = group_broker.beck(*worker, "--exec", command, "--retries", 1, "--retry-delay", 1)
    said = [line for line in outcome.stderr.splitlines() if not line.startswith("beck:")]
    assert said == ["good on try 1", "bad on try 1", "bad on try 2"]
    (letter,) = records(group_broker, dead)
    assert (letter["key"], letter["value"]) == ("k", "bad")
    assert headers_of(letter) == {
        "h": "1",
        "beck.origin.topic": topic,
        "beck.origin.partition": "0",
        "beck.origin.offset": "1",
        "beck.origin.timestamp": str(records(group_broker, topic)[1]["timestamp"]),
        "beck.group": group,
        "beck.tries": "2",
        "beck.failure": "exit status 3",
        "beck.stderr": "bad on try 2\n",
    }
    assert group_broker.beck(*worker, "--exec", "echo again").stdout == ""


def test_all_of_standard_error_is_passed_on_and_its_end_is_kept(group_broker, topic, dead, worker):
    text = "€" * 200_000 + "the end!"
    group_broker.beck("produce", topic, stdin=text)
    outcome = group_broker.beck(*worker, "--exec", "cat >&2; false", "--retries", 0)
    assert outcome.stderr.startswith(text + "beck: ")
    assert headers_of(records(group_broker, dead)[0])["beck.stderr"] == "€" * 1362 + "the end!"


def test_a_background_child_neither_hangs_the_worker_nor_loses_its_standard_error(
    group_broker, topic, dead, worker, tmp_path
):
    group_broker.beck("produce", topic, stdin="a\nb")
    late = f"while [ -d {tmp_path} ] && [ ! -e {tmp_path}/go ]; do sleep 0.02; done; echo late >&2"
    command = f"({late}) & echo early >&2; false"
    try:
        with start(group_broker, *worker, "--exec", command, "--retries", 0) as running:
            assert running.wait() == 0
            (tmp_path / "go").touch()
            wait_until(lambda: running.stderr.count("late\n") == 2)
    finally:
        (tmp_path / "go").touch()
    tails = [headers_of(letter)["beck.stderr"] for letter in records(group_broker, dead)]
    assert tails == ["early\n", "early\n"]


def test_a_stalled_reader_of_standard_error_holds_up_only_the_command(
    group_broker, tool, topic, group, dead, tmp_path
):
    group_broker.beck("topics", "create", topic, "--partitions", 2)
    group_broker.beck("produce", topic, "-p", 0, stdin="loud")
    loud = "head -c 100000 /dev/zero >&2; touch full; head -c 900000 /dev/zero >&2"
    command = f'if [ "$(cat)" = loud ]; then {loud}; else touch quiet-$BECK_OFFSET; fi'
    flags = ["--from-beginning", "-n", 3, "-j", 2, "--exec", command, "--dead-letter", dead]
    with piped(group_broker, tool, topic, "-g", group, *flags, cwd=tmp_path) as running:
        wait_until((tmp_path / "full").exists)
        group_broker.beck("produce", topic, "-p", 1, stdin="quiet\nquiet")
        wait_until((tmp_path / "quiet-1").exists)
        assert running.communicate(timeout=PATIENCE_SECONDS) == ("", "\0" * 1_000_000)
        assert running.returncode == 0


def test_a_time_limit_is_a_failed_try(group_broker, topic, dead, worker):
    group_broker.beck("produce", topic, stdin="600\n0")
    command = 'echo "try $BECK_TRY" >&2; exec sleep $(cat)'
    flags = ["--exec", command, "--exec-timeout", "1s", "--retries", 1, "--retry-delay", 1]
    group_broker.beck(*worker, *flags)
    (letter,) = records(group_broker, dead)
    history = headers_of(letter)
    assert (letter["value"], history["beck.tries"]) == ("600", "2")
    assert (history["beck.failure"], history["beck.stderr"]) == ("timed out after 1s", "try 2\n")


def test_a_time_limit_ends_the_whole_process_group(group_broker, topic, dead, worker):
    group_broker.beck("produce", topic, stdin="only")
    polite = "(trap 'echo terminated; exit' TERM; sleep 600 & wait) &"
    command = f"{polite} (trap '' TERM; exec sleep 600) >&- 2>&- & echo $!; wait"
    flags = ["--exec", command, "--exec-timeout", "1s", "--retries", 0]
    stubborn, farewell = group_broker.beck(*worker, *flags).lines
    assert farewell == "terminated"
    wait_until(lambda: not is_running(stubborn))
    assert values(group_broker, dead) == ["only"]


def test_without_a_dead_letter_topic_the_command_has_the_workers_own_standard_error(
    group_broker, tool, topic, group
):
    group_broker.beck("produce", topic, stdin="only")
    command = "[ /proc/$$/fd/2 -ef /proc/$PPID/fd/2 ] && echo same"
    flags = [tool, topic, "-g", group, "-e", "--exec", command]
    with piped(group_broker, *flags, stderr=subprocess.DEVNULL) as running:
        assert running.stdout.read() == "same\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--exec-timeout 1s", "needs --exec"),
        ("--dead-letter d", "needs --exec"),
        ("-j 2", "needs --exec"),
        ("--exec cat -j 0", "--jobs"),
        ("--exec cat --exec-timeout 0", "leave it out"),
        ("--exec cat --exec-timeout soon", "takes a time such as 500ms"),
        ("--exec cat --dead-letter t", "for ever"),
    ],
)
def test_wrong_usage(group_broker, tool, words, cause):
    flags = ["t", "-g", "g", *words.split(), "-b", group_broker.address]
    assert cause in run_beck(tool, *flags, code=2).stderr
