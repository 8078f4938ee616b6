"""In a group, only records that the reader of the pipe has finished are committed."""

import os
import signal

import pytest

from support.command import BECK, run
from support.pipelines import MANY, create, lag, piped, write
from support.waiting import PATIENCE_SECONDS, wait_until


def through(broker, reader, *member, code=0):
    script = f'"$@" | {reader}'
    return run("sh", "-c", script, "sh", BECK, *member, "-b", broker.address, code=code).lines


@pytest.mark.parametrize(
    ("reader", "finished"),
    [
        ("true", 0),
        ("head -1", 1),
        ("head -5000", 5000),
        ("cat | head -1", 1),
        ("sed s/^// | cat | head -3", 3),
        ("{ read -r a; read -r b; read -r c; }", 2),
        ("{ head -c 20000 >/dev/null; sleep 1.5; }", 0),
    ],
)
def test_the_next_run_starts_no_later_than_the_first_unfinished_record(
    broker, long_topic, group, reader, finished
):
    member = ["consume", long_topic, "-g", group, "-e"]
    through(broker, reader, *member)
    rest = broker.beck(*member).lines
    assert len(MANY) - len(rest) <= finished
    assert rest == MANY[-len(rest) :]


@pytest.mark.parametrize("limit", [[], ["-n", 3]])
def test_a_reader_that_could_take_everything_at_once_has_not_finished_it(
    broker, topic, group, limit
):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "-e"]
    through(broker, "{ dd bs=4096 count=1 2>/dev/null; sleep 1.5; }", *member, *limit)
    assert broker.beck(*member).lines == ["a", "b", "c"]


@pytest.mark.parametrize("reader", ["cat", "sort", "while read -r line; do :; done", "head -9"])
def test_a_reader_that_waits_for_the_end_has_finished_everything(broker, topic, group, reader):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "-e"]
    through(broker, reader, *member)
    assert broker.beck(*member).lines == []


@pytest.mark.parametrize("job", ["sleep 1.5", "result=$(sleep 1.5)"])
@pytest.mark.parametrize(("then", "rest"), [("exit", ["only"]), (":", [])])
def test_the_last_record_is_committed_only_if_its_job_comes_back(
    broker, topic, group, job, then, rest
):
    broker.beck("produce", topic, stdin="only")
    member = ["consume", topic, "-g", group, "-e"]
    through(broker, f"while read -r line; do {job}; {then}; done", *member)
    assert broker.beck(*member).lines == rest


def test_a_slow_loop_that_dies_repeats_only_the_record_in_hand(broker, topic, group):
    create(broker, topic, 3)
    write(broker, topic, [{"partition": i % 3, "value": str(i)} for i in range(9)])
    member = ["consume", topic, "-g", group, "-e"]
    loop = '{ for _ in 1 2; do read -r job; sleep 1.5; echo "$job"; done; read -r job; exit 1; }'
    done = through(broker, loop, *member, code=1)
    assert sorted(done + broker.beck(*member).lines) == list("012345678")


def test_the_last_record_is_committed_while_idle_and_taken_back_if_its_reader_dies(
    broker, topic, group
):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "--from-beginning"]
    with piped(broker, *member, "-X", "auto.commit.interval.ms=50") as consumer:
        assert [consumer.stdout.readline() for _ in range(3)] == ["a\n", "b\n", "c\n"]
        wait_until(lambda: lag(broker, group) == 0)
        consumer.stdout.close()
        assert (consumer.wait(PATIENCE_SECONDS), consumer.stderr.read()) == (0, "")
    assert broker.beck(*member, "-e").lines == ["c"]


def test_a_signal_ends_the_wait_for_the_reader(broker, topic, group):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "-e"]
    with piped(broker, *member) as consumer:
        assert os.read(consumer.stdout.fileno(), 2) == b"a\n"
        consumer.terminate()
        assert consumer.wait(PATIENCE_SECONDS) == 128 + signal.SIGTERM
    assert broker.beck(*member).lines == ["a", "b", "c"]
