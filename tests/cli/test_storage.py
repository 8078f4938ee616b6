"""`beck storage`."""

import base64
import hashlib
import json

import pytest

from support.command import run_beck
from support.directories import contents_of, verify
from support.names import free_ports
from support.secured import as_flags, jaas, login

CLUSTER = "MkU3OEVBNTcwNTJENDM2Qg"
DIRECTORY = "JEXY6aqzQY-32P5TStzaFg"
COMBINED = {
    "process.roles": "broker,controller",
    "node.id": 4,
    "listeners": "PLAINTEXT://127.0.0.1:0,CONTROLLER://127.0.0.1:19093",
    "controller.listener.names": "CONTROLLER",
}
STATIC = {"controller.quorum.voters": "4@127.0.0.1:19093"}


@pytest.fixture
def storage(tmp_path):
    """Runs an action on a node whose data is in tmp_path/data. A setting of None is left out."""

    def run(action, *flags, settings=None, **options):
        merged = COMBINED | {"log.dirs": tmp_path / "data"} | (settings or {})
        lines = [f"{key}={value}\n" for key, value in merged.items() if value is not None]
        (tmp_path / "node.properties").write_text("".join(lines))
        return run_beck("storage", action, "-c", tmp_path / "node.properties", *flags, **options)

    return run


def test_a_lone_node_starts_with_what_was_formatted(storage, start_beck):
    storage("format", "-t", CLUSTER, "--standalone", "-r", "4.0", "-f", "group.version=0")
    node = start_beck()
    assert node.beck("cluster", "cluster-id").stdout == f"Cluster ID: {CLUSTER}\n"
    rows = [json.loads(line) for line in node.beck("features", "--json").lines]
    levels = {row["feature"]: row["level"] for row in rows if row["level"]}
    assert levels == {"metadata.version": 25, "kraft.version": 1, "transaction.version": 2}


def test_only_empty_directories_are_formatted(storage, tmp_path):
    one, two = tmp_path / "data", tmp_path / "more"
    broker = {"process.roles": "broker"}
    storage("format", "-t", CLUSTER, settings=broker)
    assert verify(one).findings == []
    before = contents_of(one)
    both = broker | {"log.dirs": f"{one},{two}"}
    assert "already formatted" in storage("format", "-t", CLUSTER, settings=both, code=1).stderr
    other = storage("format", "-t", "other", "-g", settings=both, code=1)
    assert f"belongs to the cluster {CLUSTER}" in other.stderr
    moved = storage("format", "-t", CLUSTER, "-g", settings=both | {"node.id": 5}, code=1)
    assert "belongs to node 4" in moved.stderr
    assert f"{two} does not exist" in storage("info", settings=both, code=1).stdout

    added = json.loads(storage("format", "-t", CLUSTER, "-g", "--json", settings=both).stdout)
    assert contents_of(one) == before
    found = [json.loads(line) for line in storage("info", "--json", settings=both).lines]
    assert [(row["node_id"], row["problem"]) for row in found] == [(4, None)] * 2
    assert found[0]["directory_id"] != found[1]["directory_id"] == added["directory_id"]


VOTERS = {"controller.quorum.voters": "4@127.0.0.1:19093"}


@pytest.mark.parametrize(
    ("flags", "settings", "code", "message"),
    [
        ([], {}, 1, "needs --standalone"),
        (["-s"], VOTERS, 1, "controller.quorum.voters fixes the quorum"),
        (["-s"], {"process.roles": "broker"}, 1, "--standalone is for a controller"),
        (["-s"], {"process.roles": None}, 1, "process.roles must be set"),
        (["-s"], {"node.id": "x"}, 1, "node.id must be set"),
        (["-s"], {"log.dirs": None}, 1, "log.dirs must name a directory"),
        (["-s"], {"listeners": "CONTROLLER://0.0.0.0:1"}, 1, "advertised.listeners"),
        (["-s"], {"listeners": "A://:1"}, 1, "listeners lacks CONTROLLER"),
        (["-s", "-N"], {}, 2, "cannot be used with"),
        (["-I", "4@host:1"], {}, 2, "is not ID@HOST:PORT:DIRECTORY-ID"),
        (["-I", f"4@a:1:{DIRECTORY},4@b:1:{DIRECTORY}"], {}, 2, "node 4 is there twice"),
        (["-s", "-r", "2.8"], {}, 2, "'2.8' is not a release"),
        (["-s", "-r", "4.4-IV0"], {}, 1, "not stable"),
        (["-s", "-f", "kraft.version=0"], {}, 1, "kraft.version must be 1"),
        (["-s", "-f", "group.version=2"], {}, 1, "has the levels 0 to 1"),
        (["-s", "-f", "magic=1"], {}, 1, "'magic' is not a feature"),
        (["-s", "-r", "3.9", "-f", "eligible.leader.replicas.version=1"], {}, 1, "needs metadata"),
        (["-r", "3.4", "-S", "SCRAM-SHA-256=[name=a,password=b]"], STATIC, 1, "3.5-IV2 or later"),
    ],
)
def test_a_refusal_writes_nothing(storage, tmp_path, flags, settings, code, message):
    refused = storage("format", "-t", CLUSTER, *flags, settings=settings, code=code)
    assert (message in refused.stderr, refused.stdout) == (True, ""), refused.stderr
    assert not (tmp_path / "data").exists()


