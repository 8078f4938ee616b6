"""beck's tools beside Kafka's scripts and kcat. All that need a broker talk to Kafka's."""

import contextlib
import json
import os
import random
import statistics
import time

from bench.contenders import java_environment, launch, load, temporary_topic, touch_free_memory
from bench.processes import time_command
from support.command import BECK, run_beck
from support.kafka import script

TOOLS = ["beck", "Kafka", "kcat"]
READERS = ["beck", "reading"]
KEYED = ["--reader-property", "parse.key=true", "--reader-property", "key.separator=:"]

# A run of some milliseconds varies too much to stand for a round, and is repeated.
QUICK_RUNS = 15
MANY_LINES = 1000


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


def run_tool(bench, command, stdin=os.devnull, least=0, counted=b"\n"):
    """Its output goes to a file, and must hold `counted` at least so often."""
    output = bench.folder / "output"
    if stdin != os.devnull or least > MANY_LINES:
        touch_free_memory()
    with open(stdin, "rb") as source, output.open("wb") as sink:
        seconds, peak = time_command(command, source, sink, java_environment())
    with output.open("rb") as written:
        found = sum(block.count(counted) for block in iter(lambda: written.read(1 << 20), b""))
    output.unlink()
    if found < least:
        raise RuntimeError(f"{command} printed {counted} {found} times, not {least}")
    return {"s": seconds, "MB at peak": peak}


def race(bench, rows, title, commands, least_lines, label=None, units=("s",)):
    def measure(contender):
        figures = run_tool(bench, commands[contender], least=least_lines)
        return {unit: figures[unit] for unit in units}

    bench.alternate(rows, title, measure, list(commands), warm_up=1, label=label)


def both(subcommand, script_name, *arguments):
    return {"beck": [BECK, subcommand, *arguments], "Kafka": [script(script_name), *arguments]}


def kcat(broker, *arguments, settings=()):
    return ["kcat", "-b", broker.address, *arguments, *(f"-X{setting}" for setting in settings)]


def producers(broker, topic):
    flags = ["--bootstrap-server", broker.address, "--topic", topic, *KEYED]
    settings = ["enable.idempotence=true", "queue.buffering.max.messages=1000000"]
    return both("produce", "kafka-console-producer", *flags) | {
        "kcat": kcat(broker, "-P", "-K:", "-t", topic, settings=settings)
    }


@contextlib.contextmanager
def filled_topic(bench):
    broker = bench.broker("Kafka")
    path, count = keyed_lines(bench)
    with temporary_topic(broker) as topic:
        run_tool(bench, producers(broker, topic)["kcat"], stdin=path)
        yield broker, topic, count


def question(bench, rows, label, commands, answers):
    """`answers` has for each contender what it must print, and how often."""

    def measure(contender):
        counted, least = answers[contender]
        runs = [
            run_tool(bench, commands[contender], least=least, counted=counted.encode())["s"]
            for _ in range(1 if contender == "Kafka" else QUICK_RUNS)
        ]
        return {"s": statistics.median(runs)}

    bench.alternate(rows, f"{label}, beside kcat -L", measure, TOOLS, warm_up=1, label=label)


def questions(bench, rows):
    # A broker of its own, since kcat's answer would grow with the topics that others have left.
    with bench.new_broker("Kafka", {"offsets.topic.num.partitions": 1}) as broker:
        launch(broker)
        load(broker, "create", "orders")
        load(broker, "commit", "orders", groups=1, records=1)
        for label, flags, *answer in [
            ("topics --list", [], "orders", 1),
            ("topics --describe", ["--topic", "orders"], "Leader: 1", 6),
            ("get-offsets", ["--topic", "orders"], "orders:", 6),
            ("consumer-groups --list", [], "orders-group-0", 1),
        ]:
            name, *action = label.split()
            flags = ["--bootstrap-server", broker.address, *action, *flags]
            commands = both(name, f"kafka-{name}", *flags) | {"kcat": kcat(broker, "-L")}
            answers = {"beck": answer, "Kafka": answer, "kcat": ("leader 1", 6)}
            question(bench, rows, label, commands, answers)


def produce(bench, rows):
    broker = bench.broker("Kafka")
    path, count = keyed_lines(bench)

    def measure(contender):
        with temporary_topic(broker) as topic:
            figures = run_tool(bench, producers(broker, topic)[contender], stdin=path)
            load(broker, "await", topic, records=count)
        return figures

    name = f"produce {count:,} keyed lines ({path.stat().st_size / 1e6:.0f} MB)"
    bench.alternate(rows, name, measure, TOOLS, warm_up=1)


def consume(bench, rows):
    with filled_topic(bench) as (broker, topic, count):
        flags = ["--bootstrap-server", broker.address, "--topic", topic, "--from-beginning"]
        flags += ["--max-messages", count]
        commands = both("consume", "kafka-console-consumer", *flags)
        settings = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2000000"]
        commands["kcat"] = kcat(broker, "-C", "-t", topic, "-c", count, settings=settings)
        race(bench, rows, f"consume {count:,} records", commands, count, units=("s", "MB at peak"))
        as_json = {"beck": [*commands["beck"], "--json"], "kcat": [*commands["kcat"], "-J"]}
        race(bench, rows, "consume them as JSON", as_json, count, "consume --json")


def dump_log(bench, rows):
    with filled_topic(bench) as (broker, topic, count):
        segments = sorted(broker.data_dir.glob(f"{topic}-*/*.log"))
        megabytes = sum(segment.stat().st_size for segment in segments) / 1e6
        flags = ["--files", ",".join(map(str, segments))]
        commands = both("dump-log", "kafka-dump-log", *flags)
        race(bench, rows, f"dump-log of {megabytes:.0f} MB", commands, 2 * len(segments) + 1)
        commands = both("dump-log", "kafka-dump-log", *flags, "--print-data-log")
        title = "the same with --print-data-log"
        race(bench, rows, title, commands, count, "dump-log --print-data-log")


def read_files(paths):
    buffer, start = bytearray(256 << 10), time.perf_counter()
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return time.perf_counter() - start


def verify(bench, rows):
    path, count = keyed_lines(bench)
    with bench.new_broker("beck") as broker:
        launch(broker)
        load(broker, "create", "lines")
        run_tool(bench, producers(broker, "lines")["beck"], stdin=path)
        load(broker, "await", "lines", records=count)
        broker.stop()
        files = [each for each in broker.data_dir.rglob("*") if each.is_file()]
        size = sum(segment.stat().st_size for segment in broker.data_dir.glob("lines-*/*.log"))
        summary = json.loads(run_beck("verify", broker.data_dir, "--json").lines[-1])
        assert summary["bytes"] >= size, summary

        def once(contender):
            if contender == "reading":
                return read_files(files)
            return run_tool(bench, [BECK, "verify", broker.data_dir], least=1)["s"]

        def measure(contender):
            return {"s": statistics.median(once(contender) for _ in range(QUICK_RUNS))}

        title = f"verify {count:,} records ({size / 1e6:.0f} MB)"
        bench.alternate(rows, title, measure, READERS, warm_up=1)


WORKLOADS = {"questions": questions, "produce": produce, "consume": consume, "dump-log": dump_log}
OFFLINE_WORKLOADS = {"verify": verify}
