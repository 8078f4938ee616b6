"""A broker for the length of one command, and the ways to learn that one is ready."""

import contextlib
import json
import os
import re
import signal
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from support.command import BECK, run, run_beck
from support.front import API_VERSIONS, front
from support.names import free_ports, refusing_address
from support.process import Background
from support.terminal import OnTerminal
from support.waiting import PATIENCE_SECONDS, wait_until

ANY_PORT = ["--listen", "127.0.0.1:0"]


@pytest.fixture
def scratch(tmp_path):
    """An environment whose temporary directory must be empty again at the end."""
    (tmp_path / "tmp").mkdir()
    yield {"TMPDIR": str(tmp_path / "tmp"), "BECK": str(BECK)}
    assert not list((tmp_path / "tmp").iterdir())


def under_broker(script, *flags):
    return [BECK, "serve", "--ephemeral", *flags, "--", "sh", "-c", script]


def test_a_command_gets_a_broker_its_topics_and_the_streams(scratch):
    script = """
        test "$KAFKA_BOOTSTRAP_SERVERS" = "$BECK_BOOTSTRAP_SERVER" || exit 9
        "$BECK" produce orders -p 2 && "$BECK" get-offsets && ls "$TMPDIR" | wc -l
        exit 7"""
    stale = {"KAFKA_BOOTSTRAP_SERVERS": "stale:1"}
    command = under_broker(script, "--topic", "orders:3", "--topic", "one")
    outcome = run(*command, stdin="a\nb\n", env=scratch | stale, code=7)
    assert outcome.lines == ["one:0:0", "orders:0:0", "orders:1:0", "orders:2:2", "1"]
    assert re.fullmatch(r"beck is listening on 127\.0\.0\.1:\d+ with data in .*\n", outcome.stderr)


def test_many_run_side_by_side(scratch):
    script = 'echo "$BECK_BOOTSTRAP_SERVER" | "$BECK" produce t; "$BECK" consume t -e; cat'
    with contextlib.ExitStack() as stack:
        start = {"env": scratch, "stdin": subprocess.PIPE}
        runs = [stack.enter_context(Background(*under_broker(script), **start)) for _ in range(8)]
        assert len({tuple(each.wait_until(lambda e=each: e.lines)) for each in runs}) == 8
        for each in runs:
            each.process.stdin.close()
        assert [(each.wait(), len(each.lines)) for each in runs] == [(0, 1)] * 8


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_command_which_still_has_its_broker(scratch, how):
    script = f"""trap '"$BECK" ping; exit 5' {int(how)}; echo ready; while :; do sleep 0.05; done"""
    with Background(*under_broker(script), env=scratch) as serve:
        serve.wait_until(lambda: serve.lines)
        assert serve.stop(how) == 5
        assert "is up" in serve.lines[1]


@pytest.mark.parametrize("prelude", ["", "os.setpgid(0, 0)"], ids=["same group", "own group"])
def test_ctrl_c_reaches_the_command_once(scratch, prelude):
    count_interrupts = f"""
import os, signal, sys
{prelude}
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
print("interrupted", flush=True)
signal.sigwait([signal.SIGUSR1])
sys.exit(2 if signal.SIGINT in signal.sigpending() else 1)"""
    command = [BECK, "serve", "--ephemeral", "--", "python3", "-c", count_interrupts]
    with OnTerminal(command, scratch) as serve:
        serve.read_until(b"ready")
        serve.press_ctrl_c()
        serve.read_until(b"interrupted")
        os.kill(serve.pid, signal.SIGUSR1)
        assert serve.wait() == 1


def test_ctrl_c_while_the_broker_starts_runs_no_command(scratch, tmp_path):
    # A signal that is held back stays pending through exec.
    start_interrupted = """
import os, signal, sys, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
while not signal.sigpending():
    time.sleep(0.01)
os.execv(sys.argv[1], sys.argv[1:])"""
    command = ["python3", "-c", start_interrupted, *under_broker(f"touch {tmp_path}/ran")]
    with OnTerminal(command, scratch) as serve:
        serve.read_until(b"ready")
        serve.press_ctrl_c()
        assert serve.wait() == 128 + signal.SIGINT
    assert not (tmp_path / "ran").exists()