def test_the_first_users_can_log_in(storage, start_beck):
    salted = base64.b64encode(hashlib.pbkdf2_hmac("sha512", b"b-secret", b"salt", 5000)).decode()
    formatted = storage(
        *("format", "-t", CLUSTER, "--standalone"),
        *("-S", 'SCRAM-SHA-256=[name=a,password="a=[secret]"]'),
        *("-S", f"SCRAM-SHA-512=[name=b,salt=c2FsdA==,iterations=5000,saltedpassword={salted}]"),
    )
    assert "secret" not in formatted.stdout + formatted.stderr
    assert formatted.stdout.count("storedKey=[hidden], serverKey=[hidden]") == 2
    plain, secured = free_ports(2)
    settings = {
        "listeners": f"PLAINTEXT://127.0.0.1:{plain},SASL_PLAINTEXT://127.0.0.1:{secured}",
        "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config": jaas("SCRAM"),
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": jaas("SCRAM"),
    }
    start_beck(settings, port=plain)
    ping = ["ping", "-b", f"127.0.0.1:{secured}", "-X", "security.protocol=SASL_PLAINTEXT"]
    run_beck(*ping, *as_flags(login("SCRAM-SHA-256", "a", "a=[secret]")))
    run_beck(*ping, *as_flags(login("SCRAM-SHA-512", "b", "b-secret")))
    run_beck(*ping, *as_flags(login("SCRAM-SHA-512", "a", "a=[secret]")), code=1)


@pytest.mark.parametrize(
    ("credential", "message"),
    [
        ("hunter2", "write SCRAM-SHA-256="),
        ("SCRAM-SHA-256", "write SCRAM-SHA-256="),
        ("SCRAM-SHA-1=[name=a,password=hunter2]", "write SCRAM-SHA-256="),
        ("SCRAM-SHA-256=[name=a,password=hunter2", "write SCRAM-SHA-256="),
        ("SCRAM-SHA-256=[]", "each part must start"),
        ("SCRAM-SHA-256=[name=a,password=b,hunter2]", "no value can hold a comma"),
        ("SCRAM-SHA-256=[name=a,password=b,hunter2=c]", "no value can hold a comma"),
        ("SCRAM-SHA-256=[password=hunter2]", "needs a name"),
        ("SCRAM-SHA-256=[name=a]", "needs a password"),
        ("SCRAM-SHA-256=[name=a,password=]", "password is empty"),
        ("SCRAM-SHA-256=[name=a,saltedpassword=hunter2A]", "with its salt"),
        ("SCRAM-SHA-256=[name=a,salt=YQ==,saltedpassword=hunter2!]", "must be in base64"),
        ("SCRAM-SHA-256=[name=a,password=b,salt=hunter2!]", "must be in base64"),
        ("SCRAM-SHA-256=[name=a,password=b,iterations=hunter2]", "from 4096 to 16384"),
        ("SCRAM-SHA-256=[name=a,password=b,iterations=16385]", "from 4096 to 16384"),
        ("SCRAM-SHA-256=[name=a,password=b hunter2]", "lacks its quotes"),
    ],
)
def test_a_bad_credential_is_not_repeated(storage, tmp_path, credential, message):
    refused = storage("format", "-t", CLUSTER, "-s", "-S", *credential.split(), code=2)
    assert message in refused.stderr and "hunter2" not in refused.stderr
    assert not (tmp_path / "data").exists()


def test_each_random_id_is_new():
    ids = {run_beck("storage", "random-uuid").stdout for _ in range(3)}
    assert [len(each) for each in ids] == [23] * 3
