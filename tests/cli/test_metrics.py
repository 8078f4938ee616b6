"""`beck serve --metrics`. tests/interop has streams groups, whose members need Kafka's schemas."""

import contextlib
import json
import re
import signal
import socket
import time
from pathlib import Path

import pytest

from support.command import BECK, ROOT, run, run_beck
from support.local_nodes import LocalNodes
from support.metrics import Scrape, commit, connect, get, readiness
from support.names import free_ports, reserved_port
from support.process import Background
from support.queues import BRISK_GROUPS, Queue
from support.secured import AUTHORIZER, Listeners, as_flags
from support.waiting import wait_until

ANY_PORT = "127.0.0.1:0"
TEN_LINES = "record\n" * 10
READY = (200, "ready\n")


@pytest.fixture
def node(start_beck):
    broker = start_beck(BRISK_GROUPS, arguments=["--metrics", ANY_PORT])
    broker.metrics = broker.process.lines[1].removeprefix("metrics are on ")
    broker.beck("produce", "orders", stdin=TEN_LINES)
    return broker


def check_with_promtool(scrape):
    promtool = run(ROOT / ".ci" / "promtool", timeout=600).stdout.strip()
    outcome = run(promtool, "check", "metrics", stdin=scrape.text)
    assert outcome.stdout + outcome.stderr == ""
    series = [(name, *labels.items()) for name, labels, _ in scrape.samples]
    assert len(set(series)) == len(series)


def read(broker, group, count, *flags):
    broker.beck("consume", "orders", "-g", group, "--from-beginning", "-n", count, *flags)


def test_promtool_accepts_any_group_name(node):
    plain = ['say "hi"', "two\nlines", "back\\slash\\n", "} 1\n# TYPE", "zoë 🙂", ""]
    odd = {b"\xff": "\ufffdff", b"\xfe": "\ufffdfe", b"a\0\r": "a\ufffd00\ufffd0d"}
    odd["\ufffdff".encode()] = "\ufffdef\ufffdbf\ufffdbdff"
    names = {name.encode(): name for name in plain} | odd
    read(node, "first", 1)
    with connect(node.address) as client:
        for offset, name in enumerate(names):
            commit(client, name, "orders", offset)
    scrape = Scrape(node.metrics)
    check_with_promtool(scrape)
    for offset, shown in enumerate(names.values()):
        assert scrape("beck_group_lag", group=shown, topic="orders", partition="0") == 10 - offset


def test_every_metric_is_documented(node):
    documented = (ROOT / "docs" / "monitoring.md").read_text()
    for name in re.findall(r"^# TYPE (\w+)", Scrape(node.metrics).text, re.MULTILINE):
        assert f"`{name}`" in documented


@pytest.mark.parametrize("principal", [None, "User:prometheus"])
def test_only_names_that_acls_let_the_scraper_describe_are_shown(start_beck, tmp_path, principal):
    listeners = Listeners(tmp_path)
    settings = BRISK_GROUPS | listeners.settings | {"super.users": "User:alice"}
    settings |= {"metrics.principal": principal} if principal else {}
    broker = start_beck(
        settings, port=listeners.ports["PLAINTEXT"], arguments=["--metrics", ANY_PORT]
    )
    metrics = broker.process.lines[1].removeprefix("metrics are on ")

    def as_alice(*words, **options):
        run_beck(*words, *as_flags(listeners.client("LOGIN")), **options)

    def rule(kind, *flags):
        who = [f"--{kind}-principal", principal or "User:ANONYMOUS"]
        as_alice("acls", "--add", *who, "--operation", "Describe", *flags)

    def lags(scrape):
        return {(labels["group"], labels["topic"]) for labels, _ in scrape.find("beck_group_lag")}

    for topic in ("orders", "salaries"):
        as_alice("produce", topic, stdin="record")
        for group in ("billing", "payroll"):
            as_alice("consume", topic, "-g", group, "--from-beginning", "-e")
    scrape = Scrape(metrics)
    assert not re.search(f"orders|salaries|billing|payroll|__consumer|{tmp_path}", scrape.text)
    assert (scrape("beck_hidden_replicas"), scrape("beck_hidden_group_offsets")) == (3, 4)
    ((labels, _),) = scrape.find("beck_directory_free_bytes")
    assert (
        f"directory.id={labels['directory']}" in (broker.data_dir / "meta.properties").read_text()
    )

    rule("allow", "--topic", "orders", "--group", "billing", "--cluster")
    scrape = Scrape(metrics)
    assert lags(scrape) == {("billing", "orders")}
    assert scrape("beck_partition_high_watermark", topic="orders") == 1
    assert scrape("beck_directory_failed", directory=str(broker.data_dir)) == 0
    assert not re.search("salaries|payroll", scrape.text)

    rule("allow", "--topic", "*", "--group", "*")
    rule("deny", "--topic", "orders", "--deny-host", "127.0.0.1")
    assert lags(Scrape(metrics)) == {("billing", "salaries"), ("payroll", "salaries")}


