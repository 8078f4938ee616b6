"""`beck serve --nodes`: a cluster of processes on this machine."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import socket
import time

import pytest

from support.command import BECK, run_beck
from support.local_nodes import LocalNodes, is_alive
from support.process import Background
from support.waiting import wait_until

ANY_PORT = ["--listen", "127.0.0.1:0"]
# Far less than a controlled shutdown takes that waits for a majority.
PROMPT_SECONDS = 2.5


@pytest.fixture
def scratch(tmp_path):
    """An environment whose temporary directory must be left empty."""
    (tmp_path / "scratch").mkdir()
    yield {"TMPDIR": str(tmp_path / "scratch")}
    assert not list((tmp_path / "scratch").iterdir())


def partitions_of(cluster, topic):
    """The leader, the replicas and those in sync, of each."""
    pattern = r"Leader: (\w+)\tReplicas: ([\d,]+)\tIsr: ([\d,]*)"
    found = re.findall(pattern, cluster.beck("topics", "describe", topic).stdout)
    return [(leader, set(own.split(",")), set(isr.split(","))) for leader, own, isr in found]


def refusal(*flags, code=1, **options):
    outcome = run_beck("serve", *flags, code=code, **options)
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1), outcome.stderr
    return outcome.stderr


def test_a_command_gets_every_node_and_a_replicated_topic(scratch):
    script = f"""echo "$BECK_BOOTSTRAP_SERVER $KAFKA_BOOTSTRAP_SERVERS $BECK_NODE_PIDS"
        echo order | {BECK} produce orders
        {BECK} consume orders -e -g shop
        {BECK} topics describe orders | grep -cE 'Isr: [123],[123],[123]'
        ls "$BECK_NODES_DIR"/node-?/orders-1/*.log | wc -l
        exit 7"""
    flags = ["--nodes", 3, "--ephemeral", "--topic", "orders:2"]
    outcome = run_beck("serve", *flags, "--", "sh", "-c", script, env=scratch, code=7)
    ours, kafkas, *pids = outcome.lines[0].split()
    assert (ours, outcome.lines[1:]) == (kafkas, ["order", "2", "3"])
    ready, *nodes = outcome.stderr.splitlines()
    assert ready.startswith(f"beck is listening on {ours} with data in {scratch['TMPDIR']}/")
    assert nodes == [
        f"node {number} is on {address}, as process {pid}"
        for number, address, pid in zip((1, 2, 3), ours.split(","), pids, strict=True)
    ]
    assert not any(map(is_alive, pids))


def test_it_goes_on_without_a_leader_and_says_how_to_start_that_again(tmp_path):
    with LocalNodes("--data-dir", tmp_path / "it's here", "--topic", "t") as cluster:
        cluster.beck("produce", "t", stdin="before\n")
        [(leader, _, _)] = partitions_of(cluster, "t")
        cluster.signal_node(int(leader))
        cluster.beck("produce", "t", stdin="after\n")
        assert cluster.beck("consume", "t", "-e").lines == ["before", "after"]

        advice = f"beck: node {leader} was killed by signal 9; to start it again: beck (.*)"
        with Background(BECK, *shlex.split(re.search(advice, cluster.stderr)[1])) as again:
            again.wait_until(lambda: len(partitions_of(cluster, "t")[0][2]) == 3, "three in sync")
            assert cluster.stop() == 0
            assert f"node {leader} was started by hand, and still runs" in cluster.stderr


def test_a_second_start_has_the_data_and_spread_leaders_and_both_are_quiet(tmp_path):
    for expected in ["one"], ["one", "two"]:
        with LocalNodes("--data-dir", tmp_path, "--topic", "t:3") as cluster:
            led = {leader: len(in_sync) for leader, _, in_sync in partitions_of(cluster, "t")}
            assert led == {"1": 3, "2": 3, "3": 3}
            cluster.beck("produce", "t", "-p", 1, stdin=f"{expected[-1]}\n")
            assert cluster.beck("consume", "t", "-e").lines == expected
            assert (cluster.stop(), cluster.living) == (0, [])
            said = [line.split()[1] for line in cluster.stderr.splitlines()]
            assert said == (["formatted"] if expected == ["one"] else [])
        assert len(list(tmp_path.glob("node-?/.kafka_cleanshutdown"))) == 3


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["paused", "killed"])
def test_it_stops_promptly_without_a_majority(tmp_path, how):
    with LocalNodes("--data-dir", tmp_path, "--topic", "t:3") as cluster:
        for node_id in 2, 3:
            cluster.signal_node(node_id, how)
        wait_until(lambda: how == signal.SIGSTOP or cluster.stderr.count("to start it again") == 2)
        start = time.monotonic()
        assert (cluster.stop(signal.SIGINT), cluster.living) == (0, [])
        assert time.monotonic() - start < PROMPT_SECONDS


def test_a_node_that_is_asked_to_stop_hands_over(scratch):
    flags = ["--ephemeral", "--topic", "t:3", "--set", "broker.session.timeout.ms=600000"]
    with LocalNodes(*flags, env=scratch) as cluster:
        cluster.signal_node(2, signal.SIGTERM)
        cluster.wait_until(lambda: "node 2 has stopped" in cluster.stderr)
        assert {leader for leader, _, _ in partitions_of(cluster, "t")} == {"1", "3"}
        assert cluster.stop() == 0


def test_it_fails_once_no_node_is_left(scratch):
    with LocalNodes("--ephemeral", env=scratch) as cluster:
        for node_id in cluster.nodes:
            cluster.signal_node(node_id)
        assert cluster.wait() == 1
        assert cluster.stderr.endswith("beck: all the nodes have ended\n")


def test_the_nodes_are_out_of_the_terminals_reach_and_die_with_it(tmp_path):
    with LocalNodes("--data-dir", tmp_path) as cluster:
        assert all(os.getpgid(node["pid"]) == node["pid"] for node in cluster.nodes.values())
        cluster.kill()
        wait_until(lambda: not cluster.living, "the end of the nodes")


@pytest.mark.parametrize(("count", "replicas", "in_sync"), [(1, 1, 1), (2, 2, 1), (4, 3, 2)])
def test_replication_suits_the_count(scratch, count, replicas, in_sync):
    with LocalNodes("--ephemeral", count=count, env=scratch) as cluster:
        cluster.beck("produce", "made", stdin="record\n")
        assert cluster.beck("consume", "made", "-e", "-g", "group").lines == ["record"]
        for topic in "made", "__consumer_offsets":
            assert {len(own) for _, own, _ in partitions_of(cluster, topic)} == {replicas}
        assert cluster.setting("min.insync.replicas") == str(in_sync)
        assert (cluster.stop(), cluster.stderr) == (0, "")


def test_settings_reach_every_node_and_are_warned_of_once(scratch):
    rack = r"broker.rack=a\b c"
    flags = ["--set", "default.replication.factor=2", "--set", rack, "--set", "no.such=1"]
    with LocalNodes("--ephemeral", "--topic", "t", *flags, env=scratch) as cluster:
        assert len(partitions_of(cluster, "t")[0][1]) == 2
        listed = cluster.beck("cluster", "list-endpoints", "--json").lines
        assert [json.loads(line)["rack"] for line in listed] == [r"a\b c"] * 3
        assert (cluster.stop(), cluster.stderr.count("no.such")) == (0, 1)


@contextlib.contextmanager
def two_ports_in_a_row():
    """The first, and a listener on the second."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as second, socket.socket() as first:
            port = second.getsockname()[1] - 1
            try:
                first.bind(("127.0.0.1", port))
            except OSError:
                continue
            first.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            yield port, second
            return


def test_ports_go_upwards_and_one_in_use_is_named(tmp_path):
    with two_ports_in_a_row() as (port, second):
        first = f"127.0.0.1:{port}"
        error = refusal("--nodes", 2, "--listen", first, "--data-dir", tmp_path)
        assert f"cannot listen on 127.0.0.1:{port + 1} (address already in use)" in error
        assert not list(tmp_path.iterdir())
        second.close()
        with LocalNodes("--data-dir", tmp_path, count=2, listen=first) as cluster:
            assert cluster.address == f"{first},127.0.0.1:{port + 1}"


def test_a_daemon_returns_once_the_cluster_serves(tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path)}
    outcome = run_beck("serve", "--nodes", 3, *ANY_PORT, "--daemon", "--json", env=home)
    ready = json.loads(outcome.stdout)
    try:
        assert ready["data_dir"] == str(tmp_path / "beck-nodes-3")
        assert "with 3 brokers" in run_beck("ping", "-b", ready["address"]).stdout
    finally:
        os.kill(ready["pid"], signal.SIGTERM)
        wait_until(lambda: not is_alive(ready["pid"]), "the daemon's end")
    assert not any(is_alive(node["pid"]) for node in ready["nodes"])


def test_a_clusters_directory_is_for_that_cluster(tmp_path):
    here = [*ANY_PORT, "--data-dir", tmp_path]
    with LocalNodes("--data-dir", tmp_path) as cluster:
        assert "is in use" in refusal("--nodes", 3, *here)
        assert cluster.stop() == 0
    assert "holds a cluster of 3, not of 5; give --nodes 3" in refusal("--nodes", 5, *here)
    assert "holds a cluster of 3; start it with --nodes 3" in refusal(*here)

    host, port = cluster.controllers.split(",")[1].split(":")
    with socket.create_server((host, int(port))):
        assert "the controller of node 2" in refusal("--nodes", 3, *here)

    (tmp_path / "node-3/meta.properties").write_text("version=1\ncluster.id=x\nnode.id=9\n")
    failed = run_beck("serve", "--nodes", 3, *here, code=1)
    assert "beck: node 3: node.id is 3, but" in failed.stderr
    assert failed.stderr.endswith("the cluster cannot start: node 3 has exited with status 1\n")

    shutil.rmtree(tmp_path / "node-3")
    assert "node-3 has lost its data" in refusal("--nodes", 3, *here)


def test_other_directories_are_left_alone(tmp_path):
    here = ["--data-dir", tmp_path / "lone"]
    run_beck("serve", *here, "--", "true")
    assert "is a single node's directory" in refusal("--nodes", 3, *ANY_PORT, *here)
    error = refusal("--nodes", 3, *ANY_PORT, "--data-dir", tmp_path)
    assert "holds lone but no quorum.properties" in error
    assert [path.name for path in tmp_path.iterdir()] == ["lone"]


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--nodes 0", 2, "at least 1"),
        ("--nodes 10", 2, "at most 9"),
        ("--nodes three", 2, "--nodes"),
        ("--nodes 3 --set node.id=4", 2, "node.id cannot be set with --nodes"),
        ("--nodes 3 --listen 127.0.0.1:65534", 2, "ports above 65535"),
        ("--nodes 3 --set num.partitions=none", 1, "num.partitions"),
        ("--nodes 3 --set replica.lag.time.max.ms=1", 1, "more than replica.lag.time.max.ms"),
        ("--nodes 2 --set default.replication.factor=3 --topic t", 1, "cannot create topic 't'"),
    ],
)
def test_what_cannot_start_is_one_line_and_runs_no_command(scratch, flags, code, message):
    words = [*flags.split(), "--ephemeral", "--", "echo", "ran"]
    assert message in refusal(*words, code=code, env=scratch)
