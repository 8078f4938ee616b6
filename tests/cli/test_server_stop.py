"""`beck server-stop`. It runs only in a PID namespace of the test's own, beside no other broker."""

import contextlib
import json
import re
import sys

import pytest

from support.command import BECK, run
from support.names import free_ports
from support.namespaces import private_processes
from support.process import Background
from support.script_names import script_link
from support.waiting import wait_until

LISTEN = ["--listen", "127.0.0.1:0"]
NOTHING_TO_STOP = ["No kafka server to stop"]


class Machine:
    """The processes of one namespace."""

    def __init__(self, inside, stack, folder):
        self.inside, self.stack, self.folder = inside, stack, folder

    def start(self, *command):
        return self.stack.enter_context(Background(*self.inside, *command))

    def start_ready(self, *command):
        process = self.start(*command)
        process.wait_until(lambda: process.lines)
        return process

    def serve(self, node_id, *flags):
        own = ["--data-dir", self.folder / f"data-{node_id}", "--set", f"node.id={node_id}"]
        return self.start_ready(BECK, "serve", *LISTEN, *own, *flags)

    def stop(self, *flags, program=(BECK, "server-stop"), **options):
        return run(*self.inside, *program, *flags, **options)

    def nodes(self, *flags):
        """The ids of the nodes that would be stopped."""
        named = self.stop("--dry-run", *flags, code=None).stderr
        return sorted(map(int, re.findall(r"would send SIGTERM to node (\d+)", named)))


@pytest.fixture
def machine(tmp_path):
    with private_processes() as inside, contextlib.ExitStack() as stack:
        yield Machine(inside, stack, tmp_path)


def test_every_broker_stops_cleanly_whatever_name_started_it(machine, tmp_path):
    settings = tmp_path / "server.properties"
    settings.write_text(f"node.id=2\nlog.dirs={tmp_path}/two\nlisteners=PLAINTEXT://127.0.0.1:0\n")
    brokers = [
        machine.serve(1),
        machine.start_ready(script_link(tmp_path, "server-start"), settings),
    ]
    settings.unlink()
    assert machine.nodes() == [1, 2]
    stopped = machine.stop(program=[script_link(tmp_path, "server-stop")])
    assert stopped.stdout == "" and stopped.stderr.count("sent SIGTERM to node") == 2
    assert [broker.wait() for broker in brokers] == [0, 0]
    assert machine.stop(code=1).lines == NOTHING_TO_STOP


def test_a_daemon_is_stopped(machine):
    assert machine.serve(4, "--daemon").wait() == 0
    assert machine.nodes() == [4]
    machine.stop()
    wait_until(lambda: machine.nodes() == [])


def test_programs_that_only_look_like_a_broker_are_left_alone(machine, beck):
    waiting = "import signal; print('up', flush=True); signal.pause()"
    beck.beck("topics", "create", "serve", "--if-not-exists")
    others = [
        machine.start_ready(sys.executable, "-c", waiting, BECK, "serve", "kafka-server-start.sh"),
        machine.start(BECK, "consume", "serve", "--from-beginning", "-b", beck.address),
    ]
    beck.beck("produce", "serve", stdin="up\n")
    others[1].wait_until(lambda: others[1].lines)
    assert machine.stop(code=1).lines == NOTHING_TO_STOP
    assert all(other.running for other in others)


def test_a_broker_in_a_container_is_left_alone(machine):
    container = ["unshare", "--pid", "--kill-child"]
    machine.start_ready(*container, BECK, "serve", *LISTEN, "--data-dir", machine.folder / "data")
    assert machine.stop(code=1).lines == NOTHING_TO_STOP
    assert (
        "/proc is not mounted"
        in machine.stop(program=[*container, BECK, "server-stop"], code=1).stderr
    )


def test_node_id_chooses_one_node_and_overrides_the_role(machine):
    one, eleven = machine.serve(1), machine.serve(11)
    refused = machine.stop("--node-id", 3, code=1).stderr
    assert "no server has node.id=3" in refused and "node 11 (broker,controller" in refused
    assert machine.stop("--node-id=1", "--process-role=controller").lines == [
        "When both node-id and process-role are provided, "
        "the value for node-id will take precedence"
    ]
    assert one.wait() == 0
    assert machine.nodes() == [11] and eleven.running


def test_a_role_matches_only_nodes_with_exactly_that_role(machine, tmp_path):
    (port,) = free_ports(1)
    roles = {2: "controller", 3: "broker"}
    listeners = {2: f"CONTROLLER://127.0.0.1:{port}", 3: "PLAINTEXT://127.0.0.1:0"}
    machine.serve(1)
    nodes = {}
    for node, role in roles.items():
        settings = tmp_path / f"{role}.properties"
        settings.write_text(
            f"node.id={node}\nprocess.roles={role}\nlog.dirs={tmp_path / role}\n"
            f"listeners={listeners[node]}\ncontroller.listener.names=CONTROLLER\n"
            f"controller.quorum.voters=2@127.0.0.1:{port}\n"
        )
        run(BECK, "storage", "format", "-c", settings, "-t", "q1Sh-9_ISia_zwGINzRvyQ")
        nodes[role] = machine.start_ready(BECK, "serve", settings)
    assert machine.nodes("--process-role", "controller") == [2]
    assert machine.nodes("--process-role", "controller,broker") == [1]
    machine.stop("--process-role=broker")
    assert nodes["broker"].wait() == 0
    assert machine.nodes() == [1, 2]


def test_a_local_cluster_stops_by_node_or_as_a_whole(machine):
    data = ["--data-dir", machine.folder / "nodes"]
    cluster = machine.start_ready(BECK, "serve", "--nodes", 3, *LISTEN, *data, "--json")
    assert len(json.loads(cluster.lines[0])["nodes"]) == 3
    machine.stop("--node-id", 2)
    cluster.wait_until(lambda: "node 2 has stopped" in cluster.stderr)
    assert machine.nodes("--process-role", "broker,controller") == [1, 3]
    assert re.fullmatch(r"beck: sent SIGTERM to 'serve --nodes' .*\n", machine.stop().stderr)
    assert cluster.wait() == 0
    assert machine.stop(code=1).lines == NOTHING_TO_STOP


def test_the_signal_variable_chooses_the_signal_and_bad_input_stops_nothing(machine):
    broker = machine.serve(1)
    assert "$SIGNAL is 'soft'" in machine.stop(env={"SIGNAL": "soft"}, code=2).stderr
    for flags in ["--process-role", "worker"], ["--process-role="], ["--node-id="], ["1"]:
        machine.stop(*flags, code=2)
    assert machine.nodes() == [1]
    machine.stop(env={"SIGNAL": "KILL"})
    assert broker.wait() == -9