def test_an_under_replicated_partition_is_counted_where_its_name_is_hidden():
    settings = AUTHORIZER | {"super.users": "User:ANONYMOUS", "metrics.principal": "User:nobody"}
    flags = [f"--set={name}={value}" for name, value in settings.items()]
    with LocalNodes("--ephemeral", "--metrics", ANY_PORT, *flags) as cluster:
        cluster.beck("topics", "create", "salaries", "--replica-assignment", "1:2")
        cluster.signal_node(2, signal.SIGTERM)
        metrics = cluster.nodes[1]["metrics"]
        wait_until(lambda: Scrape(metrics)("beck_under_replicated_partitions") == 1)
        assert "salaries" not in Scrape(metrics).text
        cluster.stop()


def test_traffic_latency_errors_and_disk_use(node):
    node.beck("topics", "create", "orders", code=1)
    with connect(node.address) as client:
        client.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert client.recv(1) == b""
    wait_until(lambda: Scrape(node.metrics)("beck_connections") == 0)
    scrape = Scrape(node.metrics)
    log_bytes = sum(each.stat().st_size for each in node.data_dir.glob("orders-0/*.log"))
    assert scrape("beck_request_bytes_total", api="Produce") > log_bytes > 0
    assert scrape("beck_response_bytes_total", api="Produce") > 0
    buckets = [n for _, n in scrape.find("beck_request_duration_seconds_bucket", api="Produce")]
    assert buckets == sorted(buckets)
    assert buckets[-1] == scrape("beck_request_duration_seconds_count", api="Produce") > 0
    assert (
        scrape("beck_request_errors_total", api="CreateTopics", error="TOPIC_ALREADY_EXISTS") == 1
    )
    assert scrape("beck_dropped_connections_total") == 1
    assert scrape("beck_partition_high_watermark", topic="orders") == 10
    assert scrape("beck_partition_size_bytes", topic="orders") == log_bytes
    assert scrape("beck_directory_log_bytes", directory=str(node.data_dir)) == log_bytes
    assert 0 < scrape("beck_directory_free_bytes") <= scrape("beck_directory_capacity_bytes")
    assert (scrape("beck_led_partitions"), scrape("beck_under_replicated_partitions")) == (1, 0)
    assert (scrape("beck_active_controller"), scrape("beck_scrape_complete")) == (1, 2)


def test_the_lag_of_each_kind_of_group(node):
    read(node, "old", 3, "-X", "group.protocol=classic")
    read(node, "new", 4, "-X", "group.protocol=consumer")
    queue = Queue(node, "abcde")
    queue.consume("-n", 2)
    wait_until(lambda: queue.lag() == 3)
    scrape = Scrape(node.metrics)
    lags = {labels["group"]: lag for labels, lag in scrape.find("beck_group_lag")}
    assert lags == {"old": 7, "new": 6, queue.group: 3}
    assert scrape("beck_group_offset", group="old") == 3
    assert [count for _, count in scrape.find("beck_groups")] == [1, 1, 1, 0]

    node.beck("topics", "delete", "orders")
    scrape = Scrape(node.metrics)
    assert scrape("beck_group_lag", topic="orders") is None
    assert scrape("beck_scrape_complete", part="groups") == 1


