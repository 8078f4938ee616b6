"""A tool that has waited two seconds says for what, in one line."""

import contextlib
import re
import signal
import socket
import subprocess

from support.command import BECK, run_beck
from support.local_nodes import LocalNodes
from support.names import refusing_address, unique_name
from support.process import Background

# Far less than any time after which a tool gives up.
SOON = 15


def notice_of(tool):
    tool.wait_until(lambda: tool.stderr.endswith("\n"), "a notice", SOON)
    assert tool.stderr.startswith("beck: waiting for "), tool.stderr
    return tool.stderr


def feed(tool, text):
    tool.process.stdin.write(text.encode())
    tool.process.stdin.flush()


@contextlib.contextmanager
def silent_address():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        yield f"127.0.0.1:{silent.getsockname()[1]}"


@contextlib.contextmanager
def producing(node, *flags):
    """A producer that has written its first record."""
    words = [BECK, "produce", "t", "-b", node.address, *flags]
    with Background(*words, stdin=subprocess.PIPE) as tool, tool.process.stdin:
        feed(tool, "first\n")
        tool.wait_until(lambda: node.beck("get-offsets", "t", code=None).stdout == "t:0:1\n")
        yield tool


def test_a_server_that_accepts_and_never_answers():
    lines = ["topics", "consume t", "share-consume t", "produce t", "ping", "features describe"]
    with silent_address() as address, contextlib.ExitStack() as stack:
        commands = [[*line.split(), "-b", address] for line in lines]
        commands.append(["metadata-quorum", "describe", "--status", "-C", address])
        for tool in [stack.enter_context(Background(BECK, *words)) for words in commands]:
            assert address in notice_of(tool)


def test_ping_says_once_why_it_goes_on_waiting():
    with refusing_address() as address:
        said = run_beck("ping", "-b", address, "--wait", "4s", code=1).stderr.splitlines()
    assert len(said) == 2
    assert said[0].startswith(f"beck: waiting for a broker: cannot reach {address}")


def test_a_broker_that_stops_answering(start_beck):
    node = start_beck()
    with producing(node) as producer:
        with Background(BECK, "consume", "t", "--from-beginning", "-b", node.address) as consumer:
            consumer.wait_until(lambda: consumer.lines)
            node.process.process.send_signal(signal.SIGSTOP)
            try:
                feed(producer, "second\n")
                assert f"{node.address} to answer the request Produce" in notice_of(producer)
                assert f"{node.address} to answer the request Fetch" in notice_of(consumer)
            finally:
                node.process.process.send_signal(signal.SIGCONT)
        producer.process.stdin.close()
        assert producer.wait() == 0 and producer.stderr.count("\n") == 1


def test_a_producer_whose_broker_has_gone_says_so_once(start_beck):
    node = start_beck()
    with producing(node, "-X", "delivery.timeout.ms=5000") as producer:
        node.kill()
        feed(producer, "second\n")
        assert f"cannot write to t-0: cannot reach {node.address}" in notice_of(producer)
        assert producer.wait() == 1 and producer.stderr.count("waiting for") == 1


def test_a_topic_that_does_not_come(start_beck):
    node = start_beck({"auto.create.topics.enable": "false"})
    words = [BECK, "produce", "t", "-b", node.address]
    with Background(*words, stdin=subprocess.PIPE) as tool, tool.process.stdin:
        feed(tool, "x\n")
        assert "topic 't' does not exist" in notice_of(tool)


def test_no_leader_and_then_no_controller_or_coordinator(tmp_path):
    with LocalNodes("--data-dir", tmp_path / "nodes") as cluster:
        first, second = sorted({1, 2, 3} - {cluster.leader})
        left = ["-b", cluster.nodes[cluster.leader]["address"]]
        run_beck("topics", "create", "t", "--replica-assignment", first, *left)
        cluster.signal_node(first, signal.SIGTERM)
        run_beck("ping", *left, "--wait", "30s")
        with Background(BECK, "get-offsets", "t", *left) as tool:
            assert "waiting for a leader" in notice_of(tool)
        with Background(BECK, "produce", "t", *left, stdin=subprocess.PIPE) as tool:
            with tool.process.stdin:
                feed(tool, "x\n")
            assert "waiting for a leader: cannot write to t-0" in notice_of(tool)
        cluster.signal_node(second)
        for line, awaited in [
            ("topics create other", "CreateTopics|controller"),
            ("consumer-groups describe g", "coordinator|FindCoordinator"),
            ("produce t --transactional-id x", "coordinator|FindCoordinator"),
        ]:
            with Background(BECK, *line.split(), *left) as tool:
                assert re.search(awaited, notice_of(tool))


def test_waiting_for_records_or_input_is_no_cause(beck):
    topic = unique_name()
    beck.beck("topics", "create", topic)
    with silent_address() as silent:
        both = ["-b", f"{silent},{beck.address}"]
        words = [BECK, "produce", topic, *both]
        with Background(*words, stdin=subprocess.PIPE) as idle, idle.process.stdin:
            patient = ["--timeout-ms", 3500, "-X", "fetch.max.wait.ms=3000"]
            consumer = run_beck("consume", topic, *both, *patient, code=None)
            assert "waiting for" not in consumer.stderr + idle.stderr
