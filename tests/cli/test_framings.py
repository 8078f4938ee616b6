"""Which compressed streams a broker takes. tests/interop holds the same cases against Kafka."""

import struct

import pytest

from support.command import run_beck
from support.framings import DAMAGED, IRREGULAR, STANDARD, UNREADABLE_IN_JAVA, VALUES, batch_with
from support.metrics import ask, connect, string
from support.segments import write_segment

PRODUCE, INVALID_RECORD = 0, 87


def produce(broker, topic, codec, payload):
    """Gives the error code, the whole answer and what the log then holds."""
    broker.beck("topics", "create", topic)
    batch = batch_with(codec, payload)
    body = struct.pack(">hhii", -1, -1, 60_000, 1) + string(topic.encode())
    with connect(broker.address) as client:
        answer = ask(client, PRODUCE, 8, body + struct.pack(">iii", 1, 0, len(batch)) + batch)
    (code,) = struct.unpack_from(">h", answer, 14 + len(topic))
    logs = (broker.data_dir / f"{topic}-0").glob("*.log")
    return code, answer, b"".join(log.read_bytes() for log in logs)


@pytest.mark.parametrize("name", STANDARD | IRREGULAR)
def test_what_java_reads_is_taken_and_stored_so_that_every_client_reads_it(beck, topic, name):
    codec, payload = (STANDARD | IRREGULAR)[name]
    code, _, stored = produce(beck, topic, codec, payload)
    assert (code, stored[22] & 7, stored.endswith(payload)) == (0, codec, name in STANDARD)
    assert beck.beck("consume", topic, "-e").out.splitlines() == VALUES


@pytest.mark.parametrize("name", UNREADABLE_IN_JAVA | DAMAGED)
def test_what_java_cannot_read_is_refused(beck, topic, name):
    code, answer, stored = produce(beck, topic, *(UNREADABLE_IN_JAVA | DAMAGED)[name])
    assert (code, stored) == (INVALID_RECORD, b"")
    assert (b"Java's consumers could not read" in answer) == (name in UNREADABLE_IN_JAVA)


def test_one_producers_bad_lz4_frame_does_not_spoil_the_next_ones(start_beck):
    broker = start_beck({"num.network.threads": 1})
    produce(broker, "first", *IRREGULAR["lz4 with a wrong content size"])
    code, _, stored = produce(broker, "second", *STANDARD["lz4"])
    assert code == 0 and stored.endswith(STANDARD["lz4"][1])


@pytest.mark.parametrize("name", IRREGULAR | UNREADABLE_IN_JAVA)
def test_the_tools_read_whatever_a_log_already_holds(tmp_path, name):
    log, *_ = write_segment(tmp_path, batch_with(*(IRREGULAR | UNREADABLE_IN_JAVA)[name]))
    dump = run_beck("dump-log", log, "--print-data-log").out
    assert all(b"payload: " + value in dump for value in VALUES)