def test_a_scraper_that_does_not_read_holds_nothing_up(node):
    read(node, "first", 1)
    with connect(node.address) as client:
        for number in range(1000):
            commit(client, b"%05000d" % number, "orders", 9)
    with connect(node.metrics) as stalled:
        stalled.sendall(b"GET /metrics HTTP/1.1\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        assert Scrape(node.metrics)("beck_group_lag") == 1000 + 9
        assert readiness(node.metrics) == READY
        node.stop()


def test_idle_connections_give_way_and_time_out(node):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(node.metrics)) for _ in range(100)]
        idle[-1].sendall(b"GET /ready HT")
        assert readiness(node.metrics) == READY
        assert (idle[0].recv(1), idle[-1].recv(1)) == (b"", b"")


def test_what_is_not_a_scrape_is_refused(node):
    def status_of(*pieces):
        with connect(node.metrics) as client:
            for piece in pieces:
                client.sendall(piece)
            return int(client.recv(12, socket.MSG_WAITALL)[-3:])

    assert get(node.metrics, "/")[0] == 404
    assert get(node.metrics, "/metrics", "POST")[0] == 405
    assert get(node.metrics, "/ready?probe=1", "HEAD") == (200, "")
    assert status_of(b"GET /ready", b" HTTP/1.0\n", b"\n") == 200
    assert status_of(b"\0\xff\r\n\r\n") == status_of(b"\n\n") == 400
    assert status_of(b"GET /ready HTTP/1.1\r\nCookie: " + b"x" * 100_000) == 431


def test_no_setting_is_shown(start_beck):
    broker = start_beck({"ssl.key.password": "hunter2"}, arguments=["--metrics", ANY_PORT])
    assert "hunter2" not in Scrape(broker.process.lines[1].split()[-1]).text


def test_without_the_flag_there_is_no_thread(start_beck):
    broker = start_beck()
    threads = [each.read_text() for each in Path(f"/proc/{broker.process.pid}").glob("task/*/comm")]
    assert "beck-metrics\n" not in threads
    assert len(broker.process.lines) == 1


def test_json_tells_the_port_and_one_in_use_stops_the_start():
    serve = ["serve", "--ephemeral", "--listen", ANY_PORT]
    with Background(BECK, *serve, "--metrics", ANY_PORT, "--json") as first:
        address = json.loads(first.wait_until(lambda: first.lines)[0])["metrics"]
        assert readiness(address) == READY
        for flags in [], ["--nodes", 1]:
            refused = run_beck(*serve, *flags, "--metrics", address, code=1).stderr
            assert address in refused
            assert "--metrics" in refused
        assert first.stop() == 0
    assert "--metrics" in run_beck(*serve, "--metrics", "9404", code=2).stderr


def test_nodes_take_the_next_ports():
    (port,) = free_ports(1)
    address = f"127.0.0.1:{port}"
    with LocalNodes("--ephemeral", "--metrics", address, count=1) as cluster:
        assert (cluster.nodes[1]["metrics"], readiness(address)) == (address, READY)
        cluster.stop()
    flags = ["--nodes", 1, "--ephemeral", "--listen", address, "--metrics", address]
    assert f"both would take {port}" in run_beck("serve", *flags, code=2).stderr
    flags = ["--nodes", 2, "--ephemeral", "--listen", ANY_PORT, "--metrics", "127.0.0.1:65535"]
    assert "above 65535" in run_beck("serve", *flags, code=2).stderr


