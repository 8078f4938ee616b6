"""Nodes that are controllers, set up by hand as docs/clusters.md says."""

import contextlib
import json
import re
import shutil
import signal

import pytest

from support.command import BECK, ROOT, run, run_beck
from support.names import reserved_port
from support.process import Background
from support.secured import AUTHORIZER, PASSWORD, as_flags, jaas, login
from support.waiting import wait_until

LINES = [f"record {number}" for number in range(100)]


class Nodes(contextlib.ExitStack):
    """Three of them, of which none is formatted or started."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.clients, self.controllers = (
            {node: f"127.0.0.1:{self.enter_context(reserved_port())}" for node in (1, 2, 3)}
            for _ in range(2)
        )
        self.running = {}

    def data_dir(self, node):
        return self.folder / f"data-{node}"

    def configure(self, node, **changes):
        settings = {
            "process.roles": "broker,controller",
            "node.id": node,
            "log.dirs": self.data_dir(node),
            "listeners": f"PLAINTEXT://{self.clients[node]},CONTROLLER://{self.controllers[node]}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": ",".join(self.controllers.values()),
            "broker.session.timeout.ms": 1500,
            "broker.heartbeat.interval.ms": 200,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.num.partitions": 2,
        } | {name.replace("_", "."): value for name, value in changes.items()}
        path = self.folder / f"{node}.properties"
        path.write_text("".join(f"{k}={v}\n" for k, v in settings.items() if v is not None))
        return path

    def launch(self, node):
        settings = self.folder / f"{node}.properties"
        self.running[node] = self.enter_context(Background(BECK, "serve", settings))
        return self.running[node]

    def start(self, *nodes):
        for process in [self.launch(node) for node in nodes]:
            process.wait_until(lambda p=process: "is listening" in p.stdout, "the ready line")

    def beck(self, *arguments, **options):
        return run_beck(*arguments, env=self.environment, **options)

    @property
    def environment(self):
        path = f"{BECK.parent}:/usr/bin:/bin"
        return {"BECK_BOOTSTRAP_SERVER": ",".join(self.clients.values()), "PATH": path}


@pytest.fixture
def nodes(tmp_path):
    with Nodes(tmp_path) as made:
        yield made


def documented(marker):
    """The block of shell in docs/clusters.md that has this text."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "clusters.md").read_text(), re.DOTALL)
    (block,) = (each for each in blocks if marker in each)
    return block


def test_a_lone_node_grows_into_a_cluster_that_outlives_it(nodes, start_beck):
    lone = start_beck(settings={"offsets.topic.num.partitions": 2})
    lone.beck("produce", "orders", "--transactional-id", "t", stdin="\n".join(LINES))
    lone.beck("consume", "orders", "--group", "g", "--from-beginning", "-n", "40")
    lone.stop()
    lone.process = None
    lone.data_dir.rename(nodes.data_dir(1))

    nodes.configure(1)
    nodes.start(1)
    cluster_id = nodes.beck("cluster", "cluster-id").stdout.split()[-1]
    for node in (2, 3):
        settings = nodes.configure(node, controller_quorum_auto_join_enable="true")
        run_beck("storage", "format", "-c", settings, "-t", cluster_id, "--no-initial-controllers")
        nodes.start(node)
    leader = nodes.running[1]
    leader.wait_until(lambda: leader.stderr.count("to the voters") == 2, "three voters")
    run("bash", "-euc", documented("everywhere.json"), env=nodes.environment, cwd=nodes.folder)

    leader.kill()
    nodes.beck("produce", "orders", "--transactional-id", "t", stdin="later")
    assert nodes.beck("consume", "orders", "--group", "g", "-e").lines == [*LINES[40:], "later"]
    nodes.beck("topics", "create", "new", "--replication-factor", "2")
    for topic in map(json.loads, nodes.beck("topics", "describe", "--json").lines):
        assert all(len(partition["isr"]) == 2 for partition in topic["partitions"]), topic


def test_a_broker_joins_a_lone_node_that_listens_for_it(nodes):
    alone = {"controller_quorum_bootstrap_servers": nodes.controllers[1]}
    nodes.configure(1, offsets_topic_replication_factor=2, **alone)
    nodes.start(1)
    cluster_id = nodes.beck("cluster", "cluster-id").stdout.split()[-1]
    listeners = f"PLAINTEXT://{nodes.clients[2]}"
    settings = nodes.configure(2, process_roles="broker", listeners=listeners, **alone)
    run_beck("storage", "format", "-c", settings, "-t", cluster_id)
    nodes.start(2)
    nodes.beck("topics", "create", "both", "--replica-assignment", "2:1")
    nodes.beck("produce", "both", stdin="copied")
    assert nodes.running[2].stop() == 0
    assert nodes.beck("consume", "both", "-e").lines == ["copied"]


