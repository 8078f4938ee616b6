"""Limits on connections and on the memory that they hold, and quotas."""

import contextlib
import resource
import socket
import struct
import threading
import time
import zlib
from pathlib import Path

import pytest

from support.metrics import Scrape
from support.segments import batch, crc32c, varint
from support.waiting import PATIENCE_SECONDS, wait_until

API_VERSIONS = struct.pack(">ihhih", 10, 18, 0, 7, -1)


def connect(broker, stack):
    return stack.enter_context(socket.create_connection(("127.0.0.1", broker.port), 30))


def is_served(connection):
    with contextlib.suppress(ConnectionError):
        connection.sendall(API_VERSIONS)
        return bool(connection.recv(1 << 16))
    return False


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


@pytest.mark.parametrize(
    "setting, value",
    [
        ("max.connections", 3),
        ("listener.name.plaintext.max.connections", 3),
        ("max.connections.per.ip", 3),
        ("max.connections.per.ip.overrides", "10.0.0.1:9,127.0.0.1:3"),
    ],
)
def test_a_connection_past_a_limit_is_closed_until_another_ends(start_beck, stack, setting, value):
    broker = start_beck({setting: value})
    connections = [connect(broker, stack) for _ in range(4)]
    assert [is_served(each) for each in connections] == [True, True, True, False]
    assert "max.connections" in broker.process.stderr
    connections[0].close()
    wait_until(lambda: is_served(connect(broker, stack)))


def test_an_address_is_held_to_its_rate_of_new_connections(start_beck, stack):
    broker = start_beck({"quota.window.num": 4})
    broker.beck(
        "configs", "alter", "--ip", "127.0.0.1", "--add-config", "connection_creation_rate=1"
    )
    assert sum(is_served(connect(broker, stack)) for _ in range(30)) < 15
    assert "connection_creation_rate" in broker.process.stderr
    wait_until(lambda: is_served(connect(broker, stack)))


def test_an_idle_connection_is_closed_and_one_that_waits_for_records_is_not(start_beck, stack):
    broker = start_beck({"connections.max.idle.ms": 200}, arguments=["--topic", "t"])
    said_at_the_start = broker.process.stderr
    idle, waiting = connect(broker, stack), connect(broker, stack)
    waiting.sendall(fetch_request("t", max_wait_ms=800))
    assert is_served(idle) and idle.recv(1) == b""
    assert waiting.recv(1 << 16)
    assert broker.process.stderr == said_at_the_start


@pytest.mark.parametrize("quota", ["producer_byte_rate", "consumer_byte_rate"])
def test_a_client_is_slowed_to_its_quota_and_others_are_not(start_beck, quota):
    broker = start_beck({"quota.window.num": 2})
    broker.beck("configs", "alter", "--client", "slow", "--add-config", f"{quota}=1000000")
    lines = ("x" * 999 + "\n") * 3000
    small = ["-X", "max.partition.fetch.bytes=100000", "-X", "max.request.size=100000"]
    started = time.monotonic()
    broker.beck("produce", "t", "-X", "client.id=slow", *small, stdin=lines)
    assert broker.beck("consume", "t", "-e", "-X", "client.id=slow", *small).stdout == lines
    # Three seconds' worth, less the burst of one and the last request.
    assert time.monotonic() - started > 1.7
    broker.beck("configs", "alter", "--client", "slow", "--add-config", f"{quota}=1")
    broker.beck("produce", "u", stdin=lines, timeout=20)
    assert broker.beck("consume", "u", "-e", timeout=20).stdout == lines


def test_a_throttle_longer_than_the_request_timeout_is_waited_out(start_beck):
    broker = start_beck({"quota.window.num": 2}, arguments=["--metrics", "127.0.0.1:0"])
    metrics = broker.process.lines[1].removeprefix("metrics are on ")
    broker.beck("configs", "alter", "--client", "slow", "--add-config", "producer_byte_rate=20000")
    settings = ["client.id=slow", "max.request.size=70000", "request.timeout.ms=1000", "retries=1"]
    lines = "x" * 65_000 + "\n" + "y" * 9000 + "\n"
    produced = broker.beck("produce", "t", *(f"-X{each}" for each in settings), stdin=lines)
    assert "over a quota" in produced.stderr and "lost the connection" not in produced.stderr
    assert broker.beck("consume", "t", "-e").stdout == lines
    assert Scrape(metrics)("beck_throttled_requests_total") >= 1


