"""The spellings of argparse4j and JOpt Simple, with which Kafka's scripts parse their flags."""

import json

import pytest

from support.command import run_beck
from support.names import unique_name

ID = "MkU3OEVBNTcwNTJENDM2Qg"


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "broker.properties"
    path.write_text(
        f"process.roles=broker\nnode.id=1\nlog.dirs={tmp_path}/data\n"
        "listeners=PLAINTEXT://127.0.0.1:0\ncontroller.listener.names=CONTROLLER\n"
        "controller.quorum.voters=2@127.0.0.1:1\n"
    )
    return path


@pytest.mark.parametrize(
    "line",
    [
        "format -t={id} -r=4.0 -c={file} -g",
        "format -t={id} -c {file}",
        "format -gt={id} -c{file}",
        "format -gt{id} --config={file}",
        "format --cluster {id} --conf={file} --ign --rel 4.0",
        "form -cluster-id={id} -config {file}",
    ],
)
def test_storage_formats_with_the_id_that_was_meant(config, line):
    run_beck("storage", *line.format(id=ID, file=config).split())
    assert f"cluster.id={ID}\n" in (config.parent / "data" / "meta.properties").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "cluster cluster --bootstrap-s={}",
        "cluster cluster-id -b={} -c=/dev/null",
        "features --bootstrap-s {} --comm /dev/null desc",
        "metadata-quorum --bootstrap-serv {} d --stat",
        "transactions --boot {} l --dur 5",
        "topics -bootstrap-server={} -list=true -exclude-internal=",
        "consumer-groups -b={} -X=client.id=x",
    ],
)
def test_every_tool_takes_what_its_script_takes(beck, line):
    run_beck(*line.format(beck.address).split())


@pytest.mark.parametrize(
    "line, message",
    [
        ("storage format --c x", "--c may be --config or --cluster-id; write it out"),
        ("storage format -g=x", "--ignore-formatted takes no value"),
        ("features d", "'d' is not an action of features"),
        ("topics --del", "unknown flag '--del'"),
        ("consumer-groups --execute=false", "--execute takes no value"),
    ],
)
def test_what_is_unclear_is_refused(beck, line, message):
    env = {"BECK_BOOTSTRAP_SERVER": beck.address}
    assert message in run_beck(*line.split(), env=env, code=2).stderr


def test_a_name_beside_an_action_flag_is_no_abbreviation(beck):
    assert "'a'" in beck.beck("transactions", "--describe", "a", code=1).stderr


@pytest.mark.parametrize("separator", ["=", "=>", "=="])
def test_the_key_separator_keeps_its_equals_sign(beck, separator):
    topic, group = unique_name(), unique_name()
    beck.beck("produce", topic, f"-K{separator}", "-p=0", stdin=f"key{separator}value")
    record = json.loads(beck.beck("consume", topic, "-e", "--json").stdout)
    assert (record["key"], record["value"]) == ("key", "value")
    read = beck.beck("consume", topic, f"-g={group}", f"-eK{separator}")
    assert read.lines == [f"key{separator}value"]
    assert group in beck.beck("consumer-groups").lines
