"""consume's searches beside kcat in a pipe, and beside a consume that prints nothing.

The broker is Kafka's, and the files are a backup of its topic.
"""

import contextlib
import shlex
import shutil
import statistics

from bench.contenders import load
from bench.tool_workloads import kcat, keyed_lines, run_tool
from support.command import BECK
from support.names import unique_name

SEARCHERS = ["beck", "kcat", "silent"]
CODECS = {"none": "plain", "zstd": "zstd"}
SILENT = ["--formatter", "org.apache.kafka.tools.consumer.NoOpMessageFormatter"]
QUEUES = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2000000"]
QUICK_RUNS = 5

# For each flag: its value, kcat's flags, what follows kcat, and which of the lines are found.
SEARCHES = {
    "--where": (".total == 4711", [], "jq -c 'select(.total == 4711)'", '"total":4711,'),
    "--key": ("user-4711", ["-K:"], "grep ^user-4711:", "user-4711:"),
    "--grep": ("sku-4711", [], "grep sku-4711", "sku-4711"),
}


@contextlib.contextmanager
def orders(bench, codec, copies=1):
    broker, topic = bench.broker("Kafka"), unique_name()
    broker.beck("topics", "create", topic, "--partitions", 12)
    command = [BECK, "produce", topic, "-b", broker.address, "-K:", "-z", codec]
    for _ in range(copies):
        run_tool(bench, command, stdin=keyed_lines(bench)[0])
    yield broker, topic
    load(broker, "delete", topic)


def matches_of(bench, flag):
    with keyed_lines(bench)[0].open() as lines:
        return sum(SEARCHES[flag][3] in line for line in lines)


def race(bench, rows, broker, topic, flag, source, title):
    value, kcat_flags, after_kcat, _ = SEARCHES[flag]
    reader = kcat(broker, "-C", "-t", topic, "-c", str(keyed_lines(bench)[1]), settings=QUEUES)
    consume, least = [BECK, "consume", topic, "-e", *source], matches_of(bench, flag)
    # At a small scale grep may rightly find nothing, and exit with 1.
    commands = {
        "beck": [*consume, flag, value],
        "kcat": [
            "bash",
            "-c",
            f"{shlex.join([*reader, *kcat_flags])} | {after_kcat} || [ $? = 1 ]",
        ],
        "silent": [*consume, *SILENT],
    }

    def measure(contender):
        runs = [
            run_tool(bench, commands[contender], least=0 if contender == "silent" else least)["s"]
            for _ in range(1 if contender == "kcat" else QUICK_RUNS)
        ]
        return {"s": statistics.median(runs)}

    bench.alternate(rows, f"{flag}, {title}", measure, SEARCHERS, warm_up=0, label=f"search {flag}")


def search(bench, rows):
    for codec, name in CODECS.items():
        with orders(bench, codec) as (broker, topic):
            folder = bench.folder / "searched"
            broker.beck("backup", folder, topic)
            sources = {"live": ["-b", broker.address], "files": ["--data-dir", folder]}
            for place, source in sources.items():
                for flag in SEARCHES:
                    race(bench, rows, broker, topic, flag, source, f"{name}, {place}")
            shutil.rmtree(folder)


def search_memory(bench, rows):
    count = 10 * keyed_lines(bench)[1]
    with orders(bench, "zstd", copies=10) as (broker, topic):
        for flags in ["--where", ".total == 4711"], ["--sort", *SILENT], ["--latest"]:
            command = [BECK, "consume", topic, "-e", "-b", broker.address, *flags]

            def measure(_, command=command):
                return run_tool(bench, command)

            title = f"{flags[0]} on {count:,} records in zstd"
            bench.alternate(rows, title, measure, ["beck"], warm_up=0, label="search at 10x")


WORKLOADS = {"search": search, "search-memory": search_memory}