def formatted_as_three(nodes, **changes):
    voters = ",".join(f"{node}@{address}" for node, address in nodes.controllers.items())
    for node in nodes.controllers:
        own = {"controller_quorum_bootstrap_servers": None, "controller_quorum_voters": voters}
        if changes.get("process_roles") == "controller":
            own["listeners"] = f"CONTROLLER://{nodes.controllers[node]}"
        run_beck(
            "storage", "format", "-c", nodes.configure(node, **own | changes), "-t", "A" * 21 + "Q"
        )


def test_controllers_alone_answer_the_tools_and_hand_over_as_they_stop(nodes):
    formatted_as_three(
        nodes, process_roles="controller", controller_quorum_fetch_timeout_ms=600_000
    )
    nodes.start(1, 2, 3)

    def active():
        leading = "this is the active controller"
        return next((n for n, node in nodes.running.items() if leading in node.stderr), None)

    assert nodes.running.pop(wait_until(active)).stop() == 0
    successor = ("--bootstrap-controller", nodes.controllers[wait_until(active)])
    change = ("--broker-defaults", "--add-config", "log.retention.ms=5000")
    wait_until(lambda: run_beck("configs", "alter", *successor, *change, code=None).code == 0)
    described = run_beck("configs", "describe", *successor, "--broker-defaults")
    assert "log.retention.ms=5000" in described.stdout


def test_a_whole_cluster_stops_at_once_and_comes_back(nodes):
    formatted_as_three(nodes)
    nodes.start(1, 2, 3)
    nodes.beck("topics", "create", "orders", "--partitions", "3", "--replication-factor", "3")
    nodes.beck("produce", "orders", stdin="\n".join(LINES))
    for node in nodes.running.values():
        node.process.terminate()
    assert [node.wait() for node in nodes.running.values()] == [0, 0, 0]
    assert not any("without the controller's consent" in n.stderr for n in nodes.running.values())
    nodes.start(1, 2, 3)
    assert sorted(nodes.beck("consume", "orders", "-e").lines) == sorted(LINES)


def test_a_voters_directory_is_not_taken_for_a_lone_nodes(nodes):
    formatted_as_three(nodes)
    nodes.start(1, 2, 3)
    for node in nodes.running.values():
        node.kill()
    lone = run_beck("serve", "--listen", "127.0.0.1:0", "--data-dir", nodes.data_dir(1), code=1)
    assert "its quorum has other controllers" in lone.stderr
    only_itself = nodes.configure(1, controller_quorum_bootstrap_servers=nodes.controllers[1])
    assert "its quorum has other controllers" in run_beck("serve", only_itself, code=1).stderr


def test_a_node_with_the_active_controllers_id_is_kept_out(nodes):
    founder = {"controller_quorum_bootstrap_servers": nodes.controllers[1]}
    nodes.configure(1, **founder)
    nodes.start(1)
    cluster_id = nodes.beck("cluster", "cluster-id").stdout.split()[-1]
    twin = nodes.configure(2, node_id=1, initial_broker_registration_timeout_ms=1000, **founder)
    run_beck("storage", "format", "-c", twin, "-t", cluster_id, "--no-initial-controllers")
    assert "another with the same node.id" in run_beck("serve", twin, code=1).stderr
    nodes.beck("topics", "create", "still-there")


def test_a_founder_may_go_on_naming_only_itself_but_a_copy_of_it_may_not(nodes):
    founder = {"controller_quorum_bootstrap_servers": nodes.controllers[1]}
    nodes.configure(1, **founder)
    nodes.start(1)
    cluster_id = nodes.beck("cluster", "cluster-id").stdout.split()[-1]
    second = nodes.configure(2, controller_quorum_auto_join_enable="true", **founder)
    run_beck("storage", "format", "-c", second, "-t", cluster_id, "--no-initial-controllers")
    nodes.start(2)
    wait_until(
        lambda: "Follower" in nodes.beck("metadata-quorum", "describe", "--replication").stdout
    )
    assert nodes.running[1].stop() == 0
    elsewhere = {"controller_quorum_bootstrap_servers": nodes.controllers[3]}
    copy = nodes.configure(3, node_id=1, log_dirs=nodes.data_dir(1), **elsewhere)
    assert "its quorum has other controllers" in run_beck("serve", copy, code=1).stderr
    nodes.start(1)
    nodes.beck("topics", "create", "both", "--replication-factor", "2")