def test_a_cluster_reports_each_lag_once_and_the_replicas_that_it_misses():
    flags = ["--topic", "orders:3", "--set", "offsets.topic.num.partitions=1"]
    with LocalNodes("--ephemeral", "--metrics", ANY_PORT, *flags) as cluster:
        addresses = {node_id: node["metrics"] for node_id, node in cluster.nodes.items()}

        def total(name, **labels):
            return sum(Scrape(each)(name, **labels) or 0 for each in addresses.values())

        for partition in range(3):
            cluster.beck("produce", "orders", "-p", partition, stdin=TEN_LINES)
        read(cluster, "billing", 30)
        for partition in range(3):
            cluster.beck("produce", "orders", "-p", partition, stdin="later")
        assert (total("beck_group_lag"), total("beck_active_controller")) == (3, 1)

        # It leads a partition of the topic, and the group's coordinator waits for it in vain.
        victim = next(n for n, each in addresses.items() if not Scrape(each)("beck_groups"))
        coordinator = next(each for each in addresses.values() if Scrape(each)("beck_groups"))
        cluster.signal_node(victim, signal.SIGSTOP)
        threads = list(Path(f"/proc/{cluster.nodes[victim]['pid']}/task").iterdir())
        wait_until(lambda: all("(stopped)" in (each / "status").read_text() for each in threads))
        began = time.monotonic()
        scrape = Scrape(coordinator)
        assert time.monotonic() - began < 10
        assert (scrape("beck_group_lag"), scrape("beck_scrape_complete", part="groups")) == (2, 0)
        check_with_promtool(scrape)

        del addresses[victim]
        wait_until(lambda: total("beck_under_replicated_partitions") == 4)
        assert total("beck_partition_missing_replicas", topic="orders") == 3
        assert total("beck_under_min_isr_partitions") == 0
        wait_until(lambda: total("beck_group_lag") == 3)
        cluster.signal_node(victim)
        cluster.wait_until(
            lambda: f"--metrics {cluster.nodes[victim]['metrics']}" in cluster.stderr
        )
        cluster.stop()


@pytest.fixture
def launch(tmp_path):
    """Starts controller 1 or 2, which need each other, or a broker, and gives its metrics."""
    with contextlib.ExitStack() as stack:

        def address():
            return f"127.0.0.1:{stack.enter_context(reserved_port())}"

        voters = {1: address(), 2: address()}

        def start(node_id, *settings):
            is_voter = node_id in voters
            listener = f"CONTROLLER://{voters[node_id]}" if is_voter else f"PLAINTEXT://{address()}"
            lines = [
                f"node.id={node_id}",
                f"process.roles={'controller' if is_voter else 'broker'}",
                f"listeners={listener}",
                f"log.dirs={tmp_path}/{node_id}",
                "controller.listener.names=CONTROLLER",
                f"controller.quorum.voters=1@{voters[1]},2@{voters[2]}",
                *settings,
            ]
            path, metrics = tmp_path / f"{node_id}.properties", address()
            path.write_text("\n".join(lines))
            run_beck("storage", "format", "-c", path, "-t", "A" * 21 + "Q")
            process = stack.enter_context(Background(BECK, "serve", path, "--metrics", metrics))
            process.wait_until(lambda: readiness(metrics))
            return process, metrics

        yield start


def test_readiness_follows_a_cluster_from_its_start(launch):
    _, first = launch(1)
    broker, brokers = launch(3)
    wait_until(lambda: readiness(first) == (503, "no quorum leader\n"))
    assert readiness(brokers) == (503, "starting\n")
    for scrape in Scrape(first), Scrape(brokers):
        assert (scrape("beck_ready"), scrape("beck_quorum_leader")) == (0, -1)
        check_with_promtool(scrape)

    other, second = launch(2)
    wait_until(lambda: all(readiness(each) == READY for each in (first, second, brokers)))
    scrape = Scrape(first)
    assert scrape("beck_node_info", node_id="1", roles="controller") == 1
    assert scrape("beck_quorum_leader") in (1, 2)
    assert scrape("beck_quorum_epoch") >= 1
    assert (scrape("beck_cluster_brokers"), scrape("beck_groups")) == (1, None)
    check_with_promtool(scrape)

    # A broker that stops waits for the quorum to let another take over.
    _, heirs = launch(4)
    wait_until(lambda: readiness(heirs) == READY and Scrape(brokers)("beck_cluster_brokers") == 2)
    wait_until(lambda: Scrape(brokers)("beck_cluster_fenced_brokers") == 0)
    other.process.send_signal(signal.SIGSTOP)
    for each in first, brokers:
        wait_until(lambda node=each: readiness(node) == (503, "no quorum leader\n"))
    broker.process.send_signal(signal.SIGTERM)
    wait_until(lambda: readiness(brokers) == (503, "stopping\n"))


def test_a_fenced_broker_is_not_ready(launch):
    launch(1, "broker.session.timeout.ms=500")
    launch(2, "broker.session.timeout.ms=500")
    broker, metrics = launch(3, "broker.heartbeat.interval.ms=3000")
    broker.wait_until(lambda: readiness(metrics) == (503, "fenced\n"))