def framed(key, version, body):
    return struct.pack(">ihhih", len(body) + 10, key, version, 1, -1) + body


def named(topic):
    return struct.pack(">ih", 1, len(topic)) + topic.encode()


def fetch_request(topic, max_wait_ms=0, partitions=1, max_bytes=1 << 20):
    wanted = b"".join(struct.pack(">iqi", index, 0, max_bytes) for index in range(partitions))
    head = struct.pack(">iiiib", -1, max_wait_ms, 1, 1 << 30, 0) + named(topic)
    return framed(1, 4, head + struct.pack(">i", partitions) + wanted)


def inflating_request(topic):
    """Half a megabyte of gzip that comes to a thousand times as much."""
    size, packer = 500 << 20, zlib.compressobj(9, wbits=31)
    start = varint(size + 20) + b"\0" + varint(0) * 2 + varint(-1) + varint(size)
    packed = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    packed += (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * 500
    covered = batch(0, [(None, b"")], attributes=1)[21:61] + packed
    records = struct.pack(">qiibI", 0, len(covered) + 9, 0, 2, crc32c(covered)) + covered
    data = struct.pack(">iii", 1, 0, len(records)) + records
    return framed(0, 7, struct.pack(">hhi", -1, 1, 30000) + named(topic) + data)


@pytest.mark.footprint
def test_a_normal_client_is_served_among_thousands_that_are_not(start_beck, stack):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 12_000:
        pytest.skip("it needs 12,000 file descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    broker = start_beck(arguments=["--topic", "wide:64", "--topic", "bombs"])
    lines = "".join(f"{number}:" + "x" * 200 + "\n" for number in range(6000))
    broker.beck("produce", "wide", "-K", ":", "-X", "batch.size=2000", stdin=lines)
    half = memoryview(struct.pack(">i", 100_000_000) + bytes(50_000_000))
    bomb, refusals, stopping = inflating_request("bombs"), [], threading.Event()

    def send_half(connection):
        with contextlib.suppress(OSError):
            connection.sendall(half)

    def send_bombs(connection):
        while not stopping.is_set():
            connection.sendall(bomb)
            refusals.append(struct.unpack_from(">h", connection.recv(1 << 16), 27)[0])

    idle = [connect(broker, stack) for _ in range(5000)]
    assert is_served(idle[-1])
    for _ in range(200):
        threading.Thread(target=send_half, args=[connect(broker, stack)], daemon=True).start()
    for _ in range(200):
        connect(broker, stack).sendall(fetch_request("wide", partitions=64, max_bytes=15_000) * 20)
    bomber = threading.Thread(target=send_bombs, args=[connect(broker, stack)])
    bomber.start()
    stack.callback(bomber.join, PATIENCE_SECONDS)
    stack.callback(stopping.set)

    rounds, patient = 0, ("-X", "socket.connection.setup.timeout.ms=30000")
    while rounds < 3 or len(refusals) < 3 or "slow to send" not in broker.process.stderr:
        rounds += 1
        assert rounds < 200
        broker.beck("produce", f"normal-{rounds}", *patient, stdin=lines * 3)
        assert broker.beck("consume", f"normal-{rounds}", "-e", *patient).stdout == lines * 3
    status = Path(f"/proc/{broker.process.pid}/status").read_text()
    peak_kib = int(status.split("VmHWM:")[1].split()[0])
    print(f"{rounds} rounds, at most {peak_kib} KiB")
    assert peak_kib < 500_000 and is_served(idle[0])
    assert set(refusals) == {10}  # MESSAGE_TOO_LARGE
