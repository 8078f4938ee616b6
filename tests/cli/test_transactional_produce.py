"""`produce --transactional-id` commits all of its input or none of it."""

import contextlib
import json
import signal
import struct
import subprocess
import threading
import types

import pytest

from support.command import run_beck
from support.directories import verify
from support.front import API_VERSIONS, front
from support.pipelines import MANY, create, send, start
from support.transactional_produce import (
    commit,
    committed,
    described,
    end_input,
    open_transaction,
    written,
)
from support.waiting import wait_until

PRODUCE, METADATA, FIND_COORDINATOR, ADD_PARTITIONS, END_TXN = 0, 3, 10, 24, 26


@contextlib.contextmanager
def relay(broker, hides_version_2=False, on_end=None):
    """Stands for the broker, and notes in `seen` the key and version of each request."""

    def place(port):
        return b"127.0.0.1" + struct.pack(">i", int(port))

    def answer(client):
        seen.append((client.key, client.version))
        if client.key == END_TXN and on_end:
            return on_end(client)
        frame = client.ask(broker)
        if client.key == API_VERSIONS and hides_version_2:
            return frame.replace(b"transaction.version", b"transaction_version")
        if client.key in (METADATA, FIND_COORDINATOR):
            return frame.replace(place(broker.port), place(address.split(":")[1]))
        return frame

    seen = []
    with front(answer) as address:
        yield types.SimpleNamespace(
            address=address,
            seen=seen,
            beck=lambda tool, *words, **options: run_beck(tool, "-b", address, *words, **options),
        )


def assert_aborted(broker, topic, stderr, cause):
    assert stderr.count("\n") == 1, stderr
    assert cause in stderr
    assert stderr.endswith(f"; transaction '{topic}' was aborted\n")
    # An open transaction would hide this record.
    broker.beck("produce", topic, "-p", 0, stdin="after\n")
    assert wait_until(lambda: committed(broker, topic)) == ["after"]


@pytest.mark.parametrize(
    ("hides_version_2", "versions"),
    [
        (False, {(PRODUCE, 12), (END_TXN, 5)}),
        (True, {(PRODUCE, 11), (ADD_PARTITIONS, 3), (END_TXN, 4)}),
    ],
)
def test_both_flows_commit_and_abort(broker, topic, hides_version_2, versions):
    create(broker, topic, 3)
    with relay(broker, hides_version_2) as server:
        with open_transaction(server, topic, topic, ["lost"]) as producer:
            assert producer.stop() == 143
        commit(server, topic, topic, MANY[:9000], "-X", "batch.size=20000", "-z", "lz4")
    assert sorted(committed(broker, topic)) == MANY[:9000]
    assert {
        each for each in server.seen if each[0] in (PRODUCE, ADD_PARTITIONS, END_TXN)
    } == versions


def test_nothing_shows_until_the_input_ends(broker, topic):
    create(broker, topic)
    with open_transaction(broker, topic, topic, ["a", "b"]) as producer:
        assert committed(broker, topic) == []
        send(producer, ["c"])
        assert (end_input(producer), producer.stderr) == (0, "")
    assert committed(broker, topic) == ["a", "b", "c"]


def test_several_topics_share_the_transaction(broker, topic):
    topics = [topic, f"{topic}-other"]

    def produce(value, tail, code):
        lines = [json.dumps({"topic": name, "value": value}) for name in topics]
        flags = ["--json", "--sync", "-X", f"transactional.id={topic}"]
        broker.beck("produce", *flags, stdin="\n".join(lines) + tail, code=code)

    produce("lost", "{}", 1)
    produce("kept", "", 0)
    for name in topics:
        assert (written(broker, name), committed(broker, name)) == (["lost", "kept"], ["kept"])


def test_empty_input_writes_nothing(broker, topic):
    create(broker, topic)
    commit(broker, topic, topic, [])
    assert broker.beck("get-offsets", topic).lines == [f"{topic}:0:0"]
    assert described(broker, topic)["state"] == "Empty"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("no separator", "line 2: it has no key separator"),
        ("k:" + "x" * 1_100_000, "line 2: the record takes"),
        ("k:" + "x" * 3000, "line 2: cannot deliver to"),
    ],
    ids=["bad", "too large for the client", "too large for the topic"],
)
def test_a_bad_line_aborts(broker, topic, line, cause):
    create(broker, topic, 1, "--config=max.message.bytes=2000")
    flags = ["-K:", "--sync", "--transactional-id", topic]
    failed = broker.beck("produce", topic, *flags, stdin=f"k:first\n{line}\nk:last\n", code=1)
    assert written(broker, topic) == ["first"]
    assert_aborted(broker, topic, failed.stderr, cause)


