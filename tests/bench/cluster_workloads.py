"""What is asked of three brokers of each kind, with three replicas and two that must be in sync."""

import contextlib
import json
import re
import shutil
import time

from bench.contenders import (
    CONTENDERS,
    PROMPT_DELETION,
    java_environment,
    loading,
    temporary_topic,
)
from bench.processes import resident_mb
from support.cluster import COMBINED, QUICK_BROKERS, QUICK_CONTROLLERS, Cluster
from support.command import BECK, run_beck
from support.nodes import Node
from support.process import Background

# The brokers' own defaults, but for the heartbeats that go with the controller's short session.
SETTINGS = {
    **{name: None for name in QUICK_BROKERS if name != "broker.heartbeat.interval.ms"},
    **PROMPT_DELETION,
}

# Those of `beck serve --nodes` that bear on a start. Kafka's nodes get them too.
NODES_DEFAULTS = {
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 250,
    "replica.fetch.backoff.ms": 50,
}
PROMPT_CLIENT = ["-X", "retry.backoff.ms=10", "-X", "retry.backoff.max.ms=10"]
GLANCE_SECONDS = 0.002


@contextlib.contextmanager
def new_cluster(bench, contender, env=None):
    folder, kind = bench.folder / f"{contender}-cluster", contender.lower()
    settings = SETTINGS | ({"log.initial.task.delay.ms": 1000} if kind == "kafka" else {})
    with Cluster(folder, [kind] * 3, settings, jvm=java_environment() | (env or {})) as cluster:
        yield cluster
    shutil.rmtree(folder)


def pause(bench, rows, clusters, name, end):
    def measure(contender):
        cluster = clusters[contender]
        with temporary_topic(cluster) as topic:
            assert sum(state.leader == 1 for state in cluster.states(topic).values()) == 2
            with loading(cluster, "pause", topic, value_bytes=100) as measured:
                end(cluster[1])
            cluster.restore()
        return {"ms": measured["seconds"] * 1e3}

    bench.alternate(rows, name, measure, warm_up=1)


def three_brokers(bench, rows):
    with contextlib.ExitStack() as stack:
        clusters = {each: stack.enter_context(new_cluster(bench, each)) for each in CONTENDERS}
        pause(bench, rows, clusters, "pause when a leader shuts down", Node.stop)
        pause(bench, rows, clusters, "pause when a leader is killed", Node.kill)


@contextlib.contextmanager
def beck_nodes(folder):
    with Background(
        BECK, "serve", "--nodes", 3, "--listen", "127.0.0.1:0", "--data-dir", folder, "--json"
    ) as serve:
        while not serve.lines:
            assert serve.running, serve.stderr
            time.sleep(GLANCE_SECONDS)
        ready = json.loads(serve.stdout)
        yield ready["address"], [serve.pid, *(node["pid"] for node in ready["nodes"])]
        assert serve.stop() == 0, serve.stderr


@contextlib.contextmanager
def kafka_nodes(folder):
    settings = dict.fromkeys(QUICK_BROKERS | QUICK_CONTROLLERS) | NODES_DEFAULTS
    with Cluster(
        folder, ["kafka"] * 3, settings, controllers=COMBINED, dynamic=True, jvm=java_environment()
    ) as cluster:
        yield cluster.address, [node.process.pid for node in cluster.nodes]


def first_write(bench, rows):
    def measure(contender):
        folder = bench.folder / f"{contender}-nodes"
        start = time.perf_counter()
        with (beck_nodes if contender == "beck" else kafka_nodes)(folder) as (address, pids):
            at = ["--bootstrap-server", address, *PROMPT_CLIENT]
            run_beck("topics", *at, "create", "first", "--replication-factor", 3)
            run_beck("produce", *at, "first", "-X", "acks=all", stdin="record\n")
            figures = {"ms": (time.perf_counter() - start) * 1e3, "MB": sum(map(resident_mb, pids))}
            described = run_beck("topics", *at, "describe", "first").stdout
            assert re.search(r"Isr: \d,\d,\d", described), described
        shutil.rmtree(folder)
        return figures

    bench.alternate(rows, "empty directories to a first replicated write", measure, warm_up=1)


WORKLOADS = {"cluster": three_brokers}
NODE_WORKLOADS = {"nodes": first_write}
