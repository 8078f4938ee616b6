"""What beck creates is for its owner alone, whatever the umask."""

import os
import signal
import stat

import pytest

from support.command import BECK, run, run_beck
from support.directories import logs_of
from support.waiting import wait_until

PRODUCE = '"$0" produce orders --transactional-id t <<<record && "$0" consume orders -g g -e'


@pytest.fixture(autouse=True)
def open_umask():
    earlier = os.umask(0)
    yield
    os.umask(earlier)


def shared_in(folder):
    """The modes of what others have any right to, there and below."""
    paths = [folder, *folder.rglob("*")]
    assert len(paths) > 1
    modes = {path: path.stat().st_mode for path in paths}
    return {str(path): stat.filemode(mode) for path, mode in modes.items() if mode & 0o077}


@pytest.mark.parametrize("flags", [[], ["--nodes", "3"]], ids=["lone", "nodes"])
def test_a_data_directory_and_the_settings_files_in_it(tmp_path, flags):
    few = ["--set=offsets.topic.num.partitions=1", "--set=transaction.state.log.num.partitions=1"]
    folder = tmp_path / "new" / "data"
    run_beck("serve", "--data-dir", folder, *few, *flags, "--", "bash", "-c", PRODUCE, BECK)
    assert shared_in(tmp_path / "new") == {}


def test_an_ephemeral_directory(tmp_path):
    find = ["find", tmp_path, "-mindepth", "1", "-printf", "%M\\n"]
    found = run_beck("serve", "--ephemeral", "--topic", "t", "--", *find, env={"TMPDIR": tmp_path})
    assert set(found.lines) == {"drwx------", "-rw-------"}


def test_what_storage_format_writes(tmp_path):
    file = tmp_path / "node.properties"
    file.write_text(
        f"node.id=1\nprocess.roles=controller\nlog.dirs={tmp_path}/data\n"
        "listeners=C://127.0.0.1:1\ncontroller.listener.names=C"
    )
    user = "SCRAM-SHA-256=[name=a,password=secret]"
    run_beck("storage", "format", "-c", file, "-t", "cluster", "--standalone", "--add-scram", user)
    assert shared_in(tmp_path / "data") == {}


def test_what_repair_saves_and_writes(tmp_path):
    data = tmp_path / "data"
    run_beck("serve", "--data-dir", data, "--", BECK, "produce", "orders", stdin="record")
    (log,) = logs_of(data / "orders-0")
    log.write_bytes(log.read_bytes().replace(b"record", b"damage"))
    run_beck("repair", data, "--execute")
    assert any(b"damage" in path.read_bytes() for path in data.rglob("*") if path.is_file())
    assert shared_in(data) == {}


def test_a_daemons_log(tmp_path):
    flags = ["--daemon", "--data-dir", tmp_path / "data", "--listen", "127.0.0.1:0"]
    started = run_beck("serve", *flags, env={"LOG_DIR": tmp_path})
    os.kill(int(started.stderr.split()[-1]), signal.SIGTERM)
    wait_until((tmp_path / "data" / ".kafka_cleanshutdown").exists, "a clean stop")
    assert stat.filemode((tmp_path / "beck.log").stat().st_mode) == "-rw-------"


def test_a_command_keeps_its_umask():
    script = 'umask 0027 && "$0" serve --ephemeral -- sh -c umask'
    assert run("sh", "-c", script, BECK).lines == ["0027"]
