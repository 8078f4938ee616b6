"""`beck serve`: starting, settings, stopping, and what it makes of its directory."""

import json
import resource
import signal
import socket

import pytest

from support.command import BECK, run_beck
from support.names import free_ports
from support.process import Background
from support.waiting import wait_until

ANY_PORT = ["--listen", "127.0.0.1:0"]
LINES = "".join(f"record {i}\n" for i in range(100))

STOCK_PROPERTIES = """\
process.roles=broker,controller
node.id=3
controller.quorum.bootstrap.servers=localhost:9093
listeners=PLAINTEXT://:9092,CONTROLLER://:9093
inter.broker.listener.name=PLAINTEXT
advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL
num.network.threads=3
num.io.threads=8
log.dirs=/tmp/kraft-combined-logs
num.partitions=4
"""
TOML = "node.id = 3\n[num]\npartitions = 4\nio.threads = 8\n"


def refusal(tmp_path, *arguments, code=1):
    outcome = run_beck("serve", *ANY_PORT, "--data-dir", tmp_path / "data", *arguments, code=code)
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1), outcome.stderr
    return outcome.stderr


def read_all(broker, topic="t"):
    return broker.beck("consume", topic, "--from-beginning", "-e").stdout


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_it_needs_no_set_up_and_stops_cleanly(tmp_path, how):
    with Background(BECK, "serve", *ANY_PORT, "--json", env={"XDG_DATA_HOME": tmp_path}) as serve:
        ready = json.loads(serve.wait_until(lambda: serve.lines)[0])
        assert ready["data_dir"] == str(tmp_path / "beck")
        run_beck("produce", "t", "-b", ready["address"], stdin="hello\n")
        assert serve.stop(how) == 0
        assert (len(serve.lines), serve.stderr.count("\n")) == (1, 1)
        assert serve.stderr.startswith("beck: formatted ")
    assert "brokerEpoch" in (tmp_path / "beck" / ".kafka_cleanshutdown").read_text()
    assert (tmp_path / "beck" / "recovery-point-offset-checkpoint").read_text() == "0\n1\nt 0 1\n"


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_topics_settings_records_and_offsets_outlast_the_broker(start_beck, end):
    broker = start_beck()
    broker.beck("topics", "create", "gone")
    broker.beck("topics", "create", "t", "--config", "max.message.bytes=5000")
    broker.beck("topics", "delete", "gone")
    broker.beck("produce", "t", stdin=LINES)
    broker.beck("consume", "t", "-g", "g", "--from-beginning", "-n", 40)
    described = broker.beck("topics", "describe").stdout
    getattr(broker, end)()
    broker.start()
    assert broker.beck("topics", "describe").stdout == described
    assert broker.beck("consume", "t", "-g", "g", "-n", 1).stdout == "record 40\n"
    assert read_all(broker) == LINES
    wait_until(lambda: not list(broker.data_dir.glob("gone*")), "the deleted topic's files to go")


@pytest.mark.parametrize(
    "name, text",
    [
        ("server.properties", STOCK_PROPERTIES),
        ("beck.toml", TOML),
        ("a", STOCK_PROPERTIES),
        ("b", TOML),
    ],
)
def test_settings_come_from_a_file_and_flags_override_them(start_beck, tmp_path, name, text):
    (tmp_path / name).write_text(text.replace(":9093", f":{free_ports(1)[0]}"))
    for settings, topic, count in [({}, "a", 4), ({"num.partitions": 2}, "b", 2)]:
        broker = start_beck(settings, arguments=["--config", tmp_path / name, "--topic", topic])
        assert broker.beck("topics", "describe", topic).stdout.count("Leader: 3") == count
        broker.stop()
        warning, *notices = broker.process.stderr.splitlines()
        assert warning == "beck: warning: the setting num.io.threads has no effect in beck"
        assert [line.split()[1] for line in notices] == (["formatted"] if topic == "a" else [])
        broker.process = None


def test_an_unknown_setting_gets_one_warning(start_beck):
    broker = start_beck({"num.partitons": 3, "segment.bytes": 5})
    first, second, notice = broker.process.stderr.splitlines()
    assert notice.startswith("beck: formatted ")
    assert first.endswith("num.partitons; did you mean 'num.partitions'?")
    assert second.endswith("a broker calls it log.segment.bytes")


@pytest.mark.parametrize(
    "setting",
    [
        "num.partitions=0",
        "num.io.threads=many",
        "auto.create.topics.enable=yes",
        "log.roll.ms=-1",
        "compression.type=brotli",
        "advertised.listeners=PLAINTEXT://0.0.0.0:1",
        "advertised.listeners=nowhere",
        "authorizer.class.name=com.example.Authorizer",
        "max.connections.per.ip.overrides=somewhere",
        "remote.log.storage.system.enable=true",
        "process.roles=broker",
        "controller.quorum.voters=1@127.0.0.1:1,2@127.0.0.1:2",
        "zookeeper.connect=127.0.0.1:1",
    ],
)
def test_a_bad_or_unsafe_setting_stops_the_start_by_name(tmp_path, setting):
    assert setting.split("=")[0] in refusal(tmp_path, "--set", setting)
    assert not (tmp_path / "data").exists()


