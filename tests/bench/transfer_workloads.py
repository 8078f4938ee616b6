"""`copy` beside MirrorMaker 2 and a pipe of two kcats, and `backup` beside a bare fetch.

Every broker is Kafka's.
"""

import contextlib
import json
import os
import shlex
import shutil
import socket
import struct
import time

from bench.contenders import java_environment, launch, load, temporary_topic, touch_free_memory
from bench.tool_workloads import kcat, keyed_lines, run_tool
from ecosystem.software import jars
from support.command import BECK
from support.kafka import script
from support.names import unique_name
from support.process import Background

COPIERS = ["beck", "MirrorMaker", "kcat"]
SAVERS = ["beck", "fetching"]
CODECS = {"none": "", "zstd": ", in zstd"}
FETCH_BYTES = 8 << 20
POLL_SECONDS = 0.02


def fill(bench, broker, topic, codec):
    """In one transaction, so that a running copier gets all the records at one moment."""
    path, count = keyed_lines(bench)
    flags = ["-K:", "-z", codec, "--transactional-id", "fill"]
    run_tool(bench, [BECK, "produce", topic, "-b", broker.address, *flags], stdin=path)
    return count


def end_offsets(broker, topic):
    lines = broker.beck("get-offsets", topic, "--json", code=None).lines
    return [json.loads(line)["offset"] for line in lines]


@contextlib.contextmanager
def mirroring(bench, source, target, topic, codec):
    """At least once, which is its quicker mode, and with batches as large as beck's."""
    settings = {
        "clusters": "old,new",
        "old.bootstrap.servers": source.address,
        "new.bootstrap.servers": target.address,
        "old->new.enabled": "true",
        "old->new.topics": topic,
        "old.consumer.isolation.level": "read_committed",
        "old.consumer.max.poll.records": 10_000,
        "new.producer.batch.size": 256 << 10,
        "new.producer.compression.type": codec,
        "tasks.max": len(os.sched_getaffinity(0)),
        "plugin.discovery": "service_load",
        "replication.factor": 1,
    }
    for name in "checkpoints", "heartbeats", "offset-syncs":
        settings[f"{name}.topic.replication.factor"] = 1
    for store in "config", "offset", "status":
        settings[f"{store}.storage.replication.factor"] = 1
    file = bench.folder / "mirror.properties"
    file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    command = [script("kafka-run-class"), "org.apache.kafka.connect.mirror.MirrorMaker", file]
    env = java_environment() | {"CLASSPATH": f"{jars('mirror')}/*", "KAFKA_HEAP_OPTS": "-Xmx2G"}

    def await_records(count):
        while sum(end_offsets(target, f"old.{topic}")) < count:
            if not mirror.running:
                raise RuntimeError(f"MirrorMaker has ended\n{mirror.stderr[-4000:]}")
            time.sleep(POLL_SECONDS)

    def measure():
        before = sum(end_offsets(target, f"old.{topic}"))
        count = fill(bench, source, topic, codec)
        start = time.perf_counter()
        await_records(before + count)
        return {"s": time.perf_counter() - start}

    with Background(*command, "--clusters", "new", env=env) as mirror:
        source.beck("produce", topic, stdin="the first\n")
        await_records(1)
        yield measure


def copy_with_beck(bench, source, target, topic, count):
    copy = unique_name()
    command = [BECK, "copy", topic, copy, "-b", source.address, "--to", target.address, "--json"]
    figures = run_tool(bench, command, least=1, counted=f'"written":{count},'.encode())
    assert sum(end_offsets(target, copy)) > count
    load(target, "delete", copy)
    return figures


def copy_with_kcat(bench, source, target, topic, count, codec):
    queues = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2000000"]
    sending = ["enable.idempotence=true", "queue.buffering.max.messages=1000000"]
    with temporary_topic(target) as copy:
        reader = kcat(source, "-C", "-t", topic, "-K:", "-c", str(count), settings=queues)
        writer = kcat(target, "-P", "-t", copy, "-K:", "-z", codec, settings=sending)
        pipe = f"{shlex.join(reader)} | {shlex.join(writer)}"
        seconds = run_tool(bench, ["bash", "-o", "pipefail", "-c", pipe])["s"]
        load(target, "await", copy, records=count)
    return {"s": seconds}


