"""Past a limit of docs/limits.md, the refusal names it. tests/unit has the large counts."""

import struct
import zlib

import pytest

from support.metrics import ask, connect, string
from support.names import unique_name
from support.wire import make_batch

PRODUCE, METADATA = 0, 3


def await_warning(broker, text):
    broker.process.wait_until(lambda: text in broker.process.stderr, text)


def test_a_request_is_refused_at_its_length(beck):
    with connect(beck.address) as client:
        client.sendall(struct.pack(">i", (100 << 20) + 1))
        assert client.recv(1) == b""
    await_warning(beck, "the limit is 104857600")


def test_the_elements_of_a_requests_arrays(beck):
    count = 2_000_001
    with connect(beck.address) as client:
        assert ask(client, METADATA, 1, struct.pack(">i", count) + string(b"") * count) is None
    await_warning(beck, "the limit of 2000000 array elements")


def test_a_batch_that_decompresses_to_too_much(beck):
    topic = unique_name()
    beck.beck("topics", "create", topic)
    packer = zlib.compressobj(wbits=31)
    payload = b"".join(packer.compress(bytes(1 << 20)) for _ in range(257)) + packer.flush()
    batch = make_batch([b""], attributes=1, payload=payload)
    body = struct.pack(">hhii", -1, 1, 60_000, 1) + string(topic.encode())
    with connect(beck.address) as client:
        answer = ask(client, PRODUCE, 8, body + struct.pack(">iii", 1, 0, len(batch)) + batch)
    assert b"the limit of 268435456 bytes" in answer


def test_the_partitions_of_one_request(beck):
    refused = beck.beck("topics", "create", unique_name(), "--partitions", 10_001, code=1)
    assert "at most 10000 partitions" in refused.stderr


@pytest.mark.parametrize(
    ("flags", "text", "named"),
    [
        ([], "x" * (3 << 20), "over 2097152 bytes long, more than max.request.size allows"),
        (["--json"], '{"value":"' + "x" * (8 << 20), "over 7340032 bytes long"),
        (["--json"], '{"value":' + "[" * 32, "nested more than 32 levels"),
    ],
    ids=["line", "object", "nesting"],
)
def test_the_input_of_produce(beck, flags, text, named):
    assert named in beck.beck("produce", unique_name(), *flags, stdin=text, code=1).stderr


def test_the_nesting_of_a_json_file(beck, tmp_path):
    path = tmp_path / "offsets.json"
    path.write_text('{"partitions":' + "[" * 1024 + "]" * 1024 + "}")
    refused = beck.beck("delete-records", "--offset-json-file", path, code=1)
    assert "nested more than 1024 levels" in refused.stderr
