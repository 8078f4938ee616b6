"""`produce --key-field` and `--csv`, beside plain lines that give the same records."""

import contextlib
import os
import random

from bench.contenders import load, temporary_topic
from bench.tool_workloads import run_tool
from support.command import BECK
from support.process import Background

CONTENDERS = ["beck", "plain"]
FLAGS = {
    "plain": ["-K:"],
    "--key-field": ["--key-field", ".user"],
    "--csv": ["--csv", "--key-field", "user"],
}
HEADER = "user,order,item,state,total,trace\n"
PARTITIONS = 12
GROWTH = 10


def write_inputs(folder, count):
    """A file for each of FLAGS."""
    paths = {name: folder / f"loading{index}" for index, name in enumerate(FLAGS)}
    number = random.Random(1).randrange
    with contextlib.ExitStack() as stack:
        plain, values, rows = (stack.enter_context(path.open("w")) for path in paths.values())
        rows.write(HEADER)
        for at in range(count):
            user, order, item = f"user-{number(100_000)}", number(2**31), f"sku-{number(10**6)}"
            total, trace = number(50_000), f"{number(2**64):016x}"
            state, quote = ("placed", "") if at % 10 else ("placed, paid", '"')
            value = (
                f'{{"user":"{user}","order":"{order}","item":"{item}","state":"{state}",'
                f'"total":"{total}","trace":"{trace}"}}\n'
            )
            plain.write(f"{user}:{value}")
            values.write(value)
            rows.write(f"{user},{order},{item},{quote}{state}{quote},{total},{trace}\n")
    return paths


@contextlib.contextmanager
def repeated(path, has_header):
    """A named pipe that gives the records of the file GROWTH times."""
    pipe = path.with_suffix(".pipe")
    os.mkfifo(pipe)
    again = f'tail -n +{2 if has_header else 1} "$0"; ' * (GROWTH - 1)
    try:
        with Background("sh", "-c", f'exec >"$1"; cat "$0"; {again}', path, pipe):
            yield pipe
    finally:
        pipe.unlink()


def produce(bench, way, path, count):
    broker = bench.broker("Kafka")
    with temporary_topic(broker, partitions=PARTITIONS) as topic:
        command = [BECK, "produce", topic, "-b", broker.address, *FLAGS[way]]
        figures = run_tool(bench, command, stdin=path)
        load(broker, "await", topic, records=count, partitions=PARTITIONS)
    return figures


def race(bench, rows, way, paths, count):
    def measure(contender):
        name = way if contender == "beck" else contender
        return produce(bench, name, paths[name], count)

    bench.alternate(rows, f"{way}: {count:,} records", measure, CONTENDERS, warm_up=1)
    with repeated(paths[way], has_header=way == "--csv") as pipe:
        peak = produce(bench, way, pipe, GROWTH * count)["MB at peak"]
    rows.add(f"{way}: {GROWTH * count:,} records", "beck", {"MB at peak": peak}, "load ten times")


def load_files(bench, rows):
    count = bench.scaled(3_000_000)
    paths = write_inputs(bench.folder, count)
    for way in ("--key-field", "--csv"):
        race(bench, rows, way, paths, count)
    for path in paths.values():
        path.unlink()


WORKLOADS = {"load": load_files}