def test_the_status_is_a_shells(scratch, tmp_path):
    run(*under_broker("kill -9 $$"), env=scratch, code=137)
    missing = run_beck("serve", "--ephemeral", "--", "no such program", env=scratch, code=127)
    assert "cannot run 'no such program'" in missing.stderr
    run_beck("serve", "--ephemeral", "--", tmp_path, env=scratch, code=126)


def test_the_command_inherits_nothing_of_the_brokers(scratch):
    probe = "ulimit -Sn; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status"
    lowered = ["sh", "-c", 'ulimit -Sn 500 && exec "$@"', "sh"]

    def inherited(*command):
        *lines, ignored = run(*lowered, *command, env=scratch).stdout.split()
        # Signals 32 and 33 are the C library's own: make leaves them ignored, and threads use them.
        return lines, int(ignored, 16) & ~(0b11 << 31)

    assert inherited(*under_broker(probe)) == inherited("sh", "-c", probe)


def test_a_topic_that_cannot_be_made_runs_no_command(scratch):
    outcome = run(*under_broker("echo ran", "--topic", "t:20000"), env=scratch, code=1)
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)
    run(*under_broker("echo ran", "--topic", "t:none"), env=scratch, code=2)
    run(*under_broker("echo ran", "--data-dir", "anywhere"), env=scratch, code=2)


def test_without_a_command_the_data_goes_at_the_signal(scratch):
    with Background(BECK, "serve", "--ephemeral", *ANY_PORT, "--json", env=scratch) as serve:
        ready = json.loads(serve.wait_until(lambda: serve.lines)[0])
        assert Path(ready["data_dir"], "meta.properties").exists()
        assert serve.stop() == 0


def test_settings_come_from_the_environment_only_when_asked(scratch):
    variables = scratch | {
        "KAFKA_NUM_PARTITIONS": "2",
        "KAFKA_NODE_ID": "5",
        "KAFKA_A__B___C": "1",
        "KAFKA_HEAP_OPTS": "-Xmx1G",
    }
    for flags, leaders, warnings in [
        ([], ["1"], []),
        (["--settings-from-env"], ["5", "5"], ["a_b-c"]),
        (["--settings-from-env", "--set", "num.partitions=3"], ["5", "5", "5"], ["a_b-c"]),
    ]:
        outcome = run(
            *under_broker('"$BECK" topics describe', "--topic", "t", *flags), env=variables
        )
        assert re.findall(r"Leader: (\d)", outcome.stdout) == leaders
        assert re.findall(r"warning: .* setting (\S+)", outcome.stderr) == warnings


def test_an_unwritable_directory_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    outcome = run_beck("serve", *ANY_PORT, "--data-dir", tmp_path / "file" / "data", code=1)
    assert outcome.stderr == (
        f"beck: cannot write to the data directory {tmp_path}/file/data (not a directory); "
        "choose another with --data-dir\n"
    )


@pytest.mark.parametrize("is_abstract", [False, True])
def test_systemd_hears_once_the_topics_exist(tmp_path, is_abstract):
    path = str(tmp_path / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + path if is_abstract else path)
        systemd.settimeout(PATIENCE_SECONDS)
        variables = {"NOTIFY_SOCKET": "@" + path if is_abstract else path}
        flags = [*ANY_PORT, "--data-dir", tmp_path / "data", "--topic", "t", "--json"]
        with Background(BECK, "serve", *flags, env=variables) as serve:
            assert systemd.recv(100) == b"READY=1"
            assert run_beck("topics", "-b", json.loads(serve.lines[0])["address"]).lines == ["t"]


def test_kafkas_daemon_flag_returns_once_the_broker_is_ready(tmp_path):
    (tmp_path / "server.properties").write_text(f"log.dirs={tmp_path}/data\n")
    (link := tmp_path / "kafka-server-start.sh").symlink_to(BECK)
    command = [link, "-daemon", tmp_path / "server.properties"]
    command += ["--override", "listeners=PLAINTEXT://127.0.0.1:0"]
    started = run(*command)
    try:
        run_beck("ping", "-b", started.stdout.split()[4])
        assert "in use by another broker" in run(*command, code=1).stderr
    finally:
        os.kill(int(started.stderr.split()[-1]), signal.SIGTERM)
    wait_until((tmp_path / "data" / ".kafka_cleanshutdown").exists, "a clean stop")