def test_a_secure_listener_is_never_served_in_the_clear(tmp_path):
    assert "SASL_SSL" in refusal(tmp_path, "--set", "listeners=SASL_SSL://127.0.0.1:0")


def test_a_second_broker_is_refused_the_directory_and_the_port(start_beck, tmp_path):
    broker = start_beck()
    assert "in use by another broker" in refusal(tmp_path)
    busy = run_beck("serve", "--listen", broker.address, "--data-dir", tmp_path / "other", code=1)
    assert f"cannot listen on {broker.address} (address already in use)" in busy.stderr
    broker.beck("topics")


def test_a_directory_that_is_not_its_own_is_left_alone(start_beck, tmp_path):
    (tmp_path / "data" / "photos").mkdir(parents=True)
    assert "photos" in refusal(tmp_path)
    (tmp_path / "data" / "meta.properties").write_text("version=0\nbroker.id=1\ncluster.id=x\n")
    assert "ZooKeeper" in refusal(tmp_path)
    start_beck(data_dir=tmp_path / "one" / "data").stop()
    assert "belongs to node 1" in refusal(tmp_path / "one", "--set", "node.id=2")


def test_an_advertised_address_beside_listen_is_kept(start_beck):
    broker = start_beck({"advertised.listeners": "PLAINTEXT://localhost:0"})
    broker.beck("produce", "t", stdin="a\n")
    broker.beck("consume", "t", "-g", "g", "--from-beginning", "-n", 1)
    state = broker.beck("consumer-groups", "describe", "g", "--state").stdout
    assert f"localhost:{broker.port}" in state


def test_after_a_kill_a_torn_tail_is_cut_and_the_indexes_rebuilt(start_beck):
    broker = start_beck({"log.index.interval.bytes": 0})
    for _ in range(3):
        broker.beck("produce", "t", stdin=LINES)
    broker.kill()
    (log,) = (broker.data_dir / "t-0").glob("*.log")
    whole = log.read_bytes()
    log.write_bytes(whole + whole[:100])
    log.with_suffix(".index").write_bytes(b"\xff" * 16)
    log.with_suffix(".timeindex").unlink()
    broker.start()
    assert f"at byte {len(whole)}" in broker.process.stderr
    assert [saved.read_bytes() for saved in broker.data_dir.glob("*.beck-saved")] == [whole[:100]]
    broker.beck("produce", "t", stdin=LINES)
    assert read_all(broker) == 4 * LINES
    broker.stop()
    indexes = f"{log.with_suffix('.index')},{log.with_suffix('.timeindex')}"
    assert run_beck("dump-log", "--files", indexes).stdout.count("position") >= 3


def test_what_was_synced_is_readable_at_once_after_a_kill(start_beck):
    broker = start_beck({"log.flush.interval.messages": 1}, arguments=["--topic", "t:40"])
    broker.beck("produce", "t", "-K", ":", stdin="".join(f"{i}:v\n" for i in range(400)))
    ends = broker.beck("get-offsets", "t").stdout
    broker.kill()
    assert broker.start().beck("get-offsets", "t").stdout == ends


def test_damaged_metadata_stops_the_start_and_costs_no_topic(start_beck, tmp_path):
    broker = start_beck(arguments=["--topic", "t"])
    broker.stop()
    (log,) = broker.data_dir.glob("__cluster_metadata-0/*.log")
    sound = log.read_bytes()
    for position in (len(sound) // 2, len(sound) - 3):
        log.write_bytes(sound[:position] + bytes([sound[position] ^ 1]) + sound[position + 1 :])
        assert "damaged" in refusal(tmp_path)
    log.write_bytes(sound)
    assert broker.start().beck("topics").lines == ["t"]


def test_a_directory_of_no_topic_is_set_aside_not_deleted(start_beck):
    broker = start_beck()
    broker.stop()
    (broker.data_dir / "old-0").mkdir()
    (broker.data_dir / "old-0" / "keep").touch()
    assert "old-0 belongs to no topic" in broker.start().process.stderr
    assert len(list(broker.data_dir.glob("old-0.*-stray/keep"))) == 1


@pytest.mark.footprint
def test_few_file_descriptors_serve_many_partitions_and_a_crowd(tmp_path):
    limit = min(200, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    command = [BECK, "serve", *ANY_PORT, "--data-dir", tmp_path, "--topic", "t:400", "--json"]
    with Background("sh", "-c", f'ulimit -n {limit} && exec "$@"', "sh", *command) as serve:
        address = json.loads(serve.wait_until(lambda: serve.lines)[0])["address"]
        host, port = address.split(":")
        crowd = [socket.create_connection((host, int(port))) for _ in range(limit)]
        serve.wait_until(lambda: "refusing connections" in serve.stderr)
        for connection in crowd:
            connection.close()
        wait_until(lambda: run_beck("topics", "-b", address, code=None).code == 0)
        keyed = "".join(f"{i}:{'v' * 1000}\n" for i in range(10000))
        run_beck("produce", "t", "-b", address, "-K", ":", stdin=keyed)
        assert len(run_beck("consume", "t", "-b", address, "--from-beginning", "-e").lines) == 10000
        assert (serve.stop(), serve.stderr.count("\n")) == (0, 2)
        assert serve.stderr.startswith("beck: formatted ")