def test_a_voter_that_is_formatted_to_stand_alone_stops_and_the_others_go_on(nodes):
    cluster_id = "A" * 21 + "Q"
    voters = ",".join(f"{n}@{address}:{n:B>20}AA" for n, address in nodes.controllers.items())
    for node in nodes.controllers:
        run_beck("storage", "format", "-c", nodes.configure(node), "-t", cluster_id, "-I", voters)
    nodes.start(1, 2, 3)
    nodes.beck("topics", "create", "kept", "--replica-assignment", "1:3")
    nodes.beck("produce", "kept", stdin="record")
    assert nodes.running[2].stop() == 0
    shutil.rmtree(nodes.data_dir(2))
    run_beck("storage", "format", "-c", nodes.configure(2), "-t", cluster_id, "--standalone")
    for _ in range(4):  # Each start raises its epoch, in the end beyond the others'.
        stray = nodes.launch(2)
        assert stray.wait() == 1 and "founded a quorum beside" in stray.stderr
    nodes.beck("topics", "create", "later", "--replica-assignment", "1:3")
    assert nodes.beck("consume", "kept", "-e").lines == ["record"]


def test_ping_tells_the_truth_to_a_user_with_no_rights(nodes):
    ports = {node: nodes.enter_context(reserved_port()) for node in (1, 2)}
    shared = AUTHORIZER | {
        "super.users": "User:ANONYMOUS",
        "controller.quorum.bootstrap.servers": nodes.controllers[1],
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,C:PLAINTEXT,LOGIN:SASL_PLAINTEXT",
        "controller.listener.names": "C",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.login.plain.sasl.jaas.config": jaas("PLAIN", user_alice=PASSWORD),
    }

    def listeners(node):
        return f"PLAINTEXT://{nodes.clients[node]},LOGIN://127.0.0.1:{ports[node]}"

    def ping(node, code):
        flags = as_flags(login("PLAIN") | {"security.protocol": "SASL_PLAINTEXT"})
        return run_beck("ping", "-b", f"localhost:{ports[node]}", *flags, code=code)

    format_standalone(nodes, 1, listeners=f"{listeners(1)},C://{nodes.controllers[1]}", **shared)
    broker = nodes.configure(2, process_roles="broker", listeners=listeners(2), **shared)
    run_beck("storage", "format", "-c", broker, "-t", "A" * 21 + "Q")
    nodes.start(1, 2)
    ping(2, code=0)
    nodes.running[1].process.send_signal(signal.SIGSTOP)
    assert "has no quorum of controllers" in ping(2, code=1).stderr
    nodes.running[2].process.send_signal(signal.SIGSTOP)
    nodes.running[1].process.send_signal(signal.SIGCONT)
    wait_until(lambda: "with 1 broker" in ping(1, code=None).stdout)
    run_beck("cluster", "unregister", "--id", 2, "-b", nodes.clients[1])
    nodes.running[2].process.send_signal(signal.SIGCONT)
    wait_until(lambda: "is fenced or unregistered" in ping(2, code=None).stderr)


def format_standalone(nodes, node, cluster_id="A" * 21 + "Q", **changes):
    settings = nodes.configure(node, **changes)
    run_beck("storage", "format", "-c", settings, "-t", cluster_id, "--standalone")


@pytest.mark.parametrize("cluster_id", ["shared", "own-{}"])
def test_three_standalone_nodes_that_list_each_other_all_stop(nodes, cluster_id):
    for node in nodes.controllers:
        format_standalone(nodes, node, cluster_id.format(node))
    for process in [nodes.launch(node) for node in nodes.controllers]:
        assert process.wait() == 1
        assert "founded a quorum beside that of node" in process.stderr


def test_a_standalone_newcomer_stops_and_a_cluster_with_data_goes_on(nodes):
    format_standalone(nodes, 1)
    format_standalone(nodes, 2)
    nodes.start(1)
    nodes.beck("produce", "kept", stdin="record")
    founder = nodes.running[1]
    assert nodes.launch(2).wait() == 1
    assert f"beside that of node 1 at {nodes.controllers[1]}" in nodes.running[2].stderr
    assert "beside that of node 2" in founder.stderr
    assert nodes.beck("consume", "kept", "-e").lines == ["record"]


def test_of_two_standalone_nodes_with_data_the_newer_stops(nodes):
    for node in (1, 2):
        format_standalone(nodes, node, controller_quorum_fetch_timeout_ms=400)
        nodes.start(node)
        nodes.beck("produce", "kept", stdin=f"on {node}")
        assert nodes.running[node].stop() == 0
    nodes.start(2)
    nodes.start(1)
    assert nodes.running[2].wait() == 1
    assert "founded a quorum beside that of node 1" in nodes.running[2].stderr
    assert nodes.beck("consume", "kept", "-e").lines == ["on 1"]