def test_a_daemon_gives_its_process_id_in_json(tmp_path):
    started = run_beck("serve", "--daemon", "--json", "--data-dir", tmp_path, *ANY_PORT)
    pid = int(started.stderr.split()[-1])
    os.kill(pid, signal.SIGTERM)
    wait_until((tmp_path / ".kafka_cleanshutdown").exists, "a clean stop")
    assert json.loads(started.stdout)["pid"] == pid


def test_dashes_without_a_command_are_wrong_usage(scratch):
    outcome = run_beck("serve", "--ephemeral", *ANY_PORT, "--", env=scratch, code=2)
    assert "needs a command" in outcome.stderr


def test_ephemeral_says_that_it_ignores_a_directory(scratch, tmp_path):
    outcome = run(*under_broker("true", "--set", f"log.dirs={tmp_path}/kept"), env=scratch)
    assert f"log.dirs={tmp_path}/kept is ignored" in outcome.stderr
    assert not (tmp_path / "kept").exists()


@pytest.mark.parametrize(
    "flags",
    ["beck.toml", "--data-dir=~/bk", "--set log.dir=~/bk", "beck.toml --set metadata.log.dir=~/bk"],
)
def test_a_tilde_is_the_home_directory(tmp_path, flags):
    (tmp_path / "beck.toml").write_text('[log]\ndirs = "~/bk"\n')
    home = {"HOME": str(tmp_path / "home")}
    outcome = run_beck("serve", *flags.split(), "--", "true", env=home, cwd=tmp_path)
    assert outcome.stderr.endswith(f"with data in {tmp_path}/home/bk\n")
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize("flags", [[], ["--nodes", "1"], ["--log-level", "error"]])
def test_a_start_that_formats_a_new_directory_says_so(tmp_path, flags):
    serve = ["serve", "--data-dir", tmp_path / "data", *flags, "--", "true"]
    assert f"beck: formatted {tmp_path}/data as a new, empty cluster" in run_beck(*serve).stderr
    assert "formatted" not in run_beck(*serve).stderr
    assert "formatted" not in run_beck("serve", "--ephemeral", *flags, "--", "true").stderr


def test_ping_fails_with_the_cause_at_once_or_at_the_end_of_its_wait():
    with refusing_address() as address:
        for flags in ([], ["--wait", "100ms"]):
            outcome = run_beck("ping", "-b", address, *flags, code=1)
            assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)
            assert f"{address} (connection refused)" in outcome.stderr
        assert "30s" in run_beck("ping", "-b", address, "--wait", "soon", code=2).stderr


def test_ping_reads_its_settings_once():
    with refusing_address() as address:
        settings = f"bootstrap.servers={address}\nclient.rack=r\n"
        flags = ["--wait", "200ms", "--command-config", "/dev/stdin"]
        unused = {"BECK_BOOTSTRAP_SERVER": address}
        outcome = run_beck("ping", *flags, stdin=settings, env=unused, code=1)
        repeated = run_beck("ping", "-b", address, "--wait", "200ms", "-X", "client.rack=r", code=1)
    assert outcome.stderr == repeated.stderr
    assert outcome.stderr.count("client.rack has no effect") == 1


def test_ping_fails_while_a_cluster_has_no_live_broker():
    metadata = 3

    def answer(client):
        if client.key == API_VERSIONS:
            return client.reply_with_versions({metadata: 1})
        # No brokers, no controller and no topics.
        return client.reply(struct.pack(">iii", 0, -1, 0))

    with front(answer) as address:
        assert "no live broker" in run_beck("ping", "-b", address, code=1).stderr


def test_ping_waits_for_a_broker_that_is_still_to_start(start_beck):
    (port,) = free_ports(1)
    with Background(BECK, "ping", "-b", f"127.0.0.1:{port}", "--wait", "1m", "--json") as ping:
        broker = start_beck(port=port)
        assert ping.wait() == 0
        answer = json.loads(ping.stdout)
    assert answer["brokers"] == 1
    assert (
        f"cluster.id={answer['cluster_id']}\n" in (broker.data_dir / "meta.properties").read_text()
    )
