"""beck's tools beside Kafka's scripts and kcat. All of them talk to the Kafka broker."""

import contextlib
import os
import random
import subprocess
import time

from bench.contenders import java_environment, load, temporary_topic
from support.command import BECK, environment
from support.kafka import script


def keyed_lines(bench):
    """A file of lines of about 107 bytes, and how many there are."""
    count = bench.scaled(3_000_000)
    path = bench.folder / "lines"
    if not path.exists():
        number = random.Random(1).randrange
        with path.open("w") as file:
            file.writelines(
                f'user-{number(100_000)}:{{"order":{number(2**31)},"item":"sku-{number(10**6)}",'
                f'"state":"placed","total":{number(50_000)},"trace":"{number(2**64):016x}"}}\n'
                for _ in range(count)
            )
    return path, count


def time_command(bench, command, stdin=os.devnull, least_lines=0):
    output = bench.folder / "output"
    env = environment(java_environment())
    with open(stdin, "rb") as source, output.open("wb") as sink:
        start = time.perf_counter()
        done = subprocess.run(
            map(str, command), stdin=source, stdout=sink, stderr=subprocess.PIPE, env=env
        )
        seconds = time.perf_counter() - start
    with output.open("rb") as written:
        lines = sum(block.count(b"\n") for block in iter(lambda: written.read(1 << 20), b""))
    output.unlink()
    if done.returncode != 0 or lines < least_lines:
        raise RuntimeError(f"{command} exited {done.returncode} after {lines} lines: {done.stderr}")
    return {"s": seconds}


def race(bench, table, name, commands, least_lines):
    def measure(contender):
        return time_command(bench, commands[contender], least_lines=least_lines)

    bench.alternate(table, name, measure, list(commands), warm_up=1)


def both(subcommand, script_name, *arguments):
    return {"beck": [BECK, subcommand, *arguments], "Kafka": [script(script_name), *arguments]}


def kcat(broker, *arguments, settings=()):
    return ["kcat", "-b", broker.address, *arguments, *(f"-X{setting}" for setting in settings)]


def producers(broker, topic):
    flags = ["--bootstrap-server", broker.address, "--topic", topic]
    flags += ["--reader-property", "parse.key=true", "--reader-property", "key.separator=:"]
    settings = ["enable.idempotence=true", "queue.buffering.max.messages=1000000"]
    return both("produce", "kafka-console-producer", *flags) | {
        "kcat": kcat(broker, "-P", "-K:", "-t", topic, settings=settings)
    }


@contextlib.contextmanager
def filled_topic(bench):
    broker = bench.broker("Kafka")
    path, count = keyed_lines(bench)
    with temporary_topic(broker) as topic:
        time_command(bench, producers(broker, topic)["kcat"], stdin=path)
        yield broker, topic, count


def list_topics(bench, table):
    broker = bench.broker("Kafka")
    commands = both("topics", "kafka-topics", "--bootstrap-server", broker.address, "--list")
    with temporary_topic(broker):
        race(bench, table, "list topics", commands | {"kcat": kcat(broker, "-L")}, least_lines=1)


def produce(bench, table):
    broker = bench.broker("Kafka")
    path, count = keyed_lines(bench)

    def measure(contender):
        with temporary_topic(broker) as topic:
            figures = time_command(bench, producers(broker, topic)[contender], stdin=path)
            load(broker, "await", topic, records=count)
        return figures

    name = f"produce {count:,} keyed lines ({path.stat().st_size / 1e6:.0f} MB)"
    bench.alternate(table, name, measure, table.contenders, warm_up=1)


def consume(bench, table):
    with filled_topic(bench) as (broker, topic, count):
        flags = ["--bootstrap-server", broker.address, "--topic", topic, "--from-beginning"]
        flags += ["--max-messages", count]
        commands = both("consume", "kafka-console-consumer", *flags)
        settings = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2000000"]
        commands["kcat"] = kcat(broker, "-C", "-t", topic, "-c", count, settings=settings)
        race(bench, table, f"consume {count:,} records", commands, count)
        as_json = {"beck": [*commands["beck"], "--json"], "kcat": [*commands["kcat"], "-J"]}
        race(bench, table, "consume them as JSON", as_json, count)


def dump_log(bench, table):
    with filled_topic(bench) as (broker, topic, count):
        segments = sorted(broker.data_dir.glob(f"{topic}-*/*.log"))
        megabytes = sum(segment.stat().st_size for segment in segments) / 1e6
        flags = ["--files", ",".join(map(str, segments))]
        commands = both("dump-log", "kafka-dump-log", *flags)
        race(bench, table, f"dump-log of {megabytes:.0f} MB", commands, 2 * len(segments) + 1)
        commands = both("dump-log", "kafka-dump-log", *flags, "--print-data-log")
        race(bench, table, "the same with --print-data-log", commands, count)


WORKLOADS = {"list": list_topics, "produce": produce, "consume": consume, "dump-log": dump_log}
