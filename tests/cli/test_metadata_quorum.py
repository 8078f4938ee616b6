"""`beck metadata-quorum` on beck's own controllers, and on bad input."""

import json
import re

import pytest

from support.command import BECK, run_beck
from support.local_nodes import LocalNodes
from support.names import refusing_address, reserved_port
from support.process import Background
from support.waiting import wait_until

DIRECTORY = "3Db5QLSqSZieL3rJBUUegA"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalNodes("--data-dir", tmp_path_factory.mktemp("nodes")) as nodes:
        yield nodes


@pytest.fixture(params=["server", "controller"])
def quorum(request, cluster):
    """The tool, through brokers and straight to the controllers."""
    address = cluster.address if request.param == "server" else cluster.controllers
    words = ["metadata-quorum", f"--bootstrap-{request.param}", address]
    return lambda *flags, **options: run_beck(*words, *flags, **options)


def status_of(quorum):
    return json.loads(quorum("describe", "--status", "--json").stdout)


def test_the_status_names_each_voter(cluster, quorum):
    status = status_of(quorum)
    assert [voter["endpoints"] for voter in status["voters"]] == [
        [f"CONTROLLER://{address}"] for address in cluster.controllers.split(",")
    ]
    for voter in status["voters"]:
        meta = (cluster.folder / f"node-{voter['id']}/meta.properties").read_text()
        assert f"directory.id={voter['directory_id']}" in meta
        assert f"cluster.id={status['cluster_id']}" in meta
    shown = dict(re.findall(r"(\w+): +(.*)", quorum("describe", "--status").stdout))
    assert int(shown["LeaderId"]) == status["leader"]
    assert [voter["id"] for voter in json.loads(shown["CurrentVoters"])] == [1, 2, 3]


def test_replication_has_the_leader_first(quorum):
    rows = [json.loads(line) for line in quorum("describe", "--replication", "--json").lines]
    assert [row["status"] for row in rows[:3]] == ["leader", "follower", "follower"]
    assert all(row["lag"] == rows[0]["log_end_offset"] - row["log_end_offset"] for row in rows)
    ages = quorum("describe", "--replication", "--human-readable").lines[1]
    assert re.fullmatch(r"\d +\t\S{22}\t\d+ +\t0 +\t(\d+ ms ago +\t){2}Leader +\t", ages)


def test_a_lone_node_is_its_own_quorum(beck):
    status = status_of(lambda *flags: beck.beck("metadata-quorum", *flags))
    assert (status["leader"], status["max_follower_lag"], status["observers"]) == (1, 0, [])


def test_a_controller_is_added_and_removed(cluster, quorum, tmp_path):
    def voters():
        return [voter["id"] for voter in status_of(quorum)["voters"]]

    file = tmp_path / "4.toml"
    with reserved_port() as port:
        file.write_text(f"""node.id = 4
            process.roles = "controller"
            listeners = "CONTROLLER://127.0.0.1:{port}"
            log.dirs = "{tmp_path / "data"}"
            controller.listener.names = "CONTROLLER"
            controller.quorum.bootstrap.servers = "{cluster.controllers}"
            """)
        add = ["add-controller", "--command-config", file]
        assert "is not formatted" in quorum(*add, code=1).stderr
        run_beck("storage", "format", "-c", file, "-t", status_of(quorum)["cluster_id"], "-N")
        directory = json.loads(quorum(*add, "--dry-run", "--json").stdout)["directory_id"]
        remove = ["remove-controller", "-i", 4, "-d", directory]
        assert "VOTER_NOT_FOUND" in quorum(*remove, code=1).stderr

        with Background(BECK, "serve", file):
            described = ["describe", "--replication"]
            wait_until(lambda: re.search(rf"{directory}\t\d+ +\t0 ", quorum(*described).stdout))
            added = quorum(*add)
            assert (added.stderr, voters()) == ("", [1, 2, 3, 4])
            assert added.lines == [
                f"Added controller 4 with directory id {directory} and endpoints: "
                f"CONTROLLER://127.0.0.1:{port}"
            ]
            assert "DUPLICATE_VOTER" in quorum(*add, code=1).stderr
            quorum(*remove, "--dry-run")
            assert voters() == [1, 2, 3, 4]
            assert quorum(*remove).lines == [
                f"Removed  KRaft controller 4 with directory id {directory}"
            ]
            assert voters() == [1, 2, 3]


@pytest.mark.parametrize("removed", ["leader", "follower"])
def test_a_live_voter_is_not_removed_while_another_is_dead(tmp_path, removed):
    with LocalNodes("--data-dir", tmp_path / "nodes") as nodes:
        leader = nodes.leader
        follower, dead = sorted({1, 2, 3} - {leader})

        def quorum(*flags, **options):
            return run_beck(
                "metadata-quorum", "-b", nodes.nodes[leader]["address"], *flags, **options
            )

        directories = {each["id"]: each["directory_id"] for each in status_of(quorum)["voters"]}

        def remove(node, code):
            return quorum("remove-controller", "-i", node, "-d", directories[node], code=code)

        nodes.signal_node(dead)
        wait_until(lambda: dead not in nodes.living)
        live = leader if removed == "leader" else follower
        refusal = remove(live, code=1).stderr
        assert "no live majority: only 1 of the 2" in refusal and f"from node {dead};" in refusal
        remove(dead, code=0)
        remove(live, code=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("node.id=", "node.id must be set"),
        ("node.id=5", "belongs to node 4, not to 5"),
        ("process.roles=broker", "process.roles has no controller"),
        ("controller.listener.names=", "controller.listener.names must name"),
        ("controller.listener.names=C,D", "listeners lacks D"),
    ],
)
def test_the_file_must_be_a_controllers(tmp_path, change, message):
    meta = f"version=1\ncluster.id=x\nnode.id=4\ndirectory.id={DIRECTORY}"
    (tmp_path / "meta.properties").write_text(meta)
    file = tmp_path / "4.properties"
    file.write_text(
        f"node.id=4\nprocess.roles=controller\nlog.dirs={tmp_path}\nlisteners=C://:1\n"
        f"controller.listener.names=C\n{change}"
    )
    with refusing_address() as nobody:
        flags = ["-b", nobody, "add-controller", "--command-config", file]
        assert message in run_beck("metadata-quorum", *flags, code=1).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "say what to do"),
        ("describe", "--describe needs --status or --replication"),
        ("describe --status --replication", "--status"),
        ("describe --status --human-readable", "--human-readable needs --replication"),
        ("describe --status --dry-run", "--dry-run needs"),
        ("add-controller", "needs --command-config"),
        ("remove-controller -i 1", "needs --controller-directory-id"),
        ("remove-controller -i 1 -d nothing", "'nothing' is not a directory's id"),
        (f"remove-controller -i -1 -d {DIRECTORY}", "--controller-id"),
    ],
)
def test_wrong_usage(beck, words, message):
    assert message in beck.beck("metadata-quorum", *words.split(), code=2).stderr
