"""What a connection may still do after its login, its quota or its input has run out."""

import base64
import hashlib
import hmac
import socket
import ssl
import struct

import pytest

from support.metrics import ask, connect, string
from support.names import unique_name
from support.secured import PASSWORD, Listeners, jaas
from support.waiting import wait_until
from support.wire import make_batch

PRODUCE, METADATA, HANDSHAKE, AUTHENTICATE = 0, 3, 17, 36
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


def log_in_with_scram(client, user):
    def exchange(text):
        answer = ask(client, AUTHENTICATE, 0, struct.pack(">i", len(text)) + text.encode())
        assert answer[:2] == bytes(2), answer
        return answer[8 + max(struct.unpack_from(">h", answer, 2)[0], 0) :].decode()

    assert ask(client, HANDSHAKE, 1, string(b"SCRAM-SHA-256"))[:2] == bytes(2)
    first = f"n={user},r=nonce"
    challenge = exchange(f"n,,{first}")
    nonce, salt, iterations = (part[2:] for part in challenge.split(","))
    salted = hashlib.pbkdf2_hmac(
        "sha256", PASSWORD.encode(), base64.b64decode(salt), int(iterations)
    )
    key = hmac.digest(salted, b"Client Key", "sha256")
    last = f"c=biws,r={nonce}"
    signed = f"{first},{challenge},{last}".encode()
    signature = hmac.digest(hashlib.sha256(key).digest(), signed, "sha256")
    proof = bytes(a ^ b for a, b in zip(key, signature, strict=True))
    exchange(f"{last},p={base64.b64encode(proof).decode()}")


def is_served(client):
    return ask(client, METADATA, 1, bytes(4)) is not None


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


@pytest.mark.parametrize(
    "change, told",
    [
        ("--user alice --delete-config SCRAM-SHA-256", "removed"),
        ("--user alice --add-config SCRAM-SHA-256=[password=new]", "changed"),
        ("--broker 1 --add-config listener.name.login.sasl.enabled.mechanisms=PLAIN", "removed"),
    ],
)
def test_a_connection_ends_with_its_scram_credential(node, listeners, change, told):
    listeners.add_scram_user(node)
    with connect(listeners.address("LOGIN")) as client:
        log_in_with_scram(client, "alice")
        listeners.add_scram_user(node, "other")
        node.beck("configs", "alter", "--user", "alice", "--delete-config", "SCRAM-SHA-512")
        assert is_served(client)
        node.beck("configs", "alter", *change.split())
        assert not is_served(client)
    assert f"SCRAM-SHA-256 credential of 'alice' has been {told}" in node.process.stderr


@pytest.mark.parametrize("users", [{"user_alice": "new"}, {"user_bob": PASSWORD}])
def test_a_connection_ends_with_its_plain_password(node, listeners, users):
    def set_users(**options):
        change = "listener.name.login.plain.sasl.jaas.config=" + jaas("PLAIN", **options)
        node.beck("configs", "alter", "--broker", "1", "--add-config", change)

    with connect(listeners.address("LOGIN")) as client:
        log_in(client, PASSWORD)
        set_users(user_alice=PASSWORD, user_carol="another")
        assert is_served(client)
        set_users(**users)
        assert not is_served(client)


def test_auto_created_topics_count_against_the_mutation_rate(node):
    def ask_about(*topics):
        names = b"".join(string(topic.encode()) for topic in topics)
        with connect(node.address) as client:
            assert ask(client, METADATA, 1, struct.pack(">i", len(topics)) + names)
        return node.beck("topics", "list").lines

    quota = ("configs", "alter", "--user", "ANONYMOUS")
    node.beck(*quota, "--add-config", "controller_mutation_rate=0.001")
    assert ask_about("a", "b") == ["a"]
    assert ask_about("c", "__consumer_offsets") == ["__consumer_offsets", "a"]
    assert "controller_mutation_rate is used up" in node.process.stderr
    assert "controller_mutation_rate" in node.beck("topics", "create", "d", code=1).stderr
    node.beck(*quota, "--delete-config", "controller_mutation_rate")
    wait_until(lambda: "c" in ask_about("c"))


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
