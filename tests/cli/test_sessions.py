"""What a connection may still do after its login, its quota or its input has run out."""

import socket
import ssl
import struct

import pytest

from support.metrics import ask, connect, string
from support.names import unique_name
from support.secured import PASSWORD, Listeners, jaas
from support.waiting import wait_until
from support.wire import make_batch

PRODUCE, HANDSHAKE, AUTHENTICATE = 0, 17, 36
LIFETIME_MS = 3_600_000


@pytest.fixture
def listeners(tmp_path):
    return Listeners(tmp_path)


@pytest.fixture
def node(listeners, start_beck):
    settings = listeners.settings | {
        "listener.name.login.plain.connections.max.reauth.ms": LIFETIME_MS,
        "queued.max.request.bytes": 1_000_000,
        "socket.request.max.bytes": 1_000_000,
    }
    return start_beck(settings, port=listeners.ports["PLAINTEXT"])


def log_in(client, password):
    assert ask(client, HANDSHAKE, 1, string(b"PLAIN"))[:2] == bytes(2)
    token = f"\0alice\0{password}".encode()
    return ask(client, AUTHENTICATE, 1, struct.pack(">i", len(token)) + token)


def produce_request(topic, size, acks):
    batch = make_batch([b"v" * size])
    body = struct.pack(">hhii", -1, acks, 60_000, 1) + string(topic.encode())
    return body + struct.pack(">iii", 1, 0, len(batch)) + batch


def limited_topic(node, rate):
    node.beck(
        "configs", "alter", "--user", "ANONYMOUS", "--add-config", f"producer_byte_rate={rate}"
    )
    topic = unique_name()
    node.beck("topics", "create", topic)
    return topic


def test_a_password_that_was_changed_renews_no_login(node, listeners):
    with connect(listeners.address("LOGIN")) as client:
        assert log_in(client, PASSWORD)[-8:] == struct.pack(">q", LIFETIME_MS)
        change = "listener.name.login.plain.sasl.jaas.config=" + jaas("PLAIN", user_alice="new")
        node.beck("configs", "alter", "--broker", "1", "--add-config", change)
        assert log_in(client, "new")[:2] == bytes(2)
        assert b"Authentication failed" in log_in(client, PASSWORD)


def test_a_renewal_is_held_to_the_size_of_a_login(node, listeners):
    with connect(listeners.address("LOGIN")) as client:
        log_in(client, PASSWORD)
        assert b"sasl.server.max.receive.size" in log_in(client, "\0" * 600_000)


def test_a_throttled_producer_holds_no_room_that_others_need(node):
    request = produce_request(limited_topic(node, 100), 400_000, acks=1)
    clients = [connect(node.address) for _ in range(8)]
    for client in clients:
        assert ask(client, PRODUCE, 8, request)
    assert "closing" not in node.process.stderr
    for client in clients:
        client.close()


def test_what_came_with_the_end_of_tls_is_served_after_a_throttle(node, listeners):
    topic = limited_topic(node, 1000)
    frames = b""
    for size in (10_300, 1, 1):
        frame = struct.pack(">hhih", PRODUCE, 8, 0, -1) + produce_request(topic, size, acks=0)
        frames += struct.pack(">i", len(frame)) + frame
    context = ssl.create_default_context(cafile=listeners.authority.certificate)
    with context.wrap_socket(connect(listeners.address("TLS")), server_hostname="127.0.0.1") as tls:
        tls.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)  # So that it all comes in one read.
        tls.sendall(frames)
        tls.setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            tls.unwrap()
        tls.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 0)
        wait_until(lambda: node.beck("get-offsets", topic).lines == [f"{topic}:0:3"])