def copy_in_codec(bench, rows, codec):
    # MirrorMaker keeps its state in both brokers, so each codec gets new ones.
    with bench.new_broker("Kafka") as source, bench.new_broker("Kafka") as target:
        launch(source)
        launch(target)
        with (
            temporary_topic(source) as topic,
            temporary_topic(source) as mirrored,
            mirroring(bench, source, target, mirrored, codec) as copy_with_mirror_maker,
        ):
            count = fill(bench, source, topic, codec)
            ways = {
                "beck": lambda: copy_with_beck(bench, source, target, topic, count),
                "MirrorMaker": copy_with_mirror_maker,
                "kcat": lambda: copy_with_kcat(bench, source, target, topic, count, codec),
            }

            def measure(contender):
                os.sync()
                touch_free_memory()
                return ways[contender]()

            bench.alternate(rows, f"copy {count:,} records{CODECS[codec]}", measure, COPIERS)


def copy(bench, rows):
    for codec in CODECS:
        copy_in_codec(bench, rows, codec)


def fetch_request(topic, positions):
    """Version 4, for uncommitted records."""
    body = struct.pack(">hhihiiiib", 1, 4, 0, -1, -1, 0, 1, FETCH_BYTES, 0)
    body += struct.pack(">ih", 1, len(topic)) + topic.encode() + struct.pack(">i", len(positions))
    body += b"".join(struct.pack(">iqi", *each, FETCH_BYTES // 4) for each in positions.items())
    return struct.pack(">i", len(body)) + body


def whole_batches(answer, topic):
    """For each partition of a fetch's answer: its index, its whole batches and the next offset."""
    at = 14 + len(topic)
    (count,) = struct.unpack_from(">i", answer, at)
    at += 4
    for _ in range(count):
        index, error, _, _, aborted, size = struct.unpack_from(">ihqqii", answer, at)
        assert error == 0
        assert aborted <= 0
        first = last = at + 30
        at, following = first + size, None
        while last + 27 <= at:
            base, length, delta = struct.unpack_from(">qi11xi", answer, last)
            if last + 12 + length > at:
                break
            last, following = last + 12 + length, base + delta + 1
        if following is not None:
            yield index, answer[first:last], following


def fetch_to_file(broker, topic, ends, path):
    """The least that a backup must do: it checks nothing, and writes one file, with one fsync."""
    buffer = memoryview(bytearray(2 * FETCH_BYTES))
    positions = dict.fromkeys(range(len(ends)), 0)
    start = time.perf_counter()
    with socket.create_connection(("127.0.0.1", broker.port)) as line, path.open("wb", 0) as file:
        while positions:
            line.sendall(fetch_request(topic, positions))
            (size,) = struct.unpack(">i", line.recv(4, socket.MSG_WAITALL))
            assert line.recv_into(buffer, size, socket.MSG_WAITALL) == size
            for index, batches, following in whole_batches(buffer, topic):
                file.write(batches)
                positions[index] = following
            positions = {index: at for index, at in positions.items() if at < ends[index]}
        os.fsync(file.fileno())
    return {"s": time.perf_counter() - start}


def backup(bench, rows):
    broker, folder = bench.broker("Kafka"), bench.folder / "saved"
    with temporary_topic(broker) as topic:
        count = sum(fill(bench, broker, topic, "none") for _ in range(3))
        ends = end_offsets(broker, topic)
        command = [BECK, "backup", folder / "backup", topic, "-b", broker.address, "--json"]

        def measure(contender):
            folder.mkdir()
            os.sync()
            touch_free_memory()
            if contender == "beck":
                done = f'"new_records":{count},'.encode()
                figures = run_tool(bench, command, least=1, counted=done)
            else:
                figures = fetch_to_file(broker, topic, ends, folder / "batches")
            shutil.rmtree(folder)
            return figures

        bench.alternate(rows, f"back up {count:,} records", measure, SAVERS, warm_up=1)


COPY_WORKLOADS = {"copy": copy}
BACKUP_WORKLOADS = {"backup": backup}
