"""The two brokers as the benchmark runs them, and the rounds in which they take turns."""

import contextlib
import json
import mmap
import re
import shutil
import subprocess
import time
from collections import namedtuple
from pathlib import Path

from bench.processes import resident_mb
from support.broker import BeckBroker
from support.cluster import Cluster
from support.command import run
from support.kafka import CACHE, STARTUP_SECONDS, KafkaBroker, brokers_known_at
from support.names import free_ports, unique_name
from support.process import Background
from support.waiting import wait_until

LOAD = CACHE / "beck" / "load"
CONTENDERS = ["beck", "Kafka"]
# The same Kafka brokers, with a topic that has flush.messages=1.
SYNCED = "synced Kafka"
WITH_SYNCED = [*CONTENDERS, SYNCED]

# By default a deleted topic's files stay for a minute. They would fill the disk, and their
# write-back would slow the next round.
PROMPT_DELETION = {"log.segment.delete.delay.ms": 200}

# With the defaults, a group's time to settle would be that of its 5-second heartbeats.
PROMPT_GROUPS = {
    f"group.{kind}.{name}.ms": value
    for kind in ("consumer", "share")
    for name, value in (
        ("heartbeat.interval", 500),
        ("min.heartbeat.interval", 500),
        ("assignment.interval", 0),
    )
}
SETTINGS = PROMPT_DELETION | PROMPT_GROUPS

Jdk = namedtuple("Jdk", "version home")


def newest_jdk():
    on_path = Path(shutil.which("java")).resolve().parents[1]
    return max(
        Jdk(int(re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())[1]), home)
        for home in [on_path, *Path("/usr/lib/jvm").glob("*")]
        if (home / "release").exists() and (home / "bin" / "java").exists()
    )


def java_environment():
    return {"JAVA_HOME": str(newest_jdk().home)}


def launch(broker):
    """Starts a broker, and returns the seconds until it first answers a Metadata request."""
    start = time.perf_counter()
    broker.launch()
    while not brokers_known_at(broker.port):
        waited = time.perf_counter() - start
        if not broker.process.running or waited > STARTUP_SECONDS:
            raise RuntimeError(f"{broker.kind} did not start\n{broker.process.stderr}")
        time.sleep(waited / 100)
    return time.perf_counter() - start


def restart(broker, workload, topic, **expected):
    """Starts a broker, and returns the seconds until that workload finds its data again."""
    return launch(broker) + load(broker, workload, topic, **expected)["seconds"]


def memory_mb(broker, field="VmRSS"):
    return resident_mb(broker.process.pid, field)


def brokers_of(target):
    return target.live if isinstance(target, Cluster) else [target]


def load_command(target, workload, topic, **flags):
    pids = ",".join(str(broker.process.pid) for broker in brokers_of(target))
    flags = {"broker": target.address, "pid": pids, "topic": topic} | flags
    words = [f"-{name.replace('_', '-')}={value}" for name, value in flags.items()]
    return [LOAD, *words, workload]


def load(target, workload, topic, **flags):
    """Runs one workload of the load generator on a broker or a cluster, and returns its figures."""
    if workload in ("produce", "floor-append"):
        touch_free_memory()
    return json.loads(run(*load_command(target, workload, topic, **flags), timeout=660).stdout)


@contextlib.contextmanager
def loading(target, workload, topic, **flags):
    """Runs a workload that lasts as long as the block. Its figures fill the dictionary after."""
    figures = {}
    command = load_command(target, workload, topic, **flags)
    with Background(*command, stdin=subprocess.PIPE) as client:
        client.wait_until(lambda: client.stderr.startswith("ready"), "the client's start")
        yield figures
        client.process.stdin.close()
        assert client.wait() == 0, client.stderr
        figures |= json.loads(client.stdout)


@contextlib.contextmanager
def temporary_topic(target, partitions=6, settings=""):
    topic = unique_name()
    load(target, "create", topic, partitions=partitions, settings=settings)
    try:
        yield topic
    finally:
        load(target, "delete", topic)
    for folder in (broker.data_dir for broker in brokers_of(target)):
        wait_until(lambda f=folder: not any(f.glob(f"{topic}-*")), "the topic's files to go")


@contextlib.contextmanager
def topic_for(contender, targets, partitions=6):
    """Gives the contender's broker or cluster, from `targets(kind)`, and a topic there."""
    kind, settings = ("Kafka", "flush.messages=1") if contender == SYNCED else (contender, "")
    with temporary_topic(targets(kind), partitions, settings) as topic:
        yield targets(kind), topic
        # A leader that had dropped a follower would have had less to do.
        assert not (isinstance(targets(kind), Cluster) and targets(kind).under_replicated(topic))


def touch_free_memory():
    """A virtual machine may give free pages back to its host, and pays to have them again. That
    would fall on whichever contender fills the page cache after the longest pause."""
    mmap.mmap(-1, 3 << 29, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | mmap.MAP_POPULATE).close()


class Bench(contextlib.ExitStack):
    def __init__(self, folder, options):
        super().__init__()
        self.folder = folder
        self.options = options
        self.running = {}

    def scaled(self, count):
        return max(1, round(count * self.options.scale))

    @contextlib.contextmanager
    def new_broker(self, contender, settings=None, port=None, env=None):
        """Not yet started, though Kafka's format step is done."""
        data = self.folder / unique_name(contender)
        settings, port = SETTINGS | (settings or {}), port or free_ports(1)[0]
        if contender == "beck":
            broker = BeckBroker(data, settings, port, env=env)
        else:
            settings |= {"log.initial.task.delay.ms": 1000}
            broker = KafkaBroker(data, settings, port, env=java_environment() | (env or {}))
            broker.format()
        try:
            yield broker
        finally:
            if broker.process:
                broker.kill()
            shutil.rmtree(data, ignore_errors=True)

    @contextlib.contextmanager
    def own_brokers(self, settings=None, env=None):
        """One of each kind, started, that no other workload uses."""
        with (
            self.new_broker("beck", settings, env=env) as ours,
            self.new_broker("Kafka", settings, env=env) as theirs,
        ):
            launch(ours)
            launch(theirs)
            yield {"beck": ours, "Kafka": theirs}

    def broker(self, contender):
        """One that runs until the end, so that it stays warm from workload to workload."""
        if contender not in self.running:
            self.running[contender] = self.enter_context(self.new_broker(contender))
            launch(self.running[contender])
        return self.running[contender]

    def forget_dead_brokers(self):
        self.running = {who: each for who, each in self.running.items() if each.process.running}

    def alternate(self, rows, title, measure, contenders=CONTENDERS, warm_up=None, label=None):
        """Calls `measure(contender)` for each in turn, in the opposite order every other round."""
        warm_up = self.options.warm_up if warm_up is None else min(warm_up, self.options.warm_up)
        for number in range(-warm_up, self.options.rounds):
            for contender in contenders[:: -1 if number % 2 else 1]:
                figures = measure(contender)
                if number >= 0:
                    rows.add(title, contender, figures, label)
