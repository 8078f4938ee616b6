"""`beck metadata-quorum` beside Kafka's script, on a quorum of beck's and on Kafka's one voter."""

import re

import pytest

from support.command import BECK, run_beck
from support.comparing import ToolPair
from support.local_nodes import LocalNodes
from support.names import reserved_port
from support.process import Background
from support.waiting import wait_until


def steady(text):
    """Offsets and times move between two questions. The widths of the cells are kept."""

    def masked(cell):
        return "N" * len(cell[0])

    text = re.sub(r"(HighWatermark|MaxFollowerLag\w*)(: +)-?\d+", r"\1\2N", text)
    return re.sub(r"(?<=\t)(?:\d+ +|\d+ ms ago +)(?=\t)", masked, text)


def both(tools, *words):
    return run_beck("metadata-quorum", *words), tools.run("kafka-metadata-quorum", *words)


def check_descriptions(tools, brokers, controllers):
    for at in ["--bootstrap-server", brokers], ["--bootstrap-controller", controllers]:
        for flags in ["--status"], ["--replication"], ["--replication", "--human-readable"]:
            ours, theirs = both(tools, *at, "describe", *flags)
            assert steady(ours.stdout) == steady(theirs.stdout)


def test_describing_kafkas_quorum(kafka, tools):
    check_descriptions(tools, kafka.address, kafka.controller_address)


@pytest.fixture
def cluster(tmp_path):
    with LocalNodes("--data-dir", tmp_path / "nodes") as nodes:
        yield nodes


def test_describing_and_changing_becks_quorum(cluster, tools, tmp_path):
    pair = ToolPair(tools, cluster, "metadata-quorum")
    file = tmp_path / "4.properties"
    with reserved_port() as port:
        file.write_text(
            f"node.id=4\nprocess.roles=controller\nlog.dirs={tmp_path / 'data'}\n"
            f"listeners=CONTROLLER://127.0.0.1:{port}\ncontroller.listener.names=CONTROLLER\n"
            f"controller.quorum.bootstrap.servers={cluster.controllers}\n"
        )
        cluster_id = cluster.beck("cluster", "cluster-id").stdout.split()[-1]
        run_beck("storage", "format", "-c", file, "-t", cluster_id, "--no-initial-controllers")
        add = ["--command-config", file, "add-controller"]
        directory = re.search(r"directory id (\S+)", pair.same(*add, "--dry-run"))[1]
        remove = ["remove-controller", "--controller-id", 4, "--controller-directory-id", directory]
        pair.same(*remove, "--dry-run")
        pair.both_refuse(*remove)

        def has_caught_up():
            shown = pair.ours("describe", "--replication").stdout
            return re.search(rf"{directory}\t\d+ +\t0 +\t\d+ +\t\d+ +\tObserver", shown)

        with Background(BECK, "serve", file):
            wait_until(has_caught_up, "the new controller")
            check_descriptions(tools, cluster.address, cluster.controllers)
            printed = []
            for run in pair.ours, pair.theirs:
                wait_until(has_caught_up, "the new controller")
                printed.append(run(*add).stdout + run(*remove).stdout)
            assert printed[0] == printed[1]

        # The advertised address wins, no host is localhost, and every listener counts.
        with file.open("a") as more:
            more.write("controller.listener.names=a,B\nlisteners=B://:2,A://:1\n")
            more.write("advertised.listeners=A://[::1]:3\n")
        assert "A://[::1]:3, B://localhost:2" in pair.same(*add, "--dry-run")
