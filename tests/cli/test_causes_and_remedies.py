"""A listener that turns a tool away, and TOML's dotted keys: the cause and the remedy, once."""

import pytest

from support.broker import BeckBroker
from support.command import run_beck
from support.names import refusing_address
from support.secured import MISMATCHES, Listeners, as_flags, login


@pytest.fixture(scope="module")
def listeners(tmp_path_factory):
    made = Listeners(tmp_path_factory.mktemp("certificates"))
    settings = made.settings | {"sasl.enabled.mechanisms": "PLAIN"}
    with BeckBroker(tmp_path_factory.mktemp("secured") / "data", settings, made.ports["PLAINTEXT"]):
        yield made


def refusal(line, address, settings):
    flags = ["-b", address, *as_flags(settings)]
    said = run_beck(*line.split(), *flags, stdin="x", code=1, timeout=10).stderr
    assert said.count("\n") == 1 and "cannot reach" not in said and "beck serve" not in said, said
    return said


@pytest.mark.parametrize("line", ["topics", "produce t", "consume t -g g", "ping"])
def test_a_wrong_password_is_a_refused_login(listeners, line):
    settings = listeners.client("LOGIN") | login("PLAIN", password="wrong")
    address = listeners.address("LOGIN")
    with refusing_address() as nobody:
        several = f"{nobody},{address},{address.replace('127.0.0.1', 'localhost')}"
        said = refusal(line, several, settings)
    assert said.startswith("beck: cannot log in to ")
    assert said.count("check the username and password") == 1


@pytest.mark.parametrize("listener, spoken, remedy", MISMATCHES)
def test_another_protocol_is_named(listeners, listener, spoken, remedy):
    settings = listeners.client(spoken) if spoken else {}
    assert remedy in refusal("topics", listeners.address(listener), settings)


def test_a_mechanism_that_is_not_offered_is_named(listeners):
    said = refusal("topics", listeners.address("LOGIN"), listeners.client("LOGIN", "SCRAM-SHA-256"))
    assert "but PLAIN; set sasl.mechanism" in said


@pytest.mark.parametrize(
    "text, longer",
    [
        ("max.connections = 100\nmax.connections.per.ip = 10\n", "max.connections.per.ip"),
        (
            "max.connections.per.ip = 10\r\n# A.\r\nmax.connections=100\r\n",
            "max.connections.per.ip",
        ),
        ("[max]\nconnections = 100\nconnections.per.ip = 10\n", "connections.per.ip"),
        ("max.connections = 100\n[max.connections.per]\nip = 10\n", None),
        ("max.connections = 100\n[max]\nconnections.per.ip = 10\n", None),
    ],
)
def test_toml_keys_that_clash_are_explained(tmp_path, text, longer):
    file = tmp_path / "beck.toml"
    file.write_bytes(text.encode())
    serve = ["serve", "--ephemeral", "--config", file, "--", "true"]
    said = run_beck(*serve, code=None).stderr
    assert said.count("\n") == 1 and "quotes" in said, said
    if longer:
        assert f'"{longer}" =' in said
        file.write_bytes(text.replace(longer, f'"{longer}"').encode())
        run_beck(*serve)
