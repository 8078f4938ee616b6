"""Each file in examples/, run as its README says."""

import configparser
import json
import re
import shlex
import socket

import pytest

from support.broker import READY_LINE
from support.command import BECK, ROOT, run_beck
from support.installing import check_walkthrough, run_example
from support.process import Background

EXAMPLES = ROOT / "examples"
OUTPUTS = {
    "jq-pipeline.sh": [
        'ada {"id":1,"total":120}',
        'ada {"id":4,"total":300}',
        '{"ada":420,"bob":15,"cy":40}',
    ],
    "worker.sh": [
        "done: easy on try 1",
        "done: flaky on try 2",
        "dead letter: hopeless after 3 tries (cannot do hopeless)",
    ],
    "work-queue.sh": [
        "done: easy on delivery 1",
        "done: flaky on delivery 3",
        "rejected: malformed",
        "jobs left: 0",
    ],
    "idempotent-consumer.sh": [
        "after the first run: 3 payments, total 60",
        "after handling all again: 3 payments, total 60",
    ],
    "all-or-nothing.sh": ["after the failure: 0 records", "after the second try: 3 records"],
    "evolving-contract.sh": [
        "v1.avsc is version 1 of orders-value, with the id 1",
        "careless.avsc is refused",
        "v2.avsc is version 2 of orders-value, with the id 2",
        "plain text is refused",
        '{"id":1}',
        '{"id":2,"currency":"CHF"}',
    ],
    "replay.sh": ["with the bug: 12 7 0", "lag: 0", "replayed: 1250 799 5"],
    "backup-restore.sh": [
        "backed up 3 new records",
        "backed up 1 new record",
        "restored 4 records of 1 topic, and placed 1 group",
        "billing goes on with order 3",
    ],
    "move-cluster.sh": [
        "copied 4 records of 1 topic, and placed 1 group",
        "on the new cluster, billing goes on with order 4",
    ],
    "failover.sh": [
        "in sync: 1,2,3, led by 1",
        "without node 1: 2000 records, led by 2",
        "node 1 is back in sync",
    ],
    "test-suite.sh": ["ok: an order comes back", "ok: a group does not get it twice"],
}


def test_the_readme_and_these_tests_cover_every_example():
    names = {path.name for path in EXAMPLES.iterdir()} - {"README.md"}
    others = {"walkthrough.sh", "beck.toml", "beck.service", "Containerfile"}
    with_java = {"outbox.sh", "cluster.sh"}  # tests/ecosystem and tests/cluster run these
    assert names == {*OUTPUTS, *others, *with_java}
    assert all(f"({name})" in (EXAMPLES / "README.md").read_text() for name in names)


def test_the_walkthrough(tmp_path):
    check_walkthrough(run_example(EXAMPLES / "walkthrough.sh", tmp_path))


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_script_prints_what_it_should_and_leaves_nothing(name, tmp_path):
    assert run_example(EXAMPLES / name, tmp_path).lines == OUTPUTS[name]
    assert not list(tmp_path.iterdir())


def address_of(server):
    ready = server.wait_until(lambda: READY_LINE.match(server.stdout), "the ready line")
    return f"127.0.0.1:{ready[1]}"


def partitions_of_a_new_topic(address):
    run_beck("topics", "-b", address, "create", "new")
    return len(run_beck("get-offsets", "-b", address, "new").lines)


def test_the_systemd_unit_starts_a_broker_with_the_toml_file_and_reports_ready(tmp_path):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(EXAMPLES / "beck.service")
    assert unit["Service"]["Type"] == "notify"
    here = {
        "beck": BECK,
        "/etc/beck.toml": EXAMPLES / "beck.toml",
        "${STATE_DIRECTORY}": tmp_path / "state",
    }
    words = shlex.split(unit["Service"]["ExecStart"])
    assert set(here) <= set(words)
    command = [here.get(word, word) for word in words] + ["--listen", "127.0.0.1:0"]

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(30)
        with Background(*command, env={"NOTIFY_SOCKET": manager.getsockname()}) as server:
            assert b"READY=1" in manager.recv(4096)
            assert partitions_of_a_new_topic(address_of(server)) == 3
            assert server.stop() == 0
            assert "warn" not in server.stderr.lower()


def test_the_command_of_the_container_takes_its_settings_from_the_environment(tmp_path):
    text = (EXAMPLES / "Containerfile").read_text()
    variables = dict(re.findall(r"^ENV (KAFKA_\w+)=(.*)$", text, re.MULTILINE))
    assert variables["KAFKA_LISTENERS"] == "PLAINTEXT://:9092"
    assert variables["KAFKA_ADVERTISED_LISTENERS"] == "PLAINTEXT://localhost:9092"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables |= {
        "KAFKA_LISTENERS": f"PLAINTEXT://127.0.0.1:{port}",
        "KAFKA_ADVERTISED_LISTENERS": f"PLAINTEXT://localhost:{port}",
        "KAFKA_LOG_DIRS": str(tmp_path / "data"),
        "KAFKA_NUM_PARTITIONS": "5",
    }
    program, *arguments = json.loads(re.search(r"^CMD (.*)$", text, re.MULTILINE)[1])
    assert program == "beck"
    assert "--settings-from-env" in arguments
    with Background(BECK, *arguments, env=variables) as server:
        server.wait_until(lambda: server.lines, "the ready line")
        assert partitions_of_a_new_topic(f"127.0.0.1:{port}") == 5
        assert (tmp_path / "data/new-4").is_dir()
        assert server.stop() == 0
