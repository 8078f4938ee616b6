"""Host names that cannot be looked up. silent_name_server.cpp answers for them."""

from pathlib import Path

import pytest

from support.command import run_beck
from support.faulty_calls import preloading

IMPATIENT = ["-X", "socket.connection.setup.timeout.ms=500"]


@pytest.fixture
def names():
    return preloading(Path(__file__).with_name("silent_name_server.cpp"))


def test_an_unknown_host_is_named(names):
    done = run_beck("topics", "list", "-b", "unknown.invalid:9092", env=names, code=1)
    assert "unknown.invalid:9092" in done.stderr
    assert "name or service not known" in done.stderr


def test_a_tool_exits_without_waiting_for_a_silent_name_server(names):
    words = ["-b", "silent.invalid:9092", *IMPATIENT]
    done = run_beck("topics", "list", *words, env=names, code=1, timeout=30)
    assert "silent.invalid:9092" in done.stderr


def test_silent_names_do_not_keep_a_tool_from_another_broker(names, broker):
    port = broker.address.rpartition(":")[2]
    servers = [f"silent{number}.invalid:9092" for number in range(4)] + [f"localhost:{port}"]
    done = run_beck("ping", "-b", ",".join(servers), *IMPATIENT, env=names, timeout=30)
    assert "is up" in done.stdout