def test_a_failure_among_batches_in_flight_aborts(broker, topic):
    create(broker, topic, 3)
    lines = "\n".join(f"{i}:{line}" for i, line in enumerate(MANY)) + "\nbad\n"
    failed = broker.beck("produce", topic, "-K:", "--transactional-id", topic, stdin=lines, code=1)
    assert_aborted(broker, topic, failed.stderr, f"line {len(MANY) + 1}: ")


def test_a_read_error_aborts(broker, topic, tmp_path):
    create(broker, topic)
    failed = broker.beck("produce", topic, "--file", tmp_path, "--transactional-id", topic, code=1)
    assert_aborted(broker, topic, failed.stderr, "cannot read the input")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_aborts(broker, topic, how):
    create(broker, topic)
    with open_transaction(broker, topic, topic, ["a"]) as producer:
        assert producer.stop(how) == 128 + how
        assert_aborted(broker, topic, producer.stderr, "stopped by a signal")


def test_the_timeout_aborts_a_stream_that_stalls(broker, topic):
    create(broker, topic)
    flags = ["--transactional-id", topic, "-X", "transaction.timeout.ms=300"]
    with start(broker, "produce", topic, *flags, stdin=subprocess.PIPE) as producer:
        send(producer, ["a"])
        assert producer.wait() == 1
        assert_aborted(broker, topic, producer.stderr, "within transaction.timeout.ms=300")


@pytest.mark.parametrize("more", [[], ["more"]], ids=["at the commit", "at a write"])
def test_a_second_producer_fences_the_first(broker, topic, more):
    create(broker, topic)
    with open_transaction(broker, topic, topic, ["a"]) as producer:
        commit(broker, topic, topic, [])
        send(producer, more)
        assert end_input(producer) == 1
        assert_aborted(broker, topic, producer.stderr, "fenced by another producer")


def test_the_next_run_aborts_what_a_killed_one_left(broker, topic):
    create(broker, topic)
    with open_transaction(broker, topic, topic, ["lost"]) as producer:
        producer.kill()
    assert described(broker, topic)["state"] == "Ongoing"
    commit(broker, topic, topic, ["kept"])
    assert committed(broker, topic) == ["kept"]


@pytest.mark.parametrize("hides_version_2", [False, True])
def test_a_commit_whose_answer_is_lost_is_asked_for_again(broker, topic, hides_version_2):
    def lose_the_first(client):
        frame = client.ask(broker)
        if not was_lost.is_set():
            was_lost.set()
            raise ConnectionError
        return frame

    was_lost = threading.Event()
    create(broker, topic)
    with relay(broker, hides_version_2, lose_the_first) as server:
        commit(server, topic, topic, ["once"])
    assert was_lost.is_set()
    assert committed(broker, topic) == ["once"]


def test_an_unknown_outcome_has_a_status_of_its_own(broker, topic):
    def lose_it_and_fence(client):
        frame = client.ask(broker)
        if not was_lost.is_set():
            was_lost.set()
            broker.beck("transactions", "terminate", topic)
            raise ConnectionError
        return frame

    was_lost = threading.Event()
    create(broker, topic)
    with relay(broker, on_end=lose_it_and_fence) as server:
        failed = server.beck("produce", topic, "--transactional-id", topic, stdin="a\n", code=3)
    assert failed.stderr.startswith(f"beck: transaction '{topic}' may or may not be committed: ")
    assert committed(broker, topic) == ["a"]


def test_a_timeout_above_the_brokers_limit_is_named(broker, topic):
    flags = ["--transactional-id", topic, "-X", "transaction.timeout.ms=900001"]
    assert "transaction.max.timeout.ms" in broker.beck("produce", topic, *flags, code=1).stderr


@pytest.mark.parametrize(
    ("flag", "cause"), [("--skip-invalid", "--skip-invalid cannot"), ("-Xacks=1", "acks=all")]
)
def test_what_would_break_the_promise_is_refused(flag, cause):
    assert cause in run_beck("produce", "t", "--transactional-id=x", flag, code=2).stderr


def test_a_transaction_outlives_a_kill_of_the_broker(start_beck):
    node = start_beck()
    create(node, "t")
    with open_transaction(node, "t", "import", ["a"]) as producer:
        node.kill()
        send(producer, ["b"])
        producer.process.stdin.close()
        node.start()
        assert producer.wait() == 0, producer.stderr
    assert committed(node, "t") == ["a", "b"]
    assert verify(node.data_dir).findings == []


def test_a_commit_that_reaches_nobody_is_known_to_have_failed(start_beck):
    node = start_beck()
    create(node, "t")
    commit(node, "t", "import", [])  # So that the short wait below is not for a new coordinator.
    with open_transaction(node, "t", "import", ["a"], "--sync", "-Xmax.block.ms=3000") as producer:
        node.stop()
        node.process = None
        assert end_input(producer) == 1
        assert "'import' is not committed, and may stay open" in producer.stderr
    assert committed(node.start(), "t") == []
